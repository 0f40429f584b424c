"""Each command: it hands what was given to the API, prints the result, and gives the exit code."""

import json
import sys
import webbrowser
from contextlib import redirect_stdout
from dataclasses import fields
from pathlib import Path
from typing import Any

from bench.api import comparing, correcting, importing, listings, options, public, running, starting, trying, values
from bench.api.demo import demo as run_demo
from bench.api.display import typed
from bench.api.results import Results, site_formats
from bench.api.sets import Names
from bench.cli import listed
from bench.cli.console import console, say
from bench.cli.display import Terminal
from bench.cli.started import started_lines
from bench.cli.tried import tried_lines
from bench.errors import UserError, warn
from bench.files.runs.stored import is_run
from bench.records import CORRECTNESS
from bench.render.report.model import Block
from bench.render.report.wording import counted
from bench.render.writers import screen
from bench.render.writers.terminal import print_blocks
from bench.run.writer import WriterError
from bench.text.visible import without_controls

Given = dict[str, Any]  # The arguments that were given, by name.

DONE, INCOMPLETE = 0, 1
MOST_LINES = 20  # That a run prints.
AFTER_THE_DEMO = """
To measure search APIs on your own questions:  askbench init accuracy
To see whether answer engines name your brand: askbench init visibility"""


def demo(given: Given) -> int:
    results = run_demo(given["out"], Terminal())
    code = _show(results, f"Open {results.paths[0] / 'site' / 'index.html'}", most_lines=MOST_LINES + 4)
    print(AFTER_THE_DEMO)
    return code


def init(given: Given) -> int:
    try:
        started = starting.start(display=Terminal(), **given)
    except WriterError as error:
        say(f"error: {error}")
        return INCOMPLETE
    print(*started_lines(started, given), sep="\n")
    return DONE


def check(given: Given) -> int:
    as_json, sets = given.pop("json", False), Names(given.pop("sets"))
    plan = running.check(sets, options.CheckOptions.of(given), Terminal())
    if as_json:
        print(json.dumps({name: value for name, value in vars(plan).items() if name != "shown"}, indent=1))
    else:
        print_blocks(plan.blocks, console())
    return DONE


def run(given: Given) -> int:
    sets = Names(given.pop("sets"))
    asked = options.RunOptions.of(given)
    results = running.run(sets, asked, Terminal())
    [folder] = results.paths
    if asked.shard[1] > 1:
        return _show(results, f"This shard is in {folder}.", f"Give all {asked.shard[1]} folders to `askbench render`.")
    return _show(results, *_next_step(results, given))


def grade(given: Given) -> int:
    results = running.grade(given.pop("folder"), options.GradeOptions.of(given), Terminal())
    return _show(results, *_next_step(results, given))


def render(given: Given) -> int:
    site_formats(given.get("format", "html"))  # Before the scoring, which can take a while.
    opens, results = given.pop("open", False), _load(given.pop("runs"), given)
    _announce(results.render(**given), opens)
    return DONE


def report(given: Given) -> int:
    runs, opens, least = values.paths(given.pop("runs")), given.pop("open", False), given.pop("fail_under", None)
    if len(runs) > 1 and "questions" not in given and (others := [path for path in runs if not is_run(path)]):
        given["questions"] = runs.pop(runs.index(others[-1]))
    gated = given.pop("provider", ())
    if gated and least is None:
        raise UserError("--provider says whom --fail-under checks. Add --fail-under, or leave it out.")
    results = _load(runs, given)
    failures = [] if least is None else results.below(least, gated)
    text = results.report(**given)
    if "out" in given:
        _announce(values.dated_path(given["out"]), opens)
    else:
        sys.stdout.buffer.write(text.encode(errors="replace"))
    for failure in failures:
        say(f"Gate failed: {failure}")
    return INCOMPLETE if failures else DONE


def compare(given: Given) -> int:
    form = given.pop("format", "text")
    changes = comparing.compare(given.pop("runs"), options.CompareOptions.of(given))
    if form == "json":
        for caution in changes.cautions:
            warn(caution)
        print(json.dumps(list(changes), indent=1))
    elif form == "md":
        sys.stdout.buffer.write(changes.markdown().encode())
    elif form == "slack":
        sys.stdout.write(changes.slack())
    else:
        print(changes)
    return INCOMPLETE if changes.gate.is_asked_for and not changes.passed else DONE


def audit(given: Given) -> int:
    run, revision = values.one_path(given.pop("run")), _again(given, options.OpeningOptions)
    count, out = _load(run, given).audit(**given), values.dated_path(given.get("out", "labels.csv"))
    what = "correct or incorrect" if given.get("task", CORRECTNESS) == CORRECTNESS else "what each row asks for"
    print(f"Wrote {count:,} answers to {out}. Put {what} in the label column, and then:\n")
    print(f"    {typed(['askbench', 'render', run, *revision, '--labels', out])}")
    return DONE


