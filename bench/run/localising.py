"""Turns a set's country, language and instruction into the settings of each vendor that takes them."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial

from bench.records import ENGINE, UNLOCALISED, QuestionSet, Run, SetPlan
from bench.run.providers import locales
from bench.run.providers.preset import Preset, Reply, Settings, overlaid
from bench.run.transport.calls import CachedCalls
from bench.text.countries import standard_country


def ask_localised(
    preset: Preset, query: str, questions: QuestionSet, prompts: Mapping[str, str], calls: CachedCalls
) -> Reply:
    """Ask a provider, unless the cache holds its reply to the request that an earlier askbench made of the same.

    That request had the country and language as they are written, and came from the preset's `earlier_ask`.
    """
    line = _instruction(questions, prompts)
    written, spelled = locale(questions), _spelled(preset, questions)
    settings, earlier_settings = (_settings(preset, {**traits, "instruction": line}) for traits in (spelled, written))
    ask = partial(preset.ask, query, settings, calls)
    if not preset.earlier_ask and settings == earlier_settings:
        return ask()
    if reply := calls.if_cached(ask):  # Where both are cached, this one is the newer.
        return reply
    ask_as_before = partial(preset.earlier_ask or preset.ask, query, earlier_settings, calls)
    if reply := calls.if_cached(ask_as_before, earlier=True):
        lacked_locale = _unsupported(preset, written) - _unsupported(preset, spelled)
        return replace(reply, flags=(*reply.flags, UNLOCALISED)) if lacked_locale else reply
    return ask()


def with_what_is_sent(plan: SetPlan, presets: Mapping[str, Preset], prompts: Mapping[str, str]) -> SetPlan:
    """Record the instruction that each provider gets, and whether it gets the country."""
    asked = {name: presets[name] for name in plan.providers}
    return replace(
        plan,
        instructions={name: _instruction_sent(preset, plan.set, prompts) for name, preset in asked.items()},
        takes_country={name: _takes_country(preset, plan.set) for name, preset in asked.items() if plan.set.country},
    )


def with_countries_inferred(run: Run, presets: Mapping[str, Preset]) -> Run:
    """Work out who got the country in a folder that did not record it. An unknown vendor is left unknown."""

    def inferred(plan: SetPlan) -> SetPlan:
        found = {}
        for name in plan.providers if plan.set.country else ():
            provider = run.providers[name]
            variant = re.match(r"This is (\w+)", provider.note)
            preset = presets.get(variant[1] if variant else name)
            if provider.vendor == name and provider.settings.keys() & {"url", "python"}:  # The user's own system.
                found[name] = False
            elif preset and preset.vendor.name == provider.vendor:
                found[name] = _takes_country(preset, plan.set)
        return replace(plan, takes_country=found | plan.takes_country)

    return replace(run, sets=tuple(map(inferred, run.sets)))


def _takes_country(preset: Preset, questions: QuestionSet) -> bool:
    return "country" not in ignored(preset, questions)


def _instruction_sent(preset: Preset, questions: QuestionSet, prompts: Mapping[str, str]) -> str:
    """The instruction as this provider gets it, or nothing if it takes none."""
    line = _instruction(questions, prompts)
    return preset.extend_instruction(line, preset.settings) if _trait_settings(preset, "instruction", line) else ""


def ignored(preset: Preset, questions: QuestionSet) -> set[str]:
    """Which of the set's country and language this provider cannot be told."""
    return _unsupported(preset, _spelled(preset, questions))


def locale(questions: QuestionSet) -> dict[str, str]:
    return {name: value for name, value in (("country", questions.country), ("language", questions.language)) if value}


def locale_warnings(questions: QuestionSet) -> Iterator[str]:
    """Warn of codes that are not standard. They are allowed, as a vendor may take one and old folders must resume."""
    country, language = standard_country(questions.country), locales.standard_language(questions.language)
    for trait, standard, is_known, expected in (
        ("country", country, country in locales.COUNTRY_NUMBERS, "US or DE"),
        ("language", language, language.partition("-")[0] in locales.LANGUAGES, "de or pt-BR"),
    ):
        written = locale(questions).get(trait)
        problem = f"The {trait} '{written}' of {questions.name} is not a two-letter ISO code"
        if written and written != standard:
            yield f"{problem}, and is taken to mean {standard}. For a new folder, write {standard}."
        elif written and not is_known:
            yield f"{problem}, so vendors may reject or ignore it. Write one such as {expected}."


def _instruction(questions: QuestionSet, prompts: Mapping[str, str]) -> str:
    return prompts.get(ENGINE, "").strip() if questions.instruction is None else questions.instruction


def _spelled(preset: Preset, questions: QuestionSet) -> dict[str, str]:
    spelled = {
        "country": standard_country(questions.country),
        "language": preset.spell_language(locales.standard_language(questions.language)),
    }
    return {name: spelled[name] for name in locale(questions)}


def _settings(preset: Preset, traits: Mapping[str, str]) -> Settings:
    settings = preset.settings
    for name, value in traits.items():
        settings = overlaid(settings, _trait_settings(preset, name, value))
    return settings


def _unsupported(preset: Preset, traits: Mapping[str, str]) -> set[str]:
    return {name for name, value in traits.items() if not _trait_settings(preset, name, value)}


def _trait_settings(preset: Preset, name: str, value: str) -> Settings:
    return preset.takes[name](value) or {} if value and name in preset.takes else {}
