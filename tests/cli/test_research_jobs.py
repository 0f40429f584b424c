"""A polled job is submitted once."""

import pytest

from tests.support.server import Response, Wire, eventually, example, in_turn

pytestmark = pytest.mark.heavy

RUN = "run q.csv --providers tavily_research_pro --out r"
PENDING = Response(example("tavily-research-pending"), 202)
COMPLETED = example("tavily-research-completed")


@pytest.fixture
def job(user, tavily):
    user.write("q.csv", "question,answer\nWhen did the Marlow Point lighthouse open?,1887\n")

    def set_polls(*polls, submit=None):
        poll, submit = in_turn(*polls), submit or Response(example("tavily-research-submitted"), 201)
        tavily.reply = lambda seen: submit if seen.method == "POST" else poll(seen)

    return set_polls


def submits(server):
    return sum(seen.method == "POST" for seen in server.seen)


def test_a_job_is_polled_to_its_end_and_then_replayed(user, tavily, job):
    job(PENDING, {**COMPLETED, "usage": {"credits": 50}})
    user(RUN)
    [answer] = user.answers()
    assert answer["answer"].startswith("The Marlow Point lighthouse opened") and len(answer["sources"]) == 2
    assert answer["latency_ms"] >= 500 and answer["reported_latency_ms"] == 104_500 and answer["cost_usd"] == 0.4
    user("run q.csv --providers tavily_research_pro --out again")
    assert len(tavily.seen) == 3 and user.answers("again") == [{**answer, "cached": True}]


def test_a_cost_that_is_not_reported_is_unknown(user, job):
    job(COMPLETED)
    assert "1 of unknown price" in user(RUN).err
    assert user.summary().value("cost_per_1000_usd") is None
    assert "incomplete: 1 of unknown price" in user.read("r/report.md")


def test_a_killed_run_collects_its_job_and_does_not_guess_its_latency(user, tavily, job):
    job(PENDING)
    running = user.start(RUN)
    eventually(lambda: len(tavily.seen) >= 2)
    running.kill()
    job(COMPLETED)
    user(RUN, "--max-calls", 0)
    assert submits(tavily) == 1 and user.summary().counts() == (1, 1, 0, 0)
    assert user.answers()[0]["latency_ms"] is None


def test_a_job_that_outlasts_the_timeout_is_collected_later(user, tavily, job):
    job(PENDING)
    assert "resume to collect it" in user(RUN, "--timeout", 0.6, code=1).err
    job(COMPLETED)
    user(RUN)
    assert submits(tavily) == 1


@pytest.mark.parametrize("end", [example("tavily-research-failed"), Response({}, 404)])
def test_a_job_that_the_vendor_gave_up_is_submitted_again_on_resume(user, tavily, job, end):
    job(end)
    user(RUN, code=1)
    assert user.answers()[0]["cost_usd"] is None
    job(COMPLETED)
    user(RUN)
    assert submits(tavily) == 2


@pytest.mark.parametrize("lost", [Wire(), Response(b"", 504)])
def test_a_submit_whose_reply_was_lost_is_not_sent_again(user, tavily, job, lost):
    job(COMPLETED, submit=lost)
    assert "may have started it" in user(RUN, code=1).err
    assert submits(tavily) == 1


def test_an_empty_answer_was_billed_and_is_final_unless_errors_are_retried(user, tavily, job):
    job({**COMPLETED, "content": " "})
    user(RUN, code=1)
    job(COMPLETED)
    user(RUN, code=1)
    user("run q.csv --providers tavily_research_pro --out again", code=1)
    assert submits(tavily) == 1 and user.answers("again")[0]["error"]["kind"] == "empty"
    user(RUN, "--retry-errors")
    assert submits(tavily) == 2 and user.summary().counts() == (1, 1, 0, 0)


def test_thinking_is_no_part_of_an_answer(user, job):
    job({**COMPLETED, "content": "<think>1887?</think>1901"})
    user(RUN)
    assert user.answers()[0]["answer"] == "1901"


def test_a_job_that_is_paid_for_is_collected_whatever_the_limit(user, tavily, job):
    job(PENDING)
    user(RUN, "--timeout", 0.1, code=1)
    job(COMPLETED)
    user(RUN, "--max-cost", 0.01)
    assert submits(tavily) == 1 and user.summary().counts() == (1, 1, 0, 0)
