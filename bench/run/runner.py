"""Carries out a plan. Each answer is on disk before it is judged, and each verdict as it arrives."""

import shutil
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TypeVar

from bench.files.limits import MEGABYTE
from bench.files.runfolder import RunFolder
from bench.records import Answer, Grading, Key, Verdict
from bench.run import steps
from bench.run.budget import Budget, Claim
from bench.run.crew import Crew, Party
from bench.run.inquiry import Inquiry
from bench.run.plan import Plan
from bench.run.pool import Pool, Work
from bench.run.steps import Task
from bench.run.tally import Tally
from bench.run.transport.calls import Tab
from bench.run.transport.faults import NotSent

Record = TypeVar("Record", Answer, Verdict)

GRACE_SECONDS = 2  # After Ctrl-C, for replies that are paid for and about to arrive.
LEAST_FREE_MB = 20  # Room for the replies in flight. With less, nothing more is bought.


def carry_out(crew: Crew, plan: Plan, folder: RunFolder, show: Callable[[Tally], None]) -> Tally:
    network = crew.transport.network
    if not crew.terms.offline:
        for party in (party for party in +plan.to_call if party.vendor.base_url):
            network.connect(party.vendor.name)
    pool = Pool(network.stop)
    crew.transport.about_to_wait = pool.about_to_wait
    with folder.answers.appending() as add_answer, folder.verdicts.appending() as add_verdict:
        runner = _Runner(crew, plan, folder, pool, add_answer, add_verdict)
        try:
            runner.start()
            while not pool.wait(0.1):
                show(runner.tally)
        finally:
            pool.close()
            if not pool.wait(GRACE_SECONDS):
                runner.keep_the_unread()
    show(runner.tally)
    return runner.tally


class _Runner:
    def __init__(
        self,
        crew: Crew,
        plan: Plan,
        folder: RunFolder,
        pool: Pool,
        add_answer: Callable[[Answer], int],
        add_verdict: Callable[[Verdict], int],
    ) -> None:
        self.crew, self.plan, self.folder, self.pool = crew, plan, folder, pool
        self.add_answer, self.add_verdict = add_answer, add_verdict
        self.tally = Tally(crew.parties, plan, discreet=crew.run.protected)
        self.budget = Budget(crew.terms.max_cost, crew.transport.network.stop)
        self._under_way: dict[Key, Inquiry] = {}

    def start(self) -> None:
        for task in self.plan.readings + self.plan.asks:
            self._queue(self.crew.providers[task.provider], partial(self._answer, task))
        for task, grading in self.plan.judgings:
            self._queue_judging(task, grading)

    def keep_the_unread(self) -> None:
        """Searches whose reader is still out are paid for, and so belong in the folder."""
        for inquiry in self._under_way.copy().values():
            if inquiry.next_party and (row := inquiry.halted("interrupted")):
                self.add_answer(row)

    def _queue(self, party: Party, work: Work) -> None:
        width = self.crew.terms.concurrency
        self.pool.submit(party, min(width, party.vendor.concurrency or width), work)

    def _answer(self, task: Task) -> None:
        inquiry = self._under_way[task.key] = Inquiry(self.crew, task, self._stored(task) if task.unread else None)
        try:
            while party := inquiry.next_party:
                self._step(party, task, inquiry.advance)
        except NotSent as reason:
            answer = inquiry.halted(str(reason))
        else:
            answer = inquiry.answer
        del self._under_way[task.key]
        self._keep(task, answer)

    def _keep(self, task: Task, answer: Answer | None) -> None:
        due = []
        if answer:
            task = replace(task, stored_at=self.add_answer(answer))
            due = self.plan.verdicts_due(self.crew.run, task, answer)
        self.tally.finish(answers=bool(answer), verdicts_spared=len(task.gradings) - len(due))
        for grading in due:
            self._queue_judging(task, grading)

    def _queue_judging(self, task: Task, grading: Grading) -> None:
        self._queue(self.crew.judging[grading.judge], partial(self._judge, task, grading))

    def _judge(self, task: Task, grading: Grading) -> None:
        judge = partial(steps.judge, self.crew, task, self._stored(task), grading)
        try:
            self.add_verdict(self._step(self.crew.judging[grading.judge], task, judge))
        except NotSent:
            self.tally.finish()
        else:
            self.tally.finish(verdicts=1)

    def _stored(self, task: Task) -> Answer:
        """Queued work holds an offset and not the answer, so that a slow judge costs no memory."""
        assert task.stored_at is not None
        return self.folder.answers.at(task.stored_at)

    def _step(self, party: Party, task: Task, take: Callable[[Tab], Record]) -> Record:
        claim = Claim(party)
        tab: Tab = self.crew.tab(party, lambda: self._admit(claim, tab.collecting), task.repeat, afresh=task.afresh)
        try:
            record = take(tab)
        except NotSent as reason:
            self.tally.leave(party, tab, str(reason))
            raise
        else:
            self.tally.record(party, tab, record.error)
        finally:
            self.budget.settle(claim, tab.charges)
        return record

    def _admit(self, claim: Claim, collecting: bool) -> None:
        if self.crew.terms.offline:
            raise NotSent("not in the cache, and --offline sends nothing")
        if not claim.admitted and self._disk_is_full():
            raise NotSent(f"the disk of {self.folder.path} has under {LEAST_FREE_MB} MB free")
        self.pool.about_to_wait()
        # A job that is under way is paid for, so it is collected past --max-cost, and when its provider is stopped.
        self.budget.reserve(claim, committed=collecting)
        if not (claim.admitted or collecting) and (stopped := self.tally.counts[claim.party].stopped):
            raise NotSent(stopped)
        claim.admitted = True

    def _disk_is_full(self) -> bool:
        disk = shutil.disk_usage(self.folder.path)
        return disk.total > 0 and disk.free < LEAST_FREE_MB * MEGABYTE  # Some network drives report no size.
