"""What a run with --until-settled chose, what that saved, and when each provider left."""

from collections.abc import Iterator
from typing import NamedTuple

from bench.records import Exit, Json, SetPlan, Settling
from bench.render.operations import ERROR_RATE
from bench.render.report.board import Board
from bench.render.report.model import Block, Finding, Note
from bench.render.report.wording import counted, in_prose, listed, percent

PREFERRED = {"cost": "cheapest", "latency": "fastest"}
HOW = (
    "Intervals are widened, because the run could stop after any round. Providers are compared on the questions that "
    "both were asked. For the choice, a failed call counted as the worst score."
)
EXTRA = "The table also has answers that another command bought, which had no part in the choice."


class Bought(NamedTuple):
    calls: int
    calls_saved: int


def judges_of(plan: SetPlan) -> dict[str, str]:
    return {task: grading.judge for task, grading in plan.current_gradings.items()}


def leaving(left: Exit) -> str:
    return f"left after {counted(left.questions, 'question')}" if left.behind else "left because its calls failed"


def entries(board: Board) -> Iterator[dict[str, Json]]:
    if (plan := board.settled_plan) and (state := plan.settling):
        yield {
            "choice": state.choice if state.ended and not _earlier_judge(board, state) else None,
            **_bought(board, plan, state)._asdict(),
            "ended": state.ended or None,
            "margin": state.points,
            "left_after": {name: left.questions for name, left in state.left.items() if left.behind},
            "set_aside": _set_aside(state),
        }


def blocks(board: Board) -> Iterator[Block]:
    if not ((plan := board.settled_plan) and (state := plan.settling)):
        return
    calls, saved = _bought(board, plan, state)
    most = _most_calls(plan, state) * len(state.providers)
    spent = f"The run made {calls:,} of {most:,} calls" + (
        f", and saved {saved:,} ({percent(saved / most)})" if saved else ""
    )
    if judge := _earlier_judge(board, state):
        outcome = f"Not settled under this judge: the run stopped on the verdicts of {judge}."
        yield Finding(outcome, f"{spent}. To settle it again, give its command with the new --judge.")
    elif state.ended == "settled" and not state.choice:
        outcome = "Not settled on these scores: they have changed since the run stopped."
        again = "" if board.set.options.get("corrected") else " with any new references, or"
        advice = f"Give its command again{again} without --until-settled to ask everything."
        yield Finding(outcome, f"{spent}. {advice}")
    else:
        yield Finding(_outcome(board, state), " ".join([f"{spent}.", *_doubts(board, state)]))
        if state.ended and state.choice and (rivals := [name for name in state.running if name != state.choice]):
            verb = "are" if rivals[1:] else "is"
            yield Note(f"{listed(rivals)} {verb} not ruled out, but very unlikely to be over {_margin(state)} ahead.")
    if board.set.options.get("corrected"):
        yield Note("The run stopped on the judge's verdicts, and not on your corrections.", warning=True)
    yield Note(f"{HOW} {EXTRA}" if _has_other_answers(board, state) else HOW)


def _set_aside(state: Settling) -> list[str]:
    return [name for name, left in state.left.items() if not left.behind]


def _earlier_judge(board: Board, state: Settling) -> str:
    """Name the judge that the run stopped on, if the scores are now another's."""
    judges = judges_of(board.set.plan)
    return next((judge for task, judge in state.judges.items() if judges.get(task, judge) != judge), "")


def _most_calls(plan: SetPlan, state: Settling) -> int:
    return state.looks[-1] * plan.repeats


def _bought(board: Board, plan: SetPlan, state: Settling) -> Bought:
    """What is still to be asked, as after an outage or when the money ran out, is no saving."""
    standings = board.in_period(board.period).standings
    calls = {name: standings[name].in_rounds for name in state.providers if name in standings}
    is_over = state.ended in ("settled", "questions")
    done = (name for name in calls if (state.left[name].behind if name in state.left else is_over))
    return Bought(sum(calls.values()), sum(max(0, _most_calls(plan, state) - calls[name]) for name in done))


def _has_other_answers(board: Board, state: Settling) -> bool:
    used = dict.fromkeys(state.running if state.ended == "settled" else (), state.looked)
    used |= {name: left.questions for name, left in state.left.items() if left.behind}
    has_more = any(len({row.key.question for row in board.rows(name)}) > count for name, count in used.items())
    return has_more or any(len(each.rows) > each.in_rounds for each in board.standings.values())


def _doubts(board: Board, state: Settling) -> Iterator[str]:
    if failed := _set_aside(state):
        yield f"The calls to {listed(failed)} failed: mend that, and give the same command again."
    if state.ended and state.choice in board.providers and board.fails_too_often(state.choice):
        found = board.estimate(ERROR_RATE, state.choice)
        yield (
            f"The choice holds even with {found.errors:,} of its {found.answers:,} calls counted as wrong, because "
            "they failed. The table leaves those out, and so gives it no rank."
        )
    lead = board.set.lead
    if state.ended and state.choice and lead and lead.checked and board.is_too_little_checked(state.choice, lead):
        yield "The choice holds even with the worst score for all that could not be checked, though it has no rank."


def _margin(state: Settling) -> str:
    return f"{state.points:g} point{'' if state.points == 1 else 's'}"


def _outcome(board: Board, state: Settling) -> str:
    if not state.ended:
        return "Not settled yet: the run was cut short. The same command goes on with it."
    label = next((each.label for each in board.set.metrics if each.name == state.metric), state.metric)
    unmeasured = [name for name in board.providers if name not in state.providers or name in _set_aside(state)]
    within = f"within {_margin(state)} of the best score ({in_prose(label)})"
    within += f", leaving out {listed(unmeasured)}" if unmeasured else ""
    ran_out = "the money ran out" if state.ended == "money" else "the questions ran out"
    if not state.choice:
        still_in = f" Still in: {listed(state.running)}." if state.left else ""
        return f"Not settled: {ran_out} before a provider was shown to be {within}.{still_in}"
    who = f"the {PREFERRED[state.prefer]} that is " if state.prefer else ""
    shown = f"{state.choice} is {who}shown to be {within}"
    if state.ended == "settled":
        return f"Settled after {counted(state.looked, 'question')}: {shown}."
    return f"{shown}, but {ran_out} while a {'cheaper' if state.prefer == 'cost' else 'faster'} one was still in doubt."
