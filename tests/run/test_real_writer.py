"""llama.cpp as the writer and the closed-book reader. Its model is too small to write, so only the protocol counts."""

import pytest

from tests.support.needs import llama_url

pytestmark = pytest.mark.heavy


def test_it_writes_from_a_document(user):
    user.write("askbench.yaml", f"servers:\n  llama: {{url: '{llama_url()}/v1', api: openai, key_var: LLAMA_KEY}}\n")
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
