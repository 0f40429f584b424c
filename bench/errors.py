"""How problems reach the user: an error stops the command, a warning does not."""

import difflib
import logging
from collections.abc import Callable, Iterable
from functools import wraps
from typing import ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")

warn = logging.getLogger("askbench").warning


class UserError(Exception):
    """Bad input. The message names the cause, the place and the fix, and is shown without a traceback."""


class Signalled(KeyboardInterrupt):
    """A signal other than Ctrl-C has asked us to stop, within this many seconds."""

    def __init__(self, patience: float) -> None:
        super().__init__()
        self.patience = patience


def explained(function: Callable[P, T]) -> Callable[P, T]:
    """Turns trouble with a file into a UserError."""

    @wraps(function)
    def explaining(*args: P.args, **kwargs: P.kwargs) -> T:
        try:
            return function(*args, **kwargs)
        except BrokenPipeError:
            raise
        except OSError as error:
            name = error.filename2 or error.filename or "a file"  # Where there are two, the first is our own draft.
            raise UserError(f"Cannot use {name}: {error.strerror or error}.") from error

    return explaining


def unknown(what: str, name: str, known: Iterable[str]) -> UserError:
    """The error for a mistyped name, offering the nearest valid one."""
    names = sorted(known)
    by_folded = {known_name.casefold(): known_name for known_name in names}
    nearest = difflib.get_close_matches(name.casefold(), by_folded, n=1, cutoff=0.5)
    guess = f" Did you mean '{by_folded[nearest[0]]}'?" if nearest else ""
    if not names:
        return UserError(f"Unknown {what} '{name}': there is none to choose from.")
    if guess and len(names) > 10:
        return UserError(f"Unknown {what} '{name}'.{guess}")
    return UserError(f"Unknown {what} '{name}'.{guess} Choose from: {', '.join(names)}.")


def how_to_install(extra: str) -> str:
    return (
        f'Install askbench again with it: uv tool install "askbench[{extra}] @ git+ADDRESS". '
        f'Or, in a clone: pip install ".[{extra}]"'
    )
