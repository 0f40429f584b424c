"""One GET, to an address that the guard has passed. With no Session there is no cookie, .netrc or redirect."""

import socket
import time
from contextlib import closing
from typing import Any, NamedTuple

import requests
import urllib3
from requests.adapters import HTTPAdapter
from requests.utils import select_proxy
from urllib3.util.connection import create_connection

from bench.run.pages import guard
from bench.run.pages.download import NoPage
from bench.run.transport.wire import CONNECT_SECONDS, USER_AGENT, ca_bundle, proxies_for

MOST_BYTES = 10 * 2**20  # Once unpacked.
HEADERS = {"User-Agent": USER_AGENT, "Accept": "text/html,*/*;q=0.8", "Accept-Encoding": "gzip, deflate"}


class Reply(NamedTuple):
    code: int
    content_type: str
    location: str
    body: bytes  # Empty unless the status is a success.
    at: float


def too_slow() -> NoPage:
    return NoPage("no complete reply in time", setback="transient")


def get(address: str, seconds: float, *, public_only: bool) -> Reply:
    deadline, host, proxies = time.monotonic() + seconds, guard.origin_of(address)[0], proxies_for(address)
    if select_proxy(address, proxies):
        if public_only:
            guard.check_for_proxy(host)
        adapter = HTTPAdapter()
    else:
        adapter = _PinnedAdapter(guard.addresses_of(host, public_only=public_only))
    request, timeouts = requests.Request("GET", address, HEADERS).prepare(), (min(seconds, CONNECT_SECONDS), seconds)
    try:
        with closing(adapter), adapter.send(request, True, timeouts, ca_bundle() or True, proxies=proxies) as reply:
            body = _body(reply, deadline) if 200 <= reply.status_code < 300 else b""
    except (requests.Timeout, urllib3.exceptions.ReadTimeoutError):
        raise too_slow() from None
    except requests.exceptions.SSLError:
        raise NoPage("its certificate or TLS was not accepted", setback="transient") from None
    except requests.exceptions.ProxyError:
        raise NoPage("the proxy did not connect to it", setback="transient") from None
    except urllib3.exceptions.DecodeError:
        raise NoPage("its compression is damaged") from None
    except (OSError, ValueError, urllib3.exceptions.HTTPError):
        raise NoPage("the connection failed", setback="transient") from None
    location = reply.headers.get("Location", "").encode("latin-1").decode(errors="replace")  # It is sent as UTF-8.
    return Reply(reply.status_code, reply.headers.get("Content-Type", ""), location, body, time.time())


def _body(reply: requests.Response, deadline: float) -> bytes:
    length, body = reply.raw.length_remaining or 0, bytearray()
    while max(length, len(body)) <= MOST_BYTES:
        if not (chunk := reply.raw.read1(2**16, decode_content=True)):
            return bytes(body)
        if time.monotonic() > deadline:
            raise too_slow()
        body += chunk
    raise NoPage(f"too large: over {MOST_BYTES // 2**20} MB")


class _PinnedAdapter(HTTPAdapter):
    """Connects only to the given IP addresses. The Host header and the certificate still go by the host's name."""

    def __init__(self, addresses: list[str]) -> None:
        super().__init__()
        self._addresses = addresses

    def get_connection_with_tls_context(self, *args: Any, **options: Any) -> Any:
        pool: Any = super().get_connection_with_tls_context(*args, **options)
        addresses = self._addresses

        class Pinned(pool.ConnectionCls):  # type: ignore[misc]
            def _new_conn(self) -> socket.socket:
                for address in addresses[:-1]:
                    try:
                        return create_connection((address, self.port), self.timeout)
                    except OSError:
                        continue
                return create_connection((addresses[-1], self.port), self.timeout)

        pool.ConnectionCls = Pinned
        return pool
