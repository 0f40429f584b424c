"""The kept questions as the text of questions.csv."""

import csv
import io
import json
import re
from collections.abc import Iterable

from bench.files.questions.authorship import UNKNOWN_TO, WRITTEN_BY
from bench.files.questions.table_file import URL_SEPARATOR
from bench.files.questions.writing import cells_of
from bench.jobs.accuracy.drafting.drafter import Kept
from bench.jobs.accuracy.drafting.filters import overlap
from bench.records import Question

# A spreadsheet would save these as another number, or as a date.
FRAGILE = re.compile(r"0\d+|\d{12,}|\d+\.\d*0|\d+(?:[-/:]\d+)+|\d+[eE]\d+")


def as_csv(kept: Iterable[Kept], writer: str, reader: str) -> str:
    text = io.StringIO()
    table = csv.writer(text, lineterminator="\n")
    table.writerow(["question", "answer", "urls", "quote", WRITTEN_BY, "overlap", UNKNOWN_TO])
    for each, url, is_checked in kept:
        cells = cells_of(Question(each.question, "", references=(each.answer,), urls=(url,)))
        answer = json.dumps([each.answer]) if FRAGILE.fullmatch(each.answer) else cells["references"]
        urls = json.dumps([url], ensure_ascii=False) if URL_SEPARATOR.search(url) else cells["urls"]
        quote = f"'{each.quote}" if each.quote.startswith(("=", "+", "-", "@")) else each.quote
        table.writerow([cells["question"], answer, urls, quote, writer, overlap(each), reader if is_checked else ""])
    # Excel reads UTF-8 only after a byte-order mark.
    return text.getvalue() if text.getvalue().isascii() else f"\ufeff{text.getvalue()}"
