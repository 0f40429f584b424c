"""Which folder a run goes to. One that is named by the date is another folder tomorrow."""

import glob
import itertools
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from bench.api import values
from bench.api.display import typed
from bench.api.options import RunOptions
from bench.api.sets import IN_MEMORY
from bench.errors import UserError, warn
from bench.files.runs.folder import RunFolder
from bench.records import SetPlan
from bench.run.shards import WHOLE, answer_count, own_share


def folder_for(options: RunOptions, sets: Sequence[SetPlan]) -> RunFolder:
    path = values.dated_path(_undated(options, sets))
    has_objects = any(map(callable, options.providers)) or any(
        (plan.set.base_name, plan.origin) == (IN_MEMORY, "") for plan in sets
    )
    if has_objects and not options.out:  # They may have changed since the last call, so that one is not resumed.
        numbered = (path.with_name(f"{path.name}-{number}") for number in itertools.count(1))
        path = next(each for each in numbered if not each.exists())
    return RunFolder(path)


def how_to_resume(options: RunOptions, folder: RunFolder) -> str:
    advice = "Run the same command again, without --clean, to go on."
    if options.out and "{date}" not in options.out:
        return advice
    # The same command would then mean another folder, and buy everything again.
    is_numbered = not options.out and not re.search(r"\d{4}-\d\d-\d\d(-\d+-of-\d+)?$", folder.path.name)
    return f"{advice} {'Add' if is_numbered else 'After today (UTC), add'} {typed(['--out', folder.path])}"


def warn_of_unfinished(options: RunOptions, sets: Sequence[SetPlan]) -> None:
    """Before a new day's folder is begun, as the user may mean to go on with the last one."""
    pattern = glob.escape(str(values.path(_undated(options, sets)))).replace("{date}", "????-??-??")
    found = (RunFolder(Path(name)) for name in sorted(glob.glob(pattern), reverse=True))  # noqa: PTH207 (It may be absolute.)
    if not (last := next(filter(RunFolder.has_run, found), None)):  # Today's is there already, to hold the lock.
        return
    with suppress(UserError):  # That folder's troubles must not stop this run.
        planned, asked = answer_count(own_share(last.require())), len({answer.key for _, answer in last.answers})
        if asked < planned:
            warn(
                f"This begins a new measurement, though {last.path} has only {asked:,} of its {planned:,} answers. "
                f"To finish that one instead, give {typed(['--out', last.path])}"
            )


def _undated(options: RunOptions, sets: Sequence[SetPlan]) -> str:
    name = re.sub(r"[^\w.+-]+", "-", "+".join(dict.fromkeys(plan.set.base_name for plan in sets)))[:80]
    shard = "" if options.shard == WHOLE else "-{}-of-{}".format(*options.shard)
    return options.out or str(Path("runs", name + "-{date}" + shard))
