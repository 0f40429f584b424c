"""What a page needs to work out a family's mean under other weights, without holding every answer.

A mean is linear in the weights, as long as the same answers count. That depends only on which metrics each answer
lacks, so questions whose answers lack the same ones are summed together.
"""

from collections import defaultdict
from collections.abc import Sequence

from bench.quality import Weights
from bench.records import Json
from bench.render.metrics.metric import Job
from bench.render.report.board import Board
from bench.render.report.model import Sliders
from bench.render.rows import Missing, Row

Scores = dict[str, float]


def sliders(board: Board, job: Job) -> Sliders:
    labels = {metric.name: metric.label for metric in job.metrics}
    sums = {provider: _sums(board.rows(provider), job.weights) for provider in board.providers}
    shares = {
        family: {name: weight / sum(weights.values()) for name, weight in weights.items()}
        for family, weights in job.weights.items()
    }
    return Sliders(shares, labels, sums)


def _sums(rows: Sequence[Row], weights: Weights) -> list[Json]:
    names = [name for family in weights.values() for name in family]
    questions: defaultdict[str, list[Scores]] = defaultdict(list)
    for row in rows:
        values = {name: row.values[name] for name in names}
        questions[row.key.question].append({name: v for name, v in values.items() if not isinstance(v, Missing)})
    alike: defaultdict[tuple[tuple[str, ...], ...], list[list[Scores]]] = defaultdict(list)
    for answers in questions.values():
        answers.sort(key=tuple)
        alike[tuple(map(tuple, answers))].append(answers)
    return [
        {
            "questions": len(group),
            "answers": [
                {name: round(sum(each[name] for each in same), 9) for name in same[0]}
                for same in zip(*group, strict=True)
            ],
        }
        for group in alike.values()
    ]
