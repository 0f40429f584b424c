"""An answer's Markdown as HTML that can neither run nor load anything."""

import re
from functools import cache
from typing import TYPE_CHECKING

from markupsafe import Markup, escape

from bench.render.writers.plain import without_controls

if TYPE_CHECKING:
    import nh3
    from markdown import Markdown

SHOWN_CHARS = 20_000
# The Markdown library takes quadratic time on runs of these, so a text with many is shown as it is.
MOST_MARKS = {"[": 150, "`": 400, "*": 1000, "_": 400, ">": 200, "<": 200}
TAGS = {"p", "br", "a", "em", "strong", "code", "pre", "blockquote", "ul", "ol", "li", "hr"}
TAGS |= {"table", "thead", "tbody", "tr", "th", "td"}

_MARKUP = re.compile(r"[*`\[\n]|^[#>-]|\b_")


def answer_html(answer: str) -> Markup:
    text = without_controls(answer[:SHOWN_CHARS])
    if len(answer) > SHOWN_CHARS:
        text += f"… ({len(answer) - SHOWN_CHARS:,} more characters are in answers.jsonl)"
    if _MARKUP.search(text) and all(text.count(mark) <= most for mark, most in MOST_MARKS.items()):
        try:
            html = _markdown().reset().convert(text)
        except RecursionError:
            _markdown.cache_clear()
        else:
            # An answer's headings must not enter the page's outline.
            html = re.sub(r"</h\d>", "</strong></p>", re.sub(r"<h\d>", "<p><strong>", html))
            return Markup(_cleaner().clean(html))
    return Markup('<p class="plain">{}</p>').format(escape(text))


@cache
def _markdown() -> "Markdown":
    from markdown import Markdown

    converter = Markdown(extensions=["fenced_code", "tables", "nl2br", "sane_lists"])
    converter.preprocessors.deregister("html_block")  # HTML and images in an answer are shown as text.
    for pattern in ("html", "image_link", "image_reference", "short_image_ref", "automail"):
        converter.inlinePatterns.deregister(pattern)
    return converter


@cache
def _cleaner() -> "nh3.Cleaner":
    import nh3

    return nh3.Cleaner(
        tags=TAGS,
        attributes={"*": set(), "a": {"href"}, "ol": {"start"}},
        attribute_filter=lambda tag, name, value: value if name != "href" or is_link(value) else None,
        link_rel="nofollow noopener noreferrer",
    )


def is_link(url: str) -> bool:
    return url.lower().startswith(("http://", "https://"))
