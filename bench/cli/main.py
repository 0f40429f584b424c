"""The entry point. It imports the rest only once a command is named, so that --help is instant."""

import atexit
import gc
import math
import os
import signal
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, NoReturn

from bench import __version__
from bench.cli import console
from bench.errors import Signalled, UserError, explained, unknown

if TYPE_CHECKING:
    from bench.cli.arguments import Parser

COMMANDS = {
    "demo": "run a small real benchmark, with no key and no network",
    "init": "write a starter question file, and with --pages or --ci a workflow",
    "check": "validate a run and print its plan and cost; spends nothing",
    "run": "ask the providers, judge the answers and print the leaderboard",
    "grade": "add the verdicts that a run lacks",
    "render": "make a site from stored runs; offline and free",
    "report": "make one file from stored runs; offline and free",
    "compare": "pair two runs by question; a gate for CI",
    "audit": "write a blind sample for you to label, to check the judge",
    "correct": "store your own verdicts in a run, where the judge was wrong",
    "noise": "ask a sample again, and say whether a change is more than chance",
    "import": "make a run of answers that came from elsewhere",
    "export": "write runs as CSV tables, or in another tool's format",
    "providers": "list the providers, with their keys and prices, or --try them",
    "datasets": "list the public question sets",
    "cache": "look at the cache of paid replies, or trim it",
}
DONE, BAD_INPUT, INTERRUPTED = 0, 2, 130
LOCKED = "Excel or another program may have it open: close it there and try again. If not, check its permissions."


def command_parser(name: str) -> "Parser":
    from bench.cli import arguments

    return arguments.command_parser(name, COMMANDS[name])


def overview() -> str:
    commands = "\n".join(f"  {name:<11}{summary}" for name, summary in COMMANDS.items())
    return (
        "usage: askbench COMMAND [options]\n\n"
        "Measure web-search APIs and answer engines on your own questions.\n\n"
        f"{commands}\n\n"
        "Start with `askbench demo`. Each command has a --help; --version gives the version."
    )


def main(argv: Sequence[str] | None = None) -> int:
    gc.set_threshold(50_000)  # At Python's 700, much of the time to import an SDK goes on looking for cycles.
    atexit.register(gc.freeze)  # Python would look for them once more as it ends, which takes up to half a second.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "18")  # Or importing NumPy sets idle threads spinning for 0.2 s.
    console.set_up()
    signal.signal(signal.SIGTERM, _terminate)
    if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # As it is under nohup.
        signal.signal(signal.SIGHUP, _hang_up)
    try:
        status = explained(_dispatch)(list(sys.argv[1:] if argv is None else argv))
        sys.stdout.flush()
        return status
    except UserError as error:
        console.say(f"error: {error}{_advice(error.__context__)}")
        return BAD_INPUT
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:  # As under `| head`. Python would complain again when it closes the stream.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return DONE


def _terminate(number: int, frame: object) -> NoReturn:
    raise Signalled(patience=2)  # GitHub Actions kills a job 2.5 s after this signal.


def _hang_up(number: int, frame: object) -> NoReturn:
    """The terminal was closed. Both it and the shell may say so, and nobody is waiting for us to end."""
    signal.signal(number, signal.SIG_IGN)
    console.leave_the_terminal()
    raise Signalled(patience=math.inf)


def _advice(cause: BaseException | None) -> str:
    return f"\n{LOCKED}" if isinstance(cause, PermissionError) else ""


def _dispatch(words: list[str]) -> int:
    if words[:1] == ["help"] and words[1:]:
        words = [words[1], "--help"]
    if not words or words[0] in ("-h", "--help", "help"):
        print(overview())
        return DONE
    if words[0] == "--version":
        print(f"askbench {__version__}")
        return DONE
    if words[0] not in COMMANDS:
        raise unknown("command", words[0], COMMANDS)
    given = vars(command_parser(words[0]).parse_intermixed_args(words[1:]))
    from bench.cli import commands
    from bench.files.config import load_dotenv

    load_dotenv()  # Into the environment itself, where the user's own functions look.
    status: int = getattr(commands, "import_" if words[0] == "import" else words[0])(given)
    return status
