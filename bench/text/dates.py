"""Reading the date of a page, in the forms that vendors give it."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta

HOURS_IN = {"sec": 1 / 3600, "min": 1 / 60, "hour": 1, "hr": 1, "day": 24, "week": 168, "month": 730, "year": 8766}
AGO = re.compile(rf"(\d{{1,4}}|an?) ({'|'.join(HOURS_IN)})(?:ond|ute)?s? ago")
MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
MONTH = rf"(?P<month>{'|'.join(MONTHS)})[a-z]*\.?"
# 03/04/2025 is not among these, because it is one day in the US and another elsewhere.
ABSOLUTE = (
    re.compile(r"(?P<year>\d{4})[-/](?P<month>\d\d?)[-/](?P<day>\d\d?)(?!\d)"),
    re.compile(rf"(?:[a-z]+, )?{MONTH} (?P<day>\d\d?),? (?P<year>\d{{4}})(?!\d)"),
    re.compile(rf"(?:[a-z]+, )?(?P<day>\d\d?) {MONTH},? (?P<year>\d{{4}})(?!\d)"),
)
PLACEHOLDERS = (date.min, date(1970, 1, 1))  # What programs write where they have no date.


def iso_date(given: object, asked_at: str = "") -> str:
    """Give a date as YYYY-MM-DD, or nothing if it cannot be read. "3 days ago" counts back from `asked_at`."""
    if not isinstance(given, str):
        return ""
    text = " ".join(given[:100].lower().split())
    text = {"today": "0 days ago", "yesterday": "1 day ago"}.get(text, text)
    with suppress(ValueError, OverflowError):
        if ago := AGO.fullmatch(text):
            hours = (int(ago[1]) if ago[1].isdecimal() else 1) * HOURS_IN[ago[2]]
            asked = datetime.fromisoformat(asked_at)
            return ((asked.astimezone(UTC) if asked.tzinfo else asked) - timedelta(hours=hours)).date().isoformat()
        if found := next(filter(None, (form.match(text) for form in ABSOLUTE)), None):
            month = int(found["month"]) if found["month"].isdecimal() else MONTHS.index(found["month"]) + 1
            day = date(int(found["year"]), month, int(found["day"]))
            return "" if day in PLACEHOLDERS else day.isoformat()
    return ""
