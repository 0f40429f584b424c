"""What `fuzz.py` feeds, and the inputs that it starts from. A target takes a scratch folder and some bytes.

A target passes over a refusal that the user would see as a message, and lets anything else be raised.
"""

import gzip
import json
import math
from contextlib import suppress
from datetime import date
from functools import partial
from types import SimpleNamespace

from bench.api import correcting, values
from bench.errors import UserError
from bench.files import sweeps
from bench.files.corpus import read_corpus
from bench.files.questions import load_questions
from bench.files.questions.brands import with_brand
from bench.files.runs.folder import RunFolder
from bench.jobs import audits, relevance, rubrics
from bench.jobs.accuracy import audit, grades
from bench.jobs.accuracy.drafting import replies
from bench.jobs.accuracy.rules import grade
from bench.jobs.citations import task as citations
from bench.jobs.quality import tasks
from bench.jobs.visibility import brands, facts, stance
from bench.jobs.visibility.drafting import profile, questions
from bench.records import Answer, FetchedPage, Provider, Question, QuestionSet, Run, SetPlan
from bench.run import documents, listings, website
from bench.run.pages import reading
from bench.run.pages.download import Download, NoPage
from bench.run.providers import mcp_result
from bench.run.transport.exchange import Raw
from bench.run.transport.faults import BadReply, Fault
from bench.tasks import JudgeInput, JudgeReply, JudgeTask
from bench.text import links
from bench.text.brands import Brand
from bench.text.dates import iso_date
from bench.text.sentences import sentence_around
from bench.text.terms import Term, Terms
from bench.text.visible import linked_urls, visible_text

HOME, SAID = "https://acme.example/", "Acme sells invoice software for $9 a month. Globex is dearer."
QUESTION = Question("Who sells it?", "q1", references=("Acme",))
SET = with_brand(QuestionSet("shops", (QUESTION,)), Brand(("acme.example",), (Term("Acme"),), facts=("It costs $5.",)))
ANSWER = Answer(set=SET.name, question=QUESTION.text, provider="exa", answer=SAID)
SITE = website.Website(HOME, (FetchedPage(url=HOME, status="ok", title="Acme", text=SAID),))


def question_file(suffixes, folder, data):
    for suffix in suffixes:
        (path := folder / f"questions{suffix}").write_bytes(data)
        with suppress(UserError):
            load_questions(path)


def mentions_and_links(folder, data):
    term, _, text = data.decode(errors="replace").partition("\n")
    visible = visible_text(text)
    for inside_words in (False, True):
        for start, end in Terms([Term(term)], inside_words=inside_words).spans(visible):
            assert 0 <= start < end <= len(visible)
            sentence_around(visible, start, end)
    list(links.addresses_in(text))
    for url in (term, *linked_urls(text)):
        links.page_of(url)
        if link := links.parse_link(url):
            links.site_of(link.host)


def rules(folder, data):
    reference, _, answer = data.decode(errors="replace").partition("\n")
    grade("What is it?", (reference,), answer)


def web_page(folder, data):
    """The first line is the Content-Type. The fetcher catches any error here, but a sound page would then be lost."""
    kind, _, body = data.partition(b"\n")
    page = Download(status="ok", final_url=HOME, content_type=kind.decode("latin-1"), body=body)
    if b"%PDF-" not in body:  # pypdf may raise anything for a damaged file, which is the `pdf` target's business.
        with suppress(NoPage):
            title, text = reading.read(page)
            assert text and len(title) <= reading.MOST_TITLE_CHARS
    website.telling_pages(HOME, map(website.Anchor, website.links_of(page)))
    assert all(isinstance(each, str) for each in website._metadata(website._tree(page)))
    documents._own_date(page)


def corpus_file(suffixes, folder, data):
    for suffix in suffixes:
        (path := folder / f"page{suffix}").write_bytes(data)
        with suppress(UserError):
            for document in read_corpus(path):
                assert b"\0" not in "".join(document).encode()  # Or SQLite could not hold it.


def listing(folder, data):
    if found := listings.parse_listing(data, HOME):
        for entry in (*found.pages, *found.sitemaps):
            assert entry.date is None or math.isfinite(entry.date)
            links.page_of(entry.url)
        website.telling_pages(HOME, (website.Anchor(entry.url) for entry in found.pages))


