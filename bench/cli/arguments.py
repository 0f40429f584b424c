"""The arguments of each command. Its options are the fields of a class in `bench.api.options`."""

import argparse
import inspect
from argparse import SUPPRESS, Action, ArgumentParser, Namespace
from collections.abc import Iterable
from dataclasses import fields
from functools import partial
from typing import Any, NoReturn

from bench.api import options
from bench.api.values import flag
from bench.api.writing import WritingOptions
from bench.cli.console import say
from bench.errors import UserError

RUNS = "run folders or answers.jsonl files; * and ? are wildcards"
HOW_MANY: dict[str, dict[str, Any]] = {
    "one": {},
    "again": {"action": "append"},
    "several": {"action": "extend", "nargs": "+"},
    "any": {"nargs": "*"},
}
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


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UserError(f"{message}\nSee `{self.prog} --help`.")


def synopsis(actions: Iterable[argparse.Action]) -> str:
    """Only what must be given. argparse would list every option twice."""
    needed = sorted((a for a in actions if a.required or not a.option_strings), key=lambda a: bool(a.option_strings))
    return " ".join([*(word for a in needed for word in (*a.option_strings[:1], takes(a))), "[options]"])


def takes(action: argparse.Action) -> str:
    """The values of an argument, as they are written in a usage line."""
    value = "{" + ",".join(action.choices) + "}" if action.choices else str(action.metavar)
    forms: dict[object, str] = {0: "", "?": f"[{value}]", "*": f"[{value} ...]", "+": f"{value} ..."}
    return forms.get(action.nargs, value)


def command_parser(name: str, summary: str) -> Parser:
    """What is not given is left out of its result, so that every default has one home, in the API."""
    description = f"{summary[0].upper()}{summary[1:]}."
    parser = Parser(f"askbench {name}", description=description, allow_abbrev=False, argument_default=SUPPRESS)
    ARGUMENTS[name](parser)
    parser.usage = f"%(prog)s {synopsis(parser._actions)}"
    return parser


def _add_options(parser: Parser, kind: type[options.Options], required: str = "") -> None:
    """Under the heading of the class that declares each."""
    groups: dict[str, Any] = {"": parser}
    for each in fields(kind):
        owner = next(base for base in kind.__mro__ if each.name in inspect.get_annotations(base))
        heading = vars(owner).get("heading", "")
        if heading not in groups:
            groups[heading] = parser.add_argument_group(heading)
        option: options.Option = each.metadata["option"]
        how = {"action": "store_true"} if option.read is flag else {"metavar": option.metavar, **HOW_MANY[option.takes]}
        spellings = (f"--{each.name.replace('_', '-')}", *option.aliases)
        groups[heading].add_argument(*spellings, help=option.help, required=each.name == required, **how)


def _asking(parser: Parser, kind: type[options.RunOptions] = options.RunOptions, required: str = "") -> None:
    what = "a question file, a bundled set (demo, visibility, sample), a dataset, or DATASET=FILE for your copy of one"
    parser.add_argument("sets", nargs="*", default=[], metavar="SET", help=what)
    _add_options(parser, kind, required)
    # The options of the tools that askbench replaces, so that their commands go on working.
    add = partial(parser.add_argument, help=SUPPRESS)
    add("--input", "-i", dest="datasets", action="append")
    add("-s", dest="providers", action="append")
    add("--no-cache", dest="fresh", action="store_true")
    for (spellings, count), why in NEEDLESS.items():
        add(*spellings, action=Needless, nargs=count, const=why)


def _check(parser: Parser) -> None:
    _asking(parser, options.CheckOptions)
    parser.add_argument("--json", action="store_true", help="print the plan's totals as JSON, for a script")


def _noise(parser: Parser) -> None:
    _asking(parser, options.NoiseOptions, required="baseline")
    parser.epilog = (
        "It needs one SET and a new --out, and replays no cached answer. "
        "Vars, providers, models, repeats, reader, searches, judge and its prompt default to the baseline's."
    )


def _grade(parser: Parser) -> None:
    parser.add_argument("folder", metavar="DIR", help="a run folder")
    _add_options(parser, options.GradeOptions)


def _reporting(parser: Parser) -> None:
    parser.add_argument("runs", nargs="+", metavar="RUN", help=RUNS)
    _add_options(parser, options.LoadOptions)
    _add_options(parser, options.PageOptions)
    parser.add_argument("--open", action="store_true", help="open the result in your browser")


def _render(parser: Parser) -> None:
    _reporting(parser)
    parser.add_argument("--out", metavar="DIR", help="where to write (default: site)")
    parser.add_argument("--format", metavar="F,F", help="which of html,md,json to write (default: all)")


def _report(parser: Parser) -> None:
    _reporting(parser)
    _add_options(parser, options.ClientOptions)
    add = parser.add_argument
    add(
        "--out",
        metavar="FILE",
        help="a .md file, a .html file that holds all it needs, or a .pdf (default: Markdown to stdout)",
    )
    gate = "exit 1 if a provider's headline score is under X (0.8 or 80%%), or too little of it was scored"
    add("--fail-under", metavar="X", help=gate)
    add("--provider", action="append", metavar="P", help="have --fail-under check only this one; may be given again")
    add("--format", choices=("slack",), help="give only the newest period's alerts, as a webhook's body, or nothing")
    parser.epilog = "A question file among the runs is the same as --questions."


