"""Do the answers cite and mention us, and whom instead?"""

import re
import sys
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from bench.jobs.visibility.matching import BrandMatcher, BrandMatches, Owners, Rival, matcher_of
from bench.render.metric import MEAN, RATE, Case, Fact, Metric, Period, Remark
from bench.render.rows import Missing, Value
from bench.text.addresses import Span
from bench.text.links import Link
from bench.text.sentences import sentence_around

SLICES = ("unbranded", "branded")
MENTIONED_REMARK, STALE_REMARK = "mentioned", "stale"
MOST_SENTENCES = 5
_SOURCE_LABEL = re.compile(r" ?\((?:sources?|link|ref)\)", re.IGNORECASE)  # What is left of a citation.


def matcher(case: Case) -> BrandMatcher:
    return case.period.once(_matcher_for)


def _matcher_for(period: Period) -> BrandMatcher:
    return matcher_of(period.set)


def matches(case: Case) -> BrandMatches:
    return matcher(case).look(case.answer)


def cites(case: Case, rival: Rival | None = None) -> Value:
    if not (rival.domains if rival else matcher(case).ours).links:
        return Missing.NOT_APPLICABLE
    citations = case.once(matches).citations
    if rival.name in citations.rivals if rival else citations.position:
        return 1.0
    return Missing.UNKNOWN if citations.may_be_more else 0.0


def names(case: Case, rival: str | None = None) -> Value:
    if rival is None and not matcher(case).brand.brand_terms:  # Another tool's file brings its own finding.
        found = case.answer.imported.get("mentioned")
        return Missing.NOT_APPLICABLE if found is None else float(bool(found))
    return float(rival in case.once(matches).named)


def names_first(case: Case, rival: str | None = None) -> Value:
    return float(case.once(matches).named[:1] == [rival])


def retrieved_not_cited(case: Case) -> Value:
    value = cites(case)
    return value if isinstance(value, Missing) else float(not value and matcher(case).retrieved(case.answer))


def stale_markers(case: Case) -> tuple[str, ...]:
    if "text" in case.lacks:
        return ()
    if not matcher(case).brand.brand_terms:
        return tuple(map(str, case.answer.imported.get("stale") or ()))
    return tuple(case.once(matches).stale)


def stale(case: Case) -> Value:
    """A marker counts only when it is said of a brand term."""
    can_tell = matcher(case).brand.brand_terms or "stale" in case.answer.imported
    return float(bool(stale_markers(case))) if can_tell else Missing.NOT_APPLICABLE


def brands_in_order(case: Case) -> tuple[str, ...]:
    if "text" in case.lacks or not (named := case.once(matches).named):
        return ()
    return tuple(name or matcher(case).brand.brand_terms[0].term for name in named)


def cited(case: Case) -> dict[Link, Owners]:
    return {} if "sources" in case.lacks else case.once(matches).citations.cited


def others_sites(case: Case) -> tuple[str, ...]:
    return tuple({each.site: None for each in cited(case).values() if not each.is_ours})


def _rivals_sites(case: Case) -> tuple[str, ...]:
    return tuple({each.site: None for each in cited(case).values() if each.rivals})


def _our_sites(case: Case) -> tuple[str, ...]:
    return tuple(dict.fromkeys(sys.intern(page.partition("/")[0]) for page in case.once(_our_pages)))


def _our_pages(case: Case) -> tuple[str, ...]:
    return tuple({link.page: None for link, each in cited(case).items() if each.is_ours})


def _others_pages(case: Case) -> tuple[str, ...]:
    return tuple({link.page: None for link, each in cited(case).items() if not each.is_ours})


def _rivals_named(case: Case) -> tuple[str, ...]:
    return () if "sources" in case.lacks else tuple(filter(None, case.once(matches).named))


def quoted(text: str, span: Span) -> str:
    """Give the sentence around a span. A table's row loses its bars."""
    sentence = _SOURCE_LABEL.sub("", sentence_around(text, *span))
    return sentence.strip("| ").replace(" | ", " · ") if sentence.startswith("|") else sentence


