"""Makes the trial calls, all at once, and keeps what each vendor last replied."""

import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from bench.run.pool import Pool
from bench.run.providers.preset import Reply
from bench.run.session import Service
from bench.run.transport.accounts import Account
from bench.run.transport.calls import CachedCalls, Caller, Transport
from bench.run.transport.exchange import Raw, Request
from bench.run.transport.faults import Fault, Kind, NotSent
from bench.run.transport.links import Links
from bench.run.transport.network import Network, may_be_billed
from bench.run.transport.store import Store


@dataclass(frozen=True)
class Trial:
    service: Service
    account: Account
    ask: Callable[[CachedCalls], Reply]
    model: str = ""  # That it names, if any.
    searches: bool = False  # Its reply should have sources.


@dataclass
class Outcome:
    """What a trial gave: a reply or a fault, and the last exchange behind it."""

    trial: Trial
    reply: Reply | None = None
    fault: Fault | None = None
    request: Request | None = None
    raw: Raw | None = None
    latency_ms: float | None = None
    cost_usd: float | None = None


class _Unlimited:
    """A meter that allows every call. The receipts tell what was spent."""

    def admit(self, *, committed: bool) -> None: ...

    def affords_another(self) -> bool:
        return True

    def sent(self, call: str) -> None: ...

    def settled(self, call: str, *, billed: bool, usd: float | None) -> None: ...


def call_all(trials: Sequence[Trial], fees: Mapping[str, float]) -> list[Outcome]:
    """Nothing is retried. The cache is a new, empty one, so every reply comes from the vendor."""
    network, outcomes = Network([each.account for each in trials], 0, {}), list(map(Outcome, trials))
    pool, current = Pool(network.stop), threading.local()

    def keep(request: Request, raw: Raw) -> None:
        current.outcome.request, current.outcome.raw = request, raw

    def work(transport: Transport, number: int, outcome: Outcome) -> None:
        pool.about_to_wait()
        current.outcome, service = outcome, outcome.trial.service
        # Each is a repeat of its own, or one of two equal requests would be given the other's reply.
        caller = Caller(service.role, service.vendor.account, service.timeout, 0, _Unlimited(), True, number)
        with suppress(NotSent):  # The user has interrupted us.
            _call(outcome, CachedCalls(transport, caller))

    network.on_reply = keep
    with TemporaryDirectory(prefix="askbench-", ignore_cleanup_errors=True) as folder:
        transport = Transport(Store(Path(folder)), network, Links(Path(folder)), fees)
        try:
            for account in network.accounts:
                network.connect(account)
            for number, outcome in enumerate(outcomes):
                vendor = outcome.trial.service.vendor
                pool.submit(
                    vendor.account, vendor.concurrency or len(trials), partial(work, transport, number, outcome)
                )
            while not pool.wait(0.1):  # Short waits, since Ctrl-C does not end one on Windows.
                pass
        finally:
            pool.close()
            network.close()
            transport.store.count_and_close()
    return outcomes


def _call(outcome: Outcome, calls: CachedCalls) -> None:
    try:
        outcome.reply = outcome.trial.ask(calls)
        outcome.latency_ms = calls.latency_ms
    except Fault as fault:
        outcome.fault = fault
    except NotSent:
        raise
    except Exception as error:  # A bug in one adapter must not hide how the others did.
        outcome.fault = Fault(Kind.EXCEPTION, f"{type(error).__name__}: {error}")
    if calls.receipts:
        outcome.cost_usd = calls.cost_usd
        last = calls.receipts[-1].entry
        outcome.raw = outcome.raw or Raw(last.status, last.text)  # A function's result does not cross the network.
    elif not (outcome.fault and outcome.trial.service.paid and may_be_billed(outcome.fault)):
        outcome.cost_usd = 0.0
