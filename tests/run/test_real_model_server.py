"""llama.cpp as reader and judge, through both SDKs. Its model is too small to judge, so only the protocol counts."""

from functools import partial

import pytest

from bench.api.registry import built_in
from bench.files.config import load_config
from bench.files.prompts import bundled_prompt
from bench.jobs.visibility.drafting import questions
from bench.jobs.visibility.drafting.profile import Profile
from bench.run.prompts import fill_prompt
from bench.run.transport.store import Store
from bench.run.writer import Assignment, UnusableReply, choose_writer
from bench.text.brands import Brand
from tests.support import web, world
from tests.support.needs import llama_url

pytestmark = pytest.mark.heavy

KEY = "for-the-tests-only"
# Anthropic's API sends a limit of tokens that overrides the server's, and a small writer then rambles for minutes.
# So only the shortest exchanges go through it.
both_apis = pytest.mark.parametrize("llama", ["openai", "anthropic"], indirect=True)


@pytest.fixture(params=["openai"])
def llama(request, user, tavily):
    url = llama_url()
    base = f"{url}/v1" if request.param == "openai" else url
    user.write("askbench.yaml", f"servers:\n  llama: {{url: '{base}', api: {request.param}, key_var: LLAMA_KEY}}\n")
    user.env["LLAMA_KEY"] = KEY
    user.towns(1)
    return request.param


@both_apis
def test_it_reads_and_judges(user, llama):
    user.start("run towns.csv --providers tavily_basic --reader llama:smol --judge rules --out r").wait(180)
    [read] = user.answers()
    user.start("run towns.csv --providers tavily_basic --reader extract --judge llama:smol --out j").wait(180)
    [verdict] = user.lines("j/verdicts.jsonl")
    # It may ramble to its limit of tokens, or reply in prose. Either way its reply was understood.
    assert read["answer"] or read["error"]["kind"] == "truncated"
    assert verdict["grade"] or verdict["error"]["kind"] == "truncated" or "no grade" in verdict["error"]["message"]
    assert read["reader_cost_usd"] is None and verdict["cost_usd"] is None  # A reply came, at no known price.


@both_apis
def test_a_wrong_key_is_known_for_one(user, llama):
    user.env["LLAMA_KEY"] = "not-that-one"
    user("run towns.csv --providers tavily_basic --reader llama:smol --judge rules --out r", code=1)
    assert user.answers()[0]["error"]["kind"] == "bad_key"


def test_it_reads_a_site(user, llama):
    site = user.serve(web.site({"/": web.html("<h1>Acme</h1><p>Acme sells invoice software to small firms.</p>")}))
    done = user.start(f"init visibility --from {site.url} --writer llama:smol --count 1").wait(180)
    assert "of unknown price" in done.err  # A reply came.
    assert done.code == 0 or any(why in done.err for why in ("ran out of tokens", "does not say", "no usable question"))


@pytest.mark.parametrize("kind", [questions.UNBRANDED, questions.BRANDED], ids=lambda kind: kind.slice)
def test_it_writes_questions(user, llama, kind, monkeypatch):
    """The model seldom gets as far as these prompts through the command, so they are sent directly."""
    monkeypatch.setenv("LLAMA_KEY", KEY)
    catalog = built_in().catalog.configured(load_config(user.home / "askbench.yaml"))
    writer = choose_writer("llama:smol", catalog, Store(user.home / "cache"), None)
    inputs = questions.inputs(kind, Profile("Acme", Brand(), "en", "invoice software", "small firms"), 1, [], 1)
    prompt = fill_prompt(bundled_prompt(kind.prompt), inputs)
    try:
        outcome = writer.write(Assignment(prompt, partial(questions.parse, kind), kind.schema, 100))[0].group
    except UnusableReply as error:
        outcome = str(error)
    assert outcome in kind.intents or "ran out of tokens" in outcome or "holds no questions" in outcome
    assert writer.spending.billed


@pytest.mark.parametrize("task", ["brands", "facts"])
def test_it_does_a_brands_tasks(user, llama, task):
    user.vendor("tavily", {"answer": "Acme costs $49 a month. Ledgerly is cheaper.", **world.hits("A page.")})
    user.write("q.yaml", "brand_terms: Acme\nfacts: [Acme costs $29 a month.]\nquestions: [Which tool is best?]\n")
    user.start(f"run q.yaml --providers tavily --repeats 1 --task {task} --judge llama:smol --out r").wait(180)
    [verdict] = user.lines("r/verdicts.jsonl")
    error = verdict["error"]
    assert error is None or error["kind"] == "truncated" or "the judge's reply" in error["message"]
    assert verdict["cost_usd"] is None  # A reply came, at no known price.


def test_it_judges_a_rubric(user, llama):
    words = "run towns.csv --providers tavily_basic --reader extract --judge llama:smol --out r --rubric"
    user.start(words, "short=The answer is short.").wait(180)
    [verdict] = [each for each in user.lines("r/verdicts.jsonl") if each["metric"] == "rubric_short"]
    error = verdict["error"]
    assert verdict["value"] in (0, 1) or error["kind"] == "truncated" or "no yes or no" in error["message"]
