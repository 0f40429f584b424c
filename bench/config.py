"""The user's askbench.yaml and .env, and the default models."""

import io
import os
from dataclasses import replace
from pathlib import Path

from bench.files.schemas import validate
from bench.files.text import read_text
from bench.files.yamltext import Document, read_yaml

# Reader and judge by default: those of the first vendor whose key is set.
DEFAULT_MODELS = {
    "openai": {"reader": "gpt-6-luna", "judge": "gpt-5.4-mini"},
    "anthropic": {"reader": "claude-haiku-5-5", "judge": "claude-sonnet-5-5"},
    "gemini": {"reader": "gemini-3.5-flash-lite", "judge": "gemini-3.8-flash"},
}
CONFIG = Path("askbench.yaml")


def load_config(path: Path | None) -> Document:
    """The user's own providers, servers and prices. Nothing else can define an endpoint or name a function."""
    if path is None and not CONFIG.exists():
        return Document(CONFIG, {}, {}, {})
    document = read_yaml(path or CONFIG, typed=True)
    document = replace(document, value={} if document.value is None else document.value)
    validate(document, "config")
    return document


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
