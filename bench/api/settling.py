"""run --until-settled: ask in rounds, score what has come, and buy no more from those who are out.

Every command goes through the rounds from the first. Those that the folder holds cost nothing, so a run that was
killed comes to the same decision.
"""

import math
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from statistics import fmean, median

from bench.api.options import Stopping
from bench.errors import UserError
from bench.files.runs.folder import RunFolder
from bench.files.runs.stored import StoredRun
from bench.records import Exit, Key, Run, SetPlan, Settling
from bench.render.job import Job, lead_of, scorings_for
from bench.render.metric import Context
from bench.render.operations import COST, LATENCY_P50
from bench.render.report import settled
from bench.render.report.board import ENOUGH
from bench.render.report.wording import in_prose
from bench.render.rows import Missing, Row, column
from bench.render.settling import places_of, scores_of
from bench.render.stats.looks import looks_at
from bench.render.stats.stopping import after_look
from bench.render.study import ScoredSet, study
from bench.run.plan import Plan
from bench.run.session import Session
from bench.run.shards import WHOLE
from bench.run.tally import Tally

DEFAULT_MARGIN = 0.02  # Of the scale.
FEW_QUESTIONS = 1000  # With fewer, a run saves little unless the providers are far apart.


class Rounds:
    def __init__(
        self, session: Session, jobs: Sequence[Job], options: Stopping, folder: RunFolder, earlier: Run | None
    ) -> None:
        self._session, self._jobs, self._folder = session, jobs, folder
        run = session.run
        for plan in run.sets:
            _refuse_fewer(earlier.plan_of(plan.set.name) if earlier else None, plan)
        self._states = {plan.set.name: _at_the_start(session, plan, jobs, options) for plan in run.sets}
        self._places = {plan.set.name: places_of(plan, run.seed) for plan in run.sets}
        self.problems: list[str] = []

    def replay(self, plan: Plan) -> bool:
        """Take the looks for which the folder holds everything, and say whether there was any."""
        scored: dict[str, ScoredSet] = {}
        for name in self._states:
            lacking = [key for key in plan.keys if key.set == name]
            while not self._states[name].ended and not any(map(self._in_next_round, lacking)):
                scored = scored or self._scored()
                if self._look(name, scored[name]):
                    break
        return bool(scored)

    def may_ask(self, key: Key) -> bool:
        """Whether this answer can still be needed, or was."""
        state = self._states[key.set]
        was_asked = self._places[key.set][key.question] < state.asked_of(key.provider)
        return was_asked or (key.provider in state.running and not state.ended)

    def each(self, say: Callable[[str], None], tally: Tally) -> Iterator[Callable[[Key], bool]]:
        """Yield what each round asks for. The caller carries it out before it takes the next."""
        while not self.problems and (names := [name for name, state in self._states.items() if not state.ended]):
            yield self._in_next_round
            stopped = tally.stopped_providers
            scored = self._scored()
            for name in names:
                if tally.is_held_up and not (name in scored and self._has_whole_round(name, scored[name])):
                    continue
                before = self._states[name]
                self.problems += self._look(name, scored[name], stopped)
                for provider, left in self._states[name].left.items():
                    if provider not in before.left:
                        where = f"{name}: " if len(self._states) > 1 else ""
                        say(f"{where}{provider} {settled.leaving(left)}{left.behind and f', behind {left.behind}'}.")
            if tally.is_held_up:
                going = (name for name in names if tally.is_out_of_money and not self._states[name].ended)
                self._states |= {name: replace(self._states[name], ended="money") for name in going}
                return
            self.save()

    def recorded_in(self, run: Run) -> Run:
        plans = (replace(plan, settling=self._states.get(plan.set.name, plan.settling)) for plan in run.sets)
        return replace(run, sets=tuple(plans))

    def save(self) -> None:
        self._folder.save(self.recorded_in(self._folder.require()))

    def plan_notes(self) -> Iterator[str]:
        going = {name: state.looks[-1] for name, state in self._states.items() if not state.ended}
        if going:
            yield "The plan gives the most that the run can cost. --until-settled stops as soon as it can."
        for name in (name for name, size in going.items() if size < FEW_QUESTIONS):
            yield (
                f"{name} has few questions, so stopping early may save little. With close providers, 1,000 questions "
                "save about half of the calls. 300 save about a quarter, and seldom settle."
            )

    def _in_next_round(self, key: Key) -> bool:
        state = self._states[key.set]
        place = self._places[key.set][key.question]
        return not state.ended and key.provider in state.running and state.looked <= place < state.next_look

    def _has_whole_round(self, name: str, scored: ScoredSet) -> bool:
        """Whether its next round is asked and graded, as it can be though another set's was held up."""
        state = self._states[name]
        planned = (state.next_look - state.looked) * len(state.running) * scored.plan.repeats
        rows = [row for each in scored.standings.values() for row in each.rows if self._in_next_round(row.key)]
        scores = (row.values[each.metric.name] for row in rows for each in scored.headlines)
        return Missing.UNGRADED not in scores and len(rows) == planned

    def _scored(self) -> dict[str, ScoredSet]:
        run, folder = self._session.run, self._folder
        found = study([StoredRun(run, folder.answers, folder.verdicts, pages=folder.own_pages)], self._jobs)
        return {each.plan.set.name: each for each in found}

    def _look(self, name: str, scored: ScoredSet, stopped: Collection[str] = ()) -> list[str]:
        """Take a set's next look, or say why it cannot be taken."""
        state, places = self._states[name], self._places[name]
        failed = {provider: Exit(state.looked) for provider in state.running if provider in stopped}
        state = replace(state, left=state.left | failed)
        if not (scored.lead and state.running):
            return [f"{name} is not settled: no provider has a score."]
        scores, rows = {}, {}
        for provider in state.providers:
            asked = state.left[provider].questions if provider in state.left else state.next_look
            rows[provider] = [row for row in scored.standings[provider].rows if places[row.key.question] < asked]
            scores[provider] = scores_of(rows[provider], scored.lead, places, asked)
        for provider in state.running:
            values = [row.values[scored.lead.metric.name] for row in rows[provider]]
            if (ungraded := values.count(Missing.UNGRADED)) > (1 - ENOUGH) * len(values):
                return [f"{name} is not settled: {ungraded:,} of {len(values):,} answers of {provider} have no grade."]
        prices = {provider: _price(rows[provider], state.prefer) for provider in state.running}
        state = replace(state, metric=scored.lead.metric.name)
        self._states[name] = after_look(state, scores, prices if state.prefer else None)
        return []


