"""Sorting a set's rows into periods, each with a status, and choosing each provider's standing."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, replace
from typing import Literal

from bench.records import digest
from bench.render.metric import Context, Headline
from bench.render.rows import Missing, Row
from bench.render.stats.looks import Looks

TRIALS = ("dry_run", "noise")  # The purposes of runs that are no measurement.

Status = Literal["complete", "failed", "partial", "replayed", "trial", "narrow"]


@dataclass(frozen=True)
class Part:
    """What one folder holds of one set and one provider."""

    context: Context
    rows: Sequence[Row]


@dataclass(frozen=True)
class Measurement:
    """One set and one provider in one period."""

    period: str
    status: Status
    rows: Sequence[Row]
    contexts: Sequence[Context]  # Of its folders, oldest first.
    planned: int  # This and the next two count answers.
    usable: int
    unasked: int
    moving_alias: bool  # Whether it asked for a model by a name that the vendor points at new ones.
    in_rounds: int = 0  # The answers in the newest of its folders that was run with --until-settled.

    @property
    def mostly_failed(self) -> bool:
        return 2 * sum(row.failed for row in self.rows) > len(self.rows)

    @property
    def questions(self) -> set[str]:
        return {question.text for context in self.contexts for question in context.plan.set.questions}


def looks_of(*measured: Measurement) -> Looks:
    """Give the looks that intervals must allow for: those of the run that had most chances to stop."""
    states = (context.plan.settling for each in measured for context in each.contexts)
    return max((state.looks for state in states if state), key=len, default=())


def period_order(periods: Iterable[tuple[str, str]]) -> list[str]:
    """Order labels, given with their folders' creation times. Labels that are all dates sort as dates."""
    by_creation = list(dict.fromkeys(label for label, _ in sorted(periods, key=lambda each: each[::-1])))
    return sorted(by_creation) if all(re.match(r"\d{4}-W?\d\d", label) for label in by_creation) else by_creation


def measurements(
    parts: Mapping[str, Sequence[Part]], order: Sequence[str], headlines: Sequence[Headline]
) -> tuple[list[str], dict[str, list[Measurement]]]:
    """Give the set's periods and each provider's measurements, both oldest first."""
    places: dict[str, tuple[int, int]] = {}
    found = defaultdict(list)
    for provider in sorted(parts):
        for at, period in enumerate(order):
            own = [part for part in parts[provider] if part.context.run.period == period]
            for place, suffix, alike in _kept_apart(provider, own):
                places[period + suffix] = at, place
                found[provider].append(_pooled(provider, period + suffix, alike, headlines))
    asked = {frozenset(each.questions) for own in found.values() for each in own if each.status == "complete"}
    return sorted(places, key=places.__getitem__), {name: _with_statuses(own, asked) for name, own in found.items()}


def history_of(measured: Sequence[Measurement], chosen: str = "") -> list[Measurement]:
    """Give the measurements that make up a trend. The last is the standing: `chosen`, or the latest complete one."""
    history = [
        each for each in measured if each.status == "complete" or (each.period == chosen and each.status != "failed")
    ]
    return history or [max(reversed(measured), key=lambda each: (each.usable and each.status != "trial", each.usable))]


def _kept_apart(provider: str, parts: Sequence[Part]) -> Iterator[tuple[int, str, list[Part]]]:
    """Group one period's folders into those that may be pooled, each with its place and its label's suffix."""
    measured = [part for part in parts if part.context.run.purpose not in TRIALS]
    if measured and len(measured) < len(parts):
        yield -3, " (trial)", [part for part in parts if part.context.run.purpose in TRIALS]
    parts = measured or parts
    for place, suffix, is_spare in (-2, " (failed)", _was_redone), (-1, " (narrow)", _is_sample):
        spare = [part for part in parts if any(is_spare(part, other) for other in parts if other is not part)]
        if spare:
            yield place, suffix, spare
        parts = [part for part in parts if all(part is not each for each in spare)]
    groups: list[list[Part]] = []
    for part in parts:
        if group := next((each for each in groups if all(_alike(provider, part, other) for other in each)), None):
            group.append(part)
        else:
            groups.append([part])
    for place, group in enumerate(groups):
        yield place, f" ({place + 1})" if place else "", group


def _was_redone(part: Part, other: Part) -> bool:
    return bool(part.rows) and all(row.failed for row in part.rows) and _covers(other, part)


def _is_sample(part: Part, other: Part) -> bool:
    plan = part.context.plan
    # Stopping early does not make it a sample.
    own = {question.text for question in plan.set.questions} if plan.settling else set(_planned(part))
    return bool(part.rows) and _is_narrower(own, plan.whole, set(_planned(other))) and _covers(other, part)


