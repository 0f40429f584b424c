"""What relevance costs beside --quality, with a judge that bills four characters as a token."""

import json

import pytest

from tests.cli.test_relevance import results_in
from tests.support import world

pytestmark = pytest.mark.heavy


def test_it_costs_under_a_fifth_of_quality(user):
    user.write("q.csv", "question\nHow are towns given their codes?\n")
    user.vendor("tavily", world.hits(*(f"Town {n} has a code. " * 75 for n in range(10))))

    def judge(seen):
        prompt = world.prompt_of(seen)
        said = json.dumps({"grades": [{"label": label, "grade": 2} for label, _ in results_in(seen)]})
        return world.completion(said, prompt_tokens=len(prompt) // 4, completion_tokens=80)

    server = user.vendor("openai", judge)
    user("run q.csv --providers tavily_basic --reader extract --task relevance --out r")
    [relevance] = map(world.prompt_of, server.seen)
    user.start("grade r --quality grounding,judges").wait()
    quality = set(map(world.prompt_of, server.seen[1:]))  # Its replies do not parse, so each prompt is sent twice.
    print(len(relevance), len(quality), sum(map(len, quality)))
    assert len(relevance) < sum(map(len, quality)) / 5
