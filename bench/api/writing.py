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
from bench.run.transport.calls import total
from bench.run.writer import Assignment, ClosedBookReader, Writer


@dataclass(frozen=True, kw_only=True)
class WritingOptions(Options):
    heading = "with --from"
    writer: str | None = option(None, values.text, "VENDOR:MODEL", "the model that drafts (default: the judge's)")
    count: int = option(60, values.at_least(1), "N", "questions to write (default: 100; for visibility, 60)")
    since: float | None = option(None, values.age, "AGE", "for accuracy: only documents this new, such as 7d")
    reader: str | None = option(
        None,
        values.text,
        "VENDOR:MODEL",
        "for accuracy: drop what this model answers with no search (default: as run's)",
    )
    keep_known: bool = switch("for accuracy: keep those questions, and do not ask the reader")
    max_cost: float | None = option(None, values.dollars, "USD", "the most to spend on writing")
    allow_private: bool = switch("follow the site's links and redirects to private addresses, as on an intranet")
    config: Path | None = option(None, values.one_path, "FILE", "your own model servers (default: askbench.yaml)")


@contextmanager
def paying(
    writer: Writer,
    first: Assignment[Any],
    later: Sequence[tuple[int, int]],
    display: Display,
    reader: ClosedBookReader | None = None,
    questions: int = 0,
) -> Iterator[None]:
    """Say what the calls will cost and, however they end, what they did. `later` is as for `Writer.estimate`.

    `reader` is to be asked about this many `questions`.
    """
    usd, limit = writer.estimate((len(first.prompt), first.reply_tokens), *later), writer.spending.limit
    is_resumed = writer.is_cached(first)
    cached = ", less what the cache holds" if is_resumed else ""
    display.say(
        f"The writer {writer.model} needs {counted(1 + len(later), 'call')} or a few more, {_cost(usd)}{cached}."
    )
    parts = [usd]
    if reader:
        parts.append(reader.estimate(*[reader.CALL_SIZE] * questions))
        calls = counted(questions, "call")
        display.say(f"The reader {reader.model} needs {calls} or more with no search, {_cost(parts[1])}{cached}.")
        display.say(f"Both will work {_cost(total(parts))}. Replacing dropped questions adds to that.")
    if limit is not None and None in parts:
        role = "writer" if usd is None else "reader"
        warn(f"--max-cost cannot count or stop a {role} whose price is unknown. If you can, give it in askbench.yaml.")
    if limit is not None and sum(part or 0 for part in parts) > limit and not is_resumed:
        raise UserError(f"That is over --max-cost {limit:g}, so nothing was spent. Raise it, or give a lower --count.")
    try:
        yield
    finally:
        display.say(_spent(writer, reader))


def _cost(usd: float | None) -> str:
    return "at an unknown price" if usd is None else f"for about {dollars(usd)}"


def _spent(writer: Writer, reader: ClosedBookReader | None) -> str:
    spending = writer.spending
    unpriced = spending.billed.count(None)
    parts = [
        f"{dollars(spending.usd)} spent on the writer{' and the reader' if reader else ''}",
        f"and {counted(unpriced, 'call')} of unknown price" if unpriced else "",
        f"and {counted(len(spending.unsure), 'unanswered call')} that may be billed" if spending.unsure else "",
        f"{writer.replayed + (reader.replayed if reader else 0):,} cached",
    ]
    return f"{', '.join(filter(None, parts))}."
