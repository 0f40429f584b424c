"""The plain shape in which the user's own systems give their answers and sources."""

from bench.files.sources import plain_source, stray_prose
from bench.records import Json
from bench.run.providers.preset import Reply, answer_text, refuse_error
from bench.run.transport.faults import BadReply


def plain_reply(body: Json, answer: Json, sources: Json, *, answers: bool) -> Reply:
    if not answer and not sources:
        refuse_error(body)
    if not isinstance(sources, list) and not (answers and sources is None):
        raise BadReply("the reply has no list of sources")
    if isinstance(answer, int | float) and not isinstance(answer, bool):
        answer = str(answer)
    try:
        found = tuple(map(plain_source, sources or []))
    except ValueError as error:
        raise BadReply(str(error)) from None
    # The reader would get nothing to read, and that would pass for a miss.
    if not answers and not any(source.text for source in found) and (stray := stray_prose(sources or [])):
        raise BadReply(f"no source has 'text', but one has '{stray}'. Give that as its 'text'")
    return Reply(found, answer_text(answer) if answers else "", searched=None)
