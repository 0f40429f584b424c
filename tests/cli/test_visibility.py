"""Do the engines cite us, and whom instead?"""

import json
from pathlib import Path

import pytest

from tests.support import world
from tests.support.adapters import outside
from tests.support.server import Response, example, in_turn

BRAND = """
ours: acme.example
brand_terms: Acme Analytics
stale_markers: [founded in 2015]
"""
RIVALS = """
competitors:
  - {name: Ledgerly, domains: [ledgerly.example]}
  - Billfox
"""
ACME = ("--set", "brand=Acme Analytics", "--set", "domain=acme.example")
ACME += ("--set", "category=invoice software", "--set", "audience=small accounting firms")
RUN = "run brand.yaml --providers tavily --out r"


def says(text, *urls):
    return {"answer": text, "results": [{"url": f"https://{url}"} for url in urls]}


US, THEM = says("Acme Analytics is good.", "acme.example/a"), says("Try Ledgerly.", "reviews.example/best")


def questions(user, unbranded, branded=0, settings=BRAND):
    texts = [f"Which tool suits town {n}?" for n in range(unbranded)]
    texts += [f"Does Acme Analytics serve town {n}?" for n in range(unbranded, unbranded + branded)]
    user.write("brand.yaml", f"{settings}\nquestions: {json.dumps(texts)}\n")


def by_town(replies, otherwise=THEM):
    return lambda seen: replies.get(world.number_in(seen.body["query"]), otherwise)


def test_every_case_of_brand_matching_holds(user):
    cases = [json.loads(line) for line in (Path(__file__).parents[1] / "cases/brand.jsonl").read_bytes().splitlines()]
    answers = []
    for at, case in enumerate(cases):
        settings = {name: case[name] for name in ("brand_terms", "ours", "stale_markers")}
        user.write(f"{at}.json", json.dumps({**settings, "questions": [f"Case {at}?"]}))
        answers.append({"answer": case["answer"], "results": [{"url": url} for url in case["urls"]]})
    user.vendor("tavily", lambda seen: answers[int(seen.body["query"][5:-1])])
    user("run --providers tavily --repeats 1 --out r", *(f"{at}.json" for at in range(len(cases))))
    user.summary()
    for row in user.scores():
        case, found = cases[int(row["set"])], {**row, "stale_found": str(int(bool(row["stale"])))}
        assert {name: found[name] for name in case["expect"]} == {k: str(v) for k, v in case["expect"].items()}, case


@pytest.mark.heavy
def test_the_template_goes_to_the_four_engines_three_times(user):
    replies = {
        "openai": "openai-ok",
        "gemini": "gemini-no-search",
        "perplexity": "perplexity-ok",
        "anthropic": "anthropic-ok",
    }
    servers = [user.vendor(vendor, example(name)) for vendor, name in replies.items()]
    assert "12 unbranded and 12 branded" in user("check visibility", *ACME).out
    out = user("run visibility --out r", *ACME).out
    assert [len(server.seen) for server in servers] == [72] * 4
    assert "Acme Analytics is mentioned in none of the 144 answers" in out
    assert user.summary().value("answered_without_search", "gemini") == 1


def test_engines_without_a_key_are_named_as_skipped(user):
    openai = user.vendor("openai", example("openai-ok"))
    assert "claude, gemini, perplexity" in user("run visibility --dry-run --out r", *ACME).err
    assert len(openai.seen) == 4


def test_branded_and_unbranded_are_two_rates_and_their_mix_is_no_headline(user, tavily):
    questions(user, 18, 6)
    tavily.reply = by_town(dict.fromkeys([0, *range(18, 24)], US))
    out = user(RUN, "--repeats", 1).out
    summary = user.summary()
    assert [summary.value("cited", slice=part) for part in ("unbranded", "branded")] == [pytest.approx(1 / 18), 1]
    assert (
        "mentioned in 6%" in out
        and "| reviews.example (review) | 17 |" in user.read("r/report.md")
        and "29%" not in user.read("r/report.md")
    )
    assert "There is no share of voice" in user.read("r/report.md")
    assert "share_of_voice" not in {result["metric"] for result in summary["results"]}


