"""The shared reader: it writes an answer from a search's sources, so that only the search differs."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from bench.records import Answer, Source
from bench.run.extract import extract
from bench.run.llm.chat import Model
from bench.run.prompts import fill_prompt
from bench.run.providers.preset import answer_text
from bench.run.transport.exchange import Calls
from bench.run.transport.faults import BadReply

EXTRACT = "extract"
DEFAULT_BUDGET = 24_000
SEARCHING = "reader_searching"  # The prompt of a turn after which another search is allowed.

# Plain text, which every model can write, and not each vendor's tool calling. Some dress the line in Markdown.
SEARCH_LINE = re.compile(r"^[ \t*`>-]*SEARCH\**:(.*)", re.MULTILINE)


@dataclass(frozen=True)
class Search:
    """The reader's request for more."""

    query: str


@dataclass(frozen=True)
class Reader:
    name: str
    model: Model | None
    prompt: str
    searching_prompt: str = ""  # Empty in a run that allows one search only.

    def read(self, found: Answer, searches_left: int, calls: Calls) -> str | Search:
        """One turn. With no sources the answer is empty, a real miss: a model could only give one from memory."""
        if self.model is None:
            return extract(found.question, found.sources) if found.sources and self.name == EXTRACT else ""
        values = {"question": found.question, "sources": numbered(found.sources)}
        if not searches_left:
            return self.model.ask(fill_prompt(self.prompt, values), calls, self._last_word) if found.sources else ""
        values |= {"queries": "\n".join(found.queries), "searches_left": str(searches_left)}
        said = self.model.ask(fill_prompt(self.searching_prompt, values), calls, answer_text)
        if line := SEARCH_LINE.search(said):
            return Search(line[1].strip().strip("*` "))
        return said if found.sources else ""

    def _last_word(self, said: str) -> str:
        if self.searching_prompt and SEARCH_LINE.search(said):
            raise BadReply("it asked for a search when it had to answer")
        return answer_text(said)


def numbered(sources: Sequence[Source]) -> str:
    return "\n\n".join(
        f"[{number}] {source.title}\n{source.url}\n{source.text}" for number, source in enumerate(sources, 1)
    )


def within_budget(sources: Sequence[Source], budget: int) -> tuple[tuple[Source, ...], int]:
    """Share the characters evenly, short sources passing on what they do not use. Also says how many were cut."""
    kept = list(sources)
    shortest_first = sorted(range(len(kept)), key=lambda at: len(kept[at].text))
    cut = 0
    for served, at in enumerate(shortest_first):
        text = kept[at].text
        share = min(len(text), budget // (len(kept) - served))
        if share < len(text):
            kept[at] = replace(kept[at], text=text[:share])
        budget -= share
        cut += len(text) - share
    return tuple(kept), cut
