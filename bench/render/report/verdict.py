"""What `compare` says of two runs: in full, in brief, and as JSON."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import asdict

from bench.records import Json
from bench.render.report import wording
from bench.render.report.breakdown import gap_cell
from bench.render.report.changes import Change
from bench.render.report.gate import Gate, relative
from bench.render.report.model import Block, Cell, Column, Finding, Note, Panel, Table
from bench.render.report.wording import DASH, counted, listed

MOST_FLIPS = 20


def outcome(gate: Gate) -> str:
    """Empty where no gate was asked for."""
    if not gate.is_asked_for:
        return ""
    return "Gate passed" if gate.passed else "Gate failed"


def finding(gate: Gate) -> str:
    over = [each for each in gate.found if gate.is_over(each)]
    reasons = {
        "Worse than --max-drop allows": [f"{_named(each)} ({_worse_by(each)})" for each in over],
        "A clear drop": [_named(each) for each in gate.dropped if each not in over],
        "Too little to compare": list(map(_named, gate.lacking)),
        "Gone": list(map(str, gate.missed)),
    }
    if not any(reasons.values()):
        clear = [each for each in gate.found if each.pair.clear]
        reasons = {
            "A clear gain": [_named(each) for each in clear if each.loss < 0],
            "A clear change": [_named(each) for each in clear if each.loss == 0],
        }
    said = [f"{reason}: {listed(list(dict.fromkeys(names)), 3)}." for reason, names in reasons.items() if names]
    if gate.max_drop is not None and gate.found and not over and not gate.lacking:
        said.append(f"Nothing is worse than --max-drop {gate.max_drop:g} allows.")
    return " ".join(said) or "No clear difference."


def cautions(gate: Gate) -> list[str]:
    said = [
        f"Too little to compare for {each.who}: {_shortfall(each)}."
        for each in gate.found
        if each.too_thin or not gate.can_test(each)
    ]
    if alarms := gate.false_alarms():
        chance, safe = alarms
        advice = f"allow {math.ceil(safe):,}" if safe < 100 else "use --fail-on-drop"
        said.append(
            f"Noise alone would trip --max-drop {gate.max_drop:g} in about {min(chance, 0.99):.0%} of runs "
            f"on this many questions. Ask more questions, or {advice}."
        )
    alike: dict[str, list[str]] = {}
    for each in (each for each in gate.found if each.differences):
        traits = (f"the {trait} ({values})" if values else f"the {trait}" for trait, values in each.differences.items())
        alike.setdefault(" and ".join(traits), []).append(each.who)
    said += [f"The runs differ for {listed(list(dict.fromkeys(who)))} in {traits}." for traits, who in alike.items()]
    return list(dict.fromkeys(said))


def left_out(gate: Gate) -> list[str]:
    return [f"Not in the second run, and so not compared: {', '.join(map(str, gate.gone))}."] if gate.gone else []


def as_json(change: Change, gate: Gate) -> dict[str, Json]:
    about = {"set": change.set, "slice": change.headline.slice, "metric": change.headline.metric.name}
    return {
        **about,
        **asdict(change.pair),
        "before": change.before,
        "after": change.after,
        "dropped": change.dropped,
        "over_max_drop": gate.is_over(change),
        "too_thin": change.too_thin,
        "flipped": change.flipped,
    }


def in_full(gate: Gate) -> Panel:
    rows = [
        [
            Cell(each.who),
            Cell(f"{each.set}: {each.what}"),
            *_figures(each),
            Cell(DASH if each.pair.p is None else f"{each.pair.p:.2g}"),
            Cell(f"{each.pair.questions:,} of {each.expected:,}"),
        ]
        for each in gate.found
    ]
    caption = "On the questions that both runs answered. A change marked ✓ is clear after Holm's correction."
    blocks: list[Block] = [Finding(finding(gate))]
    if rows:
        blocks.append(Table(caption, _columns("p", "Questions"), rows))
    blocks += [Note(text, warning=True) for text in (*cautions(gate), *left_out(gate))]
    return Panel(outcome(gate) or "From the first run to the second", [*blocks, *_flips(gate.found)])


def summary(gate: Gate) -> str:
    return ". ".join(filter(None, [outcome(gate), finding(gate)]))


def in_brief(gate: Gate) -> Table:
    """What fails the gate comes first, so that a writer with little room can leave out the last rows."""
    several_sets, lacking = len({each.set for each in gate.found}) > 1, gate.lacking
    ordered = sorted(
        gate.found,
        key=lambda each: (not gate.is_over(each), not each.dropped, each not in lacking, not each.pair.clear),
    )
    rows = [
        [
            Cell(each.who),
            Cell(f"{each.set}: {each.what}" if several_sets else each.what),
            *_figures(each),
            Cell(f"{each.pair.questions:,}"),
        ]
        for each in ordered
    ]
    return Table("✓ marks a clear change, on the n questions that both runs answered.", _columns("n"), rows)


def as_lines(table: Table) -> list[str]:
    """The rows of `in_brief`, for a reader that has no tables."""
    return [
        f"{who.text}, {what.text}: {first.text} to {second.text}, {gap.text} ({gap.detail}), n = {count.text}"
        for who, what, first, second, gap, count in table.rows
    ]


def _named(change: Change) -> str:
    return f"{change.who} on {change.what}"


def _worse_by(change: Change) -> str:
    size = relative(change, change.loss)
    if math.isinf(size):
        return "from 0"
    number = f"{size:,.0f}" if size >= 100 else f"{size:.3g}"
    return f"by {number} points" if change.headline.metric.unit == "rate" else f"by {number}%"


def _shortfall(change: Change) -> str:
    if change.is_outage:
        return "every call of the second run failed"
    if change.too_thin:
        return f"{change.pair.questions:,} of {change.expected:,} questions, as {change.shortfall}"
    needed = "at least two" if change.pair.questions < 2 else "more"
    return f"{counted(change.pair.questions, 'question')}, and {change.what} needs {needed}"


def _columns(*last: str) -> list[Column]:
    names = [Column(label, numeric=False) for label in ("Provider", "Score")]
    return [*names, *map(Column, ("First", "Second", "Change", *last))]


def _figures(change: Change) -> list[Cell]:
    metric, count = change.headline.metric, change.pair.questions
    values = (
        DASH if each is None else wording.quantity(each, metric.unit, count) for each in (change.before, change.after)
    )
    return [*map(Cell, values), gap_cell(change.pair.mirrored(), metric, count)]


def _flips(found: Sequence[Change]) -> Iterator[Table]:
    for each in found:
        flipped, unit = each.flipped, each.headline.metric.unit
        ends = flipped if len(flipped) <= MOST_FLIPS else flipped[: MOST_FLIPS // 2] + flipped[-MOST_FLIPS // 2 :]
        rows = [[Cell(text), *(Cell(wording.quantity(value, unit)) for value in each.scores[text])] for text in ends]
        title = f"Flipped for {_named(each)}: {len(rows)} of {len(flipped):,}"
        if rows:
            columns = [Column(title, numeric=False), Column("First"), Column("Second")]
            yield Table("--json lists all of them.", columns, rows, title)
