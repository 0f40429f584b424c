import pytest

from tests.support.adapters import QUESTION, ask, canned
from tests.support.server import Response, Wire
from tests.support.user import key_of

PAGES = ["https://history.example.org/marlow-point", "https://coast.example.com/lights/marlow"]
OPENED = "The Marlow Point lighthouse opened on 4 May 1887."


@pytest.mark.parametrize(
    ("preset", "options", "reply", "cost"),
    [
        ("linkup_search", {"depth": "standard", "output_type": "searchResults", "max_results": 10}, "search", 0.005),
        ("linkup", {"depth": "standard", "output_type": "sourcedAnswer"}, "answer", 0.006),
        ("linkup_deep", {"depth": "deep", "output_type": "sourcedAnswer"}, "answer", 0.055),
    ],
)
def test_every_preset_sends_what_the_sdk_sends_and_gives_pages_but_no_images(user, preset, options, reply, cost):
    from linkup import LinkupClient

    linkup = user.vendor("linkup", canned(f"linkup-{reply}-ok"))
    answer = ask(user, preset)
    LinkupClient(key_of("linkup"), base_url=f"{linkup.url}/v1").search(QUESTION, **options)

    ours, theirs = ((seen.method, seen.path, seen.headers["authorization"], seen.body) for seen in linkup.seen)
    assert ours == theirs
    assert [source["url"] for source in answer["sources"]] == PAGES
    assert answer["sources"][0] == {
        "url": PAGES[0],
        "title": "Marlow Point lighthouse",
        "text": OPENED,
        "cited": True,
        "published": "",
    }
    assert OPENED in answer["answer"] and answer["cost_usd"] == cost


@pytest.mark.parametrize(
    ("reply", "cost"), [(canned("linkup-search-empty"), 0.005), (canned("linkup-error-400-no-result", 400), 0)]
)
def test_a_search_that_finds_nothing_is_no_error_whatever_its_status(user, reply, cost):
    user.vendor("linkup", reply)
    answer = ask(user, "linkup_search")
    assert (answer["error"], answer["sources"], answer["cost_usd"]) == (None, [], cost)


def test_an_answer_with_nothing_behind_it_is_empty_and_free(user):
    user.vendor("linkup", canned("linkup-error-400-no-result", 400))
    answer = ask(user, "linkup")
    assert (answer["error"]["kind"], answer["cost_usd"]) == ("empty", 0)


def test_a_deep_search_whose_reply_was_lost_is_not_bought_twice(user):
    linkup = user.vendor("linkup", Wire())
    ask(user, "linkup_deep", "--retries", "2")
    assert len(linkup.seen) == 1


@pytest.mark.parametrize(
    ("reply", "kind"),
    [
        (canned("linkup-error-401", 401), "bad_key"),
        (canned("linkup-error-429-credit", 429), "no_credit"),
        (canned("linkup-error-429-rate", 429), "rate_limit"),
        (Response({"error": {"code": "VALIDATION_ERROR", "message": "No such depth."}}, 400), "rejected"),
        (Response({}, 402), "bad_key"),
    ],
)
def test_errors_have_their_kind(user, reply, kind):
    user.vendor("linkup", reply)
    assert ask(user, "linkup_search")["error"]["kind"] == kind


@pytest.mark.parametrize("body", [b"<html>", {"error": "busy"}])
def test_a_strange_reply_is_never_an_empty_result(user, body):
    user.vendor("linkup", Response(body))
    ask(user, "linkup_search linkup")
    assert [answer["error"]["kind"] for answer in user.answers()] == ["bad_reply"] * 2
