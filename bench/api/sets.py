"""From what names the questions, or holds them, to the sets that are asked."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from bench.api import values
from bench.api.display import Display
from bench.api.options import RunOptions
from bench.errors import UserError, unknown, warn
from bench.files import bundled, config
from bench.files.paths import publishable
from bench.files.questions import SUFFIXES, load_questions, questions_from_rows
from bench.files.questions.drafts import located
from bench.files.questions.revisions import revised
from bench.records import Loading, QuestionSet, Run, SetPlan
from bench.run.datasets import DATASETS, load_dataset
from bench.text.countries import standard_country

BUNDLED = {"demo": "demo.yaml", "visibility": "template.yaml", "sample": "sample.yaml"}
IN_MEMORY = "questions"  # The name of a set that comes from no file.


class Names(tuple[str, ...]):
    """Names of sets, as on a command line. Any other list of texts holds the questions themselves."""


def names_in(sets: Any) -> Names | None:
    """None for questions that are held in memory."""
    if sets is None or isinstance(sets, Names):
        return sets or Names()
    if isinstance(sets, str | os.PathLike):
        return Names([values.path_text(sets)])
    if isinstance(sets, list | tuple) and sets and all(map(_is_a_file, sets)):
        return Names(map(values.path_text, sets))
    return None


def load_sets(sets: Any, options: RunOptions, display: Display) -> Sequence[SetPlan]:
    names = names_in(sets)
    plans = [_plan(_from_rows(sets, options), "", "", options)] if names is None else []
    words = [*(names or ()), *options.datasets]
    if not (plans or words):
        words = _default_words(options)
    plans += [_load(word, options, display) for word in expanded(words)]
    _refuse_namesakes(plans)
    for name in options.set.keys() - {name for plan in plans for name in plan.set.vars}:
        warn(f"--set {name} does nothing: no set has {{{name}}} in it.")
    plans = [market for plan in plans for market in _markets(plan, options)]
    _refuse_namesakes(plans)
    if not options.questions:
        return plans
    return revised(
        [Run(created_at="", period="", sets=tuple(plans), providers={})], options.questions, {}, options.layout
    )[0].sets


def expanded(words: Sequence[str]) -> list[str]:
    """Each set once. DATASET=FILE is one set, whatever FILE holds."""
    found = ([word] if word.partition("=")[0] in DATASETS else values.matches(word) for word in words)
    return list(dict.fromkeys(name for names in found for name in names))


def _refuse_namesakes(plans: Sequence[SetPlan]) -> None:
    names = [plan.set.name for plan in plans]
    for name in (name for name in names if names.count(name) > 1):
        raise UserError(f"Two of these sets are called '{name}'. Rename one file, or give it another `name:`.")


def _markets(plan: SetPlan, options: RunOptions) -> Iterator[SetPlan]:
    """Give the set once for each country. Two spellings of one, such as UK and GB, count as the first."""
    written = options.country or plan.set.countries
    countries: dict[str, str] = {}
    for country in written or [""]:
        countries.setdefault(standard_country(country.upper()), country)
    for country in countries.values():
        code = country if len(country) == 2 else standard_country(country.upper())  # A file may list names.
        questions, loading = located(replace(plan.set, countries=()), code, options.language), plan.loading
        if loading and code:
            loading = replace(loading, options={**loading.options, "country": code})
        yield replace(plan, set=questions.as_market() if len(countries) > 1 else questions, loading=loading)


def _is_a_file(item: object) -> bool:
    is_named_so = isinstance(item, str) and item.lower().endswith(SUFFIXES)
    return isinstance(item, os.PathLike) or (is_named_so and os.path.isfile(str(item)))  # noqa: PTH113 (It never raises.)


def _from_rows(rows: Any, options: RunOptions) -> QuestionSet:
    if hasattr(rows, "to_dicts"):  # A polars DataFrame.
        rows = rows.to_dicts()
    elif hasattr(rows, "columns"):
        rows = rows.to_dict("records")
    if isinstance(rows, Mapping | bytes) or not hasattr(rows, "__iter__"):
        raise UserError(f"Give the questions as a path, a list of texts or dicts, or a DataFrame; not {rows!r:.80}.")
    return questions_from_rows(list(rows), IN_MEMORY, options.set, options.layout)


def _default_words(options: RunOptions) -> list[str]:
    if options.samplers:
        return ["simpleqa", "frames"]
    for word in (word for word in options.providers if isinstance(word, str) and Path(word).is_file()):
        raise UserError(f"The option before {word} took it for one of its values. Put the file first.")
    raise UserError(f"Name a question file, a bundled set ({', '.join(BUNDLED)}) or one of `askbench datasets`.")


def _load(word: str, options: RunOptions, display: Display) -> SetPlan:
    path = Path(word).expanduser()
    name, _, copy = word.partition("=")
    if name in DATASETS and not path.is_file():
        with display.download(name) as show:
            file = values.one_path(copy) if copy else None
            dataset = load_dataset(name, file, config.cache_dir(), offline=options.offline, progress=show)
        origin, typed = (f"{name}={file.name}", f"{name}={publishable(file)}") if file else (name, name)
        return _plan(dataset, origin, typed, options)
    if word in BUNDLED and not path.is_file():
        path, origin, typed = bundled("questions") / BUNDLED[word], word, word
    elif path.exists() or (not copy and (path.suffix or len(path.parts) > 1)):
        origin, typed = path.name, publishable(path)
    else:
        raise UserError(f"There is no file '{word}'. {unknown('set', name, [*BUNDLED, *DATASETS])}")
    return _plan(load_questions(path, options.set, layout=options.layout), origin, typed, options)


def _plan(questions: QuestionSet, origin: str, typed: str, options: RunOptions) -> SetPlan:
    given = {name: value for name, value in options.set.items() if name in questions.vars}
    said = asdict(options.layout) | {"language": options.language}
    loading = Loading(typed, {name: value for name, value in said.items() if value}, given)
    return SetPlan(questions, (), origin=origin, given_vars=tuple(given), loading=loading)
