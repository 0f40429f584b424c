"""Storing, reading and checking a set's brand settings.

They are stored as they were typed and interpreted on every read, so that old runs are read in the same way as new ones.
"""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache

import msgspec

from bench.errors import UserError, warn
from bench.files.questions.drafts import fill_json
from bench.records import Json, QuestionSet
from bench.text.brands import Brand, Competitor
from bench.text.terms import Term

_LEGAL_FORM = re.compile(
    r"(?i:inc|incorporated|llc|llp|lp|ltd|limited|co|corp|corporation|plc|pllc|pc|gmbh|ag|kg|sa|sl|srl|sarl|spa|bv|nv"
    r"|ab|oy|as|sro|na|jr|sr|ltda|pbc|ооо|ао)\b"
)
_SEPARATOR = re.compile(r"(?:(?<!\d),|,(?!\d)|[;|\n，、；])\s*+(?:(?:and|or) )?|\s/\s")
_AND = re.compile(r" (?:&|and) ")
# What our template and answer-engine-benchmark's hold until they are filled in.
EXAMPLE_VALUES = {"your brand", "your-site.example", "example.com", "your category", "your audience", "your city"}


def stored_brand(questions: QuestionSet) -> Brand:
    """Return the brand as it was typed, with its vars unfilled."""
    return msgspec.convert(questions.settings.get("brand", {}), Brand)


def with_brand(questions: QuestionSet, brand: Brand) -> QuestionSet:
    others = {name: value for name, value in questions.settings.items() if name != "brand"}
    stored = {"brand": _as_json(brand)} if brand != Brand() else {}
    return replace(questions, settings=others | stored)


def has_brand(questions: QuestionSet) -> bool:
    brand = questions.settings.get("brand", {})
    return bool(brand.get("ours") or brand.get("brand_terms"))


def fill_brand(brand: Brand, vars: Mapping[str, str]) -> Brand:
    return msgspec.convert(fill_json(_as_json(brand), vars), Brand)


def _as_json(brand: Brand) -> Json:
    return json.loads(json.dumps(msgspec.to_builtins(brand)))  # msgspec alone would keep the tuples.


def example_vars(questions: QuestionSet) -> frozenset[str]:
    """Name the vars that nobody has filled in. Outside a set about a brand, example.com may well be meant."""
    vars = questions.vars if "brand" in questions.settings else {}
    return frozenset(name for name, value in vars.items() if value.strip().casefold() in EXAMPLE_VALUES)


def check_domains(questions: QuestionSet) -> None:
    """Refuse or warn of a domain that can match no address, since it would look as if it were never cited."""
    brand = fill_brand(stored_brand(questions), questions.vars)
    # A rival's domain is named by the rival's number, since the command may be anonymising.
    places = {domain: f"The domain '{domain}'" for domain in brand.ours}
    for number, rival in enumerate(brand.competitors, 1):
        places |= dict.fromkeys(rival.domains, f"A domain of competitor number {number}")
    for domain, place in places.items():
        host = re.split(r"[/?#]", re.sub(r"^(\w+:)?//", "", domain.strip()))[0]
        if re.search(r"[\s,;]", host) or re.search(r"[,;]\s|\s\S+\.\S", domain.strip()):
            raise UserError(f"'{domain}' is not one domain. Give several as a list, as in [acme.example, acme.test].")
        if not re.search(r"[.:{]|^localhost$", host):
            warn(f"{place} has no dot, so no cited address is likely to match it. Give it in full.")


def brand_of(questions: QuestionSet) -> Brand:
    """Return the brand with its vars filled in, and with any list that was typed as one text split into items."""
    return _interpreted(stored_brand(questions), tuple(questions.vars.items()))


@lru_cache(maxsize=64)  # A judge task asks for it with every answer.
def _interpreted(typed: Brand, vars: tuple[tuple[str, str], ...]) -> Brand:
    brand = fill_brand(typed, dict(vars))
    competitors = brand.competitors
    if len(competitors) == 1 and _is_bare(competitors[0]) and (names := _as_list(competitors[0].name))[1:]:
        competitors = tuple(Competitor(name, (Term(name),)) for name in names)
    return replace(
        brand,
        ignore=tuple(name for text in brand.ignore for name in dict.fromkeys([text, *_as_list(text)])),
        brand_terms=_terms(brand.brand_terms, brand.ours),
        stale_markers=_markers(brand.stale_markers),
        competitors=tuple(replace(rival, terms=_rival_terms(rival)) for rival in competitors),
    )


