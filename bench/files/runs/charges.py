"""Adding up what a run paid, call by call."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field

from bench.records import MOST_USD, Answer, Charge, Verdict, plausible

ROLES = ("provider", "reader", "judge")  # Who can be paid.


@dataclass
class Bills:
    """A total of charges. The last record of a call counts, so a call that is stored twice is counted once."""

    billed: dict[int, float | None] = field(default_factory=dict)  # None is an unknown price.
    unsure: dict[int, float | None] = field(default_factory=dict)  # Calls that may have been billed, at an estimate.

    def add(self, charge: Charge) -> None:
        call = hash(charge.call)
        if charge.billed is not None:
            self.unsure.pop(call, None)
        if charge.billed and charge.usd != 0:
            self.billed[call] = charge.usd
        elif charge.billed is None and call not in self.billed:
            self.unsure[call] = charge.usd

    def __or__(self, other: "Bills") -> "Bills":
        return Bills(self.billed | other.billed, self.unsure | other.unsure)

    def __bool__(self) -> bool:
        return bool(self.billed or self.unsure)

    @property
    def usd(self) -> float:
        return math.fsum(usd or 0 for usd in self.billed.values())

    @property
    def unpriced(self) -> int:
        return sum(usd is None for usd in self.billed.values())

    @property
    def unsure_usd(self) -> float:
        return math.fsum(usd or 0 for usd in self.unsure.values())


def charges_in(record: Answer | Verdict) -> Iterator[Charge]:
    """Derive charges from the costs in an answer or a verdict whose calls are not in charges.jsonl."""

    def charge(role: str, usd: float | None, *call: object) -> Charge:
        return Charge(call=str(hash(call)), set=record.set, provider=record.provider, role=role, usd=usd, billed=True)

    if isinstance(record, Verdict):
        if not record.cached:
            yield charge("judge", plausible(record.cost_usd, MOST_USD), record.key, record.judged_at)
    elif record.call_id:
        if not record.cached:
            yield charge("provider", record.cost_usd, record.call_id)
        if record.reader and not record.reader_cached:
            yield charge("reader", record.reader_cost_usd, record.call_id, record.answer, record.cached)
