"""Words that are kept on disk come back as they were, and are counted as if they were in memory."""

from collections import Counter
from types import SimpleNamespace

from hypothesis import given
from hypothesis import strategies as st

from bench.render.rows import most_common
from bench.render.spill import MOST_IN_MEMORY, Spill


def test_words_come_back_whole_before_and_after_the_spill_becomes_a_file():
    spill, odd = Spill(), ("a\nb", "\0", "", "\ud800", "é")
    first = spill.add(odd)
    assert tuple(first) == odd
    large, last = spill.add(("x" * MOST_IN_MEMORY,)), spill.add(("z",))
    assert (first[-1], len(first), "\0" in first, len(large[0])) == ("é", 5, True, MOST_IN_MEMORY)
    assert list(spill.add(("after a read",))) == ["after a read"] and list(last) == ["z"]


@given(st.lists(st.lists(st.text("abc", max_size=3), unique=True, max_size=6), max_size=12), st.integers(1, 12))
def test_the_commonest_words_are_those_of_a_plain_count(answers, most):
    spill = Spill()
    rows = [SimpleNamespace(facts={"pages": spill.add(tuple(words))} if words else {}) for words in answers]
    counts = Counter(word for words in answers for word in words)
    expected = sorted(counts.items(), key=lambda each: (-each[1], each[0]))[:most]
    assert list(most_common(rows, "pages", most).items()) == expected
