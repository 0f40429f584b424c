"""askbench render"""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from pathlib import Path

from bench.cli import options, values
from bench.cli.main import DONE
from bench.errors import unknown
from bench.files.output import write_output
from bench.files.stored import open_run, open_runs
from bench.files.weights import load_weights
from bench.quality import FAMILIES
from bench.render.report.build import build_report
from bench.render.report.model import Report
from bench.render.study import study
from bench.render.writers import FORMATS, site_files


def add_arguments(parser: ArgumentParser) -> None:
    add_scoring_arguments(parser)
    add = parser.add_argument
    add(
        "--out",
        type=values.dated_path,
        default=Path("site"),
        metavar="DIR",
        help="where to write (default: site)",
    )
    add(
        "--format",
        default=",".join(FORMATS),
        metavar="F,F",
        help="which of %(default)s to write (default: all)",
    )


def add_scoring_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("runs", nargs="+", type=values.path, metavar="RUN", help="a run folder or an answers.jsonl")
    options.add_revision(parser)
    options.add_vars(parser)
    parser.add_argument(
        "--weights", type=values.path, metavar="FILE", help="weights for quality: ours, or Linkup's file"
    )
    options.add_anonymising(parser)


def main(args: Namespace) -> int:
    formats = values.names([args.format])
    for name in (name for name in formats or [""] if name not in FORMATS):
        raise unknown("format", name, FORMATS)
    write_output(args.out, site_files(report_of(args.runs, args), formats))
    print(args.out / next(file for name, file in FORMATS.items() if name in formats))
    return DONE


def report_of(paths: Sequence[Path], args: Namespace) -> Report:
    stored = open_runs(paths, args.questions, dict(args.set), options.layout(args))
    runs = [each.run for each in stored]
    if args.anonymise and (args.questions or args.set):  # A rival that a revision drops is still no one to name.
        runs += [open_run(path).run for path in paths]
    return build_report(
        study(stored, load_weights(args.weights) if args.weights else FAMILIES), options.policy(args, runs)
    )
