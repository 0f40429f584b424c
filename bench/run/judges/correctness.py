"""Does the answer agree with a reference?"""

from bench.records import GRADES, Answer, Question
from bench.run.judges.replies import last_object
from bench.run.judges.rubric import Rubric, Ruling, strict_object
from bench.run.transport.faults import BadReply


def applies(question: Question, answer: Answer) -> bool:
    return bool(question.references and answer.answer.strip())


def shown(question: Question, answer: Answer) -> dict[str, str]:
    references = "\n".join(f"- {reference}" for reference in question.references)
    return {"question": question.text, "references": references, "answer": answer.answer}


def read(reply: str) -> Ruling:
    verdict = last_object(reply) or {}
    grade = str(verdict.get("grade")).strip().lower().replace(" ", "_")
    if grade not in GRADES:
        raise BadReply(f"the judge's reply holds no grade: {reply[:200]!r}")
    return Ruling(grade, str(verdict.get("reason") or ""))


RUBRIC = Rubric(
    applies,
    shown,
    strict_object(reason={"type": "string"}, grade={"type": "string", "enum": list(GRADES)}),
    read,
)
