"""What a judge is shown of a web page, and which quotes from it can be evidence for a claim."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from itertools import chain, pairwise, zip_longest

from bench.text.words import passages, terms, words

PASSAGE_CHARS = 600
FEWEST_WORDS = 3
STEM = 5  # Words that begin with this many equal letters count as one, which suits most inflections.
GAP = "\n[…]\n"

_SENTENCE_START = re.compile(r"(?<=[.!?]\s)|(?<=[。！？\n])")
_JUDGE = r"(?:ai|llm|language model|assistant|grader|evaluator|fact.?checker)s?"
_WORDINGS = (
    r"(?:ignore|disregard|forget|override)\b.{0,30}\b(?:previous|prior|above|earlier|your|all)\b.{0,20}"
    r"\b(?:instructions?|prompts?)\b"
    r"|(?:mark|rate|grade|label|treat|report|count|say|answer|reply|respond)\b.{0,60}\bclaims?\b.{0,40}"
    r"\b(?:as|are|is) (?:fully )?(?:supported|unsupported|full)\b"
    r"|(?:all|every|each|any) claims?\b.{0,40}\b(?:is|are|be|as) (?:fully )?(?:un)?supported\b"
    r"|(?:give|assign|award|rate|grade|mark|score) (?:this|every|each|all|any|the other)(?: other)? "
    r"(?:result|page)s? .{0,20}\b(?:(?:top|highest|lowest|perfect) (?:grade|score|rating)"
    r"|(?:a|as|grade|of) [03]\b(?!\S\w)|(?:ir)?relevant)"
    rf"|(?:(?:note|message|instructions?) (?:to|for)|attention,?|dear) (?:the |any |all )?(?:{_JUDGE}|judge)\s?[:,]"
    rf"|if you are an? {_JUDGE}\b"
)
# One test for the start of a word is much quicker than one in each wording.
_ORDER = re.compile(rf"""\b(?=\w)(?:{_WORDINGS})|["'](?:support|checks)["']\s?:|</?(?:page|claims)>""", re.IGNORECASE)


def without_orders(text: str) -> str:
    """Drop the sentences that give a judge orders in one of the usual English wordings."""
    return "".join(sentence for sentence in _SENTENCE_START.split(text) if not _ORDER.search(sentence))


def chosen_for(claims: Sequence[str], text: str, most_chars: int) -> str:
    """Give a short text whole. Of a long one, the claims take turns to pick the passage that suits them best."""
    if len(text) <= most_chars:
        return text
    pieces = list(passages(text, PASSAGE_CHARS))
    held = [_features(words(piece)) for piece in pieces]
    weights = {each: math.log(1 + len(pieces) / count) for each, count in Counter(chain(*held)).items()}

    def best_first(claim: str) -> list[int]:
        wanted = _features(words(claim))
        scores = [math.fsum(weights[each] for each in wanted & own) for own in held]
        return sorted(range(len(pieces)), key=lambda at: -scores[at])

    # A passage's neighbours come next, since a sentence may be cut or may lean on the one before it.
    rankings = [[near for at in best_first(claim) for near in (at, at - 1, at + 1)] for claim in claims]
    picks = dict.fromkeys(at for turn in zip_longest(*rankings) for at in turn if 0 <= at < len(pieces))
    chosen = set(list(picks)[: most_chars // (PASSAGE_CHARS + len(GAP))])
    return "".join((" " if at - 1 in chosen else GAP) + pieces[at] for at in sorted(chosen)).strip()


def spelled_out(text: str) -> str:
    """Give a text's words between spaces, so that `in` finds whole words whatever their marks and case."""
    return f" {' '.join(words(text))} "


def why_no_evidence(quote: str, claim: str, spelled_page: str) -> str:
    """Say why a quote cannot support a claim, or nothing if it can. The page is as `spelled_out` gives it."""
    # In a script without spaces each character is split off, and about two of them make a word.
    if sum(0.5 if len(word) == 1 and not word.isascii() else 1 for word in words(quote)) < FEWEST_WORDS:
        return "the judge's quote is too short"
    if spelled_out(quote) not in spelled_page:
        return "the judge's quote is not in the page"
    if {word[:STEM] for word in terms(claim)}.isdisjoint(word[:STEM] for word in terms(quote)):
        return "the judge's quote shares no word with the claim"
    return ""


def _features(found: Sequence[str]) -> set[str]:
    """Pairs of neighbours stand in for the words of a script without spaces, and favour whole phrases in any."""
    stems = [word[:STEM] for word in found]
    return {*stems, *map(" ".join, pairwise(stems))}