def remarks(case: Case) -> list[Remark]:
    if "sources" in case.lacks:
        return []
    seen = case.once(matches)
    said = []
    if seen.citations.position:
        said.append(Remark("cited", "good", f"At position {seen.citations.position}."))
    elif cites(case) == 0:
        said.append(Remark("retrieved but not cited" if matcher(case).retrieved(case.answer) else "not cited", "bad"))
    if MENTIONED.value(case) == 1:
        sentences = dict.fromkeys(quoted(seen.text, span) for span in seen.mentions[:MOST_SENTENCES])
        said.append(Remark(MENTIONED_REMARK, "good", items=list(sentences), quotes_answer=True))
    said += [Remark(STALE_REMARK, "warning", marker, [quoted(seen.text, span)]) for marker, span in seen.stale.items()]
    if rivals := [name for name in seen.named if name]:
        said.append(Remark(f"names {', '.join(rivals)}", "neutral"))
    return said


CITED = Metric(
    "cited",
    "Cited",
    "The share of answers that cite or link to one of the brand's pages.",
    "rate",
    RATE,
    cites,
    needs="sources",
    words=("not cited", "cited"),
)
MENTIONED = Metric(
    "mentioned",
    "Mentioned",
    "The share of answers whose visible text has a brand term, as a word.",
    "rate",
    RATE,
    names,
    words=("not mentioned", "mentioned"),
)
POSITION = Metric(
    "position",
    "Position",
    "The brand's first place among the distinct sites cited, in the answers that cite it.",
    "count",
    MEAN,
    lambda case: case.once(matches).citations.position or Missing.NOT_APPLICABLE,
    needs="sources",
    higher_is_better=False,
    bounds=(1, float("inf")),
    sparse=True,
)
RETRIEVED = Metric(
    "retrieved_not_cited",
    "Retrieved, not cited",
    "The share of answers for which the engine fetched one of the brand's pages, and cited none.",
    "rate",
    RATE,
    retrieved_not_cited,
    needs="sources",
    optional=True,
    higher_is_better=False,
    words=("", "retrieved but not cited"),
)
UNSEARCHED = Metric(
    "answered_without_search",
    "Did not search",
    "The share of answers that the engine gave without searching.",
    "rate",
    RATE,
    lambda case: Missing.UNKNOWN if case.answer.searched is None else float(not case.answer.searched),
    needs="sources",
    higher_is_better=False,
    optional=True,
    words=("", "did not search"),
)
STALE = Metric(
    "stale_rate",
    "Stale",
    "The share of answers that say a stale marker of the brand.",
    "rate",
    RATE,
    stale,
    optional=True,
    higher_is_better=False,
    words=("", "stale"),
)
NAMED_FIRST = Metric(
    "named_first",
    "Named first",
    "The share of answers that name this brand before any rival.",
    "rate",
    RATE,
    names_first,
)
SHARE_OF_VOICE = Metric(
    "share_of_voice",
    "Share of voice",
    "This brand's part of all mentions of the listed brands. An answer counts once for each brand that it names.",
    "rate",
    MEAN,
    names,
    per=lambda case: len(case.once(matches).named),
)
FACTS = (
    Fact("stale", stale_markers, "claim"),
    Fact("sites", others_sites, "site", is_detail=True, is_bulky=True),
    Fact("our_sites", _our_sites, is_detail=True),
    Fact("rival_sites", _rivals_sites, "site", is_detail=True),
    Fact("rivals", _rivals_named, "label"),
    Fact("brands", brands_in_order, "label"),
    Fact("pages", _others_pages, is_detail=True, is_bulky=True),
    Fact("our_pages", lambda case: case.once(_our_pages), is_detail=True),
    Fact("queries", lambda case: tuple(dict.fromkeys(case.answer.queries)), is_detail=True, is_bulky=True),
)


def of_rival(rival: Rival) -> Iterator[Metric]:
    """Our own metrics, on the same answers."""
    for metric, score in (
        (MENTIONED, partial(names, rival=rival.name)),
        (CITED, partial(cites, rival=rival)),
        (SHARE_OF_VOICE, partial(names, rival=rival.name)),
        (NAMED_FIRST, partial(names_first, rival=rival.name)),
    ):
        yield replace(metric, score=score).about(rival.name)
