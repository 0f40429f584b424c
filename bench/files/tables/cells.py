"""Reading the lists, objects and sources in a cell, written as JSON or as Python and pandas print them."""

import ast
import re
from collections.abc import Iterable

from bench.files import ignoring_warnings
from bench.files.jsontext import as_text, parse_json
from bench.records import Json, Source
from bench.text.dates import iso_date

LONGEST_LITERAL = 1_000_000  # Python's parser takes hundreds of bytes for each character.
PYTHON_ITEM = r"""'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+"|-?\d[\d.]*+|None|nan"""
PYTHON_LIST = re.compile(rf"\[\s*(?:(?:{PYTHON_ITEM})(?:\s*,\s*|\s+|(?=\])))++\]")  # NumPy prints no commas.
PYTHON_TUPLE = re.compile(rf"""\((?=['"])(?:(?:{PYTHON_ITEM}), ?)++(?:{PYTHON_ITEM})?\)""")  # Not the point (3, 4).
NO_ITEMS = re.compile(r"\[(?:(?:nan|NaN|None|<NA>),? ?)++\]")


def cell_value(cell: str) -> Json:
    """The list or object that the cell spells out, or None if it is ordinary text."""
    cell = cell.strip()
    if cell[:1] + cell[-1:] not in ("[]", "{}"):
        return None
    try:
        return parse_json(cell)
    except ValueError:
        if "'" not in cell or len(cell) > LONGEST_LITERAL:
            return None
    if PYTHON_LIST.fullmatch(cell):
        return [_python_item(item) for item in re.findall(PYTHON_ITEM, cell)]
    value = _literal(cell)
    return value if isinstance(value, list | dict) else None


def cell_items(cell: str) -> tuple[str, ...]:
    """The items of a cell that holds a list of plain values. Any other cell is one item."""
    text = cell.strip()
    if NO_ITEMS.fullmatch(text):
        return ()
    items = cell_value(f"[{text[1:-1]}]" if PYTHON_TUPLE.fullmatch(text) else cell)
    if isinstance(items, list) and all(isinstance(item, str | bool | None) for item in items):
        return tuple(map(as_text, items))
    return (cell,)


def _python_item(item: str) -> Json:
    if item in ("None", "nan"):
        return None
    return _literal(item) if item[0] in "'\"" else item  # A number stays as it was typed.


def _literal(text: str) -> Json:
    try:
        with ignoring_warnings():  # They are about unknown escapes, as in LaTeX.
            return ast.literal_eval(text)
    except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
        return None


NAMES = (("url", "link"), ("title", "name"), ("text", "content", "snippet"))
DATE_NAMES = ("published", "published_date", "publishedDate", "published_at", "date")


def plain_source(given: Json) -> Source:
    """Make a source from an address, a passage, or an object with either. Raises ValueError for anything else."""
    if isinstance(given, str):
        is_passage = len(given.split()) > 3 and "://" not in given.split()[0]
        return Source("", text=given) if is_passage else Source(given)
    if isinstance(given, dict):
        url, title, text = parts = [next(filter(None, map(given.get, names)), "") for names in NAMES]
        if (url or text) and all(isinstance(part, str) for part in parts):
            return Source(url, title, text, given.get("cited") is not False, _published(given))
    raise ValueError("a source must be an address, or have 'url' or 'text'")


def _published(source: Json) -> str:
    """A relative date is kept as it is, until the time of the call is known."""
    given = next(filter(None, map(source.get, DATE_NAMES)), "")
    return iso_date(given) or (given if iso_date(given, asked_at="2000-01-01") else "")


def stray_prose(sources: Iterable[Json]) -> str | None:
    """Find an unknown key under which a source has what looks like its text."""
    known = {name for names in NAMES for name in names}
    items = (item for source in sources if isinstance(source, dict) for item in source.items())
    unknown = ((key, value) for key, value in items if key not in known and isinstance(value, str | list))
    return next((key for key, value in unknown if len(str(value).split()) > 5), None)
