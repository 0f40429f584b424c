"""askbench check"""

import json
from argparse import ArgumentParser, Namespace

from bench.cli import run, working
from bench.cli.main import DONE
from bench.errors import UserError, warn
from bench.records import Json
from bench.run.plan import refuse_too_large
from bench.run.shards import own_share
from bench.run.size import answer_count, gzipped_bytes


def add_arguments(parser: ArgumentParser) -> None:
    run.add_arguments(parser)
    parser.add_argument("--json", action="store_true", help="print the plan's totals as JSON, for a script")
    parser.set_defaults(planning=True)


def main(args: Namespace) -> int:
    sets = run.sets_of(args)
    ready = run.prepare(args, sets, run.folder_for(args, sets))
    if args.json:
        print(json.dumps(_totals(ready), indent=1))
    else:
        working.show_plan(ready.crew, ready.plan, stderr=False)
    for missing in ready.crew.missing_keys():
        warn(missing)
    try:
        refuse_too_large(ready.plan, args.max_calls, args.max_cost)
    except UserError as refusal:
        if args.max_calls is not None:
            raise
        warn(str(refusal))
    return DONE


def _totals(ready: run.Ready) -> dict[str, Json]:
    """They name nobody, so they are safe in a public log."""
    folder = own_share(ready.run)
    return {
        "answers": answer_count(folder),
        "gzipped_bytes": gzipped_bytes(folder),
        "paid_calls": ready.plan.paid_calls,
        "estimated_usd": round(ready.plan.estimated_usd, 4),
        "protected": ready.run.protected,
    }
