"""One answer in the making: the provider is asked, the reader reads, and may have the provider search again.

The runner and the plan both drive it, a call at a time, so that neither knows the order of the calls.
"""

from collections import Counter
from dataclasses import replace

from bench.records import Answer, Failure
from bench.run import steps
from bench.run.crew import Crew, Party
from bench.run.reader import Search
from bench.run.steps import Task
from bench.run.transport.calls import Tab, total
from bench.run.transport.faults import Fault


class Inquiry:
    def __init__(self, crew: Crew, task: Task, unread: Answer | None = None) -> None:
        """`unread` is a stored row to go on from. It holds all that its searches found, so none is made again."""
        self._crew, self._task = crew, task
        self._provider = crew.providers[task.provider]
        self._reads = crew.presets[task.provider].kind != "answer"
        made = max(1, len(unread.queries)) if unread else 1
        self._searches_left = max(0, crew.run.searches - made) if self._reads else 0  # Beyond the first.
        self._query = ""  # What the reader last asked for.
        self._turns: list[Tab] = []  # Those of the reader's that got a reply.
        self._advanced = False
        # Its searches are on an earlier line, so the next must not add their cost to the spend again.
        self.answer = unread and replace(unread, cached=True, error=None)
        self.next_party: Party | None = crew.reading if unread else self._provider

    def advance(self, tab: Tab) -> Answer:
        """Make the call that is due to `next_party`. NotSent leaves everything as it was."""
        if self.answer is None:
            self.answer = self._ask(tab)
        elif self.next_party is self._provider:
            self.answer = self._search_again(self.answer, tab)
        else:
            self.answer = self._read(self.answer, tab)
        self._advanced = True
        return self.answer

    def halted(self, reason: str) -> Answer | None:
        """The row that a later run can go on from, if there is anything new to store."""
        if self.answer is None or not self._advanced:
            return None
        return replace(self.answer, error=Failure("reader", "not_sent", reason))

    @property
    def most_calls_left(self) -> Counter[Party]:
        """A reader that asks in vain gives up its searches for one last turn, so it never needs more than this."""
        searches = self._searches_left + (self.answer is None)
        turns = searches * self._reads + (self.next_party is self._crew.reading)
        return Counter({self._provider: searches, self._crew.reading: turns})

    def _ask(self, tab: Tab) -> Answer:
        answer = steps.ask(self._crew, self._task, tab)
        self.next_party = self._crew.reading if steps.needs_reading(self._crew, answer) else None
        if self.next_party and self._searches_left:
            # Not the vendor's rewording, which only some report: there must be one query for each search.
            return replace(answer, queries=(self._as_sent(answer.question),))
        return answer

    def _search_again(self, answer: Answer, tab: Tab) -> Answer:
        answer = steps.search_again(self._crew, self._task, answer, self._query, tab)
        self._searches_left -= 1
        self.next_party = None if answer.error else self._crew.reading
        return answer

    def _read(self, answer: Answer, tab: Tab) -> Answer:
        try:
            said, error = self._crew.reader.read(answer, self._searches_left, tab), None
        except Fault as fault:
            said, error = "", tab.failure(fault)
        if tab.receipts:
            self._turns.append(tab)
        answer = self._with_readers_bill(answer)
        if not isinstance(said, Search):
            self.next_party = None
            return replace(answer, answer=said, error=error)
        if _words(self._as_sent(said.query)) in [[], *map(_words, answer.queries)]:
            self._searches_left = 0
        else:
            self._query, self.next_party = said.query, self._provider
        return answer

    def _with_readers_bill(self, answer: Answer) -> Answer:
        """A row that paid for some turns leaves out those that it replayed: they are on another row's bill."""
        paid = [turn for turn in self._turns if not turn.cached]
        return replace(
            answer,
            reader=self._crew.run.reader,
            reader_cost_usd=total([turn.cost_usd for turn in paid or self._turns]) if self._turns else 0.0,
            reader_cached=bool(self._turns) and not paid,
        )

    def _as_sent(self, query: str) -> str:
        return self._crew.presets[self._task.provider].fitted(query)


def _words(query: str) -> list[str]:
    return query.casefold().split()
