"""Puts a report together from scored sets."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from functools import partial
from typing import NamedTuple

from bench.records import Json
from bench.render.report import explorer, method, noise, summaries
from bench.render.report.alerts import alerts
from bench.render.report.aliases import Aliases, Policy
from bench.render.report.board import Board
from bench.render.report.chapters import chapter
from bench.render.report.disclosure import disclosure
from bench.render.report.model import Note, Report, Table
from bench.render.report.timeline import Timeline
from bench.render.report.wording import listed
from bench.render.study import ScoredSet
from bench.render.tables import scores


class SiteOptions(NamedTuple):
    """What the publisher chooses."""

    title: str = ""
    about: str = ""
    max_answers: int = explorer.MAX_ANSWERS


def build_report(sets: Sequence[ScoredSet], policy: Policy, site: SiteOptions = SiteOptions()) -> Report:
    sets, mask = disclosure(sets, policy)
    names = [each.name for each in sets]
    boards = [Board(each, slug, len(sets)) for each, slug in zip(sets, slugs(names), strict=True)]
    chapters = [chapter(board, site.max_answers) for board in boards]
    return Report(
        title=mask(site.title) or (f"askbench: {listed(names)}" if sets[1:] else chapters[0].heading),
        notices=[Note(mask(site.about))] if site.about else [],
        providers=list(dict.fromkeys(provider for board in boards for provider in board.order)),
        chapters=chapters,
        index=summaries.index(boards, chapters),
        brief=partial(summaries.brief, boards, chapters),
        glossary=method.glossary([metric for each in sets for metric in each.metrics]),
        results=[result for board in boards for result in board.results()],
        comparisons=[comparison for board in boards for comparison in _comparisons(board)],
        history=lambda: (result for board in boards for result in board.once(Timeline).results(groups=False)),
        scores=scores(boards),
        alerts=[alert for board in boards for alert in alerts(board)],
    )


def noise_report(baseline: ScoredSet, again: ScoredSet, policy: Policy) -> tuple[Report, bool]:
    """The report of a sample that was asked again, and whether anything in it could be compared."""
    report = build_report([again], policy)
    # The test needs the real questions, which are numbered differently on each side once they are redacted.
    aliases = Aliases([again], policy)
    section = noise.section(Board(baseline, ""), Board(again, ""), aliases)
    chapters = [replace(report.chapters[0], panels=[section])]
    return replace(report, chapters=chapters), any(isinstance(block, Table) for block in section.blocks)


def slugs(names: Sequence[str]) -> list[str]:
    """Distinct even where a file system ignores case."""
    found: list[str] = []
    for name in names:
        slug = stem = re.sub(r"[^a-z0-9]+", "_", name.lower())[:40].strip("_") or "set"
        while slug in found:
            slug = f"{stem}_{len(found) + 1}" if slug == stem else f"{slug}_"
        found.append(slug)
    return found


def _comparisons(board: Board) -> Iterator[dict[str, Json]]:
    for headline in board.set.headlines:
        for pair in board.comparisons(headline):
            yield {
                "set": board.set.name,
                "slice": headline.slice,
                "metric": headline.metric.name,
                **asdict(pair),
            }
