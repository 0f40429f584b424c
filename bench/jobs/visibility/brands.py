"""The judge task `brands`, and its metrics: which brands does an answer offer, whether the user listed them or not?"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache, partial

from bench.files.questions.brands import stored_brand
from bench.jobs.visibility import metrics
from bench.jobs.visibility.matching import BrandMatcher, matcher_of
from bench.jobs.visibility.metrics import MENTIONED
from bench.records import Answer, Json
from bench.render.metric import MEAN, RATE, Case, Context, Fact, Metric, PeriodVerdicts, Remark
from bench.render.rows import Missing, Value
from bench.run.transport.faults import BadReply
from bench.tasks import TEXT, Judge, JudgeInput, Judgement, JudgeReply, JudgeTask, list_of, strict_object
from bench.text import other_brands
from bench.text.links import cited_links, site_of
from bench.text.site_kinds import is_platform
from bench.text.terms import Term, Terms
from bench.text.visible import visible_text

Who = str | None  # A rival's name, or None for the set's own brand.

MOST_UNLISTED = 8  # That get metrics of their own. The share of all voices counts the rest too.
LONGEST_NAME = 80
SCHEMA = strict_object(brands=list_of(TEXT), recommended=TEXT)


def _parse(reply: JudgeReply) -> tuple[list[str], str]:
    brands, recommended = reply.json.get("brands"), reply.json.get("recommended")
    if not isinstance(brands, list):
        raise BadReply(f"the judge's reply holds no list of brands: {reply[:200]!r}")
    names = (each.get("name") if isinstance(each, dict) else each for each in brands)
    return [_tidy(name) for name in names if isinstance(name, str)], _tidy(recommended) if isinstance(
        recommended, str
    ) else ""


def _tidy(name: str) -> str:
    return " ".join(visible_text(name).split())[:LONGEST_NAME]


def _steps(item: JudgeInput, judge: Judge) -> Judgement:
    """A name counts only if it stands in the answer."""
    names, recommended = judge.ask(judge.prompt, TASK.inputs(item), _parse, SCHEMA)
    text = visible_text(item.answer.answer)
    names = list(dict.fromkeys(name for name in [*names, recommended] if any(map(str.isalnum, name))))
    kept = [name for name in names if Terms([Term(name)], [item.set.language]).found_in(text)]
    details: dict[str, Json] = {"brands": kept, "recommended": recommended if recommended in kept else ""}
    return Judgement(details=details | {"not_in_answer": [name for name in names if name not in kept]}, value=len(kept))


TASK: JudgeTask = JudgeTask(
    name="brands",
    lacks=lambda questions: "" if stored_brand(questions).brand_terms else "brand_terms",
    steps=_steps,
    labelled_with="review",
)


class Roster:
    """Who the judge's names are: ours, a listed rival, an unlisted one under its commonest spelling, or nobody."""

    def __init__(self, verdicts: PeriodVerdicts, matcher: BrandMatcher) -> None:
        self._matcher = matcher
        counts = Counter(name for each in verdicts(TASK.name) for name in each.details.get("brands", ()))
        unknown = {name: count for name, count in counts.items() if not is_known(matcher, name)}
        self._shown = {other_brands.name_key(name): shown for name, shown in other_brands.merged(unknown).items()}
        self.keys = self._shown.keys()
        totals, spellings = Counter[str](), dict[str, list[str]]()
        for name, count in sorted(unknown.items()):
            totals[shown := self._shown[other_brands.name_key(name)]] += count
            spellings.setdefault(shown, []).append(name)
        self.unlisted = sorted(totals, key=lambda name: (-totals[name], name))[:MOST_UNLISTED]
        self.spotter = other_brands.Spotter(
            [other_brands.Found(name, tuple(spellings[name])) for name in self.unlisted]
        )
        self.whose = lru_cache(2**12)(self._whose)

    def has_site(self, site: str) -> bool:
        return not self.keys.isdisjoint(other_brands.site_keys(site))

    def _whose(self, name: str) -> tuple[Who, ...]:
        if known := self._matcher.brands_called(name):
            return known
        return () if is_known(self._matcher, name) else (self._shown.get(other_brands.name_key(name), name),)


_roster = lru_cache(maxsize=4)(Roster)


def is_known(matcher: BrandMatcher, name: str) -> bool:
    """Whether a name is no unlisted rival: it is listed or ignored, or is a review site's or the like."""
    return bool(matcher.brands_called(name)) or matcher.ignores(name) or is_platform(name)


def roster(case: Case) -> Roster:
    return _roster(case.context.verdicts, metrics.matcher(case))


