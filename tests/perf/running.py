"""The runner against vendors on loopback that each take 200 ms.

python -m tests.perf.running
"""

import json
import statistics
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

from tests.perf.measure import ASKBENCH, measure
from tests.support import world
from tests.support.server import example
from tests.support.user import User

DELAY = 0.2
ENGINES = {"openai": "openai-ok", "gemini": "gemini-ok", "perplexity": "perplexity-ok", "anthropic": "anthropic-ok"}
VARS = ("brand=Acme", "domain=acme.example", "category=invoice software", "audience=small firms")


def delayed(reply):
    def answer(seen):
        ready = reply(seen)
        time.sleep(max(0, seen.at + DELAY - time.monotonic()))
        return ready

    return answer


def ten_results(seen):
    return world.hits(*["Some other page. " * 30] * 9, world.right(seen)["results"][0]["content"])


def accuracy(user):
    servers = [user.vendor("tavily", delayed(ten_results)), user.vendor("openai", delayed(world.model))]
    user.towns(1000)
    command = [ASKBENCH, "run", "towns.csv", "--providers", "tavily_basic", "--concurrency", 64, "--max-calls", 1000]
    first = measure(*command, "--out", "first", env=user.env, cwd=user.home)
    again = measure(*command, "--out", "again", env=user.env, cwd=user.home)
    calls = defaultdict(list)
    for server in servers:
        for seen in server.seen:
            calls[world.number_in(json.dumps(seen.body))].append([server.url + seen.path, seen.body])
    assert [len(each) for each in calls.values()] == [3] * 1000, "the second run was not all from the cache"
    user.write("calls.json", json.dumps(list(calls.values())))
    bare = measure(
        sys.executable, Path(__file__).with_name("bare_pool.py"), "calls.json", 64, env=user.env, cwd=user.home
    )
    p50 = statistics.median(answer["latency_ms"] for answer in user.answers("first"))
    print(f"{'a bare pool that makes the same calls':45}{bare}")
    print(
        f"{'1,000 questions, searched, read and judged':45}{first}  ratio {first.seconds / bare.seconds:.2f} (aim: 1.2)"
    )
    print(f"{'the same from the cache':45}{again}  ratio {again.seconds / bare.seconds:.2f} (aim: 0.3)")
    print(f"{'reported p50 latency':45}{p50:6.1f} ms, {p50 / (DELAY * 1000) - 1:+.1%} from the truth (aim: 1.5%)")


def visibility(user):
    servers = [user.vendor(vendor, delayed(lambda seen, name=name: example(name))) for vendor, name in ENGINES.items()]
    given = [word for each in VARS for word in ("--set", each)]
    cost = measure(ASKBENCH, "run", "visibility", *given, env=user.env, cwd=user.home)
    print(f"{'the visibility template':45}{cost} {sum(len(server.seen) for server in servers):6,} requests")


def start_up(user):
    print(f"{'askbench --help, the median of 9':45}{sorted(measure(ASKBENCH, '--help') for _ in range(9))[4]}")


def main():
    for work in (accuracy, visibility, start_up):
        with tempfile.TemporaryDirectory() as home:
            user = User(Path(home))
            work(user)
            user.close()


if __name__ == "__main__":
    main()
