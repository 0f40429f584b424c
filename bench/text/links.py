"""Addresses, reduced to what makes two of them the same page or the same site."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache, partial
from typing import Any, NamedTuple
from urllib.parse import unquote

from bench.records import SOURCES_MISSING, Answer
from bench.text.addresses import CLOSING_PUNCTUATION, URL_PATH, is_wrapper, may_be_wrapper, unwrapped, url_spans
from bench.text.folding import UNSPACED
from bench.text.visible import linked_urls

_ADDRESS = re.compile(
    r"(?:(?i:https?:)?//(?:[^/\\?#@\s]*+@)*+|(?=[\w-]++\.[\w-]))"  # Without a scheme, only a dot tells a host.
    r"([\w-][\w.-]*+|\[[0-9A-Fa-f.]*+:[0-9A-Fa-f:.]++\])(?::\d*+)?(?=[/\\?#]|$)([^?#]*+)(?:\?([^#]*+))?"
)
# Most addresses need nothing decoded, unwrapped or resolved, and are read far more quickly by this.
_PLAIN_ADDRESS = re.compile(
    r"https?://([a-z0-9][a-z0-9.-]{0,250}+)((?:/[A-Za-z0-9_-][A-Za-z0-9_.-]{0,200}+){0,15}+)/?"
    r"(\?utm_source=[A-Za-z0-9_.-]{0,100}+)?"  # ChatGPT adds this to what it cites.
)
_TRACKING = re.compile(r"(utm_\w*|gclid|fbclid|msclkid|srsltid|mc_[ce]id|igshid|_ga|_gl|ref_src)(=|$)", re.IGNORECASE)
_LONGEST_URL = 4000
_LONGEST_HOST = 253

_RESERVED_ENDINGS = frozenset({"example", "test", "invalid"})
# Public suffixes all, but a source called `intro.md` is a file and not a site in Moldova.
_FILE_ENDINGS = (".md", ".py", ".rs", ".sh", ".pl", ".ps", ".cc", ".so", ".tf", ".zip", ".mov", ".java")

_LETTER = rf"[^\W_{UNSPACED}]"
_LABEL = rf"{_LETTER}++(?:-++{_LETTER}++)*+"
_MAILBOX = rf"(?:[^\W{UNSPACED}]|[.+%-])"
# The second branch takes whole what is no name, so that the search never starts again from within it.
_DOTTED_NAME = (
    rf"(?P<mailbox>(?<!{_MAILBOX}){_MAILBOX}++@)?"
    rf"(?P<host>(?:{_LABEL}|(?<![{UNSPACED}])[{UNSPACED}]++)(?:\.{_LABEL})++)"
    rf"|{_LABEL}"
)
_AFTER_HOST = re.compile(rf"(?::\d++)?(?:{URL_PATH})?")


class Link(NamedTuple):
    host: str
    path: str
    query: str

    @property
    def page(self) -> str:
        host, path, query = self
        return f"{host}{path}?{query}" if query else host + path


_new_link = partial(tuple.__new__, Link)  # Twice as quick as calling the class.


def parse_link(url: str) -> Link | None:
    """Parse an address, dropping its scheme, `www.`, port, fragment, tracking parameters and last slash.

    A wrapped address, such as google.com/url?q=..., gives the page behind it where that can be read. Text that is no
    address gives None.
    """
    found = _ADDRESS.match((unwrapped(url) or url).strip()[:_LONGEST_URL])
    if not found:
        return None
    host, path, query = found.groups("")
    if "%" in path:
        path = unquote(path)
    if "/." in path:
        path = posixpath.normpath(path)
    return Link(_host(host), path.rstrip("/"), query and _query(query))


def page_of(url: str) -> str:
    """Normalise an address to its page. Anything else, such as the path of a local search's source, is kept."""
    link = parse_link(url)
    return link.page if link else url.strip()


def cited_links(answer: Answer) -> list[Link]:
    """The distinct web pages that an answer cites: its cited sources, then the links in its text."""
    return list(dict.fromkeys(filter(None, map(web_link, cited_urls(answer)))))


def cited_urls(answer: Answer) -> list[str]:
    return [source.url for source in answer.sources if source.cited] + linked_urls(answer.answer)


def has_unknown_citations(answer: Answer) -> bool:
    """Whether it may cite a page that we cannot see: one that was not listed, or that a wrapped address hides."""
    return SOURCES_MISSING in answer.flags or None in map(unwrapped, cited_urls(answer))


@lru_cache(maxsize=2**16)
def site_of(host: str) -> str:
    """The registered site: `one.co.uk` for `blog.one.co.uk`. An IP address or a bare suffix is itself."""
    if host.startswith("[") or host.rpartition(".")[2].isdigit():
        return host
    return str(_suffixes().privatesuffix(host) or host)


