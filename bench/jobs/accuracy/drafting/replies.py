"""The form of the writer's reply, and reading it."""

from bench.files.questions.drafts import normalised
from bench.jobs.accuracy.drafting.filters import Candidate
from bench.records import Json
from bench.run.transport.faults import BadReply
from bench.tasks import TEXT, JudgeReply, list_of, strict_object
from bench.text.visible import without_controls

LONGEST = {"question": 500, "answer": 500, "quote": 4000}


SCHEMA = strict_object(questions=list_of(strict_object(**dict.fromkeys(LONGEST, TEXT))))


def parse(reply: JudgeReply) -> list[Candidate]:
    """An empty list is a usable reply, since a passage may hold no fact."""
    bare_list = JudgeReply(f'{{"questions": {reply[reply.find("[") : reply.rfind("]") + 1]}}}')
    found = reply.json.get("questions", bare_list.json.get("questions") if "question" in reply.json else None)
    if not isinstance(found, list):
        raise BadReply("its reply holds no questions")
    items = (item if isinstance(item, dict) else {} for item in found)
    return [Candidate(*(_line(item.get(name), longest) for name, longest in LONGEST.items())) for item in items]


def _line(value: Json, longest: int) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        return ""
    text = normalised(without_controls(" ".join(str(value).split()))).encode(errors="replace").decode()
    return text if len(text) <= longest else ""
