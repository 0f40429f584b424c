"""The demo: a small real benchmark of the local retrievers, and eight invented weeks of tracking a brand."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from bench.api import running, values
from bench.api.display import Display
from bench.api.keywords import AnyPath
from bench.api.options import LoadOptions, RunOptions
from bench.api.registry import Registry, built_in
from bench.api.results import Results
from bench.api.sets import load_sets
from bench.errors import UserError
from bench.files import bundled
from bench.files.output import write_output
from bench.files.runs.folder import RunFolder
from bench.jobs import links
from bench.jobs.visibility import brands, facts
from bench.run import invented
from bench.run.invented import judges
from bench.run.invented.world import OUTAGE_ENGINE, OUTAGE_WEEK, WEEKS
from bench.run.stdlib_docs import write_stdlib_corpus
from bench.run.tally import Tally
from bench.tasks import LocalJudge

DEMO, INVENTED = "demo", "invented"  # The purposes of the accuracy run and of the brand's weeks.
RETRIEVERS = ("local", "local_trigram", "local_titles", "local_all_terms")
JUDGED_WEEKS = 2  # The last ones, to keep the demo short.
# The real tasks, with the invented world's own knowledge in the place of a model.
TASKS = {
    task.name: replace(task, steps=steps, local=LocalJudge(lambda options, earlier: judges.NAME))
    for task, steps in ((brands.TASK, judges.brands), (facts.TASK, judges.facts))
}


class _Silent(Display):
    def say(self, text: str) -> None:
        pass

    @contextmanager
    def progress(self) -> Iterator[Callable[[Tally], None]]:
        yield lambda tally: None


def demo(out: AnyPath, display: Display) -> Results:
    """Write the accuracy run to `out`, the brand's weeks to `out`/brand, and a site of them all to `out`/site."""
    folder = RunFolder(values.as_option("out", values.dated_path, out))
    weeks = {day: RunFolder(folder.path / "brand" / str(day)) for day in last_mondays(datetime.now(UTC).date())}
    _refuse_users_run(folder, DEMO)
    for week in weeks.values():
        _refuse_users_run(week, INVENTED)
    with TemporaryDirectory() as scratch:
        # The user's own askbench.yaml could give one of the demo's names to a provider that costs money.
        (no_config := Path(scratch, "askbench.yaml")).touch()
        options = RunOptions(out=str(folder.path), config=no_config, clean=True)
        display.say("Measuring keyword search on the docstrings of Python's standard library.")
        problems = _measure_accuracy(folder, options, Path(scratch, "stdlib.jsonl"))
        display.say(f"Asking invented engines about an invented brand, for {WEEKS} weeks.")
        problems += _track_brand(weeks, options)
    paths = [week.path for week in weeks.values()]
    _remove_old_weeks(folder.path / "brand", paths)
    display.say("Writing the site.")
    results = Results([folder.path, *paths], LoadOptions())
    results.problems += problems
    with _without_warnings_about(OUTAGE_ENGINE):
        results.render(folder.path / "site")
    write_output(folder.path, [("report.md", [results.report()])])
    return results


def last_mondays(today: date) -> list[date]:
    """List a Monday for each of the brand's weeks, oldest first. The last may be today."""
    return [today - timedelta(days=today.weekday(), weeks=ago) for ago in reversed(range(WEEKS))]


def _refuse_users_run(folder: RunFolder, purpose: str) -> None:
    if (earlier := folder.load()) and earlier.purpose != purpose:
        raise UserError(f"{folder.path} holds a run of yours, which the demo would replace. Give another --out.")


def _measure_accuracy(folder: RunFolder, options: RunOptions, corpus: Path) -> list[str]:
    write_stdlib_corpus(corpus)
    options = replace(
        options,
        corpus=corpus,
        providers=RETRIEVERS,
        reader="extract",
        judge={"": "rules"},
        repeats=1,  # A local search gives the same answer every time.
        concurrency=1,  # Or the searches would be timing each other.
    )
    # The harder questions are in a file of their own, so that `askbench run demo` pays for no more than it did.
    files = [bundled("questions") / name for name in ("demo.yaml", "demo_harder.yaml")]
    plain, harder = load_sets(files, options, _Silent())
    half = plain.set.questions[::2]  # To keep the demo short.
    questions = (*(replace(each, group="plain") for each in half), *harder.set.questions)
    plan, registry = replace(plain, set=replace(plain.set, questions=questions)), built_in()
    return running.measure([plan], options, registry, folder, _Silent(), DEMO)


def _track_brand(weeks: dict[date, RunFolder], options: RunOptions) -> list[str]:
    plans = load_sets(bundled("questions") / "demo_visibility.yaml", options, _Silent())
    problems = []
    for week, (day, folder) in enumerate(weeks.items(), 1):
        registry = Registry({engine.name: engine for engine in invented.engines(week, day)}, tasks=TASKS)
        weekly = replace(
            options,
            providers=tuple(registry.presets),
            repeats=1,
            period=str(day),
            task=tuple(TASKS) if week > WEEKS - JUDGED_WEEKS else (),
        )
        with _without_warnings_about(OUTAGE_ENGINE):
            found = running.measure(plans, weekly, registry, folder, _Silent(), INVENTED)
        if week == OUTAGE_WEEK:  # The outage is part of the story. Any other trouble, such as a full disk, is real.
            found = [each for each in found if OUTAGE_ENGINE not in each and not each.startswith(running.KEPT)]
        problems += found
    with folder.pages_to_add_to().appending() as keep:  # The newest week finds its pages already fetched.
        for page in judges.pages():
            keep(page)
    weekly = replace(weekly, clean=False, task=(links.TASK.name,))
    return problems + running.measure(plans, weekly, registry, folder, _Silent(), INVENTED)


@contextmanager
def _without_warnings_about(name: str) -> Iterator[None]:
    def is_wanted(record: logging.LogRecord) -> bool:
        return name not in record.getMessage()

    logger = logging.getLogger("askbench")
    logger.addFilter(is_wanted)
    try:
        yield
    finally:
        logger.removeFilter(is_wanted)


def _remove_old_weeks(parent: Path, current: Sequence[Path]) -> None:
    """Remove the weeks of earlier demos. Other runs, renamed copies and any files that the user added all stay."""
    for path in sorted(set(parent.iterdir()) - set(current)):
        folder = RunFolder(path)
        with suppress(UserError, OSError):  # A folder that is unreadable, in use or not empty is left where it is.
            run = None if path.is_symlink() else folder.load()
            if run and (run.purpose, run.period) == (INVENTED, path.name):
                with folder.locked():
                    folder.clean()
                path.rmdir()
