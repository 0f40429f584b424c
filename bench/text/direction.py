"""Whether a text runs left to right or right to left."""

import re
from collections import Counter
from itertools import pairwise
from unicodedata import bidirectional

_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\U00010800-\U00010fff\U0001e800-\U0001efff]")
_ADDRESS = re.compile(r"https?://[!-~]++|(?<![\w.-])[\w-]++(?:\.[\w-]{2,}+)++", re.ASCII)


def has_right_to_left(text: str) -> bool:
    """Whether the text holds a letter of Arabic, Hebrew or another script that runs right to left."""
    return not text.isascii() and any(map(str.isalpha, _RIGHT_TO_LEFT.findall(text)))


def direction(text: str) -> str | None:
    """The direction of most of the letters, "ltr" or "rtl", or None without any. Addresses do not count."""
    kinds = Counter(map(bidirectional, filter(str.isalpha, _ADDRESS.sub("", text))))
    left, right = kinds["L"], kinds["R"] + kinds["AL"]
    if not left and not right:
        return None
    return "ltr" if left > right else "rtl"


def split_at_turns(paragraph: str) -> list[str]:
    """Split a paragraph before each line that runs the other way from the lines above it."""
    if "\n" not in paragraph or not has_right_to_left(paragraph):
        return [paragraph]
    lines = paragraph.split("\n")
    ways = [(at, way) for at, line in enumerate(lines) if (way := direction(line))]
    turns = [at for (_, before), (at, way) in pairwise(ways) if way != before]
    return ["\n".join(lines[start:end]) for start, end in pairwise([0, *turns, len(lines)])]
