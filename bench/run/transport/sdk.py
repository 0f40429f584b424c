"""The same exchange through a vendor's SDK, which is imported only when a call needs it."""

import importlib
import json
import queue
import ssl
import time
from pathlib import Path
from typing import Any

from bench.run.transport.accounts import Account
from bench.run.transport.exchange import Raw, Request
from bench.run.transport.faults import Fault, Kind
from bench.run.transport.wire import CONNECT_SECONDS, ca_bundle, receive, too_slow

CLIENT_CLASSES = {"openai": "OpenAI", "anthropic": "Anthropic"}
PLAIN_HEADERS = {
    "host",
    "accept",
    "accept-encoding",
    "content-type",
    "content-length",
    "user-agent",
    "anthropic-version",
}


class SdkWire:
    def __init__(self, account: Account) -> None:
        self._account = account
        self._sdk = importlib.import_module(account.vendor.sdk)
        self._context = _ssl_context()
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

    def _new_client(self) -> Any:
        import httpx2

        hooks: Any = {"request": [self._strip] if self._account.vendor.own else [], "response": [_pass_as_success]}
        return getattr(self._sdk, CLIENT_CLASSES[self._account.vendor.sdk])(
            api_key=self._account.key or "none",  # Given none, an SDK goes looking for the vendor's.
            base_url=self._account.url(),
            max_retries=0,
            http_client=httpx2.Client(verify=self._context, follow_redirects=False, event_hooks=hooks),
        )

    def _strip(self, request: Any) -> None:
        """The SDKs add the vendor's organisation and custom headers from the environment, whoever they talk to."""
        for name in set(request.headers) - PLAIN_HEADERS:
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


def _pass_as_success(reply: Any) -> None:
    """An SDK reads the whole body of an error, however large or slow. Shown none, it leaves the reading to us."""
    reply.extensions["status"], reply.status_code = reply.status_code, 200


def _ssl_context() -> ssl.SSLContext:
    """One for all clients: it is most of what a client costs to build."""
    import httpx2

    bundle = ca_bundle()
    if bundle is None:
        return httpx2.create_ssl_context()
    if Path(bundle).is_dir():
        return ssl.create_default_context(capath=bundle)
    return ssl.create_default_context(cafile=bundle)
