"""The options of every command. A field is both a long option and a keyword of the Python API."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields
from itertools import starmap
from pathlib import Path
from typing import Any, Literal, NamedTuple, Self

from bench.api import values
from bench.api.values import at_least, flag, one_path, text
from bench.errors import UserError, unknown
from bench.files.questions.rubrics import mistake_in
from bench.files.tables import Layout
from bench.run.judging import Template


class Option(NamedTuple):
    read: Callable[[Any], Any]
    metavar: str
    help: str
    aliases: tuple[str, ...]
    # On a command line: whether it may be given again, and how many words follow it each time.
    takes: Literal["one", "again", "several", "any"]


def option(default: Any, read: Callable[[Any], Any], metavar: str, help: str, *aliases: str, takes: Any = "one") -> Any:
    return field(default_factory=lambda: default, metadata={"option": Option(read, metavar, help, aliases, takes)})


def switch(help: str, *aliases: str) -> Any:
    return option(False, flag, "", help, *aliases)


@dataclass(frozen=True, kw_only=True)
class Options:
    """A subclass may have a `heading`, under which --help lists the options that it declares."""

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> Self:
        """None stands for an option that is not given."""
        readers = {each.name: each.metadata["option"].read for each in fields(cls)}
        for name in given.keys() - readers.keys():
            raise unknown("option", name, readers)
        return cls(
            **{name: values.as_option(name, readers[name], each) for name, each in given.items() if each is not None}
        )


@dataclass(frozen=True, kw_only=True)
class Plugins(Options):
    plugin: tuple[str, ...] = option(
        (),
        values.texts,
        "MODULE",
        "a module of your vendors, metrics and judge tasks; may be given again",
        takes="again",
    )


@dataclass(frozen=True, kw_only=True)
class Configured(Plugins):
    config: Path | None = option(None, one_path, "FILE", "your own providers and prices (default: askbench.yaml)")


@dataclass(frozen=True, kw_only=True)
class Reading(Options):
    heading = "reading questions"
    questions: Path | None = option(None, one_path, "FILE", "take newer references and brand settings from here")
    set: Mapping[str, str] = option(
        {},
        values.pairs,
        "VAR=VALUE",
        "fill {VAR} in the questions, as in brand=Acme; may be given again",
        takes="again",
    )
    text_column: str = option("", text, "NAME", "the column that holds the question, where a table is ambiguous")
    answer_column: str = option("", text, "NAME", "the column that holds the answer")
    sheet: str = option("", text, "NAME", "the sheet of a workbook")

    @property
    def layout(self) -> Layout:
        return Layout(self.text_column, self.answer_column, self.sheet)


@dataclass(frozen=True, kw_only=True)
class Hiding(Options):
    heading = "what the report hides"
    anonymise: bool = switch("hide competitors, other sites and all answers' text", "--anonymize")
    anonymise_providers: bool = switch("hide vendors, models and all answers' text", "--anonymize-providers")
    anonymise_brand: bool = switch("as --anonymise, and hide your own name and addresses too", "--anonymize-brand")

    def __post_init__(self) -> None:
        object.__setattr__(self, "anonymise", self.anonymise or self.anonymise_brand)


def _templates(value: Any) -> dict[str, str]:
    """The texts of the files, by set."""
    return {
        name: "" if file == "default" else Template.read(one_path(file)) for name, file in values.by_set(value).items()
    }


def _rubrics(value: Any) -> dict[str, str]:
    rubrics = values.pairs(value)
    for mistake in filter(None, starmap(mistake_in, rubrics.items())):
        raise ValueError(f"needs {mistake}".rstrip("."))
    return rubrics


def _families(value: Any) -> tuple[str, ...]:
    """--quality, as the groups of tasks that it stands for."""
    if isinstance(value, bool):
        return ("quality",) if value else ()
    known = ("grounding", "judges", "similarity")
    for name in (name for name in values.names(value) if name not in (*known, "all")):
        if Path(name).is_file():
            raise UserError(f"The option before {name} took it for one of its values. Put the file first.")
        raise unknown("quality family", name, (*known, "all"))
    return known if "all" in values.names(value) else values.names(value) or ("quality",)


@dataclass(frozen=True, kw_only=True)
class Judges(Options):
    heading = "judging"
    judge: Mapping[str, str] = option(
        {},
        values.by_set,
        "[SET=]J",
        "who grades the answers: VENDOR:MODEL, or rules, which needs no key (default: a model, if a key is set)",
        takes="again",
    )
    judge_prompt: Mapping[str, str] = option(
        {},
        _templates,
        "[SET=]FILE",
        "a paper's own template, with its placeholders and reply format; 'default' goes back to ours",
        takes="again",
    )
    task: tuple[str, ...] = option(
        (),
        values.names,
        "NAME[,NAME]",
        "further tasks, such as stance, links, quality or a plugin's",
        takes="again",
    )
    rubric: Mapping[str, str] = option(
        {},
        _rubrics,
        "NAME=TEXT",
        "a standard in plain words, which a judge answers yes or no; may be given again",
        takes="again",
    )
    stance: bool = switch("the same as --task stance: how does each answer that mentions the brand speak of it?")
    quality: tuple[str, ...] = option(
        (), _families, "FAMILY", "the same as --task quality; or name grounding, judges, similarity or all", takes="any"
    )
    bertscore_model: str = option(
        "", values.path_text, "M", "for similarity: a model's name or folder (default: roberta-large)"
    )


@dataclass(frozen=True, kw_only=True)
class Calling(Options):
    heading = "how calls are made"
    concurrency: int = option(
        8, at_least(1), "N", "answers in flight for each provider and each judge (default: 8)", "--max-concurrent-tasks"
    )
    timeout: float | None = option(
        None, values.positive, "S", "seconds for one attempt, or for a whole research job (default: the provider's own)"
    )
    retries: int = option(3, at_least(0), "N", "further attempts after a fault in transit (default: 3)")
    retry_errors: bool = switch(
        "fetch pages that failed in transit again; in a run, also pay again for refused, empty and truncated answers"
    )
    flex: bool = switch("read and judge at half price, and more slowly, where the model has a flex tier")
    offline: bool = switch("use only the cache, whatever its age; needs no key")
    allow_private: bool = switch("let tasks fetch pages at private addresses, as on an intranet")
    rpm: Mapping[str, float] = option(
        {}, values.paces, "VENDOR=N", "send this vendor at most N requests a minute", takes="again"
    )
    max_cost: float | None = option(None, values.dollars, "USD", "stop at this spend, readers and judges included")


@dataclass(frozen=True, kw_only=True)
class GradeOptions(Hiding, Calling, Reading, Judges, Configured):
    pass


@dataclass(frozen=True, kw_only=True)
class Sampling(Options):
    heading = "which questions"
    limit: int | None = option(None, at_least(1), "N", "a stable sample of N questions from each set")
    seed: int | None = option(None, at_least(None), "S", "which sample (default: 0)")
    shard: tuple[int, int] = option((1, 1), values.shard, "I/N", "only the Ith of N shares of those questions")
    group: tuple[str, ...] = option((), values.texts, "G", "only this group; may be given again", takes="again")
    repeats: int | None = option(
        None, at_least(1), "K", "ask each question K times (default: 1; 3 with a brand)", "--runs"
    )
    dry_run: bool = switch("a cheap, paid smoke test: each group's first question, once")
    country: tuple[str, ...] = option(
        (), values.countries, "CC[,CC]", "ask as if from here, where a vendor allows it; each is a set", takes="again"
    )
    language: str = option("", values.language, "LL", "ask for results in this language, where a vendor allows it")


@dataclass(frozen=True, kw_only=True)
class Paying(Options):
    heading = "what is paid for"
    max_calls: int | None = option(
        None, at_least(0), "N", "refuse to start if more than N paid provider calls are planned"
    )
    max_age: float | None = option(None, values.age, "AGE", "replay cached answers up to this old (default: 12h)")
    fresh: bool = switch("ask again even where the cache has an answer")
    clean: bool = switch("delete the run in --out first; implies --fresh")


def _preference(value: Any) -> str:
    if value not in ("cost", "latency"):
        raise ValueError("needs cost or latency")
    return str(value)


@dataclass(frozen=True, kw_only=True)
class Stopping(Options):
    heading = "stopping early"
    until_settled: bool = switch("ask in rounds, drop providers that are clearly behind, and stop at a choice")
    margin: float | None = option(
        None, values.from_zero, "POINTS", "how far behind the best the choice may be (default: 2; 0.2 out of 10)"
    )
    prefer: str = option("", _preference, "WHAT", "cost or latency: choose the cheapest or fastest within the margin")


def _providers(value: Any) -> tuple[Any, ...]:
    return tuple(one for each in values.several(value) for one in ([each] if callable(each) else values.names(each)))


@dataclass(frozen=True, kw_only=True)
class RunOptions(Stopping, Paying, GradeOptions, Sampling):
    out: str = option(
        "", values.path_text, "DIR", "the run folder; one that exists is resumed (default: runs/<set>-{date})"
    )
    providers: tuple[str | Callable[[str], Any], ...] = option(
        (),
        _providers,
        "P",
        "names from `askbench providers`, or all (default: those that suit the set and whose key is set)",
        "--systems",
        "--engine",
        takes="several",
    )
    samplers: tuple[str, ...] = option(
        (), values.names, "P", "the same as --providers, but SET then defaults to simpleqa and frames", takes="several"
    )
    datasets: tuple[str, ...] = option((), values.names, "NAME", "another way to name SETs", takes="several")
    model: Mapping[str, str] = option({}, values.pairs, "P=M", "give provider P the model M", takes="again")
    sweep: tuple[tuple[str, tuple[Any, ...]], ...] = option(
        (),
        values.sweeps,
        "P.SETTING=A,B",
        "ask provider P once with each value of a setting; give it again for a grid",
        takes="again",
    )
    corpus: Path | None = option(None, one_path, "PATH", "the folder or JSONL file that the local providers search")
    reader: str | None = option(
        None,
        text,
        "R",
        "who answers from search results: VENDOR:MODEL, extract or none (default: a model, or keyless extract)",
    )
    reader_budget: int | None = option(
        None, at_least(1), "CHARS", "characters of source text that the reader gets for an answer (default: 24000)"
    )
    searches: int | None = option(
        None, at_least(1), "N", "let a model reader search up to N times per answer, with its own queries (default: 1)"
    )
    period: str | None = option(
        None, text, "LABEL", "the measurement that this run belongs to (default: today, in UTC)"
    )


@dataclass(frozen=True, kw_only=True)
class CheckOptions(RunOptions):
    heading = "how many questions to buy"
    detect: float | None = option(None, values.positive, "POINTS", "say what it takes to detect a gap of this size")
    baseline: Path | None = option(None, one_path, "RUN", "an earlier run, whose variance the planning then uses")


@dataclass(frozen=True, kw_only=True)
class NoiseOptions(RunOptions):
    heading = "what is asked again"
    baseline: Path | None = option(None, one_path, "RUN", "the run to compare with; it must be given")
    sample: int = option(5, at_least(1), "N", "questions to ask again (default: 5)")


@dataclass(frozen=True, kw_only=True)
class OpeningOptions(Reading, Plugins):
    pass


def provider_names(value: Any) -> tuple[str, ...]:
    """A function goes by its name."""
    return values.texts([getattr(each, "__name__", each) for each in values.several(value)])


def _drop(value: Any) -> float:
    return values.from_zero(str(value).removesuffix("%"))


@dataclass(frozen=True, kw_only=True)
class CompareOptions(Hiding, OpeningOptions):
    heading = "what is compared, and the gate"
    metric: tuple[str, ...] = option(
        (), values.texts, "NAME", "such as latency_p50_ms; may be given again (default: the headlines)", takes="again"
    )
    provider: tuple[str, ...] = option((), provider_names, "P", "only this provider; may be given again", takes="again")
    fail_on_drop: bool = switch("exit 1 on a clear drop, or when too little can be compared")
    max_drop: float | None = option(
        None, _drop, "X", "exit 1 when a score is worse by more than X, clear or not: points for a rate, else percent"
    )
    strict: bool = switch("also exit 1 when a provider, set or headline of the first run has gone")
    corrected: bool = switch("use your verdicts from `askbench correct` in place of the judge's")


@dataclass(frozen=True, kw_only=True)
class ImportOptions(Hiding, OpeningOptions):
    name: str = option("", text, "SET", "the set's name (default: that of --questions, or what the files tell)")
    period: str = option("", text, "LABEL", "the measurement that these answers belong to (default: today, in UTC)")
    provider_column: str = option("", text, "NAME", "the column of a table that says who answered")


def _files(value: Any) -> tuple[Path, ...]:
    return tuple(map(one_path, values.several(value)))


@dataclass(frozen=True, kw_only=True)
class LoadOptions(Hiding, OpeningOptions):
    heading = "scoring"
    weights: Path | None = option(None, one_path, "FILE", "weights of the quality metrics, in our format or Linkup's")
    judge: str = option("", text, "J", "whose verdicts to use, where the run has several judges'")
    corrected: bool = switch("use your verdicts from `askbench correct` in place of the judge's")
    standing: str = option("", text, "PERIOD", "the period to rank by (default: each provider's latest complete one)")
    by: tuple[str, ...] = option(
        (),
        values.texts,
        "COLUMN",
        "break results down by this column of the question file; may be given again",
        takes="again",
    )
    labels: tuple[Path, ...] = option(
        (), _files, "FILE", "your labels of a sample from `audit`; may be given again", takes="again"
    )


@dataclass(frozen=True, kw_only=True)
class PageOptions(Options):
    heading = "how it looks"
    title: str = option("", text, "TEXT", "the name of the site")
    about: str = option("", text, "TEXT", "your own note on every page, such as your affiliation")
    max_answers: int = option(
        50_000, at_least(0), "N", "answers of each set to show in full (default: 50000); the numbers use all"
    )
    templates: Path | None = option(None, one_path, "DIR", "templates, or a site.css, to use in place of ours")


@dataclass(frozen=True, kw_only=True)
class ClientOptions(Options):
    heading = "for a client"
    client: bool = switch("write a brand's report of a few pages, in plain words, with no spend or speed")
    logo: Path | None = option(None, one_path, "FILE", "a picture for its first page")
    colour: str = option("", values.colour, "HEX", "its colour, as in 0b62a8", "--color")
