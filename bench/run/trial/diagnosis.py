"""What is wrong with the outcome of a trial, and what the user can do about it."""

import re
from typing import NamedTuple
from urllib.parse import urlsplit

from bench.records import NO_OVERVIEW, SOURCES_MISSING
from bench.run.providers.preset import Reply
from bench.run.transport.accounts import needed_vars
from bench.run.transport.faults import Fault, Kind
from bench.run.trial.calling import Outcome, Trial

REPORT = "report it with the saved copy"
NO_SUCH_MODEL = re.compile(
    r"(unknown|invalid|unsupported|no such|not a valid|access to) model\b|model_not_found|^HTTP 404: .*\bmodels?\b"
    r"|\bmodel:? (\S+ )?(is |was )?(not found|not supported|does not exist)",
    re.IGNORECASE,
)


class Problem(NamedTuple):
    kind: str
    cause: str
    fix: str
    fails: bool = True  # Otherwise it is only a warning.
    needs_copy: bool = False  # The adapter may be at fault, so the reply is saved.


def diagnose(outcome: Outcome) -> Problem | None:
    if outcome.fault:
        return _of_fault(outcome.fault, outcome.trial)
    return _of_reply(outcome.reply, outcome.trial) if outcome.reply else None


def _of_fault(fault: Fault, trial: Trial) -> Problem:
    vendor = trial.service.vendor
    if trial.model and fault.kind in (Kind.REJECTED, Kind.BAD_KEY) and NO_SUCH_MODEL.search(fault.message):
        return Problem("unknown_model", "unknown model", "check its name and your access")
    keys = " and ".join(needed_vars(vendor)) or "its credentials"
    host = urlsplit(trial.account.url()).hostname
    connection = ("no connection", f"check {host} and any proxy" if host else "check its entry in askbench.yaml")
    advice = {
        Kind.BAD_KEY: ("bad key", f"check {keys}"),
        Kind.NO_CREDIT: ("no credit", "top up the account, or raise its cap"),
        Kind.RETIRED: ("closed API", "use another preset"),
        Kind.RATE_LIMIT: ("rate limit", "wait, and pace a run with --rpm"),
        Kind.SERVER: ("server error", "try again later"),
        Kind.TIMEOUT: ("timeout", "try again, or raise --timeout"),
        Kind.UNREACHABLE: connection,
        Kind.CONNECTION: connection,
        Kind.REJECTED: ("request rejected", "check its settings and address" if host else connection[1]),
        Kind.JOB_FAILED: ("job failed", "try again later"),
        Kind.EXCEPTION: ("exception", "mend the code that raised it"),
        Kind.REFUSED: ("refused to answer", "try another model"),
        Kind.TRUNCATED: ("answer cut off", "allow it more tokens"),
        Kind.EMPTY: ("empty answer", REPORT),
    }
    if fault.kind is Kind.BAD_REPLY and vendor.own:
        cause, fix = "unreadable reply", "compare it with askbench.yaml"
    else:
        cause, fix = advice.get(fault.kind, ("unreadable reply", REPORT))
    needs_copy = fault.kind in (Kind.BAD_REPLY, Kind.EMPTY, Kind.REJECTED, Kind.EXCEPTION)
    return Problem(fault.kind.value, cause, fix, needs_copy=needs_copy)


def _of_reply(reply: Reply, trial: Trial) -> Problem | None:
    """A hollow reply fails a web search. An engine may choose not to search, and a private index may lack the topic."""
    if not trial.searches:
        return None
    if NO_OVERVIEW in reply.flags:
        return Problem(NO_OVERVIEW, "no overview", "Google shows none for some questions", fails=False)
    vendor = trial.service.vendor
    is_web_search = not reply.answer and not vendor.own and bool(trial.account.base_url)
    fails = is_web_search or (not reply.answer and bool(reply.sources))  # Sources alone are of no use without text.
    fix = REPORT if is_web_search else "if it should have some, see the saved copy"
    if not reply.sources:
        return Problem("no_sources", "no sources", fix, fails, needs_copy=True)
    has_text = any(source.text.strip() for source in reply.sources)
    if not has_text and not reply.answer:
        return Problem("no_text", "no text in any source", fix, fails, needs_copy=True)
    if reply.answer and (SOURCES_MISSING in reply.flags or not any(source.cited for source in reply.sources)):
        return Problem("no_citations", "citations missing", fix, fails=False, needs_copy=True)
    if not has_text:
        return Problem("no_text", "no text in any source", "some engines give only links", fails=False)
    return None
