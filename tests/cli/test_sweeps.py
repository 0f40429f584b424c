import json
import re
import shlex
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

import askbench
from bench.api.registry import built_in
from bench.files.sweeps import read_values, spelled
from tests.support import world
from tests.support.server import example
from tests.support.user import key_of

pytestmark = pytest.mark.heavy

RUN = "run towns.csv --reader extract --judge rules --out r"
DEPTHS = "--sweep tavily_basic.search_depth=basic,advanced"
FUNCTION = """
def answer(question, k=2, *, mode="a"):
    open("calls", "a").write(f"{k!r} ")
    number = int(question.split()[-1][:-1])
    return {"answer": f"K{number}" if number < k else "Quillon"}
"""


def by_results(seen):
    return (world.right if world.number_in(seen.body["query"]) < seen.body["max_results"] else world.wrong)(seen)


def endpoint(user):
    def reply(seen):
        number = world.number_in(seen.body["q"])
        return {"text": f"K{number}" if number < seen.body["options"]["k"] else "Quillon"}

    server = user.serve(reply)
    body = "{q: '{question}', options: {k: 2, mode: a}, rerank: {mode: b}}"
    entry = f"{{url: '{server.url}', body: {body}, params: {{fast: true}}, answer: text, price: 0.002}}"
    others = "  mine: {python: 'mine:answer'}\n  deep: {like: tavily_advanced, settings: {novelty: 1}}\n"
    user.write("askbench.yaml", f"providers:\n  'rag.v1:b': {entry}\n{others}")
    user.write("mine.py", FUNCTION)
    return server


def commands(user):
    lines = (line.strip() for line in user.read("r/report.md").splitlines())
    return [shlex.split(line)[1:] for line in lines if line.startswith("askbench run")]


def test_a_grid_is_asked_priced_drawn_and_can_be_measured_again(user):
    tavily = user.vendor("tavily", by_results)
    user.towns(4)
    result = user(f"{RUN} {DEPTHS} --sweep tavily_basic.max_results=10,1,3")
    sent = Counter((seen.body["max_results"], seen.body["search_depth"]) for seen in tavily.seen)
    assert sent == {(count, depth): 4 for count in (1, 3, 10) for depth in ("basic", "advanced")}
    stored = json.loads(user.read("r/run.json"))["providers"]["tavily_basic.max_results-3.search_depth-advanced"]
    assert stored["variant"] == {"base": "tavily_basic", "settings": {"max_results": 3, "search_depth": "advanced"}}
    report = user.read("r/report.md")
    rows = re.findall(r"^\| (\d+) \| (\w+) \| (\d+)%.* \| \$(\d+)", report, re.MULTILINE)
    assert rows == [
        (count, depth, score, cost)
        for count, score in (("1", "25"), ("3", "75"), ("10", "100"))
        for depth, cost in (("basic", "8"), ("advanced", "16"))
    ]
    assert report.count("is flattered") == " ".join((result.out + result.err).split()).count("is flattered") == 1

    user("render r --out site")
    pages = {name: text.decode() for name, text in user.files("site").items() if name.endswith(".html")}
    [trade_offs] = [text for name, text in pages.items() if "trade-offs" in name]
    assert "Accuracy at each value of max_results" in trade_offs
    assert "Cost per 1,000 at each value of search_depth" in trade_offs
    assert ">search_depth advanced</text>" in trade_offs
    assert ">tavily_basic 3 advanced</text>" in trade_offs
    assert pages["index.html"].count("is flattered") == 1

    user("render r --out hidden --anonymise-providers")
    hidden = b"".join(name.encode() + text for name, text in user.files("hidden").items()).lower()
    assert b"is flattered" in hidden
    assert not re.search(b"tavily|max_results|search_depth|advanced", hidden)

    [again] = commands(user)
    user(*again, "--out", "again")
    assert Counter((seen.body["max_results"], seen.body["search_depth"]) for seen in tavily.seen[24:]) == sent


