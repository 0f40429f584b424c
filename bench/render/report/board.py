"""One set's numbers. Each is worked out once, so that no two pages can disagree."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from urllib.parse import urlencode

from bench.records import Exit, Json, SetPlan
from bench.render.metric import MEAN, Headline, Memo, Metric, Unit
from bench.render.operations import ERROR_RATE
from bench.render.periods import Measurement, looks_of
from bench.render.report import wording
from bench.render.report.model import Cell, Point
from bench.render.results import Comparison, Estimate, by_question, compare, estimates, leader
from bench.render.rows import Row, column
from bench.render.study import ScoredSet
from bench.text.visible import filter_value

Whose = str | Sequence[str] | None  # A provider, several, or all together.


@dataclass(frozen=True)
class Standing:
    """A provider's first headline, for a gate."""

    who: str
    unit: Unit
    value: float | None
    enough: bool  # Whether enough of what was planned is behind it.


MOST_ERRORS = 0.05  # Past this share a provider gets no rank: failing the hard questions must not pay.
ENOUGH = 0.8  # A gate needs this share of what was planned to be scored: an outage must not pass.
LEAST_CHECKED = 0.8  # Under this share a provider gets no rank: citing what cannot be read must not pay.
FEWEST_FOR_RANGE = 5  # With fewer questions, the interval of a mean says nothing.
BOTH = "\ud800"  # Joins two slices into the rows that are in both. No name can hold half a character.


