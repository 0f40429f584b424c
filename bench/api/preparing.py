"""From a command's options to the work that it would do. Nothing here spends."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from bench.api import folders, recording
from bench.api.catalog import catalog_for
from bench.api.options import GradeOptions, Hiding, Judges, RunOptions
from bench.api.plans import plan_blocks
from bench.api.registry import Registry
from bench.api.settling import Rounds
from bench.errors import UserError, unknown, warn
from bench.files import config
from bench.files.questions.revisions import revised
from bench.files.questions.rubrics import PREFIX, with_rubrics
from bench.files.runs.folder import RunFolder
from bench.jobs import defaults_for
from bench.jobs.accuracy.correctness import lacks
from bench.records import Run, SetPlan
from bench.render.job import tasks_for
from bench.render.report.aliases import Aliases, Policy
from bench.render.report.model import Block, Note
from bench.run.catalog import Catalog
from bench.run.choices import DRY_RUN, Choices, intended_run
from bench.run.judging import Judging, judged, lacking_answers, listed_tasks
from bench.run.lineup import variants_of
from bench.run.plan import Plan, make_plan
from bench.run.providers.preset import Workspace
from bench.run.resume import continued, named_as_in
from bench.run.session import CallSettings, Session
from bench.run.shards import own_share
from bench.run.transport.store import Store


@dataclass(frozen=True)
class Work:
    """All that was settled before a cent is spent."""

    folder: RunFolder
    run: Run  # As the folder will have it: its earlier work, and this command's.
    session: Session
    plan: Plan
    registry: Registry
    judging: Judging
    rounds: Rounds | None = None  # With --until-settled.

    def mask(self, options: Hiding) -> Callable[[str], str]:
        """The plan's notes quote set names and questions, which may name a rival."""
        policy = Policy(rivals=options.anonymise, runs=[self.session.run], brand=options.anonymise_brand)
        return Aliases([], policy).without_rivals

    def blocks(self, options: Hiding) -> list[Block]:
        mask = self.mask(options)
        blocks = [*plan_blocks(self.session, self.plan, self.registry.jobs, self.judging)]
        blocks += map(Note, self.rounds.plan_notes() if self.rounds else ())
        return [replace(each, text=mask(each.text)) if isinstance(each, Note) else each for each in blocks]


def prepare(
    plans: Sequence[SetPlan],
    options: RunOptions,
    registry: Registry,
    folder: RunFolder,
    purpose: str = "",
    *,
    planning: bool = False,
) -> tuple[Work, Run | None]:
    """Also gives the run that a lower --limit would cut, where that is good advice. It leaves the folder as it is."""
    if options.offline and (options.fresh or options.clean):
        raise UserError("--offline uses only the cache, and --fresh and --clean forbid that. Drop one of them.")
    earlier = None if options.clean else folder.load()
    if not folder.has_run():
        folders.warn_of_unfinished(options, plans)
    catalog, workspace = catalog_for(options, registry), Workspace(config.cache_dir(), options.corpus)
    named = (each for each in (*options.providers, *options.samplers) if isinstance(each, str))
    plans = _with_rubrics(plans, options)
    catalog = replace(catalog, tasks=tasks_for(registry.jobs, [*plans, *(earlier.sets if earlier else ())]))
    held = earlier.providers if earlier else {}
    swept = {name for name, each in held.items() if each.variant}  # The end of such a name is no part of a model's.
    catalog = catalog.with_named_models(name for name in (*named, *held) if name not in swept)
    plans = [named_as_in(earlier, plan) if earlier else plan for plan in plans]
    store = Store(workspace.cache_dir)
    choices = Choices(
        defaults=partial(defaults_for, has_corpus=options.corpus is not None),
        providers=(
            *(each if isinstance(each, str) else each.__name__ for each in options.providers),
            *options.samplers,
            *(name for name, preset in catalog.presets.items() if preset.variant),
        ),
        groups=options.group,
        repeats=options.repeats,
        limit=options.limit,
        seed=options.seed,
        shard=options.shard,
        reader=options.reader,
        reader_budget=options.reader_budget,
        searches=options.searches,
        judging=_judging(options, catalog, plans, purpose),
        max_age=0 if options.fresh or options.clean else options.max_age,
        period=options.period,
        purpose=DRY_RUN if options.dry_run else purpose,
        models=options.model,
        planning=planning,
    )
    wanted, presets = intended_run(plans, choices, catalog, workspace, earlier, time.time())
    whole = continued(earlier, wanted, [plan.set for plan in plans], folder.answers) if earlier else wanted
    resumed = folder if earlier else None
    session = Session(own_share(wanted), presets, catalog, _call_settings(options), store, resumed)
    plan = make_plan(session, resumed)
    for function in (each for each in options.providers if callable(each) and getattr(each, "version", None) is None):
        names = variants_of(function.__name__, presets) or [function.__name__]
        if kept := sum(plan.done[session.providers[name]] for name in names):
            warn(
                f"{folder.path} holds {kept:,} answers of {function.__name__}, which are kept. "
                "If it has changed, give another out= or clean=True."
            )
    whole = recording.with_requirements(whole, session, options, catalog)
    work = Work(folder, whole, session, plan, registry, choices.judging)
    if options.until_settled:
        return _in_rounds(work, Rounds(session, registry.jobs, options, folder, earlier), resumed), None
    if options.margin is not None or options.prefer:
        raise UserError("--margin and --prefer say when --until-settled stops. Add that, or leave them out.")
    return work, wanted


