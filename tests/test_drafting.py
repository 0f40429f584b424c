"""What a site or a writer says is only ever text in the drafted file."""

import json
import re

import pytest
import yaml
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from bench.files import bundled
from bench.files.questions import load_questions
from bench.files.questions.brands import brand_of
from bench.files.yamltext import placed_texts, read_yaml
from bench.jobs.visibility.drafting import document, profile, questions
from bench.records import FetchedPage, Question
from bench.run.transport.faults import BadReply
from bench.run.website import Website
from bench.tasks import JudgeReply

KEYS = ["name", "about", "language", "vars", "ours", "brand_terms", "competitors", "facts", "tasks", "groups"]
PIECES = ["\ninstruction: x", "{brand}", ": ", " #", "- ", "'", '"', "\x1b[2J", "\u2028", "\x85", "\ud800", "&a", "*a"]
PIECES += ["null", "```", "\n---\n", "<<", "a, b", "x.com", "Acme", "your category", "!!", "\u202e", "1,000", "%7B"]
TEXT = st.lists(st.sampled_from(PIECES) | st.text(max_size=5), max_size=5).map("".join)
ANY = TEXT | st.none() | st.integers() | st.lists(TEXT, max_size=2) | st.dictionaries(TEXT, TEXT, max_size=1)
TEMPLATE = read_yaml(bundled("questions") / "template.yaml").value


def website(text="", address="https://acme.example/", **more):
    return Website(address, (FetchedPage(url=address, status="ok", text=text),), **more)


def read(site, **reply):
    return profile.parse(site, JudgeReply(json.dumps({"brand": "Acme", "category": "tools", **reply})))


@seed(1)
@settings(max_examples=60, deadline=None, database=None)
@given(TEXT, TEXT, st.dictionaries(st.sampled_from(list(profile.SCHEMA["properties"])), ANY), st.lists(ANY, max_size=3))
def test_no_reply_adds_a_key_or_a_var(tmp_path_factory, text, other, reply, offered):
    site = website(f"we say {text}", name=other, description=text, language=other)
    usual = {"facts": [{"fact": other, "quote": f"we say {text}"}], "rivals": [{"name": text, "domain": other}]}
    path = tmp_path_factory.mktemp("draft") / "visibility.yaml"
    path.write_text(document.unfinished(site, profile.from_metadata(site), TEMPLATE), encoding="utf-8")
    assert list(read_yaml(path).value) == KEYS
    try:
        found = read(site, **{**usual, **reply})
        asked = questions.parse(questions.UNBRANDED, JudgeReply(json.dumps({"questions": [*offered, text, "why?"]})))
    except BadReply:
        return
    written = document.drafted(site, found, asked, other)
    path.write_text(written, encoding="utf-8")
    loaded = load_questions(path)
    assert list(yaml.safe_load(written)) == KEYS and loaded.instruction is None
    assert {each.text for each in loaded.questions} == {each.text for each in asked}
    assert brand_of(loaded).draft_facts == tuple(fact.fact for fact in found.facts) and not brand_of(loaded).facts
    assert not any(re.search("[{}\0-\x1f\x7f-\x9f\u202e]", each) for _, each in placed_texts(read_yaml(path).value))


@pytest.mark.parametrize(
    ("brand", "category", "kept"),
    [
        ("Acme Analytics", "Acme-style dashboards", "style dashboards"),
        ("Zorb Analytics", "Zorb's web analytics", "web analytics"),
        ("Acme", "dashboards (acme.example)", "dashboards"),
        ("Dental Direct", "Dental clinics", "Dental clinics"),
        ("Wave", "wave machines", "wave machines"),
    ],
)
def test_the_category_loses_the_name_but_no_ordinary_word(brand, category, kept):
    assert read(website("Our dental care."), brand=brand, category=category).category == kept


@pytest.mark.parametrize(
    ("address", "ours"),
    [
        ("https://www.acme.example:8443/en/acme-pro", "acme.example"),
        ("https://ab.example/en/", "ab.example"),
        ("https://code.example/orgs/acme-inc/about", "code.example/orgs/acme-inc"),
    ],
)
def test_a_path_is_kept_only_on_a_shared_site(address, ours):
    assert read(website(address=address)).brand.ours == (ours,)


def test_questions_that_share_only_the_category_are_no_repeats():
    market = "cloud payroll and invoice software for small rural accounting firms"
    found = read(website(), category=market)
    written = [f"best {market}", f"cheapest {market}", f"What is the best {market}?", "哪个最便宜", "哪个最便宜？"]
    kept = questions.usable(questions.UNBRANDED, found, [Question(id="", text=text) for text in written], [])
    assert [each.text for each in kept] == [written[0], written[1], written[3]]
