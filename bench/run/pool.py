"""Bounded threads in lanes. Each lane has its own, so a slow lane never holds up another."""

import threading
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable

Work = Callable[[], None]


class Pool:
    """Its threads are daemons, unlike concurrent.futures', so that Ctrl-C need not wait for a stalled vendor."""

    def __init__(self, stop: threading.Event) -> None:
        self._stop = stop
        self._waiting: defaultdict[Hashable, deque[Work]] = defaultdict(deque)
        self._threads: Counter[Hashable] = Counter()
        self._changed = threading.Condition()
        self._crash: BaseException | None = None

    def submit(self, lane: Hashable, width: int, work: Work) -> None:
        with self._changed:
            self._waiting[lane].append(work)
            if self._threads[lane] >= width:
                return
            self._threads[lane] += 1
        threading.Thread(target=self._serve, args=(lane,), daemon=True).start()

    def wait(self, seconds: float) -> bool:
        """Whether all work has ended within this time. What some work raised is raised here."""
        with self._changed:
            idle = self._changed.wait_for(lambda: not self._threads.total(), seconds)
        if idle and self._crash:
            raise self._crash
        return idle

    def _serve(self, lane: Hashable) -> None:
        while work := self._next(lane):
            try:
                work()
            except BaseException as error:
                if not self._stop.is_set():
                    self._crash = error
                    self._stop.set()

    def _next(self, lane: Hashable) -> Work | None:
        with self._changed:
            if self._waiting[lane] and not self._stop.is_set():
                return self._waiting[lane].popleft()
            self._threads[lane] -= 1
            self._changed.notify_all()
            return None
