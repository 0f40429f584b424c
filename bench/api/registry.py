"""Every vendor, metric and judge task: the built-in ones and those of plugins, all added in the same way."""

import importlib
import inspect
import math
import re
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar

from bench.errors import UserError, unknown, warn
from bench.jobs import JOBS
from bench.render.job import Job
from bench.render.metric import MEAN, RATE, Case, Context, Metric, Needs, Remark, Unit
from bench.render.rows import Missing, Value
from bench.render.tables import KEYS, OF_AN_ANSWER
from bench.run.catalog import Catalog
from bench.run.llm import CHATS
from bench.run.providers import vendor_modules
from bench.run.providers.preset import Preset
from bench.tasks import JudgeTask

Scorer = TypeVar("Scorer", bound=Callable[..., Any])
Addition = Preset | Metric | JudgeTask

ENTRY_POINT_GROUP = "askbench"
UNITS = ("rate", "number", "count", "ms", "usd")
_registered: dict[tuple[type, str], Addition] = {}  # By `register` and `metric`, outside any plugin.
_importing = threading.RLock()


@dataclass
class Registry:
    presets: dict[str, Preset] = field(default_factory=dict)
    metrics: dict[str, Metric] = field(default_factory=dict)  # This and the next have the users' alone.
    tasks: dict[str, JudgeTask] = field(default_factory=dict)

    @property
    def jobs(self) -> list[Job]:
        own = Job(name="plugins", tasks=list(self.tasks.values()), metrics=self._own_metrics, remarks=self._remarks)
        return [*JOBS, own]

    @property
    def catalog(self) -> Catalog:
        fees = {name: usd for preset in self.presets.values() for name, usd in preset.vendor.fees.items()}
        # A plugin's vendor replaces a later built-in one of its name, which must not get its key as a reader or judge.
        vendors = {preset.vendor.name.lower(): preset.vendor for preset in self.presets.values()}
        chats = {name: chat for name, chat in CHATS.items() if vendors.get(name) == chat.vendor}
        return Catalog(self.presets, chats, {task.name: task for job in self.jobs for task in job.tasks}, fees)

    def add(self, additions: Sequence[Addition]) -> None:
        """All of them, or none."""
        for each in additions:
            self._check(each)
        for each in additions:
            if isinstance(each, Preset):
                # A vendor's name stands for an account, so two vendors must never share one.
                others = (old for old in self.presets.values() if not _is_namesake(old, each))
                self.presets = {preset.name: preset for preset in (*others, each)}
            elif isinstance(each, Metric):
                self.metrics[each.name] = each
            else:
                self.tasks[each.name] = each

    def _check(self, each: Addition) -> None:
        if isinstance(each, Preset):
            olds = (old for old in self.presets.values() if old.vendor.generation == 0 and old != each)
            is_taken = each.name == "all" or any(old.name == each.name or _is_namesake(old, each) for old in olds)
        else:
            if not re.fullmatch(r"[^\W\d]\w*", each.name):
                raise UserError(f"'{each.name}' cannot name a metric or a task. Use letters, digits and underscores.")
            # A user's task takes the place of a later one of ours, since it may have had the name first.
            of_jobs = (
                name for job in JOBS for task in job.tasks if task.format_1 for name in (task.name, *task.groups)
            )
            is_taken = each.name in (*KEYS, *OF_AN_ANSWER, *of_jobs)
        if is_taken:
            raise UserError(f"The name of '{each.name}', or of its vendor, is taken. Choose another.")

    def _own_metrics(self, context: Context) -> Iterator[Metric]:
        """A task's metric is the mean of its values, unless the user has given one of that name."""
        for each in (each for each in self.metrics.values() if each.task and each.task not in context.tasks):
            warn(f"The metric '{each.name}' is left out. {unknown('task', each.task, context.tasks)}")
        asked = context.plan.current_gradings.keys() & context.tasks.keys()
        for name, task in self.tasks.items():
            if name in asked and name not in self.metrics:
                score = partial(_verdicts_value, name)
                needs: Needs = "text" if task.unit == "answer" else "sources"
                found = _metric(name, task.definition, task.value_unit, score, task.higher_is_better, needs)
                yield _guarded(replace(found, task=name))
        yield from (_guarded(each) for each in self.metrics.values() if not each.task or each.task in asked)

    def _remarks(self, case: Case) -> list[Remark]:
        remarks = []
        for name, verdict in ((name, case.verdicts[name]) for name in self.tasks if name in case.verdicts):
            if verdict.error:
                remarks.append(Remark(f"{name}: ungraded", "warning", verdict.error.message))
            else:
                said = verdict.grade or f"{verdict.value:.3g}"
                remarks.append(Remark(f"{name}: {said}", "neutral", verdict.reason, column=f"{name}_reason"))
        return remarks


def built_in() -> Registry:
    registry = Registry()
    for module in vendor_modules():
        registry.add(_additions_in(module))
    return registry


