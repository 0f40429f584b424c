"""The invented answer engines of the demo's brand example. They are in no catalog, so no other command can ask them."""

import uuid
from collections import Counter
from datetime import UTC, date, datetime, time

from bench.run.invented.wording import Draft
from bench.run.invented.world import ENGINES, OUTAGE_ENGINE, OUTAGE_WEEK, Engine, dice, links_home, named_in
from bench.run.providers.preset import Preset, Reply, Settings
from bench.run.transport.calls import CachedCalls, Receipt
from bench.run.transport.exchange import Calls, Vendor
from bench.run.transport.faults import Fault, Kind
from bench.run.transport.store import CachedReply

ERROR_RATE = 0.007
ERRORS = ((Kind.RATE_LIMIT, "HTTP 429: too many requests"), (Kind.SERVER, "HTTP 502: bad gateway"))


def engines(week: int, day: date) -> list[Preset]:
    """Make the engines as they are in that week. They serve one run, and date their answers to `day`."""
    return [_preset(engine, week, datetime.combine(day, time(), UTC).timestamp()) for engine in ENGINES]


def _preset(engine: Engine, week: int, asked_at: float) -> Preset:
    # A preset is not told which repeat it answers. With one call at a time they come in order, so it counts them.
    vendor, times_asked = Vendor(engine.name, concurrency=1), Counter[str]()

    def ask(question: str, settings: Settings, calls: Calls) -> Reply:
        times_asked[question] += 1
        repeat = times_asked[question]
        luck = dice("answer", week, engine.name, question, repeat)
        if (engine.name, week) == (OUTAGE_ENGINE, OUTAGE_WEEK):
            raise Fault(Kind.SERVER, "HTTP 503: the service is temporarily unavailable")
        if luck.random() < ERROR_RATE:
            raise Fault(*luck.choice(ERRORS))
        _add_receipt(calls, asked_at, round(1000 * engine.seconds * luck.lognormvariate(0, 0.3)))
        named = named_in(week, engine, question, repeat)
        linked = [company for company in named if links_home(company, week, engine, question, repeat)]
        return Draft(engine, luck, linked).reply(question, named)

    return Preset(engine.name, vendor, "answer", ask)


def _add_receipt(calls: Calls, asked_at: float, latency_ms: float) -> None:
    """Give the answer its date and latency without making a call, so that nothing invented enters the cache."""
    assert isinstance(calls, CachedCalls)
    entry = CachedReply(
        role="provider",
        call_id=uuid.uuid4().hex,
        asked_at=asked_at,
        stored_at=asked_at,
        latency_ms=latency_ms,
        cost_usd=0,
        usage={},
        status=200,
        text="",
    )
    calls.receipts.append(Receipt("", entry, replayed=False))
