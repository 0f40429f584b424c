import json

import pytest

from bench.errors import UserError
from bench.files.corpus import Document, read_corpus


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode())
    return folder


def test_a_folder_gives_its_visible_pages_under_relative_urls(tmp_path):
    names = ["b.txt", "a/deep/page.MD", ".git/notes.md", "a/.draft.md", "logo.png"]
    write(tmp_path, dict.fromkeys(names, "Words.") | {"blank.md": " \n"})
    assert [document.url for document in read_corpus(tmp_path)] == ["a/deep/page.MD", "b.txt"]


@pytest.mark.parametrize(
    ("name", "content", "title"),
    [
        ("a.md", "Intro\n\n## Using C# ##\n\n# Later", "Using C#"),
        ("a.md", "Billing\r\n=======\r\nText", "Billing"),
        ("a.md", "```sh\n# a comment\n```\n# Billing", "Billing"),
        ("a.md", '---\ntitle: "Billing"\n---\n# Other', "Billing"),
        ("a.md", "---\nlayout: page\n---\nText", "a.md"),
        ("a.rst", "=======\nBilling\n=======\n\nText", "Billing"),
        ("a.txt", "No heading here.", "a.txt"),
        ("a.html", "<title>Tax &amp; VAT</title><h1>Other</h1>", "Tax & VAT"),
        ("a.html", "<svg><title>Icon</title></svg><h2>Bill<b>ing</b></h2>", "Billing"),
    ],
)
def test_a_page_is_titled_by_its_first_heading_or_else_its_name(tmp_path, name, content, title):
    (document,) = read_corpus(write(tmp_path, {name: content}) / name)
    assert (document.url, document.title) == (name, title)


def test_html_gives_only_what_a_browser_shows(tmp_path):
    page = """<head><title>T</title><style>p {}</style><script>let a = "<p>";</script></head>
        <!-- note --><![odd]><div hidden><div>menu</div>more</div>
        <p>One <i>wo</i>rd<br>more.<p>Two<table><tr><td>a<td>b</table>"""
    (document,) = read_corpus(write(tmp_path, {"a.html": page}))
    assert document.text == "One word more.\n\nTwo\n\na b"


def test_jsonl_lines_end_only_at_newlines_and_need_no_title(tmp_path):
    write(tmp_path, {"c.jsonl": '\ufeff{"url": "u", "text": "a\u2028b"}\r\n\n'})
    assert read_corpus(tmp_path / "c.jsonl") == (Document("u", "", "a\u2028b"),)


def test_what_sqlite_cannot_hold_is_replaced(tmp_path):
    write(tmp_path, {"c.jsonl": json.dumps({"url": "u\ud800", "title": "t\0t", "text": "a\0b\udfff"})})
    assert read_corpus(tmp_path / "c.jsonl") == (Document("u\ufffd", "t t", "a b\ufffd"),)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("{", "not valid JSON"),
        ("[]", "not a JSON object"),
        ('{"text": "t"}', "'url' is missing"),
        ('{"url": "u", "body": "t"}', "'text' is missing"),
        ('{"url": "u", "text": 7}', "'text' is not a string"),
    ],
)
def test_a_bad_line_is_named_with_its_cause_and_the_fix(tmp_path, line, cause):
    write(tmp_path, {"c.jsonl": '{"url": "u", "text": "t"}\n\n' + line})
    with pytest.raises(UserError, match=rf"c\.jsonl:3: .*{cause}\. Write each line"):
        read_corpus(tmp_path / "c.jsonl")


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("nowhere", "does not exist"),
        ("c.jsonl", "no text"),
        (".", "no text"),
        ("a.docx", "not a kind of file"),
    ],
)
def test_a_corpus_with_nothing_to_search_is_refused(tmp_path, name, cause):
    write(tmp_path, {"c.jsonl": "\n", "a.docx": "%PDF"})
    with pytest.raises(UserError, match=f"{cause}.*--corpus"):
        read_corpus(tmp_path / name)


def test_one_unreadable_file_is_only_a_warning(tmp_path, caplog):
    write(tmp_path, {"good.md": "Words."})
    try:
        (tmp_path / "broken.md").symlink_to(tmp_path / "gone")
    except OSError:
        pytest.skip("this system allows no symbolic links")
    assert [document.url for document in read_corpus(tmp_path)] == ["good.md"]
    assert "broken.md" in caplog.text