def test_a_rival_added_later_gets_the_same_denominator_with_no_call(user, tavily):
    questions(user, 10)
    both = says("Ledgerly beats Acme Analytics.", "blog.ledgerly.example/x")
    tavily.reply = by_town({0: both, 1: US, 2: US}, otherwise=says("Nobody."))
    user(RUN, "--repeats", 1)
    questions(user, 10, settings=BRAND + RIVALS)
    summary = user.summary("r --questions brand.yaml")
    names = ("mentioned", "cited", "named_first", "share_of_voice")
    assert [summary.value(f"{name}:Ledgerly") for name in names] == [0.1, 0.1, 0.1, 0.25]
    assert [summary.value(name) for name in names] == [0.3, 0.2, 0.2, 0.75]
    assert summary.value("cited:Billfox") is None and len(tavily.seen) == 10


def test_a_domain_can_be_corrected_when_rendering(user, tavily):
    questions(user, 1, settings="vars: {domain: typo.example}\nours: '{domain}'")
    tavily.reply = lambda seen: US
    user(RUN)
    assert [user.summary(words).value("cited") for words in ("r", "r --set domain=acme.example")] == [0, 1]


def test_the_report_says_what_to_do_next(user, tavily):
    questions(user, 5, settings=BRAND + RIVALS)
    tavily.reply = by_town(
        {
            0: says("Ledgerly.", "www.list.example/top/?utm_source=x", "list.example/top", "ledgerly.example"),
            1: says("Acme Analytics, founded in 2015, is fine. So is Billfox.", "wiki.example/a"),
            2: US,
            3: Response({}, 400),
        },
        otherwise=says("Billfox.", "list.example/top"),
    )
    user(RUN, "--repeats", 1)
    sections = {part.split("\n")[0]: part for part in user.read("r/report.md").split("### ")}
    assert "| list.example | 2 | 50%" in sections["Sites cited most"]
    assert "ledgerly.example (a competitor's)" in sections["Sites cited most"]
    assert "| list.example/top | 2 |" in sections["Gaps"] and "wiki.example" not in sections["Gaps"]
    assert "acme.example/a" in sections["Cited pages of Acme Analytics"]
    never = sections["Questions where Acme Analytics is never cited"]
    assert "town 0? | 0 of 1 |" in never and "town 3? | – (no data)" in never and "town 2" not in never
    assert "town 1? | 1 of 1" in sections["Mentioned but not cited"]
    assert "Acme Analytics, founded in 2015, is fine." in sections["Stale facts"]
    assert "Acme Analytics is good." in sections["What they say about Acme Analytics"]


def test_retrieved_is_not_cited_and_missing_sources_are_not_a_miss(user):
    questions(user, 1, settings="ours: example.net")
    gemini = example("gemini-ok")
    del gemini["candidates"][0]["groundingMetadata"]["groundingChunks"]
    (
        user.vendor("perplexity", example("perplexity-ok")),
        user.vendor("gemini", gemini),
        user.vendor("serpapi", example("serpapi-google-ok")),
    )
    user("run brand.yaml --providers perplexity gemini google_ai_overview --repeats 1 --out r")
    summary = user.summary()
    assert [summary.value(name, "perplexity") for name in ("cited", "retrieved_not_cited")] == [0, 1]
    assert summary.counts("cited", "gemini") == summary.counts("cited", "google_ai_overview") == (None, 0, 0, 0)
    assert "Brenholm lighthouse first lit" in user.read("r/report.md")


def test_position_shows_its_n_and_repeats_that_disagree_are_counted(user, tavily):
    questions(user, 2)
    tavily.reply = in_turn(says("x", "a.example", "acme.example"), THEM)
    user(RUN)
    report = user.read("r/report.md")
    assert "2.0 (too few for an interval; n = 1)" in report and "| tavily | 50% (9–91%) | 2 |" in report


