"""Suggesting the brands that nobody listed, from how the answers write them. It prefers a miss to a false alarm."""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from bench.text.common_words import is_everyday
from bench.text.links import Link
from bench.text.other_brands.sightings import LETTER, Reading, Role, read
from bench.text.other_brands.spellings import DOMAIN_ENDING, merged, name_key
from bench.text.other_brands.vocabulary import DATES, FIRST_NAMES, IN_PASSING, NOT_A_FIRM, PLACES, is_ordinary, plain
from bench.text.site_kinds import is_platform, usual_kind
from bench.text.visible import visible_text

_MOST_CHARACTERS = 2_500_000  # About 1,300 answers of 300 words, which take under two seconds.
# A question that compares or judges a name has it as a brand, unlike one that only has a place or a trade in it.
_RIVAL = re.compile(
    r"\b(?:(?i:alternatives? (?:to|for|à|a|zu)|vs\.?|versus|than|instead of|replace|switch(?:ing)? from)"
    r" (?:[A-Z][\w&.]* ?)+"
    r"|(?:[A-Z][\w&.]* ){1,3}(?i:alternatives?|vs|versus|competitors|reviews?|pricing)\b"
    r"|(?i:is|are) (?:[A-Z][\w&.]* ){1,3}(?i:any good|worth|legit|reliable|trustworthy|better|cheaper)\b)"
)
_WORD = re.compile(rf"{LETTER}+")
_COINED = re.compile(rf"[a-z][A-Z][a-z]|^\d+[A-Z][a-z]{{2}}|[a-z]{DOMAIN_ENDING}$| (?:Inc|Ltd|LLC|GmbH|AG)$")
_CITATION = re.compile(r"\((?:\[[^\[\]\n]*+\](?:\[\d++\]|\([^()\s]*+\))[,; ]*+)++\)")  # As in "([Some Blog][1])".
_POSSESSIVE = re.compile(r"['’]s$")
_NAMED_IN_PASSING = PLACES | DATES | IN_PASSING
_TECHNICAL = IN_PASSING - {"it", "us", "word", "ada", "mac", "safari", "java"}  # These also open the names of firms.

_Sightings = Counter[tuple[str, Role]]


class Found(NamedTuple):
    name: str
    spellings: tuple[str, ...]


@dataclass(slots=True)
class _Candidate:
    spellings: Counter[str] = field(default_factory=Counter)
    roles: Counter[Role] = field(default_factory=Counter)
    answers: set[int] = field(default_factory=set)
    is_only_in_german: bool = True

    @property
    def name(self) -> str:
        return max(sorted(self.spellings), key=self.spellings.__getitem__)


def find(
    answers: Sequence[str],
    *,
    is_known: Callable[[str], bool],
    questions: Sequence[str] = (),
    sites: Collection[str] = (),
    language: str = "",
) -> list[Found]:
    """List the likely brands in Markdown answers that `is_known` does not know, the most named first.

    `sites` are the registered sites that the answers cite. Of a very large run, a fixed sample is read.
    """
    texts = _sample(answers)
    readings = [read(text, language) for text in texts]
    lower = _lower_case_words(texts)
    is_known = cache(is_known)
    sightings = Counter(sighting for reading in readings for sighting in reading.sightings)
    names = _names(sightings, lower, is_known)
    candidates = _candidates(readings, sightings, names)

    known = {key for key, each in candidates.items() if any(map(is_known, each.spellings))}
    asked = {word for question in set(questions) for word in _WORD.findall(plain(_RIVAL.sub(" ", question)))}
    cited = {name_key(site.partition(".")[0]) for site in sites if usual_kind(Link(site, "", "")) in ("shop", "other")}
    people = {word for each in candidates.values() if _is_person(each) for word in (each.name, *each.name.split())}
    possible = {
        key: each
        for key, each in candidates.items()
        if key not in known and (key in cited or each.name not in people) and _may_be_brand(each, asked, key in cited)
    }
    brands = {key for key, each in possible.items() if _stands_alone(each, lower, key in cited)}
    keys = {phrase: name_key(name) for phrase, name in names.items()}
    groups = Counter(frozenset(map(keys.__getitem__, group)) for each in readings for group in each.groups)
    for _ in range(2):  # A brand that is found by its neighbours vouches for its own.
        brands |= _neighbours(groups, known | brands, possible, lower)
    return _merged([possible[key] for key in brands if len(possible[key].answers) > 1 or key in cited])


