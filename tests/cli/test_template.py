import re
from collections import Counter

import pytest

from bench.errors import UserError
from bench.files import bundled
from bench.files.questions import load_questions
from bench.files.questions.brands import stored_brand
from tests.support.adapters import canned, outside

TEMPLATE = bundled("questions") / "template.yaml"
VARS = {"brand": "Brewell", "domain": "brewell.example", "category": "kettles", "audience": "students"}
SET = " ".join(f"--set {name}={value}" for name, value in VARS.items())


def test_the_template_has_four_groups_of_six_and_two_of_them_name_the_brand():
    questions = load_questions(TEMPLATE, VARS).questions
    assert Counter((each.group, "Brewell" in each.text) for each in questions) == {
        ("discovery", False): 6,
        ("comparison", False): 6,
        ("brand", True): 6,
        ("trust", True): 6,
    }
    assert not any("{" in each.text for each in questions)


def test_the_commented_examples_work_once_uncommented(user):
    user.write("q.yaml", re.sub(r"(?m)^# (?=stale_markers:|competitors:|  - )", "", TEMPLATE.read_text("utf-8")))
    brand = stored_brand(load_questions(user.home / "q.yaml", VARS))
    assert len(brand.stale_markers) == len(brand.competitors) == 2


def test_a_run_is_refused_with_the_option_for_each_unfilled_var(user):
    openai = user.vendor("openai", canned("openai-ok"))
    error = user("run visibility --providers openai --set brand=Brewell", code=2).err
    assert re.findall(r"--set (\w+)=", error) == ["audience", "category", "domain"]
    assert openai.seen == []


def test_aebs_examples_are_refused_unless_they_are_given_or_the_set_is_about_no_brand(user):
    questions = "vars: {brand: YOUR BRAND, domain: example.com}\nquestions: ['Does {brand} own {domain}?']\n"
    user.write("plain.yaml", questions)
    user.write("brand.yaml", questions + "ours: ['{domain}']")
    assert load_questions(user.home / "plain.yaml").vars["domain"] == "example.com"
    with pytest.raises(UserError, match=r"--set brand=\.\.\. --set domain=\.\.\."):
        load_questions(user.home / "brand.yaml")
    given = {"brand": "Your Brand", "domain": "example.com"}
    assert load_questions(user.home / "brand.yaml", given).vars == given


def test_init_writes_the_template_and_a_stored_run_fills_its_examples(user):
    printed = user("init visibility").out
    assert "askbench check visibility.yaml" in printed and "askbench run visibility.yaml" in printed
    assert user.read("visibility.yaml") == TEMPLATE.read_text("utf-8")
    user.vendor("openai", canned("openai-ok"))
    user.write("other.txt", "Why is the sky blue?")
    user(f"run visibility other.txt --providers openai --dry-run --out r {SET}")
    user("report r visibility.yaml")
    assert load_questions(user.home / "visibility.yaml", defaults=VARS).vars == VARS


def test_aebs_real_question_file_is_filled_in(user):
    user.vendor("openai", canned("openai-ok"))
    user("check", str(outside("peer-files/aeb/questions.yaml")), "--providers", "openai")
