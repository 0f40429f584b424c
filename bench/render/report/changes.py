"""Two runs, paired by question: how each provider's scores moved, and what has gone."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from bench.errors import UserError, unknown
from bench.render.metric import Headline, Metric
from bench.render.operations import ERROR_RATE, READER_COST
from bench.render.report import method
from bench.render.report.aliases import Aliases, Distinct
from bench.render.report.board import ENOUGH, Board
from bench.render.report.timeline import without_replays
from bench.render.report.wording import in_prose
from bench.render.results import Comparison, as_one_provider, question_means, shift
from bench.render.rows import Missing
from bench.render.stats.paired import holm
from bench.render.study import ScoredSet

ANOTHER_MEASURE = {"reader", "judge", "prompts"}  # With another of these, a replayed search gives a new result.


@dataclass(frozen=True)
class Change:
    set: str
    headline: Headline
    pair: Comparison  # a is the provider in the first run, and b in the second.
    before: float | None
    after: float | None
    scores: dict[str, tuple[float, float]]  # By question, before and after.
    expected: int  # The questions that there should be to compare.
    is_outage: bool  # Every call of the second run failed.
    shortfall: str  # Why not all of the expected questions could be compared, if so.
    differences: Mapping[str, str]  # In what was measured: each trait, and its two values where they may be shown.

    @property
    def who(self) -> str:
        return " → ".join(dict.fromkeys([self.pair.a, self.pair.b]))

    @property
    def what(self) -> str:
        rival = self.headline.metric.rival
        return in_prose(self.headline.label) + (f" of {rival}" if rival else "")

    @property
    def loss(self) -> float:
        """How much worse the second run is, in the metric's unit. It is 0 for a metric with no direction."""
        return self._loss(self.pair.difference or 0)

    @property
    def dropped(self) -> bool:
        return self.pair.clear and self.loss > 0

    @property
    def too_thin(self) -> bool:
        return self.is_outage or self.pair.questions < ENOUGH * self.expected

    @property
    def flipped(self) -> list[str]:
        """The questions whose score moved, worst first."""
        losses = {question: before - after for question, (before, after) in self.scores.items()}
        moved = [question for question, loss in losses.items() if abs(loss) > 1e-9]
        return sorted(moved, key=lambda question: -self._loss(losses[question]))

    def _loss(self, fall: float) -> float:
        return {True: fall, False: -fall, None: 0}[self.headline.metric.higher_is_better]

    def masked(self, aliases: Aliases) -> "Change":
        metric = self.headline.metric
        questions = Distinct(aliases.text)
        return replace(
            self,
            set=aliases.text(self.set),
            headline=replace(
                self.headline, metric=metric.about(aliases.rival(metric.rival)) if metric.rival else metric
            ),
            pair=replace(self.pair, a=aliases.provider(self.pair.a), b=aliases.provider(self.pair.b)),
            scores={questions(text): scores for text, scores in self.scores.items()},
            differences=dict.fromkeys(self.differences, ""),
        )


class Gone(NamedTuple):
    """Something in the first run that the second gives nothing to compare with."""

    set: str  # Empty where the first run has only one.
    provider: str = ""
    score: str = ""
    is_required: bool = False  # The user asked for it by name.

    def __str__(self) -> str:
        return " on ".join(filter(None, [self.provider or self.score, self.set]))

    def masked(self, aliases: Aliases) -> "Gone":
        return self._replace(set=aliases.text(self.set), provider=self.provider and aliases.provider(self.provider))


def changes(
    first: Sequence[ScoredSet], second: Sequence[ScoredSet], metrics: Sequence[str], providers: Collection[str]
) -> tuple[list[Change], list[Gone]]:
    """Compare these metrics of these providers. With none named, that is the headlines, and everyone."""
    _check_names([*first, *second], metrics, providers)
    found, paired, gone = [], set(), []
    for before, after in _matching(first, second):
        for names in _shared_providers(before, after):
            paired.add((before.set.name, names[0]))
            if not providers or any(name in providers for name in names):
                found += [_change(before, after, names, each) for each in _scores(before, after, metrics)]
        lost = (each.metric for each in before.set.headlines if not metrics and not _metric(after, each.metric.name))
        gone += [Gone(before.set.name, score=in_prose(metric.label)) for metric in lost]
        own = (each.metric for each in before.set.headlines if each.metric.in_users_words and not metrics)
        reworded = (each for each in own if _metric(after, each.name) and not _both_have(before, after, each))
        gone += [Gone(before.set.name, score=f"{in_prose(metric.label)} in its old words") for metric in reworded]
    compared = {name for each in found for name in (each.pair.a, each.pair.b)}
    gone += [
        Gone(each.name, name, is_required=name in providers and name not in compared)
        for each in first
        for name in each.measurements
        if (each.name, name) not in paired and (not providers or name in providers)
    ]
    for name in providers:
        if name not in compared and all(each.provider != name for each in gone):
            raise UserError(f"The first run has no score of {name} to compare with. Check the runs and their order.")
    for name in metrics:
        if found and all(each.headline.metric.name != name for each in found):
            raise UserError(f"No set that is in both runs has the metric {name}. Leave it out, or give other runs.")
    clear = holm([change.pair.p for change in found])
    return (
        [replace(each, pair=replace(each.pair, clear=is_clear)) for each, is_clear in zip(found, clear, strict=True)],
        [each if len(first) > 1 else each._replace(set="") for each in dict.fromkeys(gone)],
    )


