"""init accuracy --from: questions written from documents."""

import csv
import gzip
import io
import json
import os
import re
from datetime import UTC, datetime
from email.utils import format_datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bench.files.questions import load_questions
from bench.jobs.accuracy.drafting.drafter import Kept
from bench.jobs.accuracy.drafting.filters import Candidate, Dropped, flaw, is_quoted
from bench.jobs.accuracy.drafting.table import as_csv
from bench.run.listings import parse_listing
from tests.support import web, world
from tests.support.server import Response

heavy = pytest.mark.heavy
TEXT = "The Orlen bridge, called “Old Red”, opened in 1901. It has 1 span of 1.5 km."


def facts(*numbers):
    return " ".join(f"The code of town {n} is K{n}." for n in numbers)


def models(user, knows=(), fails=(), **usage):
    def reply(seen):
        prompt = world.prompt_of(seen)
        if "<document>" in prompt:
            numbers = re.findall(r"town (\d+)", world.between("document", prompt))
            written = [{"question": world.question(n), "answer": f"K{n}", "quote": facts(n)} for n in numbers]
            return world.completion(json.dumps({"questions": written}), **usage)
        if "own knowledge" not in prompt:
            return world.model(seen)
        if (number := world.number_in(prompt)) in fails:
            return Response({"error": {"message": "No."}}, 400)
        return world.completion(f"K{number}" if number in knows else "I do not know.")

    return user.vendor("openai", reply)


def rows(user, name="questions.csv"):
    return list(csv.DictReader(io.StringIO(user.read(name))))


def pdf(text):
    from pypdf import PdfWriter
    from pypdf.generic import DictionaryObject, NameObject, StreamObject

    writer, content = PdfWriter(), StreamObject()
    page = writer.add_blank_page(600, 200)
    font = DictionaryObject(
        {NameObject("/Subtype"): NameObject("/Type1"), NameObject("/BaseFont"): NameObject("/Helvetica")}
    )
    page[NameObject("/Resources")] = DictionaryObject({NameObject("/Font"): DictionaryObject({NameObject("/F"): font})})
    content.set_data(f"BT /F 12 Tf 10 100 Td ({text}) Tj ET".encode())
    page.replace_contents(content)
    writer.write(file := io.BytesIO())
    return file.getvalue()


@pytest.mark.parametrize(
    ("question", "answer", "quote", "reason"),
    [
        ("When did the Orlen bridge open?", "1901", 'called "Old Red",\n opened in 1901', None),
        ("When did the Orlen bridge open?", "1902", "opened in 1902", Dropped.NO_QUOTE),
        ("How long is the Orlen bridge?", "15 km", "1 span of 15 km", Dropped.NO_QUOTE),
        ("How many spans has the Orlen bridge?", "1", "opened in 1901", Dropped.NO_ANSWER),
        ("How many spans had the Orlen bridge in 1901?", "1", TEXT, None),
        ("Which bridge is Old Red?", "old red", TEXT, Dropped.GIVES_ANSWER),
        ("According to the article, When did Orlen open?", "1901", TEXT, Dropped.NEEDS_PAGE),
        ("When was the company founded?", "1901", TEXT, Dropped.NEEDS_PAGE),
        ("When did he die?", "1901", TEXT, Dropped.NEEDS_PAGE),
        ("When was the Ford Motor Company founded?", "1901", TEXT, None),
        ("When was the company Acme founded?", "1901", TEXT, None),
        ("When was the author of Emma born?", "1901", TEXT, None),
        ("In what year was the Tarn tunnel first opened?", "1901", TEXT, Dropped.REPEAT),
        ("When was the Vik tunnel first opened?", "1901", TEXT, None),
        ("When?", "", TEXT, Dropped.INCOMPLETE),
    ],
)
def test_filters(question, answer, quote, reason):
    earlier = Candidate("When was the Tarn tunnel first opened?", "1901", TEXT)
    assert flaw(Candidate(question, answer, quote), TEXT, [earlier]) == reason


@pytest.mark.parametrize("text", ["a|b", "=1+1", "+44", "-5", "@x", "007", "3-1", '["a"]', "contains: x", "é, a b.md"])
def test_the_table_reads_back_and_holds_no_formula(tmp_path, text):
    table = as_csv([Kept(Candidate(text, text, text), text, True)], "a:b", "a:c")
    (file := tmp_path / "q.csv").write_text(table, encoding="utf-8")
    [read] = load_questions(file).questions
    assert (read.text, read.references, read.urls) == (text, (text,), (text,))
    assert not any(cell.startswith(tuple("=+-@")) for row in csv.reader(io.StringIO(table)) for cell in row)


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.text())
def test_any_text_in_a_feed_is_read_or_passed_over(text):
    listing = parse_listing(
        f"<rss><item><link>{text}</link><pubDate>{text}</pubDate></item></rss>".encode(), "http://a.example/"
    )
    assert listing is None or all(each.url for each in listing.pages)


def test_nothing_is_read_without_a_writer(user):
    assert "no model's key is set" in user("init accuracy --from missing", code=2).err


