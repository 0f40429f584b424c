import json
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bench.run.providers.mcp_result import parse
from bench.run.transport.exchange import Raw
from bench.run.transport.faults import Fault
from tests.support import world

ROOT = Path(__file__).parents[2]
KEY = "9Qx7Lm2Vb4Nc8Zr1Wk5Tt3"
RUN = "run towns.csv --providers ours --reader extract --out r"
A, B = "https://a.example/", "https://b.example/"
posix = pytest.mark.skipif(os.name != "posix", reason="looks at processes with ps")


def configure(user, *flags, towns=3, more=None, **entry):
    shutil.copy(ROOT / "tests/support/mcp_server.py", user.home / "server.py")
    arguments = {"request": {"queries": ["{question}"]}, **(more or {})}
    ours = {"mcp": [sys.executable, "server.py", *flags], "tool": "search", "arguments": arguments, **entry}
    user.write("askbench.yaml", json.dumps({"providers": {"ours": ours}}))
    user.towns(towns)


def events(user, *names):
    return [each for each in user.lines("events.jsonl") if each["event"] in names]


def alive(user):
    pids = ",".join(str(each["pid"]) for each in events(user, "start", "child"))
    states = subprocess.run(["ps", "-o", "stat=", "-p", pids], capture_output=True, text=True).stdout.split()
    return [state for state in states if not state.startswith("Z")]


def until(condition):
    deadline = time.monotonic() + 40
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def errors(user, folder="r"):
    return {row["question_id"]: row.get("error") for row in user.answers(folder)}


def assert_key_is_nowhere(user, *results):
    stored = b"".join([*user.files("r").values(), *user.files("cache").values()])
    assert KEY.encode() not in stored
    assert all(KEY not in each.out + each.err for each in results)


def text(*texts):
    blocks = [each if isinstance(each, str) else json.dumps(each) for each in texts]
    return {"content": [{"type": "text", "text": each} for each in blocks]}


def structured(value, *texts):
    return {**text(*texts), "structuredContent": value}


TWO = [(A, "Ay", "one"), (B, "Bee", "two")]
ITEMS = [{"url": url, "title": title, "content": said} for url, title, said in TWO]
LINK = {"type": "resource_link", "uri": A, "name": "Ay", "description": "one"}
READABLE = [
    (structured({"results": ITEMS, "images": [{"url": "https://c.example/"}]}, "2 results"), TWO),
    (structured({"result": ITEMS}, *ITEMS), TWO),
    (structured({"result": json.dumps(ITEMS)}, ITEMS), TWO),
    (structured({"took": 3}, ITEMS), TWO),
    (text({"data": {"web": ITEMS}}), TWO),
    (text({"url": "https://search.example/?q=x", "hits": ITEMS}), TWO),
    (text({"pages": ITEMS}), TWO),
    (  # Tavily
        text(
            f"Detailed Results:\n\nTitle: Ay\nURL: {A}\nContent: one\nFavicon: {A}i.png\n\nTitle: Bee\nURL: {B}\n"
            f"Content: two\n\nImages:\n\n[1] URL: {A}i.png"
        ),
        TWO,
    ),
    (  # Exa
        text(f"Title: Ay\nURL: {A}\nPublished: N/A\nHighlights:\none\n\n---\n\nTitle: Bee\nURL: {B}\nText: two"),
        TWO,
    ),
    (  # Brave
        text("Summarizer key: x", {"url": A, "title": "Ay", "description": "one", "extra_snippets": ["more"]}),
        [(A, "Ay", "one\nmore")],
    ),
    (text(f"Title: Ay\nDescription: one\nURL: {A}\n\nTitle: Bee\nDescription: two\nURL: {B}"), TWO),
    (text(f"Found 2:\n\n1. Ay\n   URL: {A}\n   Summary: one\n\n2. Bee\n   URL: {B}\n   Summary: two"), TWO),
    ({"content": [*text("See this.")["content"], LINK]}, [TWO[0], ("", "", "See this.")]),
    ({"content": [{"type": "resource", "resource": {"uri": A, "text": "one"}}]}, [(A, "", "one")]),
    (structured({"answer": "K1", "sources": [A]}), [(A, "", ""), ("", "", "K1")]),
    (text("K1"), [("", "", "K1")]),
    (text("[1] Error bars show the spread."), [("", "", "[1] Error bars show the spread.")]),
    (text("Detailed Results:"), []),
    (text("No search results found. Please try a different query."), []),
    (structured({"result": []}), []),
]
UNREADABLE = [
    text(),
    text(" "),
    text({"status": "ok"}),
    text({"warnings": []}),
    text({"results": [], "error": "quota"}),
    text('{"results": [{"url": "https://a.exa'),
    text("Error: the index is down"),
    text([{"url": A, "prose": "The code of town 1 is surely K1."}]),
    text("Error performing search: timeout"),
    text([1, 2]),
    structured({"error": "quota"}, "Something went wrong."),
    {"content": [{"type": "image", "data": "AAAA", "mimeType": "image/png"}]},
]