def _sample(answers: Sequence[str]) -> list[str]:
    """The visible text of as many answers as there is time for. Every second one might all be one engine's."""
    texts, length = [], 0
    for answer in random.Random(0).sample(answers, len(answers)):
        texts.append(visible_text(_CITATION.sub("", answer)))
        length += len(texts[-1])
        if length > _MOST_CHARACTERS:
            break
    return texts


def _lower_case_words(texts: Iterable[str]) -> Counter[str]:
    tokens: Counter[str] = Counter()
    for text in texts:
        tokens.update(text.split())
    words: Counter[str] = Counter()
    for token, count in tokens.items():
        if (word := token.strip(".,;:!?()\"'“”|")).islower():
            words[plain(word)] += count
    return words


def _names(sightings: _Sightings, lower: Counter[str], is_known: Callable[[str], bool]) -> dict[str, str]:
    """Map each phrase to the name in it: "Velmora" for "Velmora's", "Velmora Noir" or "Prefer Velmora"."""
    counts: Counter[str] = Counter()
    for (phrase, _), count in sightings.items():
        counts[phrase] += count
    alone = {_POSSESSIVE.sub("", phrase) for phrase in counts if 4 * sightings[phrase, "place"] < counts[phrase]}
    # A maker may never stand alone, but only before the names of its models.
    first_words = Counter(pair[0] for pair in {tuple(phrase.split()[:2]) for phrase in counts if " " in phrase})
    people = {phrase.split()[0] for phrase, role in sightings if role == "person"}
    makers = {word for word, count in first_words.items() if count > 2 and not lower[plain(word)]} - people

    @cache
    def is_name(part: str) -> bool:
        if part not in alone and part not in makers:
            return False
        if plain(part) in _NAMED_IN_PASSING or plain(part) in FIRST_NAMES:
            return False
        return not all(is_ordinary(word) or lower[plain(word)] > counts[part] / 2 for word in part.split())

    def name_in(phrase: str) -> str:
        words = phrase.split()
        starts = [_POSSESSIVE.sub("", " ".join(words[:end])) for end in range(1, len(words) + 1)]
        if known := next(filter(is_known, starts), None):
            return known
        if plain(starts[-1]) in _NAMED_IN_PASSING:
            return phrase
        start = next(filter(is_name, starts[:-1]), None)
        if start and not (is_everyday(start) and counts[start] < counts[phrase]):  # "Blue Kite" is not "Blue".
            return start
        rest = _POSSESSIVE.sub("", " ".join(words[1:]))
        if rest and not sightings[phrase, "head"] and (is_known(rest) or is_name(rest)):
            return rest
        return starts[-1] if starts[-1] in counts else phrase  # "Lowe's" keeps its ending.

    return {phrase: name_in(phrase) for phrase in counts}


def _candidates(readings: Sequence[Reading], sightings: _Sightings, names: Mapping[str, str]) -> dict[str, _Candidate]:
    candidates: defaultdict[str, _Candidate] = defaultdict(_Candidate)
    of_phrase = {phrase: candidates[name_key(name)] for phrase, name in names.items()}
    for (phrase, role), count in sightings.items():
        of_phrase[phrase].spellings[names[phrase]] += count
        # "The Velmora Plus plan" is an aside on a plan, and none on Velmora.
        is_of_product = role == "aside" and phrase.startswith(f"{names[phrase]} ")
        of_phrase[phrase].roles["none" if is_of_product else role] += count
    for number, reading in enumerate(readings):
        for phrase in dict(reading.sightings):
            of_phrase[phrase].answers.add(number)
            of_phrase[phrase].is_only_in_german &= reading.is_german
    return candidates


