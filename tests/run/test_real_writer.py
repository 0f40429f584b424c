"""llama.cpp as the writer and the closed-book reader. Its model is too small to write, so only the protocol counts."""

import os

import pytest
import requests

from tests.support.needs import lacking
from tests.support.server import eventually

pytestmark = pytest.mark.heavy


def test_it_writes_from_a_document(user):
    url = os.environ.get("ASKBENCH_TEST_LLAMA_URL") or lacking("a llama.cpp server, which .ci/run starts")

    def is_up():
        try:
            return requests.get(f"{url}/health", timeout=5).ok
        except requests.ConnectionError:
            return False

    eventually(is_up, seconds=60)
    user.write("askbench.yaml", f"servers:\n  llama: {{url: '{url}/v1', api: openai, key_var: LLAMA_KEY}}\n")
    user.env["LLAMA_KEY"] = "for-the-tests-only"
    user.write("bridge.txt", "The Orlen bridge was opened in 1901.")
    done = user.start("init accuracy --from bridge.txt --writer llama:smol --count 1").wait(180)
    assert "of unknown price" in done.err  # A reply came.
    if done.code == 0:
        assert "llama:smol" in user.read("questions.csv")
    else:
        assert any(
            why in done.err
            for why in ("ran out of tokens", "holds no questions", "gave no more", "knows these", "new facts")
        )
