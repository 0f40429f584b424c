"""Recognising an answer that declines, such as “I could not find it”.

The subject must be the speaker or their sources. “If it cannot be found” is prose that an answer may well quote.
"""

import re

NOT = r"(?:n't|not|\ not)"
SOURCES = r"(?:results?|sources?|context|documents?|passages?|snippets?|excerpts?|information|texts?|pages?|evidence)"
DECLINES = re.compile(
    rf"""(?<![a-z])(?<!if\ )(?<!when\ )(?<!unless\ )(?:
        i\ (?:really\ |still\ )?(?:can|ca|could|do|did){NOT}\ (?:\w+ly\ |seem\ to\ )?
            (?:know|find|tell|say|answer|determine|confirm|verify|identify|locate|provide|help|have|see|recall|give)
      | i(?:'m|\ am|\ was)(?:\ unable|{NOT}\ (?:able|sure|certain|aware)|\ unsure)
      | (?:i|we)\ (?:have|found|see)\ no(?:thing)?\b
      | we\ (?:could{NOT}|were\ unable\ to)\ (?:find|determine)
      | (?:the|these|those|my)\ (?:(?:provided|given|available|retrieved|supplied|search)\ ){{0,2}}{SOURCES}
        \ (?:(?:provided|given|available)\ )?(?:do|does|did){NOT}\ (?:\w+ly\ )?
            (?:say|mention|contain|hold|state|specify|provide|include|give|answer|show|indicate|identify|name|list)
      | none\ of\ the\ (?:(?:provided|search)\ ){{0,2}}{SOURCES}
      | not\ (?:found|mentioned|stated|specified|given|available|provided)\ in\ the
        \ (?:(?:provided|given|search)\ ){{0,2}}{SOURCES}
      | (?:^|there\ is\ )(?:no|not\ enough|insufficient)\ (?:\w+\ )?information\b
      | the\ answer\ (?:can|could){NOT}\ be\ (?:found|determined)
      | ^(?:sorry,\ )?(?:unable\ to|cannot|can't|could{NOT})\ (?:find|determine|answer|tell)
      | (?:please|could\ you)\ (?:clarify|provide\ more)
    )""",
    re.VERBOSE,
)
HINTS = ("not", "n't", "no ", "none", "unable", "unsure", "insufficient", "please", "could you")
BARE_REFUSAL = re.compile(
    r"\W*(?:unknown|n/a|not (?:found|sure|known)|no (?:answer|idea|results?)(?: found)?|don't know|unanswerable)\W*"
)
CLAUSE_END = re.compile(r"((?<=[.!?;])\s|\n|\b(?:but|however|though|although)\b|, (?=(?:it|I) \w))")
GUESS = re.compile(r"\b(?:i (?:think|believe)|guess|probably|likely|the answer is)\b|\bbut\W+it(?: was| is|'s)\b")
PREAMBLE = re.compile(
    rf"\b(?:sorry|apologi[sz]e|unfortunately|i (?:have )?(?:searched|looked))\b|^\W*the (?:\w+ )?{SOURCES}\b"
)


def without_refusals(text: str) -> str:
    """Drop the clauses that decline, since a name inside “I cannot tell whether…” is no answer."""
    lower = text.lower()
    if not any(hint in lower for hint in HINTS) or not DECLINES.search(lower):
        return text
    return "".join(clause for clause in CLAUSE_END.split(text) if not DECLINES.search(clause.lower()))


def is_bare_refusal(text: str) -> bool:
    return len(text) < 40 and BARE_REFUSAL.fullmatch(text.lower()) is not None


def guesses(text: str) -> bool:
    return GUESS.search(text.lower()) is not None


def declines(text: str) -> bool:
    """Whether it offers no answer, going by its words alone. A doubt that follows an answer does not count."""
    lower = text.lower().replace("’", "'")
    if not any(hint in lower for hint in HINTS) or guesses(lower):
        return is_bare_refusal(lower)
    for clause in CLAUSE_END.split(lower)[::2]:
        if DECLINES.search(clause.strip()) or is_bare_refusal(clause):
            return True
        if re.search(r"\w", clause) and not PREAMBLE.search(clause):
            break
    return False
