"""Fallback pairs."""

import pytest

from bench.jobs.accuracy.rules import declines
from tests.support import world
from tests.support.rivals import Rivals
from tests.support.server import Response, in_turn


def answering(user, says, prices=None):
    """`says` has, for each provider, a function from a town's number to a text or a failure."""
    rivals = Rivals(user, dict.fromkeys(says), prices=prices)

    def reply(seen):
        said = says[seen.path[1:]](world.number_in(seen.body["q"]))
        return said if isinstance(said, Response) else {"text": said}

    rivals.server.reply = reply
    return rivals


def pairs(user, *words):
    return {(each["first"], each["then"]): each for each in user.summary(*words)["fallbacks"]}


def test_the_second_is_asked_only_when_the_first_visibly_gives_up(user):
    user.towns(8)
    first = ["K0", "K1", "Quillon", "Quillon", "I could not find it.", Response({}, 400), "I don't know. K6?", "K7"]
    says = {"a": first.__getitem__, "b": lambda n: f"K{n}" if n in (2, 4, 5) else "Quillon"}
    user(answering(user, says, {"a": 0.001, "b": 0.008}).run, "--out", "r")
    found = pairs(user)
    assert found["a", "b"].items() >= {"value": 5 / 8, "ceiling": 7 / 8, "fell_back": 3, "recommended": False}.items()
    assert found["a", "b"]["cost_per_1000_usd"] == pytest.approx((7 * 1 + 3 * 8) / 8)
    assert found["b", "a"].items() >= {"value": 3 / 8, "fell_back": 0, "cost_per_1000_usd": 8}.items()
    report = user("report r").out
    assert (
        "No fallback pair is clearly better" in report and "Ceiling: either" in report and "| b, then a" not in report
    )


def test_an_ungraded_answer_still_has_its_cost_and_its_trigger(user):
    user.towns(4)
    user.vendor("openai", lambda seen: world.completion("?") if "Zorblat" in str(seen.body) else world.model(seen))
    says = {
        "a": ["K0", "Quillon", "I do not know.", "I do not know."].__getitem__,
        "b": ["Zorblat", "K1", "K2", "Zorblat"].__getitem__,
    }
    user(answering(user, says).run, "--out", "r")
    assert pairs(user)["a", "b"].items() >= {"value": 2 / 3, "fell_back": 2, "cost_per_1000_usd": 1.5}.items()


def test_later_repeats_have_no_say(user):
    user.towns(1)
    a = in_turn("I could not find it.", "K0")
    user(answering(user, {"a": a, "b": lambda n: "Quillon"}).run, "--out", "r", "--repeats", 2, "--concurrency", 1)
    assert pairs(user)["a", "b"].items() >= {"value": 0, "ceiling": 0}.items()


@pytest.mark.heavy
def test_a_pair_is_recommended_only_if_it_beats_every_single_provider(user):
    user.towns(120)
    says = {
        "shy": lambda n: f"K{n}" if n % 2 else "Sorry, I don't know.",
        "bold": lambda n: "Quillon" if n % 2 else f"K{n}",
        "best": lambda n: f"K{n}" if n % 30 else "Quillon",
    }
    rivals = answering(user, says)
    assert "A fallback pays: shy, then bold" in user(rivals.run.replace(",best", ""), "--out", "r").out
    hidden = pairs(user, "r --anonymise-providers")
    assert [each["value"] for each in hidden.values() if each["recommended"]] == [1]
    assert "A fallback pays" not in user(rivals.run, "--out", "r").out
    assert pairs(user)["shy", "bold"].items() >= {"value": 1, "recommended": False}.items()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I could not find it.", True),
        ("Unknown.", True),
        ("The results do not hold the answer.", True),
        ("I’m sorry. I don’t know who built it.", True),
        ("Based on the search results, I cannot determine the year.", True),
        ("The search results discuss the town's history, but I could not find its code.", True),
        ("1887. I could not confirm this elsewhere.", False),
        ("I am not sure, but it is probably 1887.", False),
        ("No, it is not in Kent.", False),
        ("If it cannot be found, the server gives 404.", False),
    ],
)
def test_declining_is_told_from_the_words_alone(text, expected):
    assert declines(text) is expected
