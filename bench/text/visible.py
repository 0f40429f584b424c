"""The words and links that a reader sees of Markdown, and text that is safe to show in a terminal or a page."""

import html
import re
from functools import lru_cache

from bench.text.addresses import url_spans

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


@lru_cache(maxsize=8)  # Several metrics ask for that of one answer in turn.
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
    domain = "." in label and _DOMAIN_LABEL.fullmatch(label)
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
    return text.replace("`", "") if "`" in text else text


_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def without_controls(text: str) -> str:
    return _CONTROL.sub("", text)


def filter_value(name: str) -> str:
    """Write a name for the site's links and filters. Control characters are escaped, to keep names distinct."""
    encodable = name.encode(errors="replace").decode()
    return _CONTROL.sub(lambda control: control[0].encode("unicode_escape").decode(), encodable)


def printable(text: str) -> str:
    """Put a text on one line, without control characters."""
    return without_controls(" ".join(text.split()))
