"""A failure is never a score, and a key is never shown."""

import itertools
import threading
import time

import pytest

from tests.support import world
from tests.support.server import Response, Wire, eventually, example, in_turn
from tests.support.user import key_of

RUN = "run towns.csv --providers tavily_basic --out r"
BOTH = "run towns.csv --providers tavily_basic tavily_advanced --out r"


def by_depth(basic, advanced):
    return lambda seen: (basic if seen.body["search_depth"] == "basic" else advanced)(seen)


@pytest.mark.parametrize(("status", "kind"), [(401, "bad_key"), (432, "no_credit")])
def test_a_dead_account_stops_that_provider_within_one_wave(user, tavily, status, kind):
    user.towns(20)
    tavily.reply = by_depth(lambda seen: Response(example(f"tavily-error-{status}"), status), world.right)
    assert f"tavily_basic stopped after {kind}" in user(BOTH, "--concurrency", 3, code=1).err
    assert 21 <= len(tavily.seen) <= 23
    summary = user.summary()
    assert (summary.value("accuracy", "tavily_basic"), summary.value("accuracy", "tavily_advanced")) == (None, 1)
    tavily.reply = world.right
    user(BOTH)
    assert user.summary().counts() == (1, 40, 0, 0)


def test_a_rate_limit_is_waited_out_by_all_threads_and_is_not_latency(user, tavily):
    user.towns(6)
    limited = Response(example("tavily-error-429"), 429, {"Retry-After": "1"})
    tavily.reply = in_turn(
        lambda seen: eventually(lambda: len(tavily.seen) == 2) or limited,
        lambda seen: time.sleep(0.4) or world.right(seen),
        world.right,
    )
    user(RUN, "--concurrency", 2)
    assert len(tavily.seen) == 7 and user.summary().counts() == (1, 6, 0, 0)
    assert all(seen.at >= tavily.seen[1].at + 1 for seen in tavily.seen[2:])
    assert max(answer["latency_ms"] for answer in user.answers()) < 1000


def test_a_wait_of_hours_stops_the_provider_instead(user, tavily):
    user.towns(5)
    tavily.reply = lambda seen: Response({}, 429, {"Retry-After": "7200"})
    user(RUN, "--concurrency", 1, code=1)
    assert len(tavily.seen) == 1


@pytest.mark.parametrize("retries", [0, 2])
def test_retries_are_bounded_and_no_sdk_adds_its_own(user, tavily, openai, retries):
    user.towns(2)
    busy = Response({"error": {"message": "Slow down."}}, 429, {"Retry-After": "0"})
    tavily.reply = world.right_on({0}, otherwise=lambda seen: busy)
    openai.reply = lambda seen: busy
    user(RUN, "--retries", retries, code=1)
    assert (len(tavily.seen), len(openai.seen)) == (2 + retries, 1 + retries)


CUT_BODY = Wire([b'HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\n{"results": []}'])


@pytest.mark.parametrize("fault", [Response(b"<html>", 502), Wire(), CUT_BODY], ids=["502", "reset", "cut"])
def test_a_fault_in_transit_is_retried(user, tavily, openai, fault):
    user.towns(1)
    tavily.reply, openai.reply = in_turn(fault, world.right), in_turn(fault, world.model)
    user(RUN)
    assert user.summary().counts() == (1, 1, 0, 0) and len(user.answers()) == 1


@pytest.mark.parametrize(
    "body",
    [
        b"<html>Maintenance</html>",
        b"",
        {"error": "broken"},
        [],
        {"results": None},
        {"results": [1]},
        {"results": [{"url": 1}]},
    ],
)
def test_a_strange_reply_under_status_200_is_an_error_and_is_not_cached(user, tavily, body):
    user.towns(1)
    tavily.reply = lambda seen: Response(body)
    user(RUN, code=1)
    assert user.answers()[0]["error"]["kind"] == "bad_reply" and len(tavily.seen) == 1
    assert user.summary().counts() == (None, 0, 1, 0)
    tavily.reply = world.right
    user(RUN)


def trickle(server, start):
    yield start
    while not server.closing.wait(0.05):
        yield b"x"


@pytest.mark.parametrize("start", [b"HTTP/1.1 200 OK\r\nX-Slow: ", b"HTTP/1.1 200 OK\r\nContent-Length: 99999\r\n\r\n"])
def test_the_timeout_is_on_the_whole_reply_however_it_trickles(user, tavily, openai, start):
    user.towns(2)
    tavily.reply = world.right_on({0}, otherwise=lambda seen: Wire(trickle(tavily, start)))
    openai.reply = lambda seen: Wire(trickle(openai, start))
    user(RUN, "--timeout", 1, "--retries", 0, code=1)
    errors = {(answer["error"]["stage"], answer["error"]["kind"]) for answer in user.answers()}
    assert errors == {("provider", "timeout"), ("reader", "timeout")}


def test_an_endless_reply_is_cut_off(user, tavily):
    user.towns(1)
    tavily.reply = lambda seen: Wire(itertools.chain([b"HTTP/1.1 200 OK\r\n\r\n"], [b" " * 2**20] * 40))
    user(RUN, code=1)
    assert "larger than 32 MB" in user.answers()[0]["error"]["message"]


