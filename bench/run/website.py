"""Reading a few telling pages of the site that the user names: its home page, and those on its offer and prices."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote, urldefrag, urljoin, urlsplit

from bench.errors import UserError
from bench.records import FetchedPage
from bench.run.listings import parse_listing
from bench.run.pages import Download, Fetcher, guard
from bench.run.pages.download import NoPage
from bench.run.transport.accounts import is_web_address
from bench.text.folding import without_accents
from bench.text.links import page_of, parse_link
from bench.text.visible import printable

MOST_PAGES, MOST_TRIED, MOST_SITEMAPS = 6, 10, 3
# Words in the address or the link of a telling page. In other languages the order of the site's own menu decides.
TOPICS = (
    "about|company|uber|ueber|unternehmen|propos|sommes|nosotros|quienes|sobre|siamo"
    "|over.ons|om.oss|o.nas|о нас|会社|关于",
    "pric|plans|preis|tarif|prix|precio|preco|prezz|prijs|prijzen|priser|cennik|цен|料金|价格",
    "produ[ckit]|prodott|feature|servi[cz]|solution|leistung|funktion|fonction|diensten|услуг|製品|产品",
)
UNTELLING = re.compile(
    r"\b(log.?(in|out)|sign.?(in|up|out)|register|account|cart|basket|checkout|privacy|terms|cookies?|legal|careers|jobs"
    r"|datenschutz|agb|anmelden|warenkorb|mentions.legales|privacidad|cdn.cgi|wp.admin|feed)\b"
    r"|\.(pdf|jpe?g|png|gif|svg|webp|zip|gz|dmg|exe|mp[34]|xml|css|js)\b"
)


@dataclass(frozen=True)
class Website:
    address: str  # As it was typed, with a scheme.
    pages: tuple[FetchedPage, ...]  # Each under its final address. The home page is the first.
    name: str = ""
    description: str = ""
    language: str = ""
    is_private: bool = False


class Anchor(NamedTuple):
    url: str
    text: str = ""


def addresses_for(typed: str) -> list[str]:
    """List the addresses to try. A bare domain is tried with https, and then with http."""
    text = typed.strip()
    addresses = [text] if "://" in text else [f"{scheme}://{text.removeprefix('//')}" for scheme in ("https", "http")]
    first = addresses[0]
    if not (is_web_address(first) and text.isprintable()) or re.search(r"[\s@,]|^\.", urlsplit(first).netloc):
        raise UserError("--from takes a site, such as acme.example or https://acme.example/en/, with no password.")
    return addresses


def read_website(addresses: Sequence[str], cache_dir: Path, *, allow_private: bool) -> Website:
    fetcher = Fetcher(cache_dir, typed=addresses, allow_private=allow_private)
    address, home = home_page(fetcher, addresses)
    tree = _tree(home)
    name, description, language = _metadata(tree)
    first = fetcher.fetch(address)
    if first.status != "ok" and not (description and "script" in first.reason):
        raise _unreadable([(address, first.reason)])
    # A page that is drawn by a script still has its description.
    pages = [replace(first, url=home.final_url, text=f"{description}\n{first.text}".strip())]
    candidates = telling_pages(home.final_url, _anchors(tree, home.final_url))
    if len(candidates) < MOST_PAGES - 1:
        listed = [*_anchors(tree, home.final_url), *_sitemap(fetcher, home.final_url)]
        candidates = telling_pages(home.final_url, listed)
    for url in candidates[:MOST_TRIED]:
        page = fetcher.fetch(url)
        is_new = all(page.text not in each.text for each in pages)
        if page.status == "ok" and is_new and is_same_site(page.final_url, home.final_url):
            pages.append(replace(page, url=page.final_url))
        if len(pages) == MOST_PAGES:
            break
    return Website(address, tuple(pages), name, description, language, _is_private(home.final_url))


def telling_pages(home: str, anchors: Iterable[Anchor]) -> list[str]:
    """Order the site's pages: the best one on each topic, and then the rest, the shallowest first."""
    labels: dict[str, tuple[str, str]] = {}
    for url, text in anchors:
        if is_same_site(url, home) and page_of(url) != page_of(home):
            label = without_accents(f"{unquote(urlsplit(url).path)} {text}").casefold()
            labels.setdefault(page_of(url), (url, label))
    # An address with a path may be one language of the site, or one brand's part of a shared site.
    below = {page: each for page, each in labels.items() if page.startswith(f"{page_of(home)}/")}
    wanted = [(url, label) for url, label in (below or labels).values() if not UNTELLING.search(label)]
    wanted.sort(key=lambda each: page_of(each[0]).count("/"))
    best = (next((url for url, label in wanted if re.search(topic, label)), "") for topic in TOPICS)
    return list(dict.fromkeys([*filter(None, best), *(url for url, _ in wanted)]))


