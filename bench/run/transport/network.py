"""Getting one usable reply: the vendor's pace, the deadline, and bounded retries."""

import itertools
import threading
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import TypeVar

from bench.errors import UserError
from bench.run.transport.accounts import Account
from bench.run.transport.exchange import Raw, Request
from bench.run.transport.faults import PASSING, Fault, Kind
from bench.run.transport.pacing import Pace, backoff, pause, retry_after
from bench.run.transport.sdk import SdkWire
from bench.run.transport.secrets import Secrets
from bench.run.transport.wire import RequestsWire, Wire, within

T = TypeVar("T")


@dataclass(frozen=True)
class Arrival:
    raw: Raw
    asked_at: float
    latency_ms: float | None


class Network:
    def __init__(self, accounts: Iterable[Account], retries: int, rpm: Mapping[str, float]) -> None:
        self.accounts = {account.vendor.name: account for account in accounts}
        self.secrets = Secrets(secret for account in self.accounts.values() for secret in account.secrets)
        self.stop = threading.Event()
        self._retries = retries
        self._paces = {name: Pace(rpm.get(name, account.vendor.per_minute)) for name, account in self.accounts.items()}
        self._wires: dict[str, Wire] = {}
        self._connecting = threading.Lock()

    def connect(self, vendor: str) -> Wire:
        """Call this ahead of a run, so that no library is imported while another call is being timed."""
        with self._connecting:
            if vendor not in self._wires:
                account = self.accounts[vendor]
                try:
                    self._wires[vendor] = SdkWire(account) if account.vendor.sdk else RequestsWire(account)
                except OSError as error:
                    raise UserError(
                        f"Cannot load the certificates ({error}). Check REQUESTS_CA_BUNDLE and SSL_CERT_FILE."
                    ) from None
            return self._wires[vendor]

    def fetch(self, vendor: str, request: Request, timeout: float, accept: Callable[[Arrival], T]) -> T:
        """Send until `accept` takes a reply. It too may raise a passing Fault, for trouble under status 200."""
        pace = self._paces[vendor]
        for attempt in itertools.count():
            pace.take_turn(self.stop)
            try:
                accepted = accept(self._attempt(vendor, request, timeout))
            except Fault as fault:
                wait = backoff(attempt) if fault.wait is None else fault.wait
                if fault.kind is Kind.RATE_LIMIT and not fault.fatal:
                    pace.slow_down(wait)
                if request.once and _may_have_started(fault):
                    fault.message += "; not sent again, as the vendor may have started it and will bill it"
                    raise
                if attempt >= self._retries or fault.kind not in PASSING or fault.fatal:
                    raise
                pause(wait, self.stop)
            else:
                pace.speed_up()
                return accepted
        raise AssertionError("unreachable")

    def _attempt(self, vendor: str, request: Request, timeout: float) -> Arrival:
        wire = self.connect(vendor)
        asked_at = time.time()
        raw, latency_ms = within(timeout, lambda: wire.exchange(request, timeout))
        raw = replace(raw, text=self.secrets.scrub_reply(raw.text))
        if fault := self.accounts[vendor].vendor.classify(raw):
            fault.status = raw.status
            fault.wait = retry_after(raw.headers) if fault.wait is None else fault.wait
            raise fault
        return Arrival(raw, asked_at, round(latency_ms, 3))


def _may_have_started(fault: Fault) -> bool:
    turned_away = fault.kind in (Kind.RATE_LIMIT, Kind.UNREACHABLE) or fault.status in (503, 529)
    return fault.kind in PASSING and not turned_away
