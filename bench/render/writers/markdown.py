"""report.md, and the charts beside it."""

import re
from collections.abc import Iterator
from functools import partial

from bench.files.output import File
from bench.render.report.model import Block, Chart, Code, Finding, Note, Panel, Report, Table
from bench.render.writers import plain
from bench.render.writers.charts import Charts
from bench.render.writers.svg import standalone
from bench.text.visible import printable, without_controls

# An underscore inside a word, and a dollar before a digit, mean nothing to GitHub and read better bare.
_SYNTAX = re.compile(r"[\\`*\[\]|~#]|(?<![^\W_])_|_(?![^\W_])|\$(?!\d)")
_MENTION = re.compile(r"(?<![\w`])@[A-Za-z0-9][A-Za-z0-9-]*+")  # In a pull request it would notify someone.


def files(report: Report, charts: Charts) -> Iterator[File]:
    names = {}
    for chapter in report.chapters:
        blocks = (block for panel in chapter.panels for block in plain.blocks(panel.blocks))
        for number, chart in enumerate((block for block in blocks if isinstance(block, Chart)), 1):
            names[id(chart)] = f"charts/{chapter.slug}-{number}.svg"
            yield names[id(chart)], [standalone(charts.svg(chart), printable(chart.caption))]
    yield "report.md", [text(report, names)]


def text(report: Report, chart_files: dict[int, str]) -> str:
    """A chart with no file is left out: its numbers are in a table too."""

    section = partial(_section, chart_files=chart_files)

    parts = [f"# {escaped(report.title)}", *(_block(notice, {}) for notice in report.notices)]
    parts += [part for each in report.markets for part in section(2, each)]
    for chapter in report.chapters:
        notes = [Note(chapter.byline), *([chapter.notice] if chapter.notice else [])]
        heading = "" if chapter.title == report.title and len(report.chapters) == 1 else f"## {escaped(chapter.title)}"
        parts += [heading, *(_block(note, {}) for note in notes)]
        parts += [part for each in (*chapter.panels, *chapter.method) for part in section(3, each)]
    parts += section(2, report.glossary)
    return "\n\n".join(filter(None, parts)) + "\n"


def section_text(section: Panel) -> str:
    return "\n\n".join(filter(None, _section(3, section, {}))) + "\n"


def _section(level: int, section: Panel, chart_files: dict[int, str]) -> list[str]:
    blocks = (_block(block, chart_files) for block in plain.blocks(section.blocks))
    return [f"{'#' * level} {escaped(section.title)}", *shown] if (shown := list(filter(None, blocks))) else []


def escaped(text: str) -> str:
    text = printable(text).replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    return _MENTION.sub(r"`\g<0>`", _SYNTAX.sub(r"\\\g<0>", text))


def _block(block: Block, chart_files: dict[int, str]) -> str:
    match block:
        case Finding():
            return f"**{escaped(block.text)}**"
        case Note():
            paragraph = re.sub(r"^(\d+(?=[.)] )|(?=[-+=]))", r"\1\\", escaped(block.text))  # Not a list.
            return f"> {paragraph}" if block.warning else paragraph
        case Code() if block.folded:
            return (
                f"<details><summary>{escaped(block.folded)}</summary>\n\n{_block(Code(block.text), {})}\n\n</details>"
            )
        case Code():
            return "\n".join(f"    {line}" for line in without_controls(block.text).splitlines())
        case Table() if block.folded:
            return f"<details><summary>{escaped(block.folded)}</summary>\n\n{_table(block)}\n\n</details>"
        case Table():
            return _table(block)
    if isinstance(block, Chart) and id(block) in chart_files:
        return f"![{escaped(block.caption)}]({chart_files[id(block)]})"
    return ""


def _table(table: Table) -> str:
    lines = [
        [escaped(column.label) for column in table.columns],
        ["--:" if column.numeric else ":--" for column in table.columns],
        *([escaped(plain.text(cell)) for cell in row] for row in table.rows),
    ]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines) + f"\n\n{escaped(table.caption)}"
