"""From one answer to its values."""

from bench.render.metrics import correctness, operations, quality, retrieval, shape, visibility
from bench.render.metrics.metric import Context, Job


def jobs_for(context: Context) -> list[Job]:
    return [
        job
        for module in (correctness, visibility, quality, retrieval, shape, operations)
        if (job := module.job(context))
    ]
