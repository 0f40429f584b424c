"""Naming the user's files in what may be published."""

import os
from pathlib import Path


def publishable(path: Path) -> str:
    """A relative path below the working folder as it is, and any other by its name alone."""
    is_below = not path.anchor and ".." not in path.parts
    name = path.as_posix() if is_below else Path(os.path.abspath(path)).name  # noqa: PTH100 (It follows no link.)
    # A command would take these for an option, the home folder, SET=FILE or the default prompt.
    return f"./{name}" if name.startswith(("-", "~")) or "=" in name or name == "default" else name