@heavy
def test_from_a_folder_to_a_leaderboard(user):
    model = models(user, knows=[1], fails=[2])
    user.write("docs/a b.md", facts(*range(1, 9)))
    (user.home / "docs/c.pdf").write_bytes(pdf(facts(11, 12, 13)))
    done = user("init accuracy --from docs --count 4")
    assert [row["answer"] for row in rows(user)] == ["K3", "K4", "K11", "K12"]
    assert "1  answered rightly" in done.out and "1  could not be checked" in done.out
    assert done.out.strip().endswith("askbench run questions.csv --corpus docs")
    assert "already there" in user("init accuracy --from docs", code=2).err

    model.seen.clear()
    ran = user("run questions.csv --corpus docs --providers local,no_search --judge rules --out r")
    assert not any("own knowledge" in world.prompt_of(seen) for seen in model.seen)
    assert "model-written" in ran.out + ran.err
    assert user.summary().value("gold_recall", "local") == 1
    user("render r --anonymise --anonymise-providers --out site")
    for name in ("index.html", "method.html", "report.md"):
        page = user.read(f"site/{name}")
        assert "model-written" in page and "zero by construction" in page and "openai:" not in page


@heavy
def test_old_files_known_questions_and_a_short_set(user):
    models(user, knows=[1])
    user.write("docs/new.txt", facts(1))
    user.write("docs/old.txt", facts(2))
    os.utime(user.home / "docs/old.txt", (1e9, 1e9))
    assert "--keep-known" in user("init accuracy --from docs --since 7d", code=1).err
    done = user("init accuracy --from docs --since 7d --keep-known")
    assert "1 older than --since" in done.err and "Only 1 of the 100" in done.err
    about = load_questions(user.home / "questions.csv").about
    assert "model-written" in about and "no-search" not in about


@heavy
def test_max_cost_keeps_what_was_paid_for(user):
    model = models(user, completion_tokens=10**6)
    user.write("docs/a.txt", facts(1, 2))
    user.write("docs/b.txt", facts(3, 4))
    assert "nothing was spent" in user("init accuracy --from docs --max-cost 0.0001", code=2).err
    assert "--max-cost" in user("init accuracy --from docs --count 4 --max-cost 0.2").err
    assert [(row["answer"], row["unknown_to"]) for row in rows(user)] == [("K1", ""), ("K2", "")]
    assert len(model.seen) == 1


@heavy
def test_sites_sitemaps_and_feeds(user):
    models(user)
    now, pages = datetime.now(UTC), {f"/{n}": web.html(f"<h1>Towns</h1><p>{facts(n)}</p>") for n in (1, 2, 3)}
    dated = f'<html><head><meta property="article:published_time" content="{now:%Y-%m-%d}"></head><body>{facts(4)}'
    pages |= {"/4": web.html(dated), "/": web.html("<p>Our towns: <a href=/2>two</a> and <a href=/3>three</a>.</p>")}
    pages["/5"] = web.html(dated.replace(f"{now:%Y-%m-%d}", "2019-05-06").replace(facts(4), facts(5)))
    pages["/6"] = web.html(f"<h1>Towns</h1><p>{facts(6)}</p>")
    site = user.serve(web.site(pages))
    item = f"<item><link>/2</link><pubDate>{format_datetime(now)}</pubDate></item>"
    urls = f"<url><loc>/1</loc><lastmod>{now.isoformat()}</lastmod></url>"
    urls += "<url><loc>/2</loc><lastmod>2001-01-01</lastmod></url>"
    urls += f"<url><loc>/5</loc><lastmod>{now.isoformat()}</lastmod></url>"
    urls += "<url><loc>/6</loc><lastmod>2999-01-01</lastmod></url>"
    listings = {
        "/map.gz": gzip.compress(f"<urlset>{urls}<url><loc>/3</loc></url><url><loc>/4</loc></url></urlset>".encode()),
        "/index.xml": b"<sitemapindex><sitemap><loc>/map.gz</loc></sitemap></sitemapindex>",
        "/rss": f"<rss><channel>{item}</channel></rss>".encode(),
        "/atom": b'<feed xmlns="http://www.w3.org/2005/Atom"><entry><link href="/3"/></entry></feed>',
    }
    pages |= {path: Response(body) for path, body in listings.items()}
    cases = {"/index.xml --since 7d": "14", "/rss --since 7d": "2", "/atom": "3", "/": "23"}
    for at, (source, expected) in enumerate(cases.items()):
        done = user(f"init accuracy {at} --count 4 --keep-known --from {site.url}{source}")
        assert sorted(row["urls"] for row in rows(user, f"{at}/questions.csv")) == [f"{site.url}/{n}" for n in expected]
        assert at or "2 older than --since; 2 with no date" in done.err


def test_records_have_their_own_dates_and_a_writer_may_give_a_bare_list(user):
    dates = [f"{datetime.now(UTC):%Y-%m-%d}", "2020-01-01", None]
    records = ({"url": f"u{n}", "text": facts(n), "published": date} for n, date in enumerate(dates))
    user.write("export.jsonl", "\n".join(map(json.dumps, records)))
    user.vendor(
        "openai", world.completion(json.dumps([{"question": world.question(0), "answer": "K0", "quote": facts(0)}]))
    )
    result = user("init accuracy --from export.jsonl --since 7d --count 2 --keep-known")
    assert "Left out: 1 older than --since; 1 with no date" in result.err and "ran out of new facts" in result.err
    assert [row["answer"] for row in rows(user)] == ["K0"]
    user.write("docs/a.md", facts(0))
    user.write("docs/b.docx", "")
    assert "1 of the kind .docx" in user("init accuracy other --from docs --count 1 --keep-known").err


@pytest.mark.parametrize(
    ("quote", "document", "stands"),
    [
        ("stored at 20 degrees", "It is stored at -20 degrees.", False),
        ("stored at -20 degrees", "It is stored at 20 degrees.", False),
        ("Stored at -20 degrees", "It is stored at −20 degrees.", True),
        ("from 10 - 20 degrees", "It runs from 10–20 degrees.", True),
    ],
)
def test_a_quote_keeps_its_signs(quote, document, stands):
    assert is_quoted(quote, document) == stands
