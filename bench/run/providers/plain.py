"""The plain shape in which the user's own systems give their answers and sources."""

from bench.records import Json, Source
from bench.run.providers.preset import Reply, answer_text
from bench.run.transport.faults import BadReply


def plain_reply(answer: Json, sources: Json, *, answers: bool) -> Reply:
    if not isinstance(sources, list) and not (answers and sources is None):
        raise BadReply("the reply has no list of sources")
    if isinstance(answer, int | float) and not isinstance(answer, bool):
        answer = str(answer)
    return Reply(tuple(map(_source, sources or [])), answer_text(answer) if answers else "", searched=None)


def _source(given: Json) -> Source:
    if isinstance(given, str):
        return Source(given)
    if not isinstance(given, dict) or not (given.get("url") or given.get("text")):
        raise BadReply("a source must be an address, or have 'url' or 'text'")
    return Source(
        given.get("url") or "", given.get("title") or "", given.get("text") or "", given.get("cited") is not False
    )
