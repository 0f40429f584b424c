"""All the given runs, scored, and arranged by set and provider."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from itertools import chain
from typing import Any, NamedTuple

from bench.errors import unknown
from bench.files.runs.stored import StoredRun
from bench.records import Answer, Provider, Question, QuestionSet, SetPlan, Verdict, digest
from bench.render.job import Job, Scoring, Survey, lead_of, scorings_for, tasks_for
from bench.render.metric import Case, Context, FindSpans, Headline, Metric, Period, Remark
from bench.render.periods import TRIALS, Measurement, Part, history_of, measurements, period_order
from bench.render.rows import Row
from bench.render.scoring import Folder, Scorer, Spend
from bench.render.settling import as_scored_now
from bench.text.links import web_link
from bench.text.site_kinds import usual_kind

MOST_SURVEYED = 3000
DATED = re.compile(rb'"published": *+"[^"]')


class Evidence(NamedTuple):
    answer: Answer
    remarks: Sequence[Remark]
    find_mentions: FindSpans = lambda text: ()
    source_kinds: Callable[[], Sequence[str]] = tuple  # The kind of each of its sources.
    findings_of: Callable[[str], Sequence[Remark]] = lambda task: ()  # The remarks that rest on one judge task.


@dataclass(frozen=True)
class ScoredSet:
    name: str  # Told apart from other sets of the same name.
    plan: SetPlan  # The latest period's, with the questions of all, in the order in which they are shown.
    scorings: Sequence[Scoring]
    options: Mapping[str, Any]
    all_periods: Sequence[str]  # Oldest first.
    measurements: Mapping[str, Sequence[Measurement]]  # By provider.
    spend: Spend
    evidence: Callable[[Row], Evidence]  # It goes back to the disk.
    chosen: str = ""  # The period that --standing names, if this set has it.
    newest: str = ""  # The latest period of all the runs, trials apart, if this set has it.
    withheld: str = ""  # What is left out, and why.
    subject: str = ""  # Whom it is about, such as a brand.
    market: str = ""  # The country that it was asked from.
    language: str = ""
    family: str = ""  # The name that it shares with the sets that differ from it only in country or language.

    @property
    def metrics(self) -> list[Metric]:
        return [metric for scoring in self.scorings for metric in scoring.metrics]

    @property
    def headlines(self) -> list[Headline]:
        return [headline for scoring in self.scorings for headline in scoring.headlines]

    @property
    def lead(self) -> Headline | None:
        """The headline that the overview opens with."""
        return lead_of(self.scorings)

    @property
    def is_pooled(self) -> bool:
        """Whether its overview is about its subject, on all providers together, and not about who is best."""
        return bool(self.lead and self.lead.is_pooled)

    @cached_property
    def known(self) -> dict[str, Sequence[Measurement]]:
        """Each provider's measurements up to the chosen period, unless it has only later ones."""
        until = self.all_periods[: self.all_periods.index(self.chosen) + 1] if self.chosen else self.all_periods
        return {name: [each for each in own if each.period in until] or own for name, own in self.measurements.items()}

    @cached_property
    def history(self) -> dict[str, list[Measurement]]:
        return {name: history_of(own, self.chosen) for name, own in self.known.items()}

    @cached_property
    def outages(self) -> dict[str, Measurement]:
        """For each provider that has wholly or mostly failed since its standing, the period in which it last did."""
        found = {}
        for name, own in self.known.items():
            standing = self.standings[name]
            if standing.status == "failed" and standing.mostly_failed:
                found[name] = standing
            for each in own[[each.period for each in own].index(standing.period) + 1 :]:
                if each.status == "failed" or (each.status == "partial" and each.mostly_failed):
                    found[name] = each
        return found

    @property
    def periods(self) -> list[str]:
        used = {each.period for history in self.history.values() for each in history}
        return [period for period in self.all_periods if period in used]

    @cached_property
    def standings(self) -> dict[str, Measurement]:
        return {provider: history[-1] for provider, history in self.history.items()}

    def provider(self, name: str) -> Provider:
        return self.history[name][-1].contexts[-1].run.providers[name]

    def in_period(self, period: str, providers: Collection[str] = ()) -> "ScoredSet":
        """Make that period the standing of these providers, or of all who were asked in it."""
        found = ((name, each) for name, own in self.measurements.items() for each in own if each.period == period)
        measured = {name: [each] for name, each in found if name in providers or not providers}
        return replace(self, measurements=measured, chosen="")


