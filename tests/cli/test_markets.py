"""One set in several countries: each is a set of its own, and nothing is bought twice."""

import json
import re
import shlex
import time

import pytest

from bench.api.options import RunOptions
from tests.support import world
from tests.support.server import example

pytestmark = pytest.mark.heavy

BRAND = """
ours: [acme.example]
brand_terms: [Acme]
competitors: [Globex]
questions: [Best anvil?, Best rocket?]
"""
RUN = "run v.yaml --providers chatgpt_app gemini --repeats 1"


def app(seen):
    """It names Acme in Britain, and Globex elsewhere."""
    reply = example("dataforseo-ok")
    reply["tasks"][0]["result"][0]["markdown"] = "Try Acme." if seen.body[0]["location_code"] == 2826 else "Try Globex."
    return reply


def gemini(seen):
    time.sleep(0.05)  # So that the other country's equal call is in flight too.
    reply = example("gemini-no-search")
    reply["candidates"][0]["content"]["parts"] = [{"text": "Try Acme."}]
    return reply


@pytest.fixture
def servers(user):
    user.write("v.yaml", BRAND)
    return user.vendor("dataforseo", app), user.vendor("gemini", gemini)


def calls(servers):
    return tuple(len(server.seen) for server in servers)


def mentioned(summary):
    found = (each for each in summary["results"] if (each["metric"], each["slice"]) == ("mentioned", "unbranded"))
    return {each["set"]: each["value"] for each in found if not each["provider"]}


def flat(text):
    return " ".join(text.split())


def test_each_country_is_a_set_and_an_engine_without_one_is_bought_once_and_marked(user, servers):
    result = user(f"{RUN} --country gb --country DE,GB --max-calls 6 --out r")
    out = flat(result.out)
    assert calls(servers) == (4, 2) and "6 paid provider calls" in result.err
    assert sum(bool(each["billed"]) for each in user.lines("r/charges.jsonl")) == 6
    assert "gemini (no country)" in out and "chatgpt_app (no" not in out
    assert mentioned(user.summary()) == {"v (GB)": 1, "v (DE)": 0.5}
    report = user.read("r/report.md")
    assert report.count("so the figures for Germany include answers that are not specific to it") == 1
    panel = re.sub(r" \([\d–%]+\)", "", report[report.index("## Acme by market") : report.index("## v (GB)")])
    assert "| Engine | United Kingdom (GB) | Germany (DE) |" in panel
    for row in ("chatgpt_app | 100% | 0%", "gemini (no country) | 100% | 100%", "All together | 100% | 50%"):
        assert f"| {row} |" in panel
    assert "| Globex | 0% | 50% |" in panel
    user("render r --out site")
    assert 'href="answers/v_de-1.html#provider=gemini' in user.read("site/index.html")
    assert "<h1>Acme in AI answers: Germany</h1>" in user.read("site/set-v_de.html")
    user("report r --anonymise --anonymise-providers --out one.html")
    hidden = user.read("one.html")
    assert "Acme by market" in hidden and "Germany (DE)" in hidden and '"tag">no country' in hidden
    assert "Globex" not in hidden and "gemini" not in hidden.lower()
    user("export r --to aeb --out aeb")
    assert len(user.files("aeb").keys() - {".askbench-output"}) >= 2
    command = re.findall(r"askbench (run .*--country DE.*)", report)[0]
    user(*shlex.split(command), "--out", "again")
    assert calls(servers) == (6, 4) and "--country GB,DE instead" in report


