"""askbench init"""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import NamedTuple

from bench.bundled import bundled
from bench.cli import values
from bench.cli.console import typed
from bench.cli.main import DONE
from bench.errors import UserError
from bench.run.providers import PRESETS


class Starter(NamedTuple):
    source: Path
    name: str
    edit: str  # What the user must do to it.
    options: tuple[str, ...] = ()


STARTERS = {
    "accuracy": Starter(
        bundled("templates") / "init" / "questions.csv", "questions.csv", "Put your own questions and answers in it"
    ),
    "quality": Starter(
        bundled("questions") / "sample.yaml", "queries.yaml", "Put your own queries in it", ("--quality",)
    ),
    "visibility": Starter(
        bundled("questions") / "template.yaml", "visibility.yaml", "Fill in the four vars at its top"
    ),
}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("kind", choices=STARTERS, help="what you want to measure")
    parser.add_argument("folder", nargs="?", type=values.path, default=Path(), metavar="DIR", help="(default: here)")


def main(args: Namespace) -> int:
    starter = STARTERS[args.kind]
    questions = args.folder / starter.name
    if questions.exists():
        raise UserError(f"{questions} is already there, and is left as it is. Name another folder.")
    keys = dict.fromkeys(preset.vendor.key_vars[0] for preset in PRESETS.values() if preset.vendor.key_vars)
    files = {
        starter.name: starter.source.read_text(encoding="utf-8"),
        ".env.example": "# Copy this to .env, and fill in the keys that you have.\n" + "".join(f"{k}=\n" for k in keys),
        ".gitignore": ".env\n",
    }
    for name, text in files.items():
        if not (path := args.folder / name).exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, encoding="utf-8")
    print(f"Wrote {questions}. {starter.edit}, and copy .env.example to .env for your keys. Then, in that folder:\n")
    for command in ("check", "run"):
        print(f"    {typed(['askbench', command, starter.name, *starter.options])}")
    return DONE
