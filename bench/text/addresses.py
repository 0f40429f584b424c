"""Finding the web addresses in a text, and the pages behind redirecting ones."""

import base64
import re
from collections.abc import Iterator
from urllib.parse import parse_qsl, unquote

from bench.text.folding import UNSPACED

Span = tuple[int, int]

_SCHEME = re.compile(r"://(?:(?<=(?ai:http)://)|(?<=(?ai:https)://))")
_WWW = re.compile(r"\.(?<=(?ai:www)\.)(?<![A-Za-z0-9.@-]....)")
_PATH_CHARACTER = r"""[^\s\0<>"`|\\*()\[\],;–—‘’“”«»…\u3000-\u3004\u3008-\u303f\uff01-\uff65\ue000-\uf8ff]"""
URL_PATH = rf"[/?#](?:{_PATH_CHARACTER}++|\((?:{_PATH_CHARACTER}|,)*+\)|[,;](?!(?i:https?://|www\.)))*+"
_URL_REST = re.compile(
    r"(?:[\w.:%-]*+@)?"
    r"(?:[A-Za-z0-9_.-]++"
    r"|(?<=[/.-])(?:\[[\w:.-]++\]|\{[\w-]++\}|<[\w-]++>)"  # IPv6, or a placeholder for the reader to fill.
    rf"|(?<=[/.])[{UNSPACED}]++|[^\W{UNSPACED}])++"  # Unspaced prose may follow a host without a break.
    rf"(?::\d++)?(?:{URL_PATH})?"
)
CLOSING_PUNCTUATION = ".,;:!?'_~"


def url_spans(text: str) -> Iterator[Span]:
    """Where the http(s) and www. addresses are, without the punctuation of the sentence around them."""
    # Two patterns, as each opens with a literal: one for both would be ten times slower to search for.
    marks = sorted(map(re.Match.span, [*(_SCHEME.finditer(text) if "/" in text else ()), *_WWW.finditer(text)]))
    position = 0
    for mark, after in marks:
        if mark >= position:
            position = after
            if rest := _URL_REST.match(text, position):
                start = mark - (3 if text[mark] == "." else 5 if text[mark - 1] in "sS" else 4)
                if length := len(rest[0].rstrip(CLOSING_PUNCTUATION)):
                    yield start, position + length
                position = rest.end()


_GOOGLE = r"google\.(?:com?\.)?[a-z]{2,3}"
_WRAPPER = re.compile(
    rf"""(?:(?:https?:)?//)?(?:[\w-]++\.){{0,3}}(?:
        {_GOOGLE}/(?:url|goto|aclk|imgres)/?\?
        | (?<=translate\.){_GOOGLE}/(?:translate|website)\?
        | (?<=news\.){_GOOGLE}/(?:rss/)?(?:articles|read)/
        | (?:{_GOOGLE}/amp/s|(?:cdn\.ampproject\.org|bing-amp\.com)/(?:[cvi]|wp)(?:/s)?)/(?P<amp>.+)
        | (?P<translated>[\w-]++)\.translate\.goog(?P<rest>[/?\#].*|$)
        | vertexaisearch\.cloud\.google\.com/grounding-api-redirect/
        | googleadservices\.com/pagead/aclk\?
        | bing\.com/(?:ck/a|aclick)\?
        | duckduckgo\.com/l/\?
        | r\.search\.yahoo\.com/
        | facebook\.com/l\.php\?
        | youtube\.com/redirect\?
        | linkedin\.com/(?:redir/redirect|safety/go)/?\?
        | safelinks\.protection\.outlook\.com/\?
    )
    | /(?:url|goto)\?  # As it stands in Google's own page.""",
    re.VERBOSE | re.IGNORECASE,
)
_TARGET = re.compile(r"[?&;](?:url|q|u|adurl|imgrefurl|uddg)=([^&#]+)|/RU=([^/]+)")
_PROXY_PARAMETER = re.compile(r"(?<=[?&])(?:_x_tr_\w+|amp_(?:js_v|gsa)|usqp)=[^&#]*&?")
_WEB_ADDRESS = re.compile(r"https?://[\w\[]", re.IGNORECASE)
_MOST_WRAPPERS = 5


def may_be_wrapper(url: str) -> bool:
    """A quick test that rules out most addresses. Of one with no query, the host alone tells."""
    return "?" in url or ".yahoo." in url or "goog" in url or "amp." in url or ".amp" in url


def is_wrapper(url: str) -> bool:
    return bool(_WRAPPER.match(url))


def unwrapped(url: str) -> str | None:
    """Return the page that a redirect address leads to, or any other address itself. None if the target is opaque."""
    if not may_be_wrapper(url):
        return url
    for _ in range(_MOST_WRAPPERS):
        if not (wrapper := _WRAPPER.match(url.strip())):
            return url
        if not (url := _proxied(wrapper) if wrapper["amp"] or wrapper["translated"] else _target(url)):
            break
    return None


def _proxied(wrapper: re.Match[str]) -> str:
    """The page that an AMP cache or Google Translate serves. Translate writes a dot as "-", and a hyphen as "--"."""
    if not (page := wrapper["amp"]):
        query = dict(parse_qsl(wrapper["rest"].partition("?")[2]))
        host = query.get("_x_tr_hp", "") + wrapper["translated"]  # The start of a long host is moved to the query.
        for mark, meant in (("1", ""), ("0", "xn----")):
            if mark in query.get("_x_tr_enc", "") and host.startswith(f"{mark}-"):
                host = meant + host[2:]
        page = re.sub(r"\b-\b", ".", host).replace("--", "-") + wrapper["rest"]
    return "https://" + _PROXY_PARAMETER.sub("", page).rstrip("?&")


def _target(wrapper: str) -> str:
    values = (_decoded(parameter or segment) for parameter, segment in _TARGET.findall(wrapper))
    return next(filter(_WEB_ADDRESS.match, values), "")


def _decoded(value: str) -> str:
    if not value.startswith("a1"):
        return unquote(value)
    try:  # Bing puts "a1" before the address in base64.
        return base64.urlsafe_b64decode(value[2:] + "==").decode()
    except ValueError:
        return ""
