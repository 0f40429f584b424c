"""When the next request may go: back-off for one call, and a pace shared by a vendor's threads."""

import math
import random
import threading
import time
from collections.abc import Callable, Mapping
from email.utils import parsedate_to_datetime

from bench.run.transport.faults import NotSent

FIRST_GAP, WIDEST_GAP = 0.1, 6.0  # Seconds between requests, once a vendor has said "too many".


def backoff(attempt: int) -> float:
    """Seconds before retry number `attempt`, from 0. The jitter keeps threads from returning together."""
    return min(30.0, 0.5 * 2.0 ** min(attempt, 10)) * random.uniform(0.5, 1)


def retry_after(headers: Mapping[str, str]) -> float | None:
    """The wait that a reply asks for: in milliseconds, in seconds or as a date."""
    readings: tuple[Callable[[], float], ...] = (
        lambda: float(headers["retry-after-ms"]) / 1000,
        lambda: float(headers["retry-after"]),
        lambda: parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time(),
    )
    for read in readings:
        try:
            seconds = read()
        except (KeyError, ValueError, OverflowError):
            continue
        if math.isfinite(seconds):
            return max(0.0, seconds)
    return None


def pause(seconds: float, stop: threading.Event) -> None:
    if stop.wait(seconds):
        raise NotSent("interrupted")


class Pace:
    """A rate limit pauses all of a vendor's threads and spaces them out; successes close the gap again."""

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
            if now >= self._paused_until:  # The refusals of one wave count once.
                self._gap = min(WIDEST_GAP, max(FIRST_GAP, self._gap * 1.5))
            self._paused_until = max(self._paused_until, now + wait)

    def speed_up(self) -> None:
        with self._lock:
            self._gap = self._gap * 0.9 if self._gap > 0.005 else 0.0
