"""From one answer to its values."""

from bench.records import SetPlan
from bench.render.metrics import accuracy, operations
from bench.render.metrics.metric import Job


def jobs_for(plan: SetPlan) -> list[Job]:
    return [job for module in (accuracy, operations) if (job := module.job(plan))]
