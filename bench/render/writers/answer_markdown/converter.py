"""The Markdown library, set up for text whose doubtful marks are already hidden."""

import re
from xml.etree.ElementTree import Element

from markdown import Markdown
from markdown.inlinepatterns import InlineProcessor
from markdown.util import AtomicString

HEADING = re.compile(r"(?:^|\n)(?P<level>#{1,6}) (?P<header>.*)\n?")  # The library's own would cut "C#" to "C".


# Only plain code and links are left in the text. The library reads far more kinds, and is much slower for it.
class Code(InlineProcessor):
    def handleMatch(self, found: re.Match[str], data: str) -> tuple[Element, int, int]:  # type: ignore[override]
        element = Element("code")
        element.text = AtomicString(found[1])
        return element, *found.span()


class Link(InlineProcessor):
    def handleMatch(self, found: re.Match[str], data: str) -> tuple[Element, int, int]:  # type: ignore[override]
        element = Element("a", href=found[2])
        element.text = found[1]
        return element, *found.span()


def new_converter() -> Markdown:
    converter = Markdown(extensions=["tables", "nl2br", "sane_lists"])
    converter.preprocessors.deregister("html_block")  # HTML and images in an answer are shown as text.
    blocks = converter.parser.blockprocessors
    blocks.deregister("reference")  # It would swallow "[Answer]: Paris", and read "[1][2]" as one link.
    blocks.deregister("setextheader")  # It would swallow a line of "===".
    blocks["hashheader"].RE = HEADING  # type: ignore[attr-defined]
    images = ("image_link", "image_reference", "short_image_ref")
    unused = ("reference", "short_reference", "autolink", "automail", "escape", "entity", "linebreak")
    for pattern in ("html", *images, *unused):
        converter.inlinePatterns.deregister(pattern)
    converter.inlinePatterns.register(Code(r"`([^`]++)`"), "backtick", 190)
    converter.inlinePatterns.register(Link(r"\[((?:[^\[\]]++|\[[^\[\]]*+\])++)\]\(([^()]++)\)"), "link", 160)
    converter.treeprocessors.deregister("unescape")
    return converter
