import re
from datetime import date

import pytest

from bench.api.demo import last_mondays
from bench.run.invented.wording import Draft
from bench.run.invented.world import ENGINES, RIVALS, US, dice


@pytest.mark.parametrize(
    ("today", "first", "last"),
    [("2026-03-02", "2026-01-12", "2026-03-02"), ("2026-03-01", "2026-01-05", "2026-02-23")],
)
def test_the_weeks_are_the_last_eight_mondays(today, first, last):
    days = last_mondays(date.fromisoformat(today))
    assert (len(set(days)), str(days[0]), str(days[-1])) == (8, first, last)


@pytest.mark.parametrize("question", ["best invoice software", "how much does Acme Invoices cost?"])
def test_an_answer_names_its_brands_and_its_markers_lead_to_just_the_cited_sources(question):
    named = [US, *RIVALS]
    for number, engine in enumerate(ENGINES * 10):
        reply = Draft(engine, dice(number), linked=RIVALS[:1]).reply(question, named)
        cited = {place for place, source in enumerate(reply.sources, 1) if source.cited}
        assert set(map(int, re.findall(r"\[(\d+)\]", reply.answer))) == cited
        assert all(company.name in reply.answer for company in named)
        assert all(re.match(r"https://[\w.]+\.example/", source.url) for source in reply.sources)
