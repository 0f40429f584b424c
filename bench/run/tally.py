"""How a run is going, service by service, and when to stop calling one."""

import threading
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from bench.errors import warn
from bench.files.runs.charges import Bills
from bench.records import Charge, Failure, Verdict
from bench.run.budget import OutOfMoney
from bench.run.plan import Plan
from bench.run.session import Service
from bench.run.transport.calls import CachedCalls
from bench.run.transport.faults import FINAL, NotSent

FAILURES_IN_A_ROW = 25
# A reader or judge that has never worked is misconfigured, and its failures tell us nothing about any provider.
FAILURES_FROM_THE_START = 5


@dataclass
class Count:
    done: int = 0
    failed: int = 0
    cached: int = 0
    left: Counter[str] = field(default_factory=Counter)  # Calls not made, by the reason why.
    in_a_row: int = 0
    last_failure: str = ""
    stopped: str = ""  # Why no more calls are sent.

    @property
    def mostly_failed(self) -> bool:
        return self.failed > self.done and not self.left


class Tally:
    def __init__(self, services: list[Service], plan: Plan, *, discreet: bool) -> None:
        self._discreet = discreet  # Error messages can quote a question that must stay out of logs.
        # Earlier work counts too: one answer that fails again does not make a resumed run a failure.
        self.counts = {service: Count(done=plan.done[service], failed=plan.failed[service]) for service in services}
        self._by_task = defaultdict(Count, {key: Count(done=done) for key, done in plan.done_by_task.items()})
        self.finished = self.expected = 0  # Of this command's assignments: answers, and verdicts.
        self.answers_planned = 0
        self.is_out_of_money = False
        self.answers = self.verdicts = self.errors = 0
        self.bills = Bills()
        self._lock = threading.Lock()

    def expect(self, answers: int, verdicts: int) -> None:
        self.answers_planned += answers
        self.expected += answers + verdicts

    def record(self, service: Service, calls: CachedCalls, failure: Failure | None) -> None:
        with self._lock:
            count = self.counts[service]
            count.cached += calls.cached
            count.in_a_row = count.in_a_row + 1 if failure and failure.kind not in FINAL else 0
            if failure is None:
                count.done += 1
                return
            count.failed += 1
            self.errors += 1
            count.last_failure = self._described(failure)
            never_worked = service.role != "provider" and not count.done
            too_many = count.in_a_row >= (FAILURES_FROM_THE_START if never_worked else FAILURES_IN_A_ROW)
            if (calls.hopeless or too_many) and not count.stopped:
                count.stopped = f"stopped after {count.last_failure}"
                warn(f"The {service.role} {service.name} {count.stopped}")

    def record_verdict(self, judge: Service, verdict: Verdict) -> None:
        with self._lock:
            count = self._by_task[judge, verdict.metric]
            if verdict.error:
                count.failed += 1
                count.last_failure = self._described(verdict.error)
            else:
                count.done += 1

    def leave(self, service: Service, reason: NotSent) -> None:
        with self._lock:
            self.counts[service].left[str(reason)] += 1
            self.is_out_of_money |= isinstance(reason, OutOfMoney)

    def charge(self, charges: Iterable[Charge]) -> None:
        with self._lock:
            for charge in charges:
                self.bills.add(charge)

    def finish(self, *, answers: int = 0, verdicts: int = 0, verdicts_spared: int = 0) -> None:
        """A assignment has ended, having stored these."""
        with self._lock:
            self.finished += 1
            self.answers += answers
            self.verdicts += verdicts
            self.expected -= verdicts_spared

    @property
    def cached(self) -> int:
        """Calls to providers; or verdicts, where no answer is asked for."""
        role = "provider" if self.answers_planned else "judge"
        return sum(count.cached for service, count in self.counts.items() if service.role == role)

    @property
    def spend(self) -> Bills:
        """A copy, which other threads do not change."""
        with self._lock:
            return self.bills | Bills()

    @property
    def stopped_providers(self) -> list[str]:
        return [service.name for service, count in self.counts.items() if service.role == "provider" and count.stopped]

    @property
    def is_held_up(self) -> bool:
        """Whether work was left undone for any other reason than a provider's own failures."""
        others = (count for service, count in self.counts.items() if service.role != "provider" or not count.stopped)
        return any(count.left for count in others)

    def troubles(self) -> list[str]:
        """Why the run cannot be called done."""
        found = []
        for service, count in self.counts.items():
            who = f"The {service.role} {service.name}"
            found += [f"{who} has {left:,} left to do: {reason}" for reason, left in count.left.items()]
            if count.mostly_failed:
                cause = f" The last was {count.last_failure}" if count.last_failure else " See --retry-errors."
                found.append(f"{who} failed {count.failed:,} of {count.failed + count.done:,} calls.{cause}")
        return found

    def failing_tasks(self) -> Iterator[tuple[str, str]]:
        """Each task that mostly fails, and why, where its judge's other work keeps that out of `troubles`."""
        for (judge, task), count in self._by_task.items():
            if count.mostly_failed and not self.counts[judge].mostly_failed:
                share = f"{count.failed:,} of {count.failed + count.done:,} verdicts of the task '{task}'"
                yield task, f"The judge {judge.name} failed {share}. The last was {count.last_failure}"

    def _described(self, failure: Failure) -> str:
        return failure.kind if self._discreet else f"{failure.kind}: {failure.message}"
