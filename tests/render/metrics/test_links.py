from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bench.records import Answer, Source
from bench.text.addresses import unwrapped
from bench.text.links import Domains, addresses_in, cited_links, page_of, parse_link, site_of, web_link

AWKWARD = st.lists(st.sampled_from([*"[]()_.@/:, \n-é我", "a", "b.com", "https://", "www."])).map("".join)


def cited(text="", sources=()):
    answer = Answer(set="s", question="q", provider="p", answer=text, sources=tuple(sources))
    return [link.page for link in cited_links(answer)]


def test_spellings_of_one_page_are_one_page():
    urls = ["http://www.a.example/p/", "https://a.example/p?utm_source=x", "HTTPS://A.example.:443/q/../%70#top"]
    assert set(map(page_of, urls)) == {"a.example/p"}


def test_a_query_keeps_pages_apart():
    assert page_of("https://a.example/p?id=1") != page_of("https://a.example/p?id=2")


def test_cited_sources_come_before_links_in_the_text_and_each_counts_once():
    sources = [Source("https://seen.example", cited=False), Source("https://b.example/"), Source("c.example")]
    assert cited("[a](https://a.example) http://www.b.example", sources) == ["b.example", "c.example", "a.example"]


@pytest.mark.parametrize("url", ["9f3ab2", "intro.md", "docs/a.md", "v1.2/a.md", "a.txt", "mailto:a@b.example", ""])
def test_what_is_no_web_address_is_not_cited(url):
    assert cited(f"[source]({url})", [Source(url)]) == []


@pytest.mark.parametrize(
    ("text", "pages"),
    [
        ("Go to **https://a.example**! Or _www.b.example/p_.", ["a.example", "b.example/p"]),
        ("See https://a.example/a,https://b.example/b,c", ["a.example/a", "b.example/b,c"]),
        ("([x](https://a.example/A_(b))) <HTTP://b.example>", ["a.example/A_(b)", "b.example"]),
        ("https://[your-company].a.example/login or https://b.example：很好", ["b.example"]),
        ("请看https://a.example了解", ["a.example"]),
        ("[https://label.example](https://a.example) ![logo](https://b.example/l.png)", ["a.example"]),
        ("https://a.example/2020/https://b.example", ["a.example/2020/https://b.example"]),
        ("https://a.example[1] and http://[::1]:80/p", ["a.example", "[::1]/p"]),
        ("Only a.example, awww.nice, or https://...", []),
    ],
)
def test_a_link_in_the_text_ends_where_a_reader_would_end_it(text, pages):
    assert cited(text) == pages


@pytest.mark.parametrize(
    ("host", "site"),
    [
        ("blog.one.co.uk", "one.co.uk"),
        ("a.b.acme.example", "acme.example"),
        ("acme.github.io", "acme.github.io"),
        ("gov.uk", "gov.uk"),
        ("192.0.2.1", "192.0.2.1"),
        ("localhost", "localhost"),
    ],
)
def test_a_host_belongs_to_its_registered_site(host, site):
    assert site_of(host) == site


@pytest.mark.parametrize("entry", ["acme.example", " https://www.Acme.example:8443/ ", "*.acme.example"])
def test_a_domain_covers_its_subdomains_and_no_lookalike(entry):
    ours = ["acme.example", "Docs.ACME.example.:443/a"]
    others = ["notacme.example", "acme.example.r.example", "acme.example@r.example", "r.example/?u=acme.example"]
    assert [url for url in ours + others if Domains([entry]).covers(parse_link(f"https://{url}"))] == ours


def test_a_path_covers_whole_segments_on_that_host():
    ours = ["code.example/acme?tab=repos", "www.code.example/ACME/tool"]
    others = ["code.example", "code.example/acme-fan", "gist.code.example/acme", "code.example/acme/../rival"]
    assert [url for url in ours + others if Domains(["code.example/acme/"]).covers(parse_link(url))] == ours


def test_an_entry_with_a_query_does_not_cover_its_neighbours():
    domains = Domains(["video.example/watch?v=1"])
    assert domains.covers(parse_link("video.example/watch?t=9&v=1"))
    assert not domains.covers(parse_link("video.example/watch?v=2"))


def test_an_international_domain_is_the_same_in_either_spelling():
    assert Domains(["münchen.example"]).covers(parse_link("https://xn--mnchen-3ya.example/"))


@pytest.mark.parametrize(
    ("text", "address", "host"),
    [
        ("See https://r.example/a?b=c.", "https://r.example/a?b=c", "r.example"),
        ("Mail jo.b+x@r.internal.", "jo.b+x@r.internal", "r.internal"),
        ("Is (Rival.co.za/plans) good?", "Rival.co.za/plans", "rival.co.za"),
        ("Is it r.test?", "r.test", "r.test"),
        ("请访问r.com了解", "r.com", "r.com"),
        ("prices_r.com.pdf", "r.com", "r.com"),
        ("https://[you].r.example/login", "r.example/login", "r.example"),
    ],
)
def test_whatever_names_a_site_is_found(text, address, host):
    assert [(text[start:end], link.host) for start, end, link in addresses_in(text)] == [(address, host)]


def test_dotted_words_name_no_site():
    assert list(addresses_in("Use os.path or Node.js, e.g. react@18.2.0 at 3.50 in the U.S.")) == []


@given(AWKWARD, AWKWARD)
def test_a_planted_domain_is_found_and_spans_never_overlap(before, after):
    text = f"{before} rival.example {after}"
    spans = [(start, end) for start, end, _ in addresses_in(text)]
    assert (len(before) + 1, len(before) + 14) in spans
    assert all(left[1] <= right[0] for left, right in pairwise(spans))


@given(
    st.sampled_from(["www.acme.example", "m.a.co.uk", "www.youtube.com", "www.google.com", "a-b.translate.goog"]),
    st.lists(st.sampled_from(["/", "/a", "/redirect", "/url", "/.", "/..", "/a.b", "/%41"]), max_size=3).map("".join),
    st.sampled_from(["", "?", "?utm_source=openai", "?utm_source=a&q=https://b.example/", "?utm_source=a#b", "?id=1"]),
)
def test_the_quick_way_of_reading_an_address_agrees_with_the_general_one(host, path, query):
    url = f"https://{host}{path}{query}"
    assert web_link(url) == (parse_link(url) if unwrapped(url) else None)
