"""The judge that needs no model: does the answer hold a reference, once both are normalised?"""

import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

ARTICLES = frozenset({"a", "an", "the"})


class Graded(NamedTuple):
    grade: str
    reason: str


def grade(question: str, references: Sequence[str], answer: str) -> Graded:
    said = f" {normalised(answer)} "
    for reference in references:
        wanted = normalised(reference)
        if f" {wanted} " in said if wanted else reference in answer:
            return Graded("correct", f"The answer holds “{reference}”.")
    return Graded("incorrect", "The answer holds no reference.")


def normalised(text: str) -> str:
    """Lower-case words, without accents, punctuation or articles."""
    letters = "".join(char for char in unicodedata.normalize("NFKD", text) if not unicodedata.combining(char))
    words = re.findall(r"[\u3040-\u9fff]|[^\W_\u3040-\u9fff]+", letters.casefold())
    return " ".join([word for word in words if word not in ARTICLES] or words)
