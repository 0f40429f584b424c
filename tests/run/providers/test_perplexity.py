import pytest
from hypothesis import given
from hypothesis import strategies as st

from bench.run.providers.perplexity_markers import read_markers
from tests.support.adapters import QUESTION, ask, canned, recorded
from tests.support.server import Response, Wire, example
from tests.support.user import key_of

LOOKUP = "perplexity_finance_historical_lookup"
MULTI_STEP = "perplexity_finance_multi_step_research"
SONAR = "perplexity_sonar_deep_research_high"
TOOLS = [{"type": "finance_search"}, {"type": "web_search"}, {"type": "fetch_url"}]
LIT = "The Brenholm–Ø lighthouse was first lit in 1871.[1] It was automated in 1964."


def cited(answer):
    return [source["cited"] for source in answer["sources"]]


def agent_reply(text, *searches):
    """Each search is a list of (id, page)."""
    results = [[{"id": id, "url": f"https://example.org/{page}"} for id, page in search] for search in searches]
    message = {"type": "message", "content": [{"type": "output_text", "text": text}]}
    output = [*({"type": "search_results", "results": each} for each in results), message]
    return {**example("perplexity-ok"), "output": output}


def sdk(server):
    from perplexity import DefaultHttpxClient, Perplexity

    direct = DefaultHttpxClient(trust_env=False)
    return Perplexity(api_key=key_of("perplexity"), base_url=server.url, max_retries=0, http_client=direct)


def assert_alike(server, paths):
    ours, theirs = server.seen
    assert (ours.path, theirs.path) == paths
    assert (ours.method, ours.body) == (theirs.method, theirs.body)
    assert ours.headers["authorization"] == theirs.headers["authorization"]


def test_search_asks_as_the_sdk_does_and_is_billed_at_list_price(user):
    server = user.vendor("perplexity", canned("perplexity-search-ok"))
    answer = ask(user, "perplexity_search")
    assert (cited(answer), answer["cost_usd"]) == ([True] * 3, 0.005)
    sdk(server).search.create(query=QUESTION, max_results=10)
    assert_alike(server, ("/search", "/search"))


def test_the_engine_asks_as_the_sdk_does_and_tells_cited_from_retrieved(user):
    server = user.vendor("perplexity", canned("perplexity-ok"))
    answer = ask(user, "perplexity")
    assert (answer["answer"], cited(answer)) == (f"{LIT}[1][2]", [True, True, False])
    assert (answer["searched"], answer["queries"]) == (True, ["Brenholm lighthouse first lit"])
    assert (answer["model"], answer["cost_usd"], answer["flags"]) == ("perplexity/sonar", 0.0034, [])
    line = server.seen[0].body["instructions"]
    tools = [{"type": "web_search"}]
    sdk(server).responses.create(
        input=QUESTION, model="perplexity/sonar", tools=tools, instructions=line, tool_choice="required"
    )
    assert_alike(server, ("/v1/agent", "/v1/responses"))  # The SDK calls an alias of the documented path.


@pytest.mark.parametrize(
    ("preset", "fields"),
    [
        (
            LOOKUP,
            {"model": "openai/gpt-5.5", "max_steps": 5, "max_output_tokens": 2048, "reasoning": {"effort": "low"}},
        ),
        (MULTI_STEP, {"model": "anthropic/claude-opus-4-7", "max_steps": 10, "max_output_tokens": 4096}),
    ],
)
def test_finance_asks_as_the_sdk_does_and_keeps_its_data_as_sources(user, preset, fields):
    server = user.vendor("perplexity", canned("perplexity-finance"))
    answer = ask(user, preset)
    [source] = answer["sources"]
    assert (source["url"], source["cited"]) == ("https://finance.example.com/EXMP", True)
    assert (answer["answer"], answer["cost_usd"]) == ("Example Corp last traded at $41.20.", 0.0418)
    sdk(server).responses.create(input=QUESTION, tools=TOOLS, background=True, **fields)
    assert_alike(server, ("/v1/agent", "/v1/responses"))


def test_sonar_asks_as_the_sdk_does_and_its_thoughts_cite_nothing(user):
    reply = example("perplexity-sonar-ok")
    message = reply["choices"][0]["message"]
    message["content"] = message["content"].replace("</think>", "[3]</think>")
    server = user.vendor("perplexity", reply)
    answer = ask(user, SONAR)
    assert (answer["answer"], cited(answer), answer["cost_usd"]) == (f"{LIT}[2]", [True, True, False], 0.14804)
    messages = [{"role": "user", "content": QUESTION}]
    sdk(server).chat.completions.create(messages=messages, model="sonar-deep-research", reasoning_effort="high")
    assert_alike(server, ("/chat/completions", "/chat/completions"))


