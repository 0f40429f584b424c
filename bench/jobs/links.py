"""Links: do the pages that an answer cites exist, and can they be read? It needs no model."""

from collections import Counter
from collections.abc import Iterator
from functools import partial

from bench.records import Answer, FetchedPage
from bench.render.job import Job, Scoring, Section
from bench.render.metric import MEAN, Case, Fact, Metric, Remark
from bench.render.report.board import Board
from bench.render.report.filters import of_facts
from bench.render.report.leaderboard import count_cell
from bench.render.report.model import BREAKDOWN, PROVIDER, Cell, Column, Panel, Table
from bench.render.rows import Missing, Value
from bench.tasks import Judge, JudgeInput, Judgement, JudgeTask, LocalJudge
from bench.text.links import cited_urls, web_link

MOST_LISTED = 10


def cited_addresses(answer: Answer) -> dict[str, str]:
    """For each distinct web page that an answer cites, the first address by which it does."""
    addresses: dict[str, str] = {}
    for url in cited_urls(answer):
        if link := web_link(url):
            addresses.setdefault(link.page, url)
    return addresses


def _fetch(item: JudgeInput, judge: Judge) -> Judgement:
    """The verdict only records that the pages were fetched. The metrics read the pages themselves."""
    judge.pages(list(cited_addresses(item.answer).values()))
    return Judgement("fetched")


TASK = JudgeTask(
    name="links",
    groups=("citations",),
    applies=lambda item: bool(cited_addresses(item.answer)),
    inputs=lambda item: {"pages": "\n".join(cited_addresses(item.answer))},
    steps=_fetch,
    local=LocalJudge(name=lambda options, earlier: "askbench:links"),
    needs_text=False,
    fetches_pages=True,
)


def cited_pages(case: Case) -> dict[str, FetchedPage]:
    """The pages that an answer cites, by `Link.page`. It is empty until the task has fetched them."""
    return case.once(_cited_pages)


def _cited_pages(case: Case) -> dict[str, FetchedPage]:
    if not case.context.asks(TASK) or TASK.name not in case.verdicts:
        return {}
    return {name: page for name, url in cited_addresses(case.answer).items() if (page := case.page(url))}


def _with_status(status: str, case: Case) -> tuple[str, ...]:
    return tuple(name for name, page in cited_pages(case).items() if page.status == status)


def _share(status: str, case: Case) -> Value:
    cited = len(cited_addresses(case.answer))
    if len(cited_pages(case)) < cited:  # pages.jsonl has lost a line.
        return Missing.UNGRADED
    return len(_with_status(status, case)) / cited


def _metric(status: str, definition: str) -> Metric:
    name, label, score = f"{status}_link", f"{status.capitalize()} links", partial(_share, status)
    return Metric(name, label, definition, "rate", MEAN, score, False, needs="sources", task=TASK.name)


DEAD = _metric(
    "dead", "Of the distinct pages that an answer cites, the share that do not exist: HTTP 404 or 410, or no such host."
)
UNREADABLE = _metric(
    "unreadable",
    "Of the distinct pages that an answer cites, the share that askbench could not read, such as those behind a "
    "login or a block on robots. They may well work in a browser.",
)
DEAD_PAGES = Fact("dead_pages", partial(_with_status, "dead"))


def _remarks(case: Case) -> list[Remark]:
    """The address stays out of the label, which is the one part that an anonymised report keeps."""
    return [
        Remark(f"{page.status} link", "bad" if page.status == "dead" else "warning", f"{name}: {page.reason}")
        for name, page in cited_pages(case).items()
        if page.status != "ok"
    ]


def _panels(board: Board, scoring: Scoring) -> Iterator[Panel]:
    rows = [
        [Cell(provider or "All together"), board.cell(DEAD, provider), board.cell(UNREADABLE, provider)]
        for provider in board.with_all(board.order)
    ]
    caption = "The mean share of an answer's cited pages. An unreadable page may well work in a browser."
    tables = [Table(caption, [PROVIDER, Column(DEAD.label), Column(UNREADABLE.label)], rows)]
    counts = Counter(page for row in board.rows() for page in row.facts.get(DEAD_PAGES.name, ()))
    if most_cited := sorted(counts, key=lambda page: (-counts[page], page))[:MOST_LISTED]:
        columns = [Column("Dead page", numeric=False, names_row=True), Column("Answers")]
        rows = [[Cell(page), count_cell(counts[page], board.link(dead=page))] for page in most_cited]
        tables.append(Table("The dead pages that are cited most.", columns, rows))
    yield Panel("Cited links", tables)


JOB = Job(
    name="links",
    applies=lambda context: context.asks(TASK),
    tasks=(TASK,),
    metrics=lambda context: (DEAD, UNREADABLE),
    facts=(DEAD_PAGES,),
    filters=lambda board: [of_facts("dead", "Dead page cited", "citing the dead page {}", DEAD_PAGES.name)],
    remarks=_remarks,
    sections=(Section("links", BREAKDOWN, _panels),),
)
