"""init accuracy --from: questions with answers, written from the user's documents."""

import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from bench.api import values
from bench.api.display import Display, typed
from bench.api.registry import load_registry
from bench.api.writing import WritingOptions, paying
from bench.errors import UserError, warn
from bench.files import config
from bench.files.corpus import Document
from bench.jobs.accuracy.drafting.drafter import Drafter
from bench.jobs.accuracy.drafting.filters import Dropped
from bench.jobs.accuracy.drafting.table import as_csv
from bench.render.report.wording import counted
from bench.run import documents
from bench.run.llm import keyed_model
from bench.run.pages import Fetcher
from bench.run.transport.store import Store
from bench.run.website import addresses_for
from bench.run.writer import OverBudget, WriterError, choose_reader, choose_writer

DEFAULT_COUNT, MOST_QUESTIONS = 100, 2000
FEWEST_PAGES = 10  # Some pages give no question.
NO_WRITER = (
    "A model writes the questions, and no model's key is set. Set OPENAI_API_KEY, ANTHROPIC_API_KEY or GEMINI_API_KEY "
    "in the environment or in .env, or give --writer a server of your own."
)


@dataclass(frozen=True)
class DocumentsDraft:
    text: str
    summary: str
    run_options: tuple[str, ...]
    max_cost: int = 0  # A workflow keeps its usual limit.

    def advice(self, file: Path) -> str:
        run = typed(["askbench", "run", file, *self.run_options])
        return f"Wrote {file}: {self.summary}\n\nA model wrote them, so read them through. Then:\n\n    {run}"


def draft_from_documents(source: str, options: WritingOptions, display: Display) -> DocumentsDraft:
    if options.count > MOST_QUESTIONS:
        raise UserError(f"--count can be at most {MOST_QUESTIONS:,}.")
    catalog = load_registry().catalog.configured(config.load_config(options.config))
    store = Store(config.cache_dir())
    writer = choose_writer(options.writer, catalog, store, options.max_cost)
    if writer is None:
        raise UserError(NO_WRITER)
    spec = options.reader or keyed_model("reader") or str(writer.model)
    reader = None if options.keep_known else choose_reader(spec, catalog, store, writer.spending)
    corpus = None if documents.is_address(source) else values.as_option("from", values.path, source)
    found = _read(source, corpus, options, display)

    drafter = Drafter(found, options.count, writer.write, reader.recall if reader else None)
    first, *later = drafter.plan()
    with paying(
        writer, first, [(len(each.prompt), each.reply_tokens) for each in later], display, reader, options.count
    ):
        drafter.run()
    for failure in dict.fromkeys(str(each) for each in drafter.failures if str(each) != str(drafter.stopped_by)):
        warn(failure)
    drops = _drops(drafter.dropped, keeps_known=reader is None)
    if not drafter.kept:
        raise WriterError(f"No question is left, so nothing was written. {_why_short(drafter)}\n{drops}")
    if len(drafter.kept) < options.count:
        warn(f"Only {len(drafter.kept)} of the {options.count} questions could be written. {_why_short(drafter)}")
    if reader and (unchecked := sum(not each.is_checked for each in drafter.kept)):
        warn(f"--max-cost left {counted(unchecked, 'question')} untried with no search, with `unknown_to` empty.")

    run_options = [
        *(["--corpus", str(corpus)] if corpus else []),
        *(["--reader", spec] if spec != keyed_model("reader") else []),
        *(["--config", str(options.config)] if options.config else []),
    ]
    used = counted(len({each.url for each in drafter.kept}), "document")
    summary = f"{counted(len(drafter.kept), 'question')} from {used}.\n{drops}"
    return DocumentsDraft(as_csv(drafter.kept, str(writer.model), spec), summary, tuple(run_options))


def _read(source: str, corpus: Path | None, options: WritingOptions, display: Display) -> list[Document]:
    since = None if options.since is None else time.time() - options.since
    if corpus:
        found = documents.from_files(corpus, since)
    else:
        addresses = addresses_for(source)
        fetcher = Fetcher(config.cache_dir(), typed=addresses, allow_private=options.allow_private)
        found = documents.from_web(addresses, fetcher, since, max(FEWEST_PAGES, options.count))
    reasons = "; ".join(f"{count:,} {why}" for why, count in found.left_out.items())
    left_out = f" Left out: {reasons}." if reasons else ""
    if not found.documents:
        is_dated = found.left_out.keys() & {documents.OLD, documents.UNDATED}
        fix = "Give a longer --since, or drop it." if is_dated else documents.WHAT_TO_GIVE
        raise UserError(f"{source} gives no document to write from.{left_out} {fix}")
    display.say(f"Read {counted(len(found.documents), 'document')}.{left_out}")
    return found.documents


def _drops(dropped: Counter[Dropped], *, keeps_known: bool) -> str:
    """Every filter that was applied has a line, and a model's failure only if there was one."""
    unlisted = {Dropped.INCOMPLETE, Dropped.UNCHECKED, *([Dropped.KNOWN] if keeps_known else [])}
    lines = (f"{dropped[each]:>6,}  {each}" for each in Dropped if dropped[each] or each not in unlisted)
    return "\n".join(["Dropped:", *lines])


def _why_short(drafter: Drafter) -> str:
    if isinstance(drafter.stopped_by, OverBudget):
        return f"{drafter.stopped_by} Raise it: what was paid for is cached for a week."
    if drafter.stopped_by:
        return f"{drafter.stopped_by} Mend that, or try another model: what was paid for is cached for a week."
    match drafter.dropped.most_common(1):
        case [(Dropped.KNOWN, _)]:
            return "The reader knows these documents already. Give newer ones, or add --keep-known."
        case [(Dropped.REPEAT, _)]:
            return "The documents ran out of new facts, and the writer began to repeat itself. Give more documents."
        case [] if drafter.failures:
            return "The writer's replies could not be read. Try another --writer."
    return "Asking again gave no more that pass the filters. Give more documents, or try another --writer."
