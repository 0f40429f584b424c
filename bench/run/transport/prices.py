"""From what a call used to dollars. A price that we do not know is None, never 0."""

from collections.abc import Mapping

from bench.run.transport.exchange import Bill, Tokens

FEES_DATE = "2026-12-25"
# List prices in USD, for one of each.
FEES = {
    "anthropic.web_search": 0.01,
    "brave.search": 0.005,
    "exa.search": 0.007,
    "exa.extra_result": 0.001,
    "exa.answer": 0.005,
    "exa.run_minimal": 0.012,
    "exa.run_low": 0.025,
    "exa.run_medium": 0.10,
    "exa.run_high": 0.50,
    "exa.run_xhigh": 1.00,
    "gemini.query": 0.014,
    "linkup.results": 0.005,
    "linkup.answer": 0.006,
    "linkup.deep_results": 0.05,
    "linkup.deep_answer": 0.055,
    "openai.web_search": 0.01,
    "parallel.search": 0.005,
    "parallel.quick_search": 0.001,
    "parallel.extra_result": 0.001,
    "parallel.task_lite": 0.005,
    "parallel.task_base": 0.01,
    "parallel.task_core": 0.025,
    "parallel.task_pro": 0.10,
    "parallel.task_ultra": 0.30,
    "perplexity.search": 0.005,
    "perplexity.fast_search": 0.001,
    "perplexity.web_search": 0.0025,
    "perplexity.finance_search": 0.005,
    "perplexity.fetch_url": 0.0005,
    "serpapi.search": 0.025,
    "tavily.credit": 0.008,
    "you.search": 0.005,
    "you.crawled_page": 0.001,
    "you.answer": 0.005,
    "you.research_lite": 0.012,
    "you.research_standard": 0.05,
    "you.research_deep": 0.10,
    "you.research_exhaustive": 0.45,
    "you.research_frontier": 1.20,
    "you.finance_deep": 0.11,
    "you.finance_exhaustive": 0.50,
}


def price(bill: Bill, fees: Mapping[str, float] = FEES) -> float | None:
    if bill.usd is not None:
        return bill.usd
    for_tokens = _token_price(bill.tokens) if bill.tokens else 0.0
    if not bill.known or for_tokens is None or any(name not in fees for name in bill.fees):
        return None
    return round(for_tokens + sum(fees[name] * count for name, count in bill.fees.items()), 10)


def usage(bill: Bill) -> dict[str, float]:
    """The bill as it is stored beside an answer."""
    used = dict(bill.fees)
    if tokens := bill.tokens:
        used |= {"input_tokens": tokens.input, "output_tokens": tokens.output}
        cached = {"cache_read_tokens": tokens.cache_read, "cache_write_tokens": tokens.cache_write}
        used |= {name: count for name, count in cached.items() if count}
    return used


def _token_price(tokens: Tokens) -> float | None:
    if tokens.per_million:
        return (tokens.input * tokens.per_million[0] + tokens.output * tokens.per_million[1]) / 1e6
    if not tokens.vendor:
        return None
    from genai_prices import Usage, calc_price

    try:
        used = Usage(
            input_tokens=tokens.input,
            output_tokens=tokens.output,
            cache_read_tokens=tokens.cache_read,
            cache_write_tokens=tokens.cache_write,
        )
        return float(calc_price(used, tokens.model, provider_id=tokens.vendor).total_price)
    except (LookupError, TypeError, ValueError):  # An unlisted model, or counts that do not add up.
        return None
