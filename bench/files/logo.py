"""A picture, as an address that holds all of it."""

import base64
import re
from pathlib import Path

from bench.errors import UserError
from bench.files.limits import MEGABYTE
from bench.files.text import read_bytes

MOST_MEGABYTES = 5
SIGNATURES = {
    "png": rb"\x89PNG",
    "jpeg": rb"\xff\xd8\xff",
    "gif": rb"GIF8",
    "webp": rb"RIFF....WEBP",
    "svg+xml": rb"\W*<.*?<?svg[\s>]",
}


def data_address(path: Path) -> str:
    """An SVG that is shown through <img> can run no script and load nothing."""
    data = read_bytes(path)
    kind = next((kind for kind, start in SIGNATURES.items() if re.match(start, data[:4000], re.DOTALL)), None)
    if kind is None or len(data) > MOST_MEGABYTES * MEGABYTE:
        raise UserError(
            f"--logo needs a PNG, JPEG, GIF, WebP or SVG file of under {MOST_MEGABYTES} MB, and {path} is none."
        )
    return f"data:image/{kind};base64,{base64.b64encode(data).decode()}"
