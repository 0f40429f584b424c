"""A plan, as the user sees it before anything is spent."""

from collections.abc import Iterator, Sequence

from bench.records import SetPlan
from bench.render.job import Job
from bench.render.report.model import Block, Cell, Column, Note, Table
from bench.render.report.wording import counted, dollars
from bench.run.judging import Judging, is_listed, why_skipped
from bench.run.localising import ignored, locale, locale_warnings
from bench.run.plan import Plan
from bench.run.session import Service, Session
from bench.run.shards import WHOLE, gzipped_bytes
from bench.run.transport.accounts import missing_vars, needed_vars
from bench.run.transport.exchange import Vendor

NOTABLE_MB = 10


def plan_blocks(session: Session, plan: Plan, jobs: Sequence[Job], judging: Judging) -> Iterator[Block]:
    for each in session.run.sets:
        sizes = (
            (len(each.set.questions), "question"),
            (len(each.providers), "provider"),
            (each.repeats, "repeat"),
        )
        shard = "" if each.shard == WHOLE else ", shard {}/{}".format(*each.shard)
        yield Note(f"{each.set.name}{shard}: {' x '.join(counted(*size) for size in sizes)}")
        if each.set.questions:
            yield from _set_notes(session, each, jobs)
            yield from _task_notes(session, each, judging)
    yield from map(Note, skipped_tasks(session, judging))
    busy = [
        service for service in session.services if service.role == "provider" or _counts(plan, service) != [0, 0, 0]
    ]
    columns = [
        *(Column(label, numeric=False) for label in ("Who", "Role", "Key")),
        *map(Column, ("In the folder", "Cached", "To call", "Estimate")),
    ]
    if busy:
        yield Table("", columns, [_row(session, plan, service) for service in busy])
    unpriced = [service.name for service in plan.unpriced]
    total = f"{counted(plan.paid_calls, 'paid provider call')}; about {dollars(plan.estimated_usd)} in all"
    yield Note(f"{total}, plus {' and '.join(unpriced)}, of unknown price." if unpriced else f"{total}.")
    if session.terms.flex:
        yield from _flex_notes(session)
    if plan.asks and (megabytes := gzipped_bytes(session.run) / 1e6) >= NOTABLE_MB:
        yield Note(f"The answers may take about {megabytes:,.0f} MB, gzipped.")
    yield from _vendor_notes(session)


def _flex_notes(session: Session) -> Iterator[Note]:
    models = [service for service in session.services if service.role != "provider" and service.typical.tokens]
    if not models:
        yield Note("--flex changes nothing here: no model reads or judges, and providers never use it.", warning=True)
    for service in models:
        who = f"The {service.role} {service.name}"
        if service.flex:
            yield Note(f"{who} uses the flex tier: half the price, and slower.")
        else:
            yield Note(f"{who} has no flex tier that askbench knows of, and is called as usual.", warning=True)


def _set_notes(session: Session, plan: SetPlan, jobs: Sequence[Job]) -> Iterator[Note]:
    yield from (Note(text, warning=text.startswith("warning:")) for job in jobs for text in job.plan_notes(plan))
    searches = [name for name in plan.providers if name in session.presets and session.presets[name].kind == "search"]
    if searches and session.run.searches > 1:
        yield Note(f"The reader may search up to {session.run.searches} times per answer. The plan counts the most.")
    elif searches and plan.set.for_agents:
        text = f"{plan.set.name} is meant for research agents. One search by {', '.join(searches)} will miss most."
        yield Note(f"warning: {text}", warning=True)


def _task_notes(session: Session, plan: SetPlan, judging: Judging) -> Iterator[Note]:
    """A line for each task but the one that is done unasked."""
    for name, grading in plan.current_gradings.items():
        if (task := session.tasks.get(name)) and not task.keyless and grading.is_called:
            asker = ", which the question file asks for" if judging.follows_files and is_listed(task, plan) else ""
            how = "free" if task.local else f"judged by {grading.judge}"
            yield Note(f"Task {name}{asker}: {how}{', and fetches pages' if task.fetches_pages else ''}.")


def skipped_tasks(session: Session, judging: Judging) -> Iterator[str]:
    for plan in session.run.sets if judging.follows_files else ():
        for name, task in session.tasks.items():
            if is_listed(task, plan) and name not in plan.current_gradings:
                why = why_skipped(task, plan, judging) or "with --reader none there is no answer to judge"
                yield f"Task {name}, which the question file asks for, is skipped for {plan.set.name}: {why}."


def key_cell(vendor: Vendor) -> Cell:
    if missing := missing_vars(vendor):
        return Cell(", ".join(missing), "not set")
    names = needed_vars(vendor)
    return Cell(", ".join(names), "set") if names else Cell("none")


def _vendor_notes(session: Session) -> Iterator[Note]:
    for each in session.run.sets:
        asked = [session.presets[name] for name in each.providers if name in session.presets]
        yield from (Note(f"warning: {text}", warning=True) for text in locale_warnings(each.set))
        for trait, value in locale(each.set).items():
            if deaf := [preset.name for preset in asked if trait in ignored(preset, each.set)]:
                yield Note(f"The {trait} {value} cannot be passed to {', '.join(deaf)}.", warning=True)
        for preset in asked:
            limit = preset.limit
            if limit and (count := sum(limit.shorten(one.text) != one.text for one in each.set.questions)):
                yield Note(f"{preset.name} will get {counted(count, 'question')} shortened to fit.", warning=True)
    for account in session.transport.network.accounts.values():
        if account.moved:
            yield Note(f"Calls to {account.vendor.name} go to {account.url()}.", warning=True)
    yield from (
        Note(f"{name}: {preset.note}")
        for name, preset in session.presets.items()
        if preset.note and preset.vendor.base_url
    )


def _counts(plan: Plan, service: Service) -> list[int]:
    return [plan.done[service] + plan.failed[service], plan.cached[service], plan.to_call[service]]


def _row(session: Session, plan: Plan, service: Service) -> list[Cell]:
    role = session.presets[service.name].kind if service.role == "provider" else service.role
    usd = service.usd_for(plan.to_call[service])
    estimate = "unknown" if usd is None else dollars(usd)
    counts = (Cell(f"{count:,}") for count in _counts(plan, service))
    return [
        Cell(service.name),
        Cell(role),
        key_cell(service.vendor),
        *counts,
        Cell(estimate if service.paid else "free"),
    ]


def one_more_question(session: Session, plan: SetPlan) -> float | None:
    """What it would cost, with all its providers, repeats and verdicts."""
    services = [session.judging[grading.judge] for grading in session.gradings(plan)] * len(plan.providers)
    for name in plan.providers:
        provider, is_read = session.providers[name], session.presets[name].kind != "answer"
        services += [provider, session.reading] * session.run.searches if is_read else [provider]
    costs = [service.each_usd for service in services]
    return None if None in costs else sum(filter(None, costs)) * plan.repeats
