"""Answer endpoints of known accuracy, on one server."""

import random
import time
from collections import Counter

from tests.support import world
from tests.support.server import Response


def is_right(name, accuracy, number):
    """Half of the questions are equally hard for everyone."""
    whose = "" if number % 2 else name
    return random.Random(f"{whose} {number}").random() < accuracy


class Rivals:
    """`accuracies` are by name. `fails(name, number)` may give a status, `prices` are for a call, and `delays` in s."""

    def __init__(self, user, accuracies, *, prices=None, delays=None, fails=lambda name, number: None):
        self.accuracies, self.delays, self.fails = accuracies, delays or {}, fails
        self.server = user.serve(self.reply)
        entries = (
            f"  {name}: {{url: '{self.server.url}/{name}', body: {{q: '{{question}}'}}, answer: text, "
            f"price: {(prices or {}).get(name, 0.001)}}}\n"
            for name in accuracies
        )
        user.write("askbench.yaml", "providers:\n" + "".join(entries))
        self.run = f"run towns.csv --providers {','.join(accuracies)} --max-calls 99999 --retries 0"

    def reply(self, seen):
        name, number = seen.path[1:], world.number_in(seen.body["q"])
        if status := self.fails(name, number):
            return Response({"error": "Not this one."}, status)
        time.sleep(self.delays.get(name, 0))
        return {"text": f"K{number}" if is_right(name, self.accuracies[name], number) else "Quillon"}

    @property
    def calls(self):
        return Counter((seen.path[1:], seen.body["q"]) for seen in self.server.seen)

    @property
    def asked(self):
        return Counter(seen.path[1:] for seen in self.server.seen)


def settle_a_brand(user):
    """Into the folder r. Two engines always name the brand, and get all 120 questions. One never does, and gets 50."""
    questions = "".join(f"  - {world.question(number)}\n" for number in range(120))
    user.write("brand.yaml", f"brand_terms: [Quillon]\nquestions:\n{questions}")
    Rivals(user, {"one": 0, "other": 0, "silent": 1})
    user("run brand.yaml --providers one,other,silent --repeats 1 --until-settled --out r")
