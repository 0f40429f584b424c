"""Where the web addresses are in a text."""

import re
from collections.abc import Iterator

Span = tuple[int, int]

# Thai, Lao, Tibetan, Burmese, Khmer, Japanese and Chinese; also Korean, which joins its particles to a name.
UNSPACED = (
    "\u0e00-\u109f\u1100-\u11ff\u1780-\u17ff\u3005-\u3007\u3041-\u30fa\u30fc-\u31ff\u3400-\u9fff\uac00-\ud7ff"
    "\uf900-\ufaff\uff66-\uff9f\U00020000-\U0003ffff"
)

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
