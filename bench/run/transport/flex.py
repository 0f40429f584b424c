"""Calls at a vendor's flex tier, which costs half, is slower, and is sometimes out of capacity."""

import itertools
import math
import random
import re
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TypeVar

from bench.errors import warn
from bench.run.transport.exchange import FLEX, Raw, Request
from bench.run.transport.faults import FatalFault, Fault, Kind, NotSent
from bench.run.transport.network import Network, may_be_billed, pause

T = TypeVar("T")

FLEX_TIMEOUT = 15 * 60  # A call may queue at the vendor for this long.
PATIENCE = 60 * 60  # Seconds without any capacity, after which a model's work is left for a later run.
FIRST_PAUSE, LONGEST_PAUSE = 0.2, 60.0
# The account's own limits share status 429 with a lack of capacity. They hold for all of its calls, at any tier.
ACCOUNT_LIMIT = re.compile("rate limit|request too large|exceeded your current quota|quota exceeded", re.IGNORECASE)
ABOUT_THE_TIER = re.compile(r"service.?tier|\bflex\b", re.IGNORECASE)


@dataclass(frozen=True)
class FlexApi:
    """How one vendor offers the tier."""

    field: str  # Of the request's body.
    offered_for: Callable[[str], bool]  # From a model's name.
    tier_of: Callable[[Raw], str]  # The tier that a reply names.
    busy_statuses: tuple[int, ...]
    timeout_header: str = ""  # Tells the vendor how long it may keep a call in its queue.


class _NoCapacity(Exception):
    """This is no Fault, so it uses up no retry and does not slow the vendor's other calls."""

    def __init__(self, wait: float | None) -> None:
        self.wait = wait or 0


class _OutOfRetries(Exception):
    """The attempts that may have been billed, before and after waits for capacity, have used up the retries."""


class FlexTier:
    """One model's flex tier, shared by all the threads that call it."""

    def __init__(self, model: str, api: FlexApi) -> None:
        self._model, self._api = model, api
        self._deadline = math.inf  # Set by the first refusal since the last reply.
        self._given_up = False
        self._said: set[str] = set()
        self._lock = threading.Lock()

    def applied(self, request: Request, timeout: float) -> Request:
        header = {self._api.timeout_header: str(math.ceil(timeout))} if self._api.timeout_header else {}
        return replace(request, body={**request.body, self._api.field: FLEX}, headers={**request.headers, **header})

    def note_reply(self, raw: Raw) -> None:
        """A reply shows that there is capacity, and whether the vendor used the tier."""
        self._deadline = math.inf
        if self._api.tier_of(raw) != FLEX:
            self._warn_once(f"A reply of {self._model} does not name the flex tier. Such calls count at full price.")

    def retrying(self, network: Network, vendor: str, attempt: Callable[[], T], affords: Callable[[], bool]) -> T:
        """Retry faults as usual, and wait out a lack of capacity. If that lasts too long, raise NotSent."""
        maybe_billed: list[Fault] = []

        def at_the_tier() -> T:
            try:
                return attempt()
            except Fault as fault:
                self._raise_if_about_the_tier(fault)
                if may_be_billed(fault):
                    maybe_billed.append(fault)
                if len(maybe_billed) > network.retries:
                    raise _OutOfRetries from None
                raise

        for refusals in itertools.count():
            if self._given_up:
                break
            try:
                return network.retrying(vendor, at_the_tier, False, affords)
            except _OutOfRetries:
                raise maybe_billed[-1] from None
            except _NoCapacity as refusal:
                self._wait(max(refusal.wait, _growing_pause(refusals)), network.stop)
        raise NotSent(f"no flex capacity for {PATIENCE / 60:g} minutes. Run again later, or without --flex")

    def _raise_if_about_the_tier(self, fault: Fault) -> None:
        is_busy = fault.status in self._api.busy_statuses and fault.kind in (Kind.RATE_LIMIT, Kind.SERVER)
        if is_busy and not ACCOUNT_LIMIT.search(fault.message):
            raise _NoCapacity(fault.wait)
        if fault.kind in (Kind.REJECTED, Kind.BAD_KEY) and ABOUT_THE_TIER.search(fault.message):
            # It is said apart from the vendor's words, which are not shown for a protected set.
            self._warn_once(f"{self._model} refuses the flex tier. Run again without --flex, or with another model.")
            raise FatalFault(Kind.REJECTED, f"--flex was refused: {fault.message}")

    def _wait(self, seconds: float, stop: threading.Event) -> None:
        self._warn_once(
            f"{self._model} has no flex capacity just now. Waiting for up to {PATIENCE / 60:g} minutes, "
            "at no cost. Ctrl-C stops the run, and it can be resumed with or without --flex."
        )
        with self._lock:
            now = time.monotonic()
            self._deadline = min(self._deadline, now + PATIENCE)
            left = self._deadline - now
            self._given_up |= left <= 0
        pause(max(0, min(seconds, left)), stop)

    def _warn_once(self, text: str) -> None:
        with self._lock:
            if text not in self._said:
                self._said.add(text)
                warn(text)


def _growing_pause(refusals: int) -> float:
    return min(LONGEST_PAUSE, FIRST_PAUSE * 1.5 ** min(refusals, 30)) * random.SystemRandom().uniform(0.75, 1)
