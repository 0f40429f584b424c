"""check, run and grade: from the options to a plan, and from the plan to results."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import partial
from typing import Any

from bench.api import folders, recording, values
from bench.api.display import Display, summary, typed
from bench.api.options import CheckOptions, GradeOptions, Hiding, Judges, LoadOptions, RunOptions
from bench.api.plans import one_more_question, plan_blocks, skipped_tasks
from bench.api.registry import Registry, keeping_import_path, load_registry
from bench.api.results import Results, Shown
from bench.api.sets import load_sets
from bench.api.settling import Rounds
from bench.errors import UserError, unknown, warn
from bench.files import config
from bench.files.output import write_output
from bench.files.questions.revisions import revised
from bench.files.questions.rubrics import PREFIX, with_rubrics
from bench.files.runs.folder import RunFolder
from bench.files.runs.stored import open_run
from bench.jobs import defaults_for
from bench.jobs.accuracy.correctness import lacks
from bench.records import Json, Run, SetPlan
from bench.render.job import scorings_for, tasks_for
from bench.render.metric import Context
from bench.render.report.aliases import Aliases, Policy
from bench.render.report.board import Board
from bench.render.report.disclosure import warn_of_brand_settings
from bench.render.report.model import Block, Note
from bench.render.report.planning import outlook
from bench.render.study import study
from bench.render.writers import site_files
from bench.run import judge_change
from bench.run.catalog import Catalog
from bench.run.choices import DRY_RUN, Choices, intended_run
from bench.run.guards import refuse_too_large, warn_of_max_cost
from bench.run.judging import Judging, judged, listed_tasks
from bench.run.lineup import variants_of
from bench.run.plan import Plan, make_plan
from bench.run.providers.function import function_preset
from bench.run.providers.preset import Preset, Workspace
from bench.run.resume import continued, named_as_in
from bench.run.runner import InRounds, carry_out
from bench.run.session import CallSettings, Session
from bench.run.shards import answer_count, gzipped_bytes, own_share
from bench.run.sweeps import with_sweeps
from bench.run.transport.exchange import UNKNOWN, Bill
from bench.run.transport.store import Store

KEPT = "Every answer that arrived is kept."
NEARLY_KEPT = "Only a reply that reached neither the folder nor the cache is paid for again."


@dataclass(frozen=True, repr=False)
class RunPlan(Shown):
    """What a run would do. Its totals name nobody, so they are safe in a public log."""

    answers: int  # That the folder would hold.
    gzipped_bytes: int
    paid_calls: int  # To providers, and not in the folder or the cache.
    estimated_usd: float  # Readers and judges included; a price that is unknown is not.
    protected: bool
    shown: Sequence[Block] = field(compare=False)

    @property
    def blocks(self) -> Sequence[Block]:
        return self.shown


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


def provider(
    function: Callable[[str], Any], *, name: str = "", version: str | None = None, price: float | None = None
) -> Callable[[str], Any]:
    """A function as a provider. Its results are replayed from the cache only if it is given a `version`.

    `price` is in USD for one call. Without it the cost is unknown.
    """
    named = partial(function)
    usd = None if price is None else values.as_option("price", values.from_zero, price)
    vars(named).update(__name__=name or getattr(function, "__name__", ""), version=version, price=usd)
    return named


def check(sets: Any, options: CheckOptions, display: Display) -> RunPlan:
    registry, plans = load_registry(options.plugin), load_sets(sets, options, display)
    with keeping_import_path():
        work, wanted = _prepare(plans, options, registry, folders.folder_for(options, plans), planning=True)
    warn_of_brand_settings(plans, Policy(rivals=options.anonymise))
    if missing := work.session.missing_keys(work.plan.busy):
        warn(missing)
    warn_of_max_cost(work.plan, options.max_cost, wanted)
    try:
        refuse_too_large(work.plan, options.max_calls, options.max_cost)
    except UserError as refusal:
        if options.max_calls is not None:
            raise
        warn(str(refusal))
    share, blocks = own_share(work.run), [*work.blocks(options), *_outlook(work, options)]
    usd = round(work.plan.estimated_usd, 4)
    return RunPlan(answer_count(share), gzipped_bytes(share), work.plan.paid_calls, usd, work.run.protected, blocks)


def run(sets: Any, options: RunOptions, display: Display, purpose: str = "") -> Results:
    registry, plans = load_registry(options.plugin), load_sets(sets, options, display)
    folder = folders.folder_for(options, plans)
    return reported(folder, options, registry, measure(plans, options, registry, folder, display, purpose))


def measure(
    plans: Sequence[SetPlan], options: RunOptions, registry: Registry, folder: RunFolder, display: Display, purpose: str
) -> list[str]:
    """Ask what the folder lacks, and give the reasons why it is unfinished, if it is."""
    with folder.locked(), keeping_import_path():
        work, wanted = _prepare(plans, options, registry, folder, purpose)
        _announce(work, options, display)
        if not options.offline:
            refuse_too_large(work.plan, options.max_calls, options.max_cost)
            warn_of_max_cost(work.plan, options.max_cost, wanted)
        _warm_up(work)
        if options.clean:
            folder.clean()
        if not answer_count(own_share(work.run)):
            display.say("No question falls to this shard, so there is nothing to ask.")
        elif work.plan.empty and work.plan.last_asked_at:
            again = f"{folder.path}-again"
            display.say(
                f"Nothing is left to ask: these answers are from {work.plan.last_asked_at[:10]}. "
                f"A new measurement needs a new folder: --fresh --out {typed([again])} "
                f"(in Python, fresh=True, out={again!r})"
            )
        with recording.own_prices(folder, work.session, work.plan, options):
            mask = work.mask(options)
            rounds = partial(work.rounds.each, lambda text: display.say(mask(text))) if work.rounds else None
            problems = _carry_out(work, display, folders.how_to_resume(options, folder), rounds)
            if work.rounds:
                work.rounds.save()  # After a change of judges, which stores the run as it was at the start.
            return problems


def grade(path: Any, options: GradeOptions, display: Display) -> Results:
    path = values.as_option("folder", values.one_path, path)
    registry, folder = load_registry(options.plugin), RunFolder(path.parent if path.name == "answers.jsonl" else path)
    catalog = catalog_for(options, registry)
    with folder.locked():
        [stored] = revised([folder.require()], options.questions, options.set, options.layout)
        stored = replace(stored, sets=_with_rubrics(stored.sets, options))
        catalog = replace(catalog, tasks=tasks_for(registry.jobs, stored.sets))
        judging = _judging(options, catalog, stored.sets, stored.purpose)
        plans, prompts = judged(stored.sets, judging, catalog.tasks, stored.prompts)
        wanted = replace(stored, sets=plans, prompts=prompts)
        session = Session(wanted, {}, catalog, _call_settings(options), Store(config.cache_dir()), folder)
        wanted = recording.with_requirements(wanted, session, options, catalog)
        work = Work(folder, wanted, session, make_plan(session, folder), registry, judging)
        if work.plan.empty:
            display.say(
                "\n".join([*map(work.mask(options), skipped_tasks(session, judging)), "No verdict is missing."])
            )
        else:
            _announce(work, options, display)
            warn_of_max_cost(work.plan, None if options.offline else options.max_cost)
        _warm_up(work)
        with recording.own_prices(folder, session, work.plan, options):
            problems = _carry_out(work, display, "Run the same command again to go on.")
    return reported(folder, options, registry, problems)


def reported(folder: RunFolder, options: Hiding, registry: Registry, problems: Sequence[str] = ()) -> Results:
    """The folder's results, with its report.md written."""
    hiding = LoadOptions(**{each.name: getattr(options, each.name) for each in fields(Hiding)})
    results = Results([folder.path], hiding, registry)
    results.problems += problems
    try:
        write_output(folder.path, site_files(results.overview, ["md"]))
    except (UserError, OSError) as error:
        warn(f"The run is stored, but report.md was not written: {error}")
    return results


