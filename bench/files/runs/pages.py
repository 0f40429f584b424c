"""The pages that a run folder holds, found by address."""

from bench.files.runs.log import Log
from bench.records import FetchedPage
from bench.text.links import page_of


class PageIndex:
    """Only offsets are held in memory. The last line for a page is the one that counts."""

    def __init__(self, log: Log[FetchedPage] | None = None) -> None:
        self.log = log
        self._offsets: dict[str, int] = {}
        self.outcomes: dict[str, str] = {}  # By page.
        for offset, page in log or ():
            self.add(page, offset)

    def add(self, page: FetchedPage, offset: int) -> None:
        name = page_of(page.url)
        self._offsets[name], self.outcomes[name] = offset, page.outcome

    def get(self, url: str) -> FetchedPage | None:
        offset = self._offsets.get(page_of(url))
        return None if offset is None or self.log is None else self.log.at(offset)
