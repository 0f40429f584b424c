"""Wildcards in the names of runs and files. A Windows shell passes them on as they were typed."""

import glob
import os
from argparse import Action, ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from bench.errors import UserError

OFFICE_LOCK = "~$"  # Excel keeps ~$book.xlsx beside a book.xlsx that is open.


def matches(word: str) -> list[str]:
    """What * and ? stand for, in order. A word without them, or the name of something that exists, is itself."""
    pattern = os.path.expanduser(word)  # noqa: PTH111 (A Path would drop the slash that means "folders only".)
    if not {"*", "?"} & set(word) or os.path.lexists(pattern):
        return [word]
    found = glob.glob(pattern.replace("[", "[[]"))  # noqa: PTH207 (Path.glob takes no absolute pattern.)
    if not (names := sorted(name for name in found if not Path(name).name.startswith(OFFICE_LOCK))):
        raise UserError(f"Nothing matches {word}. Check the name and the folder.")
    return names


def one_path(word: str) -> Path:
    first, *others = matches(word)
    if others:
        raise UserError(f"{word} matches both {first} and {others[0]}, where only one can be used. Name that one.")
    return Path(first).expanduser()


class Paths(Action):
    """Stores every path that its words stand for."""

    def __call__(self, parser: ArgumentParser, namespace: Namespace, words: Any, option: str | None = None) -> None:
        setattr(namespace, self.dest, [Path(name).expanduser() for word in words for name in matches(word)])