class Board(Memo):
    def __init__(self, scored: ScoredSet, slug: str, sets_shown: int = 1) -> None:
        """With no `slug`, its answers are on no page, and so its numbers have no links."""
        super().__init__()
        self.set, self.slug, self.sets_shown = scored, slug, sets_shown
        self.standings, self.outages = scored.standings, scored.outages
        self.providers = list(self.standings)
        self.looks = looks_of(*self.standings.values())
        self._rows: defaultdict[tuple[str | None, str], list[Row]] = defaultdict(list)
        self.fewest_providers, uneven = _evenly_asked(scored)
        for provider, standing in self.standings.items():
            for row in standing.rows:
                for part in row.slices:
                    self._rows[provider, part].append(row)
                    if part == "all" or row.key.question not in uneven:
                        self._rows[None, part].append(row)
        self.slices = sorted({part for _, part in self._rows} | {"all"})
        self.groups = [part.removeprefix("group:") for part in self.slices if part.startswith("group:")]
        self.numbers = {question.text: number for number, question in enumerate(scored.plan.set.questions, 1)}
        self._estimates: dict[tuple[str | None, str], dict[str, Estimate]] = {}
        self._values: dict[tuple[str, str | None, str], Mapping[str, Sequence[float]]] = {}
        self._comparisons: dict[tuple[str, str], list[Comparison]] = {}
        # With an outage, its own results say more than those of the standings' period.
        self._periods = {} if self.outages else {_measured(scored): self}

    def in_period(self, period: str, providers: Collection[str] = ()) -> "Board":
        """Give the numbers of these providers in one period, or of all who were asked in it."""
        scored = self.set.in_period(period, providers)
        if (key := _measured(scored)) not in self._periods:
            self._periods[key] = Board(scored, "")
        return self._periods[key]

    def rows(self, provider: str | None = None, part: str = "all") -> Sequence[Row]:
        """No provider means all together: in a slice, on the questions that `fewest_providers` were asked."""
        first, *others = part.split(BOTH)
        rows = self._rows.get((provider, first), [])
        for other in others:
            rows = [row for row in rows if other in row.slices]
        return rows

    def estimate(self, metric: Metric, provider: str | None = None, part: str = "all") -> Estimate:
        known = self._estimates.setdefault((provider, part), {})
        if metric.name not in known:  # A whole slice goes into the summary with every metric.
            looks = looks_of(self.standings[provider]) if provider in self.standings else self.looks
            known |= estimates(self.rows(provider, part), [metric] if BOTH in part else self.set.metrics, looks)
        return known[metric.name]

    def values(self, metric: Metric, provider: str | None = None, part: str = "all") -> Mapping[str, Sequence[float]]:
        """Give a metric's values by question."""
        key = metric.name, provider, part
        if key not in self._values:
            self._values[key] = dict(by_question(self.rows(provider, part), metric.name))
        return self._values[key]

    def errors(self, provider: str | None = None, part: str = "all") -> int:
        """Count failed calls: the standing's, or the outage's where there is one."""
        if provider is None:
            return sum(self.errors(name, part) for name in self.providers)
        rows = self.outages.get(provider, self.standings[provider]).rows
        return sum(row.failed and part in row.slices for row in rows)

    def results(self, providers: Sequence[str | None] = (), slices: Sequence[str] = ()) -> Iterator[dict[str, Json]]:
        """Give numbers as summary.json has them: all, or only those of these providers and slices."""
        for provider in providers or (*self.providers, None):
            found = {
                (part, each.name): self.estimate(each, provider, part)
                for part in slices or self.slices
                for each in self.set.metrics
            }
            for scoring in self.set.scorings:
                found |= {("all", name): each for name, each in scoring.job.derived(self, provider).items()}
            standings = [each for name, each in self.standings.items() if provider in (name, None)]
            standing = max(
                standings, key=lambda each: (each.status == "complete", self.set.all_periods.index(each.period))
            )
            when = {"period": standing.period, "status": standing.status}
            if provider and (outage := self.later_outage(provider)):
                when["failed_in"] = outage.period
            for (part, metric), estimate in found.items():
                about = {"set": self.set.name, "provider": provider, "slice": part, "metric": metric}
                yield {**about, **vars(estimate), **when}

    def comparisons(self, headline: Headline) -> list[Comparison]:
        key = headline.metric.name, headline.slice
        if key not in self._comparisons:
            sides = {provider: self.rows(provider, headline.slice) for provider in self.providers}
            self._comparisons[key] = compare(sides, headline.metric, self.looks)
        return self._comparisons[key]

    def ranks(self, headline: Headline) -> dict[str, int | None]:
        """Best first. A rank is one plus the number of ranked rivals that are clearly ahead."""
        metric = headline.metric
        values = {provider: self.estimate(metric, provider, headline.slice).value for provider in self.providers}
        ranks = {name: 1 for name, value in values.items() if value is not None and self.can_rank(name, headline)}
        for pair in self.comparisons(headline):
            if (ahead := leader(pair, metric)) and pair.a in ranks and pair.b in ranks:
                ranks[pair.b if ahead == pair.a else pair.a] += 1
        sign = -1 if metric.higher_is_better else 1
        state = self.settled_plan and self.settled_plan.settling
        # One that left early may score higher than the leader only because its few questions were easy.
        behind = [name for name in self.left_early(metric) if ranks.get(name) != 1 or (state and state.choice)]

        def place(name: str) -> tuple[float, ...]:
            return name not in ranks, values[name] is None, name in behind, sign * (values[name] or 0)

        return {name: ranks.get(name) for name in sorted(values, key=place)}

    @cached_property
    def settled_plan(self) -> SetPlan | None:
        """The plan of the newest period, if that was run with --until-settled."""
        newest = (each for each in self.standings.values() if each.period == self.period)
        plans = [context.plan for each in newest for context in each.contexts if context.plan.settling]
        return plans[-1] if plans else None

    def left_early(self, metric: Metric) -> Mapping[str, Exit]:
        state = self.settled_plan and self.settled_plan.settling
        return state.left if state and state.metric == metric.name else {}

    def contenders(self, headline: Headline) -> list[str]:
        """Give the best of the ranked providers, and then the others that nobody is clearly ahead of."""
        ranked = {provider: rank for provider, rank in self.ranks(headline).items() if rank}
        return [name for at, (name, rank) in enumerate(ranked.items()) if at == 0 or rank == 1]

    def headline_standings(self) -> Iterator[Standing]:
        for headline in self.set.headlines[:1]:
            for provider, standing in self.standings.items():
                found = self.estimate(headline.metric, provider, headline.slice)
                planned = found.answers + found.errors + found.ungraded + standing.unasked
                who = f"{provider} on {self.set.name} ({wording.in_prose(headline.label)})"
                enough = found.answers >= ENOUGH * planned and provider not in self.outages
                enough = enough and not self.is_too_little_checked(provider, headline)
                yield Standing(who, headline.metric.unit, found.value, enough)

    @cached_property
    def period(self) -> str:
        """The newest period that the overview tells of, even if everyone failed in it."""
        periods = (each.period for each in (*self.standings.values(), *self.outages.values()))
        return max(periods, key=self.set.all_periods.index)

    @cached_property
    def carried_over(self) -> dict[str, str]:
        """The providers whose figures are from before that period, each with its own."""
        return {name: each.period for name, each in self.standings.items() if each.period != self.period}

    def as_of(self, provider: str) -> str:
        """Date a provider's figures, if it has failed since or others have newer ones."""
        newest = max((each.period for each in self.standings.values()), key=self.set.all_periods.index)
        period = self.standings[provider].period
        is_old = period != newest or (provider in self.outages and self.outages[provider].period != period)
        return f"as of {period}" if is_old else ""

    def later_outage(self, provider: str) -> Measurement | None:
        """Give the period in which a provider failed, if its figures are from an earlier one."""
        outage = self.outages.get(provider)
        return None if outage is self.standings[provider] else outage

    def can_rank(self, provider: str, headline: Headline | None = None) -> bool:
        if headline and self.is_too_little_checked(provider, headline):
            return False
        return provider not in self.outages and not self.fails_too_often(provider)

    def is_too_little_checked(self, provider: str, headline: Headline) -> bool:
        """Nothing of an answer that the judge failed on has been checked."""
        found = self.estimate(headline.checked or headline.metric, provider, headline.slice)
        checked = (found.value or 0) * found.answers if headline.checked else found.answers
        return checked < LEAST_CHECKED * (found.answers + found.ungraded) - 1e-9

    def fails_too_often(self, provider: str | None) -> bool:
        found = self.estimate(ERROR_RATE, provider)
        return found.errors > MOST_ERRORS * found.answers

    @cached_property
    def by_question(self) -> Mapping[str, Sequence[Row]]:
        rows: dict[str, list[Row]] = {}
        for row in (row for provider in self.order for row in self.rows(provider)):
            rows.setdefault(row.key.question, []).append(row)
        return rows

    @cached_property
    def order(self) -> list[str]:
        """The providers as the first leaderboard has them."""
        return list(self.ranks(self.set.lead)) if self.set.lead else self.providers

    def with_all(self, providers: Iterable[str]) -> list[str | None]:
        """With None for all together, where there are several."""
        return [*providers, None] if len(self.providers) > 1 else [*providers]

    def link(self, provider: Whose = None, part: str = "all", /, question: str = "", **filters: Sequence[str]) -> str:
        """Link to the answers that pass all these filters, each of which is given one value or a list."""
        slices = [each for each in part.split(BOTH) if each != "all"]
        is_pooled_slice = slices and not provider and not question
        state: dict[str, Sequence[str]] = {
            "provider": provider or (),
            "group": [each.removeprefix("group:") for each in slices if each.startswith("group:")],
            "brand": [each for each in slices if not each.startswith("group:")],
            "question": str(self.numbers[question]) if question else (),
            "asked_of": str(self.fewest_providers) if self.fewest_providers and is_pooled_slice else (),
        }
        return _answers_address(self.slug, {**state, **filters}) if self.slug else ""

    def cell(self, metric: Metric, provider: str | None = None, part: str = "all") -> Cell:
        return self.linked(estimate_cell(self.estimate(metric, provider, part), metric), metric, provider, part)

    def linked(self, cell: Cell, metric: Metric, provider: Whose, part: str) -> Cell:
        """Link a share to the answers that it counts, and any other number to all that it is made of."""
        if cell.value is None or not self.slug:
            return cell
        providers = [provider] if provider is None or isinstance(provider, str) else provider
        found = (value for name in providers for value in column(self.rows(name, part), metric.name))
        values = [value for value in found if value is not None]
        answers = wording.counted(len(values), "answer")
        if not (metric.is_share and set(values) <= {0, 1}):
            return replace(cell, link=self.link(provider, part, has=metric.name), basis=answers)
        if (hits := values.count(1)) and metric.per:  # It is a share of something other than answers.
            link = self.link(provider, part, has=metric.name, yes=metric.name)
            return replace(cell, link=link, basis=wording.counted(hits, "answer"))
        if hits:
            return replace(cell, link=self.link(provider, part, yes=metric.name), basis=f"{hits:,} of {answers}")
        return replace(cell, link=self.link(provider, part, no=metric.name), basis=f"none of {answers}")