def home_page(fetcher: Fetcher, addresses: Sequence[str]) -> tuple[str, Download]:
    failures = []
    for address in addresses:
        found = fetcher.download(address)
        if found.status == "ok":
            return address, found
        failures.append((address, found.reason))
    raise _unreadable(failures)


def _unreadable(failures: Sequence[tuple[str, str]]) -> UserError:
    reasons = "".join(f"\n  {address}: {printable(reason)}" for address, reason in failures)
    return UserError(
        f"The site cannot be read, so nothing was written.{reasons}\n"
        "Check the address, or give --from another page of the site, such as its About page. "
        "Or run `askbench init` without --from, and fill in its file by hand."
    )


def is_same_site(url: str, home: str) -> bool:
    link, own = parse_link(url), parse_link(home)
    return bool(is_web_address(url) and link and own and link.host == own.host)


def _is_private(url: str) -> bool:
    host = guard.origin_of(url)[0]
    try:
        guard.check_for_proxy(host)  # It looks the name up, since an intranet's may seem public.
    except NoPage:
        return True
    return guard.looks_private(host)


def _tree(home: Download) -> Any:
    from lxml import etree, html  # type: ignore[import-untyped]
    from trafilatura.utils import repair_faulty_html

    markup = repair_faulty_html(home.html, "")  # It drops control characters, which lxml reads but will not write.
    try:
        return html.document_fromstring(markup.encode(errors="replace"), html.HTMLParser(encoding="utf-8"))
    except etree.LxmlError:
        return html.Element("html")


def _metadata(tree: Any) -> tuple[str, str, str]:
    """Return the site's name, description and language, as its home page states them."""
    from trafilatura import extract_metadata

    found = extract_metadata(tree, extensive=False)
    # trafilatura falls back on the host's name or a Twitter handle, and recapitalises names such as eBay.
    stated = tree.xpath("//meta[@property='og:site_name' or @name='application-name']/@content")
    title = re.split(r"\s[|·•–—-]\s|: ", " ".join((tree.findtext(".//title") or "").split()))
    parts = [
        part for part in title if part.casefold() not in ("", "home", "homepage", "welcome", "startseite", "accueil")
    ]
    name = next(filter(str.strip, stated), "") or min(parts, key=lambda part: len(part.split()), default=found.sitename)
    return name or "", found.description or "", tree.get("lang") or tree.get("xml:lang") or ""


def _anchors(tree: Any, home: str) -> Iterator[Anchor]:
    for link in tree.xpath("//a[@href][not(@hreflang)]"):
        with suppress(ValueError):
            base = urljoin(home, next(iter(tree.xpath("head/base/@href")), ""))
            yield Anchor(urldefrag(urljoin(base, link.get("href").strip())).url, link.text_content()[:100])


def links_of(page: Download) -> list[str]:
    return [anchor.url for anchor in _anchors(_tree(page), page.final_url)]


def sitemaps_of(fetcher: Fetcher, home: str) -> list[str]:
    from protego import Protego

    named = Protego.parse(fetcher.download(urljoin(home, "/robots.txt")).html).sitemaps
    return [url for url in named if is_same_site(url, home)] or [urljoin(home, "/sitemap.xml")]


def _sitemap(fetcher: Fetcher, home: str) -> Iterator[Anchor]:
    waiting = sitemaps_of(fetcher, home)
    for url in islice(waiting, MOST_SITEMAPS):  # An index adds its sitemaps to the list as it is read.
        if listing := parse_listing(fetcher.download(url).body, url):
            nested = (each.url for each in listing.sitemaps if is_same_site(each.url, home))
            waiting += sorted(nested, key=lambda url: "page" not in url)
            yield from (Anchor(each.url) for each in listing.pages)
