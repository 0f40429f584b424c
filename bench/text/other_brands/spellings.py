"""Telling which spellings are one brand."""

import re
from collections.abc import Mapping
from functools import lru_cache

from bench.text.folding import folded

LEGAL_FORM = (
    r"(?:inc|incorporated|ltd|limited|llc|llp|plc|corp|corporation|co|gmbh|ag|kg|se|s\.?a|sas|sarl|s\.?l|s\.?p\.?a"
    r"|s\.?r\.?l|b\.?v|n\.?v|pty|oy|ab|k\.?k)"
)
DOMAIN_ENDING = r"\.(?:com?\.[a-z]{2}|com|net|org|io|ai|co|app|dev|example|de|fr|es|it|nl|ch|at|uk|eu|jp|ca|us|so)"
_ENDINGS = re.compile(rf"(?:{DOMAIN_ENDING}/?)?(?:'s)?(?:,? (?:& |and )?(?!spa\b){LEGAL_FORM}\.?){{0,3}}(?:'s?)?$")
_OPENING = re.compile(r"^(?:https?://)?(?:www\.|the )?|株式会社|有限公司|[®™℠©]|\((?:r|tm)\)")
# Words that leave a brand the same brand. "Bank" or "Air" would make it another.
_SUFFIX_WORDS = """
    accounting advanced ai app apps basic business classic cloud company crm desktop edition enterprise essentials free
    group insurance lite mobile online payroll platform plus premium pro professional software standard starter suite
    technologies
"""
_SUFFIXES = frozenset(_SUFFIX_WORDS.split())
_AROUND_A_NAME = re.compile(r"^(?:get|try|use|join)?(\w{4,}?)(?:app|hq)?$")
_COMPARISON = re.compile(r"alternative|competitor|compar|similar|\b(?:vs|versus|best|top)\b", re.IGNORECASE)


@lru_cache(maxsize=2**16)
def name_key(name: str) -> str:
    """A key that is equal for spellings of one brand: "Quill Books", "QuillBooks Inc." and "quillbooks.com"."""
    plain = " ".join(folded(_OPENING.sub("", name.strip().casefold())).casefold().split())
    bare = _ENDINGS.sub("", plain, count=1)
    return re.sub(r" (?:and|und|et|y|\+) |[\s!-*,-/:-@\[-`{-~・·]", "", bare) or plain or name


def site_keys(site: str) -> set[str]:
    """The keys of the brands that a site may be named after: getquillbooks.com may be that of Quillbooks."""
    key = name_key(site.partition(".")[0])
    return {key, *_AROUND_A_NAME.findall(key)}


def page_keys(page: str) -> set[str]:
    """The keys of the brands whose own page this may be, on their site or as a profile on another."""
    host, *folders = page.partition("?")[0].split("/")
    named = [] if _COMPARISON.search(page) else [name_key(folder.lstrip("@")) for folder in folders]
    return {*named, *(key for label in host.split(".")[:-1] for key in site_keys(label))}


def merged(counts: Mapping[str, int]) -> dict[str, str]:
    """Map each spelling to the name to show, which is the commonest spelling of its brand.

    A name that only adds generic words to another, as "QuillBooks Online" does, is shown as that other.
    """
    shown: dict[str, str] = {}
    for spelling in sorted(counts, key=lambda each: (-counts[each], each.islower(), len(each), each)):
        shown.setdefault(name_key(spelling), spelling)
    parents: dict[str, str] = {}
    for spelling in sorted(counts):
        words = spelling.split()
        while len(words) > 1 and name_key(words.pop()) in _SUFFIXES:
            if (key := name_key(" ".join(words))) in shown:
                parents[name_key(spelling)] = key
    return {spelling: shown[parents.get(name_key(spelling), name_key(spelling))] for spelling in counts}