@pytest.mark.parametrize(
    ("name", "model", "citing", "cost"),
    [
        ("perplexity-1", "sonar", [True] * 4 + [False] * 2, 0.00519),
        ("perplexity-2", "sonar-reasoning-pro", [False] * 5, 0.00995),  # It has no markers.
    ],
)
def test_real_sonar_replies_are_read(user, name, model, citing, cost):
    reply = recorded(name)
    user.vendor("perplexity", reply)
    answer = ask(user, SONAR)
    assert answer["answer"] == reply["choices"][0]["message"]["content"]
    assert [source["url"] for source in answer["sources"]] == reply["citations"]
    assert (answer["model"], cited(answer), answer["cost_usd"]) == (model, citing, cost)


def test_a_real_bad_key_is_not_taken_for_an_empty_balance(user):
    user.vendor("perplexity", Response(recorded("perplexity-3"), 401))
    assert ask(user, SONAR)["error"]["kind"] == "bad_key"


def test_web_markers_become_plain_and_a_fetched_page_is_not_listed_twice(user):
    user.vendor("perplexity", canned("perplexity-effort-high"))
    answer = ask(user, "perplexity")
    assert (answer["answer"], cited(answer)) == (f"{LIT}[2]", [True, True, False])
    assert (answer["model"], answer["cost_usd"]) == ("openai/gpt-6-sol", 0.054)


def test_a_marker_leads_to_its_page_whatever_the_ids_and_despite_equal_sources(user):
    user.vendor("perplexity", agent_reply("In [1871].[33]", [(21 + n, max(n, 1)) for n in range(13)]))
    answer = ask(user, "perplexity")
    assert (answer["answer"], cited(answer)) == ("In [1871].[13]", [False] * 12 + [True])
    assert (answer["sources"][12]["url"], answer["flags"]) == ("https://example.org/12", [])


def test_a_marker_that_could_mean_two_pages_leads_to_neither(user):
    user.vendor("perplexity", agent_reply("Lit.[1] Dark.[5]", [(1, "a")], [(1, "b"), (5, "c")]))
    answer = ask(user, "perplexity")
    assert (answer["answer"], answer["flags"]) == ("Lit.[?] Dark.[3]", ["sources_missing"])


def test_an_answer_from_memory_says_that_it_did_not_search(user):
    user.vendor("perplexity", canned("perplexity-no-search"))
    answer = ask(user, "perplexity")
    assert (answer["searched"], answer["sources"], answer["flags"], answer["cost_usd"]) == (False, [], [], 0.00006)


@pytest.mark.parametrize(
    ("preset", "name", "absent", "cost"),
    [
        ("perplexity", "perplexity-ok", {"cost"}, 0.0034),
        ("perplexity", "perplexity-ok", {"cost", "tool_calls_details"}, None),
        (SONAR, "perplexity-sonar-ok", {"cost"}, None),
    ],
)
def test_without_the_vendors_figure_the_cost_is_complete_or_unknown(user, preset, name, absent, cost):
    reply = example(name)
    user.vendor("perplexity", {**reply, "usage": {key: reply["usage"][key] for key in reply["usage"].keys() - absent}})
    assert ask(user, preset)["cost_usd"] == cost


@pytest.mark.parametrize(
    ("preset", "reply", "kind", "cost"),
    [
        ("perplexity", canned("perplexity-quota-error", 401), "no_credit", None),
        ("perplexity", canned("perplexity-failed"), "job_failed", None),
        ("perplexity", canned("perplexity-truncated"), "truncated", 0.00334),
        ("perplexity", agent_reply(" "), "empty", 0.0034),
        ("perplexity", {}, "bad_reply", None),
        ("perplexity_search", {"error": "Oops"}, "bad_reply", 0.005),
        (SONAR, canned("perplexity-sonar-truncated"), "truncated", 0.14804),
    ],
)
def test_a_failure_is_named_and_what_it_cost_is_kept(user, preset, reply, kind, cost):
    user.vendor("perplexity", reply)
    answer = ask(user, preset)
    assert (answer["error"]["kind"], answer["cost_usd"]) == (kind, cost)


@pytest.mark.parametrize("preset", [MULTI_STEP, SONAR])
def test_research_whose_reply_was_lost_is_not_bought_twice(user, preset):
    server = user.vendor("perplexity", Wire())
    assert ask(user, preset, "--retries", "2")["error"]["kind"] == "connection"
    assert len(server.seen) == 1


def test_country_and_language_go_where_each_api_wants_them(user):
    replies = {"/search": "search-ok", "/v1/agent": "finance", "/chat/completions": "sonar-ok"}
    server = user.vendor("perplexity", lambda seen: example(f"perplexity-{replies[seen.path]}"))
    user.write("de.yaml", "country: DE\nlanguage: de\nquestions: [Wann?]\n")
    user(f"run de.yaml --providers perplexity_search {LOOKUP} {SONAR} --reader extract --out r")
    search, agent, sonar = ({seen.path: seen.body for seen in server.seen}[path] for path in replies)
    location = {"user_location": {"country": "DE"}}
    assert (search["country"], search["search_language_filter"]) == ("DE", ["de"])
    assert (agent["tools"], agent["language_preference"]) == ([TOOLS[0], TOOLS[1] | location, TOOLS[2]], "de")
    assert "user_location" not in agent
    assert (sonar["web_search_options"], sonar["language_preference"]) == (location, "de")


