"""askbench report"""

import sys
from argparse import ArgumentParser, Namespace

from bench.cli import values
from bench.cli.main import DONE
from bench.cli.render import add_report_arguments, announce, report_of
from bench.errors import UserError
from bench.files.output import write_atomically
from bench.files.stored import is_run
from bench.render.writers import html, markdown
from bench.render.writers.charts import Charts


def add_arguments(parser: ArgumentParser) -> None:
    add_report_arguments(parser)
    parser.add_argument(
        "--out",
        type=values.dated_path,
        metavar="FILE",
        help="a .md file, or a .html file that holds all it needs (default: Markdown to stdout)",
    )
    parser.epilog = "A question file among the runs is the same as --questions."


def main(args: Namespace) -> int:
    runs = args.runs
    if len(runs) > 1 and not args.questions and (others := [path for path in runs if not is_run(path)]):
        args.questions = others[-1]
        runs.remove(args.questions)
    suffix = args.out.suffix.lower() if args.out else ".md"
    if suffix not in (".md", ".markdown", ".txt", ".html", ".htm"):
        raise UserError(f"--out needs a file that ends in .md or .html, not {args.out}. For a site, use `render`.")
    report = report_of(runs, args)
    text = (
        html.one_file(report, Charts(report.providers), args.templates)
        if "htm" in suffix
        else markdown.text(report, {})
    )
    data = text.encode(errors="replace")
    if args.out:
        args.out.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(args.out, data)
        announce(args.out, args)
    else:
        sys.stdout.buffer.write(data)
    return DONE
