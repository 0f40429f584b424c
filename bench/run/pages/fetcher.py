"""Follows an address to its page: through the guard, the cache, robots.txt and each host's pace."""

import math
import threading
import time
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import urljoin

from bench.records import FetchedPage, timestamp
from bench.run.pages import guard
from bench.run.pages.download import Download, NoPage
from bench.run.pages.reading import MOST_CHARS, read
from bench.run.transport.faults import Fault
from bench.run.transport.links import REDIRECTS
from bench.run.transport.network import pause
from bench.run.transport.wire import within

if TYPE_CHECKING:
    from protego import Protego

    from bench.run.pages.wire import Reply

AGENT = "askbench"  # Our name in robots.txt.
MAX_AGE = 24 * 3600.0
TIMEOUT = 20.0  # Seconds for a page with all its redirects. Waiting for a host's turn does not count.
MOST_REDIRECTS = 10
GAP, LONGEST_GAP = 0.5, 10.0  # Seconds between requests to one host. A Crawl-delay may widen it this far.
GONE, BLOCKED = (404, 410), (401, 402, 403, 451, 999)  # 999 is LinkedIn's.


@dataclass
class _Robots:
    """One site's robots.txt, which the first thread to need it reads."""

    lock: threading.Lock = field(default_factory=threading.Lock)
    rules: "Protego | None" = None
    failure: str = ""
    failed_at: float = -math.inf


