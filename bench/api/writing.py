"""What every `init --from` shares: its options, and the writer's cost before and after it works."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bench.api import values
from bench.api.display import Display
from bench.api.options import Options, option, switch
from bench.errors import UserError, warn
from bench.render.report.wording import counted, dollars
from bench.run.writer import Assignment, Writer


@dataclass(frozen=True, kw_only=True)
class WritingOptions(Options):
    heading = "with --from"
    writer: str | None = option(None, values.text, "VENDOR:MODEL", "the model that drafts (default: the judge's)")
    count: int = option(60, values.at_least(1), "N", "questions to write (default: 60)")
    max_cost: float | None = option(None, values.dollars, "USD", "the most to spend on the writer")
    allow_private: bool = switch("follow the site's links and redirects to private addresses, as on an intranet")
    config: Path | None = option(None, values.one_path, "FILE", "your own model servers (default: askbench.yaml)")


@contextmanager
def paying(
    writer: Writer, first: Assignment[Any], later: Sequence[tuple[int, int]], display: Display
) -> Iterator[None]:
    """Say what the calls will cost and, however they end, what they did. `later` is as for `Writer.estimate`."""
    usd, limit = writer.estimate((len(first.prompt), first.reply_tokens), *later), writer.spending.limit
    cost = "at an unknown price" if usd is None else f"for about {dollars(usd)}"
    is_resumed = writer.is_cached(first)
    cached = ", less what the cache holds" if is_resumed else ""
    display.say(f"The writer {writer.model} needs {counted(1 + len(later), 'call')} or a few more, {cost}{cached}.")
    if limit is not None and usd is None:
        warn("--max-cost cannot count or stop a writer whose price is unknown. If you can, give it in askbench.yaml.")
    elif limit is not None and usd and usd > limit and not is_resumed:
        raise UserError(f"That is over --max-cost {limit:g}, so nothing was spent. Raise it, or give a lower --count.")
    try:
        yield
    finally:
        display.say(_spent(writer))


def _spent(writer: Writer) -> str:
    spending = writer.spending
    unpriced = spending.billed.count(None)
    parts = [
        f"{dollars(spending.usd)} spent on the writer",
        f"and {counted(unpriced, 'call')} of unknown price" if unpriced else "",
        f"and {counted(len(spending.unsure), 'unanswered call')} that may be billed" if spending.unsure else "",
        f"{writer.replayed:,} cached",
    ]
    return f"{', '.join(filter(None, parts))}."
