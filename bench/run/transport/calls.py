"""Every paid call goes through here. It is replayed from the cache, or else sent, metered and then cached."""

import json
import math
import time
import uuid
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from typing import Protocol, TypeVar

from bench.errors import warn
from bench.records import Failure, Json, digest
from bench.run.transport.exchange import FREE, Bill, Parse, Raw, Request
from bench.run.transport.faults import FINAL, Fault, Kind, NotSent
from bench.run.transport.flex import FlexTier
from bench.run.transport.links import Links, is_under
from bench.run.transport.locks import KeyLocks
from bench.run.transport.network import Arrival, Network, Pending, may_be_billed
from bench.run.transport.prices import cost_and_usage
from bench.run.transport.private import with_literal_keys
from bench.run.transport.store import CachedReply, Store
from bench.run.transport.wire import within

T = TypeVar("T")

EDITION = 1  # Raised when a request changes, so that the replies cached before can be told from later ones.
POLL_SECONDS = 60  # For one poll. A job's own timeout is on the whole wait.
UNUSABLE = "-unusable"  # Added to the key of a billed but unusable reply, so that it replaces no good one.


class Meter(Protocol):
    """Allows calls, and keeps count of what they cost."""

    def admit(self, *, committed: bool) -> None:
        """Raise NotSent to forbid a call. A committed call only collects a job that is already paid for."""

    def affords_another(self) -> bool:
        """Whether to try again, after an attempt that may have been billed."""

    def sent(self, call: str) -> None: ...

    def settled(self, call: str, *, billed: bool, usd: float | None) -> None: ...


@dataclass(frozen=True)
class Caller:
    """Who makes a set of calls, and with which limits."""

    role: str  # provider, reader or judge
    vendor: str  # Its Vendor.account.
    timeout: float
    cutoff: float  # Replies stored before this time are not replayed.
    meter: Meter | None  # Without one, only the cache is used.
    online: bool  # Whether unpaid requests may be made.
    repeat: int | None = None  # Part of a provider's cache key, so that each repeat is a call of its own.
    flex: FlexTier | None = None


@dataclass
class Transport:
    """What all the calls of a run share."""

    store: Store
    network: Network
    links: Links
    fees: Mapping[str, float] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.locks = KeyLocks(self.store.folder.parent / "locks", self.network.stop)
        self._warned = False

    def warn_if_garbled(self, entry: CachedReply) -> None:
        """The first edition read every reply as UTF-8, and the letters that it lost cannot be restored."""
        if entry.edition == 0 and entry.role == "provider" and "\ufffd" in entry.text and not self._warned:
            self._warned = True
            warn(
                "A reply that an earlier askbench cached has unreadable characters (U+FFFD), and may be graded "
                "wrongly. To ask again, use --fresh with a new --out folder."
            )


@dataclass(frozen=True)
class Receipt:
    key: str
    entry: CachedReply
    replayed: bool


