"""The shared reader: it writes an answer from a search's sources, so that only the search differs."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from bench.records import Source
from bench.run.extract import extract
from bench.run.llm.chat import Model
from bench.run.prompts import fill_prompt
from bench.run.providers.preset import answer_text
from bench.run.transport.exchange import Calls

EXTRACT = "extract"
DEFAULT_BUDGET = 24_000


@dataclass(frozen=True)
class Reader:
    name: str
    model: Model | None
    prompt: str

    def read(self, question: str, sources: Sequence[Source], calls: Calls) -> str:
        if not sources:
            return ""  # A real miss. Asked anyway, a model might answer from memory.
        if self.model is None:
            return extract(question, sources) if self.name == EXTRACT else ""
        prompt = fill_prompt(self.prompt, {"question": question, "sources": numbered(sources)})
        return self.model.ask(prompt, calls, answer_text)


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
        kept[at] = replace(kept[at], text=text[:share])
        budget -= share
        cut += len(text) - share
    return tuple(kept), cut
