"""What a reader sees of an answer, and where a name stands in it.

Answers are many and may have any shape. So a substring test guards each pattern, and most patterns open with a
literal and look behind it, which lets `re` skip ahead. None of them backtracks far.
"""

import html
import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

from bench.records import Term

Span = tuple[int, int]

STALE_DISTANCE = 200
SENTENCE_LENGTH = 300

# Thai, Lao, Tibetan, Burmese, Khmer, Japanese and Chinese; also Korean, which joins its particles to a name.
UNSPACED = (
    "\u0e00-\u109f\u1100-\u11ff\u1780-\u17ff\u3005-\u3007\u3041-\u30fa\u30fc-\u31ff\u3400-\u9fff\uac00-\ud7ff"
    "\uf900-\ufaff\uff66-\uff9f\U00020000-\U0003ffff"
)

# Addresses

_SCHEME = re.compile(r"://(?:(?<=(?ai:http)://)|(?<=(?ai:https)://))")
_WWW = re.compile(r"\.(?<=(?ai:www)\.)(?<![A-Za-z0-9.@-]....)")
_PATH_CHARACTER = r"""[^\s\0<>"`|\\*()\[\],;–—‘’“”«»…\u3000-\u3004\u3008-\u303f\uff01-\uff65\ue000-\uf8ff]"""
URL_PATH = rf"[/?#](?:{_PATH_CHARACTER}++|\((?:{_PATH_CHARACTER}|,)*+\)|[,;](?!(?i:https?://|www\.)))*+"
_URL_REST = re.compile(
    r"(?:[\w.:%-]*+@)?"
    r"(?:[A-Za-z0-9_.-]++"
    r"|(?<=[/.-])(?:\[[\w:.-]++\]|\{[\w-]++\}|<[\w-]++>)"  # IPv6, or a placeholder for the reader to fill.
    rf"|(?<=[/.])[{UNSPACED}]++|[^\W{UNSPACED}])++"  # Unspaced prose may follow a host without a break.
    rf"(?::\d++)?(?:{URL_PATH})?"
)
CLOSING_PUNCTUATION = ".,;:!?'_~"


def url_spans(text: str) -> Iterator[Span]:
    """Where the http(s) and www. addresses are, without the punctuation of the sentence around them."""
    position = 0
    # Two patterns, as each opens with a literal: one for both would be ten times slower to search for.
    for mark, after in sorted(map(re.Match.span, [*_SCHEME.finditer(text), *_WWW.finditer(text)])):
        if mark >= position:
            position = after
            if rest := _URL_REST.match(text, position):
                start = mark - (3 if text[mark] == "." else 5 if text[mark - 1] in "sS" else 4)
                if length := len(rest[0].rstrip(CLOSING_PUNCTUATION)):
                    yield start, position + length
                position = rest.end()


# Markdown

_LABEL = r"((?:[^\[\]\n]++|\[[^\[\]\n]*+\])*+)"
_TARGET = r"((?:[^()\n]++|\([^()\n]*+\))*+)"
_IMAGE = re.compile(rf"!\[(?!\[?\^?\d+\]){_LABEL}\]\({_TARGET}\)")  # In "Yes![1](…)" the mark ends a sentence.
_LINK = re.compile(rf"\[{_LABEL}\]\({_TARGET}\)")
_DEFINITION = re.compile(r"^ {0,3}\[[^\[\]\n]++\]: *+<?(?:https?://|www\.).*", re.MULTILINE | re.IGNORECASE)
_REFERENCE_LINK = re.compile(r"\[([^\[\]\n]++)\]\[[^\[\]\n]*+\]")
_NUMBERS = r"\^[\w-]{1,40}|(?:[a-z_]{1,12}: ?)?\d{1,3}(?:[,;–-] ?\d{1,3})*+"
_MARKER = re.compile(rf"\[(?:{_NUMBERS})\]")
_NUMBER_LABEL = re.compile(rf"\[?(?:{_NUMBERS})\]?")
_VENDOR_MARKER = re.compile("【\\d++(?::\\d++)?(?:†[^【】\n]*+)?】|\ue200(?:file)?cite[^\ue200\ue201]*+\ue201")
_DOMAIN_LABEL = re.compile(r"((?:[\w-]++\.)++(\w++))(?:/\S*+)?")
_USUAL_ENDINGS = frozenset({"com", "org", "net", "edu", "gov", "io", "ai", "co", "uk", "de", "example"})
_TAG = re.compile(r"</?(?:(br|p|li|div|td)|a|b|i|u|em|strong|span|sup|sub|cite|code|img)(?:\s[^<>]*+)?/?>", re.I)
_IMAGE_TAG = re.compile(r"<img\s[^<>]*+>", re.IGNORECASE)
_HEADING = re.compile(r"#(?<![^\n]#)#{0,5} +")
# Not the star of a bullet, of "2 * 3" or of "E*TRADE", nor the underscore of "snake_case".
_STAR = re.compile(r"\*(?<!\\\*)(?!(?<=[A-Za-z0-9]\*)[A-Za-z0-9])(?:(?<=\S\*)|(?=\S))")
_UNDERSCORES = re.compile(r"_(?:(?<![\w\\]_)_*+(?=\S)|(?<=[^\s_\\]_)_*+(?!\w))")
_ESCAPE = re.compile(r"\\([!-/:-@\[-`{-~])")
_ENTITY = re.compile(r"&#?\w{1,10};")

