import pytest

from tests.support.adapters import QUESTION, ask, canned
from tests.support.server import Response, example


def test_a_search_is_free_and_says_when_some_engines_failed(user):
    server = user.vendor("searxng", canned("searxng-search-ok"))
    answer = ask(user, "searxng")
    [seen] = server.seen
    assert (seen.method, seen.path) == ("GET", "/search")
    assert seen.query == {"q": QUESTION, "format": "json", "categories": "general", "language": "en", "pageno": "1"}
    assert [source["title"] for source in answer["sources"]] == ["Marlow Point lighthouse", "Lights of the north coast"]
    assert (answer["cost_usd"], answer["flags"]) == (0, ["search_failed"])


def test_an_instance_may_live_under_a_path_and_find_nothing(user):
    server = user.vendor("searxng", canned("searxng-search-empty"))
    user.env["SEARXNG_URL"] = user.env.pop("ASKBENCH_SEARXNG_URL") + "/searx/"
    answer = ask(user, "searxng")
    assert (server.seen[0].path, answer["error"], answer["sources"]) == ("/searx/search", None, [])


def test_without_an_address_the_variable_is_named(user):
    del user.env["ASKBENCH_SEARXNG_URL"]
    user.towns(1)
    assert "SEARXNG_URL" in user("run towns.csv --providers searxng", code=2).err


def test_a_question_gives_no_commands_and_gets_ten_pages(user):
    hits = [{"url": None}, *({"url": f"https://example.org/{n}"} for n in range(12))]
    server = user.vendor("searxng", {**example("searxng-search-empty"), "results": hits})
    answer = ask(user, "searxng", question="!!g Is :fr <3 at 10:30 late!")
    assert [server.seen[0].query["q"]] == answer["queries"] == ["g Is fr 3 at 10:30 late!"]
    assert [source["url"] for source in answer["sources"]] == [hit["url"] for hit in hits[1:11]]


@pytest.mark.parametrize(
    ("reply", "kind", "hint"),
    [
        (canned("searxng-error-200-engines-down"), "server", "alpha (CAPTCHA)"),
        (canned("searxng-error-400", 400), "rejected", "No query"),
        (Response(b"Forbidden", 403), "rejected", "search.formats"),
        (Response(b"", 302, {"Location": "/"}), "rate_limit", "server.limiter"),
        ({}, "bad_reply", "results"),
    ],
)
def test_a_failure_says_what_to_mend(user, reply, kind, hint):
    user.vendor("searxng", reply)
    error = ask(user, "searxng")["error"]
    assert error["kind"] == kind
    assert hint in error["message"]
