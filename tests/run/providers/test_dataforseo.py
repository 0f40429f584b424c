import base64
from urllib.parse import unquote_plus

from hypothesis import given, settings
from hypothesis import strategies as st

from bench.run.providers.dataforseo import EscapedLimit, escaped
from tests.support.adapters import ask
from tests.support.server import Response, example, in_turn
from tests.support.user import key_of

LOGIN, PASSWORD = "login7731@agency.example", key_of("dataforseo")
BASIC = base64.b64encode(f"{LOGIN}:{PASSWORD}".encode()).decode()


def failed(code, message="No.", cost=0):
    task = {"status_code": code, "status_message": message, "cost": cost, "result": None}
    return {"status_code": 20000, "status_message": "Ok.", "cost": cost, "tasks": [task]}


def test_each_app_is_asked_in_the_sets_market_and_tells_cited_from_retrieved(user):
    server = user.vendor("dataforseo", example("dataforseo-ok"))
    answer = ask(user, "chatgpt_app,gemini_app", "--country", "DE", "--language", "de-DE", question="C++ at 50%20 off?")
    assert sorted(seen.path for seen in server.seen) == [
        f"/v3/ai_optimization/{app}/llm_scraper/live/advanced" for app in ("chat_gpt", "gemini")
    ]
    for seen in server.seen:
        assert seen.body == [{"keyword": "C%2B%2B at 50%2520 off?", "location_code": 2276, "language_code": "de"}]
        assert seen.headers["authorization"] == f"Basic {BASIC}"
    assert [(each["url"], each["cited"]) for each in answer["sources"]] == [
        ("https://museum.example.org/light?utm_source=chatgpt.com", True),
        ("https://news.example.com/light", False),
    ]
    assert (answer["answer"], answer["cost_usd"], answer["model"]) == ("It opened in 1874.", 0.005, "gpt-example")


def test_errors_under_status_200_are_errors_and_one_that_is_billed_is_not_bought_again(user):
    replies = {
        "field": failed(40501),
        "none": failed(40102, cost=0.004),
        "billed": failed(40101, cost=0.004),
        "top": {"status_code": 40400, "status_message": "Not Found.", "tasks": None},
        "shape": {"status_code": 20000, "tasks": []},
    }
    flaky = in_turn(failed(40101), example("dataforseo-ok"))
    server = user.vendor("dataforseo", lambda seen: replies.get(seen.body[0]["keyword"]) or flaky(seen))
    user.write("q.txt", "\n".join([*replies, "flaky"]))
    user("run q.txt --providers chatgpt_app --retries 1 --out r", code=1)
    found = {each["question"]: (each["error"] and each["error"]["kind"], each["cost_usd"]) for each in user.answers()}
    assert {name: kind for name, (kind, _) in found.items()} == {
        "field": "rejected",
        "none": "empty",
        "billed": "bad_reply",
        "top": "rejected",
        "shape": "bad_reply",
        "flaky": None,
    }
    assert found["billed"][1] == 0.004 and len(server.seen) == 7
    assert server.seen[0].body[0]["location_code"] == 2840


def test_neither_credential_nor_their_base64_is_stored_or_shown(user):
    echo = f"{LOGIN} {PASSWORD} {BASIC}"
    good = example("dataforseo-ok")
    good["tasks"][0]["result"][0]["markdown"] = echo
    user.vendor("dataforseo", in_turn(good, Response(failed(40210, echo))))
    user.towns(2)
    result = user("run towns.csv --providers gemini_app --judge rules --concurrency 1 --out r")
    assert user.answers()[-1]["error"]["kind"] == "no_credit"
    everything = b"".join(user.files(".").values()) + (result.out + result.err).encode()
    assert not any(secret.encode() in everything for secret in (LOGIN, PASSWORD, BASIC.rstrip("=")))
    del user.env["DATAFORSEO_LOGIN"]
    assert "Set DATAFORSEO_LOGIN in" in user("run towns.csv --providers gemini_app --out s", code=2).err


@settings(derandomize=True, max_examples=60)
@given(st.text("ab %+2B", max_size=60))
def test_a_keyword_fits_once_it_is_escaped_and_decodes_to_the_question(question):
    sent = EscapedLimit(20).shorten(question)
    assert len(escaped(sent)) <= 20 and unquote_plus(escaped(sent)) == sent and question.startswith(sent)
    assert sent == question or len(escaped(question)) > 20
