"""The judge that needs no model. Its rules, and how often people agree with them, are in docs/rules.md."""

from bench.jobs.accuracy.rules.declining import declines
from bench.jobs.accuracy.rules.grading import Graded, grade
from bench.jobs.accuracy.rules.notation import Notation, notation_of
from bench.jobs.accuracy.rules.sources import holds

__all__ = ["Graded", "Notation", "declines", "grade", "holds", "notation_of"]