def prepare_grading(options: GradeOptions, registry: Registry, catalog: Catalog, folder: RunFolder) -> Work:
    """Plan the verdicts that a folder lacks. No provider is asked."""
    [stored] = revised([folder.require()], options.questions, options.set, options.layout)
    stored = replace(stored, sets=_with_rubrics(stored.sets, options))
    catalog = replace(catalog, tasks=tasks_for(registry.jobs, stored.sets))
    judging = _judging(options, catalog, stored.sets, stored.purpose)
    lacking = lacking_answers(catalog.tasks, stored.reader, {each.kind for each in stored.providers.values()})
    if asked := [name for name in lacking if judging.asks_for(catalog.tasks[name])]:
        warn(lacking[asked[0]])
    plans, prompts = judged(stored.sets, judging, catalog.tasks, stored.prompts)
    wanted = replace(stored, sets=plans, prompts=prompts)
    session = Session(wanted, {}, catalog, _call_settings(options), Store(config.cache_dir()), folder)
    wanted = recording.with_requirements(wanted, session, options, catalog)
    return Work(folder, wanted, session, make_plan(session, folder), registry, judging)


def _in_rounds(work: Work, rounds: Rounds, resumed: RunFolder | None) -> Work:
    plan = make_plan(work.session, resumed, rounds.may_ask) if rounds.replay(work.plan) else work.plan
    return replace(work, run=rounds.recorded_in(work.run), plan=plan, rounds=rounds)


def _with_rubrics(plans: Sequence[SetPlan], options: Judges) -> tuple[SetPlan, ...]:
    return tuple(replace(plan, set=with_rubrics(plan.set, options.rubric)) for plan in plans)


def _judging(options: Judges, catalog: Catalog, plans: Sequence[SetPlan], purpose: str) -> Judging:
    known = {name for task in catalog.tasks.values() for name in (task.name, *task.groups)}
    for name in (name for name in options.task if name not in known):
        raise unknown("task", name, known)
    follows_files = purpose != "noise"  # It compares headlines, which these tasks would only make dearer.
    for plan in plans if follows_files else ():
        for name in (name for name in listed_tasks(plan) if name not in known):
            raise UserError(
                f"Unknown task '{name}' under `tasks:` in {plan.origin or plan.set.name}. "
                f"Choose from: {', '.join(sorted(known))}. A plugin's task needs its --plugin."
            )
    for lacking in filter(None, map(lacks, filter(None, options.judge_prompt.values()))):
        raise UserError(f"The template of --judge-prompt has no placeholder for {lacking}. Add one.")
    tasks = (
        *options.task,
        *options.quality,
        *(["stance"] if options.stance else []),
        *(PREFIX + name for name in options.rubric),
    )
    return Judging(
        options.judge, options.judge_prompt, tasks, {"bertscore_model": options.bertscore_model}, follows_files
    )


def _call_settings(options: GradeOptions) -> CallSettings:
    return CallSettings(
        concurrency=options.concurrency,
        timeout=options.timeout,
        retries=options.retries,
        retry_errors=options.retry_errors,
        flex=options.flex,
        offline=options.offline,
        allow_private=options.allow_private,
        max_cost=options.max_cost,
        rpm=options.rpm,
        task_options={"bertscore_model": options.bertscore_model, "offline": options.offline},
    )
