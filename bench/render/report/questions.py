"""How many questions a set's standing rests on, how they were chosen, and the questions as a download."""

from collections.abc import Iterator

from bench.files.questions.writing import COLUMNS, cells_of
from bench.records import Selection
from bench.render.metric import Context
from bench.render.report.board import Board
from bench.render.report.disclosure import PROTECTED
from bench.render.report.model import Block, Download, Note, Sheet
from bench.render.report.wording import counted, listed


def blocks(board: Board) -> Iterator[Block]:
    contexts = [context for standing in board.standings.values() for context in standing.contexts]
    asked = {row.key.question for row in board.rows()}
    planned = {text for standing in board.standings.values() for text in standing.questions}
    whole = max(context.plan.whole for context in contexts)
    sentences = [_count(board, len(asked), whole)]
    if len(planned) != whole and (ways := sorted({way for context in contexts for way in _ways(context)})):
        sentences.append(f"The plan was to ask {'; and '.join(ways)}.")
    if planned - asked:
        shards = sorted({context.plan.shard for context in contexts})
        numbers = listed([f"{number}/{count}" for number, count in shards if count > 1], len(shards))
        unasked = f"{len(planned - asked):,} of the {counted(len(planned), 'planned question')}"
        sentences.append(
            f"There is no answer here to {unasked}" + (f". The shards here are: {numbers}." if numbers else ".")
        )
    yield Note(" ".join(sentences))
    if asked and board.set.withheld != PROTECTED:
        questions = [question for question in board.set.plan.set.questions if question.text in asked]
        columns = COLUMNS[:3] if board.set.withheld else COLUMNS
        sheet = Sheet(columns, lambda: ([cells[name] for name in columns] for cells in map(cells_of, questions)))
        text = "The questions, anonymised and without references" if board.set.withheld else "The questions"
        yield Download(f"questions-{board.slug}.csv", f"{text} (CSV)", sheet)


def _count(board: Board, asked: int, whole: int) -> str:
    if asked < whole:
        count = f"{asked:,} of the set's {counted(whole, 'question')}"
    else:
        count = f"All {asked:,} of the set's questions" if asked == whole > 1 else counted(asked, "question")
    repeats = {max((row.key.repeat for row in board.rows(name)), default=0) for name in board.providers} - {0}
    most = max(repeats, default=1)
    times = "once" if most == 1 else f"{'up to ' if len(repeats) > 1 else ''}{most:,} times"
    is_even = len({frozenset(row.key.question for row in board.rows(name)) for name in board.providers}) == 1
    uneven = "" if is_even else " Not every provider was asked every one."
    return f"{count} {'was' if asked == 1 else 'were'} asked {times}.{uneven}"


def _ways(context: Context) -> list[str]:
    plan = context.plan
    if context.run.purpose == "noise":
        return ["a sample of an earlier run's questions"]
    older = [Selection(limit=plan.limit, seed=context.run.seed)] if plan.limit and not plan.loading else []
    return [way for selection in plan.selections or older if (way := _way(selection))]


def _way(selection: Selection) -> str:
    groups = listed([f"“{name}”" for name in selection.groups], len(selection.groups))
    way = f"the group{'s' if len(selection.groups) > 1 else ''} {groups}" if groups else ""
    if selection.limit:
        way = f"a sample of {selection.limit:,} with seed {selection.seed}" + (f" from {way}" if way else "")
    if selection.dry_run:
        way = "each group's first question" + (f" in {way}" if way else "") + ", as a dry run"
    return way
