"""Gets one usable reply from a vendor: rate limiting, the deadline, bounded retries and polling."""

import itertools
import random
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Protocol, TypeVar

from bench.errors import UserError
from bench.run.transport.accounts import Account
from bench.run.transport.exchange import Raw, Request
from bench.run.transport.faults import TRANSIENT, Fault, Kind, NotSent
from bench.run.transport.mcp_call import MCP, missing_extra
from bench.run.transport.private import as_sent
from bench.run.transport.sdk import SdkWire
from bench.run.transport.wire import RequestsWire, end_idle_helpers, within
from bench.text.secrets import Secrets

T = TypeVar("T")

GATEWAY_TIMEOUTS, OVERLOADED = (504, 524), (503, 529)
FIRST_GAP, WIDEST_GAP = 0.1, 6.0  # Seconds between requests, once a vendor has reported a rate limit.


@dataclass(frozen=True)
class Arrival:
    raw: Raw
    asked_at: float
    latency_ms: float | None


class Wire(Protocol):
    def exchange(self, request: Request, timeout: float) -> tuple[Raw, float]:
        """The reply, and the milliseconds that it took."""

    def close(self) -> None: ...


class Pending(Exception):
    """The job is still running."""


class RateLimiter:
    """Spaces out one vendor's requests. A rate limit pauses all threads and widens the gap; a success narrows it."""

    def __init__(self, per_minute: float | None = None) -> None:
        self._least_gap = 60 / per_minute if per_minute else 0.0
        self._gap = 0.0
        self._next_turn = self._paused_until = 0.0
        self._lock = threading.Lock()

    def take_turn(self, stop: threading.Event) -> None:
        wait = 0.0
        while True:
            pause(wait, stop)
            with self._lock:
                now = time.monotonic()
                wait = max(self._next_turn, self._paused_until) - now
                if wait <= 0:
                    self._next_turn = now + max(self._gap, self._least_gap)
                    return

    def slow_down(self, wait: float) -> None:
        with self._lock:
            now = time.monotonic()
            if now >= self._paused_until:  # Refusals that arrive together widen the gap only once.
                self._gap = min(WIDEST_GAP, max(FIRST_GAP, self._gap * 1.5))
            self._paused_until = max(self._paused_until, now + wait)

    def speed_up(self) -> None:
        with self._lock:
            self._gap = self._gap * 0.9 if self._gap > 0.005 else 0.0