def catalog_for(options: GradeOptions, registry: Registry) -> Catalog:
    functions = [_function(each) for each in getattr(options, "providers", ()) if callable(each)]
    for name in (each.name for each in functions if sum(other.name == each.name for other in functions) > 1):
        raise UserError(f"Two functions are called '{name}'. Rename one with askbench.provider(function, name=...).")
    own = config.load_config(options.config)
    catalog = registry.catalog.configured(own, functions)
    return with_sweeps(catalog, getattr(options, "sweep", ()), own, registry.catalog.presets)


def _function(function: Callable[[str], Json]) -> Preset:
    name, version, price = (getattr(function, each, None) for each in ("__name__", "version", "price"))
    if not name or name in ("<lambda>", "all"):
        raise UserError(f"The provider {function!r:.80} needs a name. Give askbench.provider(function, name=...).")
    bill = Bill(usd=price) if isinstance(price, int | float) else UNKNOWN
    return function_preset(name, function, None if version is None else str(version), bill)


def _prepare(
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


def _announce(work: Work, options: Hiding, display: Display) -> None:
    if missing := work.session.missing_keys(work.plan.busy):
        raise UserError(missing)
    display.plan(work.blocks(options))


def _warm_up(work: Work) -> None:
    session = work.session
    for grading in (grading for plan in session.run.sets for grading in session.gradings(plan)):
        if (local := session.tasks[grading.metric].local) and work.plan.to_call[session.judging[grading.judge]]:
            local.warm_up(grading.judge, session.terms.task_options)


def _carry_out(work: Work, display: Display, how_to_resume: str, rounds: InRounds | None = None) -> list[str]:
    stored = judge_change.save_held_back(work.folder, work.run)
    try:
        with display.progress() as show:
            tally = carry_out(work.session, work.plan, work.folder, show, rounds)
    except KeyboardInterrupt:
        kept_judges = judge_change.settle(work.folder, stored, work.run, work.session)
        display.say("\n".join([f"Interrupted. {KEPT} {how_to_resume}", *kept_judges]))
        raise
    except (UserError, OSError) as error:  # Money may be spent by now, so this is no longer "bad input".
        return [f"error: {error}", f"{NEARLY_KEPT} {how_to_resume}"]
    if not work.plan.empty:
        display.say(f"{summary(tally)}.")
    troubles = [*tally.troubles(), *(work.rounds.problems if work.rounds else ())]
    for task, trouble in tally.failing_tasks():
        if task in work.registry.tasks:
            troubles.append(trouble)
        else:  # Scripts rely on the exit code that built-in tasks have always given.
            warn(trouble)
    if troubles:
        troubles.append(f"{KEPT} {how_to_resume}")
    return troubles + judge_change.settle(work.folder, stored, work.run, work.session)


def _outlook(work: Work, options: CheckOptions) -> Iterator[Note]:
    session, jobs = work.session, work.registry.jobs
    earlier = (
        {each.name: Board(each, "") for each in study([open_run(options.baseline)], jobs)} if options.baseline else {}
    )
    for plan in session.run.sets:
        baseline = earlier.get(plan.set.name) or next(iter(earlier.values()), None)
        scorings = scorings_for(jobs, Context(session.run, plan, session.tasks))
        yield from outlook(plan, scorings, baseline, options.detect, one_more_question(session, plan))
