"""Converts what a call used into dollars. A price that we do not know is None, never 0."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

from bench.records import MOST_USD, plausible
from bench.run.transport.exchange import FLEX, WRONG_SHAPE, Bill, Raw, Request, Tokens, number
from bench.run.transport.faults import BadReply

FEES_DATE = "2026-12-25"  # When the fees of the built-in vendors were last checked.


def cost_and_usage(request: Request, raw: Raw, fees: Mapping[str, float]) -> tuple[float | None, dict[str, float]]:
    """What a reply cost and what it used. An implausible figure makes the cost unknown."""
    with suppress(BadReply, *WRONG_SHAPE):
        bill = request.bill(raw) if callable(request.bill) else request.bill
        usage = _usage(bill)
        if None not in map(number, usage.values()):
            return plausible(price(bill, fees), MOST_USD), usage
    return None, {}


def price(bill: Bill, fees: Mapping[str, float]) -> float | None:
    if bill.usd is not None:
        return bill.usd
    for_tokens = _token_price(bill.tokens) if bill.tokens else 0.0
    if not bill.known or for_tokens is None or any(name not in fees for name in bill.fees):
        return None
    return round(for_tokens + sum(fees[name] * count for name, count in bill.fees.items()), 10)


def _usage(bill: Bill) -> dict[str, float]:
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
    usd = _list_price(tokens)
    # genai-prices silently gives the standard price for a tier that it does not list, as for most Gemini models.
    return usd / 2 if usd and tokens.tier == FLEX and not lists_flex(tokens.vendor, tokens.model) else usd


def lists_flex(vendor: str, model: str) -> bool:
    """Whether genai-prices has flex rates for the model."""
    standard = Tokens(vendor, model, input=1000, output=1000)
    return _list_price(replace(standard, tier=FLEX)) != _list_price(standard)


def _list_price(tokens: Tokens) -> float | None:
    from genai_prices import Usage, calc_price

    try:
        used = Usage(
            input_tokens=tokens.input,
            output_tokens=tokens.output,
            cache_read_tokens=tokens.cache_read,
            cache_write_tokens=tokens.cache_write,
        )
        context = {"service_tier": tokens.tier} if tokens.tier else None
        return float(calc_price(used, tokens.model, provider_id=tokens.vendor, price_context=context).total_price)
    except (LookupError, TypeError, ValueError):  # An unlisted model, or counts that do not add up.
        return None
