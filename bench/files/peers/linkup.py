"""The files of Linkup's standard-benchmark: responses, with their questions and their scores in two more."""

import json
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from bench.errors import UserError, warn
from bench.files.peers.answer_table import AnswerRow
from bench.files.runs.log import Log, amount, first_records
from bench.files.text import error_at, excerpt, read_text
from bench.records import EMPTY_ANSWER, NOT_APPLICABLE, Answer, Failure, Json, Source, Verdict, digest
from bench.text.dates import iso_date

JUDGE = "standard-benchmark"  # Its files do not say which models judged.
QUERIES, RESPONSES, EVALUATIONS = "queries.jsonl", "responses.json", "evaluations.json"
SCORES = {  # Their key for each of our metrics.
    "faithfulness": "faithfulness",
    "completeness": "completeness",
    "source_quality": "source_quality",
    "correctness_classifier": "hf_correctness_classifier",
    "correctness_grader": "hf_correctness_grader",
    "response_quality": "hf_response_quality",
    "bertscore_relevance": "automated_bertscore_relevance",
    "bertscore_faithfulness": "automated_bertscore_faithfulness",
}
RAW_F1 = ("bertscore_relevance", "bertscore_faithfulness")  # They store x, where we store 1 + 9x.
OWN = "askbench"  # The key in `metadata` under which an export keeps what their records have no field for.

Record = dict[str, Json]


class Files(NamedTuple):
    responses: Path
    evaluations: Path | None
    queries: Path | None


def find(paths: Sequence[Path], questions: Path | None) -> list[Files]:
    """Find each responses file among the paths or beside them, with its queries and scores. Names may be anything."""
    kinds = {path: _kind(path) for path in paths}
    given = {kind: [path for path in paths if kinds[path] == kind] for kind in (QUERIES, RESPONSES, EVALUATIONS)}
    if questions and _kind(questions) == QUERIES:
        given[QUERIES].append(questions)

    def companion(path: Path, own: str, wanted: str) -> Path | None:
        only = given[wanted] if len(given[wanted]) == 1 else []
        if only and len(given[own]) == 1:
            return only[0]
        twin = path.with_name(path.stem.replace(Path(own).stem, Path(wanted).stem) + Path(wanted).suffix)
        near = [each for each in given[wanted] if each.parent == path.parent]
        candidates = [twin]
        # Several runs may share their queries, but never their scores.
        if wanted == QUERIES or sum(each.parent == path.parent for each in given[own]) == 1:
            candidates += [*(near if len(near) == 1 else []), path.with_name(wanted)]
        if wanted == QUERIES:
            candidates += only
        return next((each for each in candidates if _kind(each) == wanted), None)

    scored = {path: companion(path, RESPONSES, EVALUATIONS) for path in given[RESPONSES]}
    for evaluations in (path for path in given[EVALUATIONS] if path not in scored.values()):
        if not (responses := companion(evaluations, EVALUATIONS, RESPONSES)):
            raise UserError(f"{evaluations} holds scores but no answers. Give its {RESPONSES} too.")
        scored[responses] = evaluations
    return [Files(path, evaluations, companion(path, RESPONSES, QUERIES)) for path, evaluations in scored.items()]


def read_answers(files: Files) -> Iterator[AnswerRow]:
    lines = Log[Record](files.queries, dict, remedy="") if files.queries else ()
    queries = {str(query.get("id")): query for _, query in lines}
    # By the ids inside each record: the outer ones slip after a query that has no responses.
    evaluations = {_key(record): record for record in _load(files.evaluations)} if files.evaluations else {}
    texts = {query_id: _object(record, "metadata").get("query_text") for (query_id, _), record in evaluations.items()}
    for response in _load(files.responses):
        query_id, _ = key = _key(response)
        query = queries.get(query_id) or {"text": texts.get(query_id)}
        if not _text(query, "text").strip():
            raise UserError(
                f"{files.responses} does not say what '{excerpt(query_id)}' asked. Give the {QUERIES} with that id too."
            )
        scores = _scores(response, evaluations.get(key, {}), files)
        answer = _answer(response, query, files.queries.stem if files.queries else Path(QUERIES).stem, scores)
        verdicts = () if answer.error else tuple(_verdicts(scores or _object(_own(response), "scores")))
        yield AnswerRow(1, answer, verdicts)


