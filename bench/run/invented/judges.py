"""Stand-ins for the judge and the web in the invented example. They know the world, and so need no model."""

from collections.abc import Iterator
from itertools import product

from bench.records import FetchedPage
from bench.run.invented.world import HOME_PAGES, OLD_NEWS, OLD_PRICE, PAGES, RIVALS, ROUNDUP, US
from bench.tasks import Judge, JudgeInput, Judgement

NAME = "invented:judge"


def brands(item: JudgeInput, judge: Judge) -> Judgement:
    text = item.answer.answer
    names = sorted((each.name for each in (US, *RIVALS) if each.name in text), key=text.index)
    is_ranked = "\n1. " in text
    return Judgement(details={"brands": names, "recommended": names[0] if is_ranked else ""}, value=len(names))


def facts(item: JudgeInput, judge: Judge) -> Judgement:
    price = item.set.settings["brand"]["facts"][0]
    sentences = (each for line in item.answer.answer.splitlines() for each in line.split(". The catch"))
    quotes = [_about_the_price(each) for each in sentences if f"${OLD_PRICE} a month" in each]
    return Judgement(details={"contradictions": [{"fact": price, "quote": each} for each in quotes]}, value=len(quotes))


def pages() -> Iterator[FetchedPage]:
    """Give every page that the engines can cite. Two leave us out, and one of ours is gone."""
    everyone, rivals = (", ".join(each.name for each in own) for own in ((US, *RIVALS), RIVALS[:3]))
    for page in (OLD_NEWS, ROUNDUP, *PAGES):
        yield FetchedPage(
            url=page.url, status="ok", title=page.title, text=rivals if page in (ROUNDUP, PAGES[-1]) else everyone
        )
    for company, part in product((US, *RIVALS), dict.fromkeys(HOME_PAGES)):
        url, is_gone = f"https://{company.site}/{part}", (company, part) == (US, HOME_PAGES[-1])
        yield (
            FetchedPage(url=url, status="dead", reason="HTTP 404")
            if is_gone
            else FetchedPage(url=url, status="ok", text=company.name)
        )


def _about_the_price(passage: str) -> str:
    price = f"${OLD_PRICE} a month"
    return passage[max(0, passage.find(US.name)) : passage.index(price) + len(price)]
