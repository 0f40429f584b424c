"""What came of asking for an address, and how its bytes are read as text."""

import codecs
import re
from dataclasses import dataclass

from bench.files.text import is_mostly_utf8
from bench.records import PageStatus, Setback

_CHARSET = re.compile(r"""charset\s*=\s*["']?([\w.:-]+)""", re.IGNORECASE)
_OWN_CHARSET = re.compile(r"""<(?:meta[^<>]+charset|\?xml[^<>]+encoding)\s*=\s*["']?([\w.:-]+)""", re.IGNORECASE)
# Browsers read these labels as their supersets, and so pages rely on it.
_SUPERSETS = {"iso8859-1": "cp1252", "ascii": "cp1252", "gb2312": "gb18030", "shift_jis": "cp932", "euc_kr": "cp949"}


class NoPage(Exception):
    """Why an address gave no page. It never leaves this package."""

    def __init__(self, reason: str, *, status: PageStatus = "unreadable", setback: Setback = "") -> None:
        super().__init__(reason)
        self.reason, self.status, self.setback = reason, status, setback


@dataclass(frozen=True, kw_only=True)
class Download:
    """An address's content, of any type. `ok` only says that it arrived: it may still be a login page."""

    status: PageStatus
    reason: str = ""
    final_url: str = ""
    content_type: str = ""  # The whole header.
    body: bytes = b""
    fetched_at: str = ""
    setback: Setback = ""

    @property
    def media_type(self) -> str:
        return self.content_type.partition(";")[0].strip().lower()

    @property
    def html(self) -> str:
        """The body as text. UTF-8 is tried before the declared charset, since many servers declare a wrong one."""
        if self.body.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            return self.body.decode("utf-16", "replace")
        if not self.body.isascii():  # ISO-2022-JP is all ASCII, and needs its label.
            try:
                return self.body.decode("utf-8-sig")
            except UnicodeDecodeError:
                pass
        for label in _CHARSET.findall(self.content_type) + _OWN_CHARSET.findall(self.body[:4096].decode("latin-1")):
            try:
                charset = codecs.lookup(label).name
                if b"\0" in self.body or not charset.startswith("utf-16"):
                    return self.body.decode(_SUPERSETS.get(charset, charset), "replace")
            except (LookupError, ValueError):
                continue
        return self.body.decode("utf-8-sig" if is_mostly_utf8(self.body) else "cp1252", "replace")
