"""--task links, pages in other tasks, and the tasks that a question file lists."""

import gzip
import json
import threading

import pytest
from jsonschema import validate

from bench.files.schemas import load_schema
from tests.support import world
from tests.support.server import in_turn
from tests.support.web import html, site

pytestmark = pytest.mark.heavy

RUN = "run towns.csv --providers tavily_basic --reader none --task links"


def citing(user, *urls_by_question):
    """Questions whose searches find these addresses."""
    user.towns(len(urls_by_question))

    def reply(seen):
        urls = urls_by_question[world.number_in(seen.body["query"])]
        text = f"Acme is good: {seen.body['query'].rstrip('?')}."
        return {"results": [{"url": url, "title": "Title", "content": text} for url in urls]}

    return user.vendor("tavily", reply)


def fetched(server):
    return sorted(seen.path for seen in server.seen if seen.path != "/robots.txt")


def statuses(user):
    return {page["url"].rpartition("/")[2]: page["status"] for page in user.lines("r/pages.jsonl")}


def test_each_cited_page_is_fetched_once_scored_and_reported(user):
    web = user.serve(site({"/ok": html("Zebrafish."), "/blocked": html("", 403)}))
    user.env["http_proxy"], user.env["no_proxy"] = web.url, "127.0.0.1"
    ok, gone, blocked = "http://a.invalid/ok", "http://b.invalid/vanished", "http://c.invalid/blocked"
    wrapped = f"https://www.google.com/url?q={gone}"
    citing(user, [ok, f"{ok}?utm_source=x", gone, blocked, "http://d.invalid/lost"], [wrapped], [])
    assert "Task links: free, and fetches pages." in user(RUN.replace("run", "check")).out
    assert not web.seen
    user(f"{RUN} --out r")
    assert fetched(web) == ["/blocked", "/lost", "/ok", "/vanished"]
    for page in user.lines("r/pages.jsonl"):
        validate(page, load_schema("page") | {"additionalProperties": False})

    pages = user.home / "r/pages.jsonl"
    pages.with_suffix(".jsonl.gz").write_bytes(gzip.compress(pages.read_bytes()))
    pages.unlink()
    assert "No verdict is missing" in user("grade r").err
    summary = user.summary()
    assert summary.counts("dead_link") == ((2 / 4 + 1) / 2, 2, 0, 0)
    assert summary.counts("unreadable_link") == ((1 / 4 + 0) / 2, 2, 0, 0)
    user("render r --out site")
    shown = b"".join(user.files("site").values()).decode(errors="replace")
    assert "#dead=b.invalid%2Fvanished" in shown and "c.invalid/blocked: blocked: HTTP 403" in shown
    assert "| b.invalid/vanished | 2 |" in user.read("r/report.md")
    user("render r --anonymise --out hidden")
    hidden = b"".join(user.files("hidden").values())
    assert b"Dead links" in hidden
    assert not [word for word in (b"vanished", b".invalid", b"Zebrafish", b"HTTP 403") if word in hidden]
    assert len(fetched(web)) == 4

    user("run towns.csv --providers tavily_basic --reader none --clean --out r")
    assert not list((user.home / "r").glob("pages*"))


def test_pages_get_another_try_only_when_asked_and_the_cache_is_known(user):
    web = user.serve(site({"/ok": html("Fine."), "/busy": in_turn(html("", 503), html("Back."))}))
    citing(user, [f"{web.url}/ok", f"{web.url}/busy"])
    user("run towns.csv --providers tavily_basic --reader none --out r")
    assert "--offline" in user("grade r --task links --offline --allow-private", code=1).err
    assert user.summary().counts("dead_link") == (None, 0, 0, 1)
    user("grade r")
    assert (statuses(user), web.seen) == ({"ok": "unreadable", "busy": "unreadable"}, [])
    for _ in range(2):
        user("grade r --allow-private")
    assert (statuses(user), fetched(web)) == ({"ok": "ok", "busy": "unreadable"}, ["/busy", "/ok"])
    user(f"{RUN} --allow-private --retry-errors --out r")
    assert (user.summary().value("unreadable_link"), fetched(web)) == (0, ["/busy", "/busy", "/ok"])

    (user.home / "r/pages.jsonl").unlink()
    assert user.summary().counts("dead_link") == (None, 0, 0, 1)
    user("grade r --allow-private")
    assert (statuses(user), len(fetched(web))) == ({"ok": "ok", "busy": "ok"}, 3)  # From the cache.
    user(f"{RUN} --allow-private --fresh --out next")
    assert len(fetched(web)) == 5
    assert "pages" in user("cache stats").out
    assert "Removed 0 " in user("cache prune --pages").out
    assert "Removed 3 " in user("cache clear --pages").out  # With robots.txt.


