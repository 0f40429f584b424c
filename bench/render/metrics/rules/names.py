"""Names and phrases that are said in part, in another order, or misspelt."""

import re
from collections.abc import Sequence
from itertools import pairwise

from bench.render.metrics.rules.passages import Passage
from bench.render.metrics.rules.text import SMALL_WORDS, stem, words

EXACT = re.compile(r"[IVX]{1,5}|New|North|South|East|West")
INITIALS = frozenset("IVX")  # Unless they end a name.
TITLES = frozenset({"president", "professor", "senator", "general", "king", "queen", "prince", "lord", "saint", "st"})
CAPITALISED_RUN = re.compile(r"[^\W\d_a-z][\w']*+(?:(?:(?<=\b\w)\.)?[ -][^\W\d_a-z][\w']*+)*+")


def says(item: Sequence[str], question: Passage, answer: Passage) -> bool:
    """Whether the answer has enough of an item's words, leaving aside those that the question gives away."""
    new = [word for word in item if stem(word) not in question.stems] or item
    found = [word for word in new if has(answer, word)]
    missing = [word for word in new if word not in found]
    if not found or any(is_exact(word) for word in missing if word not in INITIALS or word == item[-1]):
        return False
    if renumbers(item, answer):
        return False
    if new is item:
        return not missing
    if is_name(item):
        return names_in_part(item, found, missing, answer)
    if answer.stems <= {stem(word) for word in item} and len(found) >= len(missing):
        return True
    if any(word[0].isupper() for word in missing if len(found) < 2 or word != item[0]):
        return False
    # Half of a phrase will do if it is the more telling half: the last word, which names the thing, and the longer.
    is_telling = item[-1] in found and len("".join(found)) >= len("".join(missing))
    return len(found) > len(missing) or (len(found) == len(missing) and is_telling)


def renumbers(item: Sequence[str], answer: Passage) -> bool:
    """B6 is not B12, even where the question happens to hold a 12."""
    for word, number in pairwise(item):
        if number.isdigit() and not word.isdigit():
            said = {after for before, after in pairwise(answer.words) if before == word.casefold() and after.isdigit()}
            if said and number not in said:
                return True
    return False


def is_name(item: Sequence[str]) -> bool:
    return item[0][0].isupper() and item[-1][0].isupper()


def is_exact(word: str) -> bool:
    """Henry VII is not Henry VIII, nor Mexico New Mexico. Each character of an unspaced script is needed too."""
    return word[0].isdigit() or EXACT.fullmatch(word) is not None or (len(word) == 1 and not word.isascii())


def has(answer: Passage, word: str) -> bool:
    root = stem(word)
    if root[:3] not in answer.lower:
        return False
    if root in answer.stems:
        return True
    return len(root) >= 5 and root.isalpha() and any(alike(root, said) for said in answer.stems if said[:3] == root[:3])


def alike(one: str, other: str) -> bool:
    """Whether two long words differ by a slip of one letter, or by an ending."""
    short, long = sorted((one, other), key=len)
    if len(short) < 6:
        return False
    same = next((i for i, (a, b) in enumerate(zip(short, long, strict=False)) if a != b), len(short))
    if same == len(short):
        return len(long) - len(short) <= 4
    return long[same + 1 :] in (short[same:], short[same + 1 :])


def names_in_part(name: Sequence[str], found: list[str], missing: list[str], answer: Passage) -> bool:
    """A part stands for the name unless another name is built on it: Port Ellis is not Port Selwyn."""
    if len(found) * 2 < len(missing):
        return False
    if (name[0] in found or not missing) and (name[-1] in found or has(answer, name[-1])):
        return True
    if name[-1] in missing and len(found) < 2:  # Many people share a first name.
        return False
    mention = first_mention(found, len(name), answer)
    if not mention:
        return not missing or len(found) > 1
    if name[0] in missing and name[-1] in found and shortens(mention[0], name[0].casefold()):
        return True
    own = {stem(word) for word in name}
    return all(
        word in SMALL_WORDS or word in TITLES or stem(word) in own or any(shortens(word, m.casefold()) for m in missing)
        for word in mention
    )


def first_mention(found: list[str], length: int, answer: Passage) -> list[str]:
    """The first name in the answer that has one of the words. A bare answer is a name, whatever its case."""
    if len(answer.words) <= length:
        return answer.words
    marks = {stem(word) for word in found}
    runs = (words(run.casefold()) for run in CAPITALISED_RUN.findall(answer.text))
    return next((run for run in runs if not marks.isdisjoint(map(stem, run))), [])


def shortens(one: str, other: str) -> bool:
    """As an initial does, or Tim for Timothy."""
    return one.startswith(other) or other.startswith(one)


def abbreviates(item: Sequence[str], answer: Passage) -> bool:
    initials = "".join(word[0] for word in item)
    return len(item) >= 3 and initials.isupper() and initials in answer.text and initials.lower() in answer.words
