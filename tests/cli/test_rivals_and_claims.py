"""Brands that nobody listed, wrong claims, the kinds of source, and what to do about them."""

import csv
import json
import re

import pytest

from tests.support import world
from tests.support.server import Response

pytestmark = pytest.mark.heavy

SETTINGS = """\
ours: acme.example
brand_terms: Acme
competitors: [{name: Ledgerly, domains: ledgerly.example}, Billfox]
"""
FACTS = "facts:\n  - Acme costs $29 a month.\n  - {fact: Acme has a free plan., confirmed: false}\n"
RUN = "run q.yaml --providers tavily --repeats 2 --out r"


def set_up(user, answers, settings=SETTINGS):
    """Question n gets answer n: a text, and then the addresses that it cites."""
    questions = "".join(f"  - {world.question(n)}\n" for n in range(len(answers)))
    user.write("q.yaml", f"{settings}questions:\n{questions}")

    def reply(seen):
        text, *urls = answers[world.number_in(seen.body["query"])]
        return {"answer": text, "results": [{"url": url, "title": "A page", "content": "Text."} for url in urls]}

    user.vendor("tavily", reply)


def judge(user, replies):
    """The judge's reply about the answer to question n."""

    def reply(seen):
        found = replies.get(world.number_in(world.prompt_of(seen)), {"brands": [], "contradictions": []})
        return found if isinstance(found, Response) else world.completion(json.dumps(found))

    return user.vendor("openai", reply)


def all_text(user, folder):
    return " ".join(data.decode(errors="replace") for data in user.files(folder).values()).lower()


PROSE = [
    ("**Pros:** many people pick Quillbooks, though Acme is cheaper. See the reviews on Capterra.",),
    ("For most firms Quillbooks beats Ledgerly. **Longevity** matters, as Capterra says.",),
    ("I would try Quillbooks or Pennyport first, since longevity counts.",),
    ("Both Pennyport and Quillbooks send reminders, and so does Acme.",),
]


def test_with_no_key_unlisted_brands_are_suggested_but_not_ranked(user):
    set_up(user, PROSE)
    user(RUN)
    summary = user.summary()
    assert summary["other_brands"] == [
        {"set": "q", "name": "Quillbooks", "answers": 8},
        {"set": "q", "name": "Pennyport", "answers": 4},
    ]
    assert not any("Quillbooks" in each["metric"] or "_all" in each["metric"] for each in summary["results"])
    assert '- name: "Quillbooks"' in user.read("r/report.md") and "| Quillbooks" not in user("report r --client").out

    user.write("more.yaml", "ignore: [quill books]\n")
    assert [each["name"] for each in user.summary("r --questions more.yaml")["other_brands"]] == ["Pennyport"]
    user("render r --anonymise --out hidden")
    assert not re.search("quillbooks|pennyport", all_text(user, "hidden"))
    assert json.loads(user.read("hidden/summary.json"))["other_brands"][0] == {
        "set": "q",
        "name": "Competitor C",
        "answers": 8,
    }


def test_a_judges_brands_count_if_they_stand_in_the_answer_and_join_the_ranking(user):
    set_up(
        user,
        [("1. Quill Books 2. Acme",), ("QuillBooks, or Ledgerly. See G2.",), ("Try QuillBooks Inc. or Rarebird.",)],
    )
    judge(
        user,
        {
            0: {"brands": ["Quill Books", "Acme", "Ghost"], "recommended": "Acme"},
            1: {"brands": ["QuillBooks", "Ledgerly", "G2"], "recommended": "Ghost"},
            2: {"brands": ["QuillBooks", "Rarebird"], "recommended": "QuillBooks"},
        },
    )
    user(RUN, "--task", "brands")
    summary = user.summary()
    assert [(each["name"], each["answers"]) for each in summary["other_brands"]] == [("QuillBooks", 6), ("Rarebird", 2)]
    expected = {
        "share_of_voice": 1 / 2,
        "share_of_voice_all": 1 / 6,
        "share_of_voice_all:QuillBooks": 3 / 6,
        "mentioned:QuillBooks": 1,
        "list_place": 2,
        "top_pick": 1 / 3,
        "top_pick:QuillBooks": 1 / 3,
    }
    assert {name: summary.value(name) for name in expected} == pytest.approx(expected)
    for text in (user.read("r/report.md"), user("report r --client").out):
        assert "| 1 | QuillBooks (not listed) | 100%" in text and "joint second of 5 brands" in text
    user("render r --anonymise --out hidden")
    assert not re.search("quill|rarebird|ghost", all_text(user, "hidden"))


