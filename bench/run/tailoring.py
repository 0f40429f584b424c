"""A set's country, language and instruction, in the words of each vendor that takes them."""

from collections.abc import Mapping

from bench.records import QuestionSet
from bench.run.providers.preset import Preset, Settings, overlaid

ENGINE = "engine"  # The prompt that holds our one line to answer engines.


def tailored(preset: Preset, questions: QuestionSet, prompts: Mapping[str, str]) -> Settings:
    line = prompts.get(ENGINE, "").strip() if questions.instruction is None else questions.instruction
    settings = preset.settings
    for name, value in {**locale(questions), "instruction": line}.items():
        if value and name in preset.takes:
            settings = overlaid(settings, preset.takes[name](value) or {})
    return settings


def ignored(preset: Preset, questions: QuestionSet) -> list[str]:
    """Which of the set's country and language this provider cannot be told."""
    return [
        name for name, value in locale(questions).items() if name not in preset.takes or not preset.takes[name](value)
    ]


def locale(questions: QuestionSet) -> dict[str, str]:
    return {name: value for name, value in (("country", questions.country), ("language", questions.language)) if value}
