"""A run among failing vendors, killed again and again, must end as a clean one does and pay for nothing twice.

    python -m tests.perf.faults [--seeds 3] [--questions 150] [--kills 15]

The seed fixes the fate of each attempt at each call, and after how many requests each kill comes.
"""

import argparse
import json
import random
import tempfile
import threading
import time
from collections import Counter
from contextlib import closing
from pathlib import Path

from tests.support import world
from tests.support.rivals import Rivals
from tests.support.server import Response, Wire
from tests.support.user import User

CONCURRENCY = 6
RUN = f"run towns.csv --providers tavily_basic --out r --timeout 0.7 --concurrency {CONCURRENCY} --max-calls 9999"
STAGES = ("search", "read", "judge")
FAULTS = ("429", "500", "503", "reset", "stall", "trickle", "cut", "not json", "wrong shape")
FAULT_RATE = 0.3
# What tells when a record was made, and which run paid for it.
CIRCUMSTANCES = {"call_id", "asked_at", "judged_at", "latency_ms", "cached", "reader_cached"}

search = world.right_on(range(0, 10**6, 3))


class Vendors:
    """A provider, a reader and a judge that fail by lot, and note each reply that they had to give twice."""

    def __init__(self, user, seed):
        self._seed = seed
        self._attempts = Counter()
        self._lock = threading.Lock()
        self._server = user.vendor("tavily", lambda seen: self._reply("search", seen.body["query"], search(seen)))
        user.vendor("openai", self._model)
        self.requests = 0
        self.faults = Counter()
        self.served = Counter()  # Good replies, by stage and question.
        self.arrived = set()  # The calls whose replies are known to have been received.
        self.paid_twice = []

    def _model(self, seen):
        return self._reply("judge" if world.is_judging(seen) else "read", world.prompt_of(seen), world.model(seen))

    def _reply(self, stage, text, good):
        number = world.number_in(text)
        call = stage, number
        with self._lock:
            self.requests += 1
            self._attempts[call] += 1
            if call in self.arrived:
                self.paid_twice.append(call)
            self.arrived.update((earlier, number) for earlier in STAGES[: STAGES.index(stage)])
            draw = random.Random(f"{self._seed} {call} {self._attempts[call]}")
            if draw.random() >= FAULT_RATE:
                self.served[call] += 1
                return good
            self.faults[fault := draw.choice(FAULTS)] += 1
        return self._spoiled(fault, json.dumps(good).encode())

    def _spoiled(self, fault, body):
        head = f"HTTP/1.1 200 OK\r\nContent-Length: {len(body)}\r\n\r\n".encode()
        match fault:
            case "429" | "500" | "503":
                return Response({"error": {"message": "Not now."}}, int(fault), {"Retry-After": "0"})
            case "reset":
                return Wire()
            case "stall":
                return self._server.stall()
            case "trickle":
                return Wire(self._trickled(head, body))
            case "cut":
                return Wire([head, body[: len(body) // 2]])
            case "not json":
                return Response(b"<html>Back soon</html>")
            case _:
                return {"results": [7], "choices": [{"message": None}]}

    def _trickled(self, head, body):
        yield head
        for at in range(len(body) - 1):
            if self._server.closing.wait(0.1):
                return
            yield body[at : at + 1]


def outcome(user):
    """The records that count and the results, less what depends on the clock."""

    def last_lines(name, ignored):
        lines = user.lines(f"r/{name}.jsonl")
        return {(name, line["question_id"]): {key: line[key] for key in line.keys() - ignored} for line in lines}

    results = {(each["provider"], each["slice"], each["metric"]): each for each in user.summary()["results"]}
    untimed = {key: result for key, result in results.items() if "latency" not in result["metric"]}
    # A judge is asked again at once after an unreadable reply, and its verdict bears the cost of both.
    return last_lines("answers", CIRCUMSTANCES) | last_lines("verdicts", CIRCUMSTANCES | {"cost_usd"}) | untimed


def clean_outcome(home, questions):
    home.mkdir()
    with closing(User(home)) as user:
        user.towns(questions)
        user.vendor("tavily", search)
        user.vendor("openai", world.model)
        user(RUN, "--timeout", 60)
        return outcome(user)


def kill_soon(user, vendors, draw, most_requests):
    """Kill a run in the thick of its work, or wherever it is when requests stop coming."""
    goal, deadline = vendors.requests + draw.randint(1, most_requests), time.monotonic() + 2
    running = user.start(RUN)
    while vendors.requests < goal and time.monotonic() < deadline:
        time.sleep(0.001)
    time.sleep(draw.uniform(0, 0.02))
    running.kill()


def judged(user):
    return {int(line["question_id"][1:]) for line in user.lines("r/verdicts.jsonl") if not line["error"]}


def ordeal(folder, seed, questions, kills):
    """Raises AssertionError for a broken promise, and otherwise says what the run went through."""
    expected, draw = clean_outcome(folder / "clean", questions), random.Random(seed)
    (folder / "faulty").mkdir()
    with closing(User(folder / "faulty")) as user:
        user.towns(questions)
        vendors = Vendors(user, seed)
        for _ in range(kills):
            kill_soon(user, vendors, draw, 5 * questions // kills)
            vendors.arrived.update(("judge", number) for number in judged(user))
        restarts = 0
        while len(judged(user)) < questions:  # A reply of the wrong shape is asked for again only by the next run.
            restarts += 1
            assert restarts < 20, "the run never finished"
            result = user.start(RUN).wait(timeout=600)
            assert result.code in (0, 1), result.err
            vendors.arrived.update(("judge", number) for number in judged(user))
        repeated = sum(vendors.served.values()) - len(STAGES) * questions
        assert not vendors.paid_twice, f"asked again after the reply had arrived: {vendors.paid_twice}"
        assert repeated <= kills * 2 * CONCURRENCY, "more was repeated than the provider and judge had in flight"
        found = outcome(user)
        for key in found | expected:
            assert found.get(key) == expected.get(key), f"{found.get(key)}\nis not the clean run's\n{expected.get(key)}"
    return (
        f"seed {seed}: {vendors.requests} requests, {vendors.faults.total()} faults of {len(vendors.faults)} kinds, "
        f"{kills} kills, {restarts} more runs, {repeated} calls in flight repeated; the results are the clean run's"
    )


def settling_ordeal(folder, seed, kills):
    """A run with --until-settled must come to a clean run's decision, and buy no more than it."""
    draw, attempts, served = random.Random(seed), Counter(), Counter()
    with closing(User(folder)) as user:
        user.towns(400)
        rivals = Rivals(user, {"good": 0.9, "fair": 0.78, "poor": 0.6})
        run = f"{rivals.run} --until-settled --retries 20 --concurrency {CONCURRENCY} --seed {seed}"
        user(run, "--out", "clean")
        needed, expected = rivals.calls, user.summary("clean")["settled"]

        def reply(seen):
            attempts[call := (seen.path[1:], seen.body["q"])] += 1
            if random.Random(f"{seed} {call} {attempts[call]}").random() < FAULT_RATE:
                return Response({"error": "Not now."}, draw.choice((500, 503)), {"Retry-After": "0"})
            served[call] += 1
            return rivals.reply(seen)

        rivals.server.reply, user.env["ASKBENCH_CACHE_DIR"] = reply, str(folder / "empty")
        for _ in range(kills):
            goal, deadline = served.total() + draw.randint(1, needed.total() // kills), time.monotonic() + 10
            running = user.start(run, "--out", "r")
            while served.total() < goal and time.monotonic() < deadline:
                time.sleep(0.001)
            running.kill()
        user(run, "--out", "r")
        assert user.summary()["settled"] == expected and served.keys() == needed.keys()
        repeated = served.total() - needed.total()
        assert repeated <= kills * 3 * CONCURRENCY, "more was repeated than the providers had in flight"
    return f"seed {seed}, settling: {kills} kills, {repeated} calls in flight repeated; the decision is the clean run's"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    for option, default in {"--seeds": 3, "--questions": 150, "--kills": 15}.items():
        parser.add_argument(option, type=int, default=default)
    args = parser.parse_args()
    for seed in range(args.seeds):
        with tempfile.TemporaryDirectory() as folder:
            print(ordeal(Path(folder), seed, args.questions, args.kills), flush=True)
        with tempfile.TemporaryDirectory() as folder:
            print(settling_ordeal(Path(folder), seed, args.kills), flush=True)


if __name__ == "__main__":
    main()
