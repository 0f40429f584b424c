"""The least that a run can take: a pool of threads that makes its calls, and keeps nothing.

    python tests/perf/bare_pool.py CALLS.json CONCURRENCY

The file has, for each question, its calls in turn as [address, body].
"""

import json
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import requests

own = threading.local()


def ask(calls):
    if not hasattr(own, "session"):
        own.session = requests.Session()
    for url, body in calls:
        own.session.post(url, json=body, timeout=60).json()


if __name__ == "__main__":
    with ThreadPoolExecutor(int(sys.argv[2])) as pool:
        list(pool.map(ask, json.loads(Path(sys.argv[1]).read_bytes())))
