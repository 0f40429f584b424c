"""askbench report"""

import sys
from argparse import ArgumentParser, Namespace

from bench.cli import values
from bench.cli.main import DONE
from bench.cli.render import add_scoring_arguments, report_of
from bench.errors import UserError
from bench.files.output import write_atomically
from bench.files.stored import is_run
from bench.render.writers import markdown


def add_arguments(parser: ArgumentParser) -> None:
    add_scoring_arguments(parser)
    parser.add_argument("--out", type=values.dated_path, metavar="FILE", help="write here (default: stdout)")
    parser.epilog = "A question file among the runs is the same as --questions."


def main(args: Namespace) -> int:
    runs = args.runs
    if len(runs) > 1 and not args.questions and (others := [path for path in runs if not is_run(path)]):
        args.questions = others[-1]
        runs.remove(args.questions)
    if args.out and args.out.suffix.lower() not in (".md", ".markdown", ".txt"):
        raise UserError(f"--out needs a file that ends in .md, not {args.out}. For a folder of pages, use `render`.")
    data = markdown.text(report_of(runs, args), {}).encode()
    if args.out:
        args.out.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(args.out, data)
        print(args.out)
    else:
        sys.stdout.buffer.write(data)
    return DONE
