"""The services that a run calls (providers, the reader and judges), and how it calls them."""

import math
import time
from collections import defaultdict
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property
from statistics import fmean
from typing import Any

from bench.errors import unknown, warn
from bench.files.runs.folder import RunFolder
from bench.records import NO_READER, Grading, Run, SetPlan
from bench.run.catalog import Catalog
from bench.run.llm.chat import Model
from bench.run.llm.flex import flex_tier
from bench.run.pages.fetcher import MAX_AGE, Fetcher
from bench.run.pages.keeping import KeptPages
from bench.run.parts import GradedParts
from bench.run.providers.preset import Preset
from bench.run.reader import EXTRACT, SEARCHING, Reader
from bench.run.transport import prices
from bench.run.transport.accounts import missing_vars, open_account
from bench.run.transport.calls import CachedCalls, Caller, Meter, Transport
from bench.run.transport.exchange import FLEX, FREE, Bill, Vendor
from bench.run.transport.flex import FLEX_TIMEOUT, FlexTier
from bench.run.transport.links import Links
from bench.run.transport.network import Network
from bench.run.transport.store import Store

MODEL_MAX_AGE = 7 * 24 * 3600
MODEL_TIMEOUT, LOCAL_TIMEOUT = 120, 24 * 3600
LOCAL_JUDGE = Vendor("bertscore", concurrency=1)  # Its name is in cache keys. NumPy already uses every core.
FETCHING_JUDGE = Vendor("pages")  # It waits for web servers, so it works on several answers at once.
PROMPT_CHARS, SOURCE_CHARS = 3000, 24_000  # What a judge is shown, for estimates.


@dataclass(frozen=True)
class CallSettings:
    concurrency: int = 8
    timeout: float | None = None
    retries: int = 3
    retry_errors: bool = False
    flex: bool = False
    offline: bool = False
    allow_private: bool = False
    max_cost: float | None = None
    rpm: Mapping[str, float] = field(default_factory=dict)
    task_options: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Service:
    role: str  # provider, reader or judge
    name: str
    vendor: Vendor
    timeout: float
    typical: Bill
    fees: Mapping[str, float]
    flex: FlexTier | None = None  # Never a provider's, whose latency is measured.

    @property
    def paid(self) -> bool:
        return self.typical != FREE

    @cached_property
    def each_usd(self) -> float | None:
        return prices.price(self.typical, self.fees)

    def usd_for(self, calls: int) -> float | None:
        """No call costs nothing, even at an unknown price, and then the slow list of prices is not loaded."""
        if not calls:
            return 0
        return None if self.each_usd is None else self.each_usd * calls