def corrections(folder, data):
    run = RunFolder(folder / "run")
    if not run.has_run():
        run.path.mkdir()
        run.save(
            Run(
                created_at="2026-01-05T00:00:00Z",
                period="2026-01-05",
                sets=(SetPlan(SET, ("exa",)),),
                providers={"exa": Provider("exa", "answer")},
            )
        )
        with run.answers.appending() as append:
            append(ANSWER)
    run.corrections.path.unlink(missing_ok=True)
    for suffix in (".csv", ".jsonl"):
        (path := folder / f"corrections{suffix}").write_bytes(data)
        with suppress(UserError):
            assert sum(correcting.correct(run.path, path)) == 1


def labels(folder, data):
    judged = {task.name: task for task in (stance.TASK, facts.TASK, JudgeTask(name="depth", value_unit="number"))}
    for suffix in (".csv", ".jsonl"):
        (path := folder / f"labels{suffix}").write_bytes(data)
        with suppress(UserError):
            assert audits.read_labels(path, judged) or audit.read_labels(path)


def reply_to(readers, folder, data):
    for read in readers:
        with suppress(BadReply):
            read(JudgeReply(data.decode(errors="replace")))


def steps_of(task, reply):
    """Take a task's steps with a judge that always gives this reply. As in a run, a wrong shape is a bad reply."""

    def ask(prompt, values, parse, schema):
        return Raw(200, reply).parsed(lambda raw: parse(reply))

    task.steps(JudgeInput(SET, QUESTION, ANSWER), SimpleNamespace(prompt="", ask=ask))


def drafted_questions(reply):
    known = profile.Profile("Acme", Brand(("acme.example",), (Term("Acme"),)), "en", "invoice software")
    for kind in (questions.UNBRANDED, questions.BRANDED):
        for question in questions.usable(kind, known, questions.parse(kind, reply), []):
            assert question.text.encode() and question.group in kind.intents


def dates(folder, data):
    given, _, asked_at = data.decode(errors="replace").partition("\n")
    listings.parse_date(given)
    if day := iso_date(given, asked_at):
        assert date.fromisoformat(day).isoformat() == day


def mcp(folder, data):
    """The SDK has checked how a result is wrapped, so the bytes are only its text or its structured content."""
    text = data.decode(errors="replace")
    results = [{"content": [{"type": "text", "text": text}]}]
    with suppress(ValueError, RecursionError):
        results.append({"content": [{"type": "resource_link", "uri": HOME}], "structuredContent": json.loads(text)})
    for result in results:
        assert mcp_result.tool_fault(Raw(200, json.dumps({**result, "isError": True})))
        for settings in ({}, {"answer": "answer"}, {"answer": "answer", "sources": "results"}):
            with suppress(Fault):
                for source in Raw(200, json.dumps(result)).parsed(partial(mcp_result.parse, settings)).sources:
                    assert all(isinstance(field, str) for field in (source.url, source.title, source.text))


def sweep(folder, data):
    """Values that were accepted are read back the same from the command that the report prints."""
    try:
        [(_, found)] = values.as_option("sweep", values.sweeps, [data.decode(errors="surrogateescape")])
    except UserError:
        return
    again = sweeps.read_values(",".join(map(sweeps.spelled, found)))
    assert json.dumps(again) == json.dumps(found)


