"""The judge task `citations`: split an answer into claims, and check them against each page that is cited for them."""

from functools import partial

from bench.jobs.links import cited_addresses
from bench.records import NOT_APPLICABLE, Answer, Json
from bench.run.transport.faults import BadReply
from bench.tasks import TEXT, Judge, JudgeInput, Judgement, JudgeReply, JudgeTask, list_of, strict_object
from bench.text.links import cited_urls, page_of
from bench.text.passages import chosen_for, without_orders
from bench.text.quotes import is_passage_of, tied_to

MOST_CLAIMS, MOST_PAGES, MOST_PAGE_CHARS = 30, 15, 20_000
SECOND_PROMPT = "\n=== Then, for each cited page ===\n\n"  # One file holds both, so that a run folder stores both.
SUPPORT = ("full", "partial", "none")
CLAIMS = strict_object(claims=list_of(strict_object(claim=TEXT, passage=TEXT)))
CHECKS = strict_object(
    checks=list_of(strict_object(claim={"type": "integer"}, quote=TEXT, support={**TEXT, "enum": list(SUPPORT)}))
)


def _cited(answer: Answer) -> list[str]:
    """All that an answer cites, including what is no web page and so cannot be read."""
    return list(dict.fromkeys(map(page_of, filter(None, cited_urls(answer)))))


def _inputs(item: JudgeInput) -> dict[str, str]:
    answer = item.answer
    return {
        "question": item.question.text,
        "answer": answer.answer,
        "cited": "\n".join(_cited(answer)),
        "numbered": "\n".join(source.url for source in answer.sources),
    }


def _entries(reply: JudgeReply, name: str) -> list[dict[str, Json]]:
    found = reply.json.get(name)
    if not isinstance(found, list) or not all(isinstance(each, dict) for each in found):
        raise BadReply(f"the judge's reply holds no list of {name}: {reply[:200]!r}")
    return found


def _parse_claims(answer: str, reply: JudgeReply) -> list[dict[str, Json]]:
    """A claim whose passage is not in the answer is the judge's own, and is dropped."""
    said = _entries(reply, "claims")
    found: dict[str, str] = {}
    for each in said:
        claim, passage = each.get("claim"), each.get("passage")
        if isinstance(claim, str) and claim.strip() and isinstance(passage, str) and is_passage_of(passage, answer):
            found.setdefault(" ".join(claim.split()), passage)
    if said and not found:
        raise BadReply(f"the judge's reply holds no claim with a passage of the answer: {reply[:200]!r}")
    return [{"claim": claim, "passage": passage} for claim, passage in found.items()]


def _parse_checks(count: int, reply: JudgeReply) -> list[dict[str, str]]:
    by_number = {str(each.get("claim")).strip(" .#"): each for each in _entries(reply, "checks")}
    checks = []
    for number in range(1, count + 1):
        said = by_number.get(str(number), {})
        support, quote = str(said.get("support")).strip().lower(), said.get("quote") or ""
        if support not in SUPPORT or not isinstance(quote, str):
            raise BadReply(f"the judge's reply holds no verdict on claim {number}: {reply[:200]!r}")
        checks.append({"support": support, "quote": quote})
    return checks


def _steps(item: JudgeInput, judge: Judge) -> Judgement:
    """In the verdict each claim has its pages, each with the judge's check, or None where there was none."""
    answer = item.answer
    splitting, _, checking = judge.prompt.partition(SECOND_PROMPT)
    pages = judge.pages(list(cited_addresses(answer).values()))
    claims = judge.ask(splitting, _inputs(item), partial(_parse_claims, answer.answer), CLAIMS)
    if not claims:
        return Judgement(NOT_APPLICABLE)

    cited = _cited(answer)
    ties = [[name for name in map(page_of, tied_to(each["passage"], answer)) if name in cited] for each in claims]
    for claim, own in zip(claims, ties, strict=True):
        claim["pages"] = dict.fromkeys(own if any(ties) else cited)

    readable = {page_of(page.url): page.text for page in pages if page.status == "ok"}
    by_page = {name: [each for each in claims[:MOST_CLAIMS] if name in each["pages"]] for name in readable}
    for name in [name for name in by_page if by_page[name]][:MOST_PAGES]:
        texts = [each["claim"] for each in by_page[name]]
        values = {
            "claims": "\n".join(f"{number}. {text}" for number, text in enumerate(texts, 1)),
            "page": chosen_for(texts, without_orders(readable[name]), MOST_PAGE_CHARS),
        }
        checks = judge.ask(checking, values, partial(_parse_checks, len(texts)), CHECKS)
        for claim, check in zip(by_page[name], checks, strict=True):
            claim["pages"][name] = check
    return Judgement("checked", details={"claims": claims, "tied": any(ties)})


def _most_calls(answer: Answer | None) -> int:
    return 1 + (min(len(cited_addresses(answer)), MOST_PAGES) if answer else MOST_PAGES)


TASK = JudgeTask(
    name="citations",
    groups=("citations",),  # `links` is in this group too.
    inputs=_inputs,
    steps=_steps,
    most_calls=_most_calls,
    fetches_pages=True,
    sees_sources=True,
    labelled_with="review",
)
