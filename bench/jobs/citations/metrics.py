"""What became of each claim, worked out from the judge's checks and the stored pages, and the scores that follow."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from bench.jobs.citations.task import MOST_CLAIMS, MOST_PAGES, TASK
from bench.jobs.links import cited_addresses
from bench.records import SOURCES_MISSING, Json
from bench.render.metric import MEAN, Case, Fact, Metric, Remark, Tone
from bench.render.rows import Missing, Value
from bench.text.passages import spelled_out, why_no_evidence, without_orders

SUPPORTED, UNSUPPORTED, DEAD = "supported claim", "unsupported claim", "claim on a dead page"
UNREADABLE, OVER_LIMIT = "claim on an unreadable page", "claim over the limit"
# A claim has the first of these that any of its citations has.
TONES: dict[str, Tone] = {
    SUPPORTED: "good",
    UNREADABLE: "warning",
    OVER_LIMIT: "warning",
    UNSUPPORTED: "bad",
    DEAD: "bad",
}
UNKNOWN = (UNREADABLE, OVER_LIMIT)


class Citation(NamedTuple):
    page: str
    outcome: str
    evidence: str  # The quote, or why there is no support.


class Claim(NamedTuple):
    text: str
    outcome: str
    citations: Sequence[Citation]


def _claims(case: Case) -> list[Claim]:
    if not case.context.asks(TASK) or not (verdict := case.verdicts.get(TASK.name)) or case.answer.is_withheld:
        return []
    addresses = cited_addresses(case.answer)
    page_at = cache(lambda name: case.page(addresses[name]) if name in addresses else None)
    spelled = cache(lambda text: spelled_out(without_orders(text)))

    def citation(claim: str, name: str, check: Json) -> Citation:
        page = page_at(name)
        if page is None:
            return Citation(name, UNREADABLE, "the run folder holds no web page for it")
        if page.status != "ok":
            return Citation(name, DEAD if page.status == "dead" else UNREADABLE, page.reason)
        if check is None:
            return Citation(name, OVER_LIMIT, f"only {MOST_CLAIMS} claims and {MOST_PAGES} pages are checked")
        if page.truncated and check["support"] != "full":
            return Citation(name, UNREADABLE, "it is too long, and the part that was read does not say so")
        if check["support"] == "none":
            return Citation(name, UNSUPPORTED, "the page does not say so")
        if why := why_no_evidence(check["quote"], claim, spelled(page.text)):
            return Citation(name, UNSUPPORTED, why)
        if check["support"] == "partial":
            return Citation(name, UNSUPPORTED, f"only in part: “{check['quote']}”")
        return Citation(name, SUPPORTED, f"“{check['quote']}”")

    # Where the vendor withheld some citations, we cannot tell that a claim has none.
    uncited = UNREADABLE if SOURCES_MISSING in case.answer.flags else UNSUPPORTED
    claims = []
    for at, said in enumerate(verdict.details.get("claims", ())):
        citations = [citation(said["claim"], name, check) for name, check in said["pages"].items()]
        if at >= MOST_CLAIMS:  # Scoring only those that need no judge would count nothing but failures.
            claims.append(Claim(said["claim"], OVER_LIMIT, ()))
        else:
            outcome = min((each.outcome for each in citations), key=list(TONES).index, default=uncited)
            claims.append(Claim(said["claim"], outcome, citations))
    return claims


def _outcomes(case: Case) -> tuple[str, ...]:
    return tuple(claim.outcome for claim in case.once(_claims))


def _supported_share(outcomes: Sequence[str]) -> Value:
    known = [each for each in outcomes if each not in UNKNOWN]
    return known.count(SUPPORTED) / len(known) if known else Missing.UNKNOWN


def _precision(case: Case) -> Value:
    if not case.verdicts[TASK.name].details.get("tied"):
        return Missing.NOT_APPLICABLE
    return _supported_share([each.outcome for claim in case.once(_claims) for each in claim.citations])


def _checked_share(case: Case) -> Value:
    outcomes = _outcomes(case)
    return sum(each not in UNKNOWN for each in outcomes) / len(outcomes) if outcomes else Missing.UNKNOWN


CLAIMS_SUPPORTED = Metric(
    "claims_supported",
    "Claims supported",
    "Of an answer's claims that could be checked, the share that a page cited for them fully supports, with a quote "
    "that stands in the page. A claim with no citation, or only dead ones, is not supported.",
    "rate",
    MEAN,
    lambda case: _supported_share(_outcomes(case)),
    in_brief=True,
    task=TASK.name,
)
PRECISION = Metric(
    "citation_precision",
    "Citation precision",
    "Of an answer's pairs of a claim and a page cited for it, the share in which the page fully supports the claim. "
    "Dead pages count, and unreadable ones do not. It does not apply where no citation is tied to a claim.",
    "rate",
    MEAN,
    _precision,
    task=TASK.name,
)
CHECKED = Metric(
    "claims_checked",
    "Claims checked",
    "Of an answer's claims, the share that could be checked. The rest cite an unreadable page, or are over a limit.",
    "rate",
    MEAN,
    _checked_share,
    higher_is_better=None,
    task=TASK.name,
)
OUTCOMES = Fact("claim_outcomes", _outcomes, "label", tuple(TONES))


def remarks(case: Case) -> list[Remark]:
    """Claims and pages stay out of the label, which is the one part that an anonymised report keeps."""
    if case.context.asks(TASK) and (verdict := case.verdicts.get(TASK.name)) and verdict.error:
        return [Remark("citations ungraded", "warning", verdict.error.message)]
    claims = case.once(_claims)
    found = [Remark(each.outcome, TONES[each.outcome], each.text, _evidence(each)) for each in claims]
    causes = [one.evidence for each in claims for one in each.citations if one.outcome == UNREADABLE]
    if causes and all(each.outcome in UNKNOWN for each in claims):
        found.insert(0, Remark("support unknown", "warning", f"its pages could not be read ({causes[0]})"))
    return found


def _evidence(claim: Claim) -> list[str]:
    if claim.outcome == OVER_LIMIT and not claim.citations:
        return [f"Only the first {MOST_CLAIMS} claims are checked."]
    return [f"{each.page}: {each.evidence}" for each in claim.citations] or ["No citation was found for it."]
