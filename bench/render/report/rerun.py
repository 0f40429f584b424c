"""The commands that make a set's measurement again. Where none is known to be right, none is given."""

import shlex
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from bench.files.config import CONFIG, DEFAULT_MODELS
from bench.files.sweeps import as_sweeps, grids
from bench.records import OWN_TEMPLATE, Grading, Loading, Requirement, Run, Selection
from bench.render.metric import Context
from bench.render.report.board import Board
from bench.render.report.model import Block, Code, Note
from bench.render.report.wording import listed

Options = list[tuple[str, object]]  # By their names in Python. True stands for a switch, and None for no option.

ONE_FILE = ("config", "corpus")  # A command takes only one of each.
NOT_RECORDED = "the run's folder does not record all the options that were used"
PURPOSES = {
    "import": "the answers were imported",
    "noise": "this is a check for noise, whose questions depend on an earlier run",
}


class NoCommand(Exception):
    """Its message says why none can be given."""


@dataclass
class Share:
    """What the standing takes from the folders that were made in one way."""

    context: Context
    providers: set[str] = field(default_factory=set)
    shards: set[tuple[int, int]] = field(default_factory=set)


def blocks(board: Board) -> Iterator[Block]:
    shares: dict[str, Share] = {}
    reasons: defaultdict[str, dict[str, None]] = defaultdict(dict)
    for name, standing in board.standings.items():
        for context in standing.contexts:
            try:
                _commands(context, [name], is_redacted=bool(board.set.withheld))
            except NoCommand as reason:
                reasons[str(reason)][name] = None
            else:
                share = shares.setdefault(_folder_key(context), Share(context))
                share.providers.add(name)
                share.shards.add(context.plan.shard)
    folders = list(dict.fromkeys(lines for share in shares.values() for lines in _folders(share)))
    if any(len(lines) > 1 for lines in folders):
        yield Note("Commands that stand together fill one folder. Run them in order, with the same --out.")
    if len(folders) > 1:
        yield Note("This took several folders. Give each its own --out, and render them together.")
    for number, lines in enumerate(folders, 1):
        if len(folders) > 1:
            yield Note(f"Folder {number}:")
        yield Code("\n".join(lines))
    yield from map(Note, dict.fromkeys(text for share in shares.values() for text in _cautions(share.context)))
    for why, names in reasons.items():
        whose = f" for {listed(list(names), len(names))}" if len(names) < len(board.standings) else ""
        yield Note(f"No command can be given{whose}, because {why}.")


def _folder_key(context: Context) -> str:
    """Shards of one run have the same key, and so have the copies of a folder that redacting makes."""
    run, plan = context.run, context.plan
    same = plan.loading, plan.selections, plan.providers, plan.repeats, plan.current_gradings, plan.shard[1]
    return repr((same, run.purpose, run.reader, run.plugins, run.requirements))


def _folders(share: Share) -> Iterator[tuple[str, ...]]:
    """All the shards together are one plain run."""
    providers = [name for name in share.context.plan.providers if name in share.providers]
    is_whole = len(share.shards) == share.context.plan.shard[1]
    for shard in [None] if is_whole else [f"{number}/{count}" for number, count in sorted(share.shards)]:
        yield tuple(_commands(share.context, providers, shard))


def _commands(
    context: Context, providers: Sequence[str], shard: str | None = None, *, is_redacted: bool = False
) -> list[str]:
    run, plan = context.run, context.plan
    if run.purpose in ("demo", "invented"):
        return ["askbench demo"]
    if run.purpose in PURPOSES:
        raise NoCommand(PURPOSES[run.purpose])
    if not plan.loading:
        is_hidden = is_redacted and not plan.origin
        raise NoCommand("it would name the files and providers that this report hides" if is_hidden else NOT_RECORDED)
    if not plan.loading.name:
        raise NoCommand("the questions were passed from Python, and not in a file")
    if not plan.selections:
        raise NoCommand("the folder was resumed, and no --group or --limit is known to give just its questions")
    judging = _judging(context)
    return [
        _line(plan.loading, [*_selecting(selection, plan.repeats), ("shard", shard), *asking, *_stopping(context)])
        for selection in plan.selections
        for asking in _asking(run, providers, judging)
    ]


def _line(loading: Loading, options: Options) -> str:
    reading = [*loading.options.items(), *(("set", f"{name}={value}") for name, value in loading.vars.items())]
    words = ["askbench", "run", loading.name]
    for name, value in dict.fromkeys([*reading, *options, ("fresh", True)]):
        option = "--" + name.replace("_", "-")
        if value is True:
            words.append(option)
        elif value is not None and (name, value) != ("config", CONFIG.name):
            words += [f"{option}={value}"] if str(value).startswith("-") else [option, str(value)]
    return shlex.join(words)


def _selecting(selection: Selection, repeats: int) -> Options:
    sample: Options = [("limit", selection.limit), ("seed", selection.seed)] if selection.limit else []
    times = ("dry_run", True) if selection.dry_run else ("repeats", repeats)
    return [*(("group", group) for group in selection.groups), *sample, times]


