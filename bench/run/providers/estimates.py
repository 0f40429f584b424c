"""What one answer will cost, for the adapters whose list price depends on their settings."""

import math
from collections.abc import Callable
from dataclasses import replace

from bench.run.providers import exa, firecrawl, linkup, parallel, serper, tavily, you
from bench.run.providers.preset import Preset, Settings
from bench.run.transport.exchange import UNKNOWN, Bill, Raw, number


def _tavily(settings: Settings) -> Bill:
    return tavily.credits(2 if settings.get("search_depth") == "advanced" else 1)


def _you(settings: Settings) -> Bill:
    pages = math.ceil(number(settings.get("count")) or 10) if settings.get("livecrawl") else 0
    return you.YOU.bill("search", crawled_page=pages)


# Where an adapter bills by the reply, one that reports no cost gives the list price.
BY_ADAPTER: dict[object, Callable[[Settings], Bill]] = {
    exa.search: exa.listed,
    exa.research: lambda settings: exa.EXA.bill(f"run_{settings.get('effort', 'auto')}"),
    firecrawl.search: lambda settings: firecrawl.bill(Raw(200, '{"success": true}'), settings),
    linkup.ask: linkup.listed,
    parallel.search: parallel.search_bill,
    parallel.task: lambda settings: parallel.PARALLEL.bill(f"task_{settings.get('processor')}"),
    serper.search: lambda settings: serper.bill(Raw(200, "{}"), settings),
    tavily.search: _tavily,
    tavily.answer: _tavily,
    you.search: _you,
    you.research: lambda settings: you.YOU.bill(f"research_{settings.get('research_effort', 'standard')}"),
    you.finance: lambda settings: you.YOU.bill(f"finance_{settings.get('research_effort', 'deep')}"),
}


def repriced(preset: Preset) -> Preset:
    """Give a preset the estimate that its present settings call for."""
    estimate = next((each for ask, each in BY_ADAPTER.items() if ask is preset.ask), None)
    try:
        return replace(preset, typical=estimate(preset.settings)) if estimate else preset
    except (AttributeError, TypeError):  # A user's setting may have a shape that the adapter does not expect.
        return replace(preset, typical=UNKNOWN)
