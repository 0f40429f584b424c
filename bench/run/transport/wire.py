"""One HTTP exchange, with a deadline on the whole of it and a cap on the reply's size."""

import codecs
import json
import queue
import re
import threading
import time
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import cache
from typing import Any, TypeVar
from urllib.parse import urlsplit

from bench import __version__
from bench.files.config import dotenv_values, getenv
from bench.files.text import is_mostly_utf8
from bench.run.transport.accounts import Account
from bench.run.transport.exchange import Raw, Request
from bench.run.transport.faults import BadReply, Fault, Kind

T = TypeVar("T")

MAX_REPLY_BYTES = 32 * 2**20
CONNECT_SECONDS = 10
USER_AGENT = f"askbench/{__version__}"

Inbox = queue.SimpleQueue[tuple[Callable[[], Any], queue.SimpleQueue[Any]] | None]  # None ends the thread.
_idle_helpers: list[tuple[threading.Thread, Inbox]] = []  # Starting a thread would cost more than a call does.


def too_slow(timeout: float) -> Fault:
    return Fault(Kind.TIMEOUT, f"no complete reply within {timeout:g} s (see --timeout)")


def too_large() -> BadReply:
    return BadReply(f"the reply is larger than {MAX_REPLY_BYTES // 2**20} MB")


def within(timeout: float, work: Callable[[], T]) -> T:
    """Do `work` on a helper thread, and give up on it after `timeout` seconds.

    A socket's timeout bounds each read, so it never ends a slow name look-up or trickling headers.
    """
    try:
        thread, inbox = _idle_helpers.pop()
    except IndexError:
        inbox = queue.SimpleQueue()
        thread = threading.Thread(target=_help, args=(inbox,), daemon=True)
        thread.start()
    outcome: queue.SimpleQueue[tuple[T] | BaseException] = queue.SimpleQueue()
    inbox.put((work, outcome))
    try:
        result = outcome.get(timeout=timeout)
    except queue.Empty:
        inbox.put(None)  # The abandoned thread ends when its work does.
        raise too_slow(timeout) from None
    _idle_helpers.append((thread, inbox))
    if isinstance(result, BaseException):
        raise result
    return result[0]


def end_idle_helpers() -> None:
    with suppress(IndexError):
        while True:
            thread, inbox = _idle_helpers.pop()
            inbox.put(None)
            thread.join()


def _help(inbox: Inbox) -> None:
    for work, outcome in iter(inbox.get, None):
        try:
            outcome.put((work(),))
        except BaseException as error:
            outcome.put(error)


def receive(
    status: int, headers: Mapping[str, str], chunks: Iterable[bytes], started: float, timeout: float
) -> tuple[Raw, float]:
    """Read a reply, whatever its status, and give it with the milliseconds that it took."""
    body = bytearray()
    for chunk in chunks:
        body += chunk
        if len(body) > MAX_REPLY_BYTES:
            raise too_large()
        if time.perf_counter() - started > timeout:
            raise too_slow(timeout)
    latency_ms = (time.perf_counter() - started) * 1000
    lowered = {name.lower(): value for name, value in headers.items()}
    return Raw(status, _decoded(bytes(body), lowered.get("content-type", "")), lowered), latency_ms


def _decoded(body: bytes, content_type: str) -> str:
    """Unicode is tried before the declared charset, because many servers declare Latin-1 and send UTF-8."""
    try:
        return body.decode(json.detect_encoding(body))
    except UnicodeDecodeError:
        declared = re.search(r"charset\s*=\s*[\"']?([\w.:-]+)", content_type, re.IGNORECASE)
    likeliest = "utf-8-sig" if is_mostly_utf8(body) else "cp1252"
    try:
        charset = codecs.lookup(declared[1] if declared else likeliest).name
        return body.decode("cp1252" if charset in ("iso8859-1", "ascii") else charset, "replace")  # As browsers do.
    except (LookupError, UnicodeError):
        return body.decode(likeliest, "replace")


def as_parameter(value: object) -> str:
    """A value as text for a query string or a header, in JSON's spelling: true, and not True."""
    return value if isinstance(value, str) else json.dumps(value)


def ca_bundle() -> str | None:
    """The path of a company's own certificates, from any of the variables that HTTP libraries read."""
    names = ("REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "SSL_CERT_FILE", "SSL_CERT_DIR")
    return next(filter(None, map(getenv, names)), None)


def proxies_for(url: str) -> dict[str, str]:
    """The proxies for an address, by scheme. The process's variables win over .env, and .env over the system's."""
    from urllib import request

    from requests.utils import address_in_network, is_ipv4_address, is_valid_cidr, should_bypass_proxies

    if should_bypass_proxies(url, None):  # Given .env's no_proxy, this would write it into os.environ.
        return {}
    saved = {name[:-6].lower(): value for name, value in dotenv_values().items() if name.lower().endswith("_proxy")}
    proxies, parts = request.getproxies() | saved | request.getproxies_environment(), urlsplit(url)
    host, networks = parts.hostname or "", filter(is_valid_cidr, proxies.get("no", "").replace(" ", "").split(","))
    in_network = is_ipv4_address(host) and any(address_in_network(host, network) for network in networks)
    if in_network or request.proxy_bypass_environment(parts.netloc, proxies):  # type: ignore[attr-defined]
        return {parts.scheme: ""}  # Without an entry, requests would fall back on the process's proxy.
    return proxies


class RequestsWire:
    """Sends through requests without a Session, so there are no cookies, no redirects and no .netrc passwords."""

    def __init__(self, account: Account) -> None:
        from requests.adapters import HTTPAdapter

        self._account = account
        self._adapter = HTTPAdapter(pool_maxsize=1024)
        self._verify = ca_bundle() or True
        self._proxies_for = cache(proxies_for)  # Scanning the environment costs as much as the rest of a call.

    def close(self) -> None:
        self._adapter.close()

    def exchange(self, request: Request, timeout: float) -> tuple[Raw, float]:
        import requests
        import urllib3

        url = self._account.url(request.path)
        headers = {"User-Agent": USER_AGENT, "Accept": "application/json", "Accept-Encoding": "gzip, deflate"}
        headers |= {"Content-Type": "application/json"} if request.body is not None else {}
        headers |= {**request.headers, **self._account.headers}
        params = {name: as_parameter(value) for name, value in {**request.params, **self._account.params}.items()}
        body = None if request.body is None else json.dumps(request.body).encode()
        try:
            prepared = requests.Request(request.method, url, headers, data=body, params=params).prepare()
            proxies = self._proxies_for("/".join(url.split("/")[:3]))
            started = time.perf_counter()
            timeouts = (min(timeout, CONNECT_SECONDS), timeout)
            with self._adapter.send(prepared, True, timeouts, self._verify, proxies=proxies) as reply:
                chunks = iter(lambda: reply.raw.read1(2**16, decode_content=True), b"")
                return receive(reply.status_code, reply.headers, chunks, started, timeout)
        except (requests.ReadTimeout, urllib3.exceptions.ReadTimeoutError):
            raise too_slow(timeout) from None
        except (OSError, ValueError, urllib3.exceptions.HTTPError) as error:
            cause = error.args[0] if error.args else None
            if isinstance(cause, urllib3.exceptions.MaxRetryError):  # Raised only while connecting.
                raise Fault(Kind.UNREACHABLE, f"cannot connect: {cause.reason}") from None
            raise Fault(Kind.CONNECTION, f"the connection failed: {error}") from None