class CachedCalls:
    """Makes the calls for one answer, reading or verdict, and adds up their cost, latency and usage."""

    def __init__(self, transport: Transport, caller: Caller) -> None:
        self._transport, self._caller = transport, caller
        self._store, self._network = transport.store, transport.network
        self._account = transport.network.accounts[caller.vendor]
        self.receipts: list[Receipt] = []
        self.missed = ""  # The key of the last call that the cache lacked.
        self.hopeless = False  # Every further call would fail as one of these did.
        self._collecting = False  # It only polls a job that an earlier run submitted.
        self._held: ExitStack | None = None  # Inside `whole`, the locks of replies that are not yet cached.
        self._must_replay = self._earlier_only = False

    def send(self, request: Request, parse: Callable[[Raw], T]) -> T:
        identity = self._identity(request.stands_for or request)
        key, flex = self._key(identity), self._caller.flex
        if flex:  # The tier is added after the key is made, so that a reply at either tier serves both.
            request = flex.applied(request, self._caller.timeout)

        def attempt() -> T:
            with self._metered(request) as call:
                arrival = self._network.exchange(self._caller.vendor, request, self._caller.timeout)
                if flex:
                    flex.note_reply(arrival.raw)
                return self._settle(key, call, arrival, parse, request)

        def fetch() -> T:
            affords = (lambda: True) if request.bill == FREE else self._meter.affords_another
            if flex:
                return flex.retrying(self._network, self._caller.vendor, attempt, affords)
            return self._network.retrying(self._caller.vendor, attempt, request.once, affords)

        earlier = with_literal_keys(identity)
        return self._cached(key, parse, fetch, earlier_key="" if earlier == identity else self._key(earlier))

    def poll(self, request: Request, parse: Callable[[Raw], T | None]) -> T:
        submit = self.receipts[-1]
        self._collecting = submit.replayed
        key = self._key([self._identity(request), submit.entry.call_id])

        def finished(raw: Raw) -> T:
            if (result := parse(raw)) is None:
                raise Pending
            return result

        try:
            return self._cached(key, finished, lambda: self._await(key, submit, request, finished))
        except Fault as fault:
            if fault.kind is Kind.JOB_FAILED or fault.status in (404, 410):
                self._store.delete(submit.key)  # Only now may the job be submitted again.
            if self.receipts[-1] is submit:  # No result came, so what the job costs is not known.
                unknown = replace(submit.entry, cost_usd=None, usage={})
                self.receipts.append(Receipt(key, unknown, submit.replayed))
            raise

    def compute(self, identity: Json, work: Callable[[], Json], bill: Bill = FREE, parse: Parse | None = None) -> Json:
        key, request = self._key([self._account.vendor.name, identity]), Request("", "", bill=bill)

        def timed() -> Arrival:
            asked_at, started = time.time(), time.perf_counter()
            result = work()
            latency_ms = round((time.perf_counter() - started) * 1000, 3)
            return Arrival(Raw(200, self._network.secrets.scrub_reply(json.dumps(result))), asked_at, latency_ms)

        def read(raw: Raw) -> Json:
            return parse(raw.json) if parse else raw.json

        def fetch() -> Json:
            with self._metered(request) as call:
                return self._settle(key, call, within(self._caller.timeout, timed), read, request)

        return self._cached(key, read, fetch, admitted=bill == FREE)

    @contextmanager
    def whole(self) -> Iterator[None]:
        start, complete = len(self.receipts), False
        with ExitStack() as self._held:
            try:
                yield
                complete = True
            except Fault as fault:
                complete = self._keeps(fault)
                raise
            finally:
                self._held = None
                self._keep_whole(self.receipts[start:], complete=complete)

    def if_cached(self, work: Callable[[], T], *, earlier: bool = False) -> T | None:
        """Do `work` if the reply to its first call is in the cache. Otherwise send nothing, and give None.

        With `earlier`, only an earlier edition's reply will do: today that request may stand for another question.
        """
        self._must_replay, self._earlier_only = True, earlier
        try:
            return work()
        except _NotCached:
            return None
        finally:
            self._must_replay = self._earlier_only = False

    def note(self, name: str, value: Json) -> None:
        """Cache what was learnt from paid replies. It is kept and cleared like them."""
        now = self._now()
        entry = CachedReply(self._caller.role, "", now, now, None, 0.0, {}, 200, json.dumps(value), EDITION)
        self._store.put(self._key([self._account.url(), name]), entry)

    def noted(self, name: str) -> Json:
        entry = self._replayable(self._key([self._account.url(), name]))
        return entry and json.loads(entry.text)

    def locate(self, link: str, redirector: str) -> str | None:
        if not is_under(link, redirector) and not is_under(link, self._account.url(redirector)):
            return None
        return self._transport.links.target(self._account.url(link), online=self._caller.online)

    def failure(self, fault: Fault) -> Failure:
        """The fault that ended these calls, with keys removed so that it can be stored and shown."""
        self.hopeless = fault.fatal
        return Failure(self._caller.role, fault.kind, self._network.secrets.scrub_message(fault.message))

    @property
    def cached(self) -> bool:
        return bool(self.receipts) and all(receipt.replayed for receipt in self.receipts)

    @property
    def cost_usd(self) -> float | None:
        return total([receipt.entry.cost_usd for receipt in self.receipts])

    @property
    def latency_ms(self) -> float | None:
        return total([receipt.entry.latency_ms for receipt in self.receipts])

    @property
    def usage(self) -> dict[str, float]:
        used: Counter[str] = Counter()
        for receipt in self.receipts:
            used.update(receipt.entry.usage)
        return dict(used)

    @property
    def paid(self) -> bool:
        return not all(receipt.replayed for receipt in self.receipts)

    @property
    def _meter(self) -> Meter:
        if self._caller.meter is None:
            raise NotSent("not in the cache")
        return self._caller.meter

    def _keep_whole(self, receipts: list[Receipt], *, complete: bool) -> None:
        now = self._now()
        for receipt in receipts:
            if complete and not receipt.replayed:  # All get the same time, so no cut-off falls between them.
                self._store.put(receipt.key, replace(receipt.entry, stored_at=now))
            elif not complete and receipt.replayed and self._caller.online:
                self._store.delete(receipt.key)  # Its token is stale, and its other half is gone.

    def _now(self) -> float:
        """The time to store a reply under. It is never before the cut-off, even if the clock has been set back."""
        return max(time.time(), self._caller.cutoff)

    def _identity(self, request: Request) -> Json:
        return [request.method, self._account.url(request.path), request.params, request.headers, request.body]

    def _key(self, identity: Json) -> str:
        return cache_key(identity, self._caller.repeat)

    def _cached(
        self,
        key: str,
        parse: Callable[[Raw], T],
        fetch: Callable[[], T],
        *,
        earlier_key: str = "",
        admitted: bool = False,
    ) -> T:
        """Replay the reply under `key`. If there is none, get the meter's consent and call `fetch`."""
        locks, network = self._transport.locks, self._network
        was_stored = False
        with ExitStack() as held:
            held.enter_context(locks.among_threads(key))
            if admitted and self._caller.online:
                held.enter_context(locks.among_runs(key, self._caller.timeout * (network.retries + 2)))
            for stored_under in filter(None, (key, earlier_key, key + UNUSABLE)):
                if entry := self._replayable(stored_under):
                    was_stored = True
                    self.receipts.append(Receipt(stored_under, entry, replayed=True))
                    self._transport.warn_if_garbled(entry)
                    try:
                        return Raw(entry.status, network.secrets.scrub_reply(entry.text)).parsed(parse)
                    except Fault as fault:
                        if self._keeps(fault):
                            raise
                    self.receipts.pop()  # It may have been a transient fault, so the vendor is asked again.
            if self._must_replay and not self.receipts:
                raise _NotCached
            if admitted:
                if self._held:
                    self._held.push(held.pop_all())
                return fetch()
        # The meter may wait for another call that needs the same key, so the lock is released first.
        self.missed = key
        try:
            self._meter.admit(committed=self._collecting)
        except NotSent:
            if was_stored or not self._replayable(key):
                raise
            return self._cached(key, parse, fetch)  # An equal call spent the last of the money, and its reply is here.
        return self._cached(key, parse, fetch, earlier_key=earlier_key, admitted=True)

    def _replayable(self, key: str) -> CachedReply | None:
        entry = self._store.get_since(key, self._caller.cutoff)
        is_too_new = entry and self._earlier_only and not self.receipts and entry.edition >= EDITION
        return None if is_too_new else entry

    @contextmanager
    def _metered(self, request: Request) -> Iterator[str]:
        """Give an attempt its call id. It is recorded as maybe billed before it is sent, so a kill hides no cost."""
        call, paid = uuid.uuid4().hex, request.bill != FREE or request.once
        if paid:
            self._meter.sent(call)
        try:
            yield call
        except Fault as fault:
            charged = self.receipts and self.receipts[-1].entry.call_id == call
            if paid and not charged and not may_be_billed(fault, once=request.once):
                self._meter.settled(call, billed=False, usd=0)
            raise

    def _await(self, key: str, submit: Receipt, request: Request, parse: Callable[[Raw], T]) -> T:
        accepted_at = submit.entry.asked_at + (submit.entry.latency_ms or 0) / 1000
        watched = not submit.replayed  # A job that ended while nobody was watching has no latency.
        job = f"{submit.entry.call_id}-job"  # The same in a later run, which then settles this one's charge.
        if not submit.replayed:
            self._meter.sent(job)

        def attempt() -> T:
            nonlocal watched
            arrival = self._network.exchange(self._caller.vendor, request, min(POLL_SECONDS, self._caller.timeout))
            waited_ms = round((time.time() - accepted_at) * 1000, 3) if watched else None
            try:
                return self._settle(key, job, replace(arrival, latency_ms=waited_ms), parse, request)
            except Pending:
                watched = True
                raise

        return self._network.polling(self._caller.vendor, attempt, accepted_at, self._caller.timeout)

    def _settle(self, key: str, call: str, arrival: Arrival, parse: Callable[[Raw], T], request: Request) -> T:
        """Parse a new reply. A billed reply is cached even if it is unusable, so that a fixed parser can read it."""
        try:
            result = arrival.raw.parsed(parse)
        except Fault as fault:
            if fault.kind in FINAL or fault.kind is Kind.BAD_REPLY:
                self._charge(key if self._keeps(fault) else key + UNUSABLE, call, arrival, request)
            raise
        except Pending:
            raise
        except Exception:  # A bug in a plugin's parser must not lose what was paid for.
            self._charge(key + UNUSABLE, call, arrival, request)
            raise
        self._charge(key, call, arrival, request)
        return result

    def _keeps(self, fault: Fault) -> bool:
        """True if the fault is the result to keep, as a provider's refusal is. A reader or judge is asked again."""
        return fault.kind in FINAL and self._caller.role == "provider"

    def _charge(self, key: str, call: str, arrival: Arrival, request: Request) -> None:
        usd, usage = cost_and_usage(request, arrival.raw, self._transport.fees)
        entry = CachedReply(
            role=self._caller.role,
            call_id=call,
            asked_at=arrival.asked_at,
            stored_at=self._now(),
            latency_ms=arrival.latency_ms,
            cost_usd=usd,
            usage=usage,
            status=arrival.raw.status,
            text=arrival.raw.text,
            edition=EDITION,
        )
        self.receipts.append(Receipt(key, entry, replayed=False))
        if not self._held or key.endswith(UNUSABLE):
            self._store.put(key, entry)
        if self._caller.meter:
            self._caller.meter.settled(call, billed=True, usd=usd)


def cache_key(identity: Json, repeat: int | None) -> str:
    """The key of a call. It depends on no credential, nor on any timeout or retry setting."""
    return digest([identity, repeat])


class _NotCached(Exception):
    """The first call of some work is not in the cache."""


def total(parts: list[float | None]) -> float | None:
    """The sum of the parts, or None if any of them is unknown."""
    known = [part for part in parts if part is not None]
    return round(math.fsum(known), 10) if known and len(known) == len(parts) else None
