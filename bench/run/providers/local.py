"""Keyword search over the user's own documents: free, keyless, and the baseline for a paid search."""

import sqlite3
import tempfile
from collections.abc import Hashable, Iterable, Sequence
from contextlib import closing
from dataclasses import asdict, replace
from functools import lru_cache, partial
from itertools import islice
from pathlib import Path

from bench.errors import UserError
from bench.files.corpus import Document, corpus_stamp, read_corpus
from bench.records import Json, Source, digest
from bench.run.providers.preset import Preset, Reply, Settings, Workspace, unprepared
from bench.run.transport.exchange import Calls, Vendor
from bench.run.transport.faults import Fault, Kind
from bench.text.words import passages, terms, words

LOCAL = Vendor("local", generation=0, parameters="tokenizer match results")
# A vendor of its own, so that it is asked only by name: a model is paid to read and judge each further search.
LOCAL_TITLES = replace(LOCAL, name="local_titles", generation=2)
INDEX_VERSION = 1  # Raise it when a change here or in words.py alters results: indexes and replies are cached.
PASSAGE_CHARS = 1500
TITLE_WEIGHT = 3.0

# FTS5's tokenizers. Its "ascii" splits at our spaces and leaves the letters of other scripts alone.
STEMS, WHOLE_WORDS, TRIGRAMS = "porter ascii", "ascii", "trigram"


def prepare(preset: Preset, workspace: Workspace) -> Preset:
    if workspace.corpus is None:
        raise UserError(f"The provider '{preset.name}' searches your own documents. Name them with --corpus PATH.")
    documents, content_hash = _read_once(workspace.corpus, corpus_stamp(workspace.corpus))
    folder, titles_only = workspace.cache_dir / "index", bool(preset.settings.get("titles_only"))
    index = _ensure_index(folder, documents, content_hash, preset.settings["tokenizer"], titles_only)
    # Settings are published, so the corpus goes by its content and not by its path.
    return replace(preset, settings={**preset.settings, "corpus": content_hash}, ask=partial(_ask, index))


@lru_cache(maxsize=1)
def _read_once(corpus: Path, _stamp: Hashable) -> tuple[tuple[Document, ...], str]:
    """Read the corpus once for all presets. The stamp changes with any file, and so makes it be read again."""
    documents = read_corpus(corpus)
    return documents, digest([digest(document) for document in documents])


def _ask(index: Path, question: str, settings: Settings, calls: Calls) -> Reply:
    query = _query(question, settings)

    def work() -> Json:
        try:
            return [asdict(source) for source in _search(index, query, settings["results"])] if query else []
        except sqlite3.Error as error:
            raise Fault(Kind.EXCEPTION, f"the local index cannot be searched: {error}") from None

    hits = calls.compute([index.name, question, dict(settings)], work)
    return Reply(sources=tuple(Source(**hit) for hit in hits))


def _query(question: str, settings: Settings) -> str:
    """Terms hold only letters and digits and are quoted, so nothing in a question is read as syntax."""
    wanted = terms(question)
    if settings["tokenizer"] == TRIGRAMS:
        wanted = list(dict.fromkeys(trigram for term in wanted for trigram in _trigrams(term)))
    operator = " AND " if settings["match"] == "all" else " OR "
    return operator.join(f'"{term}"' for term in wanted)


def _trigrams(word: str) -> list[str]:
    padded = f" {word} "  # Marks its ends, and gives even a one-letter word a trigram.
    return [padded[at : at + 3] for at in range(len(word))]


def _ensure_index(
    folder: Path, documents: Sequence[Document], content_hash: str, tokenizer: str, titles_only: bool
) -> Path:
    """The SQLite FTS5 file that indexes these documents. It is built unless an intact one is there."""
    name = digest([content_hash, tokenizer, INDEX_VERSION])[:32]
    index = folder / (f"{name}-titles.sqlite" if titles_only else f"{name}.sqlite")
    _require_support(tokenizer)
    try:
        if not _is_sound(index):
            _build(index, documents, tokenizer, titles_only)
    except (OSError, sqlite3.Error) as error:
        raise UserError(
            f"Cannot write the search index in {folder}: {error}. "
            "Set ASKBENCH_CACHE_DIR to a folder that is writable and has room."
        ) from None
    return index


