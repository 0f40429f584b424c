"""`providers --try` makes one real call to each, and says what came of it."""

import base64
import json
import re
import socket
import subprocess
import sys
import threading
from pathlib import Path
from urllib.parse import quote

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from bench.api.registry import built_in
from bench.run.trial.copies import Redactor
from tests.support import world
from tests.support.adapters import canned, replayed
from tests.support.server import Response, example, in_turn
from tests.support.user import key_of

pytestmark = pytest.mark.heavy

ROOT = Path(__file__).parents[2]


def tried(user, *words, code=0):
    return {each["name"]: each for each in json.loads(user("providers --json --try", *words, code=code).out)}


def kinds(results):
    return {name: each["problem"] and each["problem"]["kind"] for name, each in results.items()}


def model(seen):
    return example("openai-ok") if seen.path.endswith("/responses") else world.model(seen)


def test_by_default_each_keyed_vendors_cheapest_preset_and_the_reader_and_judge_are_called(user):
    tavily, exa = user.vendor("tavily", world.hits("One.", "Three")), user.vendor("exa", example("exa-answer-ok"))
    openai = user.vendor("openai", model)
    user.env["DATAFORSEO_PASSWORD"] = key_of("dataforseo")
    user("providers")
    assert tavily.seen + exa.seen + openai.seen == []
    result = user("providers --try")
    assert re.search(r"Making 5 real calls, for about \$0\.03\d at list prices", result.err)
    assert "DATAFORSEO_LOGIN is not set" in result.err
    assert re.search(r"^ok   tavily_basic +2 sources, 9 chars, \d+\.\d s, \$0\.0080$", result.out, re.MULTILINE)
    assert re.search(r"^ok   exa +\d sources?, \d+ chars, \d cited, ", result.out, re.MULTILINE)
    assert "ok   reader openai:gpt-6-luna" in result.out and "ok   judge openai:gpt-5.4-mini" in result.out
    assert "5 of 5 passed" in result.out and max(map(len, result.out.splitlines())) <= 80
    assert [len(server.seen) for server in (tavily, exa, openai, user.nowhere)] == [1, 1, 3, 0]


def test_a_call_that_passes_with_no_price_is_not_counted_as_free(user):
    server = user.serve(lambda seen: {"text": "An answer."})
    user.write(
        "askbench.yaml", f"providers: {{own: {{url: '{server.url}', body: {{q: '{{question}}'}}, answer: text}}}}"
    )
    out = user("providers --try own").out
    assert "1 call of unknown price" in out and "may have been billed" not in out


def test_calls_are_made_together_and_none_comes_from_the_cache(user):
    tavily = user.vendor("tavily", world.hits("One."))
    user.write("askbench.yaml", "providers: {twin: {like: tavily_basic}}")
    user.write("q.txt", "What is the latest stable version of Python?")
    user("run q.txt --providers tavily_basic --reader extract --out r")
    both = threading.Barrier(2, timeout=20)
    tavily.reply = lambda seen: world.hits("One.", f"Arrival {both.wait()}")
    for _ in range(2):
        assert [each["sources"] for each in tried(user, "tavily_basic,twin", "twin").values()] == [2, 2]
    assert len(tavily.seen) == 5 and all(seen.body == tavily.seen[0].body for seen in tavily.seen)


def test_any_kind_of_provider_or_model_can_be_named(user):
    user.vendor("you", in_turn(canned("you-research-submitted"), canned("you-research-completed")))
    claude, own = user.vendor("anthropic", example("anthropic-ok")), user.serve(world.model)
    user.write("mine.py", "def ask(q):\n    print('chatter')\n    return {'sources': []}")
    user.write("docs/python.md", "The latest stable version of Python is unknown.")
    user.write("askbench.yaml", f"providers: {{f: {{python: 'mine:ask'}}}}\nservers: {{box: {{url: '{own.url}'}}}}")
    user.vendor("openai", lambda seen: world.completion("Unknown."))
    names = ["you_research_lite", "claude:claude-x", "box:llama3:8b", "no_search", "local", "f"]
    results = tried(user, *names, "--corpus", "docs")
    assert kinds(results) == dict.fromkeys(names) | {"f": "no_sources"}
    assert (claude.seen[0].body["model"], own.seen[0].body["model"]) == ("claude-x", "llama3:8b")
    assert [results[name]["cost_usd"] for name in ("you_research_lite", "box:llama3:8b", "local")] == [0.012, None, 0]


