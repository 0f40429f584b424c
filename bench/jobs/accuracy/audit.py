"""Checking the judge against the user's labels: the blind sample, the labelled sheet, and what they show."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from bench.errors import UserError
from bench.files.tables import read_table
from bench.files.text import error_at, excerpt
from bench.jobs.accuracy.metrics import ACCURACY, JUDGED_ACCURACY
from bench.jobs.judge_check import uncorrected, with_interval
from bench.records import (
    CORRECTNESS,
    WITH_THINKING,
    Answer,
    digest,
)
from bench.render.job import Scoring
from bench.render.metric import RATE, Case, Metric
from bench.render.report import judges
from bench.render.report.board import Board, estimate_cell
from bench.render.report.leaderboard import count_cell
from bench.render.report.model import PROVIDER, Block, Cell, Column, Finding, Note, Panel, Table
from bench.render.report.wording import counted
from bench.render.results import Estimate, question_means, value_pairs
from bench.render.rows import Missing, Row, Value
from bench.render.stats.agreement import agreement, corrected, corrected_by_other_labels, kappa
from bench.render.stats.estimates import rate
from bench.render.study import ScoredSet

COLUMNS = ("id", "question", "references", "answer", "label")
LABELS = {
    **dict.fromkeys(("correct", "c", "right", "yes", "y", "true", "pass", "1", "1.0"), 1.0),
    **dict.fromkeys(("incorrect", "i", "wrong", "no", "n", "false", "fail", "0", "0.0", "not attempted"), 0.0),
}


def label_id(answer: Answer) -> str:
    """It tells nothing about the provider. The letter keeps a spreadsheet from taking it for a number."""
    text = answer.imported.get(WITH_THINKING, answer.answer)  # So that sheets which are already labelled still count.
    return "a" + digest([answer.question, answer.provider, answer.call_id, text])[:12]


def read_labels(path: Path) -> dict[str, float]:
    table = read_table(path)
    columns = [*table.columns_named(["id"])[:1], *table.columns_named(["label"])[:1]]
    if len(columns) < 2:
        raise UserError(f"{path} needs the columns id and label, as `askbench audit` writes them.")
    labels = {}
    for line, cells in table.rows:
        name, said = (cells[column].strip().lower() for column in columns)
        if said := said.replace("_", " "):
            if said not in LABELS:
                raise error_at(path, line, f"the label '{excerpt(said)}' is unclear. Write correct or incorrect.")
            labels[name] = LABELS[said]
    if not labels:
        raise UserError(f"{path} has no label yet. Write correct or incorrect in its label column.")
    return labels


def blind_sample(sets: Sequence[ScoredSet], size: int, seed: int) -> list[list[str]]:
    """At most one answer to each question, since answers to one question are not independent."""
    drawn: dict[tuple[int, str], Row] = {}
    for at, scored in enumerate(sets):
        rows = [row for standing in scored.standings.values() for row in standing.rows]
        judged = uncorrected(ACCURACY, scored.metrics).name
        graded = (row for row in rows if not isinstance(row.values.get(judged, Missing.UNKNOWN), Missing))
        for row in sorted(graded, key=lambda row: digest([seed, row.key])):
            drawn.setdefault((at, row.key.question), row)
    references = [{question.text: question.references for question in each.plan.set.questions} for each in sets]
    lines = []
    for at, question in sorted(drawn, key=lambda place: digest([seed, "audit", place]))[:size]:
        answer = sets[at].evidence(drawn[at, question]).answer
        lines.append([label_id(answer), question, " | ".join(references[at][question]), answer.answer, ""])
    return lines


LABEL = Metric(
    "label",
    "Your label",
    "The share of the answers that you labelled that you found correct.",
    "rate",
    RATE,
    lambda case: case.context.options["labels"].get(label_id(case.answer), Missing.NOT_APPLICABLE),
    needs="nothing",
    optional=True,
)


def _agrees(case: Case) -> Value:
    judged, label = JUDGED_ACCURACY.value(case), LABEL.value(case)
    return (
        Missing.NOT_APPLICABLE if isinstance(judged, Missing) or isinstance(label, Missing) else float(judged == label)
    )


AGREEMENT = replace(
    LABEL,
    name="agreement_correctness",
    label="Agreement on correctness",
    definition="The share of the answers that you labelled on which the judge agrees with you.",
    score=_agrees,
    audits=CORRECTNESS,
)
FEWEST_LABELS = 10  # Of a provider's own. With fewer, the judge's errors on all providers stand in.
MOST_LISTED = 50


def corrected_accuracy(board: Board, provider: str | None) -> Estimate:
    accuracy = uncorrected(ACCURACY, board.set.metrics)
    rows, plain = board.rows(provider), board.estimate(accuracy, provider)
    pairs, means = value_pairs(rows, accuracy, LABEL), question_means(rows, accuracy)
    labelled = {row.key.question for row in rows if not isinstance(row.values[LABEL.name], Missing)}
    found = None
    if len(pairs) >= (FEWEST_LABELS if provider else 1):
        found = corrected([mean for question, mean in means.items() if question not in labelled], pairs)
    elif means:
        found = corrected_by_other_labels(list(means.values()), value_pairs(board.rows(), accuracy, LABEL))
    value, low, high = found or (None, None, None)
    return Estimate(value, low, high, plain.questions, plain.answers, plain.errors, plain.ungraded)


def _against_labels(board: Board) -> Iterator[Block]:
    accuracy = uncorrected(ACCURACY, board.set.metrics)
    pairs = value_pairs(board.rows(), accuracy, LABEL)
    if not pairs:
        yield Note("None of your labels is for a graded answer of this set.", warning=True)
        return
    yield Finding(
        f"The judge agrees with {with_interval(agreement(pairs))} of your {counted(len(pairs), 'label')}. "
        f"Kappa is {with_interval(kappa(pairs), share=False)}."
    )
    for name, truth, said in (("passes", 0, "incorrect"), ("fails", 1, "correct")):
        if wrong := [[float(judged != label)] for judged, label in pairs if label == truth]:
            count, share = sum(map(sum, wrong)), with_interval(rate(wrong))
            yield Note(f"False {name}: {count:.0f} of the {len(wrong):,} that you found {said}, or {share}.")
    rows = [
        [
            Cell(provider or "All"),
            board.cell(accuracy, provider),
            estimate_cell(corrected_accuracy(board, provider), accuracy),
            count_cell(
                len(value_pairs(board.rows(provider), accuracy, LABEL)),
                board.link(provider, has=[accuracy.name, LABEL.name]),
            ),
        ]
        for provider in board.with_all(board.order)
    ]
    caption = (
        f"Corrected for the judge's errors. A provider with under {FEWEST_LABELS} labels of its own is corrected by "
        "all the labels, as if the judge erred alike on everyone."
    )
    yield Table(caption, [PROVIDER, Column("By the judge"), Column("Corrected"), Column("Labels")], rows)
    yield from _disagreements(board)


def _disagreements(board: Board) -> Iterator[Table]:
    accuracy = uncorrected(ACCURACY, board.set.metrics)
    disputed = [row for row in board.rows() if {row.values[accuracy.name], row.values[LABEL.name]} == {0, 1}]
    rows = [
        [
            Cell(row.key.question, link=board.link(row.key.provider, question=row.key.question)),
            Cell(row.key.provider),
            Cell("false pass" if row.values[accuracy.name] else "false fail"),
        ]
        for row in disputed[:MOST_LISTED]
    ]
    columns = [
        Column("Question", numeric=False, names_row=True),
        *(Column(each, numeric=False) for each in ("Provider", "Judge")),
    ]
    if rows:
        yield Table(f"Where you disagree: {len(rows):,} of {len(disputed):,}. scores.csv has all.", columns, rows)


def derived(board: Board, provider: str | None) -> dict[str, Estimate]:
    return {"accuracy_corrected": corrected_accuracy(board, provider)} if LABEL in board.set.metrics else {}


def panels(board: Board, scoring: Scoring) -> Iterator[Panel]:
    if LABEL in scoring.metrics:
        own = judges.labelled(board, AGREEMENT) or board
        when = [] if own is board else [Note(f"These labels and scores are those of {own.period}.")]
        yield Panel("The judge against your labels", [*_against_labels(own), *when])