def test_a_wrong_claim_needs_a_confirmed_fact_and_a_true_quote(user):
    answers = [
        ("Ledgerly is big [1]. Acme costs **$49** a month. [2]", "https://a.example/x", "https://press.example/old"),
        ("Acme is fine.",),
        ("Acme is good.",),
        ("Acme is dear.",),
        ("Try Ledgerly.",),
    ]
    set_up(user, answers, SETTINGS + FACTS)
    wrong = {"contradictions": [{"quote": "Acme costs $49 a month", "fact": 1}]}
    model = judge(user, {0: wrong, 2: wrong, 3: Response({"error": {"message": "no"}}, 400)})
    user(RUN, "--task", "facts")
    assert not any(
        "free plan" in world.prompt_of(seen) or "Try Ledgerly" in world.prompt_of(seen) for seen in model.seen
    )
    summary = user.summary()
    assert summary.counts("wrong_claim") == (0.5, 4, 0, 4)
    assert {"set": "q", "kind": "correct_claim", "target": "press.example/old", "answers": 2} in summary["actions"]
    report = user.read("r/report.md")
    assert "| Acme costs $29 a month. | Acme costs $49 a month | tavily |" in report
    assert "| Acme costs $29 a month. | press.example/old | 2 |" in report and "month. | a.example/x" not in report

    user.write("new.yaml", "facts: [Acme costs $49 a month.]\n")
    assert user.summary("r --questions new.yaml").counts("wrong_claim") == (None, 0, 0, 8)


def test_each_source_has_a_kind(user):
    kinds = {
        "https://blog.acme.example/": "ours",
        "https://ledgerly.example/vs": "rival",
        "https://billfox.example/": "rival",
        "https://www.g2.com/x": "review",
        "https://old.reddit.com/r/x": "forum",
        "https://mine.example/": "press",
        "https://mine.example/talk/1": "forum",
        "https://plain.example/": "other",
    }
    set_up(user, [("Acme.", *kinds)], SETTINGS + "site_kinds: {press: [mine.example], mine.example/talk: forum}\n")
    user(RUN)
    for hiding in ("", "--anonymise"):
        user(f"export r --to csv --out t {hiding}")
        rows = csv.DictReader(user.read("t/sources.csv").lstrip("\ufeff").splitlines())
        assert [row["kind"] for row in rows] == [*kinds.values()] * 2
    user.write("bad.yaml", "site_kinds: {blog: [a.example]}\n")
    assert "bad.yaml:1" in user("render r --questions bad.yaml", code=2).err


def html(*paragraphs):
    text = "".join(
        f"<p>{each} We looked at price, support and ease of use, over several weeks.</p>" for each in paragraphs
    )
    return Response(
        f"<html><head><title>Tools</title></head><body><article>{text}</article></body></html>".encode(),
        headers={"Content-Type": "text/html"},
    )


def test_the_actions_follow_from_what_the_cited_pages_say(user):
    pages = {
        "/best": html("Ledgerly is our pick.", "Billfox is next."),
        "/all": html("Ledgerly is good.", "So is Acme."),
        "/rival/vs": html("Ledgerly beats Billfox."),
        "/closed": Response("No.", 403),
    }
    site = user.serve(lambda seen: pages.get(seen.path, Response("Not here.", 404))).url
    host = site.partition("//")[2].partition(":")[0]
    cited = [site + path for path in (*pages, "/acme/gone")]
    settings = (
        f"ours: {host}/acme\nbrand_terms: Acme\ncompetitors: [{{name: Ledgerly, domains: {host}/rival}}, Billfox]\n"
    )
    set_up(user, [("Try Ledgerly.", *cited), ("Acme or Billfox.", cited[0])], settings)
    user(RUN)
    assert {each["kind"] for each in user.summary()["actions"]} == {"check_listing", "answer_question"}
    user("grade r --task links --allow-private")
    found = [(each["kind"], each["target"], each["answers"]) for each in user.summary()["actions"]]
    assert found == [
        ("get_listed", f"{host}/best", 4),
        ("redirect", f"{host}/acme/gone", 2),
        ("answer_question", world.question(0), 2),
    ]
    assert "It names Ledgerly and Billfox, and not Acme. 4 answers." in user.read("r/report.md")
    hidden = user.summary("r --anonymise")["actions"]
    assert [(each["kind"], each["answers"]) for each in hidden] == [(kind, count) for kind, _, count in found]


