"""The options as a type checker sees them. A test keeps these in step with `options`."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import timedelta
from os import PathLike
from typing import Any, TypedDict

AnyPath = str | PathLike[str]
Texts = str | Sequence[str]
Providers = str | Callable[[str], Any] | Sequence[str | Callable[[str], Any]]


class PluginKeywords(TypedDict, total=False):
    plugin: Texts


class ConfigKeywords(PluginKeywords, total=False):
    config: AnyPath | None


class OpeningKeywords(PluginKeywords, total=False):
    questions: Any
    set: Mapping[str, object]
    text_column: str
    answer_column: str
    sheet: str


class HidingKeywords(OpeningKeywords, total=False):
    anonymise: bool
    anonymise_providers: bool
    anonymise_brand: bool


class CompareKeywords(HidingKeywords, total=False):
    metric: Texts
    provider: Providers
    fail_on_drop: bool
    max_drop: float | str | None
    strict: bool
    corrected: bool


class ImportKeywords(HidingKeywords, total=False):
    name: str
    period: str
    provider_column: str


class LoadKeywords(HidingKeywords, total=False):
    weights: AnyPath | None
    judge: str
    corrected: bool
    standing: str
    by: Texts
    labels: AnyPath | Sequence[AnyPath] | None


class PageKeywords(LoadKeywords, total=False):
    title: str
    about: str
    max_answers: int
    templates: AnyPath | None


class ReportKeywords(PageKeywords, total=False):
    client: bool
    logo: AnyPath | None
    colour: str


class GradeKeywords(HidingKeywords, ConfigKeywords, total=False):
    judge: str | Mapping[str, str]
    judge_prompt: AnyPath | Mapping[str, AnyPath]
    task: Texts
    rubric: Mapping[str, str]
    stance: bool
    quality: bool | Texts
    bertscore_model: AnyPath
    concurrency: int
    timeout: float | None
    retries: int
    retry_errors: bool
    flex: bool
    offline: bool
    allow_private: bool
    rpm: Mapping[str, float]
    max_cost: float | None


class RunKeywords(GradeKeywords, total=False):
    out: AnyPath | None
    providers: Providers
    samplers: Texts
    datasets: Texts
    model: Mapping[str, str]
    sweep: Texts | Mapping[str, Iterable[object]]
    corpus: AnyPath | None
    reader: str | None
    reader_budget: int | None
    searches: int | None
    period: str | None
    limit: int | None
    seed: int | None
    shard: str | tuple[int, int]
    group: Texts
    repeats: int | None
    dry_run: bool
    country: Texts
    language: str
    max_calls: int | None
    max_age: str | timedelta | None
    fresh: bool
    clean: bool
    until_settled: bool
    margin: float | None
    prefer: str


class CheckKeywords(RunKeywords, total=False):
    detect: float | None
    baseline: AnyPath | None


class NoiseKeywords(RunKeywords, total=False):
    baseline: AnyPath
    sample: int