class Fetcher:
    """Any thread may use it. `typed` are the user's own addresses, whose hosts and ports may be private.

    `max_age` and `timeout` are in seconds. Offline, it gives what the cache holds, of any age. Once `stop` is set, a
    fetch that would send a request raises NotSent.
    """

    def __init__(
        self,
        cache_dir: Path,
        *,
        typed: Iterable[str] = (),
        allow_private: bool = False,
        offline: bool = False,
        max_age: float = MAX_AGE,
        timeout: float = TIMEOUT,
        stop: threading.Event | None = None,
    ) -> None:
        from bench.run.pages.cache import PageCache  # It loads requests, which most commands do without.

        self._cache = PageCache(cache_dir)
        self._typed = guard.typed_origins([typed] if isinstance(typed, str) else typed)
        self._allow_private, self._offline, self._timeout = allow_private, offline, timeout
        self._cutoff = -math.inf if offline else time.time() - max_age
        self._stop = stop or threading.Event()
        self._lock = threading.Lock()
        self._robots: defaultdict[str, _Robots] = defaultdict(_Robots)
        self._last_turn: dict[str, float] = {}

    def fetch(self, url: str) -> FetchedPage:
        """The page's title and text, or why there is none."""
        found = self.download(url)
        page = partial(FetchedPage, url=url, final_url=found.final_url, fetched_at=found.fetched_at)
        if found.status != "ok":
            return page(status=found.status, reason=found.reason, setback=found.setback)
        try:
            title, text = within(TIMEOUT, lambda: read(found))
        except NoPage as failure:
            return page(status="unreadable", reason=failure.reason)
        except Exception:  # A stranger's file can make a parser raise anything, or take for ever.
            return page(status="unreadable", reason="its content could not be parsed")
        return page(status="ok", title=title, text=text[:MOST_CHARS], truncated=len(text) > MOST_CHARS)

    def download(self, url: str) -> Download:
        """The content as it came, for a caller that wants links, metadata, a sitemap or a feed."""
        return self._follow(url, obey_robots=True)

    def _follow(self, url: str, *, obey_robots: bool) -> Download:
        address, seconds_left = "", self._timeout
        try:
            for _ in range(MOST_REDIRECTS + 1):
                address = guard.web_address(url)
                if guard.has_password(url) and guard.origin_of(address) not in self._typed:
                    raise NoPage("the address holds a user name or password")
                reply, seconds = self._reply(address, seconds_left, obey_robots)
                if reply.code not in REDIRECTS or not reply.location:
                    return _downloaded(address, reply)
                url, seconds_left = _joined(address, reply.location), seconds_left - seconds
            raise NoPage(f"more than {MOST_REDIRECTS} redirects")
        except NoPage as failure:
            return _failed(address, failure, time.time())

    def _reply(self, address: str, seconds_left: float, obey_robots: bool) -> tuple["Reply", float]:
        """One reply, and the seconds that it took."""
        from bench.run.pages import wire

        host, port = guard.origin_of(address)
        public_only = not (self._allow_private or (host, port) in self._typed)
        if public_only and guard.looks_private(host):
            raise guard.refusal()
        # What was fetched with the guard off is never replayed with it on.
        key = f"{'public' if public_only else 'any'} {address}"
        if (cached := self._cache.get(key)) and cached.at >= self._cutoff:
            return cached, 0.0
        if self._offline:
            raise NoPage("not in the cache, and --offline fetches nothing", setback="offline")
        self._take_turn(host, self._crawl_delay(address) if obey_robots else 0.0)
        if seconds_left <= 0:
            raise wire.too_slow()
        started = time.monotonic()
        try:
            reply = within(seconds_left, lambda: wire.get(address, seconds_left, public_only=public_only))
        except Fault:
            raise wire.too_slow() from None
        except (OSError, ValueError):  # From the resolver, or the proxy's settings.
            raise NoPage("the connection failed", setback="transient") from None
        seconds = time.monotonic() - started
        if reply.code < 400 or reply.code in GONE:
            self._cache.put(key, reply)
        return reply, seconds

    def _crawl_delay(self, address: str) -> float:
        """The delay that robots.txt asks for. Raises NoPage if it forbids the address, or is out of reach for now."""
        from protego import Protego

        url, arrived = urljoin(address, "/robots.txt"), time.monotonic()
        with self._lock:
            robots = self._robots[url]
        with robots.lock:
            if robots.rules is None and robots.failed_at < arrived:  # Those who waited for a failure share it.
                found = self._follow(url, obey_robots=False)
                if found.setback == "transient":
                    robots.failure, robots.failed_at = f"{found.reason} (asking for robots.txt)", time.monotonic()
                else:
                    robots.rules = Protego.parse(found.html[: 2**19])  # RFC 9309 asks that 500 KiB be read.
            if robots.rules is None:
                raise NoPage(robots.failure, setback="transient")
            if not robots.rules.can_fetch(address, AGENT):
                raise NoPage("robots.txt forbids it")
            delay = robots.rules.crawl_delay(AGENT) or 0.0
        return min(delay, LONGEST_GAP) if delay > 0 else 0.0

    def _take_turn(self, host: str, crawl_delay: float) -> None:
        gap = max(crawl_delay, 0.0 if guard.is_loopback(host) else GAP)
        with self._lock:
            now = time.monotonic()
            turn = self._last_turn[host] = max(now, self._last_turn.get(host, -math.inf) + gap)
        pause(turn - now, self._stop)


def _joined(address: str, location: str) -> str:
    try:
        return urljoin(address, location)
    except ValueError:
        raise NoPage("it redirects to no valid address") from None


def _downloaded(address: str, reply: "Reply") -> Download:
    code = reply.code
    if 200 <= code < 300:
        at = timestamp(reply.at)
        return Download(status="ok", final_url=address, content_type=reply.content_type, body=reply.body, fetched_at=at)
    if code in GONE:
        failure = NoPage(f"HTTP {code}", status="dead")
    elif code in BLOCKED:
        failure = NoPage(f"blocked: HTTP {code}")
    else:
        failure = NoPage(f"HTTP {code}", setback="transient" if code in (408, 425, 429) or code >= 500 else "")
    return _failed(address, failure, reply.at)


def _failed(address: str, failure: NoPage, at: float) -> Download:
    return Download(
        status=failure.status,
        reason=failure.reason,
        setback=failure.setback,
        final_url=address,
        fetched_at=timestamp(at),
    )
