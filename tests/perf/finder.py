"""The precision, recall and speed of the finder of unlisted brands.

    python tests/perf/finder.py [--tuning-only]

The answers in tests/cases/other-brands.yaml are model-written and model-labelled.
"""

import argparse
import random
import re
import time
from pathlib import Path

import yaml

from bench.text.other_brands import Spotter, find, name_key

CASES = Path(__file__).parents[1] / "cases" / "other-brands.yaml"


def runs(held_out):
    return [run for run in yaml.safe_load(CASES.read_text("utf-8")) if run.get("held_out", False) == held_out]


def outcome(run):
    """The hits, false alarms and misses of one run."""
    known, once, brands = ({name_key(name) for name in run.get(key, ())} for key in ("known", "once", "brands"))
    found = find(
        run["answers"],
        is_known=lambda name: name_key(name) in known,
        questions=[run["question"]],
        sites=run.get("sites", ()),
    )
    keys = {name_key(each.name) for each in found}
    return (
        [name for name in run["brands"] if name_key(name) in keys],
        [each.name for each in found if name_key(each.name) not in brands | once],
        [name for name in run["brands"] if name_key(name) not in keys],
    )


def print_accuracy(held_out):
    hits = alarms = misses = 0
    for run in runs(held_out):
        right, wrong, missed = outcome(run)
        hits, alarms, misses = hits + len(right), alarms + len(wrong), misses + len(missed)
        print(f"  {run['name']}: {len(right)} found, false alarms {wrong}, missed {missed}")
    print(f"{'Held out' if held_out else 'Tuning'}: precision {hits}/{hits + alarms}, recall {hits}/{hits + misses}")


def print_speed():
    pick = random.Random(0).choice
    pieces = [answer for run in runs(False) if "English" in run["name"] for answer in run["answers"]]
    answers = []  # Numbers make the lines differ, so that a cache does not flatter the time.
    for _ in range(3000):
        answer = ""
        while len(answer.split()) < 300:
            answer += re.sub(r"(?m)(?<=[a-z.])$", lambda _: f" {pick(range(9999))}", pick(pieces)) + "\n\n"
        answers.append(answer)
    start = time.process_time()
    found = find(answers, is_known=lambda name: name == "Ledgerly")
    middle = time.process_time()
    spotter = Spotter(found)
    for answer in answers:
        spotter.names_in(answer)
    print(f"3,000 answers of 300 words: find {middle - start:.2f} s, count {time.process_time() - middle:.2f} s of CPU")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tuning-only", action="store_true", help="leave the held-out runs unseen")
    arguments = parser.parse_args()
    print_accuracy(held_out=False)
    if not arguments.tuning_only:
        print_accuracy(held_out=True)
    print_speed()
