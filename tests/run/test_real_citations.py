"""llama.cpp as the judge of citations. Its model is too small to judge, so only the protocol counts."""

import pytest

from tests.run.test_real_model_server import llama  # noqa: F401
from tests.support.web import html, site

pytestmark = pytest.mark.heavy


@pytest.mark.usefixtures("llama")
def test_it_checks_citations(user):
    web = user.serve(site({"/a": html("Acme costs $29 a month.")}))
    results = [{"url": f"{web.url}/a", "title": "Acme", "content": "Acme costs $29 a month."}]
    user.vendor("tavily", {"answer": "Acme costs $29 a month [1].", "results": results})
    user.write("q.yaml", "questions: [What does Acme cost]\n")
    user.start("run q.yaml --providers tavily --task citations --judge llama:smol --allow-private --out r").wait(180)
    [verdict] = [each for each in user.lines("r/verdicts.jsonl") if each["metric"] == "citations"]
    error = verdict["error"]
    assert error is None or error["kind"] == "truncated" or "the judge's reply" in error["message"]
    assert verdict["cost_usd"] is None  # A reply came, at no known price.
