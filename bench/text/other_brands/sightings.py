"""The capitalised phrases of an answer, each with what its place and the words around it say of it."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from itertools import dropwhile
from typing import Literal, NamedTuple

from bench.text.folding import UNSPACED
from bench.text.other_brands.spellings import DOMAIN_ENDING
from bench.text.other_brands.vocabulary import OPENERS, is_ordinary, plain

# head: it heads a list item or fills a cell. prose: it has a capital in mid-sentence, or offers something.
# subject: it opens a statement. noun: it follows an article. aside: a source, a plan, an integration or a product.
Role = Literal["head", "prose", "subject", "noun", "aside", "place", "person", "none"]

LETTER = "[0-9A-Za-zÀ-ÖØ-öø-ɏ\u0300-\u052fḀ-ỿ]"  # Of the scripts that have capitals.
_CAPITALS = "".join(filter(str.isupper, map(chr, [*range(0x530), *range(0x1E00, 0x1F00)])))
_REST = rf"{LETTER}*+(?:(?:[&*'’]|-(?![a-z])|\.(?=[a-z]{{2}}|[A-Z]\b)){LETTER}++)*+\+?"
_NEXT_WORD = rf" (?:(?:&|\+|of|de|du|la|de la|del|di|van) |d['’]|[a-z])?[{_CAPITALS}]{_REST}| (?:24|360|365)\b"
# The search skips to a capital or a dot, which is far quicker than to try each word. `_PREFIX` then adds what stands
# before it in "eBay", "1Password" or "monday.com".
_PHRASE = re.compile(
    rf"[{_CAPITALS}.](?:(?<!\.){_REST}|(?<=[a-z]\.){DOMAIN_ENDING[2:]}(?![\w/]))(?:{_NEXT_WORD}){{0,7}}+"
)
_LONGEST_PHRASE = 100
_PREFIX = re.compile(rf"(?:{LETTER}|[@.&])*$")
_IS_JOINED = re.compile(rf"(?<={LETTER})|(?<=[@&])")
_KATAKANA_HEAD = re.compile(r"[ァ-ヺ][ァ-ー]{2,}[\u4e00-\u9fff]{0,4}")

_MARKER = re.compile(r"\s*+(?:([-*+•]) )?[^\w|(]*+(\d{1,2}[.)] )?[^\w|(]*+")
_AFTER_HEAD = re.compile(r"[®™.]?\s*+(?:$|[:：(（|–—,]|- |[a-z]?\d)")
_LABEL = re.compile(r"(?:Best|Top|Runner|Budget|Meilleur|Mejor|Beste|Testsieger)[^:：]{0,50}[:：] ?")
_BETWEEN_PEERS = re.compile(
    r"[®™]?(?: \([^()]{0,40}\))?(?:,? (?:and|or|vs\.?|versus|und|oder|sowie|et|ou|y|o|e|en) (?:die |der )?"
    r"|, | ?/ ?|[、，やと和或与]|」[、やと]?「)"
)
_GERMAN = re.compile(r" (?:und|für|ist|mit|oder|nicht|eine|sind|bei|auch|pro Monat) |ung(?<=\w{8})(?:en)?\b")

# The patterns for what comes before a phrase are tried on its last few words, in lower case.
_ASIDE_BEFORE = re.compile(
    r"\b(?:according to|(?:reported|reviewed|rated|regulated|powered) by|(?:review|rating)s? (?:on|from|by)|notes? of"
    r"|(?:integrat|sync|connect|compatib|works)\w* (?:\w+ )?(?:with|to|avec|con)|payments via|available at|anbindung an"
    r"|integrations? (?:with|like|such as|including|for)|schnittstellen? zu[mr]?) (?:the )?$"
)
_LINKING_WORD = re.compile(r"(?:to|by|on|from|of|with|avec|con|via|at|an|like|as|including|for|zu[mr]?|the) ")
_WORD_BEFORE: dict[Role, re.Pattern[str]] = {
    "aside": re.compile(
        r"\W*(?:laut|selon|d'après|según|tarif|plan|formule|offre|forfait|paket|its"
        r"|(?:sources?|quelle|fuente|integrations?|notes|specs|buy):) "
    ),
    "person": re.compile(r"\W*(?:(?:dra?|mrs?|ms|prof)\.|(?:co-)?founder|ceo|perfumer|parfumeur|author|herr|frau) "),
    "place": re.compile(r"\W*(?:in|near|around|across|throughout|central|downtown|north|south|à|en|aus|nach) "),
}
_PERSON_BEFORE = ("founded by ", "created by ", "led by ", "written by ", "designed by ")
_ASIDE_AFTER = re.compile(
    r"(?:['’]s)? (?:plan|tier|edition|package|feature|module|add-on|integration|policy|said|says|reports|reported|rates"
    r"|ranks|ranked|rated|found|survey|study|by [A-Z])s?(?:\b|(?<=[A-Z]))|-[a-z]|によると|によれば|プラン|と(?:の)?連携"
)
_GERMAN_ARTICLE = re.compile(
    r"(?:(?:k?ein|ihr|sein|dies|jed|all|viel)e?[mnrs]?|im|zum|zur|am|pro|ohne|das"
    r"|\w{3,}(?:ig|lich|isch|t)e[mnrs]?|\d+) "
)
_OFFERS = re.compile(
    r"[®™]? (?:also )?(?:offers|provides|charges|costs|starts at|suits|sells|speciali[sz]es|focuses|stands out|excels"
    r"|bietet|kostet|punktet|überzeugt|eignet sich|richtet sich|propose|offre|coûte|ofrece|cuesta|destaca)\b"
)
_IS = re.compile(r" (?:is|has|est|es|tiene)\b")
_MID_SENTENCE = re.compile(rf"(?:[^\W\d]|[,;])[ ]$|^[(\"“«]$|\b[dl]['’]$|[{UNSPACED}、，「] ?$")
_UNSPACED = re.compile(rf" ?[{UNSPACED}]")
_LOWER_WORD = re.compile(rf"(?<!\S)[a-zà-ÿа-яα-ω]{{4}}|[{UNSPACED}]|\b(?:is|are|try|use)\b")


class Reading(NamedTuple):
    sightings: list[tuple[str, Role]]
    groups: list[list[str]]  # Phrases that stand side by side: in one list, column or series.
    is_german: bool


def read(text: str, language: str) -> Reading:
    """Read the visible text of an answer."""
    is_german = language.lower().startswith(("de", "german")) or len(_GERMAN.findall(text, 0, 600)) > 1
    reading = Reading([], [], is_german)
    lists: defaultdict[object, list[str]] = defaultdict(list)
    for place, piece in _pieces(text):
        head, sightings, series = _read_piece(piece, is_german)
        reading.sightings.extend(sightings)
        reading.groups.extend(series)
        if head:
            lists[place].append(head)
    reading.groups.extend(heads for heads in lists.values() if len(heads) > 1)
    return reading


def _pieces(text: str) -> Iterator[tuple[object, str]]:
    """Each line or table cell without its marker, after a value that it shares with its list or column."""
    block, in_table = 0, False
    for line in text.splitlines():
        if line.count("|") > 1:
            for column, cell in enumerate(line.strip(" |").split("|")):
                yield (block, column if in_table else "header"), cell.strip()
            in_table = True
        elif (marker := _MARKER.match(line)) and (rest := line[marker.end() :]):
            in_table = False
            if marker[1] and not marker[2]:
                yield (block, "bullet", marker.start(1)), rest
            else:
                block += 1
                yield "numbered" if marker[2] else ("line", len(rest) > 40), rest
        elif in_table:
            block, in_table = block + 1, False


@lru_cache(maxsize=2**12)  # Headings and cells recur.
def _read_piece(piece: str, is_german: bool) -> tuple[str | None, list[tuple[str, Role]], list[list[str]]]:
    """The phrase that heads a line or cell, its sightings, and its series such as "A, B and C"."""
    sightings: list[tuple[str, Role]] = []
    groups: list[list[str]] = []
    head = None
    label = _LABEL.match(piece)
    opening = label.end() if label else 0
    series: list[str] = []
    role: Role = "none"
    last = 0
    for match in _PHRASE.finditer(piece, opening):
        start, end = match.span()
        if start and piece[start - 1] != " " and _IS_JOINED.match(piece, start):
            start = _start_of_word(piece, start)
        phrase = _trimmed(piece[start:end])
        if not phrase:
            continue
        joint = _BETWEEN_PEERS.fullmatch(piece, last, start) if series else None
        continues = joint is not None and not (role == "place" and joint[0] == ", ")  # "In Leeds, Acme is best."
        if start == opening and _AFTER_HEAD.match(piece, end):
            head, role = phrase, "head"
        elif not (continues and role in ("aside", "place")):
            role = _role(piece, end - len(phrase), end, is_german)
        sightings.append((phrase, role))
        if not continues:
            series = []
        series.append(phrase)
        if len(series) == 2 and role not in ("aside", "place"):
            groups.append(series)
        last = end
    if (
        not head
        and not piece.isascii()
        and (kana := _KATAKANA_HEAD.match(piece))
        and _AFTER_HEAD.match(piece, kana.end())
    ):
        head = kana[0]
        sightings.append((head, "none"))
    return head, sightings, groups


def _start_of_word(piece: str, position: int) -> int:
    prefix = _PREFIX.search(piece, max(0, position - 30), position)
    return prefix.start() if prefix else position


@lru_cache(maxsize=2**16)
def _trimmed(phrase: str) -> str:
    """Drop the words that only open a sentence. Nothing is left of an e-mail address or a quantity such as 16GB."""
    if len(phrase) > _LONGEST_PHRASE or "@" in phrase or re.match(r"[\d.]+(?:[KMGT]B|[GM]?Hz|[KWVGP])\b|\.", phrase):
        return ""
    words = re.sub(r"^[LD]['’](?=[a-zé])\w+", "", phrase).split()
    if len(words) > 1 and words[0] in ("La", "Le", "El", "One", "First") and not is_ordinary(words[1]):
        return phrase
    return " ".join(dropwhile(lambda word: plain(word) in OPENERS, words))


def _role(piece: str, start: int, end: int, is_german: bool) -> Role:
    if _ASIDE_AFTER.match(piece, end):
        return "aside"
    before = piece[max(0, start - 32) : start].lower()
    word = before[before.rfind(" ", 0, -1) + 1 :]
    role, is_linking, is_mid_sentence = _after_word(word, is_german)
    if is_linking and _ASIDE_BEFORE.search(before):
        return "aside"
    if is_linking and before.endswith(_PERSON_BEFORE):
        return "person"
    if role:
        return role
    if _OFFERS.match(piece, end):
        return "prose"
    if is_german:
        return "subject" if word in ("bei ", "wie ") else "none"
    # In Title Case, a capital says nothing.
    if (is_mid_sentence and _LOWER_WORD.search(piece)) or _UNSPACED.match(piece, end):
        return "prose"
    return "subject" if _IS.match(piece, end) else "none"


@lru_cache(maxsize=2**15)
def _after_word(word: str, is_german: bool) -> tuple[Role | None, bool, bool]:
    """The role that a word gives the next phrase, whether earlier words matter, and whether a sentence is under way."""
    role = next((role for role, pattern in _WORD_BEFORE.items() if pattern.fullmatch(word)), None)
    if word in ("a ", "an ") or (is_german and _GERMAN_ARTICLE.fullmatch(word)):
        role = "noun"
    return role, bool(_LINKING_WORD.fullmatch(word)), bool(_MID_SENTENCE.search(word))
