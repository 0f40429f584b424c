"""What to do next: a ranked list that follows from the counts, with no model. None of it promises an effect."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from bench.jobs import links
from bench.jobs.visibility import claims, pages, rivals, sources
from bench.jobs.visibility.metrics import MENTIONED
from bench.records import Json
from bench.render.job import Scoring
from bench.render.report.board import Board
from bench.render.report.filters import YES
from bench.render.report.model import Cell, Item, Items, Note, Page, Panel
from bench.render.report.wording import counted, listed
from bench.render.rows import most_common

PAGE = Page(5, "actions", "What to do")
MOST_OF_A_KIND, MOST_AT_A_GLANCE = 6, 3
OWNS = 2 / 3  # A rival owns a question if this share of its answers name it, and none the brand.


class Action(NamedTuple):
    kind: str
    target: str  # A page, a question or a claim.
    answers: int
    link: str
    title: str
    why: str


def actions(board: Board) -> list[Action]:
    """The one that most answers bear on comes first."""
    listings = _listings if links.DEAD in board.set.metrics else _unchecked_listings
    found = [
        each
        for kind in (_corrections, _redirects, listings, _questions)
        for each in sorted(kind(board), key=lambda each: (-each.answers, each.target))[:MOST_OF_A_KIND]
    ]
    return sorted(found, key=lambda each: -each.answers)


def foremost(board: Board) -> list[Action]:
    """Give the first few, of different kinds where there are any."""
    found = board.once(actions)
    firsts = {each.kind: each for each in reversed(found)}.values()
    chosen = sorted(found, key=lambda each: each not in firsts)[:MOST_AT_A_GLANCE]
    return [each for each in found if each in chosen]


def at_a_glance(board: Board) -> Iterator[Panel]:
    if found := foremost(board):
        yield Panel("What to do next", [as_items(found)], is_half=True, more=PAGE)


def panels(board: Board, scoring: Scoring) -> Iterator[Panel]:
    if found := board.once(actions):
        note = Note(
            "These are ranked by the answers that they bear on. Nobody can promise that an engine will respond."
        )
        yield Panel("All the actions", [as_items(found), note])


def in_summary(board: Board) -> Iterator[dict[str, Json]]:
    yield from ({"kind": each.kind, "target": each.target, "answers": each.answers} for each in board.once(actions))


def as_items(found: Sequence[Action]) -> Items:
    return Items([Item(each.title, each.why, Cell(counted(each.answers, "answer"), link=each.link)) for each in found])


def _corrections(board: Board) -> Iterator[Action]:
    brand, taken = board.set.subject, set[str]()
    for fact, verb in (("wrong", "contradict"), ("stale", "still say")):
        for claim, rows in claims.by_claim(board, fact).items():
            engines = counted(len({row.key.provider for row in rows}), "engine")
            why = f"{counted(len(rows), 'answer')} from {engines} {verb}{'' if rows[1:] else 's'} “{claim.rstrip('.')}”"
            repeating = {page for row in rows for page in row.facts.get("repeating_pages", ())}
            cited = sorted(claims.pages_beside(board, claim), key=lambda each: each[0] not in repeating)
            if not cited:
                title = f"State the truth plainly on the site of {brand}."
                yield Action(
                    "correct_claim",
                    claim,
                    len(rows),
                    board.link(**{fact: claim}),
                    title,
                    f"{why}. No page can be traced for it.",
                )
            elif (page := cited[0][0]) not in taken:
                taken.add(page)
                reason = "is cited for it, and has the same figure" if page in repeating else "is cited for it most"
                link, title = board.link(beside=claims.pairing(claim, page)), f"Check and correct {page}."
                yield Action("correct_claim", page, cited[0][1], link, title, f"{why}. That page {reason}.")


def _redirects(board: Board) -> Iterator[Action]:
    for page, count in Counter(page for row in board.rows() for page in row.facts.get("dead_ours", ())).items():
        why = "Engines cite this address, and it does not exist."
        yield Action("redirect", page, count, board.link(dead_ours=page), f"Redirect {page}.", why)


def _listings(board: Board) -> Iterator[Action]:
    names = _brands_by_page(board)
    for page, count in Counter(page for row in board.rows() for page in row.facts.get("openings", ())).items():
        why = f"It names {listed(names[page])}, and not {board.set.subject}."
        yield Action("get_listed", page, count, board.link(opening=page), f"Get listed on {page}.", why)


def _unchecked_listings(board: Board) -> Iterator[Action]:
    """With no page fetched, nothing is known of whom it names."""
    rows = [row for row in board.rows(None, "unbranded") if row.values[MENTIONED.name] == 0 and "rivals" in row.facts]
    may_list_us = board.once(sources.may_list_us)
    for page, count in most_common(rows, "pages", 100).items():
        if count > 1 and may_list_us(page):
            link = board.link(None, "unbranded", page=page, no=MENTIONED.name, rival=YES)
            why = f"It is cited in answers that name a rival, and not {board.set.subject}."
            yield Action("check_listing", page, count, link, f"See whether {page} lists {board.set.subject}.", why)


def _questions(board: Board) -> Iterator[Action]:
    own, brands = board.values(MENTIONED, None, "unbranded"), rivals.of_brands(board, MENTIONED)
    for question in (question for question, values in own.items() if not any(values) and len(values) > 1):
        counts = {
            name: round(sum(board.values(metric, None, "unbranded").get(question, ())))
            for name, metric in brands.items()
        }
        name = max(counts, key=counts.__getitem__)
        if counts[name] >= OWNS * len(own[question]):
            link = board.link(question=question, yes=brands[name].name)
            share = f"{counts[name]:,} of {len(own[question]):,} answers"
            why = f"{name} is named in {share}, and {board.set.subject} in none."
            yield Action("answer_question", question, counts[name], link, f"Answer “{question}” on your site.", why)


def _brands_by_page(board: Board) -> dict[str, list[str]]:
    pairs = (pair for row in board.rows() for pair in pages.brands_on_pages(row))
    return dict(pairs)