def test_each_failure_has_its_cause_and_fix_and_is_not_retried(user):
    user.vendor("exa", canned("exa-error-401", 401))
    user.vendor("you", canned("you-error-402", 402))
    brave = user.vendor("brave", canned("brave-error-429-rate", 429))
    linkup = user.vendor("linkup", lambda seen: linkup.stall())
    user.vendor("serper", Response(b"<html>\x1b[2J"))
    user.vendor("firecrawl", example("firecrawl-search-ok"))
    user.vendor("tavily", {})
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        user.env["ASKBENCH_TAVILY_URL"] = f"http://127.0.0.1:{closed.getsockname()[1]}"
        out = user("providers --try --timeout 3", code=1).out
    assert dict(re.findall(r"^FAIL (\S+) +(.*)", out, re.MULTILINE)) == {
        "exa": "bad key: check EXA_API_KEY",
        "you_search": "no credit: top up the account, or raise its cap",
        "brave_search": "rate limit: wait, and pace a run with --rpm",
        "linkup_search": "timeout: try again, or raise --timeout",
        "serper_search": "unreadable reply: report it with the saved copy",
        "tavily_basic": "no connection: check 127.0.0.1 and any proxy",
    }
    assert "1 of 7 passed" in out and "1 failed call may have been billed" in out and "\x1b" not in out
    assert max(map(len, out.splitlines())) <= 80 and len(brave.seen) == 1
    [(name, copy)] = user.files("askbench-replies").items()
    assert name in out and replayed(json.loads(copy)) == Response(b"<html>\x1b[2J")


def test_an_unknown_model_is_told_from_other_rejections(user):
    errors = {
        "a": (404, "The model `a` does not exist or you do not have access to it.", "unknown_model"),
        "b": (404, "model: b", "unknown_model"),
        "c": (400, "c is not a valid model ID", "unknown_model"),
        "d": (403, "Project p does not have access to model d", "unknown_model"),
        "e": (400, "The parameter top_k is not supported with this model.", "rejected"),
        "f": (404, "Not Found", "rejected"),
    }

    def reply(seen):
        status, message, _ = errors[seen.body["model"]]
        return Response({"error": {"message": message}}, status)

    user.vendor("openai", reply)
    expected = {f"openai:{name}": kind for name, (*_, kind) in errors.items()}
    assert kinds(tried(user, *expected, code=1)) == expected


def test_a_hollow_search_fails_and_a_hollow_answer_warns(user):
    user.vendor("tavily", world.hits("", " "))
    user.vendor("brave", example("brave-search-empty"))
    user.vendor("openai", example("openai-no-search"))
    user.vendor("xai", example("xai-ok"))
    results = tried(user, "tavily_basic", "brave_search", "openai", "grok", code=1)
    assert list(kinds(results).values()) == ["no_text", "no_sources", "no_sources", "no_text"]
    assert [each["ok"] for each in results.values()] == [False, False, True, True]
    assert [bool(each["saved"]) for each in results.values()] == [True, True, True, False]
    assert re.match(r"warn openai  0 sources, .*\n     no sources: ", user("providers --try openai").out)


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("--try tavily_basic tavily_basci", "Did you mean 'tavily_basic'?"),
        ("--try tavily_basic opnai:gpt", "Did you mean 'openai'?"),
        ("--try tavily_basic anthropic:", "needs a model's name"),
        ("--try tavily_basic exa", "Set EXA_API_KEY"),
        ("--try tavily_basic local", "--corpus"),
        ("--try ,", "empty name"),
        ("--timeout 5", "is for --try"),
    ],
)
def test_a_mistake_is_refused_before_anything_is_spent(user, tavily, words, said):
    assert said in user(f"providers {words}", code=2).err
    assert tavily.seen == []


