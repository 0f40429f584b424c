"""A lock for each cache key, both among this process's threads and among all runs that share the cache."""

import os
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from weakref import WeakValueDictionary

from bench.run.transport.faults import NotSent
from bench.run.transport.network import pause

SECONDS_BETWEEN_TRIES = 0.05


class KeyLocks:
    """When two equal calls are made at once, the second waits and then finds the first one's reply in the cache."""

    def __init__(self, folder: Path, stop: threading.Event) -> None:
        self._folder, self._stop = folder, stop
        self._in_use: WeakValueDictionary[str, threading.Lock] = WeakValueDictionary()
        self._lock = threading.Lock()
        self.about_to_wait: Callable[[], None] = lambda: None  # Lets other work go on meanwhile.

    @contextmanager
    def among_threads(self, key: str) -> Iterator[None]:
        with self._lock:
            turn = self._in_use.setdefault(key, threading.Lock())
        if not turn.acquire(blocking=False):
            self.about_to_wait()
            turn.acquire()
        try:
            yield
        finally:
            turn.release()

    @contextmanager
    def among_runs(self, key: str, patience: float) -> Iterator[None]:
        """The system releases a file lock when its holder dies, so a waiting run then takes over."""
        path, deadline = self._folder / f"{key}.lock", time.monotonic() + patience
        try:
            if not self._folder.is_dir():
                self._folder.mkdir(exist_ok=True)
            while (handle := _try_to_lock(path)) is None:
                if time.monotonic() > deadline:
                    raise NotSent("another run that shares the cache is still making the same call")
                pause(SECONDS_BETWEEN_TRIES, self._stop)
        except OSError:  # A cache that cannot be locked cannot be written either, so there is nothing to wait for.
            handle = None
        try:
            yield
        finally:
            if handle is not None:
                with suppress(OSError):
                    path.unlink()
                os.close(handle)


def _try_to_lock(path: Path) -> int | None:
    """Open and lock the file, or give None if another run holds it. The filelock library is too slow for this."""
    handle = os.open(path, os.O_RDWR | os.O_CREAT, 0o666)
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(handle, msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
        if os.fstat(handle).st_nlink:  # Otherwise its last holder has just removed it.
            return handle
    except (BlockingIOError, PermissionError):
        pass
    except OSError:
        os.close(handle)
        raise
    os.close(handle)
    return None
