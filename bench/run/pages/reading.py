"""The title and text of HTML, plain text or a PDF."""

import io
import logging
import re
from typing import Any

from bench.run.pages.download import Download, NoPage
from bench.run.pages.walls import Glance, wall

MOST_CHARS, MOST_TITLE_CHARS = 200_000, 300

_HTML_TYPES = ("text/html", "application/xhtml+xml")
_TEXT_TYPES = ("text/plain", "text/markdown", "text/x-markdown", "text/csv")
_OPENS_AS_HTML = re.compile(rb"(?:\xef\xbb\xbf)?\s*<(?:!doctype html|html|head|body)", re.IGNORECASE)
_BLOCKS = ("p", "div", "li", "tr", "dt", "dd", "br", "pre", "blockquote", "h1", "h2", "h3", "h4", "h5", "h6")
_BREAK = "\N{SYMBOL FOR NEWLINE}"  # Marks the end of a line, since trafilatura folds all white space.
_UNSEEN = "//script | //style | //template | //svg"
_FRAME = (
    "(//nav | //footer | //*[@role='navigation'])"
    "[not(ancestor::main or ancestor::article or .//main or .//article or .//h1 or .//table)]"
)
_PASSWORD = "input[translate(@type, 'PASWORD', 'pasword')='password']"

for _library in ("pypdf", "trafilatura"):  # Or each flaw in a stranger's file would be printed.
    logging.getLogger(_library).addHandler(logging.NullHandler())


def read(found: Download) -> tuple[str, str]:
    """The title and the text. Raises NoPage if there is no text, or if it only stands in the way of the real page."""
    kind = found.media_type
    if found.body[:1024].lstrip().startswith(b"%PDF-"):
        title, text = _pdf(found.body)
    elif kind in _HTML_TYPES or _OPENS_AS_HTML.match(found.body) or (not kind and found.body.lstrip()[:1] == b"<"):
        title, text = _html(found)
    elif kind in _TEXT_TYPES or (not kind and b"\0" not in found.body):
        title, text = "", found.html.strip()
        if reason := wall(Glance(text=text)):
            raise NoPage(reason)
    else:
        raise NoPage(f"a type of file that is not read: {kind[:60] or 'unknown'}")
    if not text:
        raise NoPage("it holds no text")
    return " ".join(title.split())[:MOST_TITLE_CHARS], text


def _pdf(body: bytes) -> tuple[str, str]:
    from pypdf import PdfReader

    document, text = PdfReader(io.BytesIO(body)), ""
    for page in document.pages:
        text += page.extract_text() + "\n"
        if len(text) > 2 * MOST_CHARS:
            break
    return str((document.metadata and document.metadata.title) or ""), text.strip()


def _html(found: Download) -> tuple[str, str]:
    """All that a reader sees but the site's menus and footer.

    Extracting only the main article would drop lists of links, cards and comments, which is where brands are named.
    """
    from trafilatura import load_html

    markup = found.html
    tree = load_html(markup if re.search("<html", markup[:50], re.IGNORECASE) else f"<html>{markup}")
    if tree is None:
        return "", ""
    has_script = bool(tree.xpath("//script[not(contains(@type, 'json'))]"))
    for element in tree.xpath(_UNSEEN):
        element.drop_tree()
    for element in tree.iter(*_BLOCKS):
        element.text, element.tail = _BREAK + (element.text or ""), _BREAK + (element.tail or "")
    for cell in tree.xpath("//tr/*[position() > 1]"):
        cell.text = "| " + (cell.text or "")
    for element in tree.xpath("//img[@alt] | //a | //button | //label | //option"):
        if element.tag == "img":  # A comparison often names a product only by its logo.
            element.tail = f" {element.get('alt')} {element.tail or ''}"
        elif not element.tail:
            element.tail = " "
    whole = _text(tree)
    for element in filter(_is_menu, tree.xpath(_FRAME)):
        element.drop_tree()
    title, text = tree.findtext(".//title") or "", _text(tree)
    asides = tree.xpath(f"//noscript | //form[.//{_PASSWORD}]")
    glance = Glance(
        text=text,
        headings=(title, *map(_text, tree.xpath("(//h1)[1]"))),
        own_chars=len(text) - sum(size for size in (len(_text(each)) for each in asides) if size < 400),
        has_script=has_script,
        has_password=bool(tree.xpath(f"//{_PASSWORD}")),
        markup=markup,
        address=found.final_url,
    )
    if reason := wall(glance):
        raise NoPage(reason)
    return title, text or whole


def _is_menu(element: Any) -> bool:
    """An element whose end tag is missing swallows the page, so one with much prose is kept."""
    return len(_text(element)) - sum(len(link.text_content()) for link in element.iter("a")) < 300


def _text(element: Any) -> str:
    from trafilatura import html2txt

    lines = (line.strip() for line in html2txt(element, clean=False).split(_BREAK))
    return "\n".join(filter(None, lines))