def offered(case: Case) -> list[Who] | None:
    """Give the brands in the judge's order, or None where there is no verdict."""
    verdict = case.verdicts.get(TASK.name) if TASK.name in case.context.gradings else None
    if verdict is None or "brands" not in verdict.details:
        return None
    return list(dict.fromkeys(who for name in verdict.details["brands"] for who in roster(case).whose(name)))


def unlisted_in(case: Case) -> tuple[str, ...]:
    """With no verdict, as in a week before the task was asked for, the names that the judge found are looked for."""
    if "text" in case.lacks or not case.context.asks(TASK, or_later=True):
        return ()
    if (found := case.once(offered)) is None:
        return roster(case).spotter.names_in(case.answer.answer)
    return tuple(name for name in found if name and name not in metrics.matcher(case).rival_names)


def _everyone(case: Case) -> list[Who]:
    return [*case.once(metrics.matches).named, *case.once(unlisted_in)]


def _names(case: Case, who: Who = None) -> Value:
    return float(who in _everyone(case))


def _in_order(case: Case) -> list[Who] | None:
    """Where other answers have the judge's order, that of the listed brands alone would give another scale."""
    order = case.once(offered)
    return case.once(metrics.matches).named if order is None and not case.context.asks(TASK, or_later=True) else order


def _place(case: Case, who: Who = None) -> Value:
    if (order := case.once(_in_order)) is None:
        return Missing.UNGRADED if case.context.asks(TASK) and who in _everyone(case) else Missing.NOT_APPLICABLE
    return order.index(who) + 1 if who in order else Missing.NOT_APPLICABLE


def _is_top_pick(case: Case, who: Who = None) -> Value:
    name = case.verdicts[TASK.name].details.get("recommended")
    return float(bool(name) and who in roster(case).whose(name))


PLACE = Metric(
    "list_place",
    "Place in the list",
    "The brand's place among the brands of an answer that names it. Unlisted ones count if the task `brands` was run.",
    "count",
    MEAN,
    _place,
    higher_is_better=False,
    bounds=(1, float("inf")),
    optional=True,
    sparse=True,
)
SHARE_OF_ALL_VOICES = Metric(
    "share_of_voice_all",
    "Share of all mentions",
    "This brand's part of the mentions of every brand, listed or not. An answer counts once for each that it names.",
    "rate",
    MEAN,
    _names,
    per=lambda case: len(_everyone(case)),
    task=TASK.name,
)
TOP_PICK = Metric(
    "top_pick",
    "Top pick",
    "The share of answers that advise this brand above the others, as a judge reads them.",
    "rate",
    RATE,
    _is_top_pick,
    task=TASK.name,
)
FACT = Fact("other_brands", lambda case: case.once(unlisted_in), "rival")


def metrics_of(context: Context, matcher: BrandMatcher) -> Iterator[Metric]:
    is_judged = context.asks(TASK)
    if not (is_judged or matcher.rivals) or not matcher.brand.brand_terms:
        return
    shared = [PLACE, SHARE_OF_ALL_VOICES, TOP_PICK] if is_judged else [PLACE]
    yield from shared
    yield from (_about(metric, name) for name in matcher.rival_names for metric in shared)
    for name in Roster(context.verdicts, matcher).unlisted if is_judged else ():
        own = [replace(MENTIONED, score=_names), *shared]
        yield from (replace(_about(metric, name), is_unlisted=True, optional=True) for metric in own)


def _about(metric: Metric, rival: str) -> Metric:
    return replace(metric, score=partial(metric.score, who=rival)).about(rival)  # type: ignore[call-arg]


def remarks(case: Case) -> list[Remark]:
    names = case.once(unlisted_in)
    said = [Remark("also names", "neutral", ", ".join(names))] if names else []
    verdict = case.verdicts.get(TASK.name)
    if verdict and (pick := verdict.details.get("recommended")):
        said.append(Remark("top pick", "neutral", pick))
    return said


def suggestions(context: Context, sample: Sequence[Answer]) -> Callable[[str], tuple[str, ...]] | None:
    """With no judge to ask, find likely brands by how they are written. These are only suggested, and never ranked."""
    if context.asks(TASK):
        return None
    matcher = matcher_of(context.plan.set)
    found = other_brands.find(
        [answer.answer for answer in sample],
        is_known=partial(is_known, matcher),
        questions=[question.text for question in context.plan.set.questions],
        sites={site_of(link.host) for answer in sample for link in cited_links(answer)},
        language=context.plan.set.language,
    )
    return other_brands.Spotter(found).names_in if found else None
