"""What every answer has, whatever the job: an outcome, a time and a price."""

from dataclasses import replace
from functools import partial

from bench.records import NO_OVERVIEW, OTHER_SEARCH, SEARCH_FAILED, SHORTENED, SOURCES_MISSING, UNLOCALISED, UNRESOLVED
from bench.render.metric import MEAN, MEDIAN, P95, RATE, Case, Fact, Metric, Remark
from bench.render.rows import Missing, Value

FLAGS = {
    SHORTENED: "The question passed the vendor's limit, so it got as many whole words from the start as fit.",
    NO_OVERVIEW: "No overview was shown. That is neither an error nor a miss, and is in no score.",
    SOURCES_MISSING: "The engine searched, but we cannot tell all that it cited.",
    UNRESOLVED: "A redirect link was dead, so only its site is known.",
    SEARCH_FAILED: "The engine answered although one of its searches failed.",
    OTHER_SEARCH: "The model was given another search engine's results, in place of its own search.",
    UNLOCALISED: "The vendor was asked without the set's country or language.",
}


def known(value: float | None, times: float = 1) -> Value:
    return Missing.UNKNOWN if value is None else value * times


def cost(case: Case) -> Value:
    """A failure counts where it was billed."""
    usd = case.answer.cost_usd
    return case.lacks.get("reply", Missing.UNKNOWN) if usd is None else usd * 1000


def reader_cost(case: Case) -> Value:
    was_read = case.answer.reader and not case.answer.error
    return known(case.answer.reader_cost_usd, 1000) if was_read else Missing.NOT_APPLICABLE


def text_cut(case: Case) -> Value:
    cut = case.answer.cut_chars
    return cut and cut / (cut + sum(len(source.text) for source in case.answer.sources))


def failure_word(stage: str, kind: str) -> str:
    return f"{stage} error: {kind}"


def remarks(case: Case) -> list[Remark]:
    error = case.answer.error
    failed = [Remark(failure_word(error.stage, error.kind), "warning", error.message)] if error else []
    return failed + [Remark(flag.replace("_", " "), "neutral", FLAGS.get(flag, "")) for flag in case.answer.flags]


overhead = partial(Metric, higher_is_better=False, needs="reply")
ERROR_RATE = overhead(
    "error_rate",
    "Error rate",
    "The share of calls in which the provider gave no answer. They are in no other score unless it says so.",
    "rate",
    RATE,
    lambda case: float(case.answer.failed_at("provider")),
    needs="nothing",
    words=("", "error"),
)
LATENCY_P50 = overhead(
    "latency_p50_ms",
    "Median time",
    "The median (p50) of the provider's successful attempts, on our clock, without waits, retries or the reader.",
    "ms",
    MEDIAN,
    lambda case: known(case.answer.latency_ms),
)
LATENCY_P95 = replace(
    LATENCY_P50,
    name="latency_p95_ms",
    label="Slowest 5%",
    definition="The time within which 95% of successful attempts ended (p95), on the same clock.",
    estimator=P95,
)
REPORTED_LATENCY = overhead(
    "reported_latency_p50_ms",
    "Vendor's own median",
    "The median of the time that the vendor reports for itself. It leaves out the network.",
    "ms",
    MEDIAN,
    lambda case: known(case.answer.reported_latency_ms),
    optional=True,
)
COST = overhead(
    "cost_per_1000_usd",
    "Cost per 1,000",
    "What the provider charges for 1,000 questions: its own figure, or else its list price. No reader or judge.",
    "usd",
    MEAN,
    cost,
    needs="nothing",
)
READER_COST = overhead(
    "reader_cost_per_1000_usd",
    "Reader per 1,000",
    "What it costs the reader to read 1,000 of this provider's results.",
    "usd",
    MEAN,
    reader_cost,
    optional=True,
)
CUT = overhead(
    "text_cut",
    "Text cut",
    "The share of the sources' text that did not fit the reader's budget.",
    "rate",
    MEAN,
    text_cut,
    optional=True,
)
SEARCHES = overhead(
    "searches_per_answer",
    "Searches",
    "How many searches the reader had made for an answer.",
    "count",
    MEAN,
    lambda case: max(1, len(case.answer.queries)) if case.answer.reader else Missing.NOT_APPLICABLE,
    higher_is_better=None,
    optional=True,
)
FACTS = (
    Fact("error", lambda case: (case.answer.error.kind,) if case.answer.error else (), "label"),
    Fact("model", lambda case: (case.answer.model,) if case.answer.model and not case.answer.error else (), "model"),
    Fact("reader", lambda case: (case.answer.reader,) if case.answer.reader else (), "model"),
    Fact("flags", lambda case: case.answer.flags, "label", FLAGS),
)
