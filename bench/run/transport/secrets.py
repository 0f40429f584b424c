"""Keeps keys out of everything that is stored or shown. Vendors echo them, whole and in part."""

import re
from collections.abc import Iterable
from urllib.parse import quote, quote_plus

HIDDEN = "[key]"
PIECE = 8  # A run of this many characters of a key is a piece of it.
MESSAGE_CHARS = 400

_WORD = re.compile(r"[\w%+/=*….-]+")
_MASK = re.compile(r"\*{2,}|\.{3,}|…")


class Secrets:
    def __init__(self, keys: Iterable[str]) -> None:
        self._keys = {key for key in keys if key}
        spellings = {
            spelling
            for key in self._keys
            for spelling in (key, quote(key, safe=""), quote_plus(key), key.replace("/", r"\/"))
        }
        # Local servers take placeholders such as "ollama". Replacing those would damage answers.
        real = (key for key in spellings if len(key) >= (2 * PIECE if key.isalpha() else PIECE))
        self._whole = sorted(real, key=len, reverse=True)
        self._pieces = {key[at : at + PIECE] for key in spellings for at in range(len(key) - PIECE + 1)}

    def scrub_reply(self, text: str) -> str:
        for key in self._whole:
            text = text.replace(key, HIDDEN)
        return text

    def scrub_message(self, text: str) -> str:
        """An error's text on one short line, without even the ends of a key, as in sk-ab***yz."""
        line = " ".join(self.scrub_reply(text)[: 4 * MESSAGE_CHARS].split())
        line = _WORD.sub(lambda word: HIDDEN if self._betrays(word[0]) else word[0], line)
        return line if len(line) <= MESSAGE_CHARS else line[:MESSAGE_CHARS] + "…"

    def _betrays(self, word: str) -> bool:
        if any(word[at : at + PIECE] in self._pieces for at in range(len(word) - PIECE + 1)):
            return True
        ends = [end.strip(".") for end in _MASK.split(word)]
        masked = len(ends) > 1
        return any(
            end == key
            or ((masked or not end.isalpha()) and len(end) >= 4 and end in (key[: len(end)], key[-len(end) :]))
            for end in ends
            for key in self._keys
        )
