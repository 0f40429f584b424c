"""What is left to do in a folder, and what doing it would cost. Planning spends nothing."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field, replace

from bench.files.runs.folder import RunFolder
from bench.records import Answer, Grading, Key, VerdictKey
from bench.run import steps
from bench.run.answering import PendingAnswer
from bench.run.session import Service, Session
from bench.run.steps import Assignment
from bench.run.transport.faults import FINAL, NotSent

USUAL_SOURCES = 10  # Of an answer that has not come yet.


@dataclass
class Plan:
    asks: list[Assignment] = field(default_factory=list)
    readings: list[Assignment] = field(default_factory=list)  # Searches that are stored but were never read.
    judgings: list[tuple[Assignment, Grading]] = field(default_factory=list)
    judged: set[VerdictKey] = field(default_factory=set)
    last_asked_at: str = ""
    # For each service: work that the folder holds, holds as failed for good, that the cache holds, and the rest.
    done: Counter[Service] = field(default_factory=Counter)
    failed: Counter[Service] = field(default_factory=Counter)
    cached: Counter[Service] = field(default_factory=Counter)
    to_call: Counter[Service] = field(default_factory=Counter)
    done_by_task: Counter[tuple[Service, str]] = field(default_factory=Counter)  # The judges' part of `done`.
    usd_by_question: defaultdict[tuple[str, str], float] = field(default_factory=lambda: defaultdict(float))
    bought: dict[Hashable, str] = field(default_factory=dict)  # Calls that are counted, with the set that pays.
    # Verdicts with shared parts, whose calls are counted once all the grades that the cache holds are known.
    deferred: defaultdict[str, list[tuple[Assignment, Answer, Grading]]] = field(
        default_factory=lambda: defaultdict(list)
    )

    def is_shared(self, assignment: Assignment, *call: Hashable) -> bool:
        """Whether the same set in another country buys this very call, so that this one will replay it."""
        asked = assignment.plan.set
        return self.bought.setdefault((asked.base_name, *call), asked.name) != asked.name

    def add_calls(self, assignment: Assignment, calls: Mapping[Service, int]) -> None:
        self.to_call.update(calls)
        usd = sum(service.usd_for(count) or 0 for service, count in calls.items())
        self.usd_by_question[assignment.plan.set.name, assignment.question.text] += usd

    @property
    def unpriced(self) -> dict[Service, int]:
        """The calls that no limit in dollars can count."""
        return {service: count for service, count in self.to_call.items() if service.usd_for(count) is None}

    @property
    def keys(self) -> list[Key]:
        """The answers that it has work for."""
        return [each.key for each in (*self.asks, *self.readings, *(assignment for assignment, _ in self.judgings))]

    @property
    def empty(self) -> bool:
        return not (self.asks or self.readings or self.judgings)

    @property
    def busy(self) -> set[Service]:
        """Those with work left. The cached count too, as a job that is paid for may still have to be collected."""
        return set(self.cached + self.to_call)

    @property
    def paid_calls(self) -> int:
        return sum(count for service, count in self.to_call.items() if service.role == "provider" and service.paid)

    @property
    def estimated_usd(self) -> float:
        """Of the services whose price is known."""
        return sum(service.usd_for(count) or 0 for service, count in self.to_call.items())

    def verdicts_due(self, session: Session, assignment: Assignment, answer: Answer) -> list[Grading]:
        due = steps.gradings_for(session, assignment, answer)
        return [each for each in due if steps.verdict_key(session, assignment, answer, each) not in self.judged]


def everything(key: Key) -> bool:
    return True


def make_plan(session: Session, folder: RunFolder | None, is_wanted: Callable[[Key], bool] = everything) -> Plan:
    """A session with no providers asks and reads nothing: it only adds the verdicts that are missing."""
    plan = Plan()
    assignments = {key: each for key, each in steps.assignments(session, session.run).items() if is_wanted(key)}
    latest: dict[Key, int] = {}
    if folder:
        stands = {each.key: session.pages.still_stand(each.pages) for _, each in folder.verdicts if not each.error}
        plan.judged = {key for key in stands if stands[key]}
        latest = {answer.key: offset for offset, answer in folder.answers if answer.key in assignments}
    for key, assignment in assignments.items():
        if folder and key in latest:
            _resume(plan, session, replace(assignment, stored_at=latest[key]), folder.answers.at(latest[key]))
        elif assignment.provider in session.providers:
            plan.asks.append(_rehearse_answering(plan, session, assignment))
    while plan.deferred:
        _rehearse_shared_parts(plan, session, plan.deferred.popitem()[1])
    return plan


def _resume(plan: Plan, session: Session, assignment: Assignment, answer: Answer) -> None:
    plan.last_asked_at = max(plan.last_asked_at, answer.asked_at)
    if provider := session.providers.get(assignment.provider):
        if answer.error and answer.error.stage == "provider":
            final = answer.error.kind in FINAL
            if final and not session.terms.retry_errors:
                plan.failed[provider] += 1
            else:
                plan.asks.append(
                    _rehearse_answering(plan, session, replace(assignment, afresh=final and not provider.paid))
                )
            return
        plan.done[provider] += 1
        if answer.failed_at("reader") or answer.reader not in ("", session.run.reader):  # It may have been corrected.
            plan.readings.append(_rehearse_answering(plan, session, replace(assignment, unread=True), answer))
            return
        plan.done[session.reading] += steps.needs_reading(session, answer)
    due = plan.verdicts_due(session, assignment, answer)
    for grading in (each for each in steps.gradings_for(session, assignment, answer) if each not in due):
        plan.done[session.judging[grading.judge]] += 1
        plan.done_by_task[session.judging[grading.judge], grading.metric] += 1
    plan.judgings += [(assignment, grading) for grading in due]
    _rehearse_judging(plan, session, assignment, answer)


# A rehearsal takes the real steps with only the cache to draw on, so the plan cannot drift from the run.


def _rehearse_answering(
    plan: Plan, session: Session, assignment: Assignment, unread: Answer | None = None
) -> Assignment:
    """Count what the cache holds and, from the first call that it lacks, the most that can follow."""
    pending = PendingAnswer(session, assignment, unread)
    cached: Counter[Service] = Counter()
    to_call: Counter[Service] = Counter()
    answer, missed = None, ""
    while service := pending.next_service:
        calls = session.calls(service, None, assignment.repeat)
        try:
            if service.role == "provider" and (assignment.afresh or not service.paid):
                raise NotSent
            answer = pending.advance(calls)
        except NotSent:
            answer, to_call, missed = None, pending.most_calls_left, calls.missed
            if calls.receipts:  # A job that an earlier run submitted is paid for, and only has to be collected.
                cached[service] += 1
                to_call[service] -= 1
            break
        cached[service] += 1
    if answer and answer.failed_at("provider") and session.terms.retry_errors and not session.terms.offline:
        return _rehearse_answering(plan, session, replace(assignment, afresh=True), unread)
    # A reader's call may be the same for several providers and repeats, whose other calls are not.
    call = missed, assignment.provider, assignment.repeat
    if missed and plan.is_shared(assignment, *call):
        cached, to_call = cached + to_call, Counter()
    plan.cached.update(cached)
    plan.add_calls(assignment, to_call)
    if answer:
        _rehearse_judging(plan, session, assignment, answer)
    else:
        for grading in assignment.gradings:
            task = session.tasks[grading.metric]
            count = task.most_calls(None) if task.most_calls else USUAL_SOURCES if task.unit == "source" else 1
            if missed and plan.is_shared(assignment, *call, grading):
                plan.cached[session.judging[grading.judge]] += 1
            else:
                plan.add_calls(assignment, {session.judging[grading.judge]: count})
    return assignment


def _rehearse_judging(plan: Plan, session: Session, assignment: Assignment, answer: Answer) -> None:
    for grading in plan.verdicts_due(session, assignment, answer):
        service = session.judging[grading.judge]
        if service.paid and session.tasks[grading.metric].shares_parts:
            plan.deferred[assignment.question.text].append((assignment, answer, grading))
            continue
        calls = session.calls(service, None)
        try:
            if not service.paid:  # Rehearsing local work would be doing it.
                raise NotSent
            steps.judge(session, assignment, answer, grading, calls)
        except NotSent:
            if calls.missed and plan.is_shared(assignment, calls.missed):
                plan.cached[service] += 1
                continue
            task = session.tasks[grading.metric]
            count = task.most_calls(answer) if task.most_calls else len(task.items(assignment.to_judge(answer)))
            plan.add_calls(assignment, {service: max(1, count - len(calls.receipts))})
        else:
            plan.cached[service] += 1


def _rehearse_shared_parts(plan: Plan, session: Session, due: list[tuple[Assignment, Answer, Grading]]) -> None:
    """Count the calls for one question's answers.

    What a call holds depends on which answers were judged before it. So each cached call that is found may lead to
    another, and the rest are tried again until none does. Answers that lack the same parts need one call between them.
    """
    missed = []
    for assignment, answer, grading in due:
        calls = session.calls(session.judging[grading.judge], None)
        try:
            steps.judge(session, assignment, answer, grading, calls)
        except NotSent:
            missed.append((calls.missed, (assignment, answer, grading)))
        else:
            plan.cached[session.judging[grading.judge]] += 1
    if len(missed) < len(due):
        _rehearse_shared_parts(plan, session, [each for _, each in missed])
        return
    counted = set()
    for call, (assignment, _, grading) in missed:
        if call and call in counted:
            plan.cached[session.judging[grading.judge]] += 1
        else:
            plan.add_calls(assignment, {session.judging[grading.judge]: 1})
        counted.add(call)
