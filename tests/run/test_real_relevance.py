"""llama.cpp as the judge of relevance. Its model is too small to judge, so only the protocol counts."""

import pytest

from tests.run.test_real_model_server import llama  # noqa: F401

pytestmark = pytest.mark.heavy


@pytest.mark.usefixtures("llama")
def test_it_grades_results(user):
    user.start("run towns.csv --providers tavily_basic --reader none --task relevance --judge llama:smol --out r").wait(
        180
    )
    [verdict] = user.lines("r/verdicts.jsonl")
    error = verdict["error"]
    assert error is None or error["kind"] == "truncated" or "the judge's reply" in error["message"]
    assert verdict["cost_usd"] is None  # A reply came, at no known price.
