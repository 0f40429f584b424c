"""What the tests of every adapter share."""

import json
from pathlib import Path

import pytest

from tests.support.server import Response, example

QUESTION = "When did the Marlow Point lighthouse open?"
OUTSIDE_DATA = Path(__file__).parents[3] / "shared"  # Other people's files, which are never committed.


def outside(name):
    if not (OUTSIDE_DATA / name).exists():
        pytest.skip(f"{name} belongs to others, and is not at hand")
    return OUTSIDE_DATA / name


def recorded(name):
    return json.loads(outside(f"data/recorded/{name}.json").read_bytes())


def canned(name, status=200):
    """An example is a reply's body, or a whole copy as `askbench providers --try` saves it."""
    found = example(name)
    return replayed(found) if "body_is_json" in found else Response(found, status)


def replayed(copy):
    return Response(copy["body"] if copy["body_is_json"] else copy["body"].encode(), copy["status"])


def ask(user, preset, *options, question=QUESTION):
    """Put one question to one preset through the real command, with no retry, and give its stored answer."""
    user.write("one.jsonl", json.dumps({"question": question}))
    command = f"run one.jsonl --providers {preset} --reader extract --retries 0 --out r"
    result = user.start(command, *options).wait()
    assert result.code in (0, 1), result.err
    return user.answers()[-1]