_GONE = "\0"  # Holds the place of what was taken out, until the brackets and spaces around it have gone too.
_EMPTY_BRACKETS = re.compile(r"\(\0[\0,; ]*+\)")
_SPACE_LEFT = re.compile(r" \0++(?!\w)")


def linked_urls(markdown: str) -> list[str]:
    """The addresses that a reader can follow, in order. An image is not one, nor is the label of a link."""
    text = _without_images(markdown)
    return [text[start:end] for start, end in url_spans(text) if not text.startswith(("](", "...](", "…]("), end)]


def visible_text(markdown: str) -> str:
    """The words that a reader sees, without marks, images, addresses and citations. Lines stay lines."""
    text = _without_urls(_without_links(_without_images(markdown)))
    if "<" in text:
        text = _TAG.sub(lambda tag: " " if tag[1] else "", text)
    text = _without_marks(text)
    if _GONE in text:
        if "<" in text:
            text = text.replace(f"<{_GONE}>", _GONE)
        text = _EMPTY_BRACKETS.sub(_GONE, text)
        text = _SPACE_LEFT.sub("", text).replace(_GONE, "")
    if "\\" in text:
        text = _ESCAPE.sub(r"\1", text)
    if "&" in text:
        text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
    return text.strip()


def _without_images(text: str) -> str:
    if "!" in text:
        text = _IMAGE.sub(_GONE, text)
    return _IMAGE_TAG.sub(_GONE, text) if "<" in text else text


def _without_links(text: str) -> str:
    if "【" in text or "\ue200" in text:
        text = _VENDOR_MARKER.sub(_GONE, text)
    if "[" in text:
        text = _LINK.sub(lambda link: _GONE if _is_citation(link) else link[1], text)
    if "[" in text:
        if "]:" in text:
            text = _DEFINITION.sub("", text)
            text = _REFERENCE_LINK.sub(lambda link: _GONE if _NUMBER_LABEL.fullmatch(link[1]) else link[1], text)
        text = _MARKER.sub(_GONE, text)
    return text


def _is_citation(link: re.Match[str]) -> bool:
    """Whether the label is only a number or an address. `os.path` is a name, and so is `Booking.com` in a sentence."""
    label = link[1].strip("*_` ")
    domain = _DOMAIN_LABEL.fullmatch(label)
    if not domain:
        return bool(_NUMBER_LABEL.fullmatch(label))
    host = domain[1].lower()
    is_address = domain[2] in _USUAL_ENDINGS or host in link[2].partition("//")[2].partition("/")[0].lower()
    return is_address and (host == domain[1] or link.string.endswith("(", 0, link.start()))


def _without_urls(text: str) -> str:
    kept, position = [], 0
    for start, end in url_spans(text):
        kept.append(text[position:start])
        position = end
    return _GONE.join([*kept, text[position:]])


def _without_marks(text: str) -> str:
    if "*" in text:
        text = text.replace("**", "")
    if "*" in text:
        text = _STAR.sub("", text)
    if "_" in text:
        text = _UNDERSCORES.sub("", text)
    if "#" in text:
        text = _HEADING.sub("", text)
    if "~" in text:
        text = text.replace("~~", "")
    return text.replace("`", "")


# Terms

_ASCII = bytes(range(128))
_NOT_ASCII = re.compile(r"[^\0-\x7f][^\0-\x7f]*")
_UNSPACED = re.compile(f"[{UNSPACED}]")
# Marks that writers leave off: accents, Hebrew and Arabic vowels, emoji styles. Other scripts' marks spell the word.
_OPTIONAL_MARKS = re.compile("[\u0300-\u036f\u05b0-\u05bd\u064b-\u0652\ufe00-\ufe0f]")
_LOOKALIKES = str.maketrans("‘’ʼ´′＇“”‐‑‒–−－＋＆．øØłŁđĐı", "''''''\"\"------+&.oOlLdDi")

