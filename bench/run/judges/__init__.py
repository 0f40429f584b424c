"""Model judges: what they are asked, and how their replies become verdicts."""

from bench.records import CORRECTNESS
from bench.run.judges import correctness
from bench.run.judges.rubric import Rubric

RUBRICS: dict[str, Rubric] = {CORRECTNESS: correctness.RUBRIC}