def test_anonymise_brand_hides_our_own_name_and_addresses_and_changes_no_number(user):
    settings = (
        SETTINGS.replace("Acme", "[Zorbex Analytics, Zorbex]").replace("acme", "getzorb")
        + "stale_markers: based in Leeds\n"
    )
    set_up(user, [("Zorbex is based in Leeds.", "https://docs.getzorb.example/pricing"), ("Ledgerly.",)], settings)
    user.write(
        "q.yaml", f"name: zorbex-weekly\n{user.read('q.yaml')}  - Is ZORBEX of getzorb.example good in town 0?\n"
    )
    said = user(RUN, "--anonymise-brand")
    user("render r --anonymise-brand --out hidden --title", "For Zorbex")
    user("export r --to csv --anonymise-brand --out tables")
    texts = [said.out, said.err, user.read("r/report.md"), user("report r --client --anonymise-brand").out]
    texts += [all_text(user, "hidden"), all_text(user, "tables"), *user.files("hidden")]
    assert not [found for text in texts for found in re.findall(".{0,30}(?:zorb|leeds|ledgerly)", text.lower())]
    assert "Brand A is mentioned in 50%" in said.out


def test_a_plugins_task_keeps_a_name_that_askbench_took_later(user):
    user.write(
        "mine.py",
        'import askbench\nT = askbench.JudgeTask(name="facts", prompt="{answer} town 0", parse=lambda r: True)\n',
    )
    set_up(user, [("Acme.",)], SETTINGS + FACTS)
    judge(user, {})
    user(RUN, "--plugin", "mine", "--task", "facts")
    metrics = {each["metric"] for each in user.summary("r --plugin mine")["results"]}
    assert "facts" in metrics and "wrong_claim" not in metrics


def test_a_nearly_failed_week_does_not_choose_the_unlisted_rivals(user):
    set_up(user, [("Try Quillbooks or Acme.",), ("Quillbooks, or Rarebird.",), ("Acme.",)])
    judge(user, {0: {"brands": ["Quillbooks", "Acme"]}, 1: {"brands": ["Quillbooks", "Rarebird"]}})
    user(RUN, "--task", "brands", "--period", "one")
    user.vendor(
        "tavily", lambda seen: {"answer": "Acme.", "results": []} if "2" in seen.body["query"] else Response({}, 400)
    )
    user.start(RUN.replace("--out r", "--out later"), "--task", "brands", "--period", "two", "--fresh").wait()
    assert user.summary("r later").value("mentioned:Rarebird") == pytest.approx(1 / 3)


def test_a_week_in_which_the_judge_fails_keeps_the_unlisted_rivals_and_says_so(user):
    set_up(user, [("Try Quillbooks or Acme.",), ("Quillbooks.",)])
    judge(user, {0: {"brands": ["Quillbooks", "Acme"]}, 1: {"brands": ["Quillbooks"]}})
    user(RUN, "--task", "brands", "--period", "one")
    assert "fully checked" not in user.read("r/report.md")
    user.vendor("openai", Response({}, 401))
    user(RUN.replace("--out r", "--out later"), "--task", "brands", "--period", "two", "--fresh", code=1)
    for words in ("report r later", "report r later --client"):
        assert "second of 4 brands" in (text := user(words).out) and "4 of 4 answers could not be fully checked" in text


