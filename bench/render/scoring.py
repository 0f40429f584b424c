"""One pass over a folder's answers, from which only rows and sums are kept."""

import sys
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import cache, lru_cache

from bench.files.questions.columns import columns_named
from bench.files.runs.charges import Bills, charges_in
from bench.files.runs.pages import PageIndex
from bench.files.runs.stored import StoredRun
from bench.records import Answer, Charge, Key, Question, SetPlan, Verdict, VerdictKey
from bench.render.job import Scoring
from bench.render.metric import Case, Context, Fact, Metric, Period
from bench.render.rows import Facts, Place, Row, Values
from bench.render.spill import Spill, SpilledFacts

BLANK = "(blank)"

Spend = defaultdict[tuple[str, str], Bills]  # By provider and role.


@lru_cache(maxsize=1024)
def _shared(words: tuple[str, ...]) -> tuple[str, ...]:
    """Rows share the words that they have in common, and do not each hold a copy."""
    return words


def columns_of(metrics: Sequence[Metric]) -> dict[str, int]:
    names = [each.name for each in metrics] + [each.divisor for each in metrics if each.per]
    return {name: at for at, name in enumerate(names)}


class Scorer:
    """Turns the answers of one set into rows, whichever folder they are in."""

    def __init__(self, scorings: Sequence[Scoring], latest: Context) -> None:
        self.scorings, self.latest = scorings, latest
        self.spend: Spend = defaultdict(Bills)
        self.periods: dict[str, Period] = {}
        metrics = [metric for scoring in scorings for metric in scoring.metrics]
        divisors = [replace(metric, score=metric.per) for metric in metrics if metric.per]
        self._values = [metric.value for metric in metrics + divisors]
        # Most answers lack nothing, and most metrics then need no guard.
        self._if_whole = [each.score if each.needs_only_a_whole_answer else each.value for each in metrics + divisors]
        self._columns = columns_of(metrics)
        self._by = columns_named(latest.options.get("by", ()), latest.plan.set)
        self._facts = [fact for scoring in scorings for fact in scoring.job.facts]
        self._slices = cache(self._slices_of)
        self._shared_facts: Callable[[Hashable], Facts] = lru_cache(maxsize=1024)(dict)
        self._spill = Spill()

    def facts_for(self, plan: SetPlan, *, details: bool) -> list[Fact]:
        possible = (fact for fact in self._facts if not fact.task or fact.task in plan.current_gradings)
        return [fact for fact in possible if details or not fact.is_detail]

    def found(self, facts: Sequence[Fact], case: Case) -> Facts:
        held, bulky = [], {}
        for fact in facts:
            if words := fact.find(case):
                held.append((fact.name, () if fact.is_bulky else _shared(words)))
                if fact.is_bulky:
                    bulky[fact.name] = words
        common = self._shared_facts(tuple(held))
        return SpilledFacts(common, self._spill, self._spill.add(bulky)) if bulky else common

    def with_fact(self, facts: Facts, name: str, words: tuple[str, ...]) -> Facts:
        if isinstance(facts, SpilledFacts):
            return SpilledFacts(self.with_fact(facts.held, name, words), facts.spill, facts.offset)
        return self._shared_facts((*facts.items(), (name, _shared(words))))

    def row(self, case: Case, at: Place, facts: Sequence[Fact]) -> Row:
        answer, question = case.answer, case.question
        return Row(
            Key(self.latest.plan.set.name, question.text, sys.intern(answer.provider), answer.repeat),
            self._slices(question.text, question.group, self._columns_of(question)),
            Values.of(self._columns, [value(case) for value in (self._values if case.lacks else self._if_whole)]),
            self.found(facts, case),
            at,
            call=answer.call_id or f"{answer.asked_at} {answer.repeat}",
            failed=answer.failed_at("provider"),
            date=sys.intern(answer.asked_at[:10]),
        )

    def _columns_of(self, question: Question) -> tuple[str, ...]:
        return tuple(f"{name}:{cell_of(question) or BLANK}" for name, cell_of in self._by.items()) if self._by else ()

    def _slices_of(self, question: str, group: str, of_columns: tuple[str, ...]) -> tuple[str, ...]:
        parts = (part for scoring in self.scorings for part in scoring.slices(question))
        return ("all", *parts, *([f"group:{group}"] if group else []), *of_columns)


