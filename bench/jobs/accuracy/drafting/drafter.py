"""Taking questions from each document in turn, until there are enough."""

import math
from collections import Counter, deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from bench.files.corpus import Document
from bench.files.prompts import bundled_prompt
from bench.jobs.accuracy.drafting import filters, replies
from bench.jobs.accuracy.drafting.filters import Candidate, Dropped
from bench.run.prompts import fill_prompt
from bench.run.writer import Assignment, OverBudget, UnusableReply, WriterError
from bench.text.sampling import spread
from bench.text.words import passages

PASSAGE_CHARS = 4000
FEWEST_PER_CALL, MOST_PER_CALL, SPARE = 3, 8, 1
MOST_LISTED = 40  # Of a document's earlier questions, in a prompt.
MOST_FAILURES = 3  # In a row, of either model.
CALLS_PER_PLANNED = 4
THINKING_TOKENS, QUESTION_TOKENS = 300, 100  # For estimates.

Batch = Assignment[list[Candidate]]


class Kept(NamedTuple):
    candidate: Candidate
    url: str
    is_checked: bool  # Whether the reader was asked it with no search, and did not know.


@dataclass
class _Progress:
    """How far the work on one document has got."""

    document: Document
    passages: list[str]
    calls: int = 0
    fruitless: int = 0  # Calls since it last gave a question.
    offered: list[str] = field(default_factory=list)
    waiting: deque[Candidate] = field(default_factory=deque)

    @property
    def is_spent(self) -> bool:
        return not self.waiting and self.fruitless > len(self.passages)


class Drafter:
    """`write` asks the writer. `recall` asks the reader with no search, and is None if known questions are kept."""

    def __init__(
        self,
        documents: Sequence[Document],
        count: int,
        write: Callable[[Batch], list[Candidate]],
        recall: Callable[[str], str] | None,
    ) -> None:
        self.kept: list[Kept] = []
        self.dropped: Counter[Dropped] = Counter()
        self.failures: list[WriterError] = []
        self.stopped_by: WriterError | None = None
        self._count, self._write, self._recall = count, write, recall
        self._sources = [
            _Progress(each, spread(list(passages(each.text, PASSAGE_CHARS)))) for each in spread(documents)
        ]
        per_passage = math.ceil(count / sum(len(each.passages) for each in self._sources))
        self._per_call = min(MOST_PER_CALL, max(FEWEST_PER_CALL, per_passage))
        self._planned = max(min(count, len(documents)), math.ceil(count / self._per_call))
        self._calls_left = CALLS_PER_PLANNED * self._planned
        self._failures_in_a_row: Counter[str] = Counter()
        self._known: list[Candidate] = []

    def plan(self) -> list[Batch]:
        """Return calls like those that are needed if no question is dropped. The first is the real one."""
        sources = self._sources
        share = self._share(len(sources))
        return [self._batch(sources[at % len(sources)], share) for at in range(self._planned)]

    def run(self) -> None:
        try:
            while self._missing and self._calls_left and (live := [s for s in self._sources if not s.is_spent]):
                for done, source in enumerate(live):
                    self._take_turn(source, self._share(len(live) - done))
        except WriterError as error:
            self.stopped_by = error
        # What is paid for already is used, even when no more can be written.
        while self._missing and (live := [source for source in self._sources if source.waiting]):
            for source in live:
                self._take(source, min(1, self._missing))

    @property
    def _missing(self) -> int:
        return self._count - len(self.kept)

    def _share(self, documents: int) -> int:
        return min(self._per_call, math.ceil(self._missing / documents))

    def _batch(self, source: _Progress, wanted: int) -> Batch:
        inputs = {
            "count": str(wanted + SPARE),
            "title": source.document.title[:300],
            "passage": source.passages[source.calls % len(source.passages)],
            "request": str(source.calls + 1),
            "written": "\n".join(source.offered[-MOST_LISTED:]),
        }
        prompt = fill_prompt(bundled_prompt("write_from_passage"), inputs)
        return Assignment(prompt, replies.parse, replies.SCHEMA, THINKING_TOKENS + QUESTION_TOKENS * (wanted + SPARE))

    def _take_turn(self, source: _Progress, wanted: int) -> None:
        wanted -= self._take(source, wanted)
        if not (wanted and self._calls_left):
            return
        if self.stopped_by:
            raise self.stopped_by
        batch = self._batch(source, wanted)
        self._calls_left -= 1
        source.calls += 1
        source.fruitless += 1
        try:
            offered = self._write(batch)
        except UnusableReply as error:
            self._note_failure("writer", error)
            return
        self._failures_in_a_row["writer"] = 0
        source.offered += [each.question for each in offered]
        source.waiting += offered
        self._take(source, wanted)

    def _take(self, source: _Progress, wanted: int) -> int:
        """Keep up to this many of the questions that wait, and return how many were kept."""
        taken = 0
        while source.waiting and taken < wanted:
            candidate = source.waiting.popleft()
            others = [*(each.candidate for each in self.kept), *self._known]
            if reason := filters.flaw(candidate, source.document.text, others) or self._check_memory(candidate):
                self.dropped[reason] += 1
            else:
                self.kept.append(Kept(candidate, source.document.url, is_checked=self._recall is not None))
                taken, source.fruitless = taken + 1, 0
        return taken

    def _check_memory(self, candidate: Candidate) -> Dropped | None:
        if self._recall is None:
            return None
        if self._failures_in_a_row["reader"] >= MOST_FAILURES:
            return Dropped.UNCHECKED
        try:
            from_memory = self._recall(candidate.question)
        except OverBudget as error:
            self.stopped_by, self._recall = error, None
            return None
        except WriterError as error:
            self._note_failure("reader", error)
            return Dropped.UNCHECKED
        self._failures_in_a_row["reader"] = 0
        if not filters.is_known(candidate, from_memory):
            return None
        self._known.append(candidate)
        return Dropped.KNOWN

    def _note_failure(self, role: str, error: WriterError) -> None:
        self.failures.append(error)
        self._failures_in_a_row[role] += 1
        if self._failures_in_a_row[role] >= MOST_FAILURES:
            self.stopped_by = error
