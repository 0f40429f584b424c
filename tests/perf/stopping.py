"""What does --until-settled save, and how often is it wrong? Seeded simulations of the product's own rule.

    python -m tests.perf.stopping [--draws 1000]

Half of a question's difficulty is shared by all providers. The margin is 2 points.
"""

import argparse
from statistics import NormalDist, fmean
from typing import NamedTuple

import numpy as np

from bench.records import Settling
from bench.render.stats.estimates import ALPHA, Sample, rate
from bench.render.stats.looks import at_each_look, looks_at
from bench.render.stats.stopping import after_look

MARGIN = 2
SIMPLEQA = (92.1, 90.1, 89.8, 86.3, 84.8, 80.2, 59.1)  # The accuracies of a published table.
SETTINGS = (  # Accuracies, questions, and whether the cheapest is wanted. Each provider costs less than the one before.
    (SIMPLEQA, 4326, False),
    (SIMPLEQA, 1000, False),
    (SIMPLEQA, 300, False),
    ((80, 77.99), 4326, False),
    ((97, 94.99), 4326, False),
    ((80, *[77.99] * 6), 4326, False),
    ((80,) * 4, 4326, False),
    ((80, 80, 70), 4326, True),
    ((80, 77.99), 4326, True),
)


class Outcome(NamedTuple):
    bought: float  # The share of all calls.
    settled: bool
    wrong: bool  # The choice is more than the margin behind.
    covered: float  # The share of the providers whose interval holds their true accuracy.


def one_run(random, accuracies, size, prefer):
    names = [f"p{number}" for number in range(len(accuracies))]
    true = dict(zip(names, accuracies, strict=True))
    luck = (random.normal(size=(size, 1)) + random.normal(size=(size, len(names)))) / 2**0.5
    hits = luck < [NormalDist().inv_cdf(each / 100) for each in accuracies]
    scores = dict(zip(names, hits.T.astype(float).tolist(), strict=True))
    prices = {name: -place for place, name in enumerate(names)} if prefer else None
    state, asked = Settling(providers=tuple(names), looks=looks_at(size), points=MARGIN), {}
    while not state.ended:
        asked |= dict.fromkeys(state.running, state.next_look)
        state = after_look(state, {name: scores[name][: asked[name]] for name in names}, prices)
    alpha = at_each_look(ALPHA, state.looks)
    intervals = {name: rate(Sample(scores[name][:count], [1] * count, alpha=alpha)) for name, count in asked.items()}
    return Outcome(
        sum(asked.values()) / hits.size,
        state.choice is not None,
        state.choice is not None and true[state.choice] < max(accuracies) - MARGIN,
        fmean(each.low <= true[name] / 100 <= each.high for name, each in intervals.items()),
    )


def simulate(accuracies, size, prefer=False, draws=1000):
    """Give the mean of each figure."""
    random = np.random.default_rng(1)
    return Outcome(*np.mean([one_run(random, accuracies, size, prefer) for _ in range(draws)], axis=0))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--draws", type=int, default=1000)
    draws = parser.parse_args().draws
    for accuracies, size, prefer in SETTINGS:
        found = simulate(accuracies, size, prefer, draws)
        figures = ", ".join(f"{name} {value:.1%}" for name, value in found._asdict().items())
        print(f"{accuracies}, {size} questions{', prefer cost' if prefer else ''}: {figures}", flush=True)


if __name__ == "__main__":
    main()