PAGE = (
    '<!doctype html><html lang="en"><head><meta charset="utf-8"><title>Acme | Home</title><base href="/en/">'
    '<meta name="description" content="Invoices"><script type="application/ld+json">{"@type": "Article", '
    '"publisher": {"name": "Acme"}, "datePublished": "2025-03-04"}</script></head><body><nav><a href="about">About</a>'
    '</nav><h1>Acmé</h1><!-- c --><p>It &amp; <img alt="Globex"> &#233;</p><table><tr><td>1<td>2</table>'
    "<div hidden><svg></svg></div><footer>End</footer></body></html>"
)
WALL = (
    '<title>Just a moment...</title><div id="root"></div><noscript>Please enable JavaScript</noscript>'
    '<script>_cf_chl_opt</script><form><input type="password">Sign in to continue</form>'
)
PDF = (
    "%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj\n"
    "3 0 obj<</Type/Page/Parent 2 0 R/Contents 4 0 R/Resources<</Font<</F<</Subtype/Type1/BaseFont/Helvetica>>>>>>>>"
    "endobj\n4 0 obj<</Length 24>>stream\nBT /F 9 Tf (Acme.) Tj ET\nendstream endobj\n5 0 obj<</Title(Prices)>>endobj\n"
    "trailer<</Root 1 0 R/Info 5 0 R>>\nstartxref\n0\n%%EOF\n"
)
SITEMAP = '<urlset xmlns="a:b"><url><loc>https://acme.example/a</loc><lastmod>2025-03-04</lastmod></url></urlset>'

