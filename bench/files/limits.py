"""How much a file may hold. Far beyond real use: they turn a wrong file into an error, not a frozen machine."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TypeVar

from bench.errors import UserError

MEGABYTE = 1_000_000
FILE_BYTES = 200 * MEGABYTE
UNPACKED_BYTES = 500 * MEGABYTE
ROWS = 1_000_000
COLUMNS = 1_000
NESTING = 50
ALIASED_VALUES = 1_000_000

T = TypeVar("T")


def check_size(path: Path) -> None:
    try:
        size = path.stat().st_size
    except OSError:
        return  # Reading it will say why.
    if size > FILE_BYTES:
        raise UserError(f"{path} is over the limit of {FILE_BYTES // MEGABYTE} MB. Split it into smaller files.")


def within_row_limit(rows: Iterable[T], path: Path, *, spare: int = 0) -> Iterator[T]:
    """The rows, until there are too many. `spare` allows for a header and what stands above it."""
    for count, row in enumerate(rows, 1):
        if count > ROWS + spare:
            raise UserError(f"{path} is over the limit of {ROWS:,} rows. Split it into smaller files.")
        yield row


def check_width(columns: int, path: Path, line: int) -> None:
    if columns > COLUMNS:
        raise UserError(f"{path}:{line}: over the limit of {COLUMNS:,} columns. Remove those that are not needed.")
