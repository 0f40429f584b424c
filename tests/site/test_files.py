"""What render writes, and what it leaves alone."""

import json
import os
import re
import sys
from html import unescape
from urllib.parse import parse_qsl

import pytest

from tests.support.made_up import made_up_run


@pytest.fixture
def run(user):
    return made_up_run(user.home / "r", "accuracy", ["alpha", "beta"], 30)


@pytest.mark.heavy
def test_only_its_own_files_are_replaced_and_a_failed_render_leaves_the_old_site_whole(user, run):
    user.write("site/CNAME", "bench.example")
    user("render r")
    before = user.files("site")
    assert {".nojekyll", "CNAME", "answers/accuracy-2.html"} <= before.keys()
    user.write("mine/explorer.html", "{% broken")
    assert "explorer.html:1" in user("render r --templates mine --title New", code=2).err
    assert user.files("site") == before
    user.write("mine/explorer.html", "{{ report.title + 1 }}")
    assert "a template is broken (TypeError" in user("render r --templates mine", code=2).err
    user("render r --max-answers 10")
    assert before.keys() - user.files("site").keys() == {
        f"answers/accuracy-{end}" for end in ("1.js", "2.js", "2.html")
    }
    user.write("theirs/index.html", "Someone's page")
    assert "not written by askbench" in user("render r --out theirs", code=2).err


def test_max_answers_bounds_what_is_shown_and_no_number(user, run):
    user("render r --out all")
    assert "Shown in full: 10 of 60 answers" in user("render r --max-answers 11").err
    page = user.read("site/answers/accuracy-1.html")
    assert page.count('class="answer"') == 10 and "10 of 60 answers, for a seeded choice of 5 of 30 questions" in page
    assert user.read("site/summary.json") == user.read("all/summary.json")
    assert user.read("site/answers/accuracy.js").count("What is the code") == 30


def test_title_about_and_a_stylesheet_of_ones_own(user, run):
    user.write("mine/site.css", "body { color: red } /* {{ not a template */")
    user("render r --templates mine --title Ours --about", "We work for alpha.")
    assert "<h1>Ours</h1>" in user.read("site/index.html") and user.read("site/site.css") == user.read("mine/site.css")
    assert all("We work for alpha." in user.read(f"site/{name}") for name in ("method.html", "report.md"))


@pytest.mark.skipif(os.name == "nt", reason="BROWSER is a POSIX custom")
def test_open_hands_the_page_to_the_browser(user, run):
    user.write("browser.py", "import sys; open('opened', 'w').write(sys.argv[1])")
    user.env["BROWSER"] = f"{sys.executable} browser.py %s"
    user("render r --open")
    assert user.read("opened") == (user.home / "site/index.html").as_uri()


def test_one_file_has_the_change_since_last_time_and_needs_nothing_else(user, run):
    made_up_run(user.home / "earlier", "accuracy", ["alpha", "beta"], 30, period="2025-12-01")
    user("report earlier r --out client.html")
    page = user.read("client.html")
    assert "Last change" in page and page.count("<figure") == 5 and str(user.home) not in page
    assert not re.search(r'<script|(href|src)="(?!#|data:)', page)


@pytest.mark.heavy
def test_pages_stay_light_however_wide_or_wordy_the_run(user):
    providers = [f"provider_{n}" for n in range(25)]
    made_up_run(user.home / "wide", "quality", providers, 3)
    made_up_run(user.home / "wordy", "accuracy", providers, 1, repeats=2, text=" &" * 6000)
    user("render wide wordy --format html")
    sizes = {name: len(data) for name, data in user.files("site").items()}
    assert sizes["index.html"] < 300_000 and max(sizes.values()) < 2_000_000 and "answers/accuracy-3.html" in sizes


@pytest.mark.heavy
def test_the_sliders_sums_do_not_weigh_on_the_overview(user):
    made_up_run(user.home / "r", "quality", "abcdefgh", 200, repeats=3, words=1, source_words=1)
    user("render r --format html --max-answers 0")
    assert len(user.files("site")["index.html"]) < 300_000 and 'class="sliders"' in user.read("site/index.html")


@pytest.mark.skipif(os.name == "nt", reason="Windows allows no control character in a file's name")
def test_names_with_control_characters_are_the_same_in_links_filters_and_answers(user):
    names = ["ab", "a\x01b", "a\x1b\r\x85\u202eb", "a\0b"]
    rows = [
        {"question": f"Q{n}?", "question_id": name, "group": name, "references": "x", "provider": each, "answer": "x"}
        for n, name in enumerate(names)
        for each in names
    ]
    user.write("s\x01t.jsonl", "".join(json.dumps(row) + "\n" for row in rows))
    user("import s\x01t.jsonl --out r")
    user("render r")
    links = re.findall(r'href="(answers/[^"#]*)#([^"]*)"', user.read("site/set-s_t-breakdown.html"))
    [page] = {page for page, _ in links}
    filters = [dict(parse_qsl(unescape(state))) for _, state in links]
    index = json.loads(user.read(f"site/{page.removesuffix('-1.html')}.js").partition(" = ")[2].rstrip(";\n"))
    known = {facet["name"]: set(facet["values"]) for facet in index["facets"]}
    for name in ("provider", "group"):
        assert {each[name] for each in filters if name in each} == known[name] and len(known[name]) == 4
