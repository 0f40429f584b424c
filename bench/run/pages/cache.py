"""The replies of web servers, in a requests-cache database that all runs share."""

import math
import sqlite3
import threading
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from requests.structures import CaseInsensitiveDict
from requests_cache.backends.sqlite import SQLiteDict
from requests_cache.models.response import CachedResponse

from bench.errors import warn
from bench.run.pages.wire import Reply

FILE = "pages.sqlite"


class PageCache:
    """A CachedSession would read a body of any size, and keep cookies, so its storage is used by itself."""

    def __init__(self, cache_dir: Path) -> None:
        self._path = cache_dir / FILE
        self._table: Any = None
        self._lock = threading.Lock()
        self._warned = False

    def get(self, key: str) -> Reply | None:
        with self._tolerantly():
            if self._path.exists() and (found := self._open().get(key)) is not None:  # A 404 is falsy.
                headers, body = found.headers, zlib.decompress(found.content)
                return Reply(
                    found.status_code, headers["Content-Type"], headers["Location"], body, found.created_at.timestamp()
                )
        return None

    def put(self, key: str, reply: Reply) -> None:
        response = CachedResponse(
            status_code=reply.code,
            headers=CaseInsensitiveDict({"Content-Type": reply.content_type, "Location": reply.location}),
            content=zlib.compress(reply.body),
            created_at=datetime.fromtimestamp(reply.at, UTC),
        )
        with self._tolerantly():
            self._open()[key] = response

    def remove_older(self, before: float) -> int:
        """Gives the number removed. With no limit the files go, which also mends a damaged database."""
        keys = [key for key, reply in self.entries() if reply.at < before]
        if before == math.inf:
            if self._table is not None:
                self._table.close()
            for path in self._path.parent.glob(f"{FILE}*"):
                path.unlink(missing_ok=True)
        elif keys:
            with self._tolerantly():
                self._open().bulk_delete(keys)
        return len(keys)

    def entries(self) -> Iterator[tuple[str, Reply]]:
        keys = []
        with self._tolerantly():
            keys = list(self._open()) if self._path.exists() else []
        return ((key, reply) for key in keys if (reply := self.get(key)))

    def _open(self) -> Any:
        if self._table is None:
            self._table = SQLiteDict(self._path, "responses", serializer="json", wal=True)
        return self._table

    @contextmanager
    def _tolerantly(self) -> Iterator[None]:
        """Pages are free, so a cache that fails only costs time."""
        with self._lock:
            try:
                yield
            except (OSError, KeyError, sqlite3.Error, zlib.error) as error:
                if not self._warned:
                    self._warned = True
                    warn(f"{self._path} cannot be used ({error}). Empty it with `askbench cache clear --pages`.")
