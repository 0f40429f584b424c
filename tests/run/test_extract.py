import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bench.records import Source
from bench.run.extract import extract


def pages(*texts):
    return [Source(f"page{number}", text=text) for number, text in enumerate(texts)]


def test_a_rare_word_outweighs_common_ones():
    text = "The old town is big. The old town is flat. The old town is wet. A lighthouse stands north."
    assert extract("Where is the old town lighthouse?", pages(text)).startswith("A lighthouse stands north.")


def test_other_forms_of_a_word_match():
    assert extract("copying", pages("Not this. It copies files.")).startswith("It copies files.")


def test_a_title_tells_what_a_sentence_is_about():
    sources = [Source("a", "Bridge", "It opened in 1901."), Source("b", "Museum", "It opened in 1950.")]
    assert extract("When did the museum open?", sources).startswith("It opened in 1950.")


def test_the_search_order_breaks_ties_and_nothing_is_said_twice():
    assert extract("tax", pages("Tax is low.", "Tax is high.", "Tax is low.")) == "Tax is low. Tax is high."


def test_an_answer_is_at_most_three_sentences():
    assert extract("tax", pages("Tax one. Tax two. Tax three. Tax four.")) == "Tax one. Tax two. Tax three."


def test_initials_and_wrapped_lines_do_not_end_a_sentence():
    text = "Not this. Dr. J. Doe built\n  the bridge, e.g. its deck."
    assert extract("bridge", pages(text)).startswith("Dr. J. Doe built the bridge, e.g. its deck.")


def test_text_without_spaces_is_read_too():
    assert extract("日本の首都", pages("雨です。東京は日本の首都です。")).startswith("東京")


@pytest.mark.parametrize("sources", [[], pages(""), pages("Nothing in common.")])
def test_with_nothing_to_quote_the_answer_is_empty(sources):
    assert extract("Who built the bridge?", sources) == ""


@pytest.mark.parametrize("unit", ["x", " ", ".", ". ", "\n ", "word "])
def test_a_huge_text_without_sentences_still_gives_a_short_answer(unit):
    answer = extract("bridge", pages(f"{unit * 100_000} bridge"))
    assert "bridge" in answer
    assert len(answer) <= 500


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.text(), st.lists(st.text(), max_size=3))
def test_any_answer_is_short_and_only_quotes(question, texts):
    answer = extract(question, pages(*texts, question))
    assert len(answer) <= 500
    assert all(word in " ".join([*texts, question]) for word in answer.split())
