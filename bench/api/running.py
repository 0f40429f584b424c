"""check, run and grade: showing the prepared work, carrying it out, and reporting on it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, fields
from functools import partial
from typing import Any

from bench.api import folders, recording, values
from bench.api.catalog import catalog_for
from bench.api.display import Display, summary, typed
from bench.api.options import CheckOptions, GradeOptions, Hiding, LoadOptions, RunOptions
from bench.api.plans import one_more_question, skipped_tasks
from bench.api.preparing import Work, prepare, prepare_grading
from bench.api.registry import Registry, keeping_import_path, load_registry
from bench.api.results import Results, Shown
from bench.api.sets import load_sets
from bench.errors import UserError, warn
from bench.files.output import write_output
from bench.files.runs.folder import RunFolder
from bench.files.runs.stored import open_run
from bench.records import SetPlan
from bench.render.job import scorings_for
from bench.render.metric import Context
from bench.render.report.aliases import Policy
from bench.render.report.board import Board
from bench.render.report.disclosure import warn_of_brand_settings
from bench.render.report.model import Block, Note
from bench.render.report.planning import outlook
from bench.render.study import study
from bench.render.writers import site_files
from bench.run import judge_change
from bench.run.guards import refuse_too_large, warn_of_max_cost
from bench.run.runner import InRounds, carry_out
from bench.run.shards import answer_count, gzipped_bytes, own_share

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


def check(sets: Any, options: CheckOptions, display: Display) -> RunPlan:
    registry, plans = load_registry(options.plugin), load_sets(sets, options, display)
    with keeping_import_path():
        work, wanted = prepare(plans, options, registry, folders.folder_for(options, plans), planning=True)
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
        work, wanted = prepare(plans, options, registry, folder, purpose)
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
        work = prepare_grading(options, registry, catalog, folder)
        if work.plan.empty:
            display.say(
                "\n".join(
                    [*map(work.mask(options), skipped_tasks(work.session, work.judging)), "No verdict is missing."]
                )
            )
        else:
            _announce(work, options, display)
            warn_of_max_cost(work.plan, None if options.offline else options.max_cost)
        _warm_up(work)
        with recording.own_prices(folder, work.session, work.plan, options):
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