def test_periods_give_a_trend_with_wins_losses_and_a_change_of_model(user):
    def reply(cited):
        def answer(seen):
            body = {**example("perplexity-ok"), "model": seen.body["model"]}
            body["output"][0]["results"][0]["url"] = (
                f"https://{'acme' if f'town {cited}' in seen.body['input'] else 'b'}.example/"
            )
            return body

        return answer

    questions(user, 3)
    server = user.vendor("perplexity", reply(0))
    user("run brand.yaml --repeats 1 --period 2026-01-01 --out a")
    server.reply = reply(1)
    user("run brand.yaml --repeats 1 --period 2026-02-01 --model perplexity=newer --out b")
    user("render a b")
    report = user.read("site/report.md")
    assert "town 0? | perplexity | lost | 1 of 1 | 0 of 1" in report and "town 1? | perplexity | won" in report
    assert "the model changed from perplexity/sonar to newer" in report and "Cited (unbranded) over time" in report


def test_check_warns_of_a_question_with_only_part_of_the_name(user):
    user.write("brand.yaml", BRAND + "questions: ['Is Acme any good?', 'Which analytics tool is best?']")
    out = user("check brand.yaml").out
    assert out.count("only part of the name") == 1 and "Is Acme any good?" in out


def test_a_stance_is_bought_only_for_mentions_and_counts_only_with_a_true_quote(user, tavily, openai):
    questions(user, 3)
    tavily.reply = by_town({0: says("Pick **Acme Analytics** today."), 1: US})
    verdict = {"quote": "Pick Acme Analytics", "stance": "recommended"}
    openai.reply = lambda seen: world.completion(json.dumps(verdict))
    user(RUN, "--repeats", 1)
    user("grade r --stance")
    user("grade r --stance")
    assert len(openai.seen) == 2 and user.summary().counts("stance_recommended") == (1, 1, 0, 1)


def test_noise_asks_a_sample_again_as_the_baseline_did_and_says_whether_it_moved(user, tavily):
    tavily.reply = lambda seen: THEM
    user("run visibility --providers tavily --out r", *ACME)
    quiet = user("noise visibility --baseline r --out same").out
    assert len(tavily.seen) == 72 + 15 and len({answer["group"] for answer in user.answers("same")}) == 4
    assert "no larger than asking again" in quiet and "under about 51 points" in quiet
    tavily.reply = lambda seen: US
    assert (
        "0% to 100% on the questions asked again (+100 points). That is larger"
        in user("noise visibility --baseline r --out moved").out
    )
    user("noise visibility --baseline r --out moved")
    assert len(tavily.seen) == 72 + 30 and "That is larger" in user.read("moved/report.md")
    assert "baseline's own folder" in user("noise visibility --baseline r --out r --clean", code=2).err
    user("noise visibility --baseline r --out later --period later")
    assert user.summary("r later").counts("cited") == (0, 72, 0, 0)


def test_aebs_own_files_work_unchanged(user):
    answers, file = outside("peer-files/aeb/answers.jsonl"), outside("peer-files/aeb/questions.yaml")
    for words in ([answers], [answers, file]):
        assert "cited in 9 of 33 answers, with 7 errors" in user("report", *words).out
    openai = user.vendor("openai", example("openai-ok"))
    assert "Cited went from" in user("noise --engine openai --out n --baseline", answers, file).out
    assert {seen.body["model"] for seen in openai.seen} == {"gpt-5-mini"}


@pytest.mark.parametrize(
    ("domain", "code", "said"),
    [
        ("acme.example, acme.test", 2, "is not one domain"),
        ("https://acme.example/shop acme.test", 2, "is not one domain"),
        ("acme", 0, "has no dot"),
    ],
)
def test_a_domain_that_could_never_be_cited_is_caught(user, domain, code, said):
    assert said in user("check visibility", *ACME, "--set", f"domain={domain}", code=code).err
