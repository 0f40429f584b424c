"""Files that another program has open. Windows lets nobody else replace them, and sometimes not even read them."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from bench.files.output import File, write_output


def write_unless_locked(folder: Path, files: Iterable[File]) -> None:
    """A locked file is found while the new ones are still drafts, so the folder is never left half replaced."""

    def tried() -> Iterator[File]:
        for name, pieces in files:
            if (folder / name).is_file():
                (folder / name).open("r+b").close()
            yield name, pieces

    write_output(folder, tried())
