"""askbench check"""

from argparse import ArgumentParser, Namespace

from bench.cli import run, working
from bench.cli.main import DONE
from bench.errors import UserError, warn
from bench.run.plan import refuse_too_large


def add_arguments(parser: ArgumentParser) -> None:
    run.add_arguments(parser)
    parser.set_defaults(planning=True)


def main(args: Namespace) -> int:
    sets = run.sets_of(args)
    ready = run.prepare(args, sets, run.folder_for(args, sets))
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