def _check_names(sets: Sequence[ScoredSet], metrics: Sequence[str], providers: Collection[str]) -> None:
    for what, given, known in (
        ("metric", metrics, {metric.name for each in sets for metric in each.metrics}),
        ("provider", providers, {name for each in sets for name in each.measurements}),
    ):
        for name in given:
            if name not in known:
                raise unknown(what, name, known)


def _matching(first: Sequence[ScoredSet], second: Sequence[ScoredSet]) -> list[tuple[Board, Board]]:
    pairs = [(one, other) for one in first for other in second]
    same = [(one, other) for one, other in pairs if one.plan.set.identity == other.plan.set.identity]
    return [(Board(one, ""), Board(other, "")) for one, other in (pairs if len(pairs) == 1 else same)]


def _shared_providers(before: Board, after: Board) -> list[tuple[str, str]]:
    if len(before.providers) == len(after.providers) == 1:
        return [(before.providers[0], after.providers[0])]
    return [(name, name) for name in before.providers if name in after.providers]


def _metric(board: Board, name: str) -> Metric | None:
    return next((metric for metric in board.set.metrics if metric.name == name), None)


def _both_have(before: Board, after: Board, metric: Metric) -> bool:
    """The name is not enough: `quality` is the mean of whichever families a run has."""
    own = (_metric(board, metric.name) for board in (before, after))
    return all(each and each.definition == metric.definition for each in own)


def _scores(before: Board, after: Board, names: Sequence[str]) -> Iterator[Headline]:
    """A metric is split as its job's headlines are, so that branded and unbranded questions stay apart."""
    scorings = [*after.set.scorings, *before.set.scorings]
    if names:
        wanted = [
            Headline(metric, part)
            for name in names
            for scoring in scorings
            for metric in scoring.metrics
            if metric.name == name
            for part in [each.slice for each in scoring.headlines] or ["all"]
        ]
    else:
        ranked = {each.metric.name for each in after.set.headlines}
        headlines = (each for scoring in scorings for each in scoring.headlines if each.metric.name in ranked)
        wanted = [each for each in headlines if _both_have(before, after, each.metric)]
    distinct = {(each.metric.name, each.slice): each for each in wanted}
    return (each for each in distinct.values() if before.rows(None, each.slice))


def _replays_count(metric: Metric, differing: Collection[str]) -> bool:
    """Whether a replayed call gives a new result. Its time, price and success are always those of the first run."""
    if metric.name == READER_COST.name:
        return "reader" in differing
    is_of_the_call = metric.unit in ("ms", "usd") or metric.name == ERROR_RATE.name
    return not is_of_the_call and not ANOTHER_MEASURE.isdisjoint(differing)


def _change(before: Board, after: Board, providers: tuple[str, str], headline: Headline) -> Change:
    metric, sides = headline.metric, list(zip((before, after), providers, strict=True))
    old, new = (method.setup(name, board.standings[name]) for board, name in sides)
    differing = {
        trait: f"{old[trait] or 'none'}, then {new[trait] or 'none'}" for trait in old if old[trait] != new[trait]
    }
    if any(all(row.failed for row in board.rows(name)) for board, name in sides):  # Only answers show these.
        differing = {trait: each for trait, each in differing.items() if trait not in ("model", "reader", "prompts")}
    is_shared = _both_have(before, after, metric)
    rows = [board.rows(name, headline.slice) if is_shared else [] for board, name in sides]
    fresh = rows if _replays_count(metric, differing) else without_replays(*rows)
    # From the second run back to the first, as a comparison's difference is a - b.
    back = shift(as_one_provider(fresh[1], providers[0]), fresh[0], metric, max(before.looks, after.looks, key=len))
    was, now = (question_means(side, metric) for side in fresh)
    missing = {(row.key.question, row.values[metric.name]) for side in rows for row in side}
    inapplicable = {question for question, why in missing if why is Missing.NOT_APPLICABLE}
    if not is_shared:
        is_redefined = _metric(before, metric.name) and _metric(after, metric.name)
        shortfall = f"the two runs {'define this score differently' if is_redefined else 'do not both have this score'}"
    elif after.settled_plan and len(fresh[1]) < len(rows[1]):
        shortfall = "the second run stopped early and replays the first (use --fresh, and drop --until-settled)"
    elif after.settled_plan:
        shortfall = "the second run stopped early (carry it on without --until-settled)"
    elif len(fresh[1]) < len(rows[1]):
        shortfall = "its answers are replays of the same calls (use --fresh)"
    elif any(why is Missing.UNKNOWN for _, why in missing):
        shortfall = "the value is unknown for the rest"
    elif was.keys() & now.keys() and not back.questions:
        shortfall = "one run has nothing to take a share of"
    else:
        shortfall = "the rest failed, or were not asked or graded"
    protected = before.set.plan.set.protected or after.set.plan.set.protected
    return Change(
        after.set.name,
        headline,
        Comparison(*providers, back.difference, back.low, back.high, back.p, back.questions, clear=False),
        before=back.after,
        after=back.before,
        scores={f"Question {after.numbers[q]}" if protected else q: (was[q], now[q]) for q in was if q in now},
        expected=max(back.questions, len(_planned(before, providers[0], headline.slice) - inapplicable)),
        is_outage=bool(rows[1]) and all(row.failed for row in rows[1]),
        shortfall=shortfall,
        differences=differing,
    )


def _planned(board: Board, provider: str, part: str) -> set[str]:
    texts = {each.text for context in board.standings[provider].contexts for each in context.plan.set.questions}
    if part == "all":
        return texts
    return {text for text in texts if any(part in scoring.slices(text) for scoring in board.set.scorings)}
