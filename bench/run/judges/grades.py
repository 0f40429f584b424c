"""Reading a grade from a judge's reply, in our format or in any of the papers'. In doubt there is no grade."""

import re

from bench.records import Json
from bench.run.judges.replies import last_object
from bench.run.judges.rubric import Ruling
from bench.run.transport.faults import BadReply

REASON_CHARS = 1000
LETTERS = {"A": "correct", "B": "incorrect", "C": "not_attempted"}
WORDS = {
    **dict.fromkeys(("correct", "true", "yes"), "correct"),
    **dict.fromkeys(("incorrect", "false", "no"), "incorrect"),
    "not attempted": "not_attempted",
}
_WORD = "|".join(WORDS)
# "Decision: TRUE", "correct: yes", "evaluation: incorrect".
_LABELLED = re.compile(
    rf"(?:^|[.!] +)(?:final )?(?:decision|correct|evaluation|grade|verdict) ?:\s*({_WORD})\b(?! or |/)", re.I | re.M
)
# A line that is only a grade: "B", "Answer: B", "A: CORRECT", "The answer is incorrect".
_ALONE = re.compile(
    rf"(?i:(?:the )?(?:final |predicted )?(?:answer|grade|verdict)(?: is|:) ?)?"
    rf"(?:([ABC])(?:[:.)]? (?i:{_WORD}))?|(?i:(correct|incorrect|not attempted|true|false)))[.)]?"
)


def read_grade(reply: str) -> Ruling:
    verdict = {name.lower(): value for name, value in (last_object(reply) or {}).items()}
    prose = reply.strip()[:REASON_CHARS]
    if ruling := _by_parts(verdict):
        return ruling
    if grade := _from_fields(verdict):
        return Ruling(grade, str(verdict.get("reason") or (prose if "grade" not in verdict else "")))
    if grade := _from_prose(reply):
        return Ruling(grade, prose)
    raise BadReply(f"the judge's reply holds no grade: {reply[:200]!r}")


def _from_fields(verdict: dict[str, Json]) -> str | None:
    if "grade" in verdict:
        return _grade(str(verdict["grade"]))
    score = verdict.get("answer_score", verdict.get("score"))
    while isinstance(score, list) and len(score) == 1:
        [score] = score
    return {"1": "correct", "0": "incorrect"}.get(str(score).removesuffix(".0"))


def _from_prose(reply: str) -> str | None:
    plain = re.sub(r"""[*`#"'“”(]|^[\s>-]++""", "", reply.replace("_", " "), flags=re.MULTILINE)
    if labelled := _LABELLED.findall(plain):
        return _grade(labelled[-1])
    lines = [line.strip() for line in plain.splitlines() if line.strip()]
    found = {_grade(match[1] or match[2]) for line in lines[:1] + lines[-1:] if (match := _ALONE.fullmatch(line))}
    return found.pop() if len(found) == 1 else None


def _grade(word: str) -> str | None:
    word = word.strip()
    return LETTERS.get(word) or WORDS.get(word.lower().replace("_", " "))


def _by_parts(verdict: dict[str, Json]) -> Ruling | None:
    """Which parts of the reference were found, and what was given beyond them."""
    try:
        if paper := verdict.get("answer correctness"):
            parts = list(paper["Correctness Details"].items())
            extras, reason = paper.get("Excessive Answers") or [], paper.get("Explanation")
        else:
            parts = [(each["part"], each["found"]) for each in verdict["parts"]]
            extras, reason = verdict.get("extras") or [], verdict.get("reason")
    except (AttributeError, KeyError, TypeError):
        return None
    if not parts or not isinstance(extras, list) or not all(isinstance(found, bool) for _, found in parts):
        return None
    details = {
        "found": [str(part) for part, found in parts if found],
        "missing": [str(part) for part, found in parts if not found],
        "extras": [str(extra) for extra in extras],
    }
    return Ruling("incorrect" if details["missing"] or details["extras"] else "correct", str(reason or ""), details)
