"""--max-cost. Calls in flight hold a claim on the money, so that a whole wave of them cannot pass the limit."""

import threading
from collections import Counter
from dataclasses import dataclass

from bench.run.crew import Party
from bench.run.transport.faults import NotSent


@dataclass
class Claim:
    party: Party
    usd: float | None = None  # Set aside for it; None until it has had to ask.
    admitted: bool = False


class Budget:
    def __init__(self, limit: float | None, stop: threading.Event) -> None:
        self._limit, self._stop = limit, stop
        self._spent = self._claimed = 0.0
        self._dearest: dict[Party, float] = {}
        self._in_flight: Counter[Party] = Counter()
        self._changed = threading.Condition()

    def reserve(self, claim: Claim, *, committed: bool = False) -> None:
        """Wait until the call surely fits. Raises NotSent when it never will, unless its money is gone already."""
        party = claim.party
        if self._limit is None or claim.usd is not None or not party.paid:
            return
        with self._changed:
            while not self._stop.is_set():
                usd = self._dearest.get(party, party.each_usd or 0)
                left = self._limit - self._spent + 1e-9
                if not committed and (usd > left or left < 2e-9):
                    raise NotSent(f"--max-cost {self._limit:g} is reached")
                # A party's first call goes alone: until then its price is only our estimate.
                trying_out = party not in self._dearest and self._in_flight[party]
                if committed or (not trying_out and usd <= left - self._claimed):
                    claim.usd = usd
                    self._claimed += usd
                    self._in_flight[party] += 1
                    return
                self._changed.wait(0.2)
        raise NotSent("interrupted")

    def settle(self, claim: Claim, charges: list[float | None]) -> None:
        if claim.usd is None:
            return
        # Where the price stays unknown, the estimate stands in for it.
        usd = max(sum(charge or 0 for charge in charges), claim.usd if None in charges else 0)
        with self._changed:
            self._spent += usd
            self._claimed -= claim.usd
            self._in_flight[claim.party] -= 1
            if charges:
                self._dearest[claim.party] = max(usd, self._dearest.get(claim.party, 0))
            self._changed.notify_all()
