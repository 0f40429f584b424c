"""A finding, its table and its warnings, cut to fit one screen of a terminal."""

import re
import textwrap
from collections.abc import Collection, Sequence

from rich.cells import cell_len, chop_cells

from bench.render.report.model import Table
from bench.render.report.wording import counted
from bench.render.writers import plain
from bench.text.visible import printable

WIDTH = 80
HEIGHT = 21  # Of 24 lines: the others are for the command, a warning on stderr and the next prompt.
FEWEST_ROWS = 5
LONG_NAME = 24
LONGEST_WARNING = 3 * WIDTH
_GLUE = "\0"  # Stands for a space at which no line may end. `printable` leaves none in a text.


def text(
    verdict: str, table: Table, warnings: Sequence[str], more: str, *, height: int = HEIGHT, needed: int | None = None
) -> str:
    """The last rows give way first, and then the last warnings. `more` says where to find them.

    Columns after the first `needed` are left out where they do not fit.
    """
    heading, *rows = _aligned(table, needed or len(table.columns))
    names = {cell.text for row in table.rows for cell in row}
    notes = [_wrapped(textwrap.shorten(each, LONGEST_WARNING, placeholder=" ..."), names) for each in warnings]
    all_rows, all_notes = len(rows), len(notes)
    while True:
        cuts = ((all_rows - len(rows), "row"), (all_notes - len(notes), "warning"))
        hidden = " and ".join(counted(count, noun) for count, noun in cuts if count)
        parts = [
            [line for paragraph in verdict.split("\n") for line in _wrapped(paragraph, names)],
            [line for row in (heading, *rows) for line in row] if rows else [],
            [line for note in notes for line in note],
            [*_wrapped(table.caption), *_wrapped(f"Not shown: {hidden}. {more}" if hidden else more)] if rows else [],
        ]
        shown = "\n\n".join("\n".join(part) for part in parts if part)
        if shown.count("\n") < height or (len(rows) <= 1 and len(notes) <= 1):
            return shown
        (rows if len(rows) > FEWEST_ROWS or len(notes) <= 1 else notes).pop()


def _wrapped(text: str, names: Collection[str] = ()) -> list[str]:
    """Wrap a text by the columns that it takes, and neither inside a name nor inside brackets that fit a line."""
    glued = re.sub(r"\([^()]{1,70}\)", lambda found: found[0].replace(" ", _GLUE), printable(text))
    for name in (name for name in map(printable, names) if " " in name and len(name) < WIDTH):
        glued = glued.replace(name, name.replace(" ", _GLUE))
    lines: list[str] = []
    for word in (each.replace(_GLUE, " ") for each in glued.split(" ") if each):
        if lines and cell_len(f"{lines[-1]} {word}") <= WIDTH:
            lines[-1] += f" {word}"
        else:
            lines += chop_cells(word, WIDTH)
    return lines


def _aligned(table: Table, needed: int) -> list[list[str]]:
    """Give the lines of the heading and of each row. What does not fit gives way in steps.

    First go the last columns. Then long names get a line of their own, then details go, and at last all names do.
    """
    needed, names = min(needed, len(table.columns)), [at for at, each in enumerate(table.columns) if not each.numeric]
    texts = [
        [column.label for column in table.columns],
        *([printable(cell.text) for cell in row] for row in table.rows),
    ]
    for longest, with_details in ((WIDTH, True), (LONG_NAME, True), (WIDTH, False), (LONG_NAME, False), (0, False)):
        apart = [[at for at in names if cell_len(row[at]) > longest] for row in texts]
        grid = _padded(table, apart, with_details=with_details)
        fitting = [
            count for count in range(needed, len(table.columns) + 1) if cell_len("  ".join(grid[0][:count])) <= WIDTH
        ]
        if fitting:
            break
    return [
        [*_wrapped(", ".join(row[at] for at in own)), "  ".join(line[: max(fitting, default=needed)]).rstrip()]
        for row, own, line in zip(texts, apart, grid, strict=True)
    ]


def _padded(table: Table, blanks: Sequence[Sequence[int]], *, with_details: bool) -> list[list[str]]:
    grid = [[column.label for column in table.columns]]
    grid += [[printable(plain.text(cell) if with_details else cell.text) for cell in row] for row in table.rows]
    grid = [["" if at in own else text for at, text in enumerate(line)] for line, own in zip(grid, blanks, strict=True)]
    for at, column in enumerate(table.columns):
        width = max(cell_len(line[at]) for line in grid)
        for line in grid:
            gap = " " * (width - cell_len(line[at]))
            line[at] = gap + line[at] if column.numeric else line[at] + gap
    return grid
