"""Comparing answers when there are no references."""

import json

import pytest

from tests.support import world
from tests.support.needs import lacking
from tests.support.server import example

RUN = "run q.txt --providers tavily --out r"
VERDICTS = {
    "faithfulness to its": {
        "claims": [{"claim": f"Claim {n}.", "supported": n < 3, "source": int(n < 3)} for n in range(4)]
    },
    "the completeness": {"reason": "Nearly all.", "score": 4},
    "the source quality": {"score": 2},
    "Classify an answer": {"correct": True},
    "how sound": {"score": 3},
    "response quality": {"score": 8},
}
SCORES = {
    "faithfulness": 7.75,
    "completeness": 7.75,
    "source_quality": 3.25,
    "grounding": 0.9 * 7.75 + 0.1 * 3.25,
    "correctness_classifier": 10,
    "correctness_grader": 5.5,
    "response_quality": 8,
    "judges": 0.45 * 10 + 0.45 * 5.5 + 0.1 * 8,
}


def judge(changes=None):
    def reply(seen):
        verdicts = {**VERDICTS, **(changes(seen) if changes else {})}
        opening = world.prompt_of(seen).split("\n")[0]
        return world.completion(json.dumps(next(said for words, said in verdicts.items() if words in opening)))

    return reply


@pytest.fixture(autouse=True)
def setting(user, tavily, openai):
    user.write("q.txt", f"{world.question(0)}\n{world.question(1)}\n")
    tavily.reply = lambda seen: {"answer": "It is K0.", **world.hits("One.", "Two.")}
    openai.reply = judge()


def test_four_systems_get_the_scores_that_the_formulas_predict_and_nothing_is_judged_twice(user, openai):
    for vendor, name in (("linkup", "linkup-answer-ok"), ("exa", "exa-answer-ok"), ("perplexity", "perplexity-ok")):
        user.vendor(vendor, example(name))
    out = user("run q.txt --quality --out r").out
    summary = user.summary()
    for provider in ("linkup", "exa", "tavily", "perplexity"):
        assert {name: summary.value(name, provider) for name in SCORES} == pytest.approx(SCORES)
    assert summary.value("quality") == pytest.approx((SCORES["grounding"] + SCORES["judges"]) / 2)
    assert {pair["metric"] for pair in summary["comparisons"]} == {"quality", "grounding", "judges"}
    assert "too close to call" in out and len(user.lines("r/verdicts.jsonl")) == 4 * 2 * 6
    calls = len(openai.seen)
    user("cache clear --all")
    user("grade r --quality")
    assert len(openai.seen) == calls


def test_a_family_or_a_judge_added_later_makes_only_the_missing_calls(user, openai):
    user(RUN, "--quality", "grounding")
    user("cache clear --all")
    user("grade r --quality judges")
    assert len(openai.seen) == 12
    user("grade r --judge openai:gpt-5.4-nano")
    user("grade r --judge openai:gpt-5.4-mini")
    assert len(openai.seen) == 24


def test_judges_see_every_source_within_one_budget_and_unsupported_claims_are_shown(user, tavily, openai):
    tavily.reply = lambda seen: {"answer": "K0", **world.hits(*(f"<{n}>" + "x" * 9000 for n in range(8)))}
    user(RUN, "--quality", "grounding", "--reader-budget", 99999)
    sources = world.between("sources", world.prompt_of(openai.seen[0]))
    assert all(f"<{n}>" in sources for n in range(8)) and 24_000 < len(sources) < 24_500
    user("render r")
    page = user.read("site/answers/q-1.html")
    assert ">Claim 3.</li>" in page and "Claim 2." not in page


@pytest.mark.parametrize(
    ("claims", "ungraded"),
    [([], 0), ([{"claim": "a", "supported": True}, {"claim": "b", "supported": True}, *[{"claim": "c"}] * 3], 1)],
    ids=["no claims", "verdicts for two of five"],
)
def test_what_cannot_be_scored_is_missing_from_its_family_too(user, openai, claims, ungraded):
    openai.reply = judge(
        lambda seen: {"faithfulness to its": {"claims": claims}} if "town 1" in world.prompt_of(seen) else {}
    )
    user(RUN, "--quality")
    summary = user.summary()
    assert summary.counts("faithfulness") == (7.75, 1, 0, ungraded)
    assert [summary.one(name)["answers"] for name in ("completeness", "grounding", "judges", "quality")] == [2, 1, 2, 1]
    user.write("w.yaml", "faithfulness: 0")
    assert user.summary("r --weights w.yaml").one("grounding")["answers"] == 2


def test_links_without_text_are_not_judged_as_if_they_were_sources(user, tavily, openai):
    tavily.reply = lambda seen: {"answer": "K0", **world.hits("")}
    user(RUN, "--quality")
    assert len(openai.seen) == 6 and user.summary().counts("faithfulness") == (None, 0, 0, 0)


@pytest.mark.parametrize(
    "text",
    [
        "grounding: {faithfulness: 1, source_quality: 3}",
        "ragas_weights:\n  faithfulness: 0.25\n  completeness: 0\n  source_quality: 0.75\nthresholds: {}",
    ],
)
def test_weights_change_the_report_with_no_call(user, openai, text):
    user(RUN, "--quality")
    user.write("w.yaml", text)
    summary = user.summary("r --weights w.yaml")
    assert [summary.value(name) for name in ("grounding", "judges")] == pytest.approx([4.375, SCORES["judges"]])
    assert len(openai.seen) == 12


