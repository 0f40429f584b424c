"""Is the change real? A sample that was asked again, beside its baseline."""

from collections.abc import Iterator, Sequence

from bench.render.metric import RATE, Metric
from bench.render.report import method
from bench.render.report.aliases import Aliases
from bench.render.report.board import Board
from bench.render.report.model import OVERVIEW, PROVIDER, Block, Cell, Column, Finding, Note, Panel, Table
from bench.render.report.timeline import without_replays
from bench.render.report.wording import counted, gap, in_prose, listed, percent, signed
from bench.render.results import by_question
from bench.render.stats.paired import holm
from bench.render.stats.power import Move, move

Pairs = list[tuple[Sequence[float], Sequence[float]]]

LIMITS = Note(
    "This speaks of these exact questions and of no others. One day on each side cannot show a day's own wobble: "
    "confirm a move on a second day."
)


def section(baseline: Board, again: Board, aliases: Aliases) -> Panel:
    providers = [name for name in again.providers if name in baseline.providers]
    metrics = dict.fromkeys(each.metric for each in again.set.headlines if each.metric.estimator is RATE)
    pairs = {
        metric: {aliases.provider(name): _pairs(baseline, again, name, metric) for name in providers}
        for metric in metrics
    }
    pooled = {metric: [pair for each in by_provider.values() for pair in each] for metric, by_provider in pairs.items()}
    moves = {metric: move(each) for metric, each in pooled.items() if each}
    blocks: list[Block] = []
    for (metric, moved), clear in zip(moves.items(), holm([each.p for each in moves.values()]), strict=True):
        blocks += [*_in_words(metric, moved, clear), _table(metric, pairs[metric])]
    for name in providers:
        before, after = (method.setup(name, side.standings[name]) for side in (baseline, again))
        if changed := [trait for trait in method.TRAITS if before[trait] != after[trait]]:
            blocks.append(Note(f"The {listed(changed)} of {aliases.provider(name)} changed too.", warning=True))
    nothing = Finding("Nothing can be said: no question has a scored answer on both sides.")
    return Panel("Is the change real?", [*blocks, LIMITS] if moves else [nothing], OVERVIEW)


def _pairs(baseline: Board, again: Board, provider: str, metric: Metric) -> Pairs:
    if metric.name not in (each.name for each in baseline.set.metrics):
        return []
    before, after = (
        by_question(rows, metric.name) for rows in without_replays(baseline.rows(provider), again.rows(provider))
    )
    return [(before[question], hits) for question, hits in after.items() if question in before]


def _in_words(metric: Metric, moved: Move, clear: bool) -> Iterator[Block]:
    verdict = "larger than" if clear else "no larger than"
    yield Finding(
        f"{metric.label} went from {percent(moved.before)} to {percent(moved.after)} on the questions asked again "
        f"({gap(moved.after - moved.before, 'rate')}). That is {verdict} asking again would give (p = {moved.p:.2g})."
    )
    yield Note(
        f"This sample could not have reliably seen a change of under about {moved.blind_below * 100:.0f} points."
    )


def _table(metric: Metric, pairs: dict[str, Pairs]) -> Table:
    moves = {name: move(each) for name, each in pairs.items() if each}
    rows = [
        [
            Cell(name, counted(len(pairs[name]), "question")),
            *(Cell(percent(rate)) for rate in (moved.before, moved.after)),
            Cell(signed(moved.after - moved.before, "rate"), f"p = {moved.p:.2g}"),
            Cell("beyond noise" if clear else "within noise"),
        ]
        for (name, moved), clear in zip(moves.items(), holm([each.p for each in moves.values()]), strict=True)
    ]
    columns = [PROVIDER, Column("Baseline"), Column("Again"), Column("Points"), Column("Verdict", numeric=False)]
    return Table(f"Each provider's {in_prose(metric.label)} rate, with all of them looked at together.", columns, rows)