def _refuse_fewer(before: SetPlan | None, plan: SetPlan) -> None:
    """The folder's choice would be replaced by one that ignores some of its answers. One that failed may be dropped."""
    if before and (state := before.settling):
        measured = (name for name in state.providers if name not in state.left or state.left[name].behind)
        if lacking := [name for name in measured if name not in plan.providers]:
            raise UserError(
                f"This folder is choosing among {', '.join(lacking)} too. Name them all, or give a new --out folder: "
                "recent replies are replayed there for nothing."
            )


def _at_the_start(session: Session, plan: SetPlan, jobs: Sequence[Job], options: Stopping) -> Settling:
    name = plan.set.name
    if plan.shard != WHOLE:
        raise UserError("--until-settled must see all the answers so far, and a shard has only its own. Drop one.")
    if session.run.purpose:
        raise UserError("--until-settled is for a measurement, and not for a dry run or a noise check. Drop it.")
    if len(plan.providers) < 2:
        raise UserError(f"--until-settled chooses among providers, and {name} has one. Name more with --providers.")
    lead = lead_of(scorings_for(jobs, Context(session.run, plan, session.tasks)))
    if lead is None:
        raise UserError(f"--until-settled needs a score, and {name} has none. Add references, or --task relevance.")
    for provider in plan.providers if options.prefer == "cost" else ():
        if session.providers[provider].each_usd is None:
            raise UserError(f"--prefer cost needs the price of {provider}. Give it a `price` in askbench.yaml.")
    scale = 100 if lead.metric.unit == "rate" else lead.metric.limits[1]
    if options.margin is not None and options.margin >= scale:
        raise UserError(
            f"--margin is in points of the main score of {name}, which is now {in_prose(lead.label)}, "
            f"out of {scale:g}. Give a smaller one."
        )
    return Settling(
        providers=tuple(sorted(plan.providers)),
        looks=looks_at(len(plan.set.questions)),
        points=DEFAULT_MARGIN * scale if options.margin is None else options.margin,
        scale=scale,
        prefer=options.prefer,
        metric=lead.metric.name,
        judges=settled.judges_of(plan),
    )


def _price(rows: Sequence[Row], prefer: str) -> float:
    """Only calls that succeeded count, since a failure is quick and often free."""
    metric, typical = (COST, fmean) if prefer == "cost" else (LATENCY_P50, median)
    known = [value for value in column([row for row in rows if not row.failed], metric.name) if value is not None]
    return round(typical(known), 9) if known else math.inf