def test_a_stalled_provider_or_judge_holds_up_no_other(user, tavily, openai):
    user.towns(12)
    tavily.reply = by_depth(lambda seen: tavily.stall(), world.right)
    openai.reply = lambda seen: openai.stall()
    running = user.start(BOTH, "--concurrency", 2, "--reader", "extract")
    eventually(lambda: len(user.answers()) == 12)
    running.kill()
    assert {answer["provider"] for answer in user.answers()} == {"tavily_advanced"}


def test_concurrency_is_reached_and_never_passed(user, tavily):
    user.towns(128)
    wave, in_flight, counts = threading.Barrier(64, timeout=30), set(), []

    def reply(seen):
        in_flight.add(id(seen))
        counts.append(len(in_flight))
        wave.wait()
        in_flight.remove(id(seen))
        return world.right(seen)

    tavily.reply = reply
    user(RUN, "--concurrency", 64)
    assert max(counts) == 64


def test_latency_holds_no_queueing_and_no_reading(user, tavily, openai):
    user.towns(3)
    tavily.reply = lambda seen: time.sleep(0.05) or world.right(seen)
    openai.reply = lambda seen: time.sleep(0.7) or world.model(seen)
    user(RUN, "--concurrency", 1, "--judge", "rules")
    assert all(50 <= answer["latency_ms"] < 700 for answer in user.answers())


def test_a_reader_that_is_down_costs_the_provider_nothing(user, tavily, openai):
    user.towns(10)
    openai.reply = lambda seen: Response(example("openai-quota-error"), 429)
    assert "stopped after no_credit" in user(RUN, "--concurrency", 2, code=1).err
    summary = user.summary()
    assert summary.counts() == summary.counts("accuracy_end_to_end") == (None, 0, 0, 10)
    assert summary.one("latency_p50_ms")["answers"] == 10 and len(openai.seen) <= 2
    user("cache clear --all")
    openai.reply = world.model
    user(RUN)
    assert len(tavily.seen) == 10 and user.summary().counts() == (1, 10, 0, 0)
    assert "| tavily_basic | $0.080 |" in user.read("r/report.md")


def test_a_judge_that_rejects_everything_stops_early_and_the_answers_stay(user, tavily, openai):
    user.towns(30)
    openai.reply = lambda seen: Response({"error": {"message": "No such model."}}, 400)
    assert "No such model." in user(RUN, "--reader", "extract", "--concurrency", 2, code=1).err
    assert len(openai.seen) <= 6 and user.summary().counts() == (None, 0, 0, 30)
    openai.reply = world.model
    user("grade r")
    assert len(tavily.seen) == 30 and user.summary().counts() == (1, 30, 0, 0)


def test_no_piece_of_a_key_reaches_a_file_or_the_terminal(user, tavily, openai):
    user.towns(3)
    search_key, model_key = key_of("tavily"), key_of("openai")
    echoes = {
        0: world.hits(f"town 0, asked with {search_key}"),
        1: Response({"detail": {"error": f"Bad request from {search_key[:14]}"}}, 400),
        2: Response(f"<p>{'x' * 185}{search_key}".encode()),
    }
    tavily.reply = lambda seen: echoes[world.number_in(seen.body["query"])]
    openai.reply = lambda seen: Response(
        {"error": {"message": f"Wrong key: {model_key[:7]}****{model_key[-4:]}."}}, 401
    )
    result = user(RUN, code=1)
    user("render r")
    written = b"".join([*user.files(".").values(), result.out.encode(), result.err.encode()])
    for piece in (search_key[3:11], search_key[-8:], model_key[:7], model_key[-4:]):
        assert piece.encode() not in written
    assert "Wrong key: [key]" in result.err


def test_a_key_can_come_from_dotenv_and_netrc_does_not_replace_it(user, tavily):
    user.towns(1)
    user.write(".env", f"\ufeffexport TAVILY_API_KEY='{user.env.pop('TAVILY_API_KEY')}'\r\n")
    user.write("netrc", "machine 127.0.0.1 login someone password else")
    user.env["NETRC"] = str(user.home / "netrc")
    user(RUN)
    assert tavily.seen[0].headers["authorization"] == f"Bearer {key_of('tavily')}"


def test_a_key_never_follows_a_redirect(user, tavily, openai):
    user.towns(2)
    moved = Response(b"", 307, {"Location": f"{user.nowhere.url}/elsewhere"})
    tavily.reply, openai.reply = world.right_on({0}, otherwise=lambda seen: moved), lambda seen: moved
    user(RUN, code=1)
    assert user.nowhere.seen == [] and all("redirect" in answer["error"]["message"] for answer in user.answers())


def test_an_error_beside_no_results_is_no_miss_for_any_search(user):
    user.towns(1)
    empty = {
        "tavily_basic": "tavily",
        "exa_search_with_text": "exa",
        "linkup_search": "linkup",
        "parallel_search_basic": "parallel",
        "you_search": "you",
        "brave_search": "brave",
    }
    for vendor in empty.values():
        user.vendor(vendor, {**example(f"{vendor}-search-empty"), "error": "quota exceeded"})
    user("run towns.csv --out r --providers", *empty, code=1)
    assert [answer["error"]["kind"] for answer in user.answers()] == ["bad_reply"] * len(empty)