def study(
    stored: Sequence[StoredRun], jobs: Sequence[Job], options: Mapping[str, Any] = {}, standing: str = ""
) -> list[ScoredSet]:
    # Nothing may depend on the order in which the folders were named.
    stored = sorted(map(_with_kinds, stored), key=lambda each: (each.run.created_at, digest(repr(each.run))))
    order = period_order((each.run.period, each.run.created_at) for each in stored)
    stored = sorted(stored, key=lambda each: order.index(each.run.period))
    tasks = tasks_for(jobs, (plan for each in stored for plan in each.run.sets))
    versions = defaultdict(list)
    has_dates = cache(partial(_has_dates, stored))
    for each in stored:
        for plan in each.run.sets:
            verdicts = partial(_newest_verdicts, stored, each.run.period, plan.set.identity)
            versions[plan.set.identity].append(Context(each.run, plan, tasks, options, verdicts, has_dates=has_dates))

    def scored_by(latest: Mapping[str, Context]) -> dict[str, ScoredSet]:
        scorers = {key: Scorer(_scorings(jobs, context, versions[key]), context) for key, context in latest.items()}
        return _scored_sets(stored, scorers, order, standing)

    # Only scores can tell which periods count, and only those may say how to score. So the first way is a guess.
    guess = {key: _merged(own, own, own) for key, own in versions.items()}
    scored = scored_by(guess)
    latest = guess | {key: _merged(versions[key], *_with_a_say(each, versions[key])) for key, each in scored.items()}
    if any(_way_of_scoring(latest[key]) != _way_of_scoring(guess[key]) for key in guess):
        scored = scored_by(latest)
    periods = {period for each in scored.values() for period in each.all_periods}
    if standing and standing not in periods:
        raise unknown("period", standing, periods)
    return list(scored.values())


def _scored_sets(
    stored: Sequence[StoredRun], scorers: Mapping[str, Scorer], order: Sequence[str], standing: str
) -> dict[str, ScoredSet]:
    folders = [Folder(number, each, scorers) for number, each in enumerate(stored)]
    for label in order:
        own = [folder for folder in folders if folder.run.period == label]
        for identity, scorer in scorers.items():
            scorer.periods[label] = Period(scorer.latest.plan.set, partial(_answers, own, identity))
        for folder in own:
            folder.score(likely_standing=label == order[-1])
        for scorer in scorers.values():
            scorer.periods[label].derived.clear()  # It can be large, and little of it is needed again.
    sets = [scorer.latest.plan.set for scorer in scorers.values()]
    newest = next((each.run.period for each in reversed(stored) if each.run.purpose not in TRIALS), "")
    found = {}
    for identity, scorer in scorers.items():
        scored = _scored(_name(scorer.latest.plan.set, sets), scorer, folders, order)
        if scored.measurements:
            chosen, last = (period if period in scored.all_periods else "" for period in (standing, newest))
            found[identity] = _in_market(replace(scored, chosen=chosen, newest=last), sets)
    return found


def _answers(folders: Sequence[Folder], identity: str) -> Iterator[Answer]:
    return (answer for folder in folders for answer in folder.answers(identity))


def _has_dates(stored: Sequence[StoredRun]) -> bool:
    logs = (each.answers for each in stored if each.answers.has_text(DATED))
    return any(source.published for log in logs for _, answer in log for source in answer.sources)


def _newest_verdicts(stored: Sequence[StoredRun], period: str, identity: str, task: str) -> Iterator[Verdict]:
    """Where the judge failed throughout a period, what it found in the one before still holds."""
    periods = list(dict.fromkeys(each.run.period for each in stored))
    for label in reversed(periods[: periods.index(period) + 1]):
        found = _verdicts(stored, label, identity, task)
        if first := next(found, None):
            return chain([first], found)
    return iter(())


