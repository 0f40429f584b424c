"""Facts that are kept on disk come back as they were, and are counted as if they were in memory."""

from collections import Counter
from types import SimpleNamespace

from hypothesis import given
from hypothesis import strategies as st

from bench.render.rows import most_common
from bench.render.spill import MOST_IN_MEMORY, Spill, SpilledFacts


def spilled(spill, held=(), **bulky):
    return SpilledFacts(dict(held) | dict.fromkeys(bulky, ()), spill, spill.add(bulky))


def test_facts_come_back_whole_before_and_after_the_spill_becomes_a_file():
    spill, odd = Spill(), ("a\nb", "\0", "", "\ud800", "é")
    first = spilled(spill, {"model": ("m",)}, pages=odd, sites=("s",))
    assert first == {"model": ("m",), "pages": odd, "sites": ("s",)}
    large, last = spilled(spill, pages=("x" * MOST_IN_MEMORY,)), spilled(spill, pages=("z",))
    assert (first["pages"], len(large["pages"][0])) == (odd, MOST_IN_MEMORY)
    assert spilled(spill, pages=("after a read",))["pages"] == ("after a read",) and last["pages"] == ("z",)
    assert "sites" not in last and last.get("sites") is None


@given(st.lists(st.lists(st.text("abc", max_size=3), unique=True, max_size=6), max_size=12), st.integers(1, 12))
def test_the_commonest_words_are_those_of_a_plain_count(answers, most):
    spill = Spill()
    rows = [SimpleNamespace(facts=spilled(spill, pages=tuple(words)) if words else {}) for words in answers]
    counts = Counter(word for words in answers for word in words)
    expected = sorted(counts.items(), key=lambda each: (-each[1], each[0]))[:most]
    assert list(most_common(rows, "pages", most).items()) == expected
