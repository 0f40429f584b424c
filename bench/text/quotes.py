"""Whether a quote really stands in a text, and what an answer cites for it."""

import re

from bench.records import Answer
from bench.text.sentences import sentence_ends
from bench.text.visible import linked_urls, visible_text

_MARKER = re.compile(r"\[\^?(?:[a-z_]{1,12}: ?)?(\d{1,3}(?:[,;] ?\d{1,3})*+)\](?!\()")
# Citations often stand after the full stop of the sentence that they belong to.
_AFTER_THE_STOP = re.compile(r"([.!?。])((?: ?(?:\(?\[[^\[\]\n]*+\]\([^()\s]*+\)\)?|\[[^\[\]\n]{1,20}\]))++)")


def stands_in(quote: str, text: str) -> bool:
    """Whether the text has the quote's letters and figures in a row, whatever marks, spaces and case it gives them."""
    wanted = _letters(quote)
    return bool(wanted) and wanted in _letters(text)


def cited_for(quote: str, answer: Answer) -> list[str]:
    """Give the addresses that are cited in the quote's sentences, or else in their lines. There may be none."""
    lines = _overlapping(quote, _AFTER_THE_STOP.sub(r"\2\1", answer.answer).split("\n"))
    sentences = _overlapping(quote, [sentence for line in lines for sentence in _sentences(line)])
    return _cited_in(" ".join(sentences), answer) or _cited_in(" ".join(lines), answer)


def _letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", visible_text(text)).casefold()


def _sentences(line: str) -> list[str]:
    ends = [stop.end() for stop in sentence_ends(line)]
    return [line[start:end] for start, end in zip([0, *ends], [*ends, len(line)], strict=True)]


def _overlapping(quote: str, parts: list[str]) -> list[str]:
    """Give those of a text's consecutive parts that hold some of the quote."""
    letters, wanted = list(map(_letters, parts)), _letters(quote)
    start, position, found = "".join(letters).find(wanted), 0, []
    for part, own in zip(parts, letters, strict=True):
        if start >= 0 and position < start + len(wanted) and position + len(own) > start:
            found.append(part)
        position += len(own)
    return found


def _cited_in(passage: str, answer: Answer) -> list[str]:
    numbers = (int(number) for marker in _MARKER.findall(passage) for number in re.findall(r"\d+", marker))
    numbered = [answer.sources[number - 1].url for number in numbers if 0 < number <= len(answer.sources)]
    return list(dict.fromkeys([*numbered, *linked_urls(passage)]))
