"""The text of a drafted visibility.yaml. Every value goes through PyYAML, so none can add a key or break a line."""

import re
from collections.abc import Sequence
from textwrap import shorten
from urllib.parse import unquote, urlsplit

from bench.jobs.visibility.drafting.profile import Profile
from bench.jobs.visibility.drafting.questions import BRANDED, UNBRANDED
from bench.jobs.visibility.drafting.replies import plain
from bench.records import Json, Question, digest
from bench.run.website import Website
from bench.text.brands import Competitor
from bench.text.terms import Term

TASKS = ["brands", "facts", "links", "stance"]
LONGEST_NAME = 60

OURS = """\
# An answer cites you when it links to one of these. A domain takes in its subdomains.
# On a site that you share with others, give your path: code.example/acme"""
BRAND_TERMS = """\
# An answer mentions you when one of these stands in it as a word. Add short forms and product names.
# With "match_case: true" a name counts only with its capitals, which suits one that is also an everyday word."""
COMPETITORS = """\
# Rivals get the same rates as you do. Check each name and domain, delete the wrong ones and add your own, like this:
# - name: Ledgerly
#   domains: [ledgerly.example]"""
FACTS = """\
# What is true of you. An answer that contradicts a fact is reported as a wrong claim.
# A draft does not count until you have checked it and changed its "confirmed: false" to "confirmed: true".
# A fact of your own counts at once. Write it on a line of its own, like this:
# - There is a free plan."""
TASKS_NOTE = """\
# What is looked into besides mentions and citations: every brand named (brands), wrong claims (facts),
# the cited pages (links), and how you are spoken of (stance). A model is paid for all but links."""
GROUPS = """\
# The questions, by what the buyer wants. Those under "brand" and "trust" name you, and show what is said of you.
# The others name nobody, and show whether you come up unprompted. Delete any that your buyers would not ask.
# Do that before the first run: a reworded question is a new one, and a trend rests on those that stay the same."""


def set_name(address: str) -> str:
    """Name the set after the whole address, so that two clients on one host have different names."""
    parts = urlsplit(address)
    typed = unquote(f"{parts.netloc.lower().removeprefix('www.')}{parts.path}?{parts.query}")
    name = re.sub(r"[^\w.]+", "-", typed).strip("-.")
    return name if len(name) <= LONGEST_NAME else f"{name[: LONGEST_NAME - 9]}-{digest(name)[:8]}"


def drafted(site: Website, profile: Profile, questions: Sequence[Question], writer: str) -> str:
    about = (
        f"The questions are model-written, by {plain(writer)}, and are not taken from real searches. "
        "Those that name no brand were written from the category and the audience alone."
    )
    intents = [*UNBRANDED.intents, *BRANDED.intents]
    groups = {intent: [each.text for each in questions if each.group == intent] for intent in intents}
    market = {"category": profile.category, "audience": profile.audience}
    return _joined(
        _part(
            "# A model drafted this file from your site. Read it through and correct it: any text editor will do.",
            name=set_name(site.address),
            about=about,
            language=profile.language,
        ),
        _part(
            "# What the questions were written from. Changing these does not rewrite them.",
            vars={name: value for name, value in market.items() if value},
        ),
        _part(OURS, ours=list(profile.brand.ours)),
        _part(BRAND_TERMS, brand_terms=[_term(term) for term in profile.brand.brand_terms]),
        _part(COMPETITORS, competitors=[_competitor(rival) for rival in profile.brand.competitors]),
        _part(FACTS, facts=[{**fact._asdict(), "confirmed": False} for fact in profile.facts]),
        _part(TASKS_NOTE, tasks=TASKS),
        _part(GROUPS, groups={intent: texts for intent, texts in groups.items() if texts}),
    )


def unfinished(site: Website, profile: Profile, template: Json) -> str:
    """Fill the bundled template with what the pages give. Its example vars stop a run until they are replaced."""
    description = plain(shorten(site.description, 300, placeholder=" ..."))
    hint = f"\n# The site says of itself: {description}" if description else ""
    examples = {name: template["vars"][name] for name in ("brand", "category", "audience")}
    [term] = profile.brand.brand_terms
    return _joined(
        _part(
            "# Check the brand under vars, and fill in the category and the audience. Nothing is asked until you do.",
            name=set_name(site.address),
            about=template["about"],
            language=profile.language,
        ),
        _part(
            "# category: what a buyer is shopping for, such as invoice software\n"
            f"# audience: those buyers, in the plural, such as small accounting firms{hint}",
            vars={**examples, "brand": profile.name or examples["brand"]},
        ),
        _part(OURS, ours=list(profile.brand.ours)),
        _part(BRAND_TERMS, brand_terms=[_term(Term("{brand}", term.match_case))]),
        _part(COMPETITORS, competitors=[]),
        _part(FACTS, facts=[]),
        _part(f"{TASKS_NOTE}\n# Once you have a model's key, add the others to this list.", tasks=["links"]),
        _part(GROUPS, groups=template["groups"]),
    )


def _term(term: Term) -> Json:
    return {"term": term.term, "match_case": True} if term.match_case else term.term


def _competitor(rival: Competitor) -> Json:
    terms = [_term(term) for term in rival.terms if term.match_case]
    keys = {"name": rival.name, "terms": terms, "domains": list(rival.domains)}
    return {key: value for key, value in keys.items() if value}


def _part(comment: str, **values: Json) -> str:
    """An empty value leaves its key bare, so that items can be typed under it."""
    import yaml

    dumped = (
        yaml.safe_dump({key: value}, allow_unicode=True, sort_keys=False, width=10_000) if value else f"{key}:\n"
        for key, value in values.items()
    )
    return f"{comment}\n{''.join(dumped)}"


def _joined(*parts: str) -> str:
    return "\n".join(parts)