class Network:
    """The connections of one run. Its methods name a vendor by `Vendor.account`."""

    def __init__(self, accounts: Sequence[Account], retries: int, rpm: Mapping[str, float]) -> None:
        self.accounts = {account.vendor.account: account for account in accounts}
        self.secrets = Secrets(secret for account in accounts for secret in account.secrets)
        self.stop = threading.Event()
        self.retries = retries
        self.on_reply: Callable[[Request, Raw], None] = lambda request, raw: None  # Called on the caller's thread.
        vendors = (account.vendor for account in accounts)
        self._limiters = {each.account: RateLimiter(rpm.get(each.name, each.per_minute)) for each in vendors}
        self._wires: dict[str, Wire] = {}
        self._connecting = threading.Lock()

    def connect(self, vendor: str) -> Wire:
        """Call this ahead of a run, so that no library is imported while another call is being timed."""
        with self._connecting:
            if vendor not in self._wires:
                account = self.accounts[vendor]
                try:
                    self._wires[vendor] = self._new_wire(account)
                except OSError as error:
                    raise UserError(
                        f"Cannot load the certificates ({error}). Check REQUESTS_CA_BUNDLE and SSL_CERT_FILE."
                    ) from None
            return self._wires[vendor]

    def _new_wire(self, account: Account) -> Wire:
        if account.vendor.sdk != MCP:
            return SdkWire(account) if account.vendor.sdk else RequestsWire(account)
        try:
            from bench.run.transport.mcp_wire import McpWire
        except ImportError:
            raise missing_extra(account.vendor.name) from None
        return McpWire(account, self.stop)

    def close(self) -> None:
        """Close the idle connections, and end the idle threads and MCP servers. Call this when a run ends."""
        with self._connecting:
            while self._wires:
                self._wires.popitem()[1].close()
        end_idle_helpers()

    def retrying(self, vendor: str, attempt: Callable[[], T], once: bool, affords_another: Callable[[], bool]) -> T:
        """Retry transient faults. After an attempt that may have been billed, the budget must allow another."""
        limiter = self._limiters[vendor]
        for number in itertools.count():
            limiter.take_turn(self.stop)
            try:
                accepted = attempt()
            except Fault as fault:
                wait = _backoff(number) if fault.wait is None else fault.wait
                if fault.kind is Kind.RATE_LIMIT and not fault.fatal:
                    limiter.slow_down(wait)
                if once and may_be_billed(fault, once=True) and fault.kind in TRANSIENT:
                    fault.message += "; not sent again, as the vendor may have started it and will bill it"
                    raise
                if number >= self.retries or fault.kind not in TRANSIENT or fault.fatal:
                    raise
                if may_be_billed(fault) and not affords_another():
                    fault.message += "; not sent again, as it may have been billed and --max-cost allows no more"
                    raise
                pause(wait, self.stop)
            else:
                limiter.speed_up()
                return accepted
        raise AssertionError("unreachable")

    def polling(self, vendor: str, attempt: Callable[[], T], accepted_at: float, timeout: float) -> T:
        """Repeat the attempt for as long as it raises Pending, up to the timeout."""
        deadline = time.monotonic() + timeout
        while True:
            with suppress(Pending):
                return self.retrying(vendor, attempt, False, lambda: True)
            if (left := deadline - time.monotonic()) <= 0:
                raise Fault(Kind.TIMEOUT, f"the job is still running after {timeout:g} s; resume to collect it")
            # Poll often at first, so that a quick job is timed closely, and later every 10 s.
            pause(min(10, left, max(0.5, (time.time() - accepted_at) / 3)), self.stop)

    def exchange(self, vendor: str, request: Request, timeout: float) -> Arrival:
        """Send the request once. A reply that reports an error raises a Fault."""
        wire = self.connect(vendor)
        path, body, params, headers = as_sent([request.path, request.body, request.params, request.headers])
        filled = replace(request, path=path, body=body, params=params, headers=headers)
        asked_at = time.time()
        if self.accounts[vendor].vendor.sdk == MCP:  # It keeps its own deadlines, as a server may have to start first.
            raw, latency_ms = wire.exchange(filled, timeout)
        else:
            raw, latency_ms = within(timeout, lambda: wire.exchange(filled, timeout))
        raw = replace(raw, text=self.secrets.scrub_reply(raw.text))
        self.on_reply(request, raw)
        if fault := self.accounts[vendor].vendor.fault(raw):
            fault.status = raw.status
            fault.wait = raw.retry_after if fault.wait is None else fault.wait
            raise fault
        return Arrival(raw, asked_at, round(latency_ms, 3))


def may_be_billed(fault: Fault, *, once: bool = False) -> bool:
    """Whether the vendor may have done the work despite the fault. A costly job may survive a server's error."""
    if fault.kind is Kind.SERVER:
        return fault.status in GATEWAY_TIMEOUTS or (once and fault.status not in OVERLOADED)
    return fault.kind in (Kind.TIMEOUT, Kind.CONNECTION, Kind.BAD_REPLY)


def pause(seconds: float, stop: threading.Event) -> None:
    if stop.wait(seconds):
        raise NotSent("interrupted")


def _backoff(attempt: int) -> float:
    """The seconds before a retry, with jitter that leaves the caller's seeded `random` alone."""
    return min(30.0, 0.5 * 2.0 ** min(attempt, 10)) * random.SystemRandom().uniform(0.5, 1)
