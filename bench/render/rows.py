"""A row is what is left of an answer once it is scored. Every number anywhere comes from rows."""

import heapq
from array import array
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum
from itertools import chain
from typing import Any, NamedTuple

from bench.records import Key


class Missing(Enum):
    """Why an answer has no value. None of these is ever a zero."""

    ERROR = "error"
    UNGRADED = "ungraded"
    NOT_APPLICABLE = "not applicable"
    UNKNOWN = "unknown"


Value = float | Missing
Facts = Mapping[str, Sequence[str]]

# Among numbers, each kind of Missing is one that no metric can reach.
CODES = {missing: -1e300 * number for number, missing in enumerate(Missing, 1)}
LOWEST = -1e299
_MISSING = {code: missing for missing, code in CODES.items()}
_CODES_BY_ID = {id(missing): code for missing, code in CODES.items()}  # An Enum is slow to hash.


class Values(Mapping[str, Value]):
    """One answer's values by metric. They are packed, as a dict for each of 100,000 rows would fill the memory."""

    __slots__ = ("columns", "numbers")

    def __init__(self, columns: Mapping[str, int], numbers: "array[float]") -> None:
        self.columns, self.numbers = columns, numbers

    @classmethod
    def of(cls, columns: Mapping[str, int], values: Sequence[Value]) -> "Values":
        packed: list[Any] = [_CODES_BY_ID[id(each)] if type(each) is Missing else each for each in values]
        return cls(columns, array("d", packed))

    def __getitem__(self, name: str) -> Value:
        number = self.numbers[self.columns[name]]
        return number if number > LOWEST else _MISSING[number]

    def __iter__(self) -> Iterator[str]:
        return iter(self.columns)

    def __len__(self) -> int:
        return len(self.columns)


class Place(NamedTuple):
    """Where an answer's line is, so that its text need not be held in memory."""

    folder: int
    offset: int


@dataclass(slots=True)
class Row:
    key: Key
    slices: tuple[str, ...]
    values: Values
    facts: Facts  # What is counted but is no number: a grade, the kind of an error.
    at: Place
    call: str  # Equal for two rows that are one paid answer.
    failed: bool  # The provider gave no answer.
    date: str


def column(rows: Sequence[Row], name: str) -> list[float | None]:
    """One metric's values, with None for those that are missing. The rows must be of one set."""
    at = rows[0].values.columns[name] if rows else 0
    return [number if (number := row.values.numbers[at]) > LOWEST else None for row in rows]


def most_common(rows: Sequence[Row], fact: str, most: int) -> dict[str, int]:
    """Count the commonest words of a fact. Equally common ones are in alphabetical order."""
    import numpy as np

    def words() -> Iterator[str]:
        return chain.from_iterable(row.facts[fact] for row in rows if fact in row.facts)

    # Hashes are counted first, since a large run cites too many pages to hold a count for each.
    hashes, counts = np.unique(np.fromiter(map(hash, words()), np.int64), return_counts=True)
    least = max(2, min(np.sort(counts)[-most:], default=0))
    common = dict(zip(hashes[counts >= least].tolist(), counts[counts >= least].tolist(), strict=True))
    found: dict[str, int] = {}
    for word in words():
        if len(found) == len(common):
            break
        if hash(word) in common:
            found[word] = common[hash(word)]
    if len(found) < most:
        found |= dict.fromkeys(heapq.nsmallest(most - len(found), (word for word in words() if word not in found)), 1)
    return dict(sorted(found.items(), key=lambda each: (-each[1], each[0]))[:most])
