"""Bounded threads in lanes. Each lane has its own, so a slow lane never holds up another."""

import threading
from collections import deque
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field

Work = Callable[[], None]


@dataclass
class _Lane:
    width: int
    wake: threading.Condition
    waiting: deque[Work] = field(default_factory=deque)
    threads: int = 0
    idle: int = 0
    computing: int = 0  # Threads that are neither idle nor known to be waiting for a vendor.


class Pool:
    """A lane takes another thread only when all of its own wait for a vendor: more would just fight for the GIL.

    The threads are daemons, unlike concurrent.futures', so that Ctrl-C need not wait for a stalled vendor.
    """

    def __init__(self, stop: threading.Event) -> None:
        self._stop = stop
        self._lanes: dict[Hashable, _Lane] = {}
        self._lock = threading.Lock()
        self._ended = threading.Condition(self._lock)
        self._unfinished = self._running = 0
        self._crash: BaseException | None = None
        self._own = threading.local()

    def submit(self, name: Hashable, width: int, work: Work) -> None:
        with self._lock:
            if name not in self._lanes:
                self._lanes[name] = _Lane(width, threading.Condition(self._lock))
            self._lanes[name].waiting.append(work)
            self._unfinished += 1
            self._staff(self._lanes[name])

    def about_to_wait(self) -> None:
        """Work says this before it waits for a vendor, so that its lane goes on without it."""
        if lane := getattr(self._own, "computing_in", None):
            with self._lock:
                self._own.computing_in = None
                lane.computing -= 1
                self._staff(lane)

    def wait(self, seconds: float) -> bool:
        """Whether all work has ended within this time. What some work raised is raised here."""
        with self._lock:
            ended = self._ended.wait_for(self._has_ended, seconds)
        if ended and self._crash:
            raise self._crash
        return ended

    def close(self) -> None:
        """Start no more work, and let the idle threads go."""
        self._stop.set()
        with self._lock:
            for lane in self._lanes.values():
                lane.wake.notify_all()

    def _has_ended(self) -> bool:
        return not (self._running if self._stop.is_set() else self._unfinished)

    def _staff(self, lane: _Lane) -> None:
        if lane.computing or not lane.waiting:
            return
        if lane.idle:
            lane.idle, lane.computing = lane.idle - 1, 1
            lane.wake.notify()
        elif lane.threads < lane.width:
            lane.threads, lane.computing = lane.threads + 1, 1
            threading.Thread(target=self._serve, args=(lane,), daemon=True).start()

    def _serve(self, lane: _Lane) -> None:
        while work := self._next(lane):
            self._own.computing_in = lane
            try:
                work()
            except BaseException as error:
                if not self._stop.is_set():
                    self._crash = error
                    self._stop.set()
            with self._lock:
                lane.computing += self._own.computing_in is None
                self._unfinished, self._running = self._unfinished - 1, self._running - 1
                if self._has_ended():
                    self._ended.notify_all()

    def _next(self, lane: _Lane) -> Work | None:
        with self._lock:
            while not self._stop.is_set():
                if lane.waiting:
                    self._running += 1
                    return lane.waiting.popleft()
                lane.computing, lane.idle = lane.computing - 1, lane.idle + 1
                lane.wake.wait()
            return None
