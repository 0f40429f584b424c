"""The checks that code makes of a written question. docs/starting.md gives what they drop of people's questions."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

from bench.jobs.accuracy import rules
from bench.text.folding import folded, without_accents
from bench.text.quotes import stands_in
from bench.text.words import NUMBER, WORD, terms

SHORT_ANSWER_WORDS = 8
SIGNED = re.compile(rf"((?<![\w%)])-)?({NUMBER.pattern})")  # The dash in 10-20 is no sign.
TOKEN = re.compile(rf"{NUMBER.pattern}(?![a-z])|(?:{WORD.pattern})(?:\+\+|#)?")  # 1.5 is not 5, nor C++ C.
ASKING_WORDS = frozenset({"who", "when", "where", "why", "how"})

_TEXT = "article|passage|text|document|page|paragraph|excerpt|post|section|table|figure|report|context|author|writer"
_THING = (
    "company|firm|organi[sz]ation|business|startup|product|project|study|survey|team|author|speaker|writer"
    "|article|passage|document|paragraph|excerpt"
)
# A name, a number or a clause that says which one is meant: "the company Acme", "the study that found it".
_NOT_IDENTIFIED = (
    r"(?!,? (?:[A-Z\d\"“‘'«]|[a-z]+[A-Z.]\w)"
    r"| (?:of|that|which|who|whose|where|behind|called|named|known|titled|[a-z]+ed (?:by|in|as|after))\b"
    r"| (?:[a-z]+ )?(?:by|at|from|on|about|for) (?:the )?[A-Z\d\"“])"
)
_ENDS_THE_PHRASE = r"(?=\s*(?:[,.?:;]|$)|['’]s| (?:what|which|who|when|where|how|why|is|was|are|were|did|does)\b)"
POINTS_AT_THE_PAGE = re.compile(
    rf"\b(?i:(?:according to|based on|(?:mentioned|described|discussed|listed|stated|shown|cited) (?:in|by|on))"
    rf" the (?:{_TEXT}|source))\b(?:(?=,)|{_NOT_IDENTIFIED})"
    rf"|\b(?i:in the (?:text|passage|article|document|excerpt|paragraph)){_ENDS_THE_PHRASE}"
    rf"|\b(?:[Tt]his|[Tt]hese|[Tt]he (?:above|given|provided)) (?:{_TEXT}|{_THING}|site|website|guide|paper|blog)s?\b"
    rf"|\b[Tt]he (?:{_TEXT}) (?:says?|states?|mentions?|describes?|discuss(?:es)?|lists?)\b"
    r"|\b(?:mentioned|described|listed|shown|stated) (?:above|below|here|earlier)\b|\baforementioned\b"
    r"|\b(?:is|are|was|were) (?:mentioned|discussed)\W*$"
    r"|\b(?i:laut (?:dem |des )?(?:artikel|text|dokument)s?|(?:selon|d['’]après) (?:l['’]article|le texte|le document)"
    r"|según el (?:artículo|texto|documento))\s*[,?]|根据(?:本文|文章|上文)"
)
UNNAMED_THING = re.compile(rf"\b[Tt]he (?:{_THING})\b{_NOT_IDENTIFIED}")
PRONOUN = re.compile(r"\b(?:did|does|do|is|was|were|are|has|had|have|will) (?:he|she|they|his|her|their)\b")


class Dropped(StrEnum):
    INCOMPLETE = "lacked a question, an answer or a quote"
    NO_QUOTE = "quote not in the document"
    NO_ANSWER = "answer not in the quote"
    GIVES_ANSWER = "held its own answer"
    NEEDS_PAGE = "needed the page to make sense"
    REPEAT = "nearly repeated another"
    KNOWN = "answered rightly with no search"
    UNCHECKED = "could not be checked, as the reader failed"


@dataclass(frozen=True)
class Candidate:
    question: str
    answer: str
    quote: str

    @cached_property
    def key_words(self) -> frozenset[str]:
        return frozenset(terms(self.question)) | ASKING_WORDS.intersection(_tokens(self.question).split())

    @cached_property
    def names(self) -> frozenset[str]:
        """The question's numbers, and its capitalised words but the first."""
        later = re.findall(r"\w+", self.question)[1:]
        return frozenset(word.casefold() for word in later if not word.islower())


def flaw(candidate: Candidate, document: str, others: Iterable[Candidate]) -> Dropped | None:
    """Return the first filter that drops the question, of those that need no model."""
    if not (candidate.question and candidate.answer and candidate.quote):
        return Dropped.INCOMPLETE
    if not is_quoted(candidate.quote, document):
        return Dropped.NO_QUOTE
    if not is_supported(candidate.answer, candidate.quote):
        return Dropped.NO_ANSWER
    if _has_phrase(candidate.question, re.sub(r"(?i)^(?:the|an?) ", "", candidate.answer)):
        return Dropped.GIVES_ANSWER
    if needs_page(candidate.question):
        return Dropped.NEEDS_PAGE
    return Dropped.REPEAT if any(repeats(candidate, other) for other in others) else None


def is_quoted(quote: str, document: str) -> bool:
    """Spaces, case and marks may differ, but not within a number, nor in its sign."""
    if quote in document:
        return True
    quote, document = folded(quote), folded(document)
    theirs = set(SIGNED.findall(document))
    if any(("" if sign else "-", number) in theirs for sign, number in set(SIGNED.findall(quote)) - theirs):
        return False
    has_numbers = set(NUMBER.findall(quote)) <= set(NUMBER.findall(document))
    return _has_phrase(document, quote) or (has_numbers and stands_in(quote, document))


def is_supported(answer: str, quote: str) -> bool:
    """A short answer must stand in the quote. A long one may be reworded, so half of its words must."""
    if len(answer.split()) > SHORT_ANSWER_WORDS:
        return _share_in(answer, quote) >= 0.5
    return _has_phrase(quote, answer) or rules.holds(quote, [answer])


def needs_page(question: str) -> bool:
    if POINTS_AT_THE_PAGE.search(question):
        return True
    # An earlier name gives the words a meaning: "When Acme closed, who bought the company?"
    vague = filter(None, (UNNAMED_THING.search(question), PRONOUN.search(question)))
    return any(not re.search(r"\s[A-Z]|^\w+['’]s\b(?<!hat.s)", question[: found.start()]) for found in vague)


def repeats(one: Candidate, other: Candidate) -> bool:
    """Whether they have the same key words, or most of them and the same answer. Other names make another question."""
    if one.key_words == other.key_words:
        return True
    shared = len(one.key_words & other.key_words) / len(one.key_words | other.key_words)
    if shared < 0.5 or (one.names - other.names and other.names - one.names):
        return False
    return _has_phrase(one.answer, other.answer) or _has_phrase(other.answer, one.answer)


def is_known(candidate: Candidate, from_memory: str) -> bool:
    return rules.grade(candidate.question, [candidate.answer], from_memory).grade == "correct"


def overlap(candidate: Candidate) -> str:
    """Say how much of the question's wording is its quote's, in thirds."""
    share = _share_in(candidate.question, candidate.quote)
    return "low" if share <= 1 / 3 else "medium" if share <= 2 / 3 else "high"


def _share_in(text: str, quote: str) -> float:
    wanted = terms(text)
    return len(set(wanted) & set(terms(quote))) / len(wanted) if wanted else 0


def _has_phrase(text: str, phrase: str) -> bool:
    wanted = _tokens(phrase)
    return f" {wanted} " in f" {_tokens(text)} " if wanted else phrase in text


def _tokens(text: str) -> str:
    return " ".join(TOKEN.findall(without_accents(text).casefold()))
