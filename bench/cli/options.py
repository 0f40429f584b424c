"""Options that several commands share."""

from argparse import ArgumentParser, Namespace

from bench import config
from bench.cli import values
from bench.run.catalog import Catalog, build_catalog
from bench.run.crew import Terms


def add_vars(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--set",
        type=values.pair,
        action="append",
        default=[],
        metavar="VAR=VALUE",
        help="fill {VAR} in a set",
    )


def add_revision(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--questions",
        type=values.path,
        metavar="FILE",
        help="take newer references and brand settings from here",
    )


def add_judging(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--judge",
        metavar="J",
        help="VENDOR:MODEL, or rules, which needs no key (default: a model, if a key is set)",
    )


def add_terms(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("how calls are made").add_argument
    add(
        "--concurrency",
        "--max-concurrent-tasks",
        type=values.at_least(1),
        default=Terms.concurrency,
        metavar="N",
        help="answers in flight for each provider and each judge (default: %(default)s)",
    )
    add(
        "--timeout",
        type=values.positive,
        metavar="S",
        help="seconds for one attempt, or for a whole research job",
    )
    add(
        "--retries",
        type=values.at_least(0),
        default=Terms.retries,
        metavar="N",
        help="further attempts after a fault in transit (default: %(default)s)",
    )
    add("--offline", action="store_true", help="use only the cache, whatever its age; needs no key")
    add("--rpm", type=values.pace, action="append", default=[], metavar="VENDOR=N", help="at most N requests a minute")
    add("--max-cost", type=values.dollars, metavar="USD", help="stop at this spend, readers and judges included")
    add_config(parser)


def add_config(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--config", type=values.path, metavar="FILE", help="your own providers and prices (default: askbench.yaml)"
    )


def catalog(args: Namespace) -> Catalog:
    config.load_dotenv()
    return build_catalog(config.load_config(args.config))


def terms(args: Namespace, *, retry_errors: bool = False) -> Terms:
    return Terms(
        args.concurrency, args.timeout, args.retries, retry_errors, args.offline, args.max_cost, dict(args.rpm)
    )
