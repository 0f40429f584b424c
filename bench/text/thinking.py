"""The reasoning that some models write before their answer, which is no part of the answer."""

import re
from dataclasses import replace

from bench.records import EMPTY_ANSWER, WITH_THINKING, Answer

OPENING = re.compile(r"<think(?:ing)?>", re.IGNORECASE)
CLOSING = re.compile(r"(?<!`)</think(?:ing)?>", re.IGNORECASE)  # After a backtick, an answer is talking about the tag.
# So it is where a tag that closes nothing stands within a sentence.
WITHIN_SENTENCE = re.compile(r"""(?:(?<=[\w,:] )|(?<= ["'“‘(]))<|<[^>]*>(?: [a-z]|[.,;)])""")
# Reasoning that begins a later line or sentence. A code block is matched only to be kept.
LATER = re.compile(
    r"(```.*?```)|(?:^|(?<=[.!?])) ?<think(?:ing)?>(?:(?!</?think).)*+</think(?:ing)?>",
    re.IGNORECASE | re.MULTILINE | re.DOTALL,
)


def without_thinking(text: str) -> str:
    """Drop a text's reasoning. If it begins with reasoning that is never closed, nothing is left."""
    text = text.strip()
    start = 0
    for closing in CLOSING.finditer(text):
        before = text[start : closing.start()].lstrip()
        # Some chat templates put the first opening tag in the prompt, so the reply lacks it.
        lacks_opening = start == 0 and not OPENING.search(before) and not WITHIN_SENTENCE.match(text, closing.start())
        if not (OPENING.match(before) or lacks_opening):
            break
        start = closing.end()
    answer = text[start:].lstrip()
    if OPENING.match(answer):
        return ""
    return LATER.sub(lambda found: found[1] or " ", answer).strip() if OPENING.search(answer) else answer


def answer_alone(answer: Answer) -> Answer:
    """The answer with any reasoning set aside. One that is all reasoning is a failure, as it is in a run."""
    if "<" not in answer.answer or not (OPENING.search(answer.answer) or CLOSING.search(answer.answer)):
        return answer
    text = without_thinking(answer.answer)
    if text == answer.answer.strip() or WITH_THINKING in answer.imported:
        return answer
    return replace(
        answer,
        answer=text,
        imported=answer.imported | {WITH_THINKING: answer.answer},
        error=answer.error or (None if text else EMPTY_ANSWER),
    )