def correct(given: Given) -> int:
    stored = correcting.correct(given["run"], given["file"])
    known = f"; {stored.known:,} stored already" if stored.known else ""
    print(f"Stored {counted(stored.new, 'correction')}{known}. To use your verdicts in place of the judge's:\n")
    print(f"    {typed(['askbench', 'render', given['run'], '--corrected'])}")
    return DONE


def noise(given: Given) -> int:
    found = comparing.noise(Names(given.pop("sets")) or None, options.NoiseOptions.of(given), Terminal())
    print_blocks(found.blocks, console())
    for problem in found.problems:
        say(problem)
    return DONE if found.compared and not found.problems else INCOMPLETE


def import_(given: Given) -> int:
    files, out = given.pop("files"), given.pop("out")
    results = importing.import_answers(files, out, options.ImportOptions.of(given), Terminal())
    return _show(results, *_next_step(results, given))


def export(given: Given) -> int:
    print(*_load(given.pop("runs"), given).export(**given), sep="\n")
    return DONE


def providers(given: Given) -> int:
    if "try" in given:
        return _try_providers(given)
    for name in sorted(given.keys() & {"corpus", "timeout"}):
        raise UserError(f"--{name} is for --try. Add --try, or leave it out.")
    as_json, found = given.pop("json", False), listings.providers(**given)
    return _list(found if as_json else None, *listed.of_providers(found))


def _try_providers(given: Given) -> int:
    as_json, names = given.pop("json", False), given.pop("try")
    corpus, timeout = given.pop("corpus", None), given.pop("timeout", None)
    with redirect_stdout(sys.stderr):  # The user's own functions may print.
        found = trying.try_providers(names, options.Configured.of(given), Terminal(), corpus, timeout)
    print(json.dumps(found, indent=1) if as_json else "\n".join(tried_lines(found)))
    return DONE if all(each["ok"] for each in found) else INCOMPLETE


def datasets(given: Given) -> int:
    found = listings.datasets()
    return _list(found if given.get("json") else None, *listed.of_datasets(found))


def cache(given: Given) -> int:
    kinds = [kind for kind in (*listings.CACHE_KINDS, "all") if given.get(kind)]
    if given["action"] == "stats":
        found = (each for each in listings.cache_stats() if not kinds or {each["kind"], "all"} & set(kinds))
        return _list(None, *listed.of_cache(found))
    if given["action"] == "prune":
        count = listings.clear_cache(*kinds or ["all"], older_than=given["older_than"])
    else:
        count = listings.clear_cache(*kinds)
    what = "the cache's replies, which could not be read" if count is None else f"{count:,} of the cache's replies"
    print(f"Removed {what}. Run folders are not touched.")
    return DONE


def _load(runs: Any, given: Given) -> Results:
    """It takes the options of loading out of what was given."""
    names = given.keys() & {each.name for each in fields(options.LoadOptions)}
    return public.load(runs, **{name: given.pop(name) for name in names})


def _show(results: Results, *ending: str, most_lines: int = MOST_LINES) -> int:
    """Print the finding, one table and the spend. The ending is not wrapped, so that a command in it can be copied."""
    brief = results.overview.brief()
    more, height = f"{brief.spend} report.md has the rest.", most_lines - len(ending)
    shown = screen.text(
        "\n".join(brief.findings), brief.table, brief.warnings, more, height=height, needed=brief.needed
    )
    console().print("\n".join([shown, *map(without_controls, ending)]), soft_wrap=True)
    for problem in results.problems:
        say(problem)
    return DONE if results.complete else INCOMPLETE


def _next_step(results: Results, given: Given) -> list[str]:
    words = ["askbench", "render", results.paths[0], *_again(given, options.Hiding, options.Plugins)]
    return [f"For a site: {typed(words)}"]


def _list(as_json: object, *blocks: Block) -> int:
    if as_json is None:
        print_blocks(blocks, console())
    else:
        print(json.dumps(as_json, indent=1))
    return DONE


def _announce(path: Path, opens: bool) -> None:
    print(path)
    if opens and not webbrowser.open(path.resolve().as_uri()):
        warn("No browser could be opened here.")


def _again(given: Given, *kinds: type[options.Options]) -> list[str]:
    """Those of these options that were given, for a later command that needs the same."""
    words = []
    for name in (each.name for kind in kinds for each in fields(kind) if each.name in given):
        for value in values.several(given[name]):
            words += [f"--{name.replace('_', '-')}", *([] if value is True else [value])]
    return words
