"""How the numbers were made, closely enough to make them again."""

import json
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace

from bench.records import Provider, Run
from bench.render.metric import Context, Metric
from bench.render.periods import Measurement
from bench.render.report import judges, prices, prompts, questions, rerun
from bench.render.report.board import Board
from bench.render.report.model import Block, Cell, Column, Note, Panel, Table
from bench.render.report.wording import DASH, counted

TRAITS = ("model", "settings", "instruction", "reader", "judge", "prompts")


def setup(provider: str, measurement: Measurement) -> dict[str, str]:
    """What was measured. A difference here makes two measurements unlike."""
    contexts = measurement.contexts
    kept = [context.run.providers[provider] for context in contexts]
    readers = {reader for row in measurement.rows for reader in row.facts.get("reader", ())}
    most = max(context.run.searches for context in contexts)
    searches = f" with up to {most} searches" if most > 1 else ""
    found = {
        "model": [model for row in measurement.rows for model in row.facts.get("model", ())],
        "settings": [_settings(each) for each in kept],
        "instruction": [
            f"“{' '.join(instruction.split())}”"
            for context, asked in zip(contexts, kept, strict=True)
            if asked.kind != "search" and (instruction := context.plan.set.instruction) is not None
        ],
        "reader": [f"{reader}{searches}" for reader in readers],
        "judge": [judge for context in contexts for judge in _judges(context)],
        "prompts": list(prompts.used(measurement)),
    }
    return {trait: "; ".join(sorted(set(filter(None, found[trait])))) for trait in TRAITS}


def changes(provider: str, old: Measurement, new: Measurement) -> list[str]:
    """Say what makes two measurements unlike."""
    shared = set.intersection(
        *({name for each in side.contexts for name in each.plan.current_gradings} for side in (old, new))
    )
    before, after = (setup(provider, _graded_for(side, shared)) for side in (old, new))
    found = []
    for trait in (trait for trait in TRAITS if before[trait] != after[trait]):
        unset = "the default" if trait == "instruction" else "none"
        found.append(f"the {trait} changed from {before[trait] or unset} to {after[trait] or unset}")
    was, now = (side.contexts[-1].run.reader_budget for side in (old, new))
    if before["reader"] and after["reader"] and was != now:
        found.append(f"the reader's budget changed from {was:,} to {now:,} characters")
    if old.questions != new.questions:
        added, removed = len(new.questions - old.questions), len(old.questions - new.questions)
        found.append(f"the questions changed ({added:,} added, {removed:,} removed)")
    if count := len(with_new_references(old, new)):
        found.append(f"the references of {counted(count, 'question')} changed")
    return found


def told_otherwise(old: Measurement, new: Measurement) -> list[str]:
    """Give the tasks whose judge was told something else of the set, such as other facts or another rubric."""
    told = [{each.metric: each.about for each in side.contexts[-1].plan.gradings if each.prompt} for side in (old, new)]
    return [task for task, about in told[1].items() if told[0].get(task, about) != about]


def with_new_references(old: Measurement, new: Measurement) -> set[str]:
    before, after = (
        {each.text: set(each.references) for context in side.contexts for each in context.plan.set.questions}
        for side in (old, new)
    )
    return {question for question in before.keys() & after.keys() if before[question] != after[question]}


def sections(board: Board) -> Iterator[Panel]:
    question_set = board.set.plan.set
    setups = {provider: setup(provider, standing) for provider, standing in board.standings.items()}
    # The instruction is with the prompts, where it is told who really got it.
    traits = [trait for trait in TRAITS if trait != "instruction" and any(each[trait] for each in setups.values())]
    columns = [
        Column("Provider", numeric=False, names_row=True),
        *(Column(label.capitalize(), numeric=False) for label in ("asked", *traits)),
    ]
    rows = [
        [
            Cell(provider, board.set.provider(provider).kind),
            Cell(_dates(row.date for row in board.rows(provider)) or DASH),
            *(Cell(setups[provider][trait] or DASH) for trait in traits),
        ]
        for provider in board.order
    ]
    blocks: list[Block] = [Note(question_set.about)] if question_set.about else []
    blocks.append(Table("What was measured. A prompt is named by the start of its SHA-256.", columns, rows))
    contexts = [context for standing in board.standings.values() for context in standing.contexts]
    blocks += [Note(f"{name}: {note}") for name in board.order if (note := board.set.provider(name).note)]
    blocks += [Note(text) for text in sorted({_terms(context.run) for context in contexts})]
    yield Panel("Setup", blocks)
    panels = (
        Panel("Questions", list(questions.blocks(board))),
        Panel("Prompts", list(prompts.blocks(board))),
        Panel("The judge", list(judges.blocks(board))),
        Panel("Prices", list(prices.blocks(board))),
        Panel("To measure it again", list(rerun.blocks(board))),
    )
    yield from (panel for panel in panels if panel.blocks)


def glossary(metrics: Sequence[Metric]) -> Panel:
    meanings = {
        metric.name: [Cell(metric.label, metric.name), Cell(metric.definition)]
        for metric in metrics
        if not metric.rival
    }
    columns = [Column("Number", numeric=False, names_row=True), Column("Meaning", numeric=False)]
    return Panel(
        "What the numbers mean",
        [
            Note(
                "Intervals are 95% intervals for questions like these: the question is the unit, and repeats only "
                "sharpen it. Two providers are compared question by question, with Holm's correction across a "
                "table; overlapping intervals decide nothing. Errors, ungraded answers and unknown prices are "
                "counted apart, and never as a zero. The likeness of repeats is their intraclass correlation (ICC)."
            ),
            Table(
                "The smaller name is the one in summary.json and scores.csv.",
                columns,
                list(meanings.values()),
            ),
        ],
    )


def _judges(context: Context) -> Iterator[str]:
    for name, grading in context.plan.current_gradings.items():
        task = context.tasks.get(name)
        if not (task and task.local and task.fetches_pages):  # Fetching pages is no judging.
            yield grading.judge


def _graded_for(measurement: Measurement, tasks: Collection[str]) -> Measurement:
    """A task that was added or dropped changes no other task's scores."""
    plans = (
        replace(each.plan, gradings=tuple(one for one in each.plan.gradings if one.metric in tasks))
        for each in measurement.contexts
    )
    return replace(
        measurement, contexts=[replace(each, plan=plan) for each, plan in zip(measurement.contexts, plans, strict=True)]
    )


def _dates(dates: Iterable[str]) -> str:
    known = sorted(set(dates) - {""})
    return " to ".join(dict.fromkeys(known[:1] + known[-1:]))


def _settings(provider: Provider) -> str:
    settings = dict(provider.settings)
    if prompt := prompts.prompt_of(provider):
        settings["prompt"] = prompts.label(prompts.NO_SEARCH, prompt)
    shown = (
        f"{name} {value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)}"
        for name, value in settings.items()
        if name != "model"
    )
    return ", ".join(shown)


def _terms(run: Run) -> str:
    parts = [
        f"Period {run.period}",
        f"up to {run.reader_budget:,} characters of sources" if run.reader_budget else "",
        run.version and f"askbench {run.version}",
    ]
    return " · ".join(filter(None, parts))