def read(result, **paths):
    return Raw(200, json.dumps(result)).parsed(lambda raw: parse(paths, raw))


@pytest.mark.parametrize(("result", "sources"), READABLE)
def test_a_result_is_read_without_paths(result, sources):
    assert [(each.url, each.title, each.text) for each in read(result).sources] == sources


@pytest.mark.parametrize("result", UNREADABLE)
def test_an_unreadable_result_is_an_error(result):
    with pytest.raises(Fault):
        read(result)


def test_a_path_finds_its_value_however_the_result_is_wrapped():
    body = {"said": "K1", "found": [{"at": A, "why": "one"}]}
    for result in (structured(body), text(body), structured({"result": json.dumps(body)}, body)):
        reply = read(result, answer="said", sources="found[].{url: at, text: why}")
        assert (reply.answer, [(each.url, each.text) for each in reply.sources]) == ("K1", [(A, "one")])
    reply = read({"content": [*text("K1")["content"], LINK]}, answer="content[0].text")
    assert (reply.answer, [each.url for each in reply.sources]) == ("K1", [A])
    for paths in ({"answer": "lost"}, {"sources": "lost"}):
        with pytest.raises(Fault, match="at 'lost'"):
            read(text(body), **paths)


NAMES = st.sampled_from(["results", "result", "url", "text", "title", "error", "extra_snippets", "other"])
LINES = st.lists(st.sampled_from([f"URL: {A}", "Title: x", "1. x", "Text:", "---", "", "x"])).map("\n".join)
VALUES = st.recursive(st.none() | st.integers() | LINES, lambda each: st.lists(each) | st.dictionaries(NAMES, each))


@given(VALUES)
def test_any_result_gives_sources_or_a_fault(value):
    for result in (text(value), structured(value)):
        try:
            assert all(each.url or each.text for each in read(result).sources)
        except Fault as fault:
            assert fault.kind == "bad_reply"


@pytest.mark.heavy
def test_a_bad_entry_is_explained_and_check_starts_nothing(user):
    for entry, advice in [
        ({"arguments": {"query": "towns"}}, "the question is sent nowhere"),
        ({"mcp": "server 'open"}, "a quote is not closed"),
        ({"mcp": []}, "give a command"),
        ({"mcp": "ws://localhost/mcp"}, "give an http or https address"),
        ({"mcp": f"server --api-key {KEY}"}, "the command holds a key"),
        ({"mcp": f"server https://a.example/?apiKey={KEY}"}, "the command holds a key"),
        ({"mcp": f"https://a.example/?apiKey={KEY}"}, "'apiKey' looks like a secret"),
        ({"mcp": A, "env": {"A": "b"}}, "'env' is for a command"),
        ({"headers": {"A": "b"}}, "'headers' is for a server at an address"),
        ({"sources": "a[["}, "not JMESPath"),
    ]:
        configure(user, **entry)
        said = user("check towns.csv --providers ours", code=2).err
        assert advice in said and KEY not in said
    configure(user, "--credentials", "keys/service.json", "--no-auth", "./a-long-file-name-1", price=0.5)
    assert "$1.50" in user("check towns.csv --providers ours --reader extract").out
    user(f"{RUN} --offline", code=1)
    assert not events(user, "start")