# Each target, and inputs to start from.
TARGETS = {
    "tables": (
        partial(question_file, (".csv", ".txt", ".json", ".jsonl")),
        [
            'sep=;\nid;question;answer;urls\n1;"Who, then?";"[""A"", 1.10]";https://a.example/\n',
            "Questions:\n1. Who?\n2. Why?\n",
            '{"question": "Who?", "answer": ["A", NaN], "group": "\\u00e9"}\n{"question": "Why?"}\n',
            '{"name": "n", "vars": {"a": 1}, "questions": ["Who is {a}?", {"question": "Why?", "answer": 2}]}',
        ],
    ),
    "yaml": (
        partial(question_file, (".yaml",)),
        [
            'vars: &v {brand: Acme}\nours: ["{brand}.example"]\nbrand_terms: [{term: A, match_case: true}]\n'
            "competitors:\n  - {name: B, domains: [b.example]}\ngroups:\n  a:\n    - Who is {brand}? # Note\n"
            "    - question: |\n        Why?\n      answer: [1, 'x']\n",
            "- &q {question: Who?}\n- <<: *q\n  id: !!str 2\n",
        ],
    ),
    "judges": (
        partial(
            reply_to,
            [grades.read_grade, stance.parse, tasks.read_claims, tasks.read_correct, partial(tasks.read_score, 5)],
        ),
        [
            '```json\n{"reason": "r", "grade": "correct", "score": [1e3], "correct": true,}\n```',
            '{"claims": [{"claim": "c", "supported": true, "source": 1}], "stance": "neutral", "quote": "q"}',
            '{"parts": [{"part": "p", "found": false}], "extras": []}',
            '{"Answer Correctness": {"Correctness Details": {"a": true}, "Excessive Answers": []}}',
            "**Decision:** TRUE\nA: CORRECT",
        ],
    ),
    "mentions": (
        mentions_and_links,
        ["Acmé Co\n- **Acme-Co** [1](https://u@www.acme.example:80/a_(b)?c=%20#d) ![i](x) <http://[::1]/> b.co.uk/x."],
    ),
    "rules": (rules, ["4 March 2019\nOn March 4th, 2019.", "$1,200.50\nAbout 1.2 million, or twenty-one % (1/2) -3e5"]),
    "pages": (
        web_page,
        [f"text/html; charset=utf-8\n{PAGE}", f"\n{WALL}", b"text/plain; charset=shift_jis\nAccess denied \x82\xa0"],
    ),
    "corpus": (
        partial(corpus_file, (".html", ".md", ".rst", ".jsonl")),
        [
            PAGE,
            "---\ntitle: 'A'\n---\n```\n# a\n```\n# B #\nC\n===\n",
            '{"url": "a", "title": "b", "text": "\\u00e9"}\n',
        ],
    ),
    "pdf": (partial(corpus_file, (".pdf",)), [PDF]),
    "listings": (
        listing,
        [
            SITEMAP,
            gzip.compress(SITEMAP.encode(), mtime=0),
            '<?xml version="1.0" encoding="UTF-8"?><sitemapindex><sitemap><loc>/s.xml</loc></sitemap></sitemapindex>',
            '<!DOCTYPE rss [<!ENTITY e "x">]><rss><channel><item><guid isPermaLink="true"><![CDATA[/a]]></guid>'
            "<link>&e;</link><pubDate>Tue, 04 Mar 2025 10:00:00 +0100</pubDate></item></channel></rss>",
            '<feed xml:base="/b/"><entry><link rel="alternate" href="c"/>'
            "<updated>2025-03-04T10:00Z</updated></entry></feed>",
        ],
    ),
    "corrections": (
        corrections,
        [
            "question_id,question,provider,label,repeat,set,fingerprint\nq1,who sells it?,exa,correct,1.0,shops,\n",
            f"id;label\n{audit.label_id(ANSWER)};not_attempted\n",
            '{"question": "Who sells it?", "provider": "exa", "label": false}\n',
        ],
    ),
    "labels": (
        labels,
        [
            "id,question,label\na1,Who?,correct\na2,Why?,0\n",
            'id,task,label\nt1,stance,neutral\nt2,facts,yes\nt3,depth,"7,5"\n',
            '{"id": "t1", "task": "depth", "label": 3}\n',
        ],
    ),
    "relevance": (
        partial(reply_to, [partial(relevance._parse, ["r1", "r2"])]),
        ['{"grades": [{"label": "r1", "grade": 3}, {"label": "R2", "grade": "2.0"}]}'],
    ),
    "citations": (
        partial(reply_to, [partial(citations._parse_claims, SAID), partial(citations._parse_checks, 1)]),
        [
            '{"claims": [{"claim": "It costs $9.", "passage": "invoice software for $9 a month"}]}',
            '{"checks": [{"claim": "#1", "support": "full", "quote": "$9"}]}',
        ],
    ),
    "rubric": (partial(reply_to, [rubrics.parse]), ['{"reason": "r", "meets": true}', "**Yes** — it does."]),
    "brands": (
        partial(reply_to, [partial(steps_of, brands.TASK)]),
        ['{"brands": ["**Acme**", {"name": "Globex \\u00e9"}], "recommended": "[Acme](https://acme.example)"}'],
    ),
    "facts": (
        partial(reply_to, [partial(steps_of, facts.TASK)]),
        ['{"contradictions": [{"fact": 1, "quote": "$9 a month"}, {"fact": "It costs $5.", "quote": ""}]}'],
    ),
    "written": (
        partial(reply_to, [replies.parse, drafted_questions]),
        [
            '{"questions": [{"question": "Who sells \\u00e9?", "answer": 9, "quote": "Acme", "intent": "price"}]}',
            '[{"question": "1. Is Acme good, or b.example?"}, "Which is best?"]',
            '{"discovery": "- Who?\\n- Why {a}?", "trust": ["Is acme.example/a safe?"]}',
        ],
    ),
    "profile": (
        partial(reply_to, [partial(profile.parse, SITE)]),
        [
            '{"brand": "Acme Co", "short_names": ["Acme"], "category": "Acme invoice software", "audience": ["firms"], '
            '"language": "en_GB", "rivals": [{"name": "Globex", "domain": "globex.example"}, "Initech"], "facts": '
            '[{"fact": "It costs $9.", "page": "https://acme.example/", "quote": "invoice software for $9 a month"}]}'
        ],
    ),
    "dates": (
        dates,
        [
            "3 days ago\n2025-03-04T10:00:00+01:00",
            "2025-03-04T10:00:00Z",
            "Tue, 04 Mar 2025 10:00:00 GMT",
            "March 4, 2025",
        ],
    ),
    "mcp": (
        mcp,
        [
            '{"answer": "A", "results": [{"url": "https://a.example", "title": "T", "text": "t"}, "a://b"]}',
            '{"result": {"web": [{"link": "a://b", "excerpts": ["e"], "extra_snippets": ["s"]}], "error": null}}',
            "An error occurred: HTTP 429",
            "Detailed Results:\n\n## A\nTitle: T\nURL: https://a.example\nPublished Date: 2025-03-04\nContent: c\n---",
        ],
    ),
    "sweep": (sweep, ["exa.a.b=3, -1.5e3,true,null,two words", """exa.c="a,\\"b\\u00e9",'1',''"""]),
}


def seeds_of(name):
    return [seed.encode() if isinstance(seed, str) else seed for seed in TARGETS[name][1]]
