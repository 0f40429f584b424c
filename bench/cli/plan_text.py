"""A plan, as the user sees it before anything is spent."""

from collections.abc import Iterator

from bench.render.report.model import Block, Cell, Column, Note, Table
from bench.render.report.wording import counted, dollars
from bench.run.crew import Crew, Party
from bench.run.plan import Plan


def plan_blocks(crew: Crew, plan: Plan) -> Iterator[Block]:
    for each in crew.run.sets:
        sizes = (
            (len(each.set.questions), "question"),
            (len(each.providers), "provider"),
            (each.repeats, "repeat"),
        )
        yield Note(f"{each.set.name}: {' x '.join(counted(*size) for size in sizes)}")
    busy = [party for party in crew.parties if party.role == "provider" or _counts(plan, party) != [0, 0, 0]]
    columns = [
        *(Column(label, numeric=False) for label in ("Who", "Role")),
        *map(Column, ("In the folder", "Cached", "To call", "Estimate")),
    ]
    if busy:
        yield Table("", columns, [_row(crew, plan, party) for party in busy])
    unpriced = [party.name for party, count in plan.to_call.items() if count and party.each_usd is None]
    total = f"{counted(plan.paid_calls, 'paid provider call')}; about {dollars(plan.estimated_usd)} in all"
    yield Note(f"{total}, plus {' and '.join(unpriced)}, of unknown price." if unpriced else f"{total}.")
    for name, account in crew.transport.network.accounts.items():
        if account.moved:
            yield Note(f"Calls to {name} go to {account.url()}.", warning=True)
    yield from (Note(f"{name}: {preset.note}") for name, preset in crew.presets.items() if preset.note and preset.paid)


def _counts(plan: Plan, party: Party) -> list[int]:
    return [plan.done[party] + plan.failed[party], plan.cached[party], plan.to_call[party]]


def _row(crew: Crew, plan: Plan, party: Party) -> list[Cell]:
    role = crew.presets[party.name].kind if party.role == "provider" else party.role
    estimate = "unknown" if party.each_usd is None else dollars(party.each_usd * plan.to_call[party])
    counts = (Cell(f"{count:,}") for count in _counts(plan, party))
    return [Cell(party.name), Cell(role), *counts, Cell(estimate if party.paid else "free")]
