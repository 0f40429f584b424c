"""Reading the documents of `--corpus`: a folder of pages, one page, or a JSONL file."""

import io
import json
import logging
import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from bench.errors import UserError, warn
from bench.files import limits
from bench.files.page_formats import PAGE_FORMATS
from bench.files.text import read_bytes, read_text

SUFFIXES = (*PAGE_FORMATS, ".pdf")
JSONL = (".jsonl", ".ndjson")
WHAT_TO_GIVE = "Give --corpus a folder of Markdown, text, HTML, PDF or reST files, one such file, or a .jsonl file."
LINE_FORMAT = 'Write each line as {"url": "...", "title": "...", "text": "..."}.'


class Document(NamedTuple):
    url: str  # For a file, its path inside the corpus: it is published, so it says nothing of this machine.
    title: str
    text: str


def read_corpus(path: Path) -> tuple[Document, ...]:
    """The documents that have any text, in the same order on every machine."""
    if os.path.isdir(path):  # noqa: PTH112 - Path's own tests raise where permission is denied.
        found = list(_read_folder(path))
    elif not os.path.exists(path):  # noqa: PTH110
        raise UserError(f"The corpus {path} does not exist or cannot be reached. {WHAT_TO_GIVE}")
    elif path.suffix.lower() in JSONL:
        found = list(limits.within_row_limit(_read_jsonl(path), path))
    elif path.suffix.lower() in SUFFIXES:
        found = [_read_page(path, url=path.name)]
    else:
        raise UserError(f"The corpus {path} is not a kind of file that can be searched. {WHAT_TO_GIVE}")
    documents = tuple(document for document in found if document.text)
    if not documents:
        raise UserError(f"The corpus {path} holds no text to search. {WHAT_TO_GIVE}")
    return documents


def corpus_stamp(path: Path) -> tuple[tuple[Path, int, int], ...]:
    """The size and time of each file: a cheap way to tell whether a corpus needs reading again."""
    files = _pages_in(path) if os.path.isdir(path) else [path]  # noqa: PTH112
    return tuple(_stamp(file) for file in files)


def _stamp(file: Path) -> tuple[Path, int, int]:
    try:
        status = file.stat()
    except OSError:  # Reading it will say what is wrong.
        return file, 0, 0
    return file, status.st_size, status.st_mtime_ns


def other_files(folder: Path) -> list[Path]:
    """The files of a folder that are not read, because of their kind."""
    return [file for file in _files_in(folder) if file.suffix.lower() not in SUFFIXES]


def dates_in(path: Path) -> dict[str, object]:
    """What each record of a JSONL corpus, which has been read without fault, gives as its date."""
    rows = (json.loads(line) for line in read_text(path).split("\n") if line.strip())
    return {_storable(row["url"]): row.get("published") or row.get("date") for row in rows}


def _pages_in(folder: Path, on_error: Callable[[OSError], None] | None = None) -> list[Path]:
    return [file for file in _files_in(folder, on_error) if file.suffix.lower() in SUFFIXES]


def _files_in(folder: Path, on_error: Callable[[OSError], None] | None = None) -> list[Path]:
    pages: list[Path] = []
    for parent, folders, names in os.walk(folder, onerror=on_error):
        folders[:] = [name for name in folders if not name.startswith(".")]
        pages += (Path(parent, name) for name in names if not name.startswith("."))
    return sorted(pages, key=Path.as_posix)


def _read_folder(folder: Path) -> Iterator[Document]:
    def warn_of_folder(error: OSError) -> None:
        warn(f"Left out of the corpus: Cannot read {error.filename}: {error.strerror}.")

    for page in _pages_in(folder, warn_of_folder):
        try:
            yield _read_page(page, url=page.relative_to(folder).as_posix())
        except UserError as error:
            warn(f"Left out of the corpus: {error}")


def _read_page(path: Path, url: str) -> Document:
    suffix = path.suffix.lower()
    title, text = _read_pdf(path) if suffix == ".pdf" else PAGE_FORMATS[suffix](re.sub(r"\r\n?", "\n", read_text(path)))
    return _document(url, title.strip() or path.name, text)


def _read_pdf(path: Path) -> tuple[str, str]:
    from pypdf import PdfReader

    limits.check_size(path)
    content = read_bytes(path)
    logging.getLogger("pypdf").setLevel(logging.CRITICAL)  # Or each flaw in the file would be printed.
    try:
        pdf = PdfReader(io.BytesIO(content))
        title, text = (
            (pdf.metadata and pdf.metadata.title) or "",
            "\n\n".join(page.extract_text() for page in pdf.pages),
        )
    except Exception:  # A damaged file can make the parser raise anything.
        raise UserError(f"{path} is a damaged or locked PDF. Save it again, with no password.") from None
    if not text.strip():
        raise UserError(f"{path} holds no text. If it is a scan, put it through OCR.")
    return str(title), text


def _read_jsonl(path: Path) -> Iterator[Document]:
    # Not splitlines(): that also breaks at U+2028 and others, which JSON allows inside a string.
    lines = read_text(path).split("\n")
    limits.check_line_lengths(lines, path)
    for number, line in enumerate(lines, 1):
        if line.strip():
            yield _parse_line(line, place=f"{path}:{number}")


def _parse_line(line: str, place: str) -> Document:
    try:
        row = json.loads(line)
    except (ValueError, RecursionError):
        raise UserError(f"{place}: this line is not valid JSON. {LINE_FORMAT}") from None
    if not isinstance(row, dict):
        raise UserError(f"{place}: this line is not a JSON object. {LINE_FORMAT}")
    fields = {"url": row.get("url") or None, "title": row.get("title") or "", "text": row.get("text")}
    for name, value in fields.items():
        if not isinstance(value, str):
            problem = "missing" if value is None else "not a string"
            raise UserError(f"{place}: '{name}' is {problem}. {LINE_FORMAT}")
    return _document(*map(str, fields.values()))


def _document(url: str, title: str, text: str) -> Document:
    return Document(_storable(url), " ".join(_storable(title).split()), _storable(text).strip())


def _storable(text: str) -> str:
    """SQLite refuses a lone surrogate, and takes a NUL for the end of the text."""
    return re.sub(r"[\ud800-\udfff]", "\ufffd", text.replace("\0", " "))
