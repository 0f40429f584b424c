"""From one answer to its values."""

from bench.render.metrics import correctness, operations, quality, retrieval, second_opinions, shape, visibility
from bench.render.metrics.metric import Context, Job


def jobs_for(context: Context) -> list[Job]:
    modules = (correctness, visibility, quality, retrieval, shape, operations)
    jobs = [job for module in modules if (job := module.job(context))]
    judged = next((job for job in jobs if job.verdicts and job.headlines), None)
    return [*jobs, *filter(None, [judged and second_opinions.job(context, judged)])]
