"""A user in an empty folder, with a cache of their own, and vendors on loopback."""

import csv
import json
import os

from bench.api.registry import built_in
from tests.support import world
from tests.support.command import Command
from tests.support.server import Response, Server

KEY_VARS = {
    name: vendor.key_vars[0] if vendor.key_vars else None
    for name, vendor in built_in().catalog.vendors.items()
    if vendor.base_url or vendor.base_url_var
}
INHERITED = ("PATH", "HOME", "SYSTEMROOT", "USERPROFILE", "TMPDIR", "TEMP", "TMP", "LANG")


def key_of(vendor):
    return f"sk-{vendor[::-1]}9Qx7Lm2Vb4Nc8Zr1Wk5"


class User:
    def __init__(self, home):
        self.home = home
        self._servers = []
        # A vendor that a test has not set up is on loopback too, so that no call can leave this machine.
        self.nowhere = self.serve(lambda seen: Response({"error": "no such vendor in this test"}, 404))
        self.env = {name: os.environ[name] for name in INHERITED if name in os.environ}
        self.env |= {f"ASKBENCH_{vendor.upper()}_URL": self.nowhere.url for vendor in KEY_VARS}
        self.env["ASKBENCH_DATASETS_URL"] = self.nowhere.url
        self.env["ASKBENCH_CACHE_DIR"] = str(home / "cache")

    def serve(self, reply, tls=None):
        self._servers.append(Server(reply, tls))
        return self._servers[-1]

    def vendor(self, name, reply, tls=None):
        """Open an account with a vendor that gives this reply, or calls this function."""
        server = self.serve(reply if callable(reply) else lambda seen: reply, tls)
        self.env[f"ASKBENCH_{name.upper()}_URL"] = server.url
        if KEY_VARS[name]:
            self.env[KEY_VARS[name]] = key_of(name)
        if name == "dataforseo":
            self.env["DATAFORSEO_LOGIN"] = "login7731@agency.example"
        return server

    def start(self, *words):
        """The first argument is split at spaces; the others are words as they are."""
        return Command([*words[0].split(), *words[1:]], self.env, self.home)

    def __call__(self, *words, code=0):
        result = self.start(*words).wait()
        assert result.code == code, f"exit {result.code}\n{result.out}\n{result.err}"
        return result

    def write(self, name, text):
        (self.home / name).parent.mkdir(parents=True, exist_ok=True)
        (self.home / name).write_text(text, encoding="utf-8")

    def read(self, name):
        return (self.home / name).read_text(encoding="utf-8")

    def towns(self, count, name="towns.csv"):
        rows = (f"q{n},{world.question(n)},K{n},{'odd' if n % 2 else 'even'}\n" for n in range(count))
        self.write(name, "id,question,answer,group\n" + "".join(rows))

    def lines(self, name):
        path = self.home / name
        return [json.loads(line) for line in path.read_bytes().split(b"\n")[:-1]] if path.exists() else []

    def answers(self, folder="r"):
        return self.lines(f"{folder}/answers.jsonl")

    def files(self, folder):
        root = self.home / folder
        return {path.relative_to(root).as_posix(): path.read_bytes() for path in root.rglob("*") if path.is_file()}

    def summary(self, *words):
        self(f"render --format json --out summary {words[0] if words else 'r'}", *words[1:])
        return Summary(json.loads(self.read("summary/summary.json")))

    def scores(self, folder="summary"):
        with (self.home / folder / "scores.csv").open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))

    def close(self):
        for server in self._servers:
            server.close()


class Summary(dict):
    def one(self, metric="accuracy", provider=None, slice="all", **more):
        wanted = {"metric": metric, "provider": provider, "slice": slice, **more}
        [found] = [result for result in self["results"] if wanted.items() <= result.items()]
        return found

    def value(self, *args, **more):
        return self.one(*args, **more)["value"]

    def counts(self, *args, **more):
        found = self.one(*args, **more)
        return found["value"], found["answers"], found["errors"], found["ungraded"]
