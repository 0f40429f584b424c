"""Numbers as words. Every page, chart and terminal gets a number's text from here."""

import math
import re
from collections.abc import Sequence

from bench.files.runs.charges import Bills
from bench.render.metric import Unit

DASH = "–"
ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")
MONTHS = "January February March April May June July August September October November December".split()  # noqa: SIM905


def quantity(value: float, unit: Unit, questions: int = 0) -> str:
    if unit == "rate":
        return percent(value, questions)
    if unit == "ms":
        return duration(value)
    return dollars(value) if unit == "usd" else f"{value:,.{1 if unit == 'count' else 2}f}"


def percent(share: float, questions: int = 0) -> str:
    """No decimal that the sample cannot support, and never 0% or 100% for what is not."""
    decimals = _decimals(questions)
    text, step = f"{share * 100:.{decimals}f}", 10**-decimals
    if float(text) == 0 and share > 0:
        return f"<{step:g}%"
    if float(text) == 100 and share < 1:
        return f">{100 - step:g}%"
    return f"{text}%"


def duration(ms: float) -> str:
    if ms >= 10_000:
        return f"{ms / 1000:,.1f} s"
    return f"{ms:,.0f} ms" if ms >= 10 else f"{ms:.1f} ms"


def dollars(usd: float) -> str:
    decimals = 2 if usd == 0 or usd >= 0.1 else min(6, 1 - math.floor(math.log10(usd)))
    return f"${usd:,.{decimals}f}"


def interval(low: float | None, high: float | None, unit: Unit, questions: int = 0) -> str:
    ends = [None if end is None else _end(end, unit, questions) for end in (low, high)]
    match ends:
        case [str(lower), str(upper)]:
            suffix = upper.lstrip("0123456789.,$")
            return "" if lower == upper else f"{lower.removesuffix(suffix)}{DASH}{upper}"
        case [str(lower), None]:
            return f"at least {lower}"
        case [None, str(upper)]:
            return f"at most {upper}"
    return "no interval"


def _end(value: float, unit: Unit, questions: int) -> str:
    """Unlike a value, an interval's end may be rounded to 0% or 100%: that only widens it."""
    return f"{value * 100:.{_decimals(questions)}f}%" if unit == "rate" else quantity(value, unit)


def signed(difference: float, unit: Unit, questions: int = 0) -> str:
    """A difference; of rates, in percentage points."""
    size = f"{abs(difference) * 100:.{_decimals(questions)}f}" if unit == "rate" else quantity(abs(difference), unit)
    return size if not size.strip("0.$") else ("+" if difference > 0 else "−") + size


def signed_interval(low: float | None, high: float | None, unit: Unit, questions: int = 0) -> str:
    return " to ".join(signed(end, unit, questions) for end in (low, high) if end is not None) or "no interval"


def gap(difference: float, unit: Unit, questions: int = 0) -> str:
    return signed(difference, unit, questions) + (" points" if unit == "rate" else "")


def day(period: str, *, year: bool = False) -> str:
    """Write 2026-12-21 as 21 Dec, or as 21 December 2026. Any other label stays as it is."""
    if not (date := re.fullmatch(r"(\d{4})-(0[1-9]|1[0-2])-(\d\d)", period)):
        return period
    month = MONTHS[int(date[2]) - 1]  # Not from strftime, which follows the machine's language.
    return f"{int(date[3])} {month} {date[1]}" if year else f"{int(date[3])} {month[:3]}"


def when(period: str) -> str:
    return f"in {period}" if day(period) == period else f"on {day(period)}"


def in_prose(label: str) -> str:
    """In lower case, unless it is a name such as F1 or BERTScore."""
    return label[0].lower() + label[1:] if label[1:2].islower() else label


def roughly(count: int) -> str:
    """Rounded up to two figures."""
    step = 10 ** max(0, len(str(count)) - 2)
    return f"{math.ceil(count / step) * step:,}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(names: Sequence[str], most: int = 4) -> str:
    names = names if len(names) <= most else [*names[: most - 1], f"{len(names) - most + 1} others"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def ordinal(number: int) -> str:
    if number <= len(ORDINALS):
        return ORDINALS[number - 1]
    return f"{number}{'th' if number // 10 % 10 == 1 else {1: 'st', 2: 'nd', 3: 'rd'}.get(number % 10, 'th')}"


def _decimals(questions: int) -> int:
    return 1 if questions > 100 else 0


def maybe_billed(bills: Bills) -> str:
    estimate = f", about {dollars(bills.unsure_usd)}" if None not in bills.unsure.values() else ""
    return f"{counted(len(bills.unsure), 'call')} that may have been billed{estimate}"
