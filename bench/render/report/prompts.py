"""The prompts behind a set's standing, and the instruction that answer engines were given."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator

from bench.records import ENGINE, Provider
from bench.render.metric import Context
from bench.render.periods import Measurement
from bench.render.report.board import Board
from bench.render.report.model import Block, Code, Note
from bench.render.report.wording import listed
from bench.text.secrets import HIDDEN, KNOWN_KEY

NO_SEARCH = "no_search"


class Withheld(str):
    """Stands in for a prompt that must not be shown. Its text is the prompt's short hash."""


def short_hash(text: str) -> str:
    return text if isinstance(text, Withheld) else hashlib.sha256(text.encode(errors="replace")).hexdigest()[:12]


def label(name: str, text: str) -> str:
    return f"{name} {short_hash(text)}"


def used(measurement: Measurement) -> dict[str, str]:
    """The prompts of the reader and the judges, by their labels."""
    reads = any(row.facts.get("reader") for row in measurement.rows)
    found: dict[str, str] = {}
    for context in measurement.contexts:
        names = ["reader", "reader_searching"] if reads else []
        names += [grading.prompt for grading in context.plan.current_gradings.values()]
        stored = context.run.prompts
        found |= {label(name, stored[name]): stored[name] for name in names if name in stored}
    return found


def prompt_of(provider: Provider) -> str:
    """The prompt of the reader that answers from memory, which keeps it among its settings."""
    prompt = provider.settings.get("prompt")
    return prompt if isinstance(prompt, str) and "reader" in provider.settings else ""


def blocks(board: Board) -> Iterator[Block]:
    yield from _instructions(board)
    texts: dict[str, str] = {}
    for name, standing in board.standings.items():
        texts |= used(standing)
        own = (prompt_of(context.run.providers[name]) for context in standing.contexts)
        texts |= {label(NO_SEARCH, text): text for text in own if text}
    withheld = [name for name, text in texts.items() if isinstance(text, Withheld)]
    yield from (_code(text, f"Prompt {name}") for name, text in texts.items() if name not in withheld)
    if withheld:
        names = listed(withheld, len(withheld))
        yield Note(f"A prompt that does not come with askbench can name anybody, so its text is withheld: {names}.")


def _instructions(board: Board) -> Iterator[Block]:
    # For each text and whether it is the set's own: the engines that got it, where that is known.
    given: defaultdict[tuple[str, bool], list[str]] = defaultdict(list)
    without, unknown = [], []
    for name in board.order:
        for context in board.standings[name].contexts:
            if context.run.providers[name].kind == "search":
                continue
            text, is_own = _instruction(name, context), context.plan.set.instruction is not None
            if text is None:
                unknown.append(name)
            elif not text:
                without.append(name)
            else:
                given[text, is_own] += [name] if name in context.plan.instructions else []
    for (text, is_own), names in given.items():
        who = _all_of(names) if names else "those answer engines that take one"
        about = (
            f"The set's own instruction went to {who}" if is_own else f"askbench's default instruction went to {who}"
        )
        if isinstance(text, Withheld) or (is_own and board.set.withheld):
            yield Note(f"{about}. Its text is withheld.")
        else:
            yield from (Note(f"{about}:"), _code(text))
    if without:
        yield Note(f"askbench sent no instruction to {_all_of(without)}.")
    if unknown:
        yield Note(f"No instruction is on record for {_all_of(unknown)}.")


def _instruction(provider: str, context: Context) -> str | None:
    """What the provider was sent. Failing that, what the run offered to any engine that takes an instruction."""
    plan, default = context.plan, context.run.prompts.get(ENGINE)
    if provider in plan.instructions:
        return plan.instructions[provider]
    if context.run.purpose == "import":
        return None
    if plan.set.instruction is not None:
        return plan.set.instruction
    return default if default is None or isinstance(default, Withheld) else default.strip()


def _code(text: str, folded: str = "") -> Code:
    return Code(KNOWN_KEY.sub(HIDDEN, text).rstrip(), folded)


def _all_of(names: list[str]) -> str:
    return listed(list(dict.fromkeys(names)), len(names))
