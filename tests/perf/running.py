"""The runner against vendors on loopback that each take 200 ms.

python -m tests.perf.running
"""

import statistics
import tempfile
import time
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
    for folder, what in (("first", "1,000 questions, searched, read and judged"), ("again", "the same from the cache")):
        before = sum(len(server.seen) for server in servers)
        cost = measure(*command, "--out", folder, env=user.env, cwd=user.home)
        print(f"{what:45}{cost} {sum(len(server.seen) for server in servers) - before:6,} requests")
    p50 = statistics.median(answer["latency_ms"] for answer in user.answers("first"))
    print(f"{'reported p50 latency':45}{p50:6.1f} ms, {p50 / (DELAY * 1000) - 1:+.1%} from the truth")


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
