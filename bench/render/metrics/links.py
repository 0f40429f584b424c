"""Addresses, reduced to what makes two of them the same page."""

import re
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote

_ADDRESS = re.compile(
    r"(?:https?:)?(?://)?(?:[^/\\?#@\s]*+@)*+([\w.-]+?\.[\w-]+)\.?(?::\d*)?(?=[/\\?#]|$)([^?#]*)(?:\?([^#]*))?",
    re.IGNORECASE,
)
_TRACKING = re.compile(r"(utm_\w*|gclid|fbclid|msclkid|srsltid|mc_[ce]id|igshid|_ga|_gl|ref_src)(=|$)", re.IGNORECASE)


class Link(NamedTuple):
    host: str
    path: str
    query: str

    @property
    def page(self) -> str:
        return self.host + self.path + (f"?{self.query}" if self.query else "")


@lru_cache(maxsize=2**14)
def parse_link(url: str) -> Link | None:
    """Without scheme, `www.`, port, fragment, tracking parameters or a last slash. None for what is no address."""
    found = _ADDRESS.match(url.strip()[:4000])
    if not found:
        return None
    host, path, query = found.groups("")
    kept = sorted(unquote(part) for part in query.split("&") if part and not _TRACKING.match(part))
    return Link(_host(host), unquote(path).rstrip("/"), "&".join(kept))


def page_of(url: str) -> str:
    """A local search's sources are paths, which stand for themselves."""
    link = parse_link(url)
    return link.page if link else url.strip()


def _host(host: str) -> str:
    host = host.lower().removeprefix("www.").replace(".m.wikipedia.org", ".wikipedia.org")
    try:
        return host if host.isascii() else host.encode("idna").decode()
    except UnicodeError:
        return host