class Session:
    def __init__(
        self,
        run: Run,
        presets: Mapping[str, Preset],
        catalog: Catalog,
        terms: CallSettings,
        store: Store,
        folder: RunFolder | None,
    ) -> None:
        """`folder` is the one that is resumed, if any."""
        self.run, self.presets, self.terms = run, presets, terms
        self._started, self._cache_dir = time.time(), store.folder.parent
        self.pages = KeptPages(
            folder.own_pages if folder else None,
            allow_private=terms.allow_private and not terms.offline,
            retry_errors=terms.retry_errors and not terms.offline,
        )
        self.providers = {
            name: Service(
                "provider", name, preset.vendor, terms.timeout or preset.timeout, preset.typical, catalog.fees
            )
            for name, preset in presets.items()
        }
        reads = any(preset.kind != "answer" for preset in presets.values())
        model = catalog.model(run.reader, "reader", EXTRACT, NO_READER) if reads else None
        self.reader = Reader(run.reader, model, run.prompts.get("reader", ""), run.prompts.get(SEARCHING, ""))
        self._tiers: dict[str, FlexTier | None] = {}
        if model:
            self.reading = self._model_service(
                "reader", run.reader, model, model.typical(run.reader_budget), catalog.fees
            )
        else:
            self.reading = Service(
                "reader", run.reader, Vendor("local"), terms.timeout or MODEL_TIMEOUT, FREE, catalog.fees
            )
        self.tasks, self.judge_models, self.judging = catalog.tasks, dict[str, Model](), dict[str, Service]()
        gradings = [grading for plan in run.sets for grading in self.gradings(plan)]
        self.graded = GradedParts()
        if folder and (sharing := {each.metric for each in gradings if self.tasks[each.metric].shares_parts}):
            self.graded.recall(verdict for _, verdict in folder.verdicts if verdict.metric in sharing)
        for name in dict.fromkeys(grading.judge for grading in gradings):
            own = [grading for grading in gradings if grading.judge == name]
            if not self.tasks[own[0].metric].local and (judge := catalog.model(name, "judge")):
                self.judge_models[name], bill = judge, typical_verdict(judge, [each.sees_sources for each in own])
                self.judging[name] = self._model_service("judge", name, judge, bill, catalog.fees)
            else:
                local = FETCHING_JUDGE if all(self.tasks[each.metric].fetches_pages for each in own) else LOCAL_JUDGE
                self.judging[name] = Service("judge", name, local, LOCAL_TIMEOUT, FREE, catalog.fees)
        self.services = [*self.providers.values(), self.reading, *self.judging.values()]
        for name in terms.rpm.keys() - catalog.vendors:
            raise unknown("vendor for --rpm", name, catalog.vendors)
        accounts = [open_account(service.vendor) for service in self.services]
        self.transport = Transport(
            store, Network(accounts, terms.retries, terms.rpm), Links(self._cache_dir), catalog.fees
        )

    def _model_service(self, role: str, name: str, model: Model, typical: Bill, fees: Mapping[str, float]) -> Service:
        """A reader or a judge. Where both are one model, they wait for its flex tier together."""
        flex = self._tiers.setdefault(name, flex_tier(model)) if self.terms.flex else None
        if flex and typical.tokens:
            typical = replace(typical, tokens=replace(typical.tokens, tier=FLEX))
        timeout = self.terms.timeout or (FLEX_TIMEOUT if flex else MODEL_TIMEOUT)
        return Service(role, name, model.chat.vendor, timeout, typical, fees, flex)

    def gradings(self, plan: SetPlan) -> tuple[Grading, ...]:
        """The set's current ones for which a judge is called."""
        called = [grading for grading in plan.current_gradings.values() if grading.is_called]
        for grading in (grading for grading in called if grading.metric not in self.tasks):
            warn(f"The task '{grading.metric}' of this run is unknown, and is passed over. Give its --plugin.")
        return tuple(grading for grading in called if grading.metric in self.tasks)

    def open_fetcher(self) -> Fetcher:
        """A cached page must be as fresh as the run's answers, and under a day old."""
        cutoff = datetime.fromisoformat(self.run.cutoff).timestamp() if self.run.cutoff else 0
        return Fetcher(
            self._cache_dir,
            allow_private=self.terms.allow_private,
            offline=self.terms.offline,
            max_age=min(MAX_AGE, time.time() - cutoff),
            stop=self.transport.network.stop,
        )

    def missing_keys(self, needed: Container[Service]) -> str:
        """Which keys to set, a line for each, or nothing."""
        needs = defaultdict(list)
        for service in (service for service in self.services if service in needed):
            if (names := missing_vars(service.vendor)) and not self.terms.offline:
                needs[" and ".join(names)].append(f"the {service.role} {service.name}")
        return "\n".join(
            f"Set {names} in the environment or in .env, for {' and '.join(services)}."
            for names, services in needs.items()
        )

    def calls(
        self, service: Service, meter: Meter | None, repeat: int | None = None, *, afresh: bool = False
    ) -> CachedCalls:
        if self.terms.offline:
            cutoff = -math.inf
        elif service.role != "provider":
            cutoff = self._started - MODEL_MAX_AGE
        else:
            cutoff = self._started if afresh else datetime.fromisoformat(self.run.cutoff).timestamp()
        repeat = repeat if service.role == "provider" else None  # The same prompt is never paid for twice.
        online = meter is not None and not self.terms.offline
        account = service.vendor.account
        caller = Caller(service.role, account, service.timeout, cutoff, meter, online, repeat, service.flex)
        return CachedCalls(self.transport, caller)


def typical_verdict(judge: Model, sees_sources: Sequence[bool]) -> Bill:
    """The mean bill of one call, for tasks of which these see the sources."""
    return judge.typical(round(PROMPT_CHARS + SOURCE_CHARS * fmean(sees_sources)))
