"""The pages of one run folder. Each is fetched once, however many answers and threads want it."""

import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial

from bench.files.runs.folder import RunFolder
from bench.files.runs.log import Log
from bench.files.runs.pages import PageIndex
from bench.records import FetchedPage
from bench.run.pages.fetcher import Fetcher
from bench.run.pool import Pool
from bench.run.transport.faults import NotSent
from bench.text.addresses import unwrapped
from bench.text.links import page_of

AT_ONCE = 4  # Of one answer's pages.


class KeptPages:
    """Outside `fetching`, as when a plan is rehearsed, a page that the folder lacks raises NotSent."""

    def __init__(self, log: Log[FetchedPage] | None, *, allow_private: bool, retry_errors: bool) -> None:
        self._index = PageIndex(log)
        retried = {"private": allow_private, "transient": retry_errors}
        self._to_retry = {page for page, outcome in self._index.outcomes.items() if retried.get(outcome)}
        self._lock = threading.Lock()
        self._turns: dict[str, threading.Lock] = {}
        self._fetch_and_keep: Callable[[str], None] | None = None
        self._about_to_wait: Callable[[], None] = lambda: None

    def still_stand(self, outcomes: Mapping[str, str]) -> bool:
        """Whether the pages that a verdict rests on are as it found them, with none to be tried again."""
        return all(self._holds(page) and self._index.outcomes[page] == was for page, was in outcomes.items())

    @contextmanager
    def fetching(
        self, folder: RunFolder, open_fetcher: Callable[[], Fetcher], about_to_wait: Callable[[], None]
    ) -> Iterator[None]:
        """The file and the fetcher are opened for the first page, since most runs want none."""
        opened: list[tuple[Fetcher, Callable[[FetchedPage], int]]] = []

        def fetch_and_keep(url: str) -> None:
            with self._lock:
                if not opened:
                    opened.append((open_fetcher(), stack.enter_context(folder.pages_to_add_to().appending())))
            [(fetcher, append)] = opened
            page = replace(fetcher.fetch(unwrapped(url) or url), url=url)
            if page.setback == "offline":
                raise NotSent("a page is not in the cache, and --offline fetches nothing")
            self._index.add(page, append(page))
            self._to_retry.discard(page_of(url))

        with ExitStack() as stack:
            self._index.log = folder.pages
            self._fetch_and_keep, self._about_to_wait = fetch_and_keep, about_to_wait
            yield

    def get(self, urls: Sequence[str]) -> list[FetchedPage]:
        if wanted := [url for url in urls if not self._holds(page_of(url))]:
            self._fetch_all(wanted)
        return [page for url in urls if (page := self._index.get(url))]

    def _holds(self, page: str) -> bool:
        return page in self._index.outcomes and page not in self._to_retry

    def _fetch_all(self, urls: Sequence[str]) -> None:
        if (fetch_and_keep := self._fetch_and_keep) is None:
            raise NotSent("a page has yet to be fetched")
        self._about_to_wait()
        pool = Pool(threading.Event())

        def fetch_once(url: str) -> None:
            pool.about_to_wait()
            with self._turns.setdefault(page_of(url), threading.Lock()):
                if not self._holds(page_of(url)):
                    fetch_and_keep(url)

        try:
            for url in urls:
                pool.submit("pages", AT_ONCE, partial(fetch_once, url))
            pool.wait(threading.TIMEOUT_MAX)
        finally:
            pool.close()
