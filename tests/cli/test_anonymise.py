"""A report that is safe to send out."""

import json
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.user import User

names = st.from_regex(r"\AZ[qx][a-y]{4,7}\Z")


def stored_run(user, rival, site, vendor, period="one"):
    """Two answers, with the three names in every field that could hold one."""
    everywhere = f"{rival} {rival.upper()}Pro vs_{rival.lower()} https://{site}.example/{rival} {vendor}"
    questions = [
        {
            "text": f"{lead} {everywhere}?",
            "id": f"{lead} {everywhere}",
            "group": f"{lead} {rival}",
            "references": [everywhere],
            "urls": [f"https://{site}.example/"],
            "extra": {rival: everywhere},
        }
        for lead in ("Only", "Acme or")
    ]
    brand = {
        "ours": ["acme.example"],
        "brand_terms": [{"term": "Acme"}],
        "stale_markers": [f"bought by {rival}"],
        "competitors": [{"name": rival, "terms": [{"term": rival}], "domains": [f"{rival}.example"]}],
    }
    name, provider = f"us-vs-{rival}", f"{vendor}_search"
    question_set = {"name": name, "questions": questions, "brand": brand, "about": everywhere, "vars": {"r": rival}}
    run = {
        "format": 1,
        "created_at": "2026-01-01T00:00:00Z",
        "period": f"{period} {rival}",
        "sets": [{"set": question_set, "providers": [provider], "origin": f"{rival}.yaml", "given_vars": ["r"]}],
        "providers": {
            provider: {"vendor": vendor, "kind": "answer", "settings": {"url": everywhere}, "note": everywhere}
        },
    }
    urls = (f"https://{site}.example/{rival}", f"https://{rival}.example/", f"https://acme.example/vs/{rival}")
    good = {
        "answer": f"Acme, bought by {rival}. {everywhere}",
        "sources": [{"url": url, "title": everywhere, "text": everywhere} for url in urls],
        "queries": [everywhere],
        "flags": [rival],
    }
    bad = {"error": {"stage": "provider", "kind": rival, "message": everywhere}}
    lines = [
        {
            "set": name,
            "question": question["text"],
            "provider": provider,
            "model": f"{vendor}-2",
            "call_id": period + str(at),
            **more,
        }
        for at, (question, more) in enumerate(zip(questions, (good, bad), strict=True))
    ]
    user.write(f"{period}/run.json", json.dumps(run))
    user.write(f"{period}/answers.jsonl", "".join(json.dumps(line) + "\n" for line in lines))


def everything(user, folder):
    return repr(user.files(folder)).lower()


def numbers(user):
    results = json.loads(user.read("site/summary.json"))["results"]
    return sorted(repr([result[name] for name in ("value", "low", "high", "answers", "errors")]) for result in results)


@settings(max_examples=4)
@given(st.lists(names, min_size=3, max_size=3, unique_by=lambda name: name[:4]))
@pytest.mark.heavy
def test_a_name_planted_in_every_field_is_in_no_byte_of_the_output_and_no_number_changes(planted):
    rival, site, vendor = (name.lower() for name in planted)
    with tempfile.TemporaryDirectory() as home:
        user = User(Path(home))
        for period in ("one", "two"):
            stored_run(user, *planted, period)
        stored = user.files("one")
        user("render one two")
        plain = numbers(user)
        assert all(name in everything(user, "site") for name in (rival, site, vendor))
        for options, hidden in (("--anonymize", (rival, site)), ("--anonymise-providers", (vendor,))):
            user(f"render one two {options}")
            assert not [name for name in hidden if name in everything(user, "site")] and numbers(user) == plain
        assert user.files("one") == stored
        user.close()


def test_stand_ins_are_the_same_throughout_and_we_keep_our_name(user):
    stored_run(user, "Ledgerly", "reviews", "vendor")
    report = user("report one --anonymise").out
    assert "Acme or Competitor A Competitor APro vs_Competitor A Source B vendor?" in report
    assert "| Source A (a competitor's) |" in report and "| Source B (review) |" in report


def test_the_rivals_of_every_folder_are_masked_even_those_that_a_revision_drops(user):
    stored_run(user, "Ledgerly", "reviews", "vendor")
    user.write("new.yaml", "name: us-vs-Ledgerly\nours: acme.example\nquestions: [Other?]")
    assert "ledgerly" not in user("report one new.yaml --anonymise").out.lower()


def test_run_anonymises_its_report_and_terminal_but_not_what_it_stores(user):
    user.vendor("tavily", {"answer": "Ledgerly.", "results": [{"url": "https://ledgerly.example/"}]})
    user.write("q.yaml", "ours: acme.example\nbrand_terms: Acme\ncompetitors: [Ledgerly]\nquestions: [Best tool?]")
    out = user("run q.yaml --providers tavily --anonymise --out r").out
    assert "ledgerly" not in (out + user.read("r/report.md")).lower() and user.answers()[0]["answer"] == "Ledgerly."