def _verdicts(stored: Sequence[StoredRun], period: str, identity: str, task: str) -> Iterator[Verdict]:
    for each in (each for each in stored if each.run.period == period):
        plans = (plan for plan in each.run.sets if plan.set.identity == identity and task in plan.current_gradings)
        wanted = {(plan.set.name, task, plan.current_gradings[task].judge) for plan in plans}
        for _, verdict in each.verdicts if wanted else ():
            if (verdict.set, verdict.metric, verdict.judge) in wanted and not verdict.error:
                yield verdict


def _with_kinds(stored: StoredRun) -> StoredRun:
    """Whether a user's function searches or answers, only its replies tell."""
    providers = dict(stored.run.providers)
    if unsure := [name for name, provider in providers.items() if not provider.kind]:
        searching = {answer.provider for _, answer in stored.answers if answer.reader}
        for name in unsure:
            providers[name] = replace(providers[name], kind="search" if name in searching else "answer")
    return replace(stored, run=replace(stored.run, providers=providers))


def _with_a_say(scored: ScoredSet, versions: Sequence[Context]) -> tuple[list[Context], list[Context]]:
    """Give the versions of a set that may give its settings, and those that may give its gradings."""
    standings = list(scored.standings.values())
    complete = [each for own in scored.measurements.values() for each in own if each.status == "complete"]
    standings = [each for each in standings if each.status == "complete" or each.period == scored.chosen] or standings

    def of(measured: Sequence[Measurement]) -> list[Context]:
        runs = {id(context.run) for each in measured for context in each.contexts}
        return [version for version in versions if id(version.run) in runs]

    return of(complete + standings), of(standings)


def _merged(versions: Sequence[Context], for_settings: Sequence[Context], for_gradings: Sequence[Context]) -> Context:
    """Combine everyone's questions, the newest settings, and whatever the latest period was graded for."""
    questions = {question.text: question for each in (*versions, *for_settings) for question in each.plan.set.questions}
    merged = replace(for_settings[-1].plan.set, questions=tuple(sorted(questions.values(), key=_shown_order)))
    *earlier, latest = for_gradings
    gradings = latest.plan.gradings
    for neighbour in (each for each in reversed(earlier) if each.run.period == latest.run.period):
        graded = {grading.metric for grading in gradings}
        gradings += tuple(grading for grading in neighbour.plan.gradings if grading.metric not in graded)
    plan = replace(latest.plan, set=merged, gradings=gradings)
    return replace(latest, plan=plan, latest_tasks=frozenset(plan.current_gradings))


def _way_of_scoring(context: Context) -> tuple[object, ...]:
    tasks = (context.tasks.get(name) for name in context.plan.current_gradings)
    verdicts_of = (
        context.run.period if any(task and not task.format_1 for task in tasks) else ""
    )  # See Context.verdicts.
    return context.plan.set, context.plan.gradings, context.kinds, context.run.reader, context.run.searches, verdicts_of


def _scorings(jobs: Sequence[Job], latest: Context, versions: Sequence[Context]) -> list[Scoring]:
    """Give the jobs as they apply now. What only other periods were graded for stays in the tables, on no page."""
    scorings = scorings_for(jobs, latest)
    gradings = {grading.metric: grading for each in versions for grading in each.plan.gradings}
    if dropped := [grading for name, grading in gradings.items() if name not in latest.plan.current_gradings]:
        names = {metric.name for scoring in scorings for metric in scoring.metrics}
        wider = replace(latest, plan=replace(latest.plan, gradings=(*dropped, *latest.plan.gradings)))
        metrics = (metric for scoring in scorings_for(jobs, wider) for metric in scoring.metrics)
        kept = [replace(metric, optional=True) for metric in metrics if metric.name not in names]
        scorings.append(Scoring(Job(name="earlier tasks", metrics=lambda context: kept), kept, (), lambda question: ()))
    return scorings


