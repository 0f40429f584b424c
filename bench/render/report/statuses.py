"""Why a period does not count, in words: for the page, the terminal and the alerts."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

from bench.files.text import excerpt
from bench.records import NO_OVERVIEW
from bench.render.metric import Metric
from bench.render.periods import Measurement
from bench.render.report.wording import counted, listed
from bench.render.rows import Missing, Row
from bench.render.study import ScoredSet

MESSAGE_CHARS = 140


def reason(scored: ScoredSet, measurement: Measurement) -> str:
    match measurement.status:
        case "failed":
            return cause(scored, measurement.rows)
        case "partial":
            text = f"{measurement.usable:,} of {counted(measurement.planned, 'planned answer')} can be used"
            return f"{text}; {cause(scored, measurement.rows)}" if measurement.mostly_failed else text
        case "replayed":
            return "most of its answers are an earlier period's, from the cache"
        case "trial":
            return "a dry run or a noise check"
        case "narrow":
            return f"a sample of only {counted(len(measurement.questions), 'question')}"
    return "it comes after the chosen standing"


def missing_shards(measurement: Measurement) -> str:
    """Name the shards that a period lacks, as the end of a sentence."""
    present = {context.plan.shard for context in measurement.contexts}
    count = max(of for _, of in present)
    missing = [f"{number}/{count}" for number in range(1, count + 1) if (number, count) not in present]
    return f", as shard {listed(missing)} is not among this period's folders" if missing else ""


def left_out(scored: ScoredSet, *, newer: bool, but: Sequence[Measurement] = ()) -> Iterator[str]:
    """Name the periods that are in no standing and no trend: those newer than the standing, or those older."""
    place = scored.all_periods.index
    found = (
        (provider, each)
        for provider, own in scored.measurements.items()
        for each in own
        if all(each is not kept for kept in (*scored.history[provider], *but))
        and (place(each.period) > place(scored.standings[provider].period)) == newer
    )
    for providers, period, what in described(scored, found):
        yield f"{period} is left out for {providers}: {what}."


def described(scored: ScoredSet, measured: Iterable[tuple[str, Measurement]]) -> Iterator[tuple[str, str, str]]:
    """Give providers, period and status with its reason, saying once what holds for several providers."""
    providers = defaultdict(list)
    for provider, each in sorted(measured, key=lambda pair: scored.all_periods.index(pair[1].period)):
        why = reason(scored, each) + (missing_shards(each) if each.unasked else "")
        providers[each.period, why if each.status == "complete" else f"{each.status} ({why})"].append(provider)
    for (period, what), names in providers.items():
        yield listed(names, len(names)), period, what


def cause(scored: ScoredSet, rows: Sequence[Row]) -> str:
    """Name the kinds of error among these answers, with the vendor's own message for the commonest."""
    kinds = Counter(kind for row in rows for kind in row.facts.get("error", ()))
    if not kinds:
        return "no answer was graded" if rows else "nothing was asked"
    kind = max(sorted(kinds), key=kinds.__getitem__)
    row = next(row for row in rows if kind in row.facts.get("error", ()))
    said = f": {text}" if (text := message(scored, row)) else " error"
    others = (
        listed([f"{count:,} {name}" for name, count in kinds.most_common() if name != kind], 3)
        if kinds.keys() - {kind}
        else ""
    )
    named = f"{others} and {kinds[kind]:,} {kind}" if others else kind
    return f"{'' if row.failed else 'reader, '}{named.replace('_', ' ')}{said}"


def message(scored: ScoredSet, row: Row) -> str:
    error = scored.evidence(row).answer.error  # A redacted answer has none.
    return excerpt(error.message, MESSAGE_CHARS) if error else ""


def why_no_score(scored: ScoredSet, rows: Sequence[Row], metric: Metric) -> str:
    """Say why none of these answers has a value, going by the commonest reason."""
    if not rows:
        return "it was not asked these questions"
    [(why, _)] = Counter(row.values[metric.name] for row in rows).most_common(1)
    alike = [row for row in rows if row.values[metric.name] is why]
    if "error" in alike[0].facts or not isinstance(why, Missing):
        return cause(scored, alike)
    if NO_OVERVIEW in alike[0].facts.get("flags", ()):
        return "it showed no overview"
    reasons = {
        Missing.UNGRADED: "its answers are not graded",
        Missing.UNKNOWN: "its replies do not tell",
        Missing.NOT_APPLICABLE: "this does not apply to its answers",
    }
    remarks = scored.evidence(alike[0]).remarks
    said = next((remark.reason for remark in remarks if why.value in remark.label and remark.reason), "")
    if said and why is Missing.UNKNOWN:
        return excerpt(said, MESSAGE_CHARS)
    return reasons.get(why, "its calls failed") + (f": {excerpt(said, MESSAGE_CHARS)}" if said else "")
