"""Records to JSON and back."""

import json
from functools import cache
from typing import TYPE_CHECKING, Any, TypeVar

from bench.records import Json

if TYPE_CHECKING:
    from cattrs import Converter

T = TypeVar("T")


def encode(record: object, indent: int | None = None) -> bytes:
    """ASCII only, so that a lone surrogate survives and no reader mistakes U+2028 for a line's end."""
    return json.dumps(_converter().unstructure(record), indent=indent).encode() + b"\n"


def decode(data: Json, kind: type[T]) -> T:
    """Raises ValueError for data that is not such a record. Fields that we do not know are passed over."""
    try:
        return _converter().structure(data, kind)
    except KeyError as error:
        raise ValueError(f"the field {error} is missing") from None
    except (AttributeError, TypeError) as error:
        raise ValueError(str(error)) from None


def _text(value: Any, _: type) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    raise TypeError(f"{value!r} is not text")


@cache
def _converter() -> "Converter":
    from cattrs import Converter

    converter = Converter(detailed_validation=False)
    converter.register_structure_hook(str, _text)
    return converter
