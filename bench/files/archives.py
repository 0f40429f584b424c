"""Files of a run that have been gzipped, as they are when a repository keeps them."""

import gzip
import io
import os
import shutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from bench.errors import UserError

SUFFIX = ".gz"


def archive_of(path: Path) -> Path:
    return path.with_name(path.name + SUFFIX)


def as_stored(path: Path) -> Path:
    """The file, or else its archive. Where both are there the plain one counts, as only it is ever added to."""
    return archive_of(path) if not path.exists() and archive_of(path).exists() else path


@contextmanager
def reading(path: Path) -> Iterator[io.BufferedIOBase]:
    """The file's bytes, unpacked if it is an archive."""
    try:
        if path.suffix == SUFFIX and not path.stat().st_size:  # Python would take it for an archive of nothing.
            raise EOFError("it is empty")
        with gzip.open(path) if path.suffix == SUFFIX else path.open("rb") as file:
            yield file
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise UserError(
            f"{path} is a damaged archive ({error}). Restore it, or unpack what is left of it with `gzip -dc`."
        ) from None


def unpack_in_place(archive: Path) -> None:
    """The archive goes only once all that it held is safely on the disk."""
    draft = archive.with_name(f".{archive.stem}.tmp")
    try:
        with reading(archive) as packed, draft.open("wb") as file:
            shutil.copyfileobj(packed, file)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(archive.with_suffix(""))
    finally:
        draft.unlink(missing_ok=True)
    archive.unlink()