def test_only_new_requests_are_bought_and_resuming_says_what_to_add(user):
    tavily, brave = user.vendor("tavily", by_results), user.vendor("brave", example("brave-search-ok"))
    user.towns(2)
    user(f"{RUN} --providers tavily_basic,brave_search")
    user(f"{RUN} --sweep tavily_basic.max_results=1,10 --sweep brave_search.count=10")
    assert (len(tavily.seen), len(brave.seen)) == (4, 2)
    user(f"{RUN} --sweep tavily_basic.max_results=1,10,20")
    assert [seen.body["max_results"] for seen in tavily.seen[4:]] == [20, 20]
    summary = user.summary()
    assert summary.counts(provider="tavily_basic") == summary.counts(provider="tavily_basic.max_results-10")
    assert "--sweep tavily_basic.max_results=1,10,20" in user(RUN, code=2).err
    for words in commands(user):
        user(*words, "--out", "again")
    assert {each["provider"] for each in user.answers("again")} == {each["provider"] for each in user.answers()}


def test_endpoints_functions_and_variants_are_swept_beside_other_providers(user):
    server, tavily = endpoint(user), user.vendor("tavily", by_results)
    user.towns(4)
    user(f"{RUN}-plain --providers rag.v1:b,mine")
    sweeps = "--sweep rag.v1:b.k=1,2 --sweep mine.k=2,2.5 --sweep deep.novelty=-1,null"
    user(f"{RUN} --providers tavily_basic,mine {sweeps}")
    assert [seen.body["options"] for seen in server.seen[4:]] == [{"k": 1, "mode": "a"}] * 4
    assert Counter(user.read("calls").split()) == {"2": 4, "2.5": 4}
    assert Counter(seen.body.get("novelty") for seen in tavily.seen) == {-1: 4, None: 8}
    summary = user.summary()
    names = ("rag.v1:b.k-1", "rag.v1:b.k-2", "mine.k-2", "mine.k-2.5", "deep.novelty-null", "tavily_basic")
    assert [summary.value(provider=name) for name in names] == [0.25, 0.5, 0.5, 0.75, 1, 1]
    advice = user(RUN, code=2).err.partition(" Add ")[2]
    assert "deep.novelty=-1,null" in advice
    assert "Nothing is left to ask" in user(RUN, *shlex.split(advice)).err
    user(f"{RUN} --sweep rag.v1:b.body.options.k=1,2")
    assert len(server.seen) == 8


def test_a_brands_headline_is_drawn_and_a_rival_in_a_value_is_hidden(user):
    user.write("askbench.yaml", "providers:\n  mine: {python: 'mine:answer'}\n")
    user.write("mine.py", "def answer(question, likes=''):\n    return {'answer': f'Try {likes}.'}\n")
    user.write("brand.yaml", "brand_terms: [Acme]\ncompetitors: [Zorblat]\nquestions: ['Which tool is best?']\n")
    user("run brand.yaml --sweep mine.likes=Acme,Zorblat --repeats 1 --out r")
    assert re.search(r"^\| Acme \| 100%.*\n\| Zorblat \| 0%", user.read("r/report.md"), re.MULTILINE)
    user("render r --anonymise --out site")
    assert "at each value of likes" in user.read("site/set-brand-trade-offs.html")
    assert b"zorblat" not in b"".join(user.files("site").values()).lower()


def test_a_sweep_settles_and_is_sharded(user):
    server = endpoint(user)
    user.towns(200)
    user(f"{RUN} --sweep rag.v1:b.k=0,200 --until-settled")
    assert user.summary()["settled"][0]["choice"] == "rag.v1:b.k-200"
    assert len(server.seen) < 400
    for shard in (1, 2):
        user(f"{RUN}{shard} --sweep rag.v1:b.k=0,200 --limit 6 --shard {shard}/2")
    assert user.summary("r1 r2").counts(provider="rag.v1:b.k-200") == (1, 6, 0, 0)


@pytest.fixture
def at_home(user, monkeypatch):
    user.towns(10)
    servers = endpoint(user), user.vendor("tavily", by_results)
    monkeypatch.chdir(user.home)
    monkeypatch.setattr("os.environ", user.env)
    return servers


