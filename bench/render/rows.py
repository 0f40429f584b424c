"""A row is what is left of an answer once it is scored. Every number anywhere comes from rows."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple

from bench.records import Key


class Missing(Enum):
    """Why an answer has no value. None of these is ever a zero."""

    ERROR = "error"
    UNGRADED = "ungraded"
    NOT_APPLICABLE = "not applicable"
    UNKNOWN = "unknown"


Value = float | Missing


class Place(NamedTuple):
    """Where an answer's line is, so that its text need not be held in memory."""

    folder: int
    offset: int


@dataclass(slots=True)
class Row:
    key: Key
    slices: tuple[str, ...]
    values: Mapping[str, Value]
    facts: Mapping[str, tuple[str, ...]]  # What is counted but is no number: a grade, the kind of an error.
    at: Place
    call: str  # Equal for two rows that are one paid answer.
    failed: bool  # The provider gave no answer.
    date: str
