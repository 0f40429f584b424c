"""Buyers' questions: what the writer is asked for, and which of its questions are kept."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import zip_longest

from bench.jobs.visibility.drafting.profile import Profile
from bench.jobs.visibility.drafting.replies import bare_list, field, items, plain
from bench.records import Json, Question
from bench.run.transport.faults import BadReply
from bench.tasks import TEXT, JudgeReply, strict_object
from bench.text.links import addresses_in
from bench.text.words import terms, words

UNBRANDED_PER_BRANDED = 4
MOST_IN_A_CALL = 60
SPARE = 1.2  # More are asked for than are needed, since some will be dropped.
SIMILAR = 0.8  # The share of their telling words that two questions have in common, if one repeats the other.
LONGEST = 300


@dataclass(frozen=True)
class QuestionKind:
    slice: str
    intents: Mapping[str, str]  # Each becomes a group. A question with an unknown intent goes to the first.

    @property
    def prompt(self) -> str:
        return f"write_{self.slice}"

    @property
    def schema(self) -> Json:
        question = strict_object(intent={**TEXT, "enum": list(self.intents)}, question=TEXT)
        return strict_object(questions={"type": "array", "items": question})


UNBRANDED = QuestionKind(
    "unbranded",
    {
        "discovery": "who offers this, and which are best",
        "problem": "a need or a trouble, and what to buy or whom to hire for it",
        "use_case": "which one suits a particular kind of buyer, or has a particular feature",
        "comparison": "how the options differ, and what to switch to",
        "price": "what is cheapest, or the best value on a budget",
    },
)
BRANDED = QuestionKind(
    "branded",
    {
        "brand": "what it offers, what it costs, and whom it suits",
        "trust": "its reviews, complaints, reliability and terms",
    },
)


def shares(count: int) -> tuple[int, int]:
    """Split a count into unbranded and branded questions."""
    branded = count // (UNBRANDED_PER_BRANDED + 1)
    return count - branded, branded


def batch_sizes(missing: int) -> list[int]:
    """List how many questions to ask for in each call."""
    asked = math.ceil(missing * SPARE)
    return [min(MOST_IN_A_CALL, asked - start) for start in range(0, asked, MOST_IN_A_CALL)]


def inputs(kind: QuestionKind, profile: Profile, missing: int, kept: Sequence[Question], batch: int) -> dict[str, str]:
    """Fill the prompt. The batch's number keeps the cache from replaying a reply that added nothing."""
    shown = {
        "category": profile.category,
        "audience": profile.audience or "anyone who buys this",
        "language": profile.language or "that of the category",
        "intents": "\n".join(f"- {name}: {meaning}" for name, meaning in kind.intents.items()),
        "count": str(batch_sizes(missing)[0]),
        "batch": str(batch),
        "written": "\n".join(question.text for question in kept),
    }
    return {**shown, "brand": profile.name} if kind is BRANDED else shown


def parse(kind: QuestionKind, reply: JudgeReply) -> list[Question]:
    by_intent = {name: found for name in kind.intents if (found := field(reply.json, name))}
    offered = field(reply.json, "questions") or by_intent or bare_list(reply)
    groups = offered.items() if isinstance(offered, dict) and "question" not in offered else [("", offered)]
    found = [question for intent, each in groups for question in _questions(kind, intent, each)]
    if not found:
        raise BadReply("the reply holds no questions")
    return found


def _questions(kind: QuestionKind, intent: str, offered: Json) -> Iterator[Question]:
    for each in items(offered, "\n"):
        written, group = (
            field(each, "question", "text") or each,
            "_".join(words(plain(field(each, "intent") or intent))),
        )
        has_blank = isinstance(written, str) and re.search(r"\{.*\}|\[.*\]|<\w.*>", written[:LONGEST])
        if (text := re.sub(r"^(\d{1,3}[.)]|[-*•]) ", "", plain(written, LONGEST))) and not has_blank:
            yield Question(id="", text=text, group=group if group in kind.intents else next(iter(kind.intents)))


def usable(
    kind: QuestionKind, profile: Profile, offered: Sequence[Question], kept: Sequence[Question]
) -> list[Question]:
    """Return the offered questions that are of this kind, name no rival or other site, and repeat no other."""
    matcher = profile.matcher
    # Most questions hold these words, so they do not tell one from another.
    common = _stems(words(f"{profile.name} {profile.category} {profile.audience}"))
    seen, found = [_stems(terms(question.text)) - common for question in kept], []
    for question in offered:
        text, telling = question.text, _stems(terms(question.text)) - common
        names_others = any(mention.rival for mention in matcher.brands.mentions(text)) or any(
            kind is UNBRANDED or not matcher.ours.covers(link) for _, _, link in addresses_in(text)
        )
        is_repeat = any(len(telling & other) >= SIMILAR * len(telling | other) for other in seen)
        if matcher.slices(text) == (kind.slice,) and not names_others and not is_repeat:
            seen.append(telling)
            found.append(question)
    return found


def _stems(some_words: Sequence[str]) -> set[str]:
    return {word.removesuffix("s") for word in some_words}


def spread(kind: QuestionKind, questions: Sequence[Question], count: int) -> list[Question]:
    """Choose at most `count`, taking from each intent in turn."""
    groups = [[question for question in questions if question.group == intent] for intent in kind.intents]
    return [question for turn in zip_longest(*groups) for question in turn if question][:count]
