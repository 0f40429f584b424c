"""From what the user chose, and what they left to defaults, to the run that they mean."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime

from bench import __version__
from bench.errors import UserError, unknown
from bench.files.prompts import bundled_prompt
from bench.files.questions import sample
from bench.files.questions.brands import has_brand
from bench.records import (
    ENGINE,
    NO_READER,
    Provider,
    Question,
    QuestionSet,
    Run,
    Selection,
    SetPlan,
    timestamp,
)
from bench.run.catalog import Catalog
from bench.run.judging import Judging, is_listed, judged, lacking_answers
from bench.run.lineup import Defaults, choose_providers, with_models
from bench.run.llm import default_model
from bench.run.localising import with_what_is_sent
from bench.run.providers.preset import Preset, Workspace
from bench.run.reader import DEFAULT_BUDGET, EXTRACT, SEARCHING
from bench.run.shards import WHOLE
from bench.run.sweeps import models_for_variants, refuse_overridden, require_sweeps
from bench.run.transport.private import as_shown

DEFAULT_MAX_AGE = 12 * 3600  # Under a day, so that a daily job never replays yesterday.
DRY_RUN = "dry_run"


@dataclass(frozen=True)
class Choices:
    """None, or empty, is "not said": the folder's earlier choice holds, or else the default."""

    defaults: Callable[[QuestionSet], Defaults]
    providers: tuple[str, ...] = ()
    groups: tuple[str, ...] = ()
    repeats: int | None = None
    limit: int | None = None
    seed: int | None = None
    shard: tuple[int, int] = WHOLE
    reader: str | None = None
    reader_budget: int | None = None
    searches: int | None = None
    judging: Judging = field(default_factory=Judging)
    max_age: float | None = None
    period: str | None = None
    purpose: str = ""
    models: Mapping[str, str] = field(default_factory=dict)
    planning: bool = False  # Only the plan is wanted, so a provider need have no key.


def intended_run(
    sets: Sequence[SetPlan],
    choices: Choices,
    catalog: Catalog,
    workspace: Workspace,
    earlier: Run | None,
    now: float,
) -> tuple[Run, dict[str, Preset]]:
    """The work of this one command, and its providers, ready to be asked. `sets` are whole."""
    run = earlier or Run(created_at=timestamp(now), period=timestamp(now)[:10], sets=(), providers={})
    seed = run.seed if choices.seed is None else choices.seed
    _check_groups(choices.groups, sets)
    plans = tuple(_set_plan(whole, choices, run, seed, catalog, workspace) for whole in sets)
    names = dict.fromkeys(name for plan in plans for name in plan.providers)
    presets = with_models(catalog.presets, models_for_variants(choices.models, catalog.presets), names)
    for plan in plans:
        for name in plan.providers:
            refuse_overridden(plan.set, presets[name])
    reader = run.reader
    if any(presets[name].kind != "answer" or presets[name].is_reader for name in names):
        reader = choices.reader or reader
        if not (reader or any(presets[name].is_reader for name in names) or _needs_reader(plans, choices, catalog)):
            reader = NO_READER
        reader = reader or default_model("reader", EXTRACT)
        workspace = replace(workspace, reader=catalog.model(reader, "reader", EXTRACT, NO_READER))
    searches = choices.searches or run.searches
    if searches > 1 and (keyless := choices.reader or reader) in (EXTRACT, NO_READER):
        raise UserError(
            f"--searches {searches} needs a model to write the queries, and the reader is {keyless}. "
            "Give --reader VENDOR:MODEL."
        )
    chosen = {name: presets[name].ready(workspace) for name in names}
    needed = {
        "reader": workspace.reader is not None,
        SEARCHING: workspace.reader is not None and searches > 1,
        ENGINE: any("instruction" in preset.takes for preset in chosen.values()),
    }
    prompts = {name: bundled_prompt(name) for name, is_needed in needed.items() if is_needed} | run.prompts
    lacking = lacking_answers(catalog.tasks, reader, {preset.kind for preset in chosen.values()})
    for name in (name for name in lacking if choices.judging.asks_for(catalog.tasks[name])):
        raise UserError(lacking[name])
    tasks = {name: task for name, task in catalog.tasks.items() if name not in lacking}
    plans, prompts = judged(plans, choices.judging, tasks, prompts)
    plans = tuple(with_what_is_sent(plan, chosen, prompts) for plan in plans)
    run = replace(
        run,
        version=__version__,
        period=choices.period or run.period,
        period_given=run.period_given or bool(choices.period),
        purpose=choices.purpose,
        cutoff=_cutoff(run, choices.max_age),
        seed=seed,
        sets=plans,
        providers={name: describe(preset) for name, preset in chosen.items()},
        reader=reader,
        reader_budget=choices.reader_budget or run.reader_budget or DEFAULT_BUDGET,
        searches=searches,
        prompts=prompts,
    )
    return run, chosen


