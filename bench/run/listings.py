"""Reading the pages that a sitemap, a sitemap index or a feed lists."""

import zlib
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any, NamedTuple
from urllib.parse import urljoin

MOST_BYTES = 50 * 2**20  # The sitemap protocol's own limit.
ROOTS = ("urlset", "sitemapindex", "rss", "feed", "RDF")
DATES = ("{*}pubDate", "{*}published", "{*}date", "{*}news/{*}publication_date", "{*}updated", "{*}lastmod")


class Entry(NamedTuple):
    url: str
    date: float | None = None


class Listing(NamedTuple):
    pages: list[Entry]
    sitemaps: list[Entry]


def parse_listing(body: bytes, address: str) -> Listing | None:
    """Return None for anything that is no sitemap, RSS or Atom."""
    from lxml import etree  # type: ignore[import-untyped]

    try:
        if body.startswith(b"\x1f\x8b"):
            body = zlib.decompressobj(wbits=31).decompress(body, MOST_BYTES)
        root = etree.fromstring(body.lstrip(), etree.XMLParser(resolve_entities=False, recover=True))
    except (etree.LxmlError, zlib.error):
        return None
    if root is None:
        return None
    if str(root.tag).rpartition("}")[2] not in ROOTS and root.find("*/{*}loc") is None:
        return None
    pages = [*root.iterfind("{*}url"), *root.iter("{*}item", "{*}entry")]
    return Listing(_entries(pages, address), _entries(root.iterfind("{*}sitemap"), address))


def parse_date(text: str | None) -> float | None:
    """Read an ISO 8601 or RFC 822 date as seconds. One with no zone is taken as UTC."""
    for parse in (datetime.fromisoformat, parsedate_to_datetime):
        with suppress(ValueError, OverflowError, IndexError):
            date = parse((text or "").strip())
            return date.replace(tzinfo=date.tzinfo or UTC).timestamp()
    return None


def _entries(elements: Iterable[Any], address: str) -> list[Entry]:
    entries = []
    for element in elements:
        links = [each for each in element.iterfind("{*}link") if each.get("rel", "alternate") == "alternate"]
        guids = [each for each in element.iterfind("{*}guid") if each.get("isPermaLink") != "false"]
        urls = ((each.get("href") or each.text or "").strip() for each in [*element.iterfind("{*}loc"), *links, *guids])
        date = next(filter(None, (parse_date(element.findtext(name)) for name in DATES)), None)
        if url := next(filter(None, urls), ""):
            with suppress(ValueError):
                entries.append(Entry(urljoin(element.base or address, url), date))
    return entries
