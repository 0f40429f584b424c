"""From the words that name SETs to the sets themselves."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from bench.bundled import bundled
from bench.errors import UserError, unknown, warn
from bench.files.questions import load_questions
from bench.records import QuestionSet, SetPlan

BUNDLED = {"demo": "demo.yaml"}


def load_sets(
    words: Sequence[str], given: Mapping[str, str], country: str | None, language: str | None
) -> list[SetPlan]:
    if not words:
        raise UserError(f"Name a question file, or a bundled set ({', '.join(BUNDLED)}).")
    plans = [_load(word, given) for word in dict.fromkeys(words)]
    names = [plan.set.name for plan in plans]
    for name in (name for name in names if names.count(name) > 1):
        raise UserError(f"Two of these sets are called '{name}'. Rename one file, or give it another `name:`.")
    for name in given.keys() - {name for plan in plans for name in plan.set.vars}:
        warn(f"--set {name} does nothing: no set has {{{name}}} in it.")
    return [replace(plan, set=_located(plan.set, country, language)) for plan in plans]


def _located(questions: QuestionSet, country: str | None, language: str | None) -> QuestionSet:
    """Spelled one way, since they are part of the set's identity."""
    tongue, _, region = (language or questions.language).replace("_", "-").partition("-")
    language = "-".join(filter(None, [tongue.lower(), region.upper() if len(region) == 2 else region.title()]))
    return replace(questions, country=(country or questions.country).upper(), language=language)


def _load(word: str, given: Mapping[str, str]) -> SetPlan:
    path = Path(word).expanduser()
    if word in BUNDLED and not path.is_file():
        path, origin = bundled("questions") / BUNDLED[word], word
    elif path.exists() or path.suffix or len(path.parts) > 1:
        origin = path.name
    else:
        raise UserError(f"There is no file '{word}'. {unknown('set', word, BUNDLED)}")
    questions = load_questions(path, given)
    return SetPlan(questions, (), origin=origin, given_vars=tuple(name for name in given if name in questions.vars))
