"""One HTTP exchange through a vendor's SDK, which is imported only when a call needs it."""

import importlib
import json
import queue
import re
import ssl
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from bench.files.config import getenv
from bench.run.transport.accounts import Account
from bench.run.transport.exchange import Raw, Request
from bench.run.transport.faults import Fault, Kind
from bench.run.transport.wire import CONNECT_SECONDS, ca_bundle, proxies_for, receive, too_slow

CLIENT_CLASSES = {"openai": "OpenAI", "anthropic": "Anthropic"}
PLAIN_HEADERS = re.compile("host|accept(-encoding)?|content-(type|length)|user-agent|anthropic-version")
OPENAI_HEADERS = {"OpenAI-Organization": "OPENAI_ORG_ID", "OpenAI-Project": "OPENAI_PROJECT_ID"}


class SdkWire:
    def __init__(self, account: Account) -> None:
        self._account = account
        self._sdk = importlib.import_module(account.vendor.sdk)
        self._context = ssl_context()
        self._proxy = httpx_proxy(account.url())
        # Threads that share a client queue for its connection pool, so each call borrows one of its own.
        self._idle: queue.SimpleQueue[Any] = queue.SimpleQueue()

    def exchange(self, request: Request, timeout: float) -> tuple[Raw, float]:
        try:
            client = self._idle.get_nowait()
        except queue.Empty:
            client = self._new_client()
        try:
            return self._post(client, request, timeout)
        finally:
            self._idle.put(client)

    def close(self) -> None:
        with suppress(queue.Empty):
            while True:
                self._idle.get_nowait().close()

    def _new_client(self) -> Any:
        import httpx2

        vendor = self._account.vendor
        is_sdk_vendor = vendor.account == vendor.sdk
        hooks: Any = {"request": [] if is_sdk_vendor else [self._strip], "response": [_pass_as_success]}
        return getattr(self._sdk, CLIENT_CLASSES[vendor.sdk])(
            api_key=self._account.key or "none",  # Without a key, an SDK would look for its own vendor's.
            base_url=self._account.url(),
            max_retries=0,
            default_headers=_configured_headers(vendor.sdk),
            http_client=httpx2.Client(verify=self._context, proxy=self._proxy, trust_env=False, event_hooks=hooks),
        )

    def _strip(self, request: Any) -> None:
        """Remove the organisation and custom headers, which an SDK sends to any server, and not just its vendor."""
        for name in [name for name in request.headers if not PLAIN_HEADERS.fullmatch(name)]:
            del request.headers[name]
        request.headers.update(self._account.headers)

    def _post(self, client: Any, request: Request, timeout: float) -> tuple[Raw, float]:
        import httpx2

        options = {"timeout": httpx2.Timeout(timeout, connect=min(timeout, CONNECT_SECONDS))}
        content = json.dumps(request.body).encode()  # The SDKs' own encoding fails on a lone surrogate.
        started = time.perf_counter()
        try:
            reply = client.post(request.path, content=content, cast_to=httpx2.Response, options=options, stream=True)
            try:
                return receive(reply.extensions["status"], reply.headers, reply.iter_bytes(), started, timeout)
            finally:
                reply.close()
        except (self._sdk.APIConnectionError, httpx2.HTTPError) as error:
            cause = error if isinstance(error, httpx2.HTTPError) else error.__cause__
            if isinstance(cause, httpx2.ConnectError | httpx2.ConnectTimeout | httpx2.ProxyError):
                raise Fault(Kind.UNREACHABLE, f"cannot connect: {cause}") from None
            if isinstance(cause, httpx2.TimeoutException):
                raise too_slow(timeout) from None
            raise Fault(Kind.CONNECTION, f"the connection failed: {cause}") from None


def _configured_headers(sdk: str) -> dict[str, str]:
    """The headers that an SDK takes from the process's variables. They are read here so that .env counts too."""
    lines = (line.partition(":") for line in getenv(f"{sdk.upper()}_CUSTOM_HEADERS").splitlines())
    named = {header: getenv(name) for header, name in OPENAI_HEADERS.items() if sdk == "openai" and getenv(name)}
    return named | {header.strip(): value.strip() for header, colon, value in lines if colon}


def _pass_as_success(reply: Any) -> None:
    """Hide an error status from the SDK, which would otherwise read the whole body, however large or slow."""
    reply.extensions["status"], reply.status_code = reply.status_code, 200


def httpx_proxy(url: str) -> str | None:
    """The proxy for an address. Unlike requests, httpx needs its scheme."""
    from requests.utils import select_proxy

    proxy = select_proxy(url, proxies_for(url))
    return f"http://{proxy}" if proxy and "://" not in proxy else proxy or None


def ssl_context() -> ssl.SSLContext:
    """All clients share one context, because building it is most of the cost of a client."""
    import httpx2

    bundle = ca_bundle()
    if bundle is None:
        return httpx2.create_ssl_context()
    if Path(bundle).is_dir():
        return ssl.create_default_context(capath=bundle)
    return ssl.create_default_context(cafile=bundle)
