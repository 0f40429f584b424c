"""Bytes to text, however the file was saved."""

from pathlib import Path

from bench.errors import UserError


def read_text(path: Path) -> str:
    try:
        return path.read_bytes().decode("utf-8-sig")
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}.") from None
