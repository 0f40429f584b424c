"""llama.cpp as reader and judge, through both SDKs. Its model is too small to judge, so only the protocol counts."""

import os

import pytest
import requests

from tests.support.needs import lacking
from tests.support.server import eventually

pytestmark = pytest.mark.heavy

KEY = "for-the-tests-only"


@pytest.fixture(params=["openai", "anthropic"])
def llama(request, user, tavily):
    url = os.environ.get("ASKBENCH_TEST_LLAMA_URL") or lacking("a llama.cpp server, which .ci/run starts")

    def is_up():
        try:
            return requests.get(f"{url}/health", timeout=5).ok
        except requests.ConnectionError:
            return False

    eventually(is_up, seconds=60)
    base = f"{url}/v1" if request.param == "openai" else url
    user.write("askbench.yaml", f"servers:\n  llama: {{url: '{base}', api: {request.param}, key_var: LLAMA_KEY}}\n")
    user.env["LLAMA_KEY"] = KEY
    user.towns(1)
    return request.param


def test_it_reads_and_judges(user, llama):
    user.start("run towns.csv --providers tavily_basic --reader llama:smol --judge rules --out r").wait(180)
    [read] = user.answers()
    user.start("run towns.csv --providers tavily_basic --reader extract --judge llama:smol --out j").wait(180)
    [verdict] = user.lines("j/verdicts.jsonl")
    # It may ramble to its limit of tokens, or reply in prose. Either way its reply was understood.
    assert read["answer"] or read["error"]["kind"] == "truncated"
    assert verdict["grade"] or verdict["error"]["kind"] == "truncated" or "no grade" in verdict["error"]["message"]
    assert read["reader_cost_usd"] is None and verdict["cost_usd"] is None  # A reply came, at no known price.


def test_a_wrong_key_is_known_for_one(user, llama):
    user.env["LLAMA_KEY"] = "not-that-one"
    user("run towns.csv --providers tavily_basic --reader llama:smol --judge rules --out r", code=1)
    assert user.answers()[0]["error"]["kind"] == "bad_key"