_BETWEEN_WORDS = re.compile(r"(?<=[^\s-])[\s-]++(?=.)")
_GAP = r"[ \t-]*+(?:\r?\n[ \t]*+)?"  # A line may wrap within a name, but no name runs on into the next bullet.
_BETWEEN_PARTS = re.compile(r"(?<=[^\s._'-])[\s._'-]++(?=.)|(?<=[a-z])(?=[A-Z])")
_ANY_GAP = r"[\s._'-]*+"


@lru_cache(maxsize=2**14)
def _plain_character(character: str) -> str:
    """Its plain spelling, whose length stays the same when the case is folded."""
    category = unicodedata.category(character)
    if category == "Cf":  # Soft hyphens and the like.
        return ""
    if category == "Zs":
        return " "
    # Only letters and digits give up their style: "Acme™" must not become "AcmeTM".
    plain = unicodedata.normalize("NFKD" if category[0] == "L" or category == "Nd" else "NFD", character)
    plain = _OPTIONAL_MARKS.sub("", plain).translate(_LOOKALIKES)
    return plain if len(plain.casefold()) == len(plain) else plain.casefold()


class _Folded:
    """A text without accents and typography, with the way back to the offsets of the original."""

    def __init__(self, original: str) -> None:
        self.original = self.cased = original
        self.aligned = True
        if not original.isascii():
            # Deleting bytes is by far the quickest way to the few curly quotes and dashes of an English text.
            unusual = original.encode(errors="ignore").translate(None, _ASCII).decode()
            changes = {old: new for old in set(unusual) if (new := _plain_character(old)) != old}
            self.aligned = all(len(new) == 1 for new in changes.values())
            if len(changes) > 20:
                self.cased = original.translate(str.maketrans(changes))
            else:
                for old, new in changes.items():
                    self.cased = self.cased.replace(old, new)
        self.caseless = self.cased.casefold()

    def restore(self, start: int, end: int) -> Span | None:
        """None for a span that splits a character, such as half of a Korean syllable."""
        if self.aligned:
            return start, end
        first, last = self._offset(start), self._offset(end)
        return None if first is None or last is None else (first, last)

    def _offset(self, offset: int) -> int | None:
        starts, ends, original_ends = self._resized
        index = bisect_right(ends, offset) - 1
        if index + 1 < len(starts) and starts[index + 1] < offset:
            return None
        return original_ends[index] + offset - ends[index]

    @cached_property
    def _resized(self) -> tuple[list[int], list[int], list[int]]:
        """Of each character that grew or vanished: its start and end here, and its end in the original."""
        starts, ends, original_ends = [0], [0], [0]
        shift = 0
        for run in _NOT_ASCII.finditer(self.original):
            for offset, plain in enumerate(map(_plain_character, run[0]), run.start()):
                if len(plain) != 1:
                    starts.append(offset + shift)
                    shift += len(plain) - 1
                    ends.append(offset + shift + 1)
                    original_ends.append(offset + 1)
        return starts, ends, original_ends


_fold = lru_cache(maxsize=4)(_Folded)  # One answer is searched for each brand in turn.


@lru_cache(maxsize=2**12)
def _joins(character: str, underscore: bool) -> bool:
    """Whether this character makes one word with a letter beside it."""
    if character == "_":
        return underscore
    return not _UNSPACED.match(character) and unicodedata.category(character).startswith(("L", "M", "Nd"))


class _Needle(NamedTuple):
    first_word: str
    pattern: re.Pattern[str]
    match_case: bool
    starts_word: bool
    ends_word: bool

    @classmethod
    def of(cls, term: Term, inside_words: bool) -> "_Needle | None":
        plain = " ".join(_Folded(term.term).cased.split())
        if not plain:
            return None
        match_case = term.match_case and not inside_words
        between, gap = (_BETWEEN_PARTS, _ANY_GAP) if inside_words else (_BETWEEN_WORDS, _GAP)
        words = [word if match_case else word.casefold() for word in between.split(plain)]
        pattern = re.compile(gap.join(map(re.escape, words)))
        whole = not inside_words or len(plain) < 4
        return cls(words[0], pattern, match_case, whole and _joins(plain[0], True), whole and _joins(plain[-1], True))


