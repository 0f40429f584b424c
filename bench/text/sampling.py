"""Choosing evenly from a list, when it is not yet known how many will be needed."""

from collections.abc import Sequence
from typing import TypeVar

T = TypeVar("T")


def spread(items: Sequence[T]) -> list[T]:
    """Reorder the items so that any first few cover the whole list: the start, the middle, the quarters and so on."""
    return [items[at] for at in sorted(range(len(items)), key=lambda at: f"{at:b}"[::-1])]
