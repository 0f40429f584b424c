"""What a run with --until-settled chose, what that saved, and when each provider left."""

from collections.abc import Iterator
from typing import NamedTuple

from bench.records import Exit, Json, SetPlan, Settling
from bench.render.report.board import Board
from bench.render.report.model import Block, Finding, Note
from bench.render.report.wording import counted, in_prose, listed, percent

PREFERRED = {"cost": "cheapest", "latency": "fastest"}
HOW = (
    "The run stopped on what it saw, so intervals are widened to allow for that. Providers are compared on the "
    "questions that both were asked. For the choice, a failed call had the worst score."
)


class Bought(NamedTuple):
    calls: int
    calls_saved: int


def judges_of(plan: SetPlan) -> dict[str, str]:
    return {task: grading.judge for task, grading in plan.current_gradings.items()}


def leaving(left: Exit) -> str:
    if not left.behind:
        return "left because its calls failed"
    return f"left after {counted(left.questions, 'question')}, behind {left.behind}"


def entries(board: Board) -> Iterator[dict[str, Json]]:
    if (plan := board.settled_plan) and (state := plan.settling):
        yield {
            "choice": state.choice if state.ended else None,
            **_bought(board, plan, state)._asdict(),
            "ended": state.ended or None,
            "margin": state.points,
            "left_after": {name: left.questions for name, left in state.left.items()},
        }


def blocks(board: Board) -> Iterator[Block]:
    if not ((plan := board.settled_plan) and (state := plan.settling)):
        return
    calls, saved = _bought(board, plan, state)
    spent = f"It made {calls:,} of {calls + saved:,} calls"
    if saved and state.ended in ("settled", "questions"):
        spent += f", and saved {saved:,} ({percent(saved / (calls + saved))})"
    yield Finding(_outcome(board, state), f"{spent}.")
    if state.ended and state.choice and (rivals := [name for name in state.running if name != state.choice]):
        verb = "are" if rivals[1:] else "is"
        yield Note(f"{listed(rivals)} {verb} not ruled out, but cannot be more than {_margin(state)} ahead of it.")
    if failed := [name for name, left in state.left.items() if not left.behind]:
        text = f"The calls to {listed(failed)} failed, so the choice is among the others."
        yield Note(f"{text} Mend that and run the same command again.", warning=True)
    judges = judges_of(board.set.plan)
    if board.set.options.get("corrected") or any(judges.get(task) != judge for task, judge in state.judges.items()):
        yield Note("The run stopped on other verdicts than those that are shown here.", warning=True)
    yield Note(HOW)


def _bought(board: Board, plan: SetPlan, state: Settling) -> Bought:
    standings = board.in_period(board.period).standings
    calls = sum(len(standings[name].rows) for name in state.providers if name in standings)
    return Bought(calls, max(0, state.looks[-1] * len(state.providers) * plan.repeats - calls))


def _margin(state: Settling) -> str:
    return f"{state.points:g} point{'' if state.points == 1 else 's'}"


def _outcome(board: Board, state: Settling) -> str:
    label = next((each.label for each in board.set.metrics if each.name == state.metric), state.metric)
    within = f"within {_margin(state)} of the best on {in_prose(label)}"
    if not state.ended:
        return "Not settled yet: the run was cut short. The same command goes on with it."
    ran_out = "the money ran out" if state.ended == "money" else "the questions ran out"
    if not state.choice:
        still_in = f" Still in: {listed(state.running)}." if state.left else ""
        return f"Not settled: {ran_out} before a provider was shown to be {within}.{still_in}"
    who = f"the {PREFERRED[state.prefer]} that is " if state.prefer else ""
    shown = f"{state.choice} is {who}shown to be {within}"
    if state.ended == "settled":
        return f"Settled after {counted(state.looked, 'question')}: {shown}."
    return f"{shown}, but {ran_out} while a {'cheaper' if state.prefer == 'cost' else 'faster'} one was still in doubt."
