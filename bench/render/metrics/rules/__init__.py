"""The judge that needs no model. Its rules, and how often people agree with them, are in docs/rules.md."""

from bench.render.metrics.rules.grading import Graded, grade
from bench.render.metrics.rules.sources import holds

__all__ = ["Graded", "grade", "holds"]
