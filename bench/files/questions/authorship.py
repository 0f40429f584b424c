"""What a table's `written_by` and `unknown_to` columns say of its questions, in words for a report."""

import re
from collections.abc import Sequence

from bench.records import Question

WRITTEN_BY, UNKNOWN_TO = "written_by", "unknown_to"
MODEL = re.compile(r"[\w.-]+:[^\s()]+")  # VENDOR:MODEL, since the column may also name a person.
NAMES = re.compile(r" \([^()]*\)")

WRITTEN = "{share} questions are model-written ({writers})."
ALL_UNKNOWN = (
    " Those that a model ({readers}) answered with no search were dropped, "
    "so that model's no-search score is zero by construction."
)
SOME_UNKNOWN = " Some were kept only because a model ({readers}) could not answer them, which lowers a no-search score."


def described(questions: Sequence[Question]) -> str:
    """Return the set's `about`, which is empty if no model wrote any of it."""
    writers, readers = (
        [name for each in questions if MODEL.fullmatch(name := each.extra.get(column, ""))]
        for column in (WRITTEN_BY, UNKNOWN_TO)
    )
    if not writers:
        return ""
    filtering = ALL_UNKNOWN if len(readers) == len(questions) else SOME_UNKNOWN if readers else ""
    return (WRITTEN + filtering).format(
        share="The" if len(writers) == len(questions) else "Some",
        writers=", ".join(sorted(set(writers))),
        readers=", ".join(sorted(set(readers))),
    )


def anonymous(about: str) -> str:
    """Return what may be said of a set whose own description could name the brand."""
    written = NAMES.sub("", WRITTEN).format(share="The")
    return without_names(about) or (written if "model-written" in about.lower() else "")


def without_names(about: str) -> str:
    """Return a text of `described` without its models' names. Any other text gives "", as it may name anything."""
    texts = (
        NAMES.sub("", WRITTEN + filtering).format(share=share)
        for share in ("The", "Some")
        for filtering in ("", ALL_UNKNOWN, SOME_UNKNOWN)
    )
    return next((text for text in texts if text == NAMES.sub("", about)), "")