def test_bad_weights_and_families_are_refused(user, tavily):
    assert "Did you mean 'grounding'?" in user(RUN, "--quality", "groundng", code=2).err
    user(RUN)
    for text, message in {
        "faithfulness: -1": "from 0 up",
        "judges: {response_quality: 0}": "all zero",
        "grounding: {faithfullness: 1}": "Did you mean 'faithfulness'?",
        "weights: {ragas: 0.7}": "Unknown family",
    }.items():
        user.write("w.yaml", text)
        assert message in user("render r --weights w.yaml", code=2).err
    del user.env["OPENAI_API_KEY"]
    assert "needs a model as its judge" in user("grade r --quality", code=2).err


def test_the_report_shows_wins_gaps_overlap_length_and_a_judge_who_is_a_contestant(user, tavily, openai):
    scores = judge(lambda seen: {"response quality": {"score": 2 if "It is K0" in world.prompt_of(seen) else 8}})
    openai.reply = lambda seen: example("openai-ok") if seen.path.endswith("responses") else scores(seen)
    user.vendor(
        "exa",
        {"answer": "A far longer answer than that.", "citations": [{"url": "https://site0.example", "text": "x"}]},
    )
    user("run q.txt --providers tavily exa openai --quality judges --out r")
    report = user.read("r/report.md")
    assert "also a contestant (openai)" in report and "| exa |  | 2 / 0 / 0 |" in report
    assert "town 0? | 7.8 (exa) | 7.2 (tavily) |" in report and "| Judges | +1.00" in report
    assert "| exa |  | 50% |" in report and "| 2 (site0.example) | 2 (site1.example) |" in report


def test_a_set_with_nothing_to_score_reports_what_it_can_and_what_quality_would_cost(user, openai):
    user.write("queries.jsonl", json.dumps({"id": "q_1", "text": world.question(0), "metadata": {"topic": "x"}}))
    result = user("run queries.jsonl --out r")
    assert "in 6 calls to openai:gpt-5.4-mini, for up to about $0." in result.err
    assert "Median time" in result.out and "Sources" in user.read("r/report.md") and openai.seen == []
    assert user.summary().value("sources") == 2


def test_the_sample_set_is_bundled(user):
    user("init quality")
    assert all("30 questions" in user("check", name).out for name in ("sample", "queries.yaml"))


@pytest.mark.heavy
def test_similarity_runs_locally_and_its_folder_is_not_published(user, openai):
    from huggingface_hub import snapshot_download

    try:
        files = ["config.json", "tokenizer.json", "model.safetensors"]
        folder = snapshot_download("distilbert/distilbert-base-uncased", allow_patterns=files)
    except OSError:
        lacking("distilbert from Hugging Face")
    user.write("q.txt", "Which gas do plants release?")
    tavily = user.vendor("tavily", {"answer": "Oxygen", **world.hits("Oxygen")})
    user(RUN, "--quality", "all", "--bertscore-model", user.home, code=2)
    assert tavily.seen == []
    user(RUN, "--quality", "all", "--bertscore-model", folder)
    summary, relevance = user.summary(), 9 * 0.668381 + 1
    assert summary.value("similarity") == pytest.approx(0.55 * relevance + 0.45 * 10, abs=0.01)
    assert summary.value("quality") == pytest.approx(
        (SCORES["grounding"] + SCORES["judges"] + summary.value("similarity")) / 3
    )
    assert "No verdict is missing" in user("grade r").err and folder not in user.read("r/run.json")


def test_a_judge_may_name_a_source_by_its_address(user, tavily, openai):
    tavily.reply = lambda seen: {"answer": "So.", "results": [{"url": "https://a.example/1", "content": "So."}]}
    sources = ["https://a.example/1", ["https://a.example/1"], "https://a.example/12"]
    claims = [{"claim": "So.", "supported": True, "source": each} for each in sources]
    openai.reply = judge(lambda seen: {"faithfulness to its": {"claims": claims}})
    user(RUN, "--quality", "grounding")
    assert user.summary().value("faithfulness") == pytest.approx(1 + 9 * 2 / 3)


def test_a_claim_is_supported_only_by_a_source_that_exists(user, openai):
    sources = [1, 2, "[2]", [1, 2], 3, 0, -1, None, 1.5]  # There are two.
    claims = [{"claim": f"Claim {n}.", "supported": True, "source": each} for n, each in enumerate(sources)]
    openai.reply = judge(lambda seen: {"faithfulness to its": {"claims": claims}})
    user(RUN, "--quality", "grounding")
    user("render r")
    page = user.read("site/answers/q-1.html")
    assert "For 5 more, the judge named no source that exists" in page
    assert ">Claim 4.</li>" in page and ">Claim 3.</li>" not in page
    # The stored value is the judge's own, so this holds for any verdict that has its claims.
    assert {each["value"] for each in user.lines("r/verdicts.jsonl") if each["metric"] == "faithfulness"} == {10}
    assert user.summary().value("faithfulness") == pytest.approx(1 + 9 * 4 / 9)
