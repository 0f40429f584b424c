"""The content-addressed store of paid replies. It never unpickles and never evicts."""

import json
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import diskcache

from bench.errors import UserError, warn

# Each thread has a connection of its own, and by default each would map and cache the whole database.
LEAN = {"sqlite_mmap_size": 0, "sqlite_cache_size": 32, "cull_limit": 0}


@dataclass(frozen=True)
class CachedReply:
    """A reply, and what it took to get it."""

    role: str  # provider, reader or judge
    call_id: str
    asked_at: float
    stored_at: float
    latency_ms: float | None
    cost_usd: float | None
    usage: dict[str, float]
    status: int
    text: str
    edition: int = 0  # The edition of our requests at the time when it was stored.


class _PlainDisk(diskcache.Disk):  # type: ignore[misc]
    """Text keys and byte values inside SQLite. The stock class unpickles whatever a row tells it to."""

    def put(self, key: str) -> tuple[str, bool]:
        return key, True

    def get(self, key: object, raw: bool) -> str:
        return key if raw and isinstance(key, str) else ""

    def store(self, value: bytes, read: bool, key: object = None) -> tuple[int, int, None, bytes]:
        return 0, diskcache.core.MODE_RAW, None, value

    def fetch(self, mode: int, filename: object, value: Any, read: bool) -> bytes | None:
        return value if mode == diskcache.core.MODE_RAW and isinstance(value, bytes) else None

    def remove(self, file_path: object) -> None:
        """We write no files, so a row that names one is not to be obeyed."""


class Store:
    def __init__(self, cache_dir: Path) -> None:
        self.folder = cache_dir / "calls"
        self._lock = threading.Lock()  # Quicker than letting SQLite make writers wait, or readers fight for the GIL.
        self._warned = False
        self._opened_at = time.time() - 0.01  # Surely before any cut-off that this command sets.
        with self._explained():
            self._cache = diskcache.Cache(str(self.folder), disk=_PlainDisk, eviction_policy="none", **LEAN)

    def get(self, key: str) -> CachedReply | None:
        with self._lock, self._explained():
            value = self._cache.get(key, retry=True)
        try:
            return CachedReply(**json.loads(value))
        except (TypeError, ValueError):
            return None

    def get_since(self, key: str, cutoff: float) -> CachedReply | None:
        """The reply under this key, unless it was stored before the cut-off."""
        entry = self.get(key)
        if entry and cutoff <= time.time() < entry.stored_at:  # The clock has been set back since it was stored.
            entry = replace(entry, stored_at=self._opened_at)
            self.put(key, entry)
        return entry if entry and entry.stored_at >= cutoff else None

    def put(self, key: str, entry: CachedReply) -> None:
        """A failure only warns, because the reply is paid for, and must still reach the answers file."""
        value = json.dumps(vars(entry)).encode()
        try:
            with self._lock, self._explained():
                self._cache.set(key, value, retry=True)
        except UserError as error:
            if not self._warned:
                self._warned = True
                warn(f"{error} Answers still go to the run folder.")

    def delete(self, key: str) -> None:
        with self._lock, self._explained():
            self._cache.delete(key, retry=True)

    def entries(self) -> Iterator[tuple[str, CachedReply]]:
        with self._explained():
            keys = list(self._cache)
        return ((key, entry) for key in keys if (entry := self.get(key)))

    def count_and_close(self) -> int:
        with self._explained(), self._cache:
            return len(self._cache)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (OSError, ValueError, sqlite3.Error, diskcache.Timeout) as error:
            raise UserError(
                f"The cache in {self.folder} cannot be used ({error}). "
                "Mend or move that folder, empty it with `askbench cache clear --all`, "
                "or set ASKBENCH_CACHE_DIR to another."
            ) from None
