"""Everyone that a run calls on (providers, the reader, judges), and the terms on which it does."""

import math
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property

from bench.errors import unknown
from bench.records import NO_READER, RULES, Run
from bench.run.catalog import Catalog
from bench.run.llm.chat import Model
from bench.run.providers.preset import Preset
from bench.run.reader import EXTRACT, Reader
from bench.run.transport import prices
from bench.run.transport.accounts import missing_vars, open_account
from bench.run.transport.calls import Caller, Tab, Transport
from bench.run.transport.exchange import FREE, Bill, Vendor
from bench.run.transport.faults import NotSent
from bench.run.transport.links import Links
from bench.run.transport.network import Network
from bench.run.transport.store import Store

MODEL_MAX_AGE = 7 * 24 * 3600
MODEL_TIMEOUT = 120
JUDGE_PROMPT_CHARS = 3000  # For estimates only.


@dataclass(frozen=True)
class Terms:
    concurrency: int = 8
    timeout: float | None = None
    retries: int = 3
    retry_errors: bool = False
    offline: bool = False
    max_cost: float | None = None
    rpm: Mapping[str, float] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Party:
    role: str  # provider, reader or judge
    name: str
    vendor: Vendor
    timeout: float
    typical: Bill
    fees: Mapping[str, float]

    @property
    def paid(self) -> bool:
        return self.typical != FREE

    @cached_property
    def each_usd(self) -> float | None:
        return prices.price(self.typical, self.fees)


def cache_only() -> None:
    """Admits no call."""
    raise NotSent


class Crew:
    def __init__(self, run: Run, presets: Mapping[str, Preset], catalog: Catalog, terms: Terms, store: Store) -> None:
        self.run, self.presets, self.terms = run, presets, terms
        self._started, self._fees = time.time(), catalog.fees
        self.providers = {
            name: Party("provider", name, preset.vendor, terms.timeout or preset.timeout, preset.typical, catalog.fees)
            for name, preset in presets.items()
        }
        reads = any(preset.kind != "answer" for preset in presets.values())
        model = catalog.model(run.reader, "reader", EXTRACT, NO_READER) if reads else None
        self.reader = Reader(run.reader, model, run.prompts.get("reader", ""))
        self.reading = self._party("reader", self.reader.model, run.reader_budget)
        names = (grading.judge for plan in run.sets for grading in plan.current_gradings.values())
        self.judges = {name: model for name in names if (model := catalog.model(name, "judge", RULES))}
        self.judging = {name: self._party("judge", model, JUDGE_PROMPT_CHARS) for name, model in self.judges.items()}
        self.parties = [*self.providers.values(), self.reading, *self.judging.values()]
        for name in terms.rpm.keys() - catalog.vendors:
            raise unknown("vendor for --rpm", name, catalog.vendors)
        accounts = (open_account(party.vendor) for party in self.parties)
        self.transport = Transport(
            store, Network(accounts, terms.retries, terms.rpm), Links(store.folder.parent), catalog.fees
        )

    def missing_keys(self) -> list[str]:
        return [
            f"The {party.role} {party.name} needs a key. Set {' and '.join(names)} in the environment or in .env."
            for party in self.parties
            if (names := missing_vars(party.vendor)) and not self.terms.offline
        ]

    def tab(self, party: Party, admit: Callable[[], None], repeat: int | None = None, *, afresh: bool = False) -> Tab:
        if self.terms.offline:
            cutoff = -math.inf
        elif party.role != "provider":
            cutoff = self._started - MODEL_MAX_AGE
        else:
            cutoff = self._started if afresh else datetime.fromisoformat(self.run.cutoff).timestamp()
        online = admit is not cache_only and not self.terms.offline
        return Tab(self.transport, Caller(party.role, party.vendor.name, party.timeout, cutoff, admit, online, repeat))

    def _party(self, role: str, model: Model | None, prompt_chars: int) -> Party:
        timeout = self.terms.timeout or MODEL_TIMEOUT
        if model is None:
            return Party(role, self.run.reader, Vendor("local"), timeout, FREE, self._fees)
        return Party(role, str(model), model.chat.vendor, timeout, model.typical(prompt_chars), self._fees)
