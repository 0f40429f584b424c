"""An append-only JSONL file of records, read as a stream and read back by offset. It may be gzipped."""

import json
import math
import os
import re
import shutil
import tempfile
import threading
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from functools import cache
from itertools import islice
from pathlib import Path
from typing import BinaryIO, Generic, TypeVar, cast

import msgspec

from bench.errors import UserError, warn
from bench.files.output import replacing
from bench.files.runs import archives
from bench.records import Json
from bench.text.secrets import Secrets

T = TypeVar("T")

_decoder: Callable[..., Json] = cache(msgspec.json.Decoder)  # Making one takes as long as using it.


def encode(record: object, indent: int | None = None) -> bytes:
    """Write JSON in ASCII, so that a lone surrogate survives and no reader mistakes U+2028 for a line's end."""
    return json.dumps(msgspec.to_builtins(record), indent=indent).encode() + b"\n"


def decode(data: Json, kind: type[T]) -> T:
    """Raises ValueError for data that is not such a record. Fields that we do not know are passed over."""
    try:
        return msgspec.convert(data, kind)
    except msgspec.ValidationError:
        return msgspec.convert(_without_nulls(data), kind)  # Other programs write null for what they leave out.


def decode_line(line: bytes, kind: type[T]) -> T:
    try:
        return cast(T, _decoder(kind).decode(line))
    except ValueError:  # msgspec is quicker, but accepts no lone surrogate, byte-order mark or needless null.
        return decode(json.loads(line), kind)


def amount(value: Json) -> float | None:
    """Read a count, a price or a time from another tool's file. Gives None for a value that cannot be one."""
    return value if type(value) in (int, float) and 0 <= value < math.inf else None


def _without_nulls(data: Json) -> Json:
    if isinstance(data, dict):
        return {name: _without_nulls(value) for name, value in data.items() if value is not None}
    return list(map(_without_nulls, data)) if isinstance(data, list) else data


def first_records(path: Path) -> Iterator[dict[str, Json]]:
    """Yield the objects on a file's first five lines, which tell what wrote it even if one line is damaged."""
    with archives.reading(path) as file:
        for line in islice(file, 5):
            with suppress(ValueError, RecursionError):
                if isinstance(data := json.loads(line), dict):
                    yield data


class Log(Generic[T]):
    """A JSONL file of one kind of record. A subclass overrides `_decode` to read another tool's file."""

    def __init__(self, path: Path, kind: type[T], remedy: str = "Running again restores what it held.") -> None:
        self.path = path
        self.remedy = remedy  # It ends the warning about a damaged line.
        self.secrets: Secrets | None = None  # Keys that an older askbench let into the file. They are never read out.
        self._kind = kind
        self._warned: set[int] = set()
        self._readable: Path | None = None
        self._open: BinaryIO | None = None

    def exists(self) -> bool:
        return archives.as_stored(self.path).exists()

    def __iter__(self) -> Iterator[tuple[int, T]]:
        """Yield each record after its offset. A damaged line is skipped with a warning."""
        if not self.exists():
            return
        with self._plain().open("rb", buffering=2**20) as file:
            offset = 0
            for number, line in enumerate(file, 1):
                try:
                    if not line.isspace():
                        yield offset, self._parse(line)
                except ValueError:
                    self._warn_of(number, line)
                offset += len(line)

    def at(self, offset: int) -> T:
        return self._parse(self._line_at(offset))

    @contextmanager
    def kept_open(self) -> Iterator[None]:
        """Let one thread call `at` many times, without opening the file for each."""
        with self._plain().open("rb") if self.exists() else nullcontext() as self._open:
            try:
                yield
            finally:
                self._open = None

    def has_text(self, pattern: re.Pattern[bytes]) -> bool:
        """Search the lines as they are stored, which is far quicker than reading their records."""
        with self._plain().open("rb", buffering=2**20) if self.exists() else nullcontext(()) as lines:
            return any(map(pattern.search, lines))

    @contextmanager
    def appending(self) -> Iterator[Callable[[T], int]]:
        """A function that any thread may call to add a record. It returns the record's offset."""
        if (stored := archives.as_stored(self.path)) != self.path:
            archives.unpack_in_place(stored)
        self._readable = self.path
        lock = threading.Lock()
        with self.path.open("a+b", buffering=0) as file:
            self._mend_end(file)
            end = file.seek(0, os.SEEK_END)  # Nobody else writes, since the folder is locked.

            def append(record: T) -> int:
                nonlocal end
                line = encode(record)
                with lock:
                    self._write(file, line, end)
                    end += len(line)
                    return end - len(line)

            try:
                yield append
            finally:
                with lock:  # An interrupted run may still have a thread in the middle of a line.
                    os.fsync(file.fileno())
                    file.close()

    def remove_secrets(self) -> None:
        """Rewrite the file without its keys. Each line keeps its length, so that offsets stay valid."""
        if self.secrets and self.exists():
            with replacing(self.path) as clean, self._plain().open("rb") as file:
                for line in file:
                    record = line.rstrip(b"\n")
                    clean.write(self._scrubbed(record).ljust(len(record)) + line[len(record) :])
            archives.archive_of(self.path).unlink(missing_ok=True)
        self.secrets = None

    def _line_at(self, offset: int) -> bytes:
        if self._open:
            self._open.seek(offset)
            return self._open.readline()
        with self._plain().open("rb") as file:
            file.seek(offset)
            return file.readline()

    def _scrubbed(self, line: bytes) -> bytes:
        return self.secrets.scrub_reply(line.decode("latin-1")).encode("latin-1") if self.secrets else line

    def _plain(self) -> Path:
        """Return a file to seek in. An archive is unpacked once to a temporary file, since seeking in gzip is slow."""
        if self._readable is None:
            stored = archives.as_stored(self.path)
            self._readable = self._unpacked_copy(stored) if stored.suffix == archives.SUFFIX else stored
        return self._readable

    def _unpacked_copy(self, archive: Path) -> Path:
        handle, name = tempfile.mkstemp(prefix="askbench-")
        weakref.finalize(self, Path(name).unlink, missing_ok=True)
        with os.fdopen(handle, "wb") as copy, archives.reading(archive) as packed:
            shutil.copyfileobj(packed, copy)
        return Path(name)

    def _parse(self, line: bytes) -> T:
        try:
            return self._decode(self._scrubbed(line))
        except RecursionError:
            raise ValueError("nested too deeply") from None

    def _decode(self, line: bytes) -> T:
        return decode_line(line, self._kind)

    def _warn_of(self, number: int, line: bytes) -> None:
        if number not in self._warned:
            self._warned.add(number)
            state = "damaged" if line.endswith(b"\n") else "only half a line"
            warn(f"{self.path}:{number} is {state}, and is left out. {self.remedy}".strip())

    def _write(self, file: BinaryIO, line: bytes, end: int) -> None:
        try:
            while line:
                line = line[file.write(line) :]
        except OSError as error:
            file.truncate(end)
            raise UserError(f"Cannot write to {self.path}: {error.strerror}. Mend that, then run again.") from None

    def _mend_end(self, file: BinaryIO) -> None:
        """Drop half a last line, as a killed run leaves, or add the newline that a whole last line lacks."""
        start = file.seek(0, os.SEEK_END)
        while start:
            block = max(0, start - 2**16)
            file.seek(block)
            newline = file.read(start - block).rfind(b"\n")
            start = block + newline + 1
            if newline >= 0:
                break
        file.seek(start)
        if last := file.read():
            try:
                self._parse(last)
            except ValueError:
                file.truncate(start)
            else:
                self._write(file, b"\n", start + len(last))
