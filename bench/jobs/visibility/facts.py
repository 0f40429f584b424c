"""The judge task `facts`, and its metric: what does an answer say of the brand that contradicts a confirmed fact?"""

from collections.abc import Iterator
from typing import NamedTuple

from bench.files.questions.brands import brand_of
from bench.jobs import links
from bench.jobs.visibility import metrics, pages
from bench.jobs.visibility.matching import brands_matcher
from bench.records import Json, QuestionSet
from bench.render.metric import RATE, Case, Fact, Metric, Remark
from bench.render.rows import Missing, Value
from bench.run.transport.faults import BadReply
from bench.tasks import TEXT, Judge, JudgeInput, Judgement, JudgeReply, JudgeTask, list_of, strict_object
from bench.text.links import cited_links, web_link
from bench.text.quotes import cited_for, stands_in
from bench.text.sentences import sentence_around
from bench.text.visible import visible_text
from bench.text.words import NUMBER

WRONG_REMARK = "wrong claim"
SCHEMA = strict_object(contradictions=list_of(strict_object(quote=TEXT, fact={"type": "integer"})))


class Claim(NamedTuple):
    about: str  # The fact that it contradicts, or the stale marker that it repeats.
    quote: str


def _lacks(questions: QuestionSet) -> str:
    brand = brand_of(questions)
    if not brand.facts:
        return "facts that are confirmed (set `confirmed: true`)" if brand.draft_facts else "facts"
    return "" if brand.brand_terms else "brand_terms"


def _numbered_facts(questions: QuestionSet) -> str:
    return "\n".join(f"{at}. {' '.join(fact.split())}" for at, fact in enumerate(brand_of(questions).facts, 1))


def _speaks_of_us(item: JudgeInput) -> bool:
    """An answer to a question that names the brand may call it only "it"."""
    brands = brands_matcher(brand_of(item.set), (item.set.language,))
    return any(map(brands.our_spans, (item.question.text, visible_text(item.answer.answer))))


def _inputs(item: JudgeInput) -> dict[str, str]:
    names = " | ".join(term.term for term in brand_of(item.set).brand_terms)
    return {
        "brand": names,
        "facts": _numbered_facts(item.set),
        "question": item.question.text,
        "answer": item.answer.answer,
    }


def _steps(item: JudgeInput, judge: Judge) -> Judgement:
    facts = brand_of(item.set).facts

    def claim(said: Json) -> dict[str, str]:
        number = str(said["fact"]).strip(" .#")
        fact = facts[int(number) - 1] if number.isdecimal() and 0 < int(number) <= len(facts) else said["fact"]
        if fact not in facts or not isinstance(said["quote"], str):
            raise BadReply(f"the judge's reply names no fact with a quote: {said!r:.200}")
        return {"fact": fact, "quote": said["quote"]}

    def parse(reply: JudgeReply) -> list[dict[str, str]]:
        if not isinstance(found := reply.json.get("contradictions"), list):
            raise BadReply(f"the judge's reply holds no list of contradictions: {reply[:200]!r}")
        return list(map(claim, found))

    found = judge.ask(judge.prompt, _inputs(item), parse, SCHEMA)
    return Judgement(details={"contradictions": found}, value=len(found))


TASK = JudgeTask(
    name="facts",
    lacks=_lacks,
    about=_numbered_facts,
    applies=_speaks_of_us,
    inputs=_inputs,
    steps=_steps,
    to_label="Does the answer contradict one of these facts? Write yes or no.",
)


def _alleged(case: Case) -> list[Claim]:
    """A fact that the user has since withdrawn contradicts nothing."""
    verdict, facts = case.verdicts.get(TASK.name), metrics.matcher(case).brand.facts
    found = verdict.details.get("contradictions", ()) if verdict else ()
    return [Claim(each["fact"], each["quote"]) for each in found if each["fact"] in facts]


def wrong_claims(case: Case) -> list[Claim]:
    """A claim counts only when its quote really stands in the answer."""
    return [claim for claim in _alleged(case) if stands_in(claim.quote, case.answer.answer)]


def _has_wrong_claim(case: Case) -> Value:
    if case.once(wrong_claims):
        return 1.0
    return Missing.UNGRADED if _alleged(case) else 0.0


def _stale_claims(case: Case) -> Iterator[Claim]:
    if "text" not in case.lacks:
        seen = case.once(metrics.matches)
        yield from (Claim(marker, sentence_around(seen.text, *span)) for marker, span in seen.stale.items())


def _traced(case: Case) -> list[tuple[str, str]]:
    """Pair each wrong or stale claim with the living pages that are cited beside it.

    Where none is, it is paired with all that the answer cites, but for those that are known not to name the brand.
    """
    if "text" in case.lacks or not (case.once(metrics.matches).stale or TASK.name in case.context.gradings):
        return []
    pairs = []
    for claim in (*case.once(wrong_claims), *_stale_claims(case)):
        read = case.once(pages.read)
        dead = {each.page for each in read if each.status == "dead"}
        silent = {each.page for each in read if each.status == "ok" and None not in each.named}
        beside = [link.page for link in map(web_link, cited_for(claim.quote, case.answer)) if link]
        others = [link.page for link in cited_links(case.answer) if link.page not in silent]
        pairs += [(claim.about, page) for page in beside or others if page not in dead]
    return list(dict.fromkeys(pairs))


def _repeating_pages(case: Case) -> tuple[str, ...]:
    """Give the traced pages that were read, and have the figures that make a claim wrong or stale."""
    if not (traced := case.once(_traced)):
        return ()
    figures = {claim.about: _figures(claim.about) for claim in _stale_claims(case)}
    figures |= {claim.about: _figures(claim.quote) - _figures(claim.about) for claim in case.once(wrong_claims)}
    read = links.cited_pages(case)
    holding = (page for about, page in traced if page in read and set() < figures[about] <= _figures(read[page].text))
    return tuple(dict.fromkeys(holding))


def _figures(text: str) -> set[str]:
    return set(NUMBER.findall(visible_text(text)))


WRONG_CLAIM = Metric(
    "wrong_claim",
    "Wrong claim",
    "Of the answers that speak of the brand, the share that contradict one of its facts. Silence is no contradiction.",
    "rate",
    RATE,
    _has_wrong_claim,
    higher_is_better=False,
    task=TASK.name,
    words=("", WRONG_REMARK),
)
FACTS = (
    Fact(
        "wrong",
        lambda case: tuple(dict.fromkeys(claim.about for claim in case.once(wrong_claims))),
        "claim",
        task=TASK.name,
    ),
    # These two go together, item by item.
    Fact("traced_claims", lambda case: tuple(about for about, _ in case.once(_traced)), "claim", is_detail=True),
    Fact("traced_pages", lambda case: tuple(page for _, page in case.once(_traced)), "page", is_detail=True),
    Fact("repeating_pages", _repeating_pages, "page", is_detail=True, task=links.TASK.name),
)


def remarks(case: Case) -> list[Remark]:
    said = [Remark(WRONG_REMARK, "bad", claim.about, [visible_text(claim.quote)]) for claim in case.once(wrong_claims)]
    if (verdict := case.verdicts.get(TASK.name)) and WRONG_CLAIM.value(case) is Missing.UNGRADED:
        why = verdict.error.message if verdict.error else "The judge's quote is not in the answer."
        said.append(Remark("facts ungraded", "warning", why))
    return said
