"""The entry point. It imports only the command that was named, so that --help is instant."""

import argparse
import importlib
import os
import signal
import sys
from collections.abc import Sequence
from keyword import iskeyword
from typing import NoReturn

from bench import __version__
from bench.cli import console
from bench.errors import UserError, unknown

COMMANDS = {
    "demo": "run a small real benchmark, with no key and no network",
    "init": "write a starter question file",
    "check": "validate a run and print its plan and cost; spends nothing",
    "run": "ask the providers, judge the answers and print the leaderboard",
    "grade": "add the verdicts that a run lacks",
    "render": "make a site from stored runs; offline and free",
    "report": "make one file from stored runs; offline and free",
    "compare": "pair two runs by question; a gate for CI",
    "audit": "write a blind sample for you to label, to check the judge",
    "noise": "ask a sample again, and say whether a change is more than chance",
    "import": "make a run of answers that came from elsewhere",
    "export": "write a run in another tool's format",
    "providers": "list the providers, with their keys and prices",
    "datasets": "list the public question sets",
    "cache": "look at the cache of paid replies, or trim it",
}
DONE, INCOMPLETE, BAD_INPUT, INTERRUPTED = 0, 1, 2, 130


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UserError(f"{message}\nSee `{self.prog} --help`.")


def command_parser(name: str) -> Parser:
    parser = Parser(
        prog=f"askbench {name}", description=f"{COMMANDS[name][0].upper()}{COMMANDS[name][1:]}.", allow_abbrev=False
    )
    module = importlib.import_module(f"bench.cli.{name}{'_' * iskeyword(name)}")
    module.add_arguments(parser)
    parser.set_defaults(command=module.main)
    return parser


def overview() -> str:
    commands = "\n".join(f"  {name:<11}{summary}" for name, summary in COMMANDS.items())
    return (
        "usage: askbench COMMAND [options]\n\n"
        "Measure web-search APIs and answer engines on your own questions.\n\n"
        f"{commands}\n\n"
        "Start with `askbench demo`. Each command has a --help; --version gives the version."
    )


def main(argv: Sequence[str] | None = None) -> int:
    console.set_up()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # A CI runner's way of pressing Ctrl-C.
    try:
        status = _dispatch(list(sys.argv[1:] if argv is None else argv))
        sys.stdout.flush()
        return status
    except UserError as error:
        console.say(f"error: {error}")
        return BAD_INPUT
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:  # As under `| head`. Python would complain again when it closes the stream.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return DONE
    except OSError as error:
        console.say(f"error: Cannot use {error.filename or 'a file'}: {error.strerror or error}.")
        return BAD_INPUT


def _dispatch(words: list[str]) -> int:
    if not words or words[0] in ("-h", "--help", "help"):
        print(overview())
        return DONE
    if words[0] == "--version":
        print(f"askbench {__version__}")
        return DONE
    if words[0] not in COMMANDS:
        raise unknown("command", words[0], COMMANDS)
    args = command_parser(words[0]).parse_intermixed_args(words[1:])
    status: int = args.command(args)
    return status
