"""The rule of --until-settled, and intervals that hold at any look."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bench.records import Settling
from bench.render.stats.estimates import z_for
from bench.render.stats.looks import at_any_look, at_each_look, looks_at
from bench.render.stats.stopping import after_look
from tests.perf.stopping import SIMPLEQA, simulate


@given(st.integers(1, 100_000))
def test_looks_rise_to_the_whole_set(size):
    looks = looks_at(size)
    assert list(looks) == sorted(set(looks)) and (looks[0], looks[-1]) == (min(50, size), size)


@given(st.floats(0, 1), st.integers(1, 10_000))
def test_the_correction_lies_between_none_and_bonferronis(p, size):
    assert p <= at_any_look(p, looks_at(size)) <= p * len(looks_at(size)) + 1e-12


def test_random_walks_cross_the_line_about_as_often_as_allowed():
    looks = np.array(looks_at(4326))
    steps = np.random.default_rng(1).normal(size=(40_000, len(looks))) * np.sqrt(np.diff(looks, prepend=0))
    line = z_for(at_each_look(0.05, looks_at(4326)))
    assert 0.035 < (abs(steps.cumsum(axis=1)) / np.sqrt(looks) > line).any(axis=1).mean() < 0.05


def test_a_cheap_provider_that_is_clearly_behind_stays_while_it_may_be_within_the_margin():
    state = Settling(providers=("best", "cheap"), looks=(1000, 2000), points=5)
    scores = {"best": [1.0] * 1000, "cheap": [0.0] * 50 + [1.0] * 950}
    assert after_look(state, scores).running == ["best"]
    first = after_look(state, scores, {"best": 2, "cheap": 1})
    assert (first.running, first.ended) == (["best", "cheap"], "")
    last = after_look(first, {name: own * 2 for name, own in scores.items()}, {"best": 2, "cheap": 1})
    assert (last.choice, last.ended) == ("best", "questions")


@pytest.mark.heavy
def test_it_buys_little_and_is_seldom_wrong():
    published = simulate(SIMPLEQA, 4326, draws=100)
    assert published.bought <= 0.17 and published.covered >= 0.95
    assert simulate((80, 77.99), 4326, draws=1000).wrong <= 0.05
