"""An answer as HTML that says what the answer said, and can neither run nor load anything."""

import re
import threading
from collections.abc import Iterator
from functools import cache, lru_cache
from html import escape, unescape
from itertools import pairwise
from typing import TYPE_CHECKING
from xml.etree.ElementTree import Element, ParseError, fromstring, tostring

from markupsafe import Markup

from bench.render.metric import FindSpans
from bench.render.writers.answer_markdown.blocks import Source
from bench.render.writers.answer_markdown.inline import reveal
from bench.text.direction import direction, has_right_to_left, split_at_turns
from bench.text.visible import without_controls

if TYPE_CHECKING:
    import nh3
    from markdown import Markdown

# The Markdown library takes quadratic time on runs of these, so a text with many is shown as it is.
MOST_MARKS = {"[": 150, "`": 400, "*": 1000, "_": 400, ">": 200, "<": 200, "~~~": 100, "\n": 1000}
MOST_CELLS = 20_000  # It pads each row of a table to the width of the header.
BLOCKS = {"p", "blockquote", "ul", "ol", "li", "table", "th", "td"}
HEADINGS = {f"h{level}" for level in range(1, 7)}
TAGS = BLOCKS | {"br", "a", "em", "strong", "code", "pre", "hr", "thead", "tbody", "tr"}
SCROLL = '<div class="scroll" tabindex="0" role="group" aria-label="Table">'

_CONVERTER_LOCK = threading.Lock()  # The one Markdown converter keeps state while it converts.
_TEXT_OR_TAG = re.compile(r"""(<(?:[^>"]|"[^"]*")*+>)|[^<]+""")
_LINE_END = re.compile(r"\r\n?|[\v\f\x85]")
_INLINE_MARKS = ("*", "`", "_", "|", "](", "<")
_BLOCK_MARK = re.compile(r"\n(?: {4}| *+(?:[\t#>+~-]|\d++\. ))")
_SPACE_OR_MARK = b" \t\n*_`~#<>|\\:.+[]()-"


def answer_html(answer: str, find_mentions: FindSpans) -> Markup:
    """Show an answer with its formatting, and with the mentions marked."""

    def marked(between_tags: re.Match[str]) -> str:
        text = unescape(between_tags[0])
        if text.isspace():
            return text
        edges = [0, *(edge for span in find_mentions(text) for edge in span), len(text)]
        pieces = (escape(text[start:end], quote=False) for start, end in pairwise(edges))
        return "".join(f"<mark>{piece}</mark>" if at % 2 else piece for at, piece in enumerate(pieces))

    text = _showable(answer)
    return Markup(_TEXT_OR_TAG.sub(lambda found: found[1] or marked(found), _formatted(text) or _plain(text)))


def is_formatted(answer: str) -> bool:
    """Whether `answer_html` shows anything other than the answer's plain text."""
    return _formatted(_showable(answer)) is not None


def is_link(url: str) -> bool:
    return url.lower().startswith(("http://", "https://"))


def _showable(answer: str) -> str:
    return answer if answer.replace("\n", "").isprintable() else without_controls(_LINE_END.sub("\n", answer))


def _plain(text: str) -> str:
    paragraphs = [part for paragraph in text.split("\n\n") for part in split_at_turns(paragraph)]
    is_directed = has_right_to_left(text)
    html = []
    for paragraph in paragraphs:
        way = direction(paragraph) if is_directed else None
        attribute = f' dir="{way}"' if way else ""
        html.append(f'<p class="plain"{attribute}>{escape(paragraph, quote=False)}</p>')
    return "\n".join(html)


@lru_cache(maxsize=16)  # A card asks for the HTML and whether it is formatted, one after the other.
def _formatted(text: str) -> str | None:
    """The text's HTML, or None if it has no formatting, would be slow to convert, or would lose something."""
    may_have_markup = any(mark in text for mark in _INLINE_MARKS) or _BLOCK_MARK.search(f"\n{text}")
    if not may_have_markup or not _is_quick_to_convert(text):
        return None
    try:
        root = _converted(text)
        if all(element.tag in ("div", "p", "br") for element in root.iter()) or not _says_all(root, text):
            return None
        _tidy(root)
        if has_right_to_left(text):
            _set_directions(root)
        html = _cleaner().clean(tostring(root, encoding="unicode", method="html"))
    except (RecursionError, ParseError):
        _markdown.cache_clear()
        return None
    return html.replace("<table", f"{SCROLL}<table").replace("</table>", "</table></div>")


def _is_quick_to_convert(text: str) -> bool:
    lines = text.splitlines()
    cells = len(lines) * max(line.count("|") for line in lines)
    return cells <= MOST_CELLS and all(text.count(mark) <= most for mark, most in MOST_MARKS.items())


def _converted(text: str) -> Element:
    source = Source(text)
    with _CONVERTER_LOCK:
        html = _markdown().reset().convert(source.markdown)
    root = fromstring(f"<div>{reveal(html)}</div>")
    numbered = {item for numbered_list in root.iter("ol") for item in numbered_list}
    for item, number in zip(filter(numbered.__contains__, root.iter("li")), source.numbers, strict=False):
        item.set("value", str(number))
    return root


def _says_all(root: Element, text: str) -> bool:
    """Whether every character of the text that cannot be markup is in the tree, in the same order."""
    said, shown = (each.encode().translate(None, _SPACE_OR_MARK) for each in (text, "".join(_pieces(root))))
    if said == shown:
        return True
    remaining = iter(shown.decode())
    return all(character in remaining for character in said.decode() if not character.isspace())


def _pieces(element: Element) -> Iterator[str]:
    yield element.get("value", "") + (element.text or "")
    for child in element:
        yield from _pieces(child)
    yield element.get("href", "") + (element.tail or "")


def _tidy(root: Element) -> None:
    for element in reversed(list(root.iter())):  # Children come before their parents.
        if element.tag == "p" and len(element) == 1 and (element.findtext("code") or "").endswith("\n"):
            element.tag = "pre"
        elif element.tag in HEADINGS:  # An answer's headings must not enter the page's outline.
            strong = Element("strong")
            strong.text, strong[:] = element.text, element[:]
            element.tag, element.text, element[:] = "p", None, [strong]
        elif element.tag == "li" and len(element) and element[0].tag == "p" and not (element.text or "").strip():
            element.text, element[:1] = element[0].text, element[0][:]  # Keeps the list compact.
        elif element.tag == "ol":
            _drop_implied_numbers(element)


def _drop_implied_numbers(numbered_list: Element) -> None:
    implied = int(numbered_list.get("start", 1))
    for item in numbered_list:
        number = int(item.attrib.pop("value", implied))
        if number != implied:
            item.set("value", str(number))
        implied = number + 1


def _set_directions(element: Element) -> str:
    """Give each block the direction of its own words, and return those words. Code is not among them."""
    if element.tag in ("pre", "code"):
        element.set("dir", "ltr")
        return ""
    words = " ".join([element.text or "", *(f"{_set_directions(child)} {child.tail or ''}" for child in element)])
    if element.tag in BLOCKS and (way := direction(words)):
        element.set("dir", way)
    return words


@cache
def _markdown() -> "Markdown":
    from bench.render.writers.answer_markdown.converter import new_converter

    return new_converter()


@cache
def _cleaner() -> "nh3.Cleaner":
    import nh3

    return nh3.Cleaner(
        tags=TAGS,
        attributes={"*": {"dir"}, "a": {"href"}, "ol": {"start"}, "li": {"value"}},
        attribute_filter=lambda tag, name, value: value if name != "href" or is_link(value) else None,
        link_rel="nofollow noopener noreferrer",
    )