def load_registry(plugins: Sequence[str] = ()) -> Registry:
    from importlib.metadata import entry_points

    registry = built_in()
    for installed in sorted(entry_points(group=ENTRY_POINT_GROUP)):
        try:
            registry.add(_imported(installed.load))
        except (Exception, SystemExit) as error:
            warn(f"The installed plugin '{installed.name}' is broken, and is left out. {_cause(error)}")
    for name in plugins:
        folder, module_name = (Path(name).parent, Path(name).stem) if name.endswith(".py") else (Path(), name)
        try:
            with keeping_import_path():
                sys.path.insert(0, str(folder.resolve()))
                importlib.invalidate_caches()
                additions = _imported(partial(importlib.import_module, module_name))
            registry.add(additions)
        except (Exception, SystemExit) as error:
            raise UserError(f"Cannot load the plugin '{name}'. {_cause(error)}") from error
        if not additions:
            warn(f"The plugin '{name}' defines no vendor, metric or judge task.")
    registry.add(list(_registered.values()))
    return registry


def register(*additions: Preset | Metric | JudgeTask) -> None:
    """Add presets, metrics and judge tasks for the rest of this process, as in a notebook. A plugin need not."""
    for each in additions:
        if not isinstance(each, Addition):
            raise UserError(f"register takes a Preset, a Metric or a JudgeTask, not {each!r:.80}.")
    built_in().add(additions)
    with _importing:
        _registered.update({(type(each), each.name): each for each in additions})


def is_registered(kind: type, name: str) -> bool:
    """Whether `register` added it, so that no command can name it."""
    return (kind, name) in _registered


def metric(
    *,
    unit: Unit = "number",
    higher_is_better: bool | None = True,
    name: str = "",
    needs: Needs = "text",
    task: str = "",
) -> Callable[[Scorer], Scorer]:
    """Make a metric of a function from an answer to a number or a bool, or to None where it does not apply.

    It is given no answer that failed. The function's docstring is the metric's definition. A parameter called `case`
    gets the question, the verdicts and the period too.
    """
    if unit not in UNITS:
        raise unknown("unit", unit, UNITS)

    def decorate(function: Scorer) -> Scorer:
        takes_case = "case" in inspect.signature(function).parameters

        def score(case: Case) -> Any:
            answer = replace(case.answer, references=case.question.references)
            return function(answer, case=case) if takes_case else function(answer)

        definition = " ".join((inspect.getdoc(function) or "").split())
        made = replace(_metric(name or function.__name__, definition, unit, score, higher_is_better, needs), task=task)
        register(made)
        vars(function)["askbench_metric"] = made
        return function

    return decorate


@contextmanager
def keeping_import_path() -> Iterator[None]:
    """Takes back the folders that were added to find the user's code."""
    before = list(sys.path)
    try:
        yield
    finally:
        for folder in list(sys.path):
            if sys.path.count(folder) > before.count(folder):
                sys.path.remove(folder)


def _imported(load: Callable[[], object]) -> list[Addition]:
    """What a plugin defines counts only where that plugin is asked for, so its decorators must register nothing."""
    with _importing:
        before = dict(_registered)
        try:
            return _additions_in(load())
        finally:
            _registered.clear()
            _registered.update(before)


def _additions_in(found: object) -> list[Addition]:
    values = (
        [each for name, each in vars(found).items() if name[0] != "_"] if isinstance(found, ModuleType) else [found]
    )
    flat = (one for each in values for one in (each if isinstance(each, list | tuple) else [each]))
    unwrapped = (vars(each).get("askbench_metric") if inspect.isfunction(each) else each for each in flat)
    return [each for each in unwrapped if isinstance(each, Addition)]


def _is_namesake(one: Preset, other: Preset) -> bool:
    return one.vendor.name.lower() == other.vendor.name.lower() and one.vendor != other.vendor


def _metric(
    name: str, definition: str, unit: Unit, score: Callable[[Case], Any], higher: bool | None, needs: Needs
) -> Metric:
    label = name.replace("_", " ").capitalize()
    bounds = (-math.inf if unit == "number" else 0, math.inf)
    return Metric(name, label, definition, unit, RATE if unit == "rate" else MEAN, score, higher, needs, bounds=bounds)


def _verdicts_value(task: str, case: Case) -> float | None:
    return case.verdicts[task].value


def _guarded(metric: Metric) -> Metric:
    """A fault in the user's code costs only its own value, which is then unknown."""
    warned: set[str] = set()

    def score(case: Case) -> Value:
        try:
            found: Any = metric.score(case)
            if found is None or isinstance(found, Missing):
                return found or Missing.NOT_APPLICABLE
            value = math.nan if isinstance(found, str) else float(found)
            if not (metric.limits[0] <= value <= metric.limits[1] and abs(value) < 1e100):
                raise ValueError(f"its unit is {metric.unit}, which its value cannot be")
        except Exception as error:
            if not warned:  # Only the kind of error, as its message may quote an answer that must stay hidden.
                warned.add(metric.name)
                where = inspect.trace()[-1]
                cause = (
                    error
                    if where.filename == __file__
                    else f"{type(error).__name__} at {Path(where.filename).name}:{where.lineno}"
                )
                warn(f"The metric '{metric.name}' is unknown for some answers: {cause}.")
            return Missing.UNKNOWN
        return value

    return replace(metric, score=score)


def _cause(error: BaseException) -> str:
    return str(error) if isinstance(error, UserError) else f"{type(error).__name__}: {error}"