def brand_warnings(questions: QuestionSet) -> Iterator[str]:
    """Yield likely mistakes in the settings. They name rivals, so a command that anonymises must not show them."""
    typed, brand = fill_brand(stored_brand(questions), questions.vars), brand_of(questions)
    yield from _list_warnings("brand_terms", _texts(typed.brand_terms), _texts(brand.brand_terms), brand.ours)
    bare = [rival.name for rival in typed.competitors if _is_bare(rival)]
    yield from _list_warnings("competitors", bare, [rival.name for rival in brand.competitors], ())
    if len(typed.stale_markers) == 1:
        yield from _list_warnings("stale_markers", typed.stale_markers, brand.stale_markers, ())
    for rival in (rival for rival in typed.competitors if not _is_bare(rival)):
        terms = _texts(_rival_terms(rival))
        yield from _list_warnings(f"the terms of {rival.name}", _texts(rival.terms), terms, rival.domains)
    for name in dict.fromkeys(rival.name for rival in brand.competitors):
        terms = [term.term for rival in brand.competitors if rival.name == name for term in rival.terms]
        if not any(f" {_words(term)} " in f" {_words(name)} " or _letters(term) == _letters(name) for term in terms):
            yield (
                f"The terms of the competitor '{name}' leave out its name, so an answer that says only '{name}' does "
                "not count for it. Add the name to its terms, unless that is meant."
            )


def pieces(text: str) -> list[str]:
    """The items of a text that may be a list. A legal form stays with its name, as in "Acme, Inc."."""
    found: list[str] = []
    for piece in filter(None, map(str.strip, _SEPARATOR.split(text))):
        if found and _is_legal_form(piece):
            found[-1] += f", {piece}"
        else:
            found.append(piece)
    return found


def _is_legal_form(text: str) -> bool:
    words = re.split(r"[\s&]+", re.sub(r"(?<=\b\w)\. (?=\w\b)|\.", "", text))
    return all(_LEGAL_FORM.fullmatch(word) for word in words)


def _as_list(text: str) -> list[str]:
    """Split a text into names, unless its last piece has an "and", as "Bed, Bath & Beyond" does."""
    found = pieces(text)
    return list(dict.fromkeys(found)) if found and not _AND.search(found[-1]) else [text]


def _terms(terms: tuple[Term, ...], domains: Sequence[str]) -> tuple[Term, ...]:
    """Split a lone term that is really a list. Several terms are left alone, since their writer knows the syntax."""
    if len(terms) != 1 or _is_spelled_by(terms[0].term, domains):
        return terms
    return tuple(replace(terms[0], term=name) for name in _as_list(terms[0].term))


def _rival_terms(rival: Competitor) -> tuple[Term, ...]:
    return rival.terms if _texts(rival.terms) == [rival.name] else _terms(rival.terms, rival.domains)


def _markers(markers: tuple[str, ...]) -> tuple[str, ...]:
    """Split a lone marker only if each piece has several words, since "based in Leeds, UK" is one claim."""
    if len(markers) == 1 and (found := pieces(markers[0])) and all(" " in piece for piece in found):
        return tuple(found)
    return markers


def _list_warnings(setting: str, typed: Sequence[str], read: Sequence[str], domains: Sequence[str]) -> Iterator[str]:
    for text in typed:
        others = [*domains, *(other for other in typed if other != text)]
        as_list = "[" + ", ".join(f'"{piece}"' for piece in pieces(text)) + "]"
        if typed[1:] and _is_legal_form(text) and text.endswith("."):
            yield f"In {setting}, '{text}' is a name of its own. Put quotes around a name that holds a comma."
        elif len(pieces(text)) < 2 or _is_spelled_by(text, others):
            continue
        elif text in read:
            yield f"In {setting}, '{text}' is read as one. If it is several, write a list, with one in each item."
        else:
            yield f"In {setting}, '{text}' is read as the list {as_list}. If it is one, also list it without commas."


def _is_spelled_by(name: str, others: Sequence[str]) -> bool:
    """Whether a domain or another term shows that a name with a comma is one name."""
    return any(_letters(name) in map(_letters, [other, *re.split("[./]", other)]) for other in others)


def _is_bare(rival: Competitor) -> bool:
    return rival == Competitor(rival.name, (Term(rival.name),))


def _texts(terms: Sequence[Term]) -> list[str]:
    return [term.term for term in terms]


def _words(text: str) -> str:
    return " ".join(re.findall(r"\w+", text.casefold()))


def _letters(text: str) -> str:
    return _words(text).replace(" ", "")
