"""Options of the tools that askbench replaces, so that their commands go on working. See docs/migrating.md."""

from argparse import SUPPRESS, Action, ArgumentParser, Namespace
from functools import partial

from bench.cli.console import say

NEEDLESS = {  # An option's spellings, the number of values that it takes, and why it does nothing here.
    (("--batch-size", "-b"), 1): "every answer is written as soon as it arrives",
    (("--sleep",), 1): "to pace a vendor's calls, give --rpm VENDOR=N",
    (("--tolerance",), 1): "`noise` tests a change against chance, and needs no threshold",
    (("--allow-unfilled",), 0): "fill a template's vars with --set",
    (("--cache",), 0): "the cache is always on, unless you give --fresh",
    (("--log-level",), 1): "warnings and errors always go to stderr",
}


class Needless(Action):
    def __call__(
        self, parser: ArgumentParser, namespace: Namespace, values: object, option_string: str | None = None
    ) -> None:
        say(f"note: {option_string} does nothing here: {self.const}.")


def add_arguments(parser: ArgumentParser) -> None:
    add = partial(parser.add_argument, default=SUPPRESS, help=SUPPRESS)
    add("--input", "-i", dest="datasets", action="append")
    add("-s", dest="providers", action="append")
    add("--no-cache", dest="fresh", action="store_true")
    for (spellings, count), why in NEEDLESS.items():
        add(*spellings, action=Needless, nargs=count, const=why)
