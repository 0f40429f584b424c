"""Words that are too many and too varied to hold in memory, such as all the pages that a large run cites."""

import marshal
import weakref
from collections.abc import Iterator, Sequence
from tempfile import SpooledTemporaryFile
from typing import Any

MOST_IN_MEMORY = 2**22  # Bytes. Only a large run gets a file at all.


class Spill:
    """A temporary file, which is removed when nothing refers to it any more."""

    def __init__(self) -> None:
        self._file = SpooledTemporaryFile(MOST_IN_MEMORY)  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._size, self._is_at_end = 0, True

    def add(self, words: tuple[str, ...]) -> "Spilled":
        if not self._is_at_end:  # A seek would write out the buffer.
            self._file.seek(self._size)
        spilled = Spilled(self, self._size, size := self._file.write(marshal.dumps(words)))
        self._size, self._is_at_end = self._size + size, True
        return spilled

    def read(self, offset: int, size: int) -> tuple[str, ...]:
        self._file.seek(offset)
        self._is_at_end = False
        words: tuple[str, ...] = marshal.loads(self._file.read(size))
        return words


class Spilled(Sequence[str]):
    """Some words of a spill, which are read again each time that they are used."""

    __slots__ = ("_offset", "_size", "_spill")

    def __init__(self, spill: Spill, offset: int, size: int) -> None:
        self._spill, self._offset, self._size = spill, offset, size

    def __iter__(self) -> Iterator[str]:
        return iter(self._spill.read(self._offset, self._size))

    def __getitem__(self, at: Any) -> Any:
        return tuple(iter(self))[at]

    def __len__(self) -> int:
        return len(self._spill.read(self._offset, self._size))