def test_pages_are_fetched_in_parallel(user):
    together = threading.Barrier(4, timeout=15)

    def meet(seen):
        together.wait()
        return html("Fine.")

    web = user.serve(site({f"/{name}": meet for name in "abcd"}))
    citing(user, [f"{web.url}/a", f"{web.url}/b"], [f"{web.url}/c", f"{web.url}/d"])
    user(f"{RUN} --allow-private --out r")
    assert statuses(user) == dict.fromkeys("abcd", "ok")


def test_a_users_own_pages_file_is_left_alone(user):
    citing(user, ["http://a.invalid/"])
    user.write("r/pages.jsonl", corpus := '{"url": "a", "text": "Mine."}\n')
    assert "damaged" not in user("run towns.csv --providers tavily_basic --reader none --clean --out r").err
    assert "Move it" in user("grade r --task links", code=1).err
    assert user.read("r/pages.jsonl") == corpus


PLUGIN = """
import askbench

def steps(item, judge):
    page = judge.page(item.answer.sources[0].url)
    return judge.ask(judge.prompt, {"page": page.text}, lambda reply: reply.json["ok"])

TASK = askbench.JudgeTask(name="backed", prompt="Is it so? {page}", steps=steps, fetches_pages=True)
"""


def test_a_task_with_a_model_can_read_pages(user):
    web = user.serve(site({"/p": html("Zebrafish.")}))
    citing(user, [f"{web.url}/p"])
    model = user.vendor("openai", world.completion(json.dumps({"ok": True})))
    user.write("mine.py", PLUGIN)
    user("run towns.csv --providers tavily_basic --reader extract --judge rules --out r")
    again = "towns.csv --plugin mine.py --task backed --allow-private --out r"
    user(f"check {again}")
    assert not web.seen
    user(f"run {again}")
    assert [world.prompt_of(seen) for seen in model.seen] == ["Is it so? Zebrafish."]
    assert user.summary("r --plugin mine.py").value("backed") == 1


@pytest.fixture
def listing(user):
    citing(user, ["http://a.invalid/p"])

    def write(tasks, more="brand_terms: [Acme]"):
        user.write("q.yaml", f"tasks: {tasks}\n{more}\ngroups:\n  all:\n    - {world.question(0)}\n")
        return "q.yaml --providers tavily_basic --reader extract --repeats 1"

    return write


def test_a_files_tasks_are_done_or_skipped_with_the_reason(user, listing):
    error = user(f"check {listing('[lnks]')}", code=2).err
    assert "'lnks'" in error and "q.yaml" in error and "links, " in error
    assert "needs a set with brand_terms" in user(f"check {listing('[stance]', '')}").out
    words = listing("[links, stance]")
    result = user(f"run {words} --out r")
    said = " ".join((result.out + result.err).split())
    assert "Task links, which the question file asks for: free, and fetches pages." in said
    assert "Task stance, which the question file asks for, is skipped for q: it needs a model" in said
    assert statuses(user) == {"p": "dead"}
    user(f"run {words} --task stance --out r", code=2)

    model = user.vendor("openai", world.completion(json.dumps({"stance": "positive", "quote": "Acme is good"})))
    user("noise q.yaml --baseline r --out n")
    user("grade n")
    assert not model.seen and not user.lines("n/verdicts.jsonl")
    user("grade r")
    assert user.summary().value("stance_positive") == 1
