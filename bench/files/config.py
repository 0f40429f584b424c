"""The user's askbench.yaml and .env, the cache's folder, and the default models."""

import io
import os
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from bench.files.schemas import validate
from bench.files.text import read_text
from bench.files.yamltext import YamlFile, read_yaml

# Reader and judge by default: those of the first vendor whose key is set.
DEFAULT_MODELS = {
    "openai": {"reader": "gpt-6-luna", "judge": "gpt-5.4-mini"},
    "anthropic": {"reader": "claude-haiku-5-5", "judge": "claude-sonnet-5-5"},
    "gemini": {"reader": "gemini-3.5-flash-lite", "judge": "gemini-3.8-flash"},
}
CONFIG, DOTENV = Path("askbench.yaml"), Path(".env")


def load_config(path: Path | None) -> YamlFile:
    """The user's own providers, servers and prices. Nothing else can name an endpoint, a function or a command."""
    if path is None and not CONFIG.exists():
        return YamlFile(CONFIG, {}, {}, {})
    document = read_yaml(path or CONFIG, typed=True)
    document = replace(document, value={} if document.value is None else document.value)
    validate(document, "config")
    return document


def environment() -> dict[str, str]:
    """The process's variables, and those of .env where they have no value. The process itself is not changed."""
    return dotenv_values() | {name: value for name, value in os.environ.items() if value}


def getenv(name: str) -> str:
    return (os.environ.get(name) or dotenv_values().get(name, "")).strip()


def dotenv_values() -> dict[str, str]:
    return _read_dotenv(DOTENV.resolve(), DOTENV.stat().st_mtime_ns) if DOTENV.is_file() else {}


@lru_cache(1)
def _read_dotenv(path: Path, _changed_at: int) -> dict[str, str]:
    import dotenv

    values = dotenv.dotenv_values(stream=io.StringIO(read_text(path)), interpolate=False)
    return {name: value for name, value in values.items() if value}


def load_dotenv() -> None:
    os.environ.update(environment())


def cache_dir() -> Path:
    if moved := getenv("ASKBENCH_CACHE_DIR"):
        return Path(moved).expanduser()
    import platformdirs

    return platformdirs.user_cache_path("askbench", appauthor=False)
