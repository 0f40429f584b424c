"""From what a call used to dollars. A price that we do not know is None, never 0."""

from collections.abc import Mapping

from bench.run.transport.exchange import Bill, Tokens

FEES_DATE = "2026-12-25"
# List prices in USD, for one of each.
FEES = {
    "tavily.credit": 0.008,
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