MARKED = {  # What it says: the results that this cites, and whether its sources are flagged as missing.
    "None at all.": ([], True),
    "Private.\ue200cite\ue202turn0search0\ue201": ([], True),
    "Mixed.[4]\ue200cite\ue202turn0search0\ue202turn0search1\ue201": ([4], True),
    "Private ids.\ue200cite\ue202web:2\ue2025\ue201": ([2, 5], False),
    "A list [2, 3], [7,9] and [web:11; web:12].": ([2, 3, 7, 9, 11, 12], False),
    "Ranges [2-4] and [14–15].": ([2, 3, 4, 14, 15], False),
    "A footnote[^6], 【8】 and 【9†source】.": ([6, 8, 9], False),
    "One is lost [2, 99].": ([2], True),
    "A link: [1](https://example.org/5).": ([5], False),
    "Numbers: [0, 1], [5-100], [3-1], [1,000], [200, 300], [2024].[9]": ([9], False),
    "Code: `a[1]` and\n```\nb = [2, 3]\n```": ([], True),
}


def test_only_marked_results_are_cited_and_an_unmarked_answer_is_in_no_rate(user):
    said = {f"Question {n}?": text for n, text in enumerate(MARKED)}
    user.vendor("perplexity", lambda seen: agent_reply(said[seen.body["input"]], [(n, n) for n in range(1, 16)]))
    user.write("set.yaml", f"ours: [example.org/2]\nquestions: {list(said)}\n")
    user("run set.yaml --providers perplexity --repeats 1 --out r")
    for answer in user.answers():
        found = [at for at, is_cited in enumerate(cited(answer), 1) if is_cited]
        assert (found, answer["flags"] == ["sources_missing"]) == MARKED[said[answer["question"]]], answer["answer"]
        assert "\ue200" not in answer["answer"] and len(answer["sources"]) == 15
    assert user.summary().counts("cited", "perplexity", "unbranded")[:2] == (pytest.approx(4 / 7), 7)


@given(st.lists(st.sampled_from([*"[]【】`,-– 01279", "web:", "\ue200cite\ue202", "\ue201"])).map("".join))
def test_markers_cite_only_sources_that_exist(text):
    _, cited, _ = read_markers(text, {1: 2, 7: 1}, 2)
    assert cited <= {1, 2}


@given(st.lists(st.integers(21, 29), min_size=1), st.sampled_from([",", ", ", "; ", "][", ", web:"]))
def test_a_list_of_ids_cites_each_of_them(ids, separator):
    _, cited, lost = read_markers(f"So.[{separator.join(map(str, ids))}]", {20 + n: n for n in range(1, 10)}, 9)
    assert (cited, lost) == ({each - 20 for each in ids}, False)


def test_perplexity_alone_is_asked_for_markers_and_a_variant_keeps_its_own_choice_of_tools(user):
    server, openai = user.vendor("perplexity", canned("perplexity-ok")), user.vendor("openai", canned("openai-ok"))
    user.write(
        "askbench.yaml",
        "providers:\n  free: {like: perplexity, settings: {tool_choice: auto}}\n"
        "  bare: {like: perplexity, settings: {tools: null}}\n"
        "  deep: {like: perplexity, settings: {model: null, effort: high}}\n",
    )
    user.write("set.yaml", "instruction: Be brief.\nquestions: [When?]\n")
    user("run set.yaml --providers perplexity free bare deep openai --out r")
    asked = sorted((seen.body.get("tool_choice", ""), "[1]" in seen.body["instructions"]) for seen in server.seen)
    assert asked == [("", False), ("auto", True), ("required", True), ("required", True)]
    assert all(seen.body["instructions"].startswith("Be brief.") for seen in server.seen)
    assert openai.seen[0].body["instructions"] == "Be brief."


@pytest.mark.parametrize("field", ["type", "code"])
def test_an_account_without_sonar_is_told_what_replaces_it(user, field):
    closed = Response({"error": {"message": "Gone.", field: "chat_completions_not_available"}}, 403)
    server = user.vendor("perplexity", lambda seen: closed if "chat" in seen.path else example("perplexity-ok"))
    user.towns(3)
    said = user(f"run towns.csv --providers {SONAR} perplexity --concurrency 1 --out r", code=1).err
    assert [answer["error"]["kind"] for answer in user.answers() if answer["error"]] == ["retired"]
    assert "closed Sonar" in said and "preset `perplexity`" in said and "effort: high" in said
    assert len(server.seen) == 1 + 3
