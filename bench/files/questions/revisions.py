"""Laying newer references, settings and vars over the sets that a run stored."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import Path

from bench.errors import UserError, unknown
from bench.files.paths import publishable
from bench.files.questions import YAML_SUFFIXES, load_revision
from bench.files.questions.brands import check_domains, has_brand
from bench.files.questions.drafts import fill_json
from bench.files.tables import Layout
from bench.records import CORRECTNESS, RULES, Grading, Json, Question, QuestionSet, Run, SetPlan


def revised(runs: Sequence[Run], path: Path | None, given: Mapping[str, str], layout: Layout = Layout()) -> list[Run]:
    """Apply a question file to the sets of its name, or else to those that it shares questions with.

    A file with settings alone applies to the sets that have one of those settings, or to all if none has.
    """
    plans = [plan for run in runs for plan in run.sets]
    if path is None:
        known = {name for plan in plans for name in plan.set.vars}
        for name in given.keys() - known:
            raise unknown("var", name, known)
        return [
            replace(run, sets=tuple(_noting_vars(_with_vars(plan, given), given) for plan in run.sets)) for run in runs
        ]
    # Filled as they were when asked, or the questions would not be the same ones.
    # A set that the file is not meant for borrows the vars of the others, only so that the file can be read.
    borrowed = {name: value for plan in plans for name, value in plan.set.vars.items()}
    own_vars = {plan.set.identity: plan.set.vars for plan in plans}  # Many folders may hold one set.
    files = {
        identity: load_revision(path, {**given, **vars}, defaults=borrowed, layout=layout)
        for identity, vars in own_vars.items()
    }
    is_one_set = len({replace(plan.set, country="").identity for plan in plans}) == 1
    targets = (
        {plan.set.identity for plan in plans if plan.set.base_name == (files[plan.set.identity].name or path.stem)}
        or {plan.set.identity for plan in plans if _texts(plan.set) & _texts(files[plan.set.identity])}
        or {identity for identity, file in files.items() if is_one_set and file.settings}
        or _sets_for_settings_alone(plans, files)
    )
    if not targets:
        raise UserError(f"{path} has none of this run's questions. A question is known by its exact text.")

    def revise(plan: SetPlan) -> SetPlan:
        if plan.set.identity not in targets:
            return plan
        newer = _with_file(plan, files[plan.set.identity], path, given, layout)
        return _noting_vars(_noting_file(plan, newer, path, layout), given)

    return [replace(run, sets=tuple(map(revise, run.sets))) for run in runs]


def with_judge(runs: Sequence[Run], judge: str) -> list[Run]:
    known = {RULES, *(grading.judge for run in runs for plan in run.sets for grading in plan.gradings)}
    if judge not in known:
        raise UserError(f"{unknown('judge', judge, known)} `askbench grade --judge` adds another.")

    def judged(plan: SetPlan) -> SetPlan:
        rules = [Grading(CORRECTNESS, RULES)] if judge == RULES and plan.set.has_references else []
        return replace(plan, gradings=tuple(dict.fromkeys([*plan.gradings, *rules]))).judged_by(judge)

    return [replace(run, sets=tuple(map(judged, run.sets))) for run in runs]


def scored_as(run: Run, later: Run) -> Run:
    """Give a run the settings and references of a later one, so that editing them does not look like a change."""
    newer = {plan.set.identity: plan.set for plan in later.sets}

    def rescored(plan: SetPlan) -> SetPlan:
        same = newer.get(plan.set.identity)
        if same:
            return with_references_of(_with_settings(plan, same.settings), same)
        return with_references_of(plan, later.sets[0].set) if len(run.sets) == len(later.sets) == 1 else plan

    return replace(run, sets=tuple(map(rescored, run.sets)))


def with_references_of(plan: SetPlan, later: QuestionSet) -> SetPlan:
    newer = {question.text: question.references for question in later.questions if question.references}
    questions = (replace(each, references=newer.get(each.text, each.references)) for each in plan.set.questions)
    return replace(plan, set=replace(plan.set, questions=tuple(questions)))


def _sets_for_settings_alone(plans: Sequence[SetPlan], files: Mapping[str, QuestionSet]) -> set[str]:
    if any(file.questions for file in files.values()):
        return set()
    names = {name for file in files.values() for name in file.settings}
    return {plan.set.identity for plan in plans if any(_has(plan.set, name) for name in names)} or set(files)


def _has(questions: QuestionSet, setting: str) -> bool:
    return has_brand(questions) if setting == "brand" else setting in questions.settings


def _with_settings(plan: SetPlan, settings: dict[str, Json]) -> SetPlan:
    return replace(plan, set=replace(plan.set, settings=settings))


def _with_vars(plan: SetPlan, given: Mapping[str, str]) -> SetPlan:
    if not given:
        return plan
    vars = {**plan.set.vars, **given}
    check_domains(replace(plan.set, vars=vars))
    return _with_settings(plan, fill_json(plan.set.settings, vars))


def _noting_vars(plan: SetPlan, given: Mapping[str, str]) -> SetPlan:
    """Record that a var now has another value than the questions were asked with."""
    if plan.loading and any(plan.set.vars.get(name, value) != value for name, value in given.items()):
        return replace(plan, loading=replace(plan.loading, revised_later=True))
    return plan


def _noting_file(before: SetPlan, after: SetPlan, path: Path, layout: Layout) -> SetPlan:
    """Record the file as an option of `run`, if `run` would have made the same set of it."""
    if not (loading := after.loading):
        return after
    name, said = publishable(path), loading.options
    is_read_alike = path.suffix.lower() in YAML_SUFFIXES or all(said.get(k, "") == v for k, v in asdict(layout).items())
    # `run` revises the groups before it chooses by them.
    is_regrouped = [each.group for each in before.set.questions] != [each.group for each in after.set.questions]
    chooses_alike = not (is_regrouped and any(each.groups or each.dry_run for each in before.selections))
    if is_read_alike and chooses_alike and said.get("questions", name) == name:
        return (
            after
            if name == loading.name
            else replace(after, loading=replace(loading, options=said | {"questions": name}))
        )
    return after if after.set == before.set else replace(after, loading=replace(loading, revised_later=True))


def _with_file(plan: SetPlan, file: QuestionSet, path: Path, given: Mapping[str, str], layout: Layout) -> SetPlan:
    newer = {question.text: question for question in file.questions}
    has_references = file.has_references

    def revise(old: Question) -> Question:
        new = newer.get(old.text, old)
        references = new.references if has_references else old.references
        return replace(
            old,
            references=references,
            group=new.group or old.group,
            urls=new.urls or old.urls,
            extra=old.extra | new.extra,
        )

    plan = replace(plan, set=replace(plan.set, questions=tuple(map(revise, plan.set.questions))))
    if not file.settings:
        return _with_vars(plan, given)
    # An edit to the file's own vars counts, except where the run overrode them too.
    overridden = {name: plan.set.vars[name] for name in plan.given_vars}
    edited = load_revision(path, {**overridden, **given}, defaults=plan.set.vars, layout=layout) if file.vars else file
    new = edited.settings if edited.vars == plan.set.vars else fill_json(edited.settings, edited.vars)
    # A whole question file replaces each setting that it has. One with settings alone may be just a list of
    # competitors, so what it leaves out of a setting stays.
    kept = {name: value for name, value in plan.set.settings.items() if name not in new or not file.questions}
    old = _with_vars(_with_settings(plan, kept), given).set.settings
    return _with_settings(plan, old | {name: _overlaid(old.get(name), value) for name, value in new.items()})


def _overlaid(old: Json, new: Json) -> Json:
    if isinstance(old, dict) and isinstance(new, dict):
        return old | {key: value for key, value in new.items() if value not in (None, "", [], {})}
    return new


def _texts(questions: QuestionSet) -> set[str]:
    return {question.text for question in questions.questions}
