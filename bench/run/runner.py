"""Carries out a plan. Each answer is on disk before it is judged, and each verdict as it arrives."""

import math
import shutil
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TypeVar

from bench.errors import Signalled, warn
from bench.files.limits import MEGABYTE
from bench.files.runs.folder import RunFolder
from bench.records import Answer, Charge, Grading, Key, Verdict, timestamp
from bench.run import steps
from bench.run.answering import PendingAnswer
from bench.run.budget import Budget, Claim
from bench.run.plan import Plan, everything
from bench.run.pool import Pool, Work
from bench.run.session import Service, Session
from bench.run.steps import Assignment
from bench.run.tally import Tally
from bench.run.transport.calls import CachedCalls
from bench.run.transport.faults import NotSent

Record = TypeVar("Record", Answer, Verdict)
# Yields what each round is to ask for. It is resumed when that round has ended.
InRounds = Callable[[Tally], Iterable[Callable[[Key], bool]]]

LEAST_FREE_MB = 20  # Room for the replies in flight. With less, nothing more is bought.


@dataclass(frozen=True)
class _Files:
    add_answer: Callable[[Answer], int]
    add_verdict: Callable[[Verdict], int]
    add_charge: Callable[[Charge], int]


def carry_out(
    session: Session, plan: Plan, folder: RunFolder, show: Callable[[Tally], None], rounds: InRounds | None = None
) -> Tally:
    network = session.transport.network
    if not session.terms.offline:
        for service in (service for service in +plan.to_call if service.vendor.base_url or service.vendor.sdk):
            network.connect(service.vendor.account)
    pool = Pool(network.stop)
    session.transport.locks.about_to_wait = pool.about_to_wait
    with (
        folder.answers.appending() as answers,
        folder.verdicts.appending() as verdicts,
        folder.charges.appending() as charges,
        session.pages.fetching(folder, session.open_fetcher, pool.about_to_wait),
    ):
        runner = _Runner(session, plan, folder, pool, _Files(answers, verdicts, charges))
        try:
            for is_due in rounds(runner.tally) if rounds else [everything]:
                runner.start(is_due)
                while not pool.wait(0.1):
                    show(runner.tally)
        except KeyboardInterrupt as interrupt:
            pool.close()
            if not wait_for_calls(pool.wait, interrupt, runner.in_flight):
                runner.keep_the_unread()
            raise
        finally:
            pool.close()
            network.close()
    show(runner.tally)
    return runner.tally


class _Meter:
    """Admits the calls of one step, and records each in the folder."""

    def __init__(self, runner: "_Runner", service: Service, assignment: Assignment) -> None:
        self._runner, self._service, self._assignment = runner, service, assignment
        self._admitted = False
        self.claim = Claim(service)
        self.charges: dict[str, Charge] = {}

    def admit(self, *, committed: bool) -> None:
        runner = self._runner
        if runner.session.terms.offline:
            raise NotSent("not in the cache, and --offline sends nothing")
        if not self._admitted and _disk_is_full(runner.folder.path):
            raise NotSent(f"the disk of {runner.folder.path} has under {LEAST_FREE_MB} MB free")
        runner.pool.about_to_wait()
        # A job that is under way is paid for, so it is collected past --max-cost, and when its provider is stopped.
        runner.budget.reserve(self.claim, committed=committed)
        if not (self._admitted or committed) and (stopped := runner.tally.counts[self._service].stopped):
            raise NotSent(stopped)
        if self._service.role == "judge" and self.charges and not self.affords_another():
            raise runner.budget.reached()
        self._admitted = True

    def affords_another(self) -> bool:
        return self._runner.budget.extend(self.claim, self.charges.values())

    def sent(self, call: str) -> None:
        if self._service.paid:
            self._record(call, None, self._runner.budget.expected_usd(self._service))

    def settled(self, call: str, *, billed: bool, usd: float | None) -> None:
        if self._service.paid:
            self._record(call, billed, usd)

    def _record(self, call: str, billed: bool | None, usd: float | None) -> None:
        key, role, now = self._assignment.key, self._service.role, timestamp(time.time())
        charge = Charge(call=call, set=key.set, provider=key.provider, role=role, billed=billed, usd=usd, at=now)
        self._runner.files.add_charge(charge)
        self.charges[call] = charge


