"""The steps that call a provider or a judge. Each turns a fault into a record, and lets NotSent through."""

import time
from collections import Counter
from dataclasses import dataclass, replace
from itertools import product

from bench.records import (
    NO_OVERVIEW,
    SHORTENED,
    Answer,
    Failure,
    Grading,
    Key,
    Question,
    Run,
    SetPlan,
    Source,
    Verdict,
    VerdictKey,
    timestamp,
)
from bench.run.judge import CallingJudge, judgement_of
from bench.run.localising import ask_localised
from bench.run.providers.preset import Reply, answer_text
from bench.run.reader import within_budget
from bench.run.session import Session
from bench.run.transport.calls import CachedCalls, total
from bench.run.transport.faults import Fault, Kind
from bench.run.transport.private import as_shown
from bench.tasks import JudgeInput, Judgement
from bench.text.dates import iso_date
from bench.text.thinking import without_thinking


@dataclass(frozen=True, slots=True)
class Assignment:
    """One answer that a run wants."""

    plan: SetPlan
    question: Question
    provider: str
    repeat: int
    gradings: tuple[Grading, ...]  # Those that its answer may need.
    stored_at: int | None = None  # The offset of what the folder already holds for it.
    unread: bool = False  # That is a row of sources, which still wants its answer.
    afresh: bool = False  # Ask although a reply is cached.

    @property
    def key(self) -> Key:
        return Key(self.plan.set.name, self.question.text, self.provider, self.repeat)

    def to_judge(self, answer: Answer) -> JudgeInput:
        return JudgeInput(self.plan.set, self.question, answer)


def assignments(session: Session, run: Run) -> dict[Key, Assignment]:
    """Every question once before any twice, so that a run cut short still covers its set."""
    found = {}
    for repeat in range(1, max(plan.repeats for plan in run.sets) + 1):
        for plan in (plan for plan in run.sets if repeat <= plan.repeats):
            referenced = session.gradings(plan)
            unreferenced = tuple(each for each in referenced if not session.tasks[each.metric].needs_references)
            for question, provider in product(plan.set.questions, plan.providers):
                each = Assignment(plan, question, provider, repeat, referenced if question.references else unreferenced)
                found[each.key] = each
    return found


def ask(session: Session, assignment: Assignment, calls: CachedCalls) -> Answer:
    preset, question = session.presets[assignment.provider], assignment.question
    started = time.time()
    reply, error = _reply(session, assignment, question.text, calls)
    sources, cut_chars = within_budget(reply.sources, session.run.reader_budget)
    first = calls.receipts[0].entry if calls.receipts else None
    flags = reply.flags if preset.fitted(question.text) == question.text else (*reply.flags, SHORTENED)
    return Answer(
        set=assignment.plan.set.name,
        question_id=question.id,
        question=question.text,
        group=question.group,
        references=question.references,
        provider=assignment.provider,
        model=reply.model or as_shown(preset.settings.get("model")),
        repeat=assignment.repeat,
        call_id=first.call_id if first else None,
        asked_at=timestamp(first.asked_at if first else started),
        answer=reply.answer,
        sources=sources,
        queries=reply.queries,
        searched=reply.searched,
        flags=flags,
        cut_chars=cut_chars,
        latency_ms=None if error else calls.latency_ms,
        reported_latency_ms=reply.reported_latency_ms,
        usage=calls.usage,
        cost_usd=calls.cost_usd,
        reader_cost_usd=0.0,
        cached=calls.cached,
        error=error,
    )


