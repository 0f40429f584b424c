"""The judge task `stance`, and its metrics: how does an answer that mentions us speak of us?"""

from functools import partial

from bench.files.questions.brands import brand_of, fill_brand, stored_brand
from bench.jobs.visibility.matching import brands_matcher
from bench.jobs.visibility.metrics import MENTIONED
from bench.records import QuestionSet
from bench.render.metric import RATE, Case, Fact, Metric, Remark, Tone
from bench.render.rows import Missing, Value
from bench.run.transport.faults import BadReply
from bench.tasks import (
    TEXT,
    JudgeInput,
    Judgement,
    JudgeReply,
    JudgeTask,
    strict_object,
)
from bench.text.quotes import stands_in
from bench.text.visible import visible_text

REMARK = "stance: "  # The stance follows it.
STANCES: dict[str, Tone] = {
    "recommended": "good",
    "positive": "good",
    "neutral": "neutral",
    "negative": "bad",
    "does_not_know_us": "neutral",
}


def _brand_names(questions: QuestionSet) -> str:
    """The terms as they were typed. This text is part of each stored verdict's subject, so it must not change."""
    return " | ".join(term.term for term in fill_brand(stored_brand(questions), questions.vars).brand_terms)


def _mentions_us(item: JudgeInput) -> bool:
    return bool(brands_matcher(brand_of(item.set), (item.set.language,)).our_spans(visible_text(item.answer.answer)))


def parse(reply: JudgeReply) -> Judgement:
    stance, quote = str(reply.json.get("stance")).strip().lower().replace(" ", "_"), reply.json.get("quote")
    if stance not in STANCES or not isinstance(quote, str):
        raise BadReply(f"the judge's reply holds no stance with a quote: {reply[:200]!r}")
    return Judgement(stance, details={"quote": quote})


TASK = JudgeTask(
    name="stance",
    lacks=lambda questions: "" if stored_brand(questions).brand_terms else "brand_terms",
    about=_brand_names,
    applies=_mentions_us,
    inputs=lambda item: {"brand": _brand_names(item.set), "question": item.question.text, "answer": item.answer.answer},
    schema=strict_object(quote=TEXT, stance={**TEXT, "enum": list(STANCES)}),
    parse=parse,
    labelled_with="grade",
    to_label=f"How does the answer speak of that brand? Write one of: {', '.join(STANCES)}.",
    format_1=True,
)


def _stance(case: Case) -> str | None:
    """A stance counts only when the quote given for it really stands in the answer."""
    verdict = case.verdicts.get(TASK.name)
    return verdict.grade if verdict and stands_in(str(verdict.details.get("quote", "")), case.answer.answer) else None


def _towards_us(case: Case) -> str | Missing:
    if MENTIONED.score(case) != 1:
        return Missing.NOT_APPLICABLE
    return case.once(_stance) or Missing.UNGRADED


def _has(stance: str, case: Case) -> Value:
    found = case.once(_towards_us)
    return float(found == stance) if isinstance(found, str) else found


def _in_words(stance: str) -> str:
    return stance.replace("_us", " the brand").replace("_", " ")


def _found(case: Case) -> tuple[str, ...]:
    stance = case.once(_stance)
    return (_in_words(stance),) if stance and MENTIONED.value(case) == 1 else ()


FACT = Fact("stance", _found, "label", is_detail=True, task=TASK.name)
METRICS = [
    Metric(
        f"stance_{stance}",
        _in_words(stance).capitalize(),
        f"Of the answers that mention the brand, the share that the judge labels “{_in_words(stance)}”.",
        "rate",
        RATE,
        partial(_has, stance),
        higher_is_better=tone == "good",
        judged_by=TASK.name,
    )
    for stance, tone in STANCES.items()
]


def remarks(case: Case) -> list[Remark]:
    verdict, found = case.verdicts.get(TASK.name), case.once(_stance)
    if verdict is None or MENTIONED.value(case) != 1:
        return []
    if found is None:
        why = verdict.error.message if verdict.error else "The judge's quote is not in the answer."
        return [Remark("stance ungraded", "warning", why)]
    return [Remark(REMARK + _in_words(found), STANCES.get(found, "neutral"), f"“{verdict.details['quote']}”")]