class _Runner:
    def __init__(self, session: Session, plan: Plan, folder: RunFolder, pool: Pool, files: _Files) -> None:
        self.session, self.plan, self.folder, self.pool, self.files = session, plan, folder, pool, files
        self.tally = Tally(session.services, plan, discreet=session.run.protected)
        self.budget = Budget(session.terms.max_cost, session.transport.network.stop)
        self._under_way: dict[Key, PendingAnswer] = {}
        self._meters: set[_Meter] = set()

    def in_flight(self) -> int:
        """The paid calls that are waiting for their replies."""
        last_charges = (list(meter.charges.values())[-1:] for meter in self._meters.copy())
        return sum(charge.billed is None for last in last_charges for charge in last)

    def start(self, is_due: Callable[[Key], bool]) -> None:
        answers = [each for each in self.plan.readings + self.plan.asks if is_due(each.key)]
        verdicts = [(each, grading) for each, grading in self.plan.judgings if is_due(each.key)]
        self.tally.expect(len(answers), len(verdicts) + sum(len(each.gradings) for each in answers))
        for assignment in answers:
            self._queue(self.session.providers[assignment.provider], partial(self._answer, assignment))
        for assignment, grading in verdicts:
            self._queue_judging(assignment, grading)

    def keep_the_unread(self) -> None:
        """Searches whose reader is still out are paid for, and so belong in the folder."""
        for pending in self._under_way.copy().values():
            if pending.next_service and (row := pending.halted("interrupted")):
                self._store(row)

    def _queue(self, service: Service, work: Work) -> None:
        width = self.session.terms.concurrency
        self.pool.submit(service, min(width, service.vendor.concurrency or width), work)

    def _answer(self, assignment: Assignment) -> None:
        pending = self._under_way[assignment.key] = PendingAnswer(
            self.session, assignment, self._stored(assignment) if assignment.unread else None
        )
        try:
            while service := pending.next_service:
                self._step(service, assignment, pending.advance)
        except NotSent as reason:
            answer = pending.halted(str(reason))
        else:
            answer = pending.answer
        del self._under_way[assignment.key]
        self._keep(assignment, answer)

    def _keep(self, assignment: Assignment, answer: Answer | None) -> None:
        due = []
        if answer:
            assignment = replace(assignment, stored_at=self._store(answer))
            due = self.plan.verdicts_due(self.session, assignment, answer)
        self.tally.finish(answers=bool(answer), verdicts_spared=len(assignment.gradings) - len(due))
        for grading in due:
            self._queue_judging(assignment, grading)

    def _store(self, answer: Answer) -> int:
        return self.files.add_answer(replace(answer, itemised=True))

    def _queue_judging(self, assignment: Assignment, grading: Grading) -> None:
        self._queue(self.session.judging[grading.judge], partial(self._judge, assignment, grading))

    def _judge(self, assignment: Assignment, grading: Grading) -> None:
        judge = partial(steps.judge, self.session, assignment, self._stored(assignment), grading)
        try:
            verdict = self._step(self.session.judging[grading.judge], assignment, judge)
        except NotSent:
            self.tally.finish()
        else:
            self.files.add_verdict(replace(verdict, itemised=True))
            self.tally.record_verdict(self.session.judging[grading.judge], verdict)
            self.tally.finish(verdicts=1)

    def _stored(self, assignment: Assignment) -> Answer:
        """Queued work holds an offset and not the answer, so that a slow judge costs no memory."""
        assert assignment.stored_at is not None
        return self.folder.answers.at(assignment.stored_at)

    def _step(self, service: Service, assignment: Assignment, take: Callable[[CachedCalls], Record]) -> Record:
        meter = _Meter(self, service, assignment)
        calls = self.session.calls(service, meter, assignment.repeat, afresh=assignment.afresh)
        self._meters.add(meter)
        try:
            record = take(calls)
        except NotSent as reason:
            self.tally.leave(service, reason)
            raise
        else:
            self.tally.record(service, calls, record.error)
        finally:
            self._meters.remove(meter)
            self.tally.charge(meter.charges.values())
            self.budget.settle(meter.claim, meter.charges.values())
        return record


def _disk_is_full(path: Path) -> bool:
    disk = shutil.disk_usage(path)
    return disk.total > 0 and disk.free < LEAST_FREE_MB * MEGABYTE  # Some network drives report no size.


def wait_for_calls(ended: Callable[[float], bool], interrupt: KeyboardInterrupt, in_flight: Callable[[], int]) -> bool:
    """Whether all work has ended. A second Ctrl-C abandons it, and so does a signal whose patience has run out."""
    patience = interrupt.patience if isinstance(interrupt, Signalled) else math.inf
    deadline, announced = time.monotonic() + patience, isinstance(interrupt, Signalled)
    while time.monotonic() < deadline:
        try:
            if ended(0.1):
                return True
            if not announced:
                announced = True
                warn(f"Waiting for {_calls(in_flight())} in flight. Press Ctrl-C again to abandon them.")
        except Signalled as signal:
            deadline = min(deadline, time.monotonic() + signal.patience)
        except KeyboardInterrupt:
            break
    if count := in_flight():
        warn(f"Abandoned {_calls(count)} in flight. They may have been billed, and resuming buys them again.")
    return False


def _calls(count: int) -> str:
    return {0: "the work", 1: "1 call"}.get(count, f"{count:,} calls")
