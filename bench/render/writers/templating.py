"""Finding the site's templates, ours or the user's, and what they may call."""

import itertools
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined, TemplateError
from markupsafe import Markup

from bench.errors import UserError
from bench.files import bundled
from bench.files.text import read_text
from bench.render.report.model import Chart
from bench.render.writers.answer_html import answer_html, is_formatted, is_link
from bench.render.writers.charts import Charts
from bench.render.writers.svg import inline
from bench.text.visible import printable, without_controls


def folders(layout: str, overrides: Path | None) -> list[Path]:
    if overrides and not overrides.is_dir():
        raise UserError(f"--templates needs a folder, and {overrides} is none.")
    return [*filter(None, [overrides]), bundled("templates") / layout]


def asset(name: str, among: Sequence[Path]) -> str:
    return read_text(next(folder / name for folder in among if (folder / name).is_file()))


@contextmanager
def environment(among: Sequence[Path], charts: Charts) -> Iterator[Environment]:
    """A template of the user's that fails, in any way, gives an error that names it."""
    templates = Environment(
        loader=FileSystemLoader(among),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        finalize=lambda value: without_controls(value) if type(value) is str else value,
    )
    numbers = itertools.count(1)

    def chart_svg(chart: Chart, narrow: bool = False) -> Markup:
        return Markup(inline(charts.svg(chart, narrow=narrow), printable(chart.caption), f"c{next(numbers)}"))

    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    templates.globals |= {"root": "", "linked": True}
    templates.filters |= {
        "answer_html": answer_html,
        "chart_svg": chart_svg,
        "colour": charts.colour,
        "kind": lambda block: "Chart" if isinstance(block, Chart) else type(block).__name__,
    }
    templates.tests |= {"link": is_link, "formatted": is_formatted}
    try:
        yield templates
    except UserError:
        raise
    except Exception as error:
        if len(among) == 1:
            raise
        cause = error.message if isinstance(error, TemplateError) else f"{type(error).__name__}: {error}"
        place = f"{getattr(error, 'filename', None) or among[0]}:{getattr(error, 'lineno', '')}".rstrip(":")
        raise UserError(f"{place}: a template is broken ({cause}). Mend it, or remove it.") from None
