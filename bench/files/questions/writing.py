"""Questions as the cells of a table that is read back as the same questions."""

import json
import re
from collections.abc import Sequence

from bench.files.questions.table_file import ASSERTION
from bench.records import Question
from bench.text.visible import without_controls

COLUMNS = ("id", "question", "group", "references", "urls")
# A spreadsheet takes these for the start of a formula, or we take them for that of a list, an object or an error.
SPECIAL_START = ("=", "+", "-", "@", "[", "{", "('", '("', "#", "Err:")


def cells_of(question: Question) -> dict[str, str]:
    text = question.text if _is_plain(question.text) else _json([{"role": "user", "content": question.text}])
    cells = question.id, text, question.group, _list(question.references), _list(question.urls)
    return dict(zip(COLUMNS, cells, strict=True))


def _list(items: Sequence[str]) -> str:
    if not items:
        return ""
    first, *others = items
    may_be_assertion = (
        ASSERTION.fullmatch(first) and re.search("[:-]", first) and not first.startswith(("http://", "https://"))
    )
    return _json(items) if others or may_be_assertion or not _is_plain(first) else first


def _is_plain(text: str) -> bool:
    return not text.startswith(SPECIAL_START) and without_controls(text) == text


def _json(value: object) -> str:
    readable = json.dumps(value, ensure_ascii=False)
    return readable if without_controls(readable) == readable else json.dumps(value)
