"""A model that drafts questions. Its calls are cached, retried and billed like a judge's, but belong to no run."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Generic, TypeVar

from bench.errors import UserError
from bench.files.prompts import bundled_prompt
from bench.records import Json
from bench.run.catalog import Catalog
from bench.run.llm import keyed_model
from bench.run.llm.chat import Model
from bench.run.prompts import fill_prompt
from bench.run.providers.preset import answer_text
from bench.run.session import MODEL_MAX_AGE, CallSettings
from bench.run.transport import prices
from bench.run.transport.accounts import missing_vars, open_account
from bench.run.transport.calls import CachedCalls, Caller, Meter, Transport, total
from bench.run.transport.faults import FINAL, Fault, Kind, NotSent
from bench.run.transport.links import Links
from bench.run.transport.network import Network
from bench.run.transport.store import Store
from bench.tasks import JudgeReply

T = TypeVar("T")

TIMEOUT = 300  # A list of questions takes far longer to write than a verdict.
UNUSABLE = FINAL | {Kind.BAD_REPLY}


class WriterError(UserError):
    """The writer gave nothing to work with. Money may have been spent, so this is not bad input."""


class UnusableReply(WriterError):
    """The writer replied twice, and neither reply could be used."""


class OverBudget(WriterError):
    """The next call does not fit in --max-cost, and was not sent."""


@dataclass(frozen=True)
class Assignment(Generic[T]):
    """One thing to be written. `parse` raises BadReply for a reply that cannot be used."""

    prompt: str
    parse: Callable[[JudgeReply], T]
    schema: Json
    reply_tokens: int  # For the estimate.


class Spending:
    """Counts what the writer's calls cost, and allows one only if it is expected to fit. They are made one by one."""

    def __init__(self, limit: float | None) -> None:
        self.limit = limit
        self.expected_usd = 0.0  # Of the next call.
        self.billed: list[float | None] = []
        self.unsure: dict[str, float] = {}  # Calls that got no reply and may have been billed, with their estimates.

    @property
    def usd(self) -> float:
        return sum(usd or 0 for usd in self.billed)

    def admit(self, *, committed: bool) -> None:
        if not self.affords_another():
            raise NotSent(f"--max-cost {self.limit:g} allows no further call")

    def affords_another(self) -> bool:
        at_stake = self.usd + self.expected_usd * (1 + self.billed.count(None)) + sum(self.unsure.values())
        return self.limit is None or at_stake <= self.limit + 1e-9

    def sent(self, call: str) -> None:
        self.unsure[call] = self.expected_usd

    def settled(self, call: str, *, billed: bool, usd: float | None) -> None:
        self.unsure.pop(call, None)
        if billed:
            self.billed.append(usd)


class Writer:
    role = "writer"

    def __init__(self, model: Model, fees: Mapping[str, float], store: Store, spending: Spending) -> None:
        self.model, self.spending, self.replayed = model, spending, 0
        network = Network([open_account(model.chat.vendor)], CallSettings.retries, {})
        self._transport = Transport(store, network, Links(store.folder.parent), fees)

    def estimate(self, *sizes: tuple[int, int]) -> float | None:
        """Price calls, each given as its prompt's characters and its reply's tokens. None if the price is unknown."""
        bills = ((self.model.typical(chars), output) for chars, output in sizes)
        sized = (replace(bill, tokens=bill.tokens and replace(bill.tokens, output=output)) for bill, output in bills)
        return total([prices.price(bill, self._transport.fees) for bill in sized])

    def is_cached(self, assignment: Assignment[T]) -> bool:
        try:
            self._ask(assignment, self._calls(None))
        except (NotSent, Fault):
            return False
        return True

    def write(self, assignment: Assignment[T]) -> T:
        """Ask the model. A reply that cannot be used is asked for once more."""
        self.spending.expected_usd = self.estimate((len(assignment.prompt), assignment.reply_tokens)) or 0
        try:
            return self._attempt(assignment)
        except UnusableReply:
            return self._attempt(assignment)

    def _attempt(self, assignment: Assignment[T]) -> T:
        calls = self._calls(self.spending)
        try:
            found = self._ask(assignment, calls)
        except NotSent as reason:
            raise OverBudget(f"{reason}.") from None
        except Fault as fault:
            error = UnusableReply if fault.kind in UNUSABLE else WriterError
            raise error(f"The {self.role} {self.model} failed: {calls.failure(fault).message.rstrip('.')}.") from None
        self.replayed += calls.cached
        return found

    def _ask(self, assignment: Assignment[T], calls: CachedCalls) -> T:
        return self.model.ask(
            assignment.prompt, calls, lambda text: assignment.parse(JudgeReply(text)), assignment.schema
        )

    def _calls(self, meter: Meter | None) -> CachedCalls:
        # Stored as a judge's, so that `askbench cache` counts and clears these replies too.
        account, cutoff = self.model.chat.vendor.account, time.time() - MODEL_MAX_AGE
        return CachedCalls(self._transport, Caller("judge", account, TIMEOUT, cutoff, meter, online=meter is not None))


class ClosedBookReader(Writer):
    """The reader, answering from memory. Its calls are those of the `no_search` preset, so that a run replays them."""

    role = "reader"
    CALL_SIZE = (400, 200)  # For estimates.

    def recall(self, question: str) -> str:
        prompt = fill_prompt(bundled_prompt("no_search"), {"question": question})
        return self.write(Assignment(prompt, lambda reply: answer_text(str(reply)), None, self.CALL_SIZE[1]))

    def _calls(self, meter: Meter | None) -> CachedCalls:
        account, cutoff = self.model.chat.vendor.account, time.time() - MODEL_MAX_AGE
        caller = Caller("provider", account, TIMEOUT, cutoff, meter, online=meter is not None, repeat=1)
        return CachedCalls(self._transport, caller)


def choose_writer(spec: str | None, catalog: Catalog, store: Store, max_cost: float | None) -> Writer | None:
    """Return the writer that `VENDOR:MODEL` names, or else the default judge. None if no model has its key."""
    spec = keyed_model("judge") if spec is None else spec
    return None if spec is None else Writer(_model(spec, "writer", catalog), catalog.fees, store, Spending(max_cost))


def choose_reader(spec: str, catalog: Catalog, store: Store, spending: Spending) -> ClosedBookReader:
    """Return the reader that `VENDOR:MODEL` names. It shares the writer's `spending`, and so its limit."""
    return ClosedBookReader(_model(spec, "reader", catalog), catalog.fees, store, spending)


def _model(spec: str, role: str, catalog: Catalog) -> Model:
    if not spec.partition(":")[2].strip():
        raise UserError(f"--{role} takes VENDOR:MODEL, such as openai:gpt-5.4-mini; not '{spec}'.")
    model = catalog.model(spec, role)
    assert model, "no keyless choice was offered"
    if missing := missing_vars(model.chat.vendor):
        raise UserError(f"Set {' and '.join(missing)} in the environment or in .env, for the {role} {model}.")
    return model