class Terms:
    """Names to look for, each as a word, however it is accented, spaced or hyphenated.

    `inside_words` is for masking, where a miss is a leak: it ignores case, takes `_` and `.` for separators too, and
    finds a term of four or more characters even within a longer word.
    """

    def __init__(self, terms: Sequence[Term], *, inside_words: bool = False) -> None:
        self._needles = [needle for term in dict.fromkeys(terms) if (needle := _Needle.of(term, inside_words))]
        self._underscore_joins = not inside_words
        self._hints = ["&", *{needle.first_word[:3].casefold() for needle in self._needles}]  # `&` opens an entity.

    def spans(self, text: str) -> list[Span]:
        """In order and not overlapping. Of the terms that start at one place, the longest counts."""
        found = self._matches(text)
        if len(found) < 2:
            return found
        spans: list[Span] = []
        for span in sorted(found, key=lambda span: (span[0], -span[1])):
            if not spans or span[0] >= spans[-1][1]:
                spans.append(span)
        return spans

    def may_be_in(self, markdown: str) -> bool:
        """False only where `visible_text` would surely hold none of them. It is far quicker than finding that out."""
        return any(map(_fold(markdown).caseless.__contains__, self._hints))

    def found_in(self, text: str) -> bool:
        return bool(self._matches(text))

    def _matches(self, text: str) -> list[Span]:
        if not self._needles:
            return []
        folded, underscore = _fold(text), self._underscore_joins
        found = []
        for first_word, pattern, match_case, starts_word, ends_word in self._needles:
            haystack = folded.cased if match_case else folded.caseless
            start = -1
            while (start := haystack.find(first_word, start + 1)) >= 0:
                if starts_word and start and _joins(haystack[start - 1], underscore):
                    continue
                if not (match := pattern.match(haystack, start)):
                    continue
                end = match.end()
                if ends_word and end < len(haystack) and _joins(haystack[end], underscore):
                    continue
                if span := folded.restore(start, end):
                    found.append(span)
        return found


def stale_spans(text: str, brand_spans: Sequence[Span], markers: Terms) -> list[Span]:
    """The markers with at most 200 characters between them and one of the brand's spans, which are in order."""
    if not brand_spans:
        return []

    def is_near(marker: Span) -> bool:
        index = bisect_left(brand_spans, marker[0] - STALE_DISTANCE, key=lambda span: span[1])
        return index < len(brand_spans) and brand_spans[index][0] <= marker[1] + STALE_DISTANCE

    return list(filter(is_near, markers.spans(text)))


# Sentences

_BULLET = re.compile(r"\s*+(?:[-*+•]|\d{1,3}[.)])\s+")
_SENTENCE_END = re.compile(r"""[.!?]["'”’)]{0,3}\s++(?![a-z])|[。！？][」』”）]{0,3}""")
_ABBREVIATION = re.compile(r"\b(?:[A-Z]|e\.g|i\.e|vs|Mrs?|Ms|Dr|St|approx)\Z")


def sentence_around(text: str, start: int, end: int) -> str:
    """The sentence, list item or table row that holds a span, on one line. A long one is cut around the span."""
    reach = 2 * SENTENCE_LENGTH
    before = text[max(0, start - reach) : start].rpartition("\n")[2]
    after = text[end : end + reach].partition("\n")[0]
    line = before + text[start : min(end, start + SENTENCE_LENGTH)]
    start, end = len(before), len(line)
    line += after
    if bullet := _BULLET.match(before):
        return _shortened(line, bullet.end(), len(line), (start, end))
    first, last = 0, len(line)
    if not line.lstrip().startswith("|"):
        for stop in _SENTENCE_END.finditer(line):
            if stop[0][0] == "." and _ABBREVIATION.search(line, max(0, stop.start() - 6), stop.start()):
                continue
            if stop.end() <= start:
                first = stop.end()
            elif stop.start() >= end - 1:
                last = stop.end()
                break
    return _shortened(line, first, last, (start, end))


def _shortened(line: str, first: int, last: int, span: Span) -> str:
    """`line[first:last]`, or as much of it as fits around the span."""
    start, end = span
    left = max(first, min((start + end - SENTENCE_LENGTH) // 2, last - SENTENCE_LENGTH))
    right = min(last, left + SENTENCE_LENGTH)
    if left > first:
        left = max(left, line.find(" ", left, start))
    if right < last and (space := line.rfind(" ", end, right)) >= 0:
        right = space
    return "…" * (left > first) + " ".join(line[left:right].split()) + "…" * (right < last)