def describe(preset: Preset) -> Provider:
    variables = {f"${{{name}}}": f"hash {hashed}" for name, hashed in preset.vendor.variable_hashes.items()}
    return Provider(preset.vendor.name, preset.kind, as_shown(preset.settings) | variables, preset.note, preset.variant)


def selected(whole: QuestionSet, selection: Selection) -> tuple[Question, ...]:
    questions = [question for question in whole.questions if question.group in (selection.groups or [question.group])]
    chosen = sample(questions, selection.limit, selection.seed)
    return _first_of_each_group(chosen) if selection.dry_run else chosen


def _set_plan(whole: SetPlan, choices: Choices, run: Run, seed: int, catalog: Catalog, workspace: Workspace) -> SetPlan:
    # A country that is added later is measured as the folder's others are.
    earlier = run.plan_of(whole.set.name) or next(iter(run.markets_of(whole.set)), None)
    defaults = choices.defaults(whole.set)
    own_groups = {question.group for question in whole.set.questions}
    groups = tuple(group for group in dict.fromkeys(choices.groups) if group in own_groups)
    if choices.groups and not groups:
        raise UserError(f"The set '{whole.set.name}' has no question in {' or '.join(choices.groups)}. Run it apart.")
    selection = Selection(groups, choices.limit, seed, dry_run=choices.purpose == DRY_RUN)
    named = choices.providers or (earlier.providers if earlier else ())
    require_sweeps(named, run, catalog.presets)
    repeats = choices.repeats or (earlier.repeats if earlier and run.purpose != DRY_RUN else defaults.repeats)
    return replace(
        whole,
        gradings=earlier.gradings if earlier else (),
        set=replace(whole.set, questions=selected(whole.set, selection)),
        providers=choose_providers(named, defaults, catalog.presets, workspace, choices.planning),
        repeats=1 if selection.dry_run else repeats,
        limit=choices.limit,
        shard=choices.shard,
        whole=len(whole.set.questions),
        selections=(selection,),
    )


def _needs_reader(plans: Sequence[SetPlan], choices: Choices, catalog: Catalog) -> bool:
    """It does, unless every set is scored by a task that spares the reader, and by nothing that reads answers."""
    sparing = [task for task in catalog.tasks.values() if task.spares_reader]
    is_spared = all(
        any(choices.judging.asks_for(task) or is_listed(task, plan) for task in sparing) and not has_brand(plan.set)
        for plan in plans
    )
    if not is_spared or (choices.searches or 1) > 1:
        return True
    graded, _ = judged(plans, choices.judging, catalog.tasks, {})
    tasks = [catalog.tasks[name] for plan in graded for name in plan.current_gradings if name in catalog.tasks]
    return not tasks or any(task.unit == "answer" and task.needs_text for task in tasks)


def _check_groups(groups: Sequence[str], sets: Sequence[SetPlan]) -> None:
    known = {question.group for plan in sets for question in plan.set.questions} - {""}
    for group in groups:
        if group not in known:
            raise unknown("group", group, known)


def _first_of_each_group(questions: Sequence[Question]) -> tuple[Question, ...]:
    firsts: dict[str, Question] = {}
    for question in questions:
        firsts.setdefault(question.group, question)
    return tuple(firsts.values())


def _cutoff(run: Run, max_age: float | None) -> str:
    """Fixed when the folder is made. A later command can ask for fresher answers, never for staler ones."""
    if run.cutoff and max_age is None:
        return run.cutoff
    created = datetime.fromisoformat(run.created_at).timestamp()
    return max(run.cutoff, timestamp(max(0, created - (DEFAULT_MAX_AGE if max_age is None else max_age))))
