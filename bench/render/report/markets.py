"""Markets: which engines were not told a set's country, and one set's countries side by side."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from bench.records import UNLOCALISED
from bench.render.metric import Headline, Metric
from bench.render.report.board import Board
from bench.render.report.model import (
    ALL,
    BRAND,
    NOT_LISTED,
    OVERVIEW,
    PROVIDER,
    Block,
    Cell,
    Column,
    Note,
    Panel,
    Table,
)
from bench.render.report.wording import DASH, listed
from bench.text.countries import country_name
from bench.text.other_brands import name_key

NO_COUNTRY = "no country"


def without_country(board: Board) -> list[str]:
    """Give the engines whose answers in this set were asked without its country, in the order of its tables."""
    return [name for name in board.order if name in board.once(_unlocalised)]


def _unlocalised(board: Board) -> set[str]:
    """An engine takes no country at all, or it rejected this one, and then its answers are flagged."""
    if not board.set.market:
        return set()
    return {
        name
        for name, standing in board.standings.items()
        if not all(context.plan.takes_country.get(name, True) for context in standing.contexts)
        or any(UNLOCALISED in row.facts.get("flags", ()) for row in standing.rows)
    }


def tag(board: Board, provider: str | None) -> str:
    return NO_COUNTRY if provider in board.once(_unlocalised) else ""


def caution(board: Board) -> Iterator[str]:
    if names := without_country(board):
        share = "are" if len(names) == len(board.providers) else "include"
        yield (
            f"{listed(names, len(names))} could not be given the country, so the figures for "
            f"{country_name(board.set.market)} {share} answers that are not specific to it."
        )


def label(board: Board) -> str:
    """Name a set's country, as in "Germany (DE)". A set with none gives nothing."""
    market, name = board.set.market, country_name(board.set.market)
    return market if name == market else f"{name} ({market})"


def side_by_side(boards: Sequence[Board]) -> Iterator[Panel]:
    """Give a panel for each group of sets that differ only in country or language."""
    families: defaultdict[tuple[str, str], list[Board]] = defaultdict(list)
    for board in boards:
        if lead := board.set.lead:
            families[board.set.family, lead.label].append(board)
    for (family, _), own in families.items():
        is_distinct = len({(board.set.market, board.set.language) for board in own}) == len(own)
        if len(own) > 1 and is_distinct and (lead := own[0].set.lead):
            subject = own[0].set.subject if lead.is_pooled else ""
            title = (
                f"{subject} by market ({family})" if subject and len(families) > 1 else f"{subject or family} by market"
            )
            blocks: list[Block] = [_engines(own, lead), *_brands(own, lead), *_notes(own)]
            yield Panel(title, blocks, OVERVIEW, address=f"markets {own[0].slug}")


def _engines(boards: Sequence[Board], lead: Headline) -> Table:
    names = list(dict.fromkeys(name for board in boards for name in board.order))
    rows = []
    for name in names:
        is_never_told = all(tag(board, name) for board in boards if board.set.market and name in board.providers)
        is_marked = is_never_told and any(tag(board, name) for board in boards)
        cells = [replace(_score(board, name), tag="" if is_marked else tag(board, name)) for board in boards]
        rows.append([Cell(name, tag=NO_COUNTRY if is_marked else ""), *cells])
    if len(names) > 1:
        rows.append([Cell(ALL, is_subject=True), *(_score(board, None) for board in boards)])
    first = replace(PROVIDER, label="Engine") if lead.is_pooled else PROVIDER
    return Table(f"{lead.label}, with 95% intervals.", [first, *_columns(boards)], rows)


def _score(board: Board, provider: str | None) -> Cell:
    lead = board.set.lead
    if not lead or (provider and provider not in board.providers):
        return Cell(DASH, "not asked")
    if provider in board.outages:
        return Cell("failed", tone="bad")
    cell = board.cell(replace(lead.metric, sparse=False), provider, lead.slice)
    return replace(cell, detail="; ".join(filter(None, [cell.detail, provider and board.as_of(provider)])))


def _brands(boards: Sequence[Board], lead: Headline) -> Iterator[Table]:
    """Give a row for the brand and for each rival, on all engines together, the highest first."""
    spellings: dict[str, str] = {}

    def shown(metric: Metric) -> str:
        """Each market may spell an unlisted rival in its own way. Stand-ins are alike already."""
        if not metric.is_unlisted or boards[0].set.withheld:
            return metric.rival or boards[0].set.subject
        return spellings.setdefault(name_key(metric.rival), metric.rival)

    cells = [
        {
            shown(metric): board.cell(metric, None, lead.slice)
            for metric in board.set.metrics
            if metric.name.partition(":")[0] == lead.metric.name
        }
        for board in boards
    ]
    names = dict.fromkeys(name for own in cells for name in own)
    unlisted = {metric.rival for board in boards for metric in board.set.metrics if metric.is_unlisted}
    if lead.is_pooled and len(names) > 1:
        rows = [
            [
                Cell(name, tag=NOT_LISTED if name in unlisted else "", is_subject=name == boards[0].set.subject),
                *(own.get(name, Cell(DASH, "not counted")) for own in cells),
            ]
            for name in names
        ]
        rows.sort(key=lambda row: -sum(cell.value or 0 for cell in row))
        yield Table(f"{lead.label}, on all engines together.", [BRAND, *_columns(boards)], rows)


def _columns(boards: Sequence[Board]) -> Iterator[Column]:
    has_countries = len({board.set.market for board in boards}) > 1
    has_languages = len({board.set.language for board in boards}) > 1
    for board in boards:
        country = (label(board) or "No country") if has_countries else ""
        language = (board.set.language or "no language") if has_languages else ""
        yield Column(", ".join(filter(None, [country, language])))


def _notes(boards: Sequence[Board]) -> Iterator[Note]:
    if names := list(dict.fromkeys(name for board in boards for name in without_country(board))):
        yield Note(
            f"Where it says “{NO_COUNTRY}”, {listed(names, len(names))} could not be given one. Those answers "
            "count in the market's figures, but say nothing of how markets differ."
        )
    variants = {
        "engines": len({frozenset(board.providers) for board in boards}),
        "questions": len({frozenset(board.by_question) for board in boards}),
        "periods": len({board.period for board in boards}),
    }
    if unlike := [what for what, count in variants.items() if count > 1]:
        yield Note(f"These markets differ in their {listed(unlike)}, so they are not like for like.", warning=True)
