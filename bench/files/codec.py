"""Records to JSON and back."""

import json
import math
from collections.abc import Callable
from functools import cache
from typing import TypeVar, cast

import msgspec

from bench.records import Json

T = TypeVar("T")

_decoder: Callable[..., Json] = cache(msgspec.json.Decoder)  # Making one takes as long as using it.


def encode(record: object, indent: int | None = None) -> bytes:
    """ASCII only, so that a lone surrogate survives and no reader mistakes U+2028 for a line's end."""
    return json.dumps(msgspec.to_builtins(record), indent=indent).encode() + b"\n"


def decode(data: Json, kind: type[T]) -> T:
    """Raises ValueError for data that is not such a record. Fields that we do not know are passed over."""
    try:
        return msgspec.convert(data, kind)
    except msgspec.ValidationError:
        return msgspec.convert(_without_nulls(data), kind)  # Other programs write null for what they leave out.


def decode_line(line: bytes, kind: type[T]) -> T:
    try:
        return cast(T, _decoder(kind).decode(line))
    except ValueError:  # The quick way takes no lone surrogate, byte-order mark or needless null.
        return decode(json.loads(line), kind)


def amount(value: Json) -> float | None:
    """A count, a price or a time in another tool's file. Anything that cannot be one is None."""
    return value if type(value) in (int, float) and 0 <= value < math.inf else None


def _without_nulls(data: Json) -> Json:
    if isinstance(data, dict):
        return {name: _without_nulls(value) for name, value in data.items() if value is not None}
    return list(map(_without_nulls, data)) if isinstance(data, list) else data