class Folder:
    def __init__(self, number: int, stored: StoredRun, scorers: Mapping[str, Scorer]) -> None:
        """`scorers` are by set identity."""
        self.number, self.run, self._stored = number, stored.run, stored
        self._scorers = {plan.set.name: scorers[plan.set.identity] for plan in self.run.sets}
        self._contexts = {
            plan.set.name: replace(scorers[plan.set.identity].latest, run=self.run, plan=plan) for plan in self.run.sets
        }
        self._questions = {
            (plan.set.name, question.text): question for plan in self.run.sets for question in plan.set.questions
        }
        self._verdicts: dict[VerdictKey, int] = {}
        self._corrections = {each.key: each for _, each in stored.corrections or ()}
        self._has_details = False
        self._pages = PageIndex(stored.pages)
        self.rows: defaultdict[tuple[str, str], dict[Key, Row]] = defaultdict(dict)  # By set and provider.
        self._has_charges = stored.charges is not None and stored.charges.exists()

    def score(self, *, likely_standing: bool) -> None:
        """A period that is likely to be the standing gets its details at once, which saves reading it twice."""
        self._has_details = likely_standing
        self._add_spend(charge for _, charge in self._stored.charges or ())
        self._index_verdicts()
        with self._stored.verdicts.kept_open():
            self._score_answers()

    def add_details(self, rows: Iterable[Row]) -> None:
        """Give the rows of a standing the facts that only a standing has."""
        for row in () if self._has_details else rows:
            case = self.case_at(row.at.offset)
            scorer = self._scorers[case.answer.set]
            row.facts = scorer.found(scorer.facts_for(case.context.plan, details=True), case)

    def answers_kept_open(self) -> AbstractContextManager[None]:
        return self._stored.answers.kept_open()

    def answer_at(self, offset: int) -> Answer:
        return self._stored.answers.at(offset)

    def text_at(self, offset: int) -> str:
        return self._stored.answers.text_at(offset)

    def answers(self, identity: str) -> Iterator[Answer]:
        """Those of one set that count: the last for each of its questions, providers and repeats."""
        names = {plan.set.name for plan in self.run.sets if plan.set.identity == identity}
        latest = {answer.key: offset for offset, answer in self._stored.answers if answer.set in names}
        return (self._stored.answers.at(offset) for key, offset in latest.items() if key[:2] in self._questions)

    def case_at(self, offset: int) -> Case:
        answer = self.answer_at(offset)
        return self._case(answer, self._questions[answer.set, answer.question])

    def _index_verdicts(self) -> None:
        for offset, verdict in self._stored.verdicts:
            if not verdict.error or verdict.key not in self._verdicts:
                self._verdicts[verdict.key] = offset
            if not (verdict.itemised and self._has_charges):
                self._add_spend(charges_in(verdict))

    def _score_answers(self) -> None:
        facts = {
            plan.set.name: self._scorers[plan.set.name].facts_for(plan, details=self._has_details)
            for plan in self.run.sets
        }
        for offset, answer in self._stored.answers:
            scorer = self._scorers.get(answer.set)
            if scorer is None or answer.provider not in self.run.providers:
                continue
            if not (answer.itemised and self._has_charges):
                self._add_spend(charges_in(answer))
            if question := self._questions.get((answer.set, answer.question)):  # Else it was reworded or removed.
                row = scorer.row(self._case(answer, question), Place(self.number, offset), facts[answer.set])
                self.rows[answer.set, answer.provider][row.key] = row

    def _add_spend(self, charges: Iterable[Charge]) -> None:
        for charge in charges:
            if scorer := self._scorers.get(charge.set):
                scorer.spend[charge.provider, charge.role].add(charge)

    def _case(self, answer: Answer, question: Question) -> Case:
        period = self._scorers[answer.set].periods[self.run.period]
        correction = self._corrections.get(answer.key) if self._corrections else None
        return Case(answer, question, self._contexts[answer.set], period, self._verdict, self._pages.get, correction)

    def _verdict(self, key: VerdictKey) -> Verdict | None:
        return self._stored.verdicts.at(self._verdicts[key]) if key in self._verdicts else None
