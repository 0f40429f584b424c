"""A run that stopped once its choice was settled opens with that choice, whatever the set is scored on."""

from bench.render.job import Job, Section
from bench.render.report import settled
from bench.render.report.model import OVERVIEW, Panel

JOB = Job(
    name="settling",
    metrics=lambda context: (),
    sections=(Section("choice", OVERVIEW, lambda board, scoring: [Panel("The choice", list(settled.blocks(board)))]),),
    comes_first=True,
    lists={"settled": settled.entries},
)