def _is_person(candidate: _Candidate) -> bool:
    if 10 * candidate.roles["person"] > candidate.roles.total():
        return not candidate.roles["head"] or 2 * candidate.roles["person"] >= candidate.roles.total()
    words = plain(candidate.name).split()
    return len(words) == 2 and words[0] in FIRST_NAMES and not candidate.roles["head"] and not is_ordinary(words[1])


def _may_be_brand(candidate: _Candidate, asked: set[str], is_cited: bool) -> bool:
    """Whether nothing marks it as a heading, a place, a person, a source or something else named in passing."""
    name, roles = candidate.name, candidate.roles
    whole = plain(_POSSESSIVE.sub("", name))
    words = whole.split()
    if len(whole) < 2 or whole in _NAMED_IN_PASSING or is_platform(name):
        return False
    is_offered = is_cited and roles["head"] and not all(map(is_ordinary, words))
    if asked.issuperset(_WORD.findall(whole) or [whole]) and not is_offered:
        return False
    if 2 * (roles["aside"] + roles["place"] + roles["noun"]) > roles.total() - roles["none"] / 2:
        return False
    if is_cited and len(words) > 1:
        return True
    if (words[-1] in NOT_A_FIRM or words[0] in NOT_A_FIRM or whole in FIRST_NAMES) and not roles["head"]:
        return False
    if re.split(r"[-\d ]", whole.replace(".", ""))[0].removesuffix("s") in _TECHNICAL:
        return False
    return is_cited or not all(is_ordinary(word) or word in _NAMED_IN_PASSING for word in words)


def _stands_alone(candidate: _Candidate, lower: Counter[str], is_cited: bool) -> bool:
    """Whether its own sightings show that it is a brand."""
    name, roles = candidate.name, candidate.roles
    in_lower_case = min(lower[plain(word)] for word in name.split() if word != "&")
    if is_cited:
        return roles["prose"] > 0 or in_lower_case < roles.total()
    if name.removesuffix("s").isupper():  # An acronym needs a site, or brands beside it.
        return False
    if _COINED.search(name):
        return roles.total() > roles["none"] or not name.islower()
    if in_lower_case:
        return roles["prose"] >= 2 and (" " in name or 2 * roles["prose"] >= in_lower_case)
    if candidate.is_only_in_german and roles["noun"]:
        return False
    in_prose = roles["prose"] + roles["subject"]
    return roles["prose"] > 0 and in_prose + min(roles["head"], 1) >= 2 and 20 * in_prose >= roles.total()


def _neighbours(
    groups: Counter[frozenset[str]], brands: set[str], possible: Mapping[str, _Candidate], lower: Counter[str]
) -> set[str]:
    """The candidates that stand in a list, column or series of brands."""
    beside_brands: Counter[str] = Counter()
    for group, count in groups.items():
        if not group.isdisjoint(brands):
            others = [key for key in group - brands if key in possible]
            if 3 * (len(group & brands) + len(others)) > 2 * len(group):
                beside_brands.update(dict.fromkeys(others, count))
    # In a large run, any common heading stands beside a brand once or twice.
    return {
        key
        for key, count in beside_brands.items()
        if 8 * count >= len(possible[key].answers) and _is_mostly_capitalised(possible[key], lower)
    }


def _is_mostly_capitalised(candidate: _Candidate, lower: Counter[str]) -> bool:
    if candidate.is_only_in_german and candidate.roles["noun"] and " " not in candidate.name:
        return False
    return lower[plain(candidate.name)] <= candidate.roles.total()


def _merged(brands: Sequence[_Candidate]) -> list[Found]:
    counts = {spelling: count for brand in brands for spelling, count in brand.spellings.items()}
    shown = merged(counts)
    spellings: defaultdict[str, list[str]] = defaultdict(list)
    answers: defaultdict[str, set[int]] = defaultdict(set)
    for brand in brands:
        for spelling in brand.spellings:
            spellings[shown[spelling]].append(spelling)
            answers[shown[spelling]] |= brand.answers
    ranked = sorted(spellings, key=lambda name: (-len(answers[name]), name))
    return [Found(name, tuple(sorted(spellings[name]))) for name in ranked]
