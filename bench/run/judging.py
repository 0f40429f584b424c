"""Which judge does which task for each set."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from pathlib import Path
from typing import Any, Self

from bench.errors import UserError, unknown
from bench.files.prompts import bundled_prompt
from bench.files.text import read_text
from bench.records import NO_READER, RULES, Answer, Grading, SetPlan, Source, digest
from bench.records import OWN_TEMPLATE as OWN_TEMPLATE
from bench.run.llm import default_model, keyed_model
from bench.run.prompts import placeholder_mistake
from bench.tasks import JudgeInput, JudgeTask

EVERY_SET = ""
NEEDS_MODEL = "needs a model as its judge. Set OPENAI_API_KEY, or give --judge VENDOR:MODEL"


class Template(str):
    """The text of a --judge-prompt, which remembers its file."""

    file: Path

    @classmethod
    def read(cls, file: Path) -> Self:
        template = cls(read_text(file))
        template.file = file
        return template


@dataclass(frozen=True)
class Judging:
    """What the user said, by the name of a set or for every set. The rest stays as the folder has it."""

    judges: Mapping[str, str] = field(default_factory=dict)
    templates: Mapping[str, str] = field(default_factory=dict)  # An empty one goes back to our own prompt.
    tasks: tuple[str, ...] = ()  # The names of tasks, or of groups of them.
    options: Mapping[str, Any] = field(default_factory=dict)  # For local judges.
    follows_files: bool = True  # Whether the tasks that a question file lists are done too.

    def asks_for(self, task: JudgeTask) -> bool:
        return not {task.name, *task.groups}.isdisjoint(self.tasks)


def judged(
    plans: Sequence[SetPlan], judging: Judging, tasks: Mapping[str, JudgeTask], stored: Mapping[str, str]
) -> tuple[tuple[SetPlan, ...], dict[str, str]]:
    """The plans with their current judges, and the folder's prompts with those that are now needed.

    Earlier judges stay on record, as their verdicts do. A stored prompt is never replaced, so that an upgrade voids
    no verdict.
    """
    _check(plans, judging, tasks)
    plans = tuple(
        _with(plan, [_grading(task, plan, judging) for task in tasks.values() if _is_wanted(task, plan, judging)])
        for plan in plans
    )
    needed = {grading.prompt for plan in plans for grading in plan.current_gradings.values()} - {""}
    texts = {template_name(text): str(text) for text in judging.templates.values() if text}
    if texts.keys() - needed:
        raise UserError("--judge-prompt needs a set with references and a model to read it. Add --judge VENDOR:MODEL.")
    texts |= {_named(task.name, task.prompt): task.prompt for task in tasks.values() if task.prompt}
    added = {name: texts.get(name) or bundled_prompt(name) for name in sorted(needed - stored.keys())}
    return plans, {**stored, **added}


def lacking_answers(tasks: Mapping[str, JudgeTask], reader: str, kinds: set[str]) -> dict[str, str]:
    """Give the tasks that have no answer to judge, each with what to tell a user who asks for it."""
    if reader != NO_READER or kinds != {"search"}:
        return {}
    return {
        name: f"The task {name} has no answer to judge: the run has --reader none, as it does by default when "
        "relevance is its only score. Drop the task, or run with --reader VENDOR:MODEL into a new --out folder."
        for name, task in tasks.items()
        if task.unit == "answer" and task.needs_text
    }


def listed_tasks(plan: SetPlan) -> list[str]:
    """The names of the tasks, or groups of tasks, that the set's question file lists."""
    return list(plan.set.settings.get("tasks") or ())


def is_listed(task: JudgeTask, plan: SetPlan) -> bool:
    return not {task.name, *task.groups}.isdisjoint(listed_tasks(plan))


def why_skipped(task: JudgeTask, plan: SetPlan, judging: Judging) -> str:
    """Why a task that only the question file lists cannot be done, or nothing if it can."""
    if lacking := _lacks(task, plan):
        return f"it needs a set with {lacking}"
    if not (task.local or task.keyless or _known_model(task, plan, judging)):
        return f"it {NEEDS_MODEL}"
    return ""


def template_name(text: str) -> str:
    return _named(OWN_TEMPLATE, text)


