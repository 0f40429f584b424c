import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from bench.render.stats.estimates import effective_size, mean, quantile, rate
from bench.render.stats.paired import holm, paired


def hits(*pairs):
    return [[1.0] * hit + [0.0] * (asked - hit) for hit, asked in pairs]


@pytest.mark.parametrize(
    ("pairs", "size", "expected"),
    [
        ([(hit, 3) for hit in (3, 3, 2, 1, 0, 0, 0, 0)], 9.842, (0.375, 0.1512, 0.6690)),
        ([(0, 3)] * 24, 24, (0, 0, 0.1380)),
        ([(1, 1)] * 17 + [(0, 1)] * 3, 20, (0.85, 0.6396, 0.9476)),
        ([(1, 3)] * 6, 18, (1 / 3, 0.1628, 0.5625)),
        ([(3, 3), (1, 2), (0, 3), (1, 1), (0, 2), (2, 3)], 7.860, (0.5278, 0.2325, 0.8048)),
    ],
)
def test_the_worked_intervals(pairs, size, expected):
    assert effective_size(hits(*pairs)) == pytest.approx(size, abs=1e-3)
    assert rate(hits(*pairs)) == pytest.approx(expected, abs=1e-4)


@given(st.lists(st.lists(st.sampled_from([0.0, 1.0]), min_size=1, max_size=6), min_size=1, max_size=40))
def test_an_interval_holds_its_rate_and_claims_no_more_than_the_answers_know(values):
    found = rate(values)
    assert 0 <= found.low <= found.value <= found.high <= 1 and found.low < found.high
    assert len(values) - 1e-9 <= effective_size(values) <= sum(map(len, values)) + 1e-9
    assert rate(values[::-1]) == found


@given(st.integers(0, 60), st.integers(1, 60))
def test_without_repeats_it_is_the_textbook_wilson_interval(right, wrong):
    expected = binomtest(right, right + wrong).proportion_ci(method="wilson")
    assert rate([[1.0]] * right + [[0.0]] * wrong)[1:] == pytest.approx(tuple(expected), abs=1e-6)


def test_a_quantile_lies_between_order_statistics_and_few_values_leave_it_open():
    assert quantile([[n] for n in range(1, 101)], 0.5) == (50.5, 40, 61)
    assert quantile([[n] for n in range(1, 6)], 0.5) == (3, None, None)
    assert quantile([[n] for n in range(1, 21)], 0.95) == (pytest.approx(19.05), 17, None)


def test_a_mean_is_over_questions_and_one_question_gives_no_interval():
    assert mean([[1, 1, 1], [3], [5]]) == pytest.approx((3, -1.9683, 7.9683), abs=1e-4)
    assert mean([[2, 4]]) == (3, None, None)


@pytest.mark.parametrize(
    ("differences", "expected"),
    [
        ([n / 3 for n in (0, 0, 1, 2, 2, 1, 1, 0)], (0.2917, -0.1007, 0.6840, 0.1222)),
        ([1] * 15 + [-1] * 5 + [0] * 80, (0.1, 0.0108, 0.1892, 0.0284)),
        ([0] * 24, (0, -0.0880, 0.0880, 1)),
    ],
)
def test_the_worked_comparisons(differences, expected):
    assert paired(differences, padded=True) == pytest.approx(expected, abs=1e-4)


@given(st.lists(st.sampled_from([-1, -0.5, 0, 0.5, 1]), min_size=2, max_size=40))
def test_the_test_and_the_interval_agree(differences):
    gap = paired(differences, padded=True)
    assert (gap.p < 0.05) == (gap.low > 0 or gap.high < 0)


def test_holm_stops_at_the_first_test_that_fails():
    assert holm([0.04, 0.01, None, 0.03]) == [False, True, False, False]
    assert holm([0.04, 0.01, 0.02]) == [True, True, True]
