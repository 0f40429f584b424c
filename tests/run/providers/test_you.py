import pytest

from tests.support.adapters import QUESTION, ask, canned
from tests.support.server import Response, Wire, example, in_turn
from tests.support.user import key_of

HISTORY, COAST = "https://history.example.org/marlow-point", "https://coast.example.com/lights/marlow"
OPENED = "The Marlow Point lighthouse opened on 4 May 1887"
LIT = "Marlow Point, first lit in 1887, is 31 metres tall."
ONE_OF_EACH = "you_search you_answer you_research_lite you_finance_research_deep"
REPLIES = {
    "/v1/search": "you-search-ok",
    "/v1/answer": "you-answer-ok",
    "/v1/research": "you-research-ok",
    "/v1/finance_research": "you-finance-ok",
}


@pytest.fixture
def you(user):
    return user.vendor("you", lambda seen: example(REPLIES[seen.path]))


def texts(answer):
    return [source["text"] for source in answer["sources"]]


def test_every_preset_sends_what_the_sdk_sends(user, you):
    from youdotcom import You

    efforts = {"lite": 0.012, "standard": 0.05, "deep": 0.10, "exhaustive": 0.45}
    prices = {"you_search": 0.005, "you_search_with_livecrawl": 0.005, "you_answer": 0.005}
    prices |= {f"you_research_{effort}": price for effort, price in efforts.items()}
    prices |= {"you_finance_research_deep": 0.11, "you_finance_research_exhaustive": 0.50}
    ask(user, " ".join(prices))
    ours, you.seen = you.seen, []

    sdk = You(key_of("you"), server_url=you.url, retry_config=None)
    # Unless told otherwise, the SDK also asks for highlights and knowledge.
    plain = {"query": QUESTION, "extraction": None, "knowledge": None, "server_url": you.url}
    sdk.search(**plain)
    with pytest.deprecated_call():
        sdk.search(**plain, livecrawl="web", livecrawl_formats=["markdown"])
    sdk.answer(query=QUESTION)
    for effort in efforts:
        sdk.research(input=QUESTION, research_effort=effort, background=True)
    for effort in ("deep", "exhaustive"):
        sdk.finance_research(input=QUESTION, research_effort=effort)

    sdk_defaults = {"/v1/search": {"crawl_timeout": 10}}
    sent = [(s.method, s.path, s.headers["x-api-key"], s.body | sdk_defaults.get(s.path, {})) for s in ours]
    assert len(sent) == len(you.seen)
    assert all((s.method, s.path, s.headers["x-api-key"], s.body) in sent for s in you.seen)
    assert {answer["provider"]: answer["cost_usd"] for answer in user.answers() if not answer["error"]} == prices


@pytest.mark.parametrize(
    ("preset", "reply", "expected", "cost", "latency"),
    [
        ("you_search", "ok", [f"{OPENED}.\nIt was automated in 1962.", LIT], 0.005, 540),
        ("you_search", "highlights-ok", [f"{OPENED}."], 0.005, 610),
        ("you_search", "empty", [], 0.005, 200),
        ("you_search_with_livecrawl", "livecrawl-ok", [f"# Marlow Point lighthouse\n\n{OPENED}.", LIT], 0.006, 1050),
    ],
)
def test_a_search_gives_each_web_results_fullest_text_and_pays_for_crawled_pages(
    user, preset, reply, expected, cost, latency
):
    user.vendor("you", canned(f"you-search-{reply}"))
    answer = ask(user, preset)
    assert (answer["error"], texts(answer)) == (None, expected)
    assert (answer["cost_usd"], answer["reported_latency_ms"]) == (cost, latency)


def test_an_answer_keeps_its_citations_in_order_and_apart_from_what_was_only_retrieved(user):
    reply = example("you-answer-ok")
    reply["citations"] *= 2
    reply["results"]["web"].insert(0, {"url": COAST, "title": "Lights", "snippets": [LIT]})
    user.vendor("you", reply)
    answer = ask(user, "you_answer")
    assert answer["answer"] == f"{OPENED} [[1]]."
    cited = {"url": HISTORY, "title": "Marlow Point lighthouse", "text": f"{OPENED}.", "cited": True, "published": ""}
    assert answer["sources"] == [
        cited,
        cited,
        {"url": COAST, "title": "Lights", "text": LIT, "cited": False, "published": ""},
    ]


