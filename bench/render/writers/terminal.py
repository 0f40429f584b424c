"""Blocks in a terminal of any width."""

import io
from collections.abc import Iterable

from rich import box
from rich.console import Console
from rich.table import Table as RichTable
from rich.text import Text

from bench.render.report.model import Block, Cell, Code, Column, Finding, Note, Table
from bench.render.writers import plain
from bench.text.visible import printable


def as_text(blocks: Iterable[Block]) -> str:
    console = Console(
        file=(text := io.StringIO()), width=160, force_jupyter=False, color_system=None, markup=False, emoji=False
    )
    print_blocks(blocks, console)
    return "\n".join(line.rstrip() for line in text.getvalue().splitlines())


def print_blocks(blocks: Iterable[Block], console: Console) -> None:
    for block in plain.blocks(blocks):
        match block:
            case Finding():
                console.print(Text(printable(block.text), style="bold"))
            case Note():
                console.print(Text(printable(block.text), style="yellow" if block.warning else "dim"))
            case Code():
                console.print(Text(f"  {printable(block.text)}"), soft_wrap=True)
            case Table():
                console.print(_table(block))


def _table(table: Table) -> RichTable:
    drawn = RichTable(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    for column in table.columns:
        drawn.add_column(Text(printable(column.label)), justify="right" if column.numeric else "left", overflow="fold")
    for row in table.rows:
        drawn.add_row(*(_cell(cell, column) for cell, column in zip(row, table.columns, strict=True)))
    return drawn


def _cell(cell: Cell, column: Column) -> Text:
    text = Text(printable(cell.text))
    if plain.detail(cell) and (not column.brief or cell.value is None):
        text.append(f" ({printable(plain.detail(cell))})", style="dim")
    return text