def _covers(other: Part, part: Part) -> bool:
    return {row.key.question for row in part.rows} <= {row.key.question for row in other.rows if not row.failed}


def _alike(provider: str, one: Part, other: Part) -> bool:
    """A trait that one of them does not show, such as the model behind calls that failed, is no difference."""

    def traits(part: Part) -> list[set[object]]:
        run, rows = part.context.run, part.rows
        asked = run.providers[provider]
        return [
            {digest(asked.settings)} if asked.vendor else set(),
            {part.context.plan.set.instruction} if asked.kind != "search" else set(),
            {model for row in rows for model in row.facts.get("model", ())},
            {(reader, run.searches) for row in rows for reader in row.facts.get("reader", ())},
        ]

    return not any(a and b and a.isdisjoint(b) for a, b in zip(traits(one), traits(other), strict=True))


def _pooled(provider: str, period: str, parts: Sequence[Part], headlines: Sequence[Headline]) -> Measurement:
    # A period is not incomplete for lack of a score that only a later one asked for.
    graded = {metric for part in parts for metric in part.context.plan.current_gradings}
    names = {each.metric.name for each in headlines if each.tasks <= graded}

    def is_usable(row: Row) -> bool:
        return not row.failed and Missing.UNGRADED not in map(row.values.__getitem__, names)

    distinct: dict[tuple[str, str], Row] = {}
    for row in (row for part in parts for row in sorted(part.rows, key=lambda row: row.key)):
        twin = distinct.setdefault((row.key.question, row.call), row)
        if twin is not row and is_usable(row) and not is_usable(twin):
            distinct[row.key.question, row.call] = row
    rows = list(distinct.values()) if len(parts) == 1 else _renumbered(distinct.values())

    planned: Counter[str] = Counter()
    for part in parts:
        planned |= _planned(part)
    asked = Counter(row.key.question for row in rows)
    usable = (Counter(row.key.question for row in rows if is_usable(row)) & planned).total()
    run = parts[-1].context.run
    status: Status = "complete"
    if run.purpose in TRIALS:
        status = "trial"
    elif 2 * usable < planned.total():
        status = "partial" if usable else "failed"
    return Measurement(
        period,
        status,
        sorted(rows, key=lambda row: row.key),
        [part.context for part in parts],
        planned.total(),
        usable,
        unasked=(planned - asked).total(),
        moving_alias="latest" in str(run.providers[provider].settings.get("model")),
        in_rounds=next((len(part.rows) for part in reversed(parts) if part.context.plan.settling), 0),
    )


def _with_statuses(measured: Sequence[Measurement], asked: Iterable[frozenset[str]]) -> list[Measurement]:
    """Add the statuses that only other periods can show. `asked` holds the questions of each usable period."""
    statuses: dict[str, Status] = {}
    seen: set[object] = set()
    usable = (each for each in measured if each.status == "complete")
    for each in sorted(usable, key=lambda each: each.contexts[0].run.created_at):
        calls = {(row.key.question, row.call, row.facts.get("reader")) for row in each.rows}
        whole = max(context.plan.whole for context in each.contexts)
        if 2 * len(calls & seen) > len(calls):
            statuses[each.period] = "replayed"
        elif any(_is_narrower(each.questions, whole, other) for other in asked):
            statuses[each.period] = "narrow"
        else:
            seen |= calls
    return [replace(each, status=statuses.get(each.period, each.status)) for each in measured]


def _is_narrower(own: Set[str], whole: int, other: Set[str]) -> bool:
    if whole:  # A file that was edited down is not cut.
        return 2 * len(own) < min(whole, len(other))
    return 2 * len(own) < len(other) and own <= other


def _planned(part: Part) -> Counter[str]:
    plan = part.context.plan
    has_stopped = plan.settling and part.rows and plan.settling.is_done_with(part.rows[0].key.provider)
    if has_stopped or part.context.run.purpose == "import":  # What it holds is all that was meant to be.
        return Counter(row.key.question for row in part.rows)
    return Counter({question.text: plan.repeats for question in plan.set.questions})


def _renumbered(rows: Iterable[Row]) -> list[Row]:
    """Within a period, distinct calls are further repeats."""
    counts: Counter[str] = Counter()
    renumbered = []
    for row in rows:
        counts[row.key.question] += 1
        renumbered.append(replace(row, key=row.key._replace(repeat=counts[row.key.question])))
    return renumbered
