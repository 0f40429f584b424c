"""Blocks for a format that has only paragraphs, tables and pictures."""

from collections.abc import Iterable

from bench.render.report.model import Block, Cell, Finding, Items, Note, Table, Tiles


def blocks(rich: Iterable[Block]) -> list[Block]:
    found: list[Block] = []
    for block in rich:
        if isinstance(block, Finding):
            found.append(Finding(str(block)))
        elif isinstance(block, Tiles):
            for tile in block.tiles:
                found.append(Note(f"{tile.label}: {'; '.join(map(text, (tile.figure, *tile.notes)))}."))
        elif isinstance(block, Items):
            for number, item in enumerate(block.items, 1):
                parts = [f"({number})" if block.is_ranked else "", item.title, item.text]
                found.append(Note(" ".join(filter(None, [*parts, f"{item.evidence.text}." if item.evidence else ""]))))
        else:
            found += [block, block.chart] if isinstance(block, Table) and block.chart else [block]
    return found


def text(cell: Cell) -> str:
    return f"{cell.text} ({detail(cell)})" if detail(cell) else cell.text


def detail(cell: Cell) -> str:
    return ", ".join(filter(None, [cell.tag, cell.detail]))
