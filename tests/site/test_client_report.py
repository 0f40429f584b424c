"""The report that a consultant sends to a client."""

import base64
import re
import shutil

import pytest

from tests.support.made_up import made_up_run
from tests.support.needs import lacking

PIXEL = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
)
NOT_FOR_A_CLIENT = (
    r"\$\d|\bms\b|latency|spen[dt]|HTTP|interval|unbranded|provider|\bn =|\.json|\.csv|\.yaml|--\w|askbench"
)


def test_it_has_the_brand_the_logo_and_the_colour_and_no_jargon(user):
    made_up_run(
        user.home / "a",
        "visibility",
        ["alpha", "beta", "gamma"],
        9,
        period="2026-01-01",
        text=" Acme was founded in 2015.",
    )
    made_up_run(
        user.home / "b",
        "visibility",
        ["alpha", "beta"],
        9,
        period="2026-01-08",
        failing=0.1,
        text=" Acme was founded in 2015.",
    )
    made_up_run(
        user.home / "c", "visibility", ["gamma"], 9, period="2026-01-08", failing=1, text=" Acme was founded in 2015."
    )
    (user.home / "logo.png").write_bytes(PIXEL)
    user("report a b c --client --logo logo.png --colour C00 --out client.html")
    page = user.read("client.html")
    words = re.sub(r"<style>.*</style>|<[^>]+>", " ", page, flags=re.DOTALL)
    assert "Acme is mentioned in" in words and "What to do next" in words and not re.findall(NOT_FOR_A_CLIENT, words)
    assert (
        "data:image/png;base64," in page
        and "--brand: #c00" in page
        and not re.search(r'<script|href="(?!#|data:)', page)
    )


def test_it_says_at_the_top_that_a_run_was_not_finished(user):
    folder = made_up_run(user.home / "a", "visibility", ["alpha", "beta"], 10, repeats=2)
    user("report a --client --out whole.html")
    assert "unfinished" not in user.read("whole.html")
    lines = (folder / "answers.jsonl").read_text().splitlines(keepends=True)
    (folder / "answers.jsonl").write_text("".join(lines[:27]))
    user("report a --client --out part.html")
    page = user.read("part.html")
    assert page.index("unfinished: 13 of 40 answers") < page.index("Engine by engine")


def test_what_cannot_be_done_is_refused_with_the_way_out(user):
    made_up_run(user.home / "r", "visibility", ["alpha"], 3)
    made_up_run(user.home / "plain", "accuracy", ["alpha"], 3)
    user.write("logo.png", "<script>")
    user.env["PATH"] = str(user.home)
    for words, said in {
        "r --client --colour red;x --out a.html": "hex digits",
        "r --client --logo logo.png --out a.html": "PNG, JPEG",
        "r --colour c00 --out a.html": "Add --client",
        "plain --client --out a.html": "brand_terms",
        "r --client --out a.pdf": "ends in .html",
    }.items():
        assert said in user(f"report {words}", code=2).err
    assert not list(user.home.glob("a.*"))


@pytest.mark.heavy
def test_it_prints_to_at_most_four_sheets_however_much_there_is_to_say(user):
    from pypdf import PdfReader

    shutil.which("chromium") or shutil.which("google-chrome") or lacking("Chromium on PATH")
    engines = [f"an_engine_with_a_long_name_{n}" for n in range(12)]
    for period in ("2026-01-01", "2026-01-08"):
        made_up_run(
            user.home / period, "visibility", engines, 12, period=period, text=" Acme, founded in 2015, and so on" * 20
        )
    user("report 2026-01-01 2026-01-08 --client --out client.pdf")
    first, *rest = (page.extract_text() for page in PdfReader(user.home / "client.pdf").pages)
    assert len(rest) <= 3 and all(words in first for words in ("Acme", "Ledgerly", "What to do next"))
    assert "How this was measured" in rest[-1] and [each.name for each in user.home.glob("askbench-*")] == []
