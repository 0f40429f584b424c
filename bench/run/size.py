"""How large a run's answers will be, for those who must keep them somewhere."""

from bench.records import Run

BESIDE_SOURCES = 6000  # Bytes of a stored answer that are not source text: the answer, addresses, titles, figures.
GZIP_RATIO = 3  # For English prose in JSON.


def answer_count(run: Run) -> int:
    return sum(len(plan.set.questions) * len(plan.providers) * plan.repeats for plan in run.sets)


def gzipped_bytes(run: Run) -> int:
    """Of answers.jsonl, the folder's largest file, if every answer fills the reader's budget."""
    return answer_count(run) * (run.reader_budget + BESIDE_SOURCES) // GZIP_RATIO
