"""The grades of parts that several answers share, such as one search result that two providers found."""

import threading
from collections.abc import Callable, Collection, Iterable

from bench.records import Json, Verdict
from bench.run.transport.calls import CachedCalls
from bench.tasks import PARTS, SCOPE


class GradedParts:
    """A scope names all that a part's grade depends on, apart from the part itself."""

    def __init__(self) -> None:
        self._grades: dict[str, dict[str, Json]] = {}
        self._locks: dict[str, threading.Lock] = {}

    def recall(self, verdicts: Iterable[Verdict]) -> None:
        """Take in a folder's grades, which outlast the cache."""
        for details in (verdict.details for verdict in verdicts):
            if SCOPE in details and PARTS in details:
                self._grades[details[SCOPE]] = details[PARTS] | self._grades.get(details[SCOPE], {})

    def get(
        self, scope: str, names: Collection[str], grade: Callable[[list[str]], dict[str, Json]], calls: CachedCalls
    ) -> dict[str, Json]:
        """Have the new parts graded. One thread at a time works in a scope, so no part is graded twice.

        The grades are cached by scope as well as by call, since another run may pack the same parts otherwise.
        """
        with self._locks.setdefault(scope, threading.Lock()):
            known = self._grades.setdefault(scope, {})
            if set(names) - known.keys():
                known.update((calls.noted(scope) or {}) | known)
            if new := sorted(set(names) - known.keys()):
                known.update(grade(new))
                if calls.paid:
                    calls.note(scope, known)
            return {name: known[name] for name in names}