def test_with_no_key_it_says_which_to_set(user):
    result = user("providers --try --json", code=2)
    assert "TAVILY_API_KEY" in result.err and "OPENAI_API_KEY" in result.err and result.out == ""


def test_a_saved_copy_has_no_key_and_replays_as_a_test(user):
    key, other = key_of("serpapi"), "Zq81hTn4Wd02mBv7"
    echoes = [key, quote(f"?api_key={key}"), base64.b64encode(key.encode()).decode(), f"{key[:7]}***{key[-4:]}"]
    body = {"echoes": echoes, key: key[8:20], "note": other, "session_token": "p0Lk93jHg72fDs61", "kept": "A b.\nC"}
    serpapi = user.vendor("serpapi", body)
    user.env["UNRELATED_TOKEN"] = other
    [result] = tried(user, code=1).values()
    text = user.read(result["saved"])
    assert [secret for secret in (*echoes, key[8:16], key[-4:], other, "p0Lk93") if secret in text] == []
    copy = json.loads(text)
    assert (copy["status"], copy["body"]["kept"], copy["request"]["params"]["engine"]) == (200, "A b.\nC", "google")
    serpapi.reply = lambda seen: replayed(copy)
    assert kinds(tried(user, code=1)) == {"google_search": "bad_reply"}


def test_a_key_in_the_settings_of_an_endpoint_is_not_saved(user):
    server = user.serve(lambda seen: {"you sent": [seen.headers, seen.query, seen.body]})
    user.env |= {"OURS": "Vb27nQ90xLr4Tz15", "PASS": "Hj48sK02mWq7Yd93"}
    sent = "headers: {X-Auth: 'Bearer ${OURS}'}, params: {api_key: '${PASS}'}, body: {q: '{question}'}"
    user.write("askbench.yaml", f"providers:\n  own: {{url: '{server.url}', {sent}, answer: a, sources: s}}")
    text = user.read(tried(user, "own", code=1)["own"]["saved"])
    assert "Python" in text and "Vb27" not in text and "Hj48" not in text


def test_a_copy_that_cannot_be_saved_does_not_hide_the_results(user):
    user.vendor("tavily", {})
    user.write("askbench-replies", "a file")
    result = user("providers --try", code=1)
    assert "Cannot save" in result.err and "unreadable reply" in result.out


@given(st.text(), st.text(), st.integers(0, 20), st.integers(8, 30))
def test_no_piece_of_a_key_survives_in_any_text(before, after, start, length):
    key = key_of("tavily")
    piece = key[start : start + length]
    text = before + piece + after
    assert piece not in json.dumps(Redactor([key]).redact({text: [text]}))


def test_python_gives_the_same_results_and_raises_nothing_for_a_failure(user):
    user.vendor("tavily", world.hits("One."))
    user.vendor("exa", canned("exa-error-401", 401))
    script = "import askbench; print([(each['name'], each['ok']) for each in askbench.try_providers(timeout=20)])"
    env = user.env | {"PYTHONPATH": str(ROOT)}
    done = subprocess.run([sys.executable, "-c", script], env=env, cwd=user.home, capture_output=True, text=True)
    assert done.stdout == "[('exa', False), ('tavily_basic', True)]\n" and "Making 2 real calls" in done.stderr


def test_the_workflow_runs_only_by_hand_and_passes_on_every_vendors_key():
    workflow = yaml.safe_load((ROOT / ".github/workflows/try.yml").read_bytes())
    *_, trying, keeping = workflow["jobs"]["try"]["steps"]
    keys = {name for vendor in built_in().catalog.vendors.values() for name in vendor.usual_vars}
    secrets = {name: value for name, value in trying["env"].items() if name != "PROVIDERS"}
    assert secrets == {name: f"${{{{ secrets.{name} }}}}" for name in keys}
    assert list(workflow[True]) == ["workflow_dispatch"]  # YAML reads the key `on` as true.
    assert keeping["with"]["path"] == "askbench-replies" and "cancelled" in keeping["if"]