def search_again(session: Session, assignment: Assignment, answer: Answer, query: str, calls: CachedCalls) -> Answer:
    """Add a search to an answer. It keeps its first search's `call_id`, so rows that share that one count once."""
    reply, error = _reply(session, assignment, query, calls)
    sent = session.presets[assignment.provider].fitted(query)
    new = [source for source in reply.sources if not _holds(answer, source)]
    sources, cut_chars = within_budget([*answer.sources, *new], session.run.reader_budget)
    usage = Counter(answer.usage)
    usage.update(calls.usage)
    return replace(
        answer,
        sources=sources,
        queries=(*answer.queries, sent),
        flags=tuple(dict.fromkeys(answer.flags + reply.flags + (() if sent == query else (SHORTENED,)))),
        cut_chars=answer.cut_chars + cut_chars,
        latency_ms=None if error else total([answer.latency_ms, calls.latency_ms]),
        reported_latency_ms=total([answer.reported_latency_ms, reply.reported_latency_ms]),
        usage=dict(usage),
        cost_usd=total([answer.cost_usd, calls.cost_usd]) if calls.receipts else answer.cost_usd,
        cached=answer.cached and not calls.paid,
        error=error,
    )


def _reply(session: Session, assignment: Assignment, query: str, calls: CachedCalls) -> tuple[Reply, Failure | None]:
    preset = session.presets[assignment.provider]
    try:
        reply = ask_localised(preset, preset.fitted(query), assignment.plan.set, session.run.prompts, calls)
        if not isinstance(reply, Reply):
            raise Fault(
                Kind.EXCEPTION,
                f"the preset '{preset.name}' gave {type(reply).__name__}, not a Reply. Its function must "
                "`return calls.send(request, parse)`, and its parser must return an askbench.Reply.",
            )
        if (preset.kind == "answer" or reply.answer) and NO_OVERVIEW not in reply.flags:
            reply = replace(reply, answer=answer_text(without_thinking(reply.answer)))
    except Fault as fault:
        return Reply(searched=None), calls.failure(fault)
    if all(source.published == "" for source in reply.sources):
        return reply, None
    # A replayed "3 days ago" counts from the call that it came from.
    asked_at = timestamp(calls.receipts[0].entry.asked_at if calls.receipts else time.time())
    sources = tuple(replace(source, published=iso_date(source.published, asked_at)) for source in reply.sources)
    return replace(reply, sources=sources), None


def _holds(answer: Answer, source: Source) -> bool:
    """Whether an earlier search found this very passage, which the budget may since have cut short."""
    held = (each.text for each in answer.sources if each.url == source.url)
    return any(source.text.startswith(text) if text and answer.cut_chars else source.text == text for text in held)


def needs_reading(session: Session, answer: Answer) -> bool:
    """Whether the provider gave sources alone."""
    if answer.failed_at("provider") or session.run.providers[answer.provider].kind == "answer":
        return False
    return bool(answer.reader) or not answer.answer


def gradings_for(session: Session, assignment: Assignment, answer: Answer) -> list[Grading]:
    item = assignment.to_judge(answer)
    return [each for each in assignment.gradings if not answer.is_withheld and session.tasks[each.metric].is_due(item)]


def verdict_key(session: Session, assignment: Assignment, answer: Answer, grading: Grading) -> VerdictKey:
    return session.tasks[grading.metric].key(grading, session.run.prompts, assignment.to_judge(answer))


def judge(session: Session, assignment: Assignment, answer: Answer, grading: Grading, calls: CachedCalls) -> Verdict:
    prompt, model = session.run.prompts.get(grading.prompt, ""), session.judge_models.get(grading.judge)
    task = session.tasks[grading.metric]
    asked = CallingJudge(
        grading, prompt, session.terms.task_options, model, calls, session.pages, task.prompt, graded=session.graded
    )
    try:
        judgement, error = judgement_of(task, assignment.to_judge(answer), asked), None
    except Fault as fault:
        judgement, error = Judgement(), calls.failure(fault)
    return Verdict(
        **verdict_key(session, assignment, answer, grading)._asdict(),
        **vars(judgement),
        question_id=assignment.question.id,
        pages=asked.outcomes,
        judged_at=timestamp(time.time()),
        cost_usd=calls.cost_usd if calls.receipts else 0.0,
        cached=calls.cached,
        error=error,
    )