@pytest.mark.parametrize(
    ("sweep", "said"),
    [
        ("tavily_basic=3", "PROVIDER.SETTING=VALUES"),
        ("tavily_basic.max_results", "Value 1 is empty"),
        ("tavily_basic.max_results=3,,5", "Value 2 is empty"),
        ("tavily_basic.max_results=[3,5]", "is a list"),
        ("tavily_basic.max_results=1e999", "finite"),
        ("tavily_basik.max_results=3", "Did you mean 'tavily_basic'"),
        ("tavily_basic.max_result=3", "Did you mean 'max_results'"),
        ("tavily_basic.max_results.x=3", "no setting 'max_results.x'"),
        ("claude.tools.4.max_uses=3", "no setting 'tools.4.max_uses'"),
        ("tavily_basic.max_results=3,five", "is one number"),
        ("tavily_basic.max_results=3,5,3.0", "3.0 is given twice"),
        (["rag.v1:b.k=1", "rag.v1:b.options.k=2"], "swept twice"),
        ({"tavily_basic.max_results": range(20), "tavily_basic.days": range(20)}, "400 providers"),
        ("rag.v1:b.mode=x", "body.options.mode or body.rerank.mode"),
        ("rag.v1:b.url=x", "Unknown setting"),
        ("rag.v1:b.q=x", "carries the question"),
        ("mine.kk=1", "Unknown keyword argument"),
        ("mine.question=1", "Unknown keyword argument"),
        ("tavily_basic.api_key=hunter2", "looks like a secret"),
        (f"mine.mode={key_of('tavily')}", "looks like a secret"),
        ("mine.mode=${HOME}", "cannot be a"),
    ],
)
def test_a_bad_sweep_is_refused_before_any_call(at_home, sweep, said):
    with pytest.raises(askbench.UserError, match=re.escape(said)) as refusal:
        askbench.run("towns.csv", sweep=sweep, reader="extract", judge="rules")
    assert not re.search("hunter2|9Qx7", str(refusal.value))
    assert not any(server.seen for server in at_home)


@pytest.mark.parametrize(
    ("sweep", "calls", "usd"),
    [
        ("tavily_basic.search_depth=basic,advanced", 20, 0.24),
        ("deep.search_depth=basic", 10, 0.08),
        ("linkup_search.depth=standard,deep", 20, 0.55),
        ("you_research_lite.research_effort=lite,deep", 20, 1.12),
        ("rag.v1:b.fast=true,false", 20, 0.04),
        ("claude.max_uses=1,2", 20, None),
        (["openai:gpt-5.4-mini.reasoning.effort=low,high", "openai:gpt-5.4-mini.max_output_tokens=900"], 20, None),
    ],
)
def test_the_plan_counts_each_variant_at_its_own_price(at_home, sweep, calls, usd):
    plan = askbench.check("towns.csv", sweep=sweep, reader="extract", judge="rules")
    assert plan.paid_calls == calls
    assert usd in (None, plan.estimated_usd)


def test_a_sweep_that_another_option_would_undo_is_refused(at_home):
    with pytest.raises(askbench.UserError, match="the country of towns replaces it"):
        askbench.check("towns.csv", sweep="tavily_basic.country=france,spain", country="DE")
    with pytest.raises(askbench.UserError, match="Both --model and --sweep"):
        askbench.check("towns.csv", sweep="openai.model=a,b", model={"openai": "c"})


def test_the_variants_of_a_model_keep_that_model(user):
    openai = user.vendor("openai", {"error": "Not today."})
    user.towns(1)
    sweeps = "--sweep openai:gpt-5.4.max_output_tokens=900 --sweep openai.store=true --model openai=other"
    user(f"{RUN} --retries 0 {sweeps}", code=1)
    assert sorted(seen.body["model"] for seen in openai.seen) == ["gpt-5.4", "other"]
    assert "--sweep openai:gpt-5.4.max_output_tokens=900" in user(RUN, code=2).err
    assert "openai=other" in commands(user)[0]


def test_a_presets_own_settings_give_its_own_estimate():
    assert all(preset.repriced().typical == preset.typical for preset in built_in().catalog.presets.values())


def test_a_function_in_python_gets_keywords_and_safe_names(at_home, user):
    seen = []

    def rag(question, style="plain"):
        seen.append(style)
        return {"answer": "K1"}

    styles = ["a, b", "a; b", "=1+1 $(x)", "3", 0.5, True]
    askbench.run("towns.csv", providers=[rag], sweep={"rag.style": styles}, limit=1, judge="rules", out="r")
    assert sorted(map(repr, seen)) == sorted(map(repr, styles))
    names = {each["provider"] for each in user.answers()}
    assert len(names) == 6
    assert all(re.fullmatch(r"rag\.style-[\w.-]+", name) for name in names)


@given(st.lists(st.none() | st.booleans() | st.integers() | st.floats(-1e30, 1e30) | st.text(), min_size=1))
def test_values_are_read_back_as_they_were_written(values):
    assert repr(read_values(",".join(map(spelled, values)))) == repr(values)