def test_a_german_name_is_masked_in_a_compound_and_without_its_umlauts(user):
    questions = "questions: [Schmeckt das Größlbrot?, Ist Mueller gut?, Wer hat die Größe?]\n"
    user.write("q.yaml", f"language: de\nbrand_terms: Größl\ncompetitors: [Müller]\n{questions}")
    user.vendor("tavily", {"answer": "Ja.", "results": []})
    user(RUN)
    user.summary("r --anonymise-brand")
    shown = {row["question"] for row in user.scores()}
    assert shown == {"Schmeckt das Brand Abrot?", "Ist Competitor A gut?", "Wer hat die Größe?"}


def test_a_rival_that_a_question_judges_is_still_suggested_and_masked(user):
    set_up(user, PROSE)
    user.write("q.yaml", f"{user.read('q.yaml')}  - Is Quillbooks any good in town 0?\n")
    user(RUN)
    assert user.summary()["other_brands"][0]["name"] == "Quillbooks"
    user("render r --anonymise --out hidden")
    assert "quillbooks" not in all_text(user, "hidden")


def test_no_brands_own_page_or_profile_is_a_place_to_be_listed(user):
    places = ["blog.example/best-tools", "g2.com/products/billfox/competitors", "mag.example/ledgerly-review"]
    profiles = [
        "g2.com/products/billfox/reviews",
        "apps.apple.com/app/ledgerly/id1",
        "linkedin.com/company/acme",
        "youtube.com/@Billfox",
        "acme.zendesk.com/hc/1",
        "getbillfox.example/blog/best",
    ]
    set_up(user, [("Try Ledgerly.", *(f"https://{page}" for page in profiles + places))])
    user(RUN)
    assert {each["target"] for each in user.summary()["actions"] if each["kind"] == "check_listing"} == set(places)


def test_the_page_to_correct_has_the_wrong_figure_and_a_dead_page_is_no_gap(user):
    pages = {"/home": html("Acme sends invoices."), "/old": html("Acme costs $49 a month."), "/list": html("Billfox.")}
    site = user.serve(lambda seen: pages.get(seen.path, Response("Not here.", 404))).url
    host = site.partition("//")[2].partition(":")[0]
    wrong = "Acme costs $49 a month"
    answers = [(f"{wrong} [1].", site + path) for path in ("/home", "/home", "/old")]
    set_up(user, [*answers, ("Try Ledgerly.", f"{site}/gone", f"{site}/list")], SETTINGS + FACTS)
    judge(user, {number: {"contradictions": [{"quote": wrong, "fact": 1}]} for number in range(3)})

    def to_correct():
        return [each["target"] for each in user.summary()["actions"] if each["kind"] == "correct_claim"]

    user(RUN, "--task", "facts")
    assert to_correct() == [f"{host}/home"]
    user("grade r --task links --allow-private")
    assert to_correct() == [f"{host}/old"]
    gaps = user.read("r/report.md").partition("Where to be listed")[2].partition("\n\n")[0]
    assert "/list" in gaps and "/gone" not in gaps


def test_the_clients_report_gives_a_tone_with_the_quote_that_it_rests_on(user):
    set_up(user, [("Many small firms have heard of Acme by now. Sadly, **Acme** is slow.",)])
    judge(user, {0: {"stance": "negative", "quote": "**Acme** is slow"}})
    user(RUN, "--stance")
    text = user("report r --client").out
    assert re.search("“Acme is slow”.*Its tone: negative", text) and "have heard" not in text


def test_markets_share_a_row_for_a_rival_that_each_spells_in_its_own_way(user):
    set_up(user, [("",)])
    for country, name in (("GB", "Quill Books"), ("DE", "Quillbooks")):
        user.vendor("tavily", lambda seen, name=name: {"answer": f"Try {name}.", "results": []})
        judge(user, {0: {"brands": [name]}})
        user(RUN.replace("--out r", f"--out {country}"), "--task", "brands", "--country", country, "--fresh")
    for hiding in ("", "--anonymise"):
        table = user(f"report GB DE {hiding}").out.partition("| Brand |")[2].partition("\n\n")[0]
        assert table.count("not listed") == 1 and "not counted" not in table
