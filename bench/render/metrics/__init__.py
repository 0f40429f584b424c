"""From one answer to its values."""

from bench.render.metrics import correctness, operations, retrieval, visibility
from bench.render.metrics.metric import Context, Job


def jobs_for(context: Context) -> list[Job]:
    return [job for module in (correctness, visibility, retrieval, operations) if (job := module.job(context))]
