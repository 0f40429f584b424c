"""Near misses: answers that have the words or numbers of a reference, yet say something else."""

import re
from itertools import pairwise

from bench.render.metrics.rules.dates import MONTH
from bench.render.metrics.rules.numbers import NAMED
from bench.render.metrics.rules.passages import Passage
from bench.render.metrics.rules.references import Target
from bench.render.metrics.rules.text import SMALL_WORDS, stem, words

NEGATION = re.compile(r"\b(?:not|cannot|no|never|neither|nor|rather than|instead of)\b|n't", re.IGNORECASE)
DENIAL = re.compile(
    r"""(?:(?<!if\ )\bnot|(?:^|(?<=[.!?]\ ))(?:Not|Neither)|(?<!Is)(?<!Was)n't
          |\b(?:neither|nor|rather\ than|instead\ of))
        \ (?:(?:in|on|at|by|from)\ )?(?:(?:an?|the)\ )?
        (?:[A-Z][\w-]*+(?:\ [A-Z][\w-]*+){0,4}+(?!')|[$€£]?\d++(?:[.,]\d++)*+|[a-z]++(?=[.,;!]|\ but\b|\ nor\b|$))""",
    re.VERBOSE,
)
YES_OR_NO = re.compile(r"\byes\b|\bno\b(?! \w|\. ?\d)|^\W*no\b")
TRUE_OR_FALSE = re.compile(r"\b(?:true|false)\b")
VERDICTS = {"yes": YES_OR_NO, "no": YES_OR_NO, "true": TRUE_OR_FALSE, "false": TRUE_OR_FALSE}
CODE = re.compile(r"\b(?!FY|[QH]\d\b|USD|EUR|GBP)[A-Z]{1,4}-?\d[A-Z\d]*\b")  # Periods and sums are no codes.
OPPOSITES = [
    (frozenset(map(stem, one.split())), frozenset(map(stem, other.split())))
    for one, other in (
        ("left", "right"),
        ("upper", "lower"),
        ("inner", "outer"),
        ("positive", "negative"),
        ("before", "after"),
        ("bc bce", "ad ce"),
        ("up increase rise rose grew growth higher", "down decrease decline fall fell drop dropped lower"),
    )
]


def without_denials(answer: Passage) -> Passage:
    """“Lyon, not Paris” does not give Paris. Only the name, number or lone word right after the denial goes."""
    if not any(hint in answer.lower for hint in ("not ", "n't ", "nor ", "rather than", "instead of")):
        return answer
    text, count = DENIAL.subn(" ; ", answer.text)
    return Passage(text) if count else answer


def conflicts(target: Target, answer: Passage) -> bool:
    wanted = words(target.text)
    return (
        reverses(target, answer)
        or opposes(wanted, answer)
        or relabels(wanted, answer)
        or not all(has_code(code, answer) for code in CODE.findall(target.text))
    )


def reverses(target: Target, answer: Passage) -> bool:
    """A yes or no is settled by the first verdict given, and “not guilty” needs its denial."""
    if target.letters in VERDICTS and (verdict := VERDICTS[target.letters].search(answer.lower)):
        return not verdict[0].endswith(target.letters)
    return target.text.lower().startswith("not ") and not NEGATION.search(answer.text)


def opposes(wanted: list[str], answer: Passage) -> bool:
    """Whether the answer has only the opposite of a word: left for right, or AD for BC."""
    stems = set(map(stem, wanted))
    return any(
        own & stems and rival & answer.stems and not (own & answer.stems or rival & stems)
        for pair in OPPOSITES
        for own, rival in (pair, pair[::-1])
    )


def relabels(wanted: list[str], answer: Passage) -> bool:
    """Whether a label comes only with another number or letter: Season 3 for Season 2, or Type B for Type A."""
    for word, tag in pairwise(wanted):
        label, kind = word.casefold(), kind_of(tag)
        if kind == "number" and any(str(NAMED.get(said)) == tag for said in answer.words):  # “The second season”
            continue
        if kind and label not in SMALL_WORDS and not re.fullmatch(MONTH, label) and label in answer.words:
            said = {after for before, after in pairwise(words(answer.text)) if before.casefold() == label}
            if tag.casefold() not in map(str.casefold, said) and kind in map(kind_of, said):
                return True
    return False


def kind_of(tag: str) -> str | None:
    if tag.isdigit() and len(tag) < 4:  # Longer ones are years, or amounts that may be rounded.
        return "number"
    return "letter" if len(tag) == 1 and tag.isupper() else None


def has_code(code: str, answer: Passage) -> bool:
    """A code such as A320 is needed in one piece, with nothing added."""
    return re.search(rf"(?<![a-z]){'[ -]?'.join(words(code.lower()))}(?!\d|(?!s\b)[a-z])", answer.lower) is not None