def test_a_question_file_cannot_name_a_command(user):
    user.write("q.yaml", "providers: {ours: {mcp: server, tool: search}}\nquestions: [Why?]\n")
    assert "askbench.yaml" in user("check q.yaml --providers ours", code=2).err


def program(user, code):
    env = user.env | {"PYTHONPATH": str(ROOT)}
    return subprocess.Popen([sys.executable, "-c", code], cwd=user.home, env=env, text=True, stdout=-1, stderr=-1)


@pytest.mark.heavy
def test_a_missing_extra_is_named_before_anything_is_spent(user, tavily):
    configure(user)
    words = RUN.replace("ours", "tavily_basic,ours").split()
    command = program(user, f"import sys, bench.cli.main as m; sys.modules['mcp'] = None; sys.exit(m.main({words}))")
    assert "askbench[mcp]" in command.communicate()[1]
    assert command.returncode == 2 and not user.answers()


@pytest.mark.heavy
@posix
def test_one_server_answers_all_calls_which_are_billed_and_cached(user):
    user.env |= {"INDEX_API_KEY": KEY, "OTHER_API_KEY": "other-" + KEY[::-1]}
    command = f"'{sys.executable}' server.py --slow --stubborn --token ${{INDEX_API_KEY}} '$HOME; two'"
    configure(user, more={"together": 3}, mcp=command, env={"INDEX_API_KEY": "${INDEX_API_KEY}", "N": 1}, price=0.01)
    result = user(RUN)
    [start] = events(user, "start")
    assert start["words"][-2:] == [KEY, "$HOME; two"]
    assert (start["env"]["INDEX_API_KEY"], start["env"]["N"]) == (KEY, "1") and "OTHER_API_KEY" not in start["env"]
    assert sorted(each["request"]["queries"][0] for each in events(user, "call")) == [*map(world.question, range(3))]
    assert [(row["cost_usd"], row["latency_ms"] < 2000) for row in user.answers()] == [(0.01, True)] * 3
    assert user.summary().value("accuracy", "ours") == 1
    assert "chatter" not in result.out + result.err and not alive(user)
    assert_key_is_nowhere(user, result)

    user.env["INDEX_API_KEY"] = KEY + "new"
    user(RUN + "2")
    assert [row["cached"] for row in user.answers("r2")] == [True] * 3 and len(events(user, "start")) == 1
    user.write("server.py", user.read("server.py") + "\n")
    user(RUN + "3")
    assert len(events(user, "call")) == 6


@pytest.mark.heavy
def test_results_of_every_shape_through_a_real_server(user):
    failed = {**text(f"the index is down for {KEY}"), "isError": True}
    results = [failed, *UNREADABLE, *(result for result, _ in READABLE)]
    user.write("results.json", json.dumps({world.question(at): each for at, each in enumerate(results)}))
    user.env["INDEX_API_KEY"] = KEY
    env = {"INDEX_API_KEY": "${INDEX_API_KEY}"}
    configure(user, towns=len(results), tool="canned", arguments={"query": "{question}"}, env=env)
    assert_key_is_nowhere(user, user(RUN))
    rows = sorted(user.answers(), key=lambda row: int(row["question_id"][1:]))
    assert rows[0]["error"]["message"] == "the tool failed: the index is down for [key]"
    assert [row["error"]["kind"] for row in rows[1 : -len(READABLE)]] == ["bad_reply"] * len(UNREADABLE)
    found = [[each["url"] for each in row.get("sources", [])] for row in rows[-len(READABLE) :]]
    assert found == [[url for url, _, _ in sources] for _, sources in READABLE]


@pytest.mark.heavy
@pytest.mark.parametrize(
    ("flags", "entry", "said"),
    [
        ([], {"tool": "lookup"}, "Unknown tool 'lookup'. Choose from: canned, search."),
        ([], {"mcp": "no-such-server --stdio"}, "cannot find the command 'no-such-server'"),
        (["--crash"], {"env": {"INDEX_API_KEY": "${INDEX_API_KEY}"}}, "index is missing, for [key] (exit status 1)"),
    ],
)
def test_a_failed_start_is_explained_and_costs_nothing(user, flags, entry, said):
    user.env["INDEX_API_KEY"] = KEY
    configure(user, *flags, price=1, **entry)
    result = user(f"{RUN} --retries 0", code=1)
    assert said in user.answers()[0]["error"]["message"]
    assert set({each["call"]: each.get("billed") for each in user.lines("r/charges.jsonl")}.values()) == {False}
    assert_key_is_nowhere(user, result)