class Domains:
    """Domains and paths. A domain covers its subdomains; one with a path covers only that path on that host."""

    def __init__(self, entries: Sequence[str]) -> None:
        self.links = tuple(dict.fromkeys(filter(None, map(_entry, entries))))
        self._hosts = frozenset(link.host for link in self.links if link.page == link.host)
        self._subdomains = tuple(f".{host}" for host in self._hosts)
        self._parts: dict[str, list[Link]] = {}
        for link in self.links:
            if link.page != link.host:
                self._parts.setdefault(link.host, []).append(link)

    def depends_on_path(self, host: str) -> bool:
        return host in self._parts

    def covers(self, link: Link) -> bool:
        host = link.host
        if host in self._hosts or host.endswith(self._subdomains):
            return True
        return host in self._parts and any(_is_within(link, part) for part in self._parts[host])


def addresses_in(text: str) -> Iterator[tuple[int, int, Link]]:
    """In order, the spans of all that names a site: URLs, e-mail addresses and bare domains, with their paths."""
    position = 0
    for start, end in url_spans(text):
        if link := parse_link(text[start:end]):
            yield from _bare_addresses(text, position, start)
            yield start, end, link
            position = end
    yield from _bare_addresses(text, position, len(text))


def _bare_addresses(text: str, position: int, limit: int) -> Iterator[tuple[int, int, Link]]:
    if text.find(".", position, limit) < 0:
        return
    for name in _dotted_name().finditer(text, position, limit):
        host = name["host"]
        if not host or name.start("host") < position:
            continue
        start, end = max(name.start(), position), name.end()
        if name["mailbox"] and host[-1].isalpha():
            pass  # It names a site whatever its suffix is, and has no path.
        elif _has_known_suffix(host):
            if rest := _AFTER_HOST.match(text, end, limit):
                end += len(rest[0].rstrip(CLOSING_PUNCTUATION))
        elif _has_known_suffix(shorter := host.rpartition(".")[0]):  # "rival.com.pdf", or "at rival.com.Then"
            end -= len(host) - len(shorter)
        else:
            continue
        if link := parse_link(text[name.start("host") : end]):
            yield start, end, link
            position = end


def web_link(url: str) -> Link | None:
    """Parse a source's address if it is a web page. A local path, or a redirect with a hidden target, gives None."""
    if plain := _PLAIN_ADDRESS.fullmatch(url):
        host, path, tracking = plain.groups()
        if (host := _host_if_no_wrapper(host)) and not (tracking and is_wrapper(url)):
            return _new_link((host, path, ""))
    page = unwrapped(url) or ""
    link = parse_link(page)
    if link is None or page.strip().lower().startswith(("http://", "https://", "//", "www.")):
        return link
    return link if _has_known_suffix(link.host) and (link.path or not link.host.endswith(_FILE_ENDINGS)) else None


def _entry(entry: str) -> Link | None:
    address = re.sub(r"^(?:https?:)?(?://)?(?:\*?\.)?", "", entry.strip(), flags=re.IGNORECASE)
    return parse_link("//" + address.removesuffix("/*"))


def _is_within(link: Link, part: Link) -> bool:
    if not f"{link.path}/".casefold().startswith(f"{part.path}/".casefold()):
        return False
    return not part.query or set(part.query.split("&")) <= set(link.query.split("&"))


@lru_cache(maxsize=2**10)
def _query(query: str) -> str:
    return "&".join(sorted([unquote(part) for part in query.split("&") if part and not _TRACKING.match(part)]))


@lru_cache(maxsize=2**14)
def _host_if_no_wrapper(host: str) -> str:
    return "" if may_be_wrapper(host) else _host(host)


@lru_cache(maxsize=2**14)
def _host(host: str) -> str:
    host = host.lower().rstrip(".").replace(".m.wikipedia.org", ".wikipedia.org")
    if host.count(".") > 1:
        host = host.removeprefix("www.")
    if host.isascii() or len(host) > _LONGEST_HOST:
        return host
    try:
        return host.encode("idna").decode()
    except UnicodeError:
        return host


@lru_cache(maxsize=2**14)
def _has_known_suffix(host: str) -> bool:
    labels = host.lower().rsplit(".", 2)[-2:]  # Two, since `co.za` is listed and `za` is not.
    if len(labels) < 2:
        return False
    return labels[1] in _RESERVED_ENDINGS or bool(_suffixes().publicsuffix(".".join(labels), accept_unknown=False))


@cache
def _dotted_name() -> re.Pattern[str]:
    return re.compile(_DOTTED_NAME)  # Slow to compile, and most commands never need it.


@cache
def _suffixes() -> Any:
    from publicsuffixlist import PublicSuffixList  # Slow to load, and most reports never need it.

    return PublicSuffixList()
