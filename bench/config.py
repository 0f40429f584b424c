"""The user's environment, and the defaults that depend on it."""

import io
import os
from pathlib import Path

from bench.files.text import read_text

# Reader and judge by default: those of the first vendor whose key is set.
DEFAULT_MODELS = {
    "openai": {"reader": "gpt-6-luna", "judge": "gpt-5.4-mini"},
}


def load_dotenv(path: Path = Path(".env")) -> None:
    """Add the file's variables to the environment. One that already has a value keeps it."""
    if not path.is_file():
        return
    from dotenv import dotenv_values

    for name, value in dotenv_values(stream=io.StringIO(read_text(path)), interpolate=False).items():
        if value and not os.environ.get(name):
            os.environ[name] = value


def cache_dir() -> Path:
    if moved := os.environ.get("ASKBENCH_CACHE_DIR"):
        return Path(moved).expanduser()
    import platformdirs

    return platformdirs.user_cache_path("askbench", appauthor=False)
