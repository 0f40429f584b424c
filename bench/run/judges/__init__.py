"""Model judges: what they are asked, and how their replies become verdicts."""

from bench.records import STANCE, Grading
from bench.run.judges import correctness, stance
from bench.run.judges.rubric import Rubric

OWN_TEMPLATE = "template"  # Followed by its hash, this names a prompt of the user's.
# By prompt. The datasets' other prompts differ only in their words.
RUBRICS: dict[str, Rubric] = {
    "deepsearchqa": correctness.PARTS,
    OWN_TEMPLATE: correctness.TEMPLATE,
    STANCE: stance.RUBRIC,
}


def rubric_of(grading: Grading) -> Rubric:
    return RUBRICS.get(grading.prompt.partition("-")[0], correctness.GRADE)
