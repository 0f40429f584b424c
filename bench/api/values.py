"""The kinds of value that options take. Each reads a command line's text and a Python value alike."""

import glob
import math
import os
import re
from collections.abc import Callable, Iterable, Mapping
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any, TypeVar

from bench.errors import UserError
from bench.files.sweeps import EXAMPLE, read_values

T = TypeVar("T")

SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 604800}


def _needs(what: str, value: object) -> ValueError:
    return ValueError(f"needs {what}, not {value!r:.80}")


def as_option(name: str, read: Callable[[Any], T], value: Any) -> T:
    try:
        return read(value)
    except ValueError as error:
        raise UserError(f"--{name.replace('_', '-')} {error}.") from None


def text(value: Any) -> str:
    if not isinstance(value, str):
        raise _needs("text", value)
    return value


def flag(value: Any) -> bool:
    if value not in (True, False):
        raise _needs("True or False", value)
    return bool(value)


def at_least(least: int | None) -> Callable[[Any], int]:
    def whole_number(value: Any) -> int:
        if not re.fullmatch(r"[-+]?\d{1,40}", str(value)) or (least is not None and int(value) < least):
            raise _needs("a whole number" if least is None else f"a whole number from {least} up", value)
        return int(value)

    return whole_number


def shard(value: Any) -> tuple[int, int]:
    found = re.fullmatch(r"(\d{1,9})/(\d{1,9})", "/".join(map(str, several(value))))
    if not found or not 1 <= int(found[1]) <= int(found[2]):
        raise _needs("I/N with I from 1 to N, such as 1/4", value)
    return int(found[1]), int(found[2])


def positive(value: Any) -> float:
    try:
        number = float(str(value))
    except ValueError:
        number = math.nan
    if not 0 < number < 1e9:
        raise _needs("a number above 0", value)
    return number


def from_zero(value: Any) -> float:
    return 0 if re.fullmatch(r"0(\.0*)?", str(value)) else positive(value)


def age(value: Any) -> float:
    """In seconds."""
    if isinstance(value, timedelta):
        return from_zero(value.total_seconds())
    if str(value) == "0":
        return 0
    if not (found := re.fullmatch(r"(\d{1,9}(?:\.\d+)?) ?([smhdw])", str(value).lower())):
        raise _needs("a time with its unit, such as 30m, 12h or 7d", value)
    return float(found[1]) * SECONDS[found[2]]


def dollars(value: Any) -> float:
    return from_zero(str(value).removeprefix("$"))


def score(value: Any) -> float:
    return from_zero(str(value).removesuffix("%")) / (100 if str(value).endswith("%") else 1)


def countries(value: Any) -> tuple[str, ...]:
    for code in names(value) or [""]:
        if not re.fullmatch("[A-Za-z]{2}", code):
            raise _needs("a two-letter code such as US or DE, or several with commas between", code or value)
    return names(value)


def language(value: Any) -> str:
    if not re.fullmatch("[A-Za-z]{2,3}([-_]([A-Za-z]{2,4}|[0-9]{3})){0,2}", text(value)):
        raise _needs("a code such as en or pt-BR", value)
    return str(value)


def several(value: Any) -> tuple[Any, ...]:
    return tuple(value) if isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping) else (value,)


def texts(value: Any) -> tuple[str, ...]:
    return tuple(map(text, several(value)))


def names(value: Any) -> tuple[str, ...]:
    """`a b` and `a,b` are the same."""
    return tuple(name.strip() for word in texts(value) for name in word.split(",") if name.strip())


def pairs(value: Any) -> dict[str, str]:
    if isinstance(value, Mapping):
        return {text(name): str(each) for name, each in value.items()}
    parts = [word.partition("=") for word in texts(value)]
    for name, equals, rest in parts:
        if not (name.strip() and equals):
            raise _needs("NAME=VALUE", name + equals + rest)
    return {name.strip(): rest.strip() for name, _, rest in parts}


def sweeps(value: Any) -> tuple[tuple[str, tuple[Any, ...]], ...]:
    """From PROVIDER.SETTING=VALUES, or from a mapping of PROVIDER.SETTING to its values."""
    given = value.items() if isinstance(value, Mapping) else (word.partition("=")[::2] for word in texts(value))
    found = []
    for target, listed in given:
        # What was typed is not quoted, as it may hold a key.
        if not re.fullmatch(r"[^=]+\.[^=.]+", text(target).strip()) or ".." in target or not several(listed):
            raise ValueError(f"needs PROVIDER.SETTING=VALUES, as in {EXAMPLE}")
        each = read_values(listed) if isinstance(listed, str) else several(listed)
        found.append((target.strip(), tuple(map(_scalar, each))))
    return tuple(found)


def _scalar(value: Any) -> Any:
    value = value.item() if hasattr(value, "item") else value  # NumPy's numbers.
    if not (value is None or type(value) in (str, int, bool) or (type(value) is float and math.isfinite(value))):
        raise ValueError("needs values that are finite numbers, text, true, false or null")
    return value


def paces(value: Any) -> dict[str, float]:
    return {vendor.lower(): positive(number) for vendor, number in pairs(value).items()}


def by_set(value: Any) -> dict[str, str]:
    """From SET=VALUE, or from a VALUE for every set, whose name here is empty."""
    if isinstance(value, Mapping):
        return pairs(value)
    found: dict[str, str] = {}
    for word in map(path_text, several(value)):
        found |= pairs(word) if re.match(r"[^=:/\\]+=", word) else {"": word}
    return found


def path_text(value: Any) -> str:
    return text(os.fspath(value) if isinstance(value, os.PathLike) else value)


def path(value: Any) -> Path:
    return Path(path_text(value)).expanduser()


def dated_path(value: Any) -> Path:
    return path(path_text(value).replace("{date}", datetime.now(UTC).date().isoformat()))


def paths(value: Any) -> list[Path]:
    return [Path(name).expanduser() for word in several(value) for name in matches(path_text(word))]


OFFICE_LOCK = "~$"  # Excel keeps ~$book.xlsx beside a book.xlsx that is open.


def matches(word: str) -> list[str]:
    """What * and ? stand for, in order: a Windows shell passes them on. A name that exists is never a pattern."""
    pattern = os.path.expanduser(word)  # noqa: PTH111 (A Path would drop the slash that means "folders only".)
    if not {"*", "?"} & set(word) or os.path.lexists(pattern):
        return [word]
    found = glob.glob(pattern.replace("[", "[[]"))  # noqa: PTH207 (Path.glob takes no absolute pattern.)
    if not (names := sorted(name for name in found if not Path(name).name.startswith(OFFICE_LOCK))):
        raise UserError(f"Nothing matches {word}. Check the name and the folder.")
    return names


def one_path(value: Any) -> Path:
    first, *others = matches(word := path_text(value))
    if others:
        raise UserError(f"{word} matches both {first} and {others[0]}, where only one can be used. Name that one.")
    return Path(first).expanduser()


def colour(value: object) -> str:
    if not (found := re.fullmatch(r"#?([0-9a-fA-F]{3}|[0-9a-fA-F]{6})", text(value).strip())):
        raise _needs("a colour of three or six hex digits, such as 0b62a8", value)
    return f"#{found[1].lower()}"
