"""Calls to an MCP server through the `mcp` package. It is async, so it runs on a thread of its own."""

import json
import logging
import math
import os
import re
import shutil
import sys
import threading
import time
from collections import deque
from concurrent.futures import CancelledError
from contextlib import AsyncExitStack, ExitStack, nullcontext
from contextvars import ContextVar
from pathlib import Path
from typing import Any

import anyio
import httpx2
from anyio.from_thread import BlockingPortal, start_blocking_portal
from mcp import Client, StdioServerParameters, stdio_client
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.exceptions import ConnectionClosedError, MCPError, SessionNotFoundError
from mcp.types import INTERNAL_ERROR, PARSE_ERROR, Implementation

from bench import __version__
from bench.errors import unknown
from bench.files.config import environment
from bench.records import digest
from bench.run.transport.accounts import Account
from bench.run.transport.exchange import Raw, Request
from bench.run.transport.faults import BadReply, FatalFault, Fault, Kind, NotSent
from bench.run.transport.mcp_call import ToolCall
from bench.run.transport.sdk import httpx_proxy, ssl_context
from bench.run.transport.wire import CONNECT_SECONDS, MAX_REPLY_BYTES, USER_AGENT, too_large, too_slow
from bench.text.secrets import Secrets

LEAST_START_SECONDS = 10  # A short timeout for searches must still let a server start.
STDERR_CHARS = 280  # What fits in an error's message.
STACK_TRACE = re.compile(r"\s|Traceback \(")
SUPERVISOR = [] if sys.platform == "win32" else [sys.executable, "-IS", str(Path(__file__).with_name("supervisor.py"))]
# Beside the few that the package passes on, such as PATH and HOME.
INHERITED = (
    *("HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "LANG", "LC_ALL", "TMPDIR"),
    *("REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "SSL_CERT_FILE", "SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS"),
)

# The package hides an HTTP error's status and headers, so each task collects the refusal of its last request here.
_refusal: ContextVar[list[Raw]] = ContextVar("refusal")

for _name in ("mcp", "client"):  # Without a handler, the package's tracebacks would be printed.
    logging.getLogger(_name).addHandler(logging.NullHandler())


class McpWire:
    """Starts a server for the first call, shares it among all calls, and replaces it when it dies or hangs.

    Any of the calls in flight may have killed it. These suspects are tried again one at a time, on a server of their
    own, so that only the guilty one fails again.
    """

    def __init__(self, account: Account, stop: threading.Event) -> None:
        self._account, self._stop = account, stop
        self._certificates = ssl_context() if account.base_url else None
        self._resources = ExitStack()
        self._portal: BlockingPortal | None = None
        self._servers: dict[bool, _Server] = {}  # By whether it is for suspects.
        self._suspects: set[str] = set()
        self._suspects_turn = threading.Lock()
        self._is_closed = False
        self._lock = threading.Lock()

    def exchange(self, request: Request, timeout: float) -> tuple[Raw, float]:
        assert isinstance(request, ToolCall)
        call = digest(request.body)
        is_suspect = call in self._suspects
        with self._suspects_turn if is_suspect else nullcontext():
            try:
                return self._send(self._borrow(request, timeout, is_suspect), request, timeout)
            except Fault as fault:
                if fault.kind is Kind.CONNECTION:
                    self._suspects.add(call)
                raise

    def _send(self, server: "_Server", request: ToolCall, timeout: float) -> tuple[Raw, float]:
        try:
            while not (self._stop.is_set() or server.has_started.wait(0.05)):
                pass
            self._require_running()
            if server.failure:
                raise server.failure
            return server.portal.call(server.call, request, timeout)
        except (CancelledError, RuntimeError):
            if not self._is_closed:
                raise
            raise NotSent("interrupted") from None
        finally:
            with self._lock:
                server.users -= 1
                server.end_if_spent()

    def close(self) -> None:
        """Abandon any calls, and wait until the servers have ended."""
        with self._lock, self._resources:
            self._is_closed = True
            if self._portal:
                self._portal.call(self._portal.stop, True)

    def _borrow(self, request: ToolCall, timeout: float, is_suspect: bool) -> "_Server":
        with self._lock:
            self._require_running()
            self._portal = self._portal or self._resources.enter_context(start_blocking_portal())
            if server := self._servers.get(is_suspect):
                server.end_if_spent()
            if server is None or server.is_retired:
                seconds = max(timeout, LEAST_START_SECONDS)
                server = _Server(self._portal, self._account, self._certificates, request, seconds)
            self._servers[is_suspect] = server
            server.users += 1
            return server

    def _require_running(self) -> None:
        if self._is_closed or self._stop.is_set():  # A Fault, so that the call is recorded as not billed.
            raise Fault(Kind.UNREACHABLE, "interrupted before the call was sent")


class _Server:
    """One life of a server: a process, or a session at an address."""

    def __init__(
        self, portal: BlockingPortal, account: Account, certificates: Any, request: ToolCall, start_seconds: float
    ) -> None:
        self.portal, self._account, self._certificates = portal, account, certificates
        self.has_started = threading.Event()  # Or has failed to.
        self.failure: Fault | None = None
        self.is_retired = False  # It gets no new calls. Those under way may be paid for, and are left to finish.
        self.users = 0
        self._stderr: deque[str] = deque(maxlen=3)
        self._has_exited = threading.Event()
        self._task = portal.start_task_soon(self._live, request, start_seconds)

    def end_if_spent(self) -> None:
        if self.is_retired and not self.users:
            self._task.cancel()

    async def call(self, request: ToolCall, timeout: float) -> tuple[Raw, float]:
        _refusal.set([])
        started = time.perf_counter()
        try:
            with anyio.fail_after(timeout):
                result = await self._client.call_tool(request.body["tool"], request.body["arguments"])
        except TimeoutError:
            self.is_retired = True
            raise too_slow(timeout) from None
        except Exception as error:
            raise await self._call_fault(error) from None
        latency_ms = (time.perf_counter() - started) * 1000
        text = json.dumps(result.model_dump(mode="json", by_alias=True, exclude_unset=True))
        if len(text) > MAX_REPLY_BYTES:
            raise too_large()
        return Raw(200, text), latency_ms

    async def _live(self, request: ToolCall, start_seconds: float) -> None:
        _refusal.set([])
        try:
            with anyio.fail_after(start_seconds) as scope:
                async with AsyncExitStack() as stack:
                    self._client = await (self._connect if request.path else self._spawn)(request, stack)
                    await self._require_tool(request.body["tool"])
                    scope.deadline = math.inf
                    self.has_started.set()
                    await anyio.sleep_forever()
        except Exception as error:
            if not self.has_started.is_set():
                self.failure = await self._start_fault(_first_cause(error), start_seconds)
        finally:
            self.is_retired = True
            self.has_started.set()

    async def _connect(self, request: ToolCall, stack: AsyncExitStack) -> Client:
        url = self._account.url(request.path)
        http = httpx2.AsyncClient(
            headers={"User-Agent": USER_AGENT, **request.headers},
            verify=self._certificates,
            proxy=httpx_proxy(url),
            trust_env=False,
            timeout=httpx2.Timeout(None, connect=CONNECT_SECONDS),
            limits=httpx2.Limits(max_connections=None),  # A wait for a connection would count as latency.
            event_hooks={"response": [_note_refusal]},
        )
        transport = streamable_http_client(
            str(httpx2.URL(url).copy_merge_params(request.params)),
            http_client=await stack.enter_async_context(http),
            max_sse_event_size=MAX_REPLY_BYTES,
            keep_open_on_network_error=True,
        )
        return await stack.enter_async_context(_client(transport))

    async def _spawn(self, request: ToolCall, stack: AsyncExitStack) -> Client:
        env = {name: value for name, value in environment().items() if name.upper() in INHERITED}
        env |= request.body["env"]
        program = request.body["command"][0]
        if not (shutil.which(program, path=env.get("PATH")) or (request.folder / program).is_file()):
            raise FatalFault(Kind.UNREACHABLE, f"cannot find the command '{program}'. Install it, or give its path")
        words = [*SUPERVISOR, *request.body["command"]]
        reading, writing = os.pipe()
        threading.Thread(target=self._follow_stderr, args=(reading,), daemon=True).start()
        with os.fdopen(writing, "w") as stderr:
            parameters = StdioServerParameters(command=words[0], args=words[1:], env=env, cwd=request.folder)
            return await stack.enter_async_context(_client(stdio_client(parameters, stderr)))

    def _follow_stderr(self, pipe: int) -> None:
        """Keep the last lines, apart from those of a stack trace. The pipe closes when the server ends."""
        with os.fdopen(pipe, encoding="utf-8", errors="replace") as stderr:
            for line in iter(lambda: stderr.readline(2**16), ""):
                if line.strip() and not STACK_TRACE.match(line):
                    self._stderr.append(line)
        self.is_retired = True
        self._has_exited.set()

    async def _require_tool(self, tool: str) -> None:
        names: list[str] = []
        cursor = None
        while tool not in names:
            page = await self._client.list_tools(cursor=cursor)
            names += [each.name for each in page.tools]
            if not (cursor := page.next_cursor) and tool not in names:
                raise FatalFault(Kind.REJECTED, str(unknown("tool", tool, names)))

    async def _start_fault(self, error: BaseException, seconds: float) -> Fault:
        """No tool was called, so the fault is never of a kind that may have been billed."""
        if isinstance(error, Fault):
            return error
        if fault := _http_fault():
            fault.kind = Kind.UNREACHABLE if fault.kind in (Kind.SERVER, Kind.TIMEOUT) else fault.kind
            return fault
        cause = f"no reply within {seconds:g} s (see --timeout)" if isinstance(error, TimeoutError) else _said(error)
        what = "cannot connect" if self._account.base_url else "the server did not start"
        return Fault(Kind.UNREACHABLE, f"{what}: {cause}{await self._last_words()}")

    async def _call_fault(self, error: Exception) -> Fault:
        if isinstance(error, ConnectionClosedError | SessionNotFoundError):
            self.is_retired = True
            unsent = SessionNotFoundError | httpx2.ConnectError | httpx2.ConnectTimeout | httpx2.ProxyError
            kind = Kind.UNREACHABLE if isinstance(error.__cause__ or error, unsent) else Kind.CONNECTION
            return Fault(kind, f"the server went away: {_said(error)}{await self._last_words()}")
        if fault := _http_fault():
            return fault
        if isinstance(error, MCPError) and error.code != PARSE_ERROR:
            kind = Kind.SERVER if error.code == INTERNAL_ERROR else Kind.REJECTED
            return Fault(kind, f"MCP error {error.code}: {error.message}")
        return BadReply(f"the reply is not a tool's result: {_said(error)}")

    async def _last_words(self) -> str:
        if self._account.base_url:
            return ""
        await anyio.to_thread.run_sync(self._has_exited.wait, 1)
        said = Secrets(self._account.secrets).scrub_reply(" ".join("".join(self._stderr.copy()).split()))
        printable = "".join(filter(str.isprintable, said))
        return f". Its stderr ends: {printable[-STDERR_CHARS:]}" if printable else ""


def _client(transport: Any) -> Client:
    """A result is not checked against the tool's schema, because it is paid for and may be readable all the same."""
    info = Implementation(name="askbench", version=__version__)
    return Client(transport, client_info=info, cache=None, validate_tool_results=False)


async def _note_refusal(response: httpx2.Response) -> None:
    if response.request.method == "POST":
        refusal = _refusal.get([])
        refusal.clear()
        if response.is_error:
            await response.aread()
            refusal.append(Raw(response.status_code, response.text, dict(response.headers)))


def _http_fault() -> Fault | None:
    for raw in _refusal.get():
        if fault := raw.usual_fault:
            fault.status, fault.wait = raw.status, raw.retry_after
            return fault
    return None


def _first_cause(error: BaseException) -> BaseException:
    return _first_cause(error.exceptions[0]) if isinstance(error, BaseExceptionGroup) else error


def _said(error: BaseException) -> str:
    cause = error.__cause__ or error
    return str(cause) or type(cause).__name__
