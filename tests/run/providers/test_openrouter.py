from tests.support import world
from tests.support.adapters import QUESTION, ask, recorded
from tests.support.server import Response, example

MODELS = ("anthropic/claude-sonnet-5.5", "google/gemini-3.8-flash")


def test_the_models_own_search_is_pinned_and_gets_the_country(user):
    server = user.vendor("openrouter", example("openrouter-ok"))
    answer = ask(user, "openrouter", "--country", "DE")
    [seen] = server.seen
    parameters = {"engine": "native", "user_location": {"type": "approximate", "country": "DE"}}
    assert seen.path == "/api/v1/chat/completions" and seen.body.keys() == {"model", "messages", "tools"}
    assert seen.body["tools"] == [{"type": "openrouter:web_search", "parameters": parameters}]
    assert seen.body["messages"][-1] == {"role": "user", "content": QUESTION}
    cited = {each["title"]: each["cited"] for each in answer["sources"]}
    assert cited == {"The light": True, "Trust": True, "News": False}
    assert (answer["cost_usd"], answer["flags"], answer["searched"]) == (0.0123, [], True)


def test_one_run_asks_several_models_and_resumes_them(user):
    server = user.vendor("openrouter", example("openrouter-ok"))
    user.towns(1)
    names = [f"openrouter:{model}" for model in MODELS]
    plan = user("run towns.csv --judge rules --country DE --out r --providers", *names).err
    assert f"The country DE cannot be passed to {names[1]}." in plan
    told = {seen.body["model"]: "user_location" in seen.body["tools"][0]["parameters"] for seen in server.seen}
    assert told == {MODELS[0]: True, MODELS[1]: False}
    user("run towns.csv --country DE --repeats 2 --out r")
    assert sorted(each["provider"] for each in user.answers()) == sorted(names * 2)
    assert f"--providers {','.join(names)} --judge rules" in user.read("r/report.md")


def test_a_search_by_another_engine_is_flagged_and_told(user):
    reply = example("openrouter-ok")
    reply["usage"]["server_tool_use_details"] |= {"tool_calls_requested": 1, "tool_calls_executed": 1}
    user.vendor("openrouter", reply)
    answer = ask(user, "openrouter:deepseek/deepseek-chat")
    assert answer["flags"] == ["other_search"]
    assert "another search engine in place of its own in 1 of 1 call" in user.read("r/report.md")


def test_a_recorded_reply_from_a_model_with_no_search_of_its_own(user):
    user.vendor("openrouter", recorded("openrouter-1"))
    answer = ask(user, "openrouter")
    assert (answer["flags"], answer["cost_usd"]) == (["other_search"], 0.007637029)
    assert [each["cited"] for each in answer["sources"]] == [True, False, False, False, False]


def test_failures_are_errors_whatever_their_status_and_unmarked_sources_are_not_cited(user):
    midway, unmarked = example("openrouter-ok"), example("openrouter-ok")
    midway["choices"][0] |= {"finish_reason": "error", "error": {"code": 502, "message": "The host left."}}
    unmarked["choices"][0]["message"] |= {"content": "In 1874."}
    del unmarked["choices"][0]["message"]["annotations"][1]
    replies = {
        "host": {"error": {"code": 502, "message": "The host is down."}},
        "flagged": Response({"error": {"code": 403, "message": "Your input was flagged."}}, 403),
        "midway": midway,
        "unmarked": unmarked,
    }
    user.vendor("openrouter", lambda seen: replies[world.prompt_of(seen)])
    user.write("q.txt", "\n".join(replies))
    user("run q.txt --providers openrouter --retries 0 --out r", code=1)
    found = {each["question"]: each["error"]["kind"] if each["error"] else each["flags"] for each in user.answers()}
    assert found == {"host": "server", "flagged": "rejected", "midway": "bad_reply", "unmarked": ["sources_missing"]}


def test_as_a_judge_it_replays_what_a_server_of_that_name_cached_and_joins_no_older_command(user):
    router = user.vendor("openrouter", world.model)
    apps = user.vendor("dataforseo", example("dataforseo-ok"))
    user.vendor("tavily", world.right)
    user.towns(1)
    user.write("own.yaml", "servers: {openrouter: {url: 'https://openrouter.ai/api/v1', key_var: OPENROUTER_API_KEY}}")
    command = "run towns.csv --providers tavily_basic --reader openrouter:a/b --judge openrouter:a/b"
    assert f"go to {router.url}" in user(command.replace("run", "check"), "--config", "own.yaml").out
    user(f"{command} --config own.yaml --out r")
    user(f"{command} --out s")
    assert len(router.seen) == 2 and user.summary("s").value() == 1
    out = user("check towns.csv --providers all").out
    assert "tavily_basic" in out and "openrouter" not in out and "_app" not in out and not apps.seen