def _compare(parser: Parser) -> None:
    add = parser.add_argument
    add("runs", nargs="+", metavar="RUN", help="two runs: the baseline, then the later one")
    forms = "text fits a screen, md suits a pull request, and slack is a webhook's body (default: text)"
    add("--format", choices=("text", "md", "json", "slack"), help=forms)
    add("--json", dest="format", action="store_const", const="json", help="the same as --format json")
    add("--markdown", dest="format", action="store_const", const="md", help="the same as --format md")
    _add_options(parser, options.CompareOptions)


def _audit(parser: Parser) -> None:
    add = parser.add_argument
    add("run", metavar="RUN", help="a run with references, or with the verdicts of another task")
    add("--task", metavar="NAME", help="the judge task to check (default: correctness)")
    add("--sample", metavar="N", help="answers to label (default: 100)")
    add("--seed", metavar="S", help="which sample (default: 0)")
    add("--out", metavar="FILE", help="where to write (default: labels.csv)")
    _add_options(parser, options.OpeningOptions)


def _correct(parser: Parser) -> None:
    parser.add_argument("run", metavar="RUN", help="a run folder with references")
    what = "a table with question_id or question, provider, label, and optionally repeat and set; or an audit sample"
    parser.add_argument("file", metavar="FILE", help=what)


def _import(parser: Parser) -> None:
    what = "a table with question, provider and answer; results of You.com's, Linkup's or aeb's; or a folder of them"
    parser.add_argument("files", nargs="+", metavar="FILE", help=what)
    parser.add_argument("--out", required=True, metavar="DIR", help="a new folder, or an earlier import's")
    _add_options(parser, options.ImportOptions)


def _export(parser: Parser) -> None:
    add = parser.add_argument
    add("runs", nargs="+", metavar="RUN", help=RUNS)
    add(
        "--to",
        required=True,
        choices=("csv", "youcom", "linkup", "aeb"),
        help="tables of every period, or another tool's format",
    )
    add("--out", required=True, metavar="DIR", help="the folder for the files")
    _add_options(parser, options.LoadOptions)


def _init(parser: Parser) -> None:
    what = "right answers, good answers where there are no references, or citations of a brand"
    parser.add_argument("kind", choices=("accuracy", "quality", "visibility"), help=what)
    parser.add_argument("folder", nargs="?", default=".", metavar="DIR", help="where to write (default: here)")
    source = "have a model draft the file from this site; for accuracy, also from a folder, file, sitemap or feed"
    parser.add_argument("--from", dest="source", metavar="SOURCE", help=source)
    _add_options(parser, WritingOptions)
    add = parser.add_argument_group("workflows").add_argument
    add("--pages", action="store_true", help="also write a GitHub Actions workflow that publishes to GitHub Pages")
    add("--shards", metavar="N", help="have it split each run among N jobs")
    add("--ci", action="store_true", help="also write a workflow that compares each pull request with the main branch")
    _add_options(parser, options.Hiding)


def _demo(parser: Parser) -> None:
    what = "the run folder; the site goes to DIR/site (default: runs/demo)"
    parser.add_argument("--out", default="runs/demo", metavar="DIR", help=what)


def _providers(parser: Parser) -> None:
    parser.add_argument("--json", action="store_true", help="print a list, with each preset's settings or results")
    _add_options(parser, options.Configured)
    add = parser.add_argument_group("trying them").add_argument
    what = (
        "make one small paid call to each provider or VENDOR:MODEL, and exit 1 if any fails "
        "(default: the cheapest preset of each vendor whose key is set, the reader and the judge)"
    )
    add("--try", action="extend", nargs="*", metavar="P", help=what)
    add("--timeout", metavar="S", help="seconds to wait for each (default: the provider's own)")
    add("--corpus", metavar="PATH", help="the documents that the local presets search")


def _datasets(parser: Parser) -> None:
    parser.add_argument("--json", action="store_true", help="print a list, with each file's address and checksum")


def _cache(parser: Parser) -> None:
    add = parser.add_argument
    what = "stats counts the replies, prune removes the old ones, and clear those of any age"
    add("action", choices=("stats", "prune", "clear"), help=what)
    for kind, whose in (
        ("searches", "providers"),
        ("readers", "readers"),
        ("judges", "judges"),
        ("pages", "web sites"),
    ):
        add(f"--{kind}", action="store_true", help=f"only the {whose}' replies")
    add("--all", action="store_true", help="all replies, and the indexes of local search")
    add(
        "--older-than",
        "--max-age",
        default="7d",
        metavar="AGE",
        help="what prune calls old, such as 12h or 4w (default: 7d)",
    )


ARGUMENTS = {
    "demo": _demo,
    "init": _init,
    "check": _check,
    "run": _asking,
    "grade": _grade,
    "render": _render,
    "report": _report,
    "compare": _compare,
    "audit": _audit,
    "correct": _correct,
    "noise": _noise,
    "import": _import,
    "export": _export,
    "providers": _providers,
    "datasets": _datasets,
    "cache": _cache,
}