def _search(index: Path, query: str, results: int) -> list[Source]:
    """The best documents for an FTS5 query by BM25, each as its best passage. Ties go by corpus order."""
    found: dict[str, Source] = {}
    # A connection of its own, as searches come from many threads.
    with closing(sqlite3.connect(index)) as db:
        ranking = "SELECT rowid FROM terms WHERE terms MATCH ? ORDER BY bm25(terms, ?, 1.0), rowid"
        with closing(db.execute(ranking, (query, TITLE_WEIGHT))) as hits:
            for hit in hits:
                if len(found) >= results:
                    break
                url, title, text = db.execute("SELECT * FROM passages WHERE rowid = ?", hit).fetchone()
                found.setdefault(url, Source(url, title, text))
    return list(found.values())


def _create_tables(db: sqlite3.Connection, tokenizer: str) -> None:
    db.execute("CREATE TABLE passages (url, title, text)")
    db.execute(f"CREATE VIRTUAL TABLE terms USING fts5(title, text, content='', tokenize='{tokenizer}')")


def _require_support(tokenizer: str) -> None:
    try:
        with closing(sqlite3.connect(":memory:")) as db:
            _create_tables(db, tokenizer)
    except sqlite3.OperationalError as error:
        raise UserError(
            f"Local search needs FTS5 with the '{tokenizer}' tokenizer, which this Python's SQLite "
            f"{sqlite3.sqlite_version} lacks ({error}). Use a Python with SQLite 3.34 or later and FTS5, "
            "such as python.org's."
        ) from None


def _is_sound(index: Path) -> bool:
    if not index.is_file():
        return False
    try:
        with closing(sqlite3.connect(index)) as db:
            db.execute("SELECT rowid FROM terms WHERE terms MATCH 'any'").fetchall()
            return db.execute("PRAGMA quick_check").fetchall() == [("ok",)]
    except (sqlite3.Error, UnicodeDecodeError):  # SQLite's complaint may quote the damaged bytes.
        return False


def _build(index: Path, documents: Iterable[Document], tokenizer: str, titles_only: bool) -> None:
    """Build the index under another name and then rename it, so that no run ever finds half of one."""
    index.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".draft-", dir=index.parent) as drafts:
        draft = Path(drafts, index.name)
        with closing(sqlite3.connect(draft)) as db, db:
            _create_tables(db, tokenizer)
            for document in documents:
                _add(db, document, titles_only)
        draft.replace(index)


def _add(db: sqlite3.Connection, document: Document, titles_only: bool) -> None:
    """Index each passage. A search of titles cannot tell which passage is best, so it gives the first."""
    for passage in islice(passages(document.text, PASSAGE_CHARS), 1 if titles_only else None):
        row = db.execute("INSERT INTO passages VALUES (?, ?, ?)", (document.url, document.title, passage))
        db.execute(
            "INSERT INTO terms (rowid, title, text) VALUES (?, ?, ?)",
            (row.lastrowid, _searchable(document.title), "" if titles_only else _searchable(passage)),
        )


def _searchable(text: str) -> str:
    """SQLite gets words that are already cut and folded, so every tokenizer treats accents and Han alike."""
    return f" {' '.join(words(text))} "


def _preset(name: str, tokenizer: str, match: str, note: str) -> Preset:
    settings = {"tokenizer": tokenizer, "match": match, "results": 5}
    return Preset(name, LOCAL, "search", unprepared, settings, note=note, prepare=prepare)


PRESETS: tuple[Preset, ...] = (
    _preset("local", STEMS, "any", "Keyword search: any of the question's words, with English stemming."),
    _preset("local_exact", WHOLE_WORDS, "any", "Keyword search: any of the question's words, unstemmed."),
    _preset("local_trigram", TRIGRAMS, "any", "Keyword search on three-letter pieces, which forgives typos."),
    _preset("local_all_terms", STEMS, "all", "Keyword search: one passage must hold every word but stop words."),
    Preset(
        "local_titles",
        LOCAL_TITLES,
        "search",
        unprepared,
        {"tokenizer": STEMS, "match": "any", "results": 5, "titles_only": True},
        note="Keyword search in titles alone: any of the question's words, with English stemming.",
        prepare=prepare,
    ),
)