def test_the_agents_give_their_reports_and_sources(user, you):
    ask(user, "you_research_deep you_finance_research_deep")
    finance, research = sorted(user.answers(), key=lambda answer: answer["provider"])
    assert research["answer"] == f"{OPENED} [[1, 2]]."
    assert [source["url"] for source in research["sources"]] == [HISTORY, COAST]
    assert "$120.4 million" in finance["answer"]
    assert [source["url"] for source in finance["sources"]] == ["https://filings.example.com/widgets/2024"]


def test_research_that_goes_to_the_background_is_polled_and_billed_once(user):
    you = user.vendor("you", in_turn(*(canned(f"you-research-{s}") for s in ("submitted", "pending", "completed"))))
    answer = ask(user, "you_research_deep")
    assert (answer["answer"], len(answer["sources"]), answer["cost_usd"]) == (f"{OPENED} [[1, 2]].", 2, 0.10)
    assert you.seen[-1].path == f"/v1/research/{example('you-research-submitted')['task_id']}"


def test_failed_research_says_why(user):
    user.vendor("you", in_turn(canned("you-research-submitted"), canned("you-research-failed")))
    error = ask(user, "you_research_deep")["error"]
    assert error["kind"] == "job_failed" and "stopped before it had an answer" in error["message"]


def test_research_whose_reply_was_lost_is_not_bought_twice(user):
    you = user.vendor("you", Wire())
    ask(user, "you_research_deep you_finance_research_deep", "--retries", "2")
    assert len(you.seen) == 2


@pytest.mark.parametrize(
    ("name", "kind"),
    [("401", "bad_key"), ("402", "no_credit"), ("403", "bad_key"), ("422", "rejected"), ("429-spend-cap", "no_credit")],
)
def test_errors_have_their_kind(user, name, kind):
    user.vendor("you", canned(f"you-error-{name}", int(name[:3])))
    assert ask(user, "you_search")["error"]["kind"] == kind


@pytest.mark.parametrize(
    "body", [b"<html>", {}, {"error": "busy"}, {"results": {"hits": []}, "metadata": {"search_uuid": "1"}}]
)
def test_a_strange_reply_is_never_an_empty_result(user, body):
    user.vendor("you", Response(body))
    ask(user, ONE_OF_EACH)
    assert [answer["error"]["kind"] for answer in user.answers()] == ["bad_reply"] * 4


@pytest.mark.parametrize("variable", ["YOU_API_KEY_AUTH", "YOU_API_KEY"])
def test_the_key_may_have_another_name(user, you, variable):
    user.env[variable] = user.env.pop("YDC_API_KEY")
    ask(user, "you_search")
    assert you.seen[0].headers["x-api-key"] == key_of("you")


def test_a_long_question_is_shortened_for_the_answer_endpoint(user, you):
    assert ask(user, "you_answer", question="word " * 99 + "end?")["flags"] == ["shortened"]
    assert you.seen[0].body["query"] == " ".join(["word"] * 80)


@pytest.mark.parametrize(
    ("country", "language", "told"),
    [("DE", "de", {"country": "DE", "language": "DE"}), ("SG", "zh", {"language": "ZH-HANS"})],
)
def test_each_endpoint_is_told_as_much_of_the_locale_as_it_takes(user, you, country, language, told):
    user.write("set.yaml", f"country: {country}\nlanguage: {language}\nquestions:\n  - {QUESTION}\n")
    user(f"run set.yaml --providers {ONE_OF_EACH} --reader extract --out r")
    assert {seen.path: seen.body for seen in you.seen} == {
        "/v1/search": {"query": QUESTION, "count": 10, **told},
        "/v1/answer": {"query": QUESTION, **told},
        "/v1/research": {
            "input": QUESTION,
            "research_effort": "lite",
            "background": True,
            "source_control": {"country": country},
        },
        "/v1/finance_research": {"input": QUESTION, "research_effort": "deep"},
    }