def _kind(path: Path) -> str:
    if not path.is_file():
        return ""
    if path.suffix == ".jsonl":
        is_query = ("text" in record and record.keys() <= {"id", "text", "metadata"} for record in first_records(path))
        return QUERIES if path.name == QUERIES or any(is_query) else ""
    try:
        first = next(_load(path), {}) if path.suffix == ".json" else {}
    except UserError:
        if path.name in (RESPONSES, EVALUATIONS) and not any(first_records(path)):
            raise  # It is one of Linkup's files but damaged, so it must not be skipped.
        return ""
    return RESPONSES if "response_text" in first else EVALUATIONS if "scores" in first else ""


def _load(path: Path) -> Iterator[Record]:
    try:
        return _records(json.loads(read_text(path)))
    except json.JSONDecodeError as error:
        raise error_at(path, error.lineno, f"this is not valid JSON ({error.msg}). Give the whole file.") from None
    except (ValueError, RecursionError):
        raise UserError(f"{path} cannot be read as JSON. Give the file as {JUDGE} wrote it.") from None


def _records(value: Json, depth: int = 2) -> Iterator[Record]:
    """Yield the records, which are in a map or a list under each query id, or at the top for `search single`."""
    if isinstance(value, dict) and value.keys() >= {"query_id", "system"}:
        yield value
    elif depth and isinstance(value, dict | list):
        for child in value.values() if isinstance(value, dict) else value:
            yield from _records(child, depth - 1)


def _answer(response: Record, query: Record, set_name: str, scores: Record) -> Answer:
    query_id, system = _key(response)
    own, about, failure = _own(response), _own(query), _failure(response)
    sources = response.get("sources")
    return Answer(
        set=_text(about, "set") or set_name,
        question_id=_text(about, "id") or query_id,
        question=query["text"],
        group=_text(about, "group"),
        provider=system,
        model=_text(_object(response, "metadata"), "model") or None,
        call_id=digest([query["text"], response])[:32],
        asked_at=_text(own, "asked_at"),
        answer=_text(response, "response_text"),
        reader=_text(own, "reader"),
        sources=tuple(_source(each) for each in sources if isinstance(each, dict)) if isinstance(sources, list) else (),
        latency_ms=amount(response.get("latency_ms")) or None,  # A 0 only fills the field.
        cost_usd=amount(own.get("cost_usd")),
        imported={"scores": scores} if scores and not failure else {},
        error=failure,
    )


def _source(record: Record) -> Source:
    return Source(
        _text(record, "url"),
        _text(record, "title"),
        _text(record, "snippet"),
        record.get("cited", True) != 0,
        iso_date(record.get("published")),
    )


def _failure(response: Record) -> Failure | None:
    metadata, own = _object(response, "metadata"), _own(response)
    if metadata.get("status") == "failed" or metadata.get("error"):
        stage = "reader" if own.get("failed_at") == "reader" else "provider"
        return Failure(stage, "reported", str(metadata.get("error") or "the call failed"))
    if _text(response, "response_text").strip() or own.get("reader"):  # A search may rightly find nothing to say.
        return None
    return EMPTY_ANSWER


def _scores(response: Record, evaluation: Record, files: Files) -> Record:
    length = len(_text(response, "response_text"))
    if _object(evaluation, "metadata").get("response_length", length) not in (length, None):
        warn(f"Some scores in {files.evaluations} are of other answers than {files.responses} has, and are left out.")
        return {}
    return _object(evaluation, "scores")


def _verdicts(scores: Mapping[str, Json]) -> Iterator[Verdict]:
    for metric, key in SCORES.items():
        value, grade = amount(scores.get(key)), NOT_APPLICABLE if scores.get(key) == NOT_APPLICABLE else None
        if value is not None and metric in RAW_F1:
            value = round(1 + 9 * min(value, 1), 10)
        if grade or (value is not None and value <= 10):
            yield Verdict(set="", provider="", metric=metric, judge=JUDGE, subject="", grade=grade, value=value)


# Any field may be null, or missing.


def _key(record: Record) -> tuple[str, str]:
    return str(record["query_id"]), str(record["system"])


def _own(record: Record) -> Record:
    return _object(_object(record, "metadata"), OWN)


def _object(record: Record, name: str) -> Record:
    return value if isinstance(value := record.get(name), dict) else {}


def _text(record: Record, name: str) -> str:
    return value if isinstance(value := record.get(name), str) else ""