def _answers_address(slug: str, state: Mapping[str, Sequence[str]]) -> str:
    lists = {name: [values] if isinstance(values, str) else values for name, values in state.items()}
    query = urlencode([(name, filter_value(value)) for name, values in lists.items() for value in values])
    return f"answers/{slug}-1.html" + (f"#{query}" if query else "")


def _evenly_asked(scored: ScoredSet) -> tuple[int, set[str]]:
    """Give the providers that a pooled figure's questions need, and the questions with fewer; or 0 and none.

    --until-settled goes on with the highest scorers alone, so its later questions would raise a pooled figure.
    """
    plans = (context.plan for each in scored.standings.values() for context in each.contexts)
    left = [each for plan in plans if plan.settling for each in plan.settling.left.items()]
    if not (scored.is_pooled and any(how.behind for _, how in left)):
        return 0, set()
    fewest = len(scored.standings.keys() - {name for name, how in left if not how.behind})
    asked = Counter(text for each in scored.standings.values() for text in {row.key.question for row in each.rows})
    uneven = {text for text, count in asked.items() if count < fewest}
    return fewest if uneven else 0, uneven


def _measured(scored: ScoredSet) -> frozenset[tuple[str, str]]:
    return frozenset((provider, standing.period) for provider, standing in scored.standings.items())


def estimate_cell(found: Estimate, metric: Metric) -> Cell:
    if found.value is None:
        reason = (
            "unknown" if found.unknown else "ungraded" if found.ungraded else "none" if metric.sparse else "no data"
        )
        return Cell(wording.DASH, reason, metric=metric.name)
    spread = wording.interval(found.low, found.high, metric.unit, found.questions)
    if (spread or metric.sparse) and metric.estimator is MEAN and found.questions < FEWEST_FOR_RANGE:
        spread = "too few for an interval"
    details = [
        spread,
        f"n = {found.answers:,}" if metric.sparse else "",
        f"{found.unknown:,} unknown" if found.unknown else "",
    ]
    text = wording.quantity(found.value, metric.unit, found.questions)
    return Cell(text, "; ".join(filter(None, details)), value=found.value, metric=metric.name)


def estimate_points(labelled: Mapping[str, Estimate], metric: Metric) -> list[Point]:
    """Give a point for each estimate that has a value."""
    return [
        Point(label, found.value, found.low, found.high, wording.quantity(found.value, metric.unit, found.questions))
        for label, found in labelled.items()
        if found.value is not None
    ]