def _stopping(context: Context) -> Options:
    state = context.plan.settling
    return [("until_settled", True), ("margin", f"{state.points:g}"), ("prefer", state.prefer or None)] if state else []


def _asking(run: Run, providers: Sequence[str], judging: Options) -> Iterator[Options]:
    """The options of one command, or of several where the providers came from different files or sweeps."""
    batches: list[tuple[list[str], Options]] = []
    for name, members, own in _with_sweeps(run, providers):
        for needs in (_requirement(run, "provider", member) for member in members):
            own += needs.options.items()
            if needs.reader:
                own += [("reader", run.reader), *_requirement(run, "model", run.reader).options.items()]
        if _clash([*own, *judging]):
            raise NoCommand("the provider and its reader or judge came from different configuration files")
        if batch := next((each for each in batches if name not in each[0] and not _clash([*each[1], *own])), None):
            batch[0].append(name)
            batch[1].extend(own)
        else:
            batches.append(([name], own))
    for names, options in batches:
        yield [("providers", ",".join(names)), *options, *judging, *(("plugin", each) for each in run.plugins)]


def _with_sweeps(run: Run, providers: Sequence[str]) -> Iterator[tuple[str, list[str], Options]]:
    """Give each name for --providers, with the providers that it stands for and the sweeps that make them."""
    variants = {name: variant for name in providers if (variant := run.providers[name].variant)}
    yield from ((name, [name], []) for name in providers if name not in variants)
    for grid in grids(variants.values()):
        members = [name for name, variant in variants.items() if variant in grid]
        yield grid[0].base, members, [("sweep", each) for each in as_sweeps(grid)]


def _clash(options: Options) -> bool:
    return any(len({value for name, value in options if name == option}) > 1 for option in ONE_FILE)


def _judging(context: Context) -> Options:
    run, gradings = context.run, context.plan.current_gradings
    options: Options = [("judge", _judge(gradings)), ("task", ",".join(_task_names(context)) or None)]
    for grading in gradings.values():
        if (task := context.tasks.get(grading.metric)) and task.as_option:
            options.append(task.as_option(grading))
        needs = run.requirements.get(f"task:{grading.metric}", Requirement())
        options += [(switch, True) for switch in needs.options]
        if needs.python:
            raise NoCommand(f"the task {grading.metric} was passed from Python")
        if grading.prompt or f"model:{grading.judge}" in run.requirements or "@" in grading.judge:
            options += _requirement(run, "model", grading.judge).options.items()
        if grading.prompt.startswith(f"{OWN_TEMPLATE}-"):
            options += _requirement(run, "prompt", grading.prompt).options.items()
    return options


def _judge(gradings: Mapping[str, Grading]) -> str | None:
    """--judge names one. Beside a keyless judge, the tasks that need a model get a default one."""
    models, keyless = _judges(gradings)
    defaults = {f"{vendor}:{each['judge']}" for vendor, each in DEFAULT_MODELS.items()}
    if len(models) > 1 or len(keyless) > 1 or (keyless and not models <= defaults):
        raise NoCommand("its tasks had different judges, and a command takes one for each set")
    return next(iter(keyless or models), None)


def _judges(gradings: Mapping[str, Grading]) -> tuple[set[str], set[str]]:
    """The models and the keyless judges. Those that run on this machine are neither."""
    models = {each.judge for each in gradings.values() if each.prompt}
    return models, {each.judge for each in gradings.values() if not each.is_called}


def _task_names(context: Context) -> Iterable[str]:
    """Those that must be asked for. A group's name stands for its tasks, where the set has all of them."""
    asked = context.plan.current_gradings.keys()
    lacking = (task for name, task in context.tasks.items() if name not in asked)
    incomplete = {name for task in lacking for name in (task.name, *task.groups)}
    tasks = (task for name, task in context.tasks.items() if name in asked and not (task.keyless or task.as_option))
    known = (next((each for each in task.groups if each not in incomplete), task.name) for task in tasks)
    return dict.fromkeys([*known, *(name for name in asked if name not in context.tasks)])


def _requirement(run: Run, kind: str, name: str) -> Requirement:
    if not (found := run.requirements.get(f"{kind}:{name}")):
        raise NoCommand(NOT_RECORDED)
    if found.python:
        raise NoCommand(f"the {kind} {name} was passed from Python")
    return found


def _cautions(context: Context) -> Iterator[str]:
    countries = [plan.set.country for plan in context.run.markets_of(context.plan.set) if plan.set.country]
    if len(countries) > 1:
        yield f"To measure all its markets in one folder, give --country {','.join(countries)} instead."
    models, keyless = _judges(context.plan.current_gradings)
    if models and keyless:
        yield f"The tasks that need a model get the default judge for your keys. Here that was {min(models)}."
    if context.plan.loading and context.plan.loading.revised_later:
        yield "The command leaves out a later change to the references or settings, made with --questions or --set."