@pytest.mark.heavy
@posix
@pytest.mark.parametrize(
    ("flags", "trouble", "kind", "said"),
    [
        ([], "die", "connection", "out of memory (exit status 3)"),
        ([], "hang", "timeout", "within 1 s"),
        (["--mute"], "", "unreachable", "did not start: no reply within 10 s"),
    ],
)
def test_a_server_that_dies_or_hangs_is_an_error_and_is_replaced(user, flags, trouble, kind, said):
    configure(user, "--stubborn", *flags, more={"trouble": trouble}, timeout=1)
    user(f"{RUN} --retries 0 --concurrency 1")
    [error] = filter(None, errors(user).values())
    assert error["kind"] == kind and said in error["message"]
    assert len(errors(user)) == 3 and len(events(user, "start")) == 2 and not alive(user)
    if trouble == "die":
        user(RUN)
        assert not any(errors(user).values()) and len(events(user, "call")) == 4


@pytest.mark.heavy
@posix
@pytest.mark.parametrize("moment", ["start", "call"])
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_leaves_no_process(user, number, moment):
    configure(user, "--stubborn", *(["--mute"] if moment == "start" else []), more={"trouble": "hang"})
    command = user.start(RUN)
    until(lambda: events(user, "hang" if moment == "call" else "child"))
    command.signal(number)
    if (number, moment) == (signal.SIGINT, "call"):
        until(lambda: "Ctrl-C again" in command.said())
        command.signal(number)
    assert command.wait().code == 130
    assert not alive(user) and not any(errors(user).values())


@pytest.mark.heavy
@posix
@pytest.mark.parametrize("trouble", ["", "hang"])
def test_a_python_program_leaves_no_process_when_its_run_ends_or_it_is_killed(user, trouble):
    configure(user, "--stubborn", more={"trouble": trouble})
    run = "askbench.run('towns.csv', providers=['ours'], reader='extract', out='r')"
    with program(user, f"import askbench, time; {run}; open('done', 'w'); time.sleep(120)") as host:
        try:
            until(lambda: events(user, "hang") or (user.home / "done").exists())
            assert len(alive(user)) == (2 if trouble else 0)
        finally:
            host.terminate()
    until(lambda: not alive(user))


@pytest.mark.heavy
def test_a_server_at_an_address_gets_its_key_and_its_refusals_are_understood(user):
    configure(user)
    words, env = [sys.executable, "server.py", "--http"], user.env | {"WANTED": KEY}
    with subprocess.Popen(words, cwd=user.home, env=env, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = f"http://127.0.0.1:{server.stdout.readline().strip()}/mcp?apiKey=${{OURS}}"
            configure(user, mcp=address, headers={"Authorization": "Bearer ${OURS}"}, more={"together": 3})
            user.env["OURS"] = "wrong" + KEY
            refused = user(RUN, code=1)
            assert {each["kind"] for each in errors(user).values()} == {"bad_key"}
            user.env["OURS"] = KEY
            assert_key_is_nowhere(user, refused, user(RUN))
            assert [each["status"] for each in events(user, "refusal")].count(429) == 1
            assert user.summary().counts("accuracy", "ours") == (1, 3, 0, 0)
        finally:
            server.kill()
    user(f"{RUN}2 --fresh --retries 0", code=1)
    assert {each["kind"] for each in errors(user, "r2").values()} == {"unreachable"}


@pytest.mark.heavy
def test_a_question_that_always_kills_the_server_fails_alone(user):
    configure(user, towns=4, more={"trouble": "poison"})
    user(f"{RUN} --retries 1")
    assert [row["question"] for row in user.answers("r") if row.get("error")] == ["What is the code of town 1?"]
