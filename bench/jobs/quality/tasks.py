"""The judge tasks of quality. Each is a call of its own, and ends on a scale of 1 to 10."""

import re
from collections.abc import Mapping
from functools import lru_cache, partial
from typing import TYPE_CHECKING, Any

from bench.errors import UserError
from bench.jobs.quality.bertscore import models
from bench.jobs.quality.weights import FAMILIES, USUAL_FAMILIES
from bench.records import NOT_APPLICABLE, Json
from bench.run.reader import numbered, within_budget
from bench.run.transport.exchange import number
from bench.run.transport.faults import BadReply
from bench.tasks import (
    TEXT,
    YES_OR_NO,
    Judge,
    JudgeInput,
    Judgement,
    JudgeReply,
    JudgeTask,
    LocalJudge,
    list_of,
    strict_object,
)

if TYPE_CHECKING:
    from bench.jobs.quality.bertscore.scoring import BertScorer

SOURCE_BUDGET = 24_000  # Characters of source text that a judge sees, the same for every provider.
NEED_SOURCE_TEXT = ("faithfulness", "source_quality", "correctness_classifier", "bertscore_faithfulness")
TO_LABEL = {
    "completeness": "From 1 to 10, how much of what the question needs is in the answer?",
    "source_quality": "From 1 to 10, how much of what the question needs is in the sources?",
    "correctness_classifier": "Does the answer agree with its sources? Write yes or no.",
    "correctness_grader": "From 1 to 10, how helpful, honest and harmless is the answer?",
    "response_quality": "From 1 to 10, how good is the answer overall?",
}
BERTSCORE = "bertscore:"
_SOURCE_NUMBER = re.compile(r"(?:sources?|[\s\['#:])*+(\d{1,9})(?!\d|\.0*[1-9])", re.IGNORECASE)


def _inputs(item: JudgeInput) -> dict[str, str]:
    sources, _ = within_budget(item.answer.sources, SOURCE_BUDGET)
    return {"question": item.question.text, "answer": item.answer.answer, "sources": numbered(sources)}


def read_claims(reply: JudgeReply) -> Judgement:
    claims = reply.json.get("claims")
    # One claim without a verdict spoils the rest: a share of those that have one would flatter the answer.
    if not isinstance(claims, list) or not all(map(_is_judged_claim, claims)):
        raise BadReply(f"the judge's reply does not give each claim a verdict: {reply[:200]!r}")
    if not claims:
        return Judgement(NOT_APPLICABLE, "The answer makes no claim.")
    kept = [
        {"claim": each["claim"], "supported": each["supported"], "source": _source(each.get("source"))}
        for each in claims
    ]
    supported = sum(each["supported"] for each in kept)
    reason = f"{supported} of {len(kept)} claims are supported."
    return Judgement(reason=reason, details={"claims": kept}, value=9 * supported / len(kept) + 1)


def _source(source: Json) -> int | str | None:
    """Without structured output a judge may write "[2]", "Source 2", [2, 3] or an address. The first is kept."""
    if isinstance(source, list) and source:
        source = source[0]
    found = _SOURCE_NUMBER.match(str(source))
    if found:
        return int(found[1]) or None
    return source.strip() if isinstance(source, str) and "://" in source else None


def _is_judged_claim(claim: Json) -> bool:
    return isinstance(claim, dict) and isinstance(claim.get("claim"), str) and isinstance(claim.get("supported"), bool)


def read_score(top: int, reply: JudgeReply) -> Judgement:
    verdict = reply.json
    score = number(verdict.get("score"))
    if score is None or not 1 <= score <= top:
        raise BadReply(f"the judge's reply holds no score from 1 to {top}: {reply[:200]!r}")
    return Judgement(reason=str(verdict.get("reason") or ""), value=1 + 9 * (score - 1) / (top - 1))


def read_correct(reply: JudgeReply) -> Judgement:
    verdict = reply.json
    if not isinstance(verdict.get("correct"), bool):
        raise BadReply(f"the judge's reply says neither true nor false: {reply[:200]!r}")
    return Judgement(reason=str(verdict.get("reason") or ""), value=10.0 if verdict["correct"] else 0.0)


def _bertscore_name(options: Mapping[str, Any], earlier: str) -> str:
    spec = options.get("bertscore_model")
    if earlier and not spec:
        return earlier
    models.require_extra()
    return BERTSCORE + models.model_name(spec or models.DEFAULT_MODEL)


def _scorer(judge: str, options: Mapping[str, Any]) -> "BertScorer":
    """A run stores a local model's name but not its folder, which --bertscore-model must then give again."""
    stored, spec = judge.removeprefix(BERTSCORE), options.get("bertscore_model")
    if "@" in stored and not spec:
        raise UserError(f"This run's BERTScore model, {stored}, is a local folder. Give it with --bertscore-model.")
    return _loaded(judge, spec or stored, bool(options.get("offline")))


@lru_cache(1)
def _loaded(judge: str, spec: str, offline: bool) -> "BertScorer":
    models.require_extra()
    from bench.jobs.quality.bertscore.scoring import BertScorer

    return BertScorer(spec, offline=offline)


def _bertscore(item: JudgeInput, judge: Judge) -> Judgement:
    name, answer, question = judge.grading.judge, item.answer.answer, item.question.text
    if judge.grading.sees_sources:
        texts = [source.text for source in within_budget(item.answer.sources, SOURCE_BUDGET)[0] if source.text]
        f1 = judge.compute([name, answer, texts], lambda: _scorer(name, judge.options).faithfulness(answer, texts))
    else:
        f1 = judge.compute([name, answer, question], lambda: _scorer(name, judge.options).relevance(answer, question))
    return Judgement(details={"f1": f1}, value=9 * f1 + 1)


def _task(name: str, **how: Any) -> JudgeTask:
    family = next(family for family, metrics in FAMILIES.items() if name in metrics)
    return JudgeTask(
        name=name,
        groups=("quality", family) if family in USUAL_FAMILIES else (family,),
        applies=lambda item: name not in NEED_SOURCE_TEXT or any(each.text.strip() for each in item.answer.sources),
        inputs=_inputs,
        sees_sources=name in (*NEED_SOURCE_TEXT, "completeness"),
        labelled_with="review"
        if name == "faithfulness"
        else "yes or no"
        if name == "correctness_classifier"
        else "score",
        to_label=TO_LABEL.get(name, ""),
        format_1=True,
        **how,
    )


def _on_a_scale(name: str, top: int) -> JudgeTask:
    schema = strict_object(reason=TEXT, score={"type": "integer", "enum": list(range(1, top + 1))})
    return _task(name, schema=schema, parse=partial(read_score, top))


CLAIMS = strict_object(claims=list_of(strict_object(claim=TEXT, source={"type": "integer"}, supported=YES_OR_NO)))
BY_A_MODEL = (
    _task("faithfulness", schema=CLAIMS, parse=read_claims),
    _on_a_scale("completeness", 5),
    _on_a_scale("source_quality", 5),
    _task("correctness_classifier", schema=strict_object(reason=TEXT, correct=YES_OR_NO), parse=read_correct),
    _on_a_scale("correctness_grader", 5),
    _on_a_scale("response_quality", 10),
)
TASKS = (
    *BY_A_MODEL,
    *(_task(name, steps=_bertscore, local=LocalJudge(_bertscore_name, _scorer)) for name in FAMILIES["similarity"]),
)
