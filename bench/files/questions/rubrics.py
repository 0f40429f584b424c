"""A set's rubrics, from its file or from the command line."""

import re
from collections.abc import Mapping
from dataclasses import replace

from bench.records import QuestionSet

PREFIX = "rubric_"  # Before its name, in the name of a rubric's task and metric.


def rubrics_of(questions: QuestionSet) -> dict[str, str]:
    return dict(questions.settings.get("rubrics", {}))


def with_rubrics(questions: QuestionSet, rubrics: Mapping[str, str]) -> QuestionSet:
    if not rubrics:
        return questions
    return replace(questions, settings=questions.settings | {"rubrics": rubrics_of(questions) | dict(rubrics)})


def mistake_in(name: str, standard: str) -> str:
    if not re.fullmatch(r"[\w-]{1,40}", name):
        return f"a short name of letters, digits, _ and -, not '{name:.60}'"
    return "" if standard.strip() else f"a sentence for {name}, such as: The answer does not hedge."