def _shown_order(question: Question) -> tuple[str, str, str]:
    """By group and id, with q2 before q10; never by the file, as reordering that must change nothing."""
    return question.group, re.sub(r"\d+", lambda digits: digits[0].zfill(12), question.id), question.text


def _name(one: QuestionSet, sets: Sequence[QuestionSet]) -> str:
    def traits(each: QuestionSet) -> dict[str, str]:
        return {**each.vars, " country": each.country, " language": each.language}

    namesakes = [traits(other) for other in sets if other.base_name == one.base_name and other is not one]
    own = [value for trait, value in traits(one).items() if value and any(o.get(trait) != value for o in namesakes)]
    return f"{one.base_name} ({', '.join(own)})" if own else one.base_name


def _in_market(scored: ScoredSet, sets: Sequence[QuestionSet]) -> ScoredSet:
    own = scored.plan.set
    anywhere, *others = (replace(each, country="", language="") for each in (own, *sets))
    return replace(scored, market=own.country, language=own.language, family=_name(anywhere, others))


def _scored(name: str, scorer: Scorer, folders: Sequence[Folder], order: Sequence[str]) -> ScoredSet:
    latest, jobs = scorer.latest, [scoring.job for scoring in scorer.scorings]
    parts = defaultdict(list)
    for folder in folders:
        for own in (own for own in folder.run.sets if own.set.identity == latest.plan.set.identity):
            by_provider = {name: list(folder.rows.pop((own.set.name, name), {}).values()) for name in own.providers}
            plan = as_scored_now(own, folder.run.seed, by_provider, lead_of(scorer.scorings))
            for provider, rows in by_provider.items():
                parts[provider].append(Part(replace(latest, run=folder.run, plan=plan), rows))
    headlines = [headline for scoring in scorer.scorings for headline in scoring.headlines]
    periods, measured = measurements(parts, order, headlines)

    def evidence(row: Row) -> Evidence:
        case = folders[row.at.folder].case_at(row.at.offset)
        remarks = [remark for job in jobs for remark in job.remarks(case)]
        find_mentions = next((job.highlights(case) for job in jobs if job.highlights), lambda text: ())
        kinds = next((job.source_kinds for job in jobs if job.source_kinds), _usual_kinds)
        return Evidence(case.answer, remarks, find_mentions, partial(kinds, case), partial(_findings, jobs, case))

    scored = ScoredSet(name, latest.plan, scorer.scorings, latest.options, periods, measured, scorer.spend, evidence)
    in_folders = defaultdict(list)
    for row in (row for standing in scored.standings.values() for row in standing.rows):
        in_folders[row.at.folder].append(row)
    rows = [row for standing in scored.standings.values() for row in standing.rows if not row.failed]
    with ExitStack() as files:
        for number, own_rows in in_folders.items():
            files.enter_context(folders[number].answers_kept_open())
            folders[number].add_details(own_rows)
        for survey in (survey for job in jobs for survey in job.surveys):
            _add_surveyed(survey, scorer, rows, folders)
    return replace(scored, subject=next(filter(None, (job.subject(latest.plan.set) for job in jobs)), ""))


def _findings(jobs: Sequence[Job], case: Case, task: str) -> list[Remark]:
    alone = case.graded_only_for(task)
    return [remark for job in jobs if any(each.name == task for each in job.tasks) for remark in job.remarks(alone)]


def _usual_kinds(case: Case) -> list[str]:
    return [usual_kind(link) if (link := web_link(source.url)) else "other" for source in case.answer.sources]


def _add_surveyed(survey: Survey, scorer: Scorer, rows: Sequence[Row], folders: Sequence[Folder]) -> None:
    sample = rows[:: len(rows) // MOST_SURVEYED + 1]
    if find := survey.prepare(scorer.latest, [folders[row.at.folder].answer_at(row.at.offset) for row in sample]):
        for row in rows:
            if found := find(folders[row.at.folder].text_at(row.at.offset)):
                row.facts = scorer.with_fact(row.facts, survey.fact, found)
