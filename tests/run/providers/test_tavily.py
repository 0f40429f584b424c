import pytest

from tests.support.adapters import QUESTION, ask, canned, recorded
from tests.support.server import Response, in_turn
from tests.support.user import key_of

PAGES = ["https://history.example.org/marlow-point", "https://coast.example.com/lights/marlow"]
OPENED = "The Marlow Point lighthouse opened on 4 May 1887"


def urls(answer):
    return [source["url"] for source in answer["sources"]]


def sent(server):
    return [(seen.method, seen.path, seen.headers["authorization"], seen.body) for seen in server.seen]


def sdk(server):
    from tavily import TavilyClient

    return TavilyClient(key_of("tavily"), api_base_url=server.url)


@pytest.mark.parametrize(
    ("preset", "options", "reply", "cost", "latency"),
    [
        ("tavily_basic", {"search_depth": "basic"}, "search", 0.008, 1340),
        ("tavily_advanced", {"search_depth": "advanced"}, "search", 0.016, 1340),
        ("tavily", {"search_depth": "basic", "include_answer": True}, "answer", 0.008, 2200),
    ],
)
def test_a_search_sends_what_the_sdk_sends_and_gives_its_pages(user, preset, options, reply, cost, latency):
    tavily = user.vendor("tavily", canned(f"tavily-{reply}-ok"))
    answer = ask(user, preset)
    sdk(tavily).search(QUESTION, max_results=10, include_usage=True, **options)

    ours, theirs = sent(tavily)
    assert ours == theirs
    assert (urls(answer), answer["cost_usd"], answer["reported_latency_ms"]) == (PAGES, cost, latency)
    assert OPENED in answer["answer"] and bool(answer["reader"]) == (reply == "search")


def test_research_sends_what_the_sdk_sends_and_has_no_price_unless_tavily_gives_one(user):
    submitted, completed = canned("tavily-research-submitted"), canned("tavily-research-completed")
    tavily = user.vendor("tavily", in_turn(submitted, canned("tavily-research-pending", 202), completed))
    answer = ask(user, "tavily_research_pro")
    assert (answer["answer"], urls(answer), answer["cost_usd"]) == (f"{OPENED} [1][2].", PAGES, None)

    theirs = user.serve(in_turn(submitted, completed))
    job = sdk(theirs).research(QUESTION, model="pro", citation_format="numbered")
    sdk(theirs).get_research(job["request_id"])
    assert sent(tavily)[:2] == sent(theirs)


def test_failed_research_is_an_error(user):
    user.vendor("tavily", in_turn(canned("tavily-research-submitted", 201), canned("tavily-research-failed")))
    assert ask(user, "tavily_research_pro")["error"]["kind"] == "job_failed"


def test_finding_nothing_is_a_miss_for_a_search_and_an_error_for_an_answer(user):
    user.vendor("tavily", canned("tavily-search-empty"))
    ask(user, "tavily tavily_basic")
    answer, search = sorted(user.answers(), key=lambda answer: answer["provider"])
    assert (search["error"], search["sources"]) == (None, [])
    assert (answer["error"]["kind"], answer["cost_usd"]) == ("empty", 0.008)


@pytest.mark.parametrize("name", ["tavily-1", "tavily-2"])
def test_a_recorded_search_gives_every_result(user, name):
    reply = recorded(name)
    user.vendor("tavily", reply)
    sources = [(source["url"], source["text"]) for source in ask(user, "tavily_basic")["sources"]]
    assert sources == [(hit["url"], hit["content"]) for hit in reply["results"]]


def test_a_long_question_is_shortened(user):
    tavily = user.vendor("tavily", canned("tavily-answer-ok"))
    assert ask(user, "tavily", question="word " * 400 + "end?")["flags"] == ["shortened"]
    assert tavily.seen[0].body["query"] == " ".join(["word"] * 300)


@pytest.mark.parametrize(("code", "name"), [("GB", "united kingdom"), ("AQ", None)])
def test_a_country_is_sent_by_name_where_tavily_has_one(user, code, name):
    tavily = user.vendor("tavily", canned("tavily-answer-ok"))
    user.write("set.yaml", f"country: {code}\nlanguage: en\nquestions:\n  - {QUESTION}\n")
    user("run set.yaml --providers tavily --out r")
    body = tavily.seen[0].body
    assert (body.get("country"), body["language"]) == (name, "en")


@pytest.mark.parametrize(
    ("status", "kind"),
    [(400, "rejected"), (401, "bad_key"), (422, "rejected"), (429, "rate_limit"), (432, "no_credit")],
)
def test_errors_have_their_kind(user, status, kind):
    user.vendor("tavily", canned(f"tavily-error-{status}", status))
    assert ask(user, "tavily")["error"]["kind"] == kind


def test_a_strange_reply_is_not_an_empty_answer(user):
    user.vendor("tavily", Response({}))
    assert ask(user, "tavily")["error"]["kind"] == "bad_reply"
