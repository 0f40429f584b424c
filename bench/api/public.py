"""The commands as Python functions. Their keywords are the long options, with underscores: see docs/python.md."""

from collections.abc import Iterable, Mapping
from typing import Any, Protocol, TypeVar, Unpack

from bench.api import comparing, correcting, importing, running, trying, values
from bench.api.comparing import Changes, Noise
from bench.api.demo import demo as run_demo
from bench.api.display import Display
from bench.api.keywords import (
    AnyPath,
    CheckKeywords,
    CompareKeywords,
    ConfigKeywords,
    GradeKeywords,
    ImportKeywords,
    LoadKeywords,
    NoiseKeywords,
    RunKeywords,
)
from bench.api.options import (
    CheckOptions,
    CompareOptions,
    Configured,
    GradeOptions,
    ImportOptions,
    LoadOptions,
    NoiseOptions,
    RunOptions,
)
from bench.api.results import Results
from bench.api.running import RunPlan
from bench.errors import explained, warn
from bench.records import Json

Asking = TypeVar("Asking", bound=RunOptions)


class DataFrame(Protocol):
    @property
    def columns(self) -> Any: ...


Questions = AnyPath | Iterable[AnyPath | Mapping[str, Any]] | DataFrame | None
Runs = AnyPath | Results | Iterable[AnyPath | Results]


@explained
def check(sets: Questions = None, /, **options: Unpack[CheckKeywords]) -> RunPlan:
    """What `run` would ask, and what that would cost. It spends nothing."""
    return running.check(*_asked(sets, CheckOptions, options), Display())


@explained
def run(sets: Questions = None, /, **options: Unpack[RunKeywords]) -> Results:
    """Ask the providers, judge the answers, and store them in the folder `out`.

    The questions are a path, a dataset's name, a list of texts or dicts, or a DataFrame. A provider is a name or a
    function. Failed calls raise nothing: see `complete` and `problems` of the results.
    """
    return _with_warnings(running.run(*_asked(sets, RunOptions, options), Display()))


@explained
def grade(run: AnyPath | Results, /, **options: Unpack[GradeKeywords]) -> Results:
    """Add the verdicts that a run lacks."""
    folder = run.paths[0] if isinstance(run, Results) else run
    return _with_warnings(running.grade(folder, GradeOptions.of(options), Display()))


@explained
def correct(run: AnyPath | Results, file: AnyPath, /) -> int:
    """Store your own verdicts in a run folder, and give the number that are new. Then load with `corrected=True`."""
    folder = run.paths[0] if isinstance(run, Results) else run
    return correcting.correct(folder, file).new


@explained
def load(runs: Runs, /, *more: Runs, **options: Unpack[LoadKeywords]) -> Results:
    """Score stored runs, offline. Their names may hold * and ?."""
    return Results(values.as_option("runs", values.paths, _paths(runs, *more)), LoadOptions.of(options))


@explained
def compare(earlier: AnyPath | Results, later: AnyPath | Results, /, **options: Unpack[CompareKeywords]) -> Changes:
    """Pair two runs by question. `passed` is the gate for CI."""
    return comparing.compare(_paths(earlier, later), CompareOptions.of(options))


@explained
def noise(sets: Questions = None, /, **options: Unpack[NoiseKeywords]) -> Noise:
    """Ask a sample of the run `baseline` again, into `out`, and say whether the change is more than chance."""
    return comparing.noise(*_asked(sets, NoiseOptions, options), Display())


@explained
def import_answers(files: AnyPath | Iterable[AnyPath], /, out: AnyPath, **options: Unpack[ImportKeywords]) -> Results:
    """Make a run of answers that came from elsewhere."""
    return importing.import_answers(files, out, ImportOptions.of(options), Display())


@explained
def demo(out: AnyPath = "runs/demo") -> Results:
    """Run a small real benchmark and an invented brand example, with no key or network. The site goes to `out`/site."""
    return run_demo(out, Display())


@explained
def try_providers(
    names: str | Iterable[str] = (),
    /,
    *,
    corpus: AnyPath | None = None,
    timeout: float | None = None,
    **options: Unpack[ConfigKeywords],
) -> list[dict[str, Json]]:
    """Make one small paid call to each provider or VENDOR:MODEL, and say how it went. A failed call raises nothing.

    By default these are the cheapest preset of each vendor whose key is set, and the default reader and judge.
    """
    return trying.try_providers(names, Configured.of(options), Display(), corpus, timeout)


def _asked(sets: Questions, kind: type[Asking], options: Mapping[str, Any]) -> tuple[Questions, Asking]:
    """With nothing else to ask, `questions=` is taken for the questions, and not for a revision of them."""
    if sets is None and not (options.get("datasets") or options.get("samplers")):
        return options.get("questions"), kind.of({**options, "questions": None})
    return sets, kind.of(options)


def _paths(*runs: Runs) -> list[Any]:
    each_run = (one for each in runs for one in values.several(each))
    return [path for one in each_run for path in (one.paths if isinstance(one, Results) else [one])]


def _with_warnings(results: Results) -> Results:
    if results.problems:
        warn("\n".join(results.problems))
    return results
