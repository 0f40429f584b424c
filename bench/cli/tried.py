"""The results of `providers --try` as lines for an 80-column terminal."""

import textwrap
from collections.abc import Iterator, Mapping, Sequence

from bench.records import Json
from bench.render.report.wording import counted, dollars

WIDTH, INDENT = 80, " " * 5
WIDEST_ALIGNED = 21  # A longer name pushes its own figures to the right, and not everyone's.


def tried_lines(results: Sequence[Mapping[str, Json]]) -> Iterator[str]:
    labels = [each["name"] if each["role"] == "provider" else f"{each['role']} {each['name']}" for each in results]
    width = max((len(label) for label in labels if len(label) <= WIDEST_ALIGNED), default=0)
    for label, result in zip(labels, results, strict=True):
        problem = result["problem"]
        advice = f"{problem['cause']}: {problem['fix']}" if problem else ""
        if result["ok"]:
            yield f"{'warn' if problem else 'ok':<5}{label:<{width}}  {_figures(result)}"
        else:
            yield f"FAIL {label:<{width}}  {advice}"
        detail = advice if result["ok"] else problem["message"]
        yield from textwrap.wrap(detail, WIDTH, initial_indent=INDENT, subsequent_indent=INDENT, max_lines=4)
        if result["saved"]:
            yield f"{INDENT}Saved: {result['saved']}"
    costs = [each["cost_usd"] for each in results]
    unpriced = sum(each["ok"] and each["cost_usd"] is None for each in results)
    unknown = f", and {counted(unpriced, 'call')} of unknown price" if unpriced else ""
    passed = sum(each["ok"] for each in results)
    warned = sum(each["ok"] and bool(each["problem"]) for each in results)
    caveat = f", {warned} with a warning" if warned else ""
    yield f"{passed} of {len(results)} passed{caveat}. Spent {dollars(sum(filter(None, costs)))}{unknown}."
    if maybe_billed := costs.count(None) - unpriced:
        yield f"{counted(maybe_billed, 'failed call')} may have been billed as well."


def _figures(result: Mapping[str, Json]) -> str:
    sources, cited, latency, usd = (result[name] for name in ("sources", "citations", "latency_ms", "cost_usd"))
    parts = [
        "" if sources is None else counted(sources, "source"),
        counted(result["answer_chars"] or result["source_chars"] or 0, "char"),
        "" if cited is None else f"{cited} cited",
        "" if latency is None else f"{latency / 1000:.1f} s",
        "cost unknown" if usd is None else dollars(usd) if usd else "free",
    ]
    return ", ".join(filter(None, parts))