def _check(plans: Sequence[SetPlan], judging: Judging, tasks: Mapping[str, JudgeTask]) -> None:
    names = list(dict.fromkeys(name for plan in plans for name in (plan.set.base_name, plan.set.market_name)))
    for name in {*judging.judges, *judging.templates} - {EVERY_SET, *names}:
        raise unknown("set", name, names)
    for judge in (judge for judge in judging.judges.values() if judge != RULES and not judge.partition(":")[2].strip()):
        if all(judge != earlier.judge for plan in plans for earlier in plan.gradings):
            raise UserError(f"--judge takes rules or VENDOR:MODEL, such as openai:gpt-5.4-mini; not '{judge}'.")
    for task in filter(judging.asks_for, tasks.values()):
        if all(lacking := [_lacks(task, plan) for plan in plans]):
            raise UserError(f"The task {task.name} needs a set with {lacking[0]}. Add them to the question file.")
    for task, plan in product(tasks.values(), plans):
        if task.prompt and not task.steps and _is_wanted(task, plan, judging):
            _check_prompt(task, plan)


def _check_prompt(task: JudgeTask, plan: SetPlan) -> None:
    """No answer has come yet, so the names of the inputs are learnt from an invented one."""
    source = Source("https://example.com/", "Title", "Text.")
    try:
        question = plan.set.questions[0]
        answer = Answer(
            set=plan.set.name,
            question_id=question.id,
            question=question.text,
            provider="",
            answer="Text.",
            sources=(source,),
        )
        inputs = task.inputs(JudgeInput(plan.set, question, answer, source if task.unit == "source" else None))
    except Exception:  # It needs a real answer. The prompt is checked again before each call.
        return
    if mistake := placeholder_mistake(task.prompt, inputs):
        raise UserError(f"The prompt of the task '{task.name}' {mistake}")


def _lacks(task: JudgeTask, plan: SetPlan) -> str:
    return "references" if task.needs_references and not plan.set.has_references else task.lacks(plan.set)


def _is_wanted(task: JudgeTask, plan: SetPlan, judging: Judging) -> bool:
    current = plan.current_gradings.get(task.name)
    is_under_way = current is not None and current.is_called
    if task.keyless or is_under_way or judging.asks_for(task):
        return not _lacks(task, plan)
    return judging.follows_files and is_listed(task, plan) and not why_skipped(task, plan, judging)


def _with(plan: SetPlan, gradings: Sequence[Grading]) -> SetPlan:
    return replace(plan, gradings=(*(earlier for earlier in plan.gradings if earlier not in gradings), *gradings))


def _grading(task: JudgeTask, plan: SetPlan, judging: Judging) -> Grading:
    current = plan.current_gradings.get(task.name, Grading(task.name, ""))
    if task.local:
        judge = task.local.name(judging.options, current.judge if current.is_called else "")
    elif task.keyless:
        judge = _said(judging.judges, plan) or current.judge or default_model("judge", task.keyless)
    else:
        judge = _model(task, plan, judging)
    grading = Grading(task.name, judge, "", task.about(plan.set), task.sees_sources)
    if task.local or not grading.is_called:
        return grading
    usual = (
        _named(task.name, task.prompt) if task.prompt else task.prompt_for(plan.set) if task.prompt_for else task.name
    )
    if not task.keyless:
        return replace(grading, prompt=usual)
    template = _said(judging.templates, plan)
    if template is None:
        return replace(grading, prompt=current.prompt or usual)
    return replace(grading, prompt=template_name(template) if template else usual)


def _model(task: JudgeTask, plan: SetPlan, judging: Judging) -> str:
    if judge := _known_model(task, plan, judging):
        return judge
    raise UserError(f"The task {task.name} {NEEDS_MODEL}.")


def _known_model(task: JudgeTask, plan: SetPlan, judging: Judging) -> str | None:
    """The one that the user names, or that the set has had for this task or another, or the default."""
    current = plan.current_gradings
    earlier = (each.judge for each in (current.get(task.name), *current.values()) if each and each.prompt)
    known = [_said(judging.judges, plan), *earlier]
    return next((name for name in known if name and ":" in name), None) or keyed_model("judge")


def _said(by_set: Mapping[str, str], plan: SetPlan) -> str | None:
    names = plan.set.market_name, plan.set.base_name, EVERY_SET
    return next((by_set[name] for name in names if name in by_set), None)


def _named(kind: str, prompt: str) -> str:
    """A prompt that is not ours is named by its hash, so that an edit to it takes effect."""
    return f"{kind}-{digest(prompt)[:8]}"
