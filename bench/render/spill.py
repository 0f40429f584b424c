"""Facts that are too many and too varied to hold in memory, such as all the pages that a large run cites."""

import marshal
import weakref
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from tempfile import SpooledTemporaryFile

from bench.render.rows import Facts

MOST_IN_MEMORY = 2**22  # Bytes. Only a large run gets a file at all.
SIZE_BYTES = 4  # Each record starts with its size.


class Spill:
    """A temporary file, which is removed when nothing refers to it any more."""

    def __init__(self) -> None:
        self._file = SpooledTemporaryFile(MOST_IN_MEMORY)  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._end, self._is_at_end = 0, True

    def add(self, facts: dict[str, tuple[str, ...]]) -> int:
        """Give the offset to read them from."""
        if not self._is_at_end:  # A seek would write out the buffer.
            self._file.seek(self._end)
        offset, record = self._end, marshal.dumps(facts)
        self._end += self._file.write(len(record).to_bytes(SIZE_BYTES) + record)
        self._is_at_end = True
        return offset

    def read(self, offset: int) -> Facts:
        self._file.seek(offset)
        self._is_at_end = False
        facts: Facts = marshal.loads(self._file.read(int.from_bytes(self._file.read(SIZE_BYTES))))
        return facts


@dataclass(slots=True, eq=False)
class SpilledFacts(Mapping[str, Sequence[str]]):
    """One answer's facts. The bulky ones are read again each time that they are used."""

    held: Facts  # Other rows share it. A fact that has no words here has them in the spill.
    spill: Spill
    offset: int

    def __getitem__(self, name: str) -> Sequence[str]:
        return self.held[name] or self.spill.read(self.offset)[name]

    def __contains__(self, name: object) -> bool:
        return name in self.held

    def __iter__(self) -> Iterator[str]:
        return iter(self.held)

    def __len__(self) -> int:
        return len(self.held)
