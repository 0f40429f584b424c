"""--max-cost. Calls in flight hold a claim on the money, so that a whole wave of them cannot pass the limit."""

import threading
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass

from bench.records import Charge
from bench.run.session import Service
from bench.run.transport.faults import NotSent

ROUNDING = 1e-9


class OutOfMoney(NotSent):
    pass


@dataclass
class Claim:
    service: Service
    each_usd: float | None = None  # What one attempt is expected to cost; None until it has had to ask.
    usd: float = 0  # What is set aside for it.


class Budget:
    def __init__(self, limit: float | None, stop: threading.Event) -> None:
        self._limit, self._stop = limit, stop
        self._spent = self._claimed = 0.0
        self._dearest: dict[Service, float] = {}
        self._in_flight: Counter[Service] = Counter()
        self._changed = threading.Condition()

    def expected_usd(self, service: Service) -> float | None:
        return self._dearest.get(service) or service.each_usd

    def reached(self) -> OutOfMoney:
        return OutOfMoney(f"--max-cost {self._limit:g} is reached")

    def reserve(self, claim: Claim, *, committed: bool = False) -> None:
        """Wait until the call surely fits. Raises NotSent when it never will, unless its money is gone already."""
        service = claim.service
        if self._limit is None or claim.each_usd is not None or not service.paid:
            return
        with self._changed:
            while not self._stop.is_set():
                usd = self.expected_usd(service) or 0
                left = self._limit - self._spent + ROUNDING
                if not committed and (usd > left or left < 2 * ROUNDING):
                    raise self.reached()
                # A service's first call goes alone: until then its price is only our estimate.
                trying_out = service not in self._dearest and self._in_flight[service]
                if committed or (not trying_out and usd <= left - self._claimed):
                    claim.each_usd = claim.usd = usd
                    self._claimed += usd
                    self._in_flight[service] += 1
                    return
                self._changed.wait(0.2)
        raise NotSent("interrupted")

    def extend(self, claim: Claim, charges: Collection[Charge]) -> bool:
        """Set aside the price of one more call, if it fits now. Its caller may hold a cache key, so must not wait."""
        if self._limit is None or claim.each_usd is None:
            return True
        costs = [_cost(charge, claim.each_usd) for charge in charges]
        more = sum(costs) + max([claim.each_usd, *costs]) - claim.usd
        with self._changed:
            if self._spent + self._claimed + more > self._limit + ROUNDING:
                return False
            self._claimed += more
            claim.usd += more
            return True

    def settle(self, claim: Claim, charges: Collection[Charge]) -> None:
        if claim.each_usd is None:
            return
        billed = [_cost(charge, claim.each_usd) for charge in charges if charge.billed]
        with self._changed:
            self._spent += sum(_cost(charge, claim.each_usd) for charge in charges)
            self._claimed -= claim.usd
            self._in_flight[claim.service] -= 1
            if billed:  # A provider's calls are one answer, and are afforded together. A judge's are one by one.
                usd = max(billed) if claim.service.role == "judge" else sum(billed)
                self._dearest[claim.service] = max(usd, self._dearest.get(claim.service, 0))
            self._changed.notify_all()


def _cost(charge: Charge, estimate: float) -> float:
    """The estimate stands in for a price that stays unknown, and for a call that may have been billed."""
    return estimate if charge.billed is None or charge.usd is None else charge.usd
