"""The formats of a corpus's pages. Each is a function from a file's content to its title and its text."""

import re
from collections.abc import Callable
from html.parser import HTMLParser

FRONT_MATTER = re.compile(r"---\n(.*?\n)---(?:\n|\Z)", re.DOTALL)
FRONT_MATTER_TITLE = re.compile(r"^title:(.*)", re.MULTILINE)
CODE_FENCE = re.compile(r"^(```|~~~).*?(?:^\1|\Z)", re.MULTILINE | re.DOTALL)
MARKDOWN_HEADING = re.compile(r"^#{1,6}[ \t](.+)|^(.+)\n(?:={3,}|-{3,})[ \t]*$", re.MULTILINE)
UNDERLINED_HEADING = re.compile(r"^(.+)\n([-=~^*#+])\2{2,}[ \t]*$", re.MULTILINE)


def _markdown(content: str) -> tuple[str, str]:
    front_matter = FRONT_MATTER.match(content)
    text = content[front_matter.end() :] if front_matter else content
    if front_matter and (declared := FRONT_MATTER_TITLE.search(front_matter[1])):
        return declared[1].strip(" \"'"), text
    heading = MARKDOWN_HEADING.search(CODE_FENCE.sub("", text))  # In code, "# " starts a comment.
    return (heading[1] or heading[2]).partition(" ##")[0].removesuffix(" #") if heading else "", text


def _plain(content: str) -> tuple[str, str]:
    heading = UNDERLINED_HEADING.search(content)
    return heading[1] if heading else "", content


def _html(content: str) -> tuple[str, str]:
    page = _VisibleText()
    page.feed(_parsable(content))
    page.close()
    blocks = [(tag, text) for tag, parts in page.blocks if (text := " ".join("".join(parts).split()))]
    titles = [text for tag, text in blocks if tag == "title"]
    headings = [text for tag, text in blocks if tag in HEADINGS]
    return next(iter(titles + headings), ""), "\n\n".join(text for tag, text in blocks if tag != "title")


def _parsable(markup: str) -> str:
    """Rewrite the markup that a browser can read but that makes html.parser raise or hang."""
    markup = markup.replace("<![", "<!-[")  # This is a comment, and the parser raises on kinds that it does not know.
    markup = re.sub(r"&#0*([0-9]{1,8})[0-9]*", r"&#\1", markup)  # int() refuses thousands of digits. No code has eight.
    tags, end, rest = markup.rpartition(">")
    return tags + end + rest.replace("<", "&lt;")  # The parser would read to the end for each tag that is left open.


HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6"}
UNSEEN = {"script", "style", "template", "noscript", "svg", "iframe"}
# Only these surely have an end tag, without which `hidden` would swallow the rest of the page.
CONTAINERS = {"article", "aside", "div", "footer", "form", "header", "main", "nav", "section", "table", "ul"}
BLOCKS = {"blockquote", "dd", "dt", "figcaption", "hr", "li", "option", "p", "pre", "summary", "title", "tr"}
GAPS = {"br", "button", "td", "th"}


class _VisibleText(HTMLParser):
    """Collects what a browser would show, a block at a time, each with the tag that began it."""

    def __init__(self) -> None:
        super().__init__()
        self.blocks: list[tuple[str, list[str]]] = [("", [])]
        self._hiding: list[str] = []  # The tag that hides the text, once for each level of it still open.

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if self._hiding:
            if tag == self._hiding[0]:
                self._hiding.append(tag)
        elif tag in UNSEEN or ("hidden" in dict(attrs) and (tag in CONTAINERS or tag == "span")):
            self._hiding.append(tag)
        else:
            self._break_at(tag, begins=tag)

    def handle_endtag(self, tag: str) -> None:
        if not self._hiding:
            self._break_at(tag, begins="")
        elif tag == self._hiding[0]:
            self._hiding.pop()

    def handle_data(self, data: str) -> None:
        if not self._hiding:
            self.blocks[-1][1].append(data)

    def _break_at(self, tag: str, begins: str) -> None:
        if tag in BLOCKS or tag in CONTAINERS or tag in HEADINGS:
            self.blocks.append((begins, []))
        elif tag in GAPS:
            self.handle_data(" ")


PAGE_FORMATS: dict[str, Callable[[str], tuple[str, str]]] = {
    **dict.fromkeys((".md", ".markdown", ".mdx"), _markdown),
    **dict.fromkeys((".txt", ".text", ".rst", ".rest"), _plain),
    **dict.fromkeys((".html", ".htm", ".xhtml"), _html),
}
