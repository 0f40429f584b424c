"""Finding the JSON in a judge's reply, which may come fenced, after prose, or with a trailing comma."""

import json
import re

from bench.records import Json

_TRAILING_COMMA = re.compile(r'("(?:[^"\\]|\\.)*+"?)|,\s*+(?=[}\]])')
# Each try reads the rest of the reply. These keep one that is all braces from taking quadratic time.
MOST_TRIES, MOST_CHARS_READ = 200, 4_000_000


def last_object(reply: str) -> dict[str, Json] | None:
    """The last whole JSON object that is not inside another."""
    decoder = json.JSONDecoder(strict=False)
    found, start = None, reply.find("{")
    for _ in range(min(MOST_TRIES, 1 + MOST_CHARS_READ // (len(reply) + 1))):
        if start < 0:
            break
        rest = _TRAILING_COMMA.sub(lambda match: match[1] or "", reply[start:])
        try:
            found, end = decoder.raw_decode(rest)
        except (ValueError, RecursionError):
            end = 1
        reply, start = rest, rest.find("{", end)
    return found
