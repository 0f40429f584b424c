"""The jobs, in the order of the report. Retrieval, shape and operations support the three main ones."""

from bench.files.peers.linkup import RESPONSES
from bench.files.questions.brands import has_brand
from bench.jobs import (
    accuracy,
    audits,
    citations,
    freshness,
    links,
    operations,
    quality,
    relevance,
    rubrics,
    settling,
    sweeps,
    visibility,
)
from bench.jobs.accuracy import export as youcom
from bench.jobs.accuracy import retrieval
from bench.jobs.quality import export as linkup
from bench.jobs.quality import shape
from bench.jobs.visibility import export as aeb
from bench.records import QuestionSet
from bench.render.exports import Format
from bench.run.lineup import Defaults

JOBS = (
    accuracy.JOB,
    visibility.JOB,
    quality.JOB,
    retrieval.JOB,
    relevance.JOB,
    citations.JOB,
    rubrics.JOB,
    links.JOB,
    freshness.JOB,
    shape.JOB,
    operations.JOB,
    audits.JOB,
    settling.JOB,
    sweeps.JOB,
)
PEER_FORMATS = {
    "youcom": Format(youcom.files, youcom.SUMMARY),
    "linkup": Format(linkup.files, RESPONSES),
    "aeb": Format(aeb.files, aeb.ANSWERS),
}


def defaults_for(questions: QuestionSet, *, has_corpus: bool) -> Defaults:
    if has_brand(questions):
        return Defaults(visibility.JOB.name, repeats=3)  # Engines cite differently each time.
    if questions.has_references or has_corpus:
        return Defaults()
    return Defaults(quality.JOB.name, or_any_search=True)
