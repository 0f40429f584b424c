"""The user's own verdicts in a report: the score with and without them, and whom they favour."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from bench.errors import warn
from bench.files.runs.stored import StoredRun
from bench.jobs.accuracy.metrics import ACCURACY, LAPSED, judged, users_grade
from bench.jobs.judge_check import as_corrected, as_judged
from bench.records import CORRECTNESS
from bench.render.job import Scoring
from bench.render.metric import Case, Context, Fact, Headline, Metric
from bench.render.periods import Measurement
from bench.render.report.board import Board
from bench.render.report.leaderboard import count_cell, provider_cell
from bench.render.report.model import PROVIDER, Block, Column, Finding, Note, Panel, Table
from bench.render.report.wording import counted, listed
from bench.render.rows import Missing

RAISED, LOWERED, CONFIRMED = "changed to correct", "changed to incorrect", "confirmed"
HEADINGS = {RAISED: "To correct", LOWERED: "To incorrect", CONFIRMED: "Confirmed", LAPSED: "Lapsed"}


def settings(stored: Sequence[StoredRun], corrected: bool) -> dict[str, Any]:
    """Give the options that tell the job which sets have corrections, and whether they count."""
    sets = {identity for each in stored for identity in _corrected_sets(each)}
    if corrected and not sets:
        warn("--corrected changes nothing, since no correction is stored. Store some with `askbench correct`.")
    return {"corrected": corrected, "sets_with_corrections": sets}


def _corrected_sets(stored: StoredRun) -> set[str]:
    names = {correction.set for _, correction in stored.corrections or ()}
    return {plan.set.identity for plan in stored.run.sets if plan.set.name in names}


def in_comparison(earlier: StoredRun, later: StoredRun, corrected: bool) -> str:
    """Say which of two compared runs have corrections, and whether they count."""
    sides = [name for name, each in (("earlier", earlier), ("later", later)) if _corrected_sets(each)]
    if not sides:
        return ""
    whose = "Both runs have" if sides[1:] else f"Only the {sides[0]} run has"
    return f"{whose} corrections, which " + (
        "replace the judge's verdicts." if corrected else "need --corrected to count."
    )


def metrics(context: Context, headlines: Sequence[Headline]) -> Iterator[Metric]:
    if context.plan.set.identity in context.options.get("sets_with_corrections", ()):
        for metric in dict.fromkeys([ACCURACY, *(headline.metric for headline in headlines)]):
            yield from (as_judged(metric), as_corrected(metric))


def direction(case: Case) -> tuple[str, ...]:
    if case.correction_has_lapsed:
        return (LAPSED,)
    if not (grade := users_grade(case)):
        return ()
    own = case.once(judged)
    if not isinstance(own, Missing) and (own.grade == "correct") == (grade == "correct"):
        return (CONFIRMED,)
    return (RAISED if grade == "correct" else LOWERED,)


FACT = Fact("correction", direction, "label", tuple(HEADINGS))


def in_leaderboard(board: Board, scoring: Scoring, headline: Headline) -> tuple[list[Metric], list[Note]]:
    """Give the score that is not the headline, to stand beside it, and a note that says which is which."""
    if board.set.options.get("corrected"):
        other, said = as_judged, "Your corrections replace the judge's verdicts in every score and rank (--corrected)."
    else:
        other, said = (
            as_corrected,
            "Scores and ranks are the judge's. With --corrected, your corrections count in them.",
        )
    beside = [metric for metric in scoring.metrics if metric.name == other(headline.metric).name]
    return beside, [Note(said)] if beside else []


def changes(board: Board, old: Measurement, new: Measurement) -> dict[str, str]:
    """With --corrected, a score can move only because one period was corrected more than the other."""
    before, after = (
        sum(not {RAISED, LOWERED}.isdisjoint(row.facts.get(FACT.name, ())) for row in each.rows) for each in (old, new)
    )
    if not (board.set.options.get("corrected") and (before or after)):
        return {}
    return {f"you changed {counted(after, 'verdict')}, and {before:,} in the period before": CORRECTNESS}


def one_sided(counts: Mapping[str, Counter[str]]) -> str:
    """Give a warning if the changes all go one way, or if one provider of several has all the gains or losses."""
    raised, lowered = ([name for name, own in counts.items() if own[way]] for way in (RAISED, LOWERED))
    if bool(raised) != bool(lowered):
        how = f"{'raises' if raised else 'lowers'} the score of {listed(raised or lowered)}"
    elif len(raised) == 1 and raised[0] not in lowered:
        how = f"is in favour of {raised[0]}"
    elif len(lowered) == 1 and lowered[0] not in raised:
        how = f"is against {lowered[0]}"
    elif len(counts) > 1 and len({*raised, *lowered}) == 1:
        how = f"is to the answers of {raised[0]}"
    else:
        return ""
    return f"The corrections are one-sided: every change {how}. Check all providers alike, or label a random sample."


def panels(board: Board, scoring: Scoring) -> Iterator[Panel]:
    counts = {
        name: Counter(word for row in board.rows(name) for word in row.facts.get(FACT.name, ())) for name in board.order
    }
    total = sum(counts.values(), Counter[str]())
    measured = (each for own in board.set.measurements.values() for each in own)
    elsewhere = sum(FACT.name in row.facts for each in measured for row in each.rows) - total.total()
    in_others = [Note(f"Other periods have {counted(elsewhere, 'correction')}.")] if elsewhere else []
    if not total:
        yield Panel(
            "Your corrections", [Note("No verdict of this period is corrected."), *in_others] if elsewhere else []
        )
        return
    changed = counted(total[RAISED] + total[LOWERED], "verdict")
    blocks: list[Block] = [Finding(f"You changed {changed}, and confirmed {total[CONFIRMED]:,}.")]
    if warning := one_sided(counts):
        blocks.append(Note(warning, warning=True))
    ways = [way for way in HEADINGS if way != LAPSED or total[LAPSED]]
    rows = [
        [provider_cell(board, name), *(count_cell(own[way], board.link(name, verdict=way)) for way in ways)]
        for name, own in counts.items()
    ]
    columns = [PROVIDER, *(Column(HEADINGS[way]) for way in ways)]
    blocks.append(Table("Your verdicts against the judge's. They are no random sample.", columns, rows))
    if total[LAPSED]:
        blocks.append(Note(f"{counted(total[LAPSED], 'correction')} lapsed, because the answer has changed."))
    yield Panel("Your corrections", [*blocks, *in_others])
