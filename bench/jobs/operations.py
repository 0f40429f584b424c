"""What every set has, whatever it is for: what the answers took in time and money, and how they failed."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import reduce
from operator import or_

from bench.files.runs.charges import ROLES, Bills
from bench.render.job import Job, Scoring, Section
from bench.render.metric import Context, Headline, Metric
from bench.render.operations import (
    COST,
    CUT,
    ERROR_RATE,
    FACTS,
    FLAGS,
    LATENCY_P50,
    LATENCY_P95,
    READER_COST,
    REPORTED_LATENCY,
    SEARCHES,
    failure_word,
    remarks,
)
from bench.render.report import breakdown, history, leaderboard, news, statuses, tradeoffs
from bench.render.report.board import Board
from bench.render.report.leaderboard import count_cell
from bench.render.report.model import (
    BREAKDOWN,
    COSTS,
    HISTORY,
    OVERVIEW,
    PROVIDER,
    Cell,
    Column,
    Finding,
    Note,
    Panel,
    Table,
)
from bench.render.report.timeline import Timeline
from bench.render.report.wording import dollars, listed, maybe_billed

CHANGES = (
    "A change with no word beside it is within what other questions could give. Engines also wobble from day to day, "
    "so a clear change is unconfirmed until it also falls outside what at least four earlier periods predict. "
    "Replayed answers and edited references are in no change."
)


def _metrics(context: Context) -> list[Metric]:
    usual = [ERROR_RATE, LATENCY_P50, LATENCY_P95, REPORTED_LATENCY, COST, READER_COST, CUT]
    return [*usual, SEARCHES] if context.run.searches > 1 else usual


def _unscored(board: Board, scoring: Scoring) -> Iterator[Panel]:
    if not board.set.headlines:
        finding = Finding("These answers are timed and priced, but not scored.", news.sentence(board, []))
        offer = Note("To score them without references, in six judge calls each: askbench grade RUN --quality")
        cheaper = Note(
            "To score only their search results, in one short call each: askbench grade RUN --task relevance"
        )
        yield Panel("At a glance", [finding, offer, cheaper])
        yield Panel("Speed and price", [_speed_table(board, scoring)])


def _speed(board: Board, scoring: Scoring) -> Iterator[Panel]:
    if board.set.headlines:
        yield Panel("Speed and price", [_speed_table(board, scoring)])
    for chart in tradeoffs.latency_chart(board):
        yield Panel("How slow it can get", [chart], is_half=True)


def _speed_table(board: Board, scoring: Scoring) -> Table:
    shown = [metric for metric in scoring.metrics if not metric.optional or board.estimate(metric).value]
    caption = "Times are by our own clock, around the provider's successful attempt."
    if any(context.run.purpose == "import" for each in board.standings.values() for context in each.contexts):
        caption = "Imported times and costs are as their file gave them."
    return leaderboard.plain_table(board, sorted(shown, key=lambda metric: metric.optional), caption)


def _periods(board: Board, scoring: Scoring) -> Iterator[Panel]:
    timeline, scored = board.once(Timeline), board.set
    changed = defaultdict(list)
    for (provider, period), changes in sorted(timeline.changes.items(), key=lambda each: each[0]):
        changed[period, "; ".join(changes)].append(provider)
    warnings = [
        f"{listed(changed[period, what], len(board.providers))} in {period}: {what}."
        for period, what in sorted(changed, key=lambda each: scored.all_periods.index(each[0]))
    ]
    warnings += statuses.left_out(scored, newer=False)
    if moving := [name for name, own in scored.history.items() if own[1:] and any(each.moving_alias for each in own)]:
        warnings.append(
            f"The model of {listed(moving, len(moving))} is named by a moving alias, so it may have changed between "
            "periods with no mark here. Name a dated model to rule that out."
        )
    notes = [Note(text, warning=True) for text in warnings]
    if any(own[1:] for own in scored.history.values()):
        notes.append(Note(CHANGES))
    if notes:
        yield Panel("About the periods", notes)


def _over_time(board: Board, scoring: Scoring) -> Iterator[Panel]:
    if tables := list(history.folded(board, {each.label: Headline(each) for each in (LATENCY_P50, COST)})):
        yield Panel("Speed and price over time", tables)


def _failures(board: Board, scoring: Scoring) -> Iterator[Panel]:
    failed = defaultdict(list)
    for row in board.rows():
        for kind in row.facts.get("error", ()):
            failed[row.key.provider, "provider" if row.failed else "reader", kind].append(row)
    rows = [
        [
            Cell(provider),
            Cell(stage),
            Cell(kind, statuses.message(board.set, own[0])),
            count_cell(len(own), board.link(provider, verdict=failure_word(stage, kind))),
        ]
        for (provider, stage, kind), own in sorted(failed.items())
    ]
    columns = [PROVIDER, Column("Failed at", numeric=False), Column("Kind", numeric=False), Column("Answers")]
    if rows:
        yield Panel("Failures", [Table("A reader's failure is not held against the provider.", columns, rows)])


def _flags(board: Board, scoring: Scoring) -> Iterator[Panel]:
    flags = Counter((row.key.provider, flag) for row in board.rows() for flag in row.facts.get("flags", ()))
    rows = [
        [Cell(provider), Cell(words, FLAGS.get(flag, "")), count_cell(count, board.link(provider, verdict=words))]
        for (provider, flag), count in sorted(flags.items())
        for words in [flag.replace("_", " ")]
    ]
    columns = [PROVIDER, Column("What happened", numeric=False), Column("Answers")]
    if rows:
        yield Panel("Unusual answers", [Table("Each is marked beside its answer.", columns, rows)])


def _spend(board: Board, scoring: Scoring) -> Iterator[Panel]:
    spend = board.set.spend
    if not any(spend.values()):
        return
    rows = [[Cell(name), *(_paid([spend[name, role]]) for role in ROLES)] for name in board.order]
    rows.append([Cell("All"), *(_paid([spend[name, role] for name in board.providers]) for role in ROLES)])
    columns = [PROVIDER, *(Column(f"Paid to the {role}") for role in ROLES)]
    caption = "What these run folders paid, in all periods and attempts. A reply from the cache cost nothing."
    yield Panel("Spend", [Table(caption, columns, rows)], is_half=True)


def _paid(parts: list[Bills]) -> Cell:
    bills = reduce(or_, parts, Bills())
    notes = [f"incomplete: {bills.unpriced:,} of unknown price"] if bills.unpriced else []
    notes += [f"and {maybe_billed(bills)}"] if bills.unsure else []
    if bills.unpriced:
        return Cell(f"over {dollars(bills.usd)}" if bills.usd else "unknown", "; ".join(notes))
    return Cell(dollars(bills.usd), "; ".join(notes), value=bills.usd)


JOB = Job(
    name="operations",
    metrics=_metrics,
    facts=FACTS,
    remarks=remarks,
    sections=(
        Section("unscored", OVERVIEW, _unscored),
        Section("periods", HISTORY, _periods),
        Section("speed", COSTS, _speed),
        Section("speed_over_time", HISTORY, _over_time),
        Section("columns", BREAKDOWN, lambda board, scoring: breakdown.by_columns(board)),
        Section("failures", BREAKDOWN, _failures),
        Section("flags", BREAKDOWN, _flags),
        Section("spend", COSTS, _spend),
    ),
)
