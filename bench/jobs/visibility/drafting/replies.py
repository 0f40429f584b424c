"""Reading what a model or a site wrote, leniently, as text that is safe in a question file and on a terminal."""

import json
import re
import unicodedata
from contextlib import suppress

from bench.records import Json

JOINERS = "\u200c\u200d"  # They are not printable, but Persian and the Indic scripts spell with them.
BRACES = str.maketrans("{}", "()")


def plain(value: Json, longest: int = 400) -> str:
    """Return the value as one line with no control character and no `{var}`. Anything else, or too long, gives ""."""
    if not isinstance(value, str):
        return ""
    kept = "".join(char for char in value if char.isprintable() or char.isspace() or char in JOINERS)
    text = unicodedata.normalize("NFC", " ".join(kept.split())).translate(BRACES)
    return text if len(text) <= longest and any(map(str.isalnum, text)) else ""


def field(found: Json, *names: str) -> Json:
    """Return the first of these fields that has a value, however its name is capitalised or spaced."""
    fields = {re.sub(r"[ -]", "_", key.lower()): found[key] for key in found} if isinstance(found, dict) else {}
    return next((fields[name] for name in names if fields.get(name)), None)


def items(value: Json, separator: str = r"[,;\n]") -> list[Json]:
    """Read a value as a list. A text is split, and a lone object is one item."""
    if isinstance(value, str):
        return re.split(separator, value)
    return value if isinstance(value, list) else [value] if value else []


def bare_list(reply: str) -> Json:
    """Return the JSON list that a reply holds in place of an object, or None."""
    with suppress(ValueError, RecursionError):
        return json.loads(reply[reply.index("[") : reply.rindex("]") + 1])
    return None
