"""Where the bundled templates and question sets are."""

from pathlib import Path


def bundled(folder: str) -> Path:
    """A wheel holds these folders inside the package; a checkout holds them beside it."""
    package = Path(__file__).resolve().parent
    return package / folder if (package / folder).is_dir() else package.parent / folder
