"""The rows of a dataset's file. Its text alone tells the format, since a download can be saved under any name."""

import csv
import io
import json
from collections.abc import Collection, Iterator
from itertools import islice

from bench.files.tables import Row

DELIMITERS = ",\t;"
HEADER_WITHIN = 10  # Rows. FreshQA's sheet has notes above its header.


def rows_with(columns: Collection[str], text: str) -> list[Row]:
    """Empty unless the text is a table with all these columns. Raises ValueError for one that is cut short."""
    if text.lstrip().startswith(("[", "{")):
        objects = list(_objects(text))
        return objects if all(row.cells.keys() >= set(columns) for row in objects) else []
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    return next((rows for delimiter in DELIMITERS if (rows := list(_delimited(text, delimiter, columns)))), [])


def _objects(text: str) -> Iterator[Row]:
    """Of one JSON array, numbered from 1, or of JSON Lines."""
    try:
        is_array = text.lstrip().startswith("[")
        items = json.loads(text) if is_array else [json.loads(line) for line in text.split("\n") if line.strip()]
    except (ValueError, RecursionError):
        raise ValueError("it is not valid JSON") from None
    for number, item in enumerate(items, 1):
        fields = item.items() if isinstance(item, dict) else ()
        yield Row(number, {name: "" if value is None else str(value) for name, value in fields})


def _delimited(text: str, delimiter: str, columns: Collection[str]) -> Iterator[Row]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, strict=True)
    try:
        header = next(cells for cells in islice(reader, HEADER_WITHIN) if set(cells) >= set(columns))
    except (StopIteration, csv.Error):
        return
    line = reader.line_num + 1
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells):
                yield Row(line, dict.fromkeys(header, "") | dict(zip(header, cells, strict=False)))
            line = reader.line_num + 1
    except csv.Error:
        raise ValueError(f"a quote on line {line} does not close") from None