def test_a_country_is_added_later_and_trends_with_a_folder_that_had_it_alone(user, servers):
    user(f"{RUN} --country DE --period a --out old")
    assert {each["set"] for each in user.answers("old")} == {"v"}
    assert "give --country DE,GB" in flat(user("run v.yaml --country GB --out old", code=2).err)
    user(f"{RUN} --country DE --period b --fresh --out r")
    user("run v.yaml --country GB,DE --out r")
    user("run v.yaml --country FR --out r")
    user("run v.yaml --country GB --out r")
    assert calls(servers) == (8, 4) and len(user.answers()) == 12
    assert "Give --country DE,GB,FR" in flat(user("run v.yaml --out r", code=2).err)
    user(f"{RUN} --country GB,DE --period c --fresh --out new")
    summary = user.summary("old", "r", "new")
    assert mentioned(summary) == {"v (DE)": 0.5, "v (GB)": 1, "v (FR)": 0.5}
    assert {each["period"] for each in summary["history"] if each["set"] == "v (DE)"} == {"a", "b", "c"}
    assert "v (DE)" in user("compare old new --format md").out


def test_a_list_in_the_file_with_shards_a_revision_and_noise(user, servers):
    user.write("v.yaml", f"{BRAND}country: [GB, Germany, UK]")
    user(f"{RUN} --shard 1/2 --out s1")
    user(f"{RUN} --shard 2/2 --out s2")
    assert calls(servers) == (4, 2)
    user.write("other.yaml", "brand_terms: [Globex]\ncompetitors: [Initech]")
    assert mentioned(user.summary("s1", "s2", "--questions", "other.yaml")) == {"v (GB)": 0, "v (DE)": 0.5}
    user(f"{RUN} --out r")
    out = user("noise v.yaml --baseline r --out n").out
    assert calls(servers) == (8, 4) and "v (GB)" in out and "v (DE)" in out
    user("noise v.yaml --baseline r --country de --out m")
    assert {seen.body[0]["location_code"] for seen in servers[0].seen[8:]} == {2276}
    assert "FR" in user("noise v.yaml --baseline r --country FR --out o", code=2).err


def test_a_limit_that_fits_one_purchase_serves_both_countries_and_each_may_have_its_judge(user):

    def slowly(seen):
        time.sleep(0.05)
        text = "The code of town {0} is K{0}.".format(world.number_in(seen.body["q"]))
        return {"results": [{"type": "text", "name": "Codes", "url": "https://codes.example/", "content": text}]}

    search = user.vendor("linkup", slowly)
    judge = user.vendor("openai", world.model)
    user.towns(2)
    run = "run towns.csv --providers linkup_search --reader extract --country GB,DE --out r"
    user(f"{run} --judge towns=rules --max-cost 0.01")
    assert (len(search.seen), len(user.answers())) == (2, 4)
    user(run, "--judge", "towns (DE)=openai:gpt-5.4-mini")
    assert {each["set"] for each in user.lines("r/verdicts.jsonl")} == {"towns (DE)"} and len(judge.seen) == 2
    for bad in ("GB,Peru", ",", "GB;DE"):
        assert "two-letter code" in user("check towns.csv --country", bad, code=2).err


def test_a_folder_that_did_not_record_who_got_the_country_is_marked_too(user, servers):
    own = user.serve(lambda seen: {"text": "Try Acme."})
    providers = {"twin": {"like": "gemini"}, "mine": {"url": own.url, "body": {"q": "{question}"}, "answer": "text"}}
    user.write("askbench.yaml", json.dumps({"providers": providers}))
    user(f"{RUN} --providers twin mine --country DE --out r")
    run = json.loads(user.read("r/run.json"))
    del run["sets"][0]["takes_country"]
    user.write("r/run.json", json.dumps(run))
    user("render r --format md --out site")
    report = user.read("site/report.md")
    assert set(re.findall(r"\| (\w+) \(no country\)", report)) == {"gemini", "twin", "mine"}
    assert "Germany (DE) · " in report and "by market" not in report
    user(f"{RUN} --out anywhere")
    assert "no country" not in user.read("anywhere/report.md")


def test_python_takes_a_list_of_countries_or_one_text():
    for given in (["GB", "DE"], "GB, DE", ("GB,DE",)):
        assert RunOptions.of({"country": given}).country == ("GB", "DE")
