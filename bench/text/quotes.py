"""Whether a quote really stands in a text, and what an answer cites for it."""

import re

from bench.records import Answer
from bench.text.sentences import sentence_ends
from bench.text.visible import linked_urls, visible_text

_MARKER = re.compile(r"\[\^?(?:[a-z_]{1,12}: ?)?(\d{1,3}(?:[,;–-] ?\d{1,3})*+)\](?!\()")
# In [[2]](address) the address says what is cited. Its number need not be that of a source.
_NUMBERED_LINK = re.compile(r"\[\[\d{1,3}\]\](?=\()")
# Citations often stand after the full stop of the sentence that they belong to.
_AFTER_THE_STOP = re.compile(r"([.!?。])((?: ?(?:\(?\[[^\[\]\n]*+\]\([^()\s]*+\)\)?|\[[^\[\]\n]{1,20}\]))++)")


def stands_in(quote: str, text: str) -> bool:
    """Whether the text has the quote's letters and figures in a row, whatever marks, spaces and case it gives them."""
    wanted = _letters(quote)
    return bool(wanted) and (visible_text(quote) in visible_text(text) or wanted in _letters(text))


def is_passage_of(passage: str, text: str) -> bool:
    """Like `stands_in`, but the passage may leave out the text's citation markers."""
    return stands_in(passage, text) or stands_in(_without_citations(passage), _without_citations(text))


def cited_for(quote: str, answer: Answer) -> list[str]:
    """Give the addresses that are cited in the quote's sentences, or else in their lines. There may be none."""
    lines = _overlapping(quote, _AFTER_THE_STOP.sub(r"\2\1", answer.answer).split("\n"))
    sentences = _overlapping(quote, [sentence for line in lines for sentence in _sentences(line)])
    return _cited_in(" ".join(sentences), answer) or _cited_in(" ".join(lines), answer)


def tied_to(passage: str, answer: Answer) -> list[str]:
    """Give the addresses that are cited in a passage's sentences.

    A paragraph whose only citations follow its last full stop has them for all its sentences.
    """
    text = _NUMBERED_LINK.sub("[↗]", answer.answer)
    lines = text.split("\n")
    parts = [(line, sentence) for line in lines for sentence in _sentences(_AFTER_THE_STOP.sub(r"\2\1", line))]
    found = []
    # The judge may copy a passage with its markers or without them.
    for plain in (str, _without_citations):
        wanted = plain(_NUMBERED_LINK.sub("[↗]", passage))
        for at in _positions(wanted, [plain(sentence) for _, sentence in parts]):
            line, sentence = parts[at]
            last = next((end for end in _AFTER_THE_STOP.finditer(line) if end.end() == len(line.rstrip())), None)
            covers_all = last and not _cited_in(line[: last.start()], answer)
            found += _cited_in(line if covers_all else sentence, answer)
        if found:
            break
    return list(dict.fromkeys(found))


def _without_citations(text: str) -> str:
    return _MARKER.sub("", text)


def _letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", visible_text(text)).casefold()


def _sentences(line: str) -> list[str]:
    ends = [stop.end() for stop in sentence_ends(line)]
    return [line[start:end] for start, end in zip([0, *ends], [*ends, len(line)], strict=True)]


def _overlapping(quote: str, parts: list[str]) -> list[str]:
    """Give those of a text's consecutive parts that hold some of the quote."""
    return [parts[at] for at in _positions(quote, parts)]


def _positions(quote: str, parts: list[str]) -> list[int]:
    letters, wanted = list(map(_letters, parts)), _letters(quote)
    start, position, found = "".join(letters).find(wanted), 0, []
    for at, own in enumerate(letters):
        if start >= 0 and position < start + len(wanted) and position + len(own) > start:
            found.append(at)
        position += len(own)
    return found


def _cited_in(passage: str, answer: Answer) -> list[str]:
    ranges = (each for marker in _MARKER.findall(passage) for each in re.findall(r"(\d+)(?:[–-] ?(\d+))?", marker))
    numbers = (number for first, last in ranges for number in range(int(first), int(last or first) + 1))
    numbered = [answer.sources[number - 1].url for number in numbers if 0 < number <= len(answer.sources)]
    return list(dict.fromkeys([*numbered, *linked_urls(passage)]))
