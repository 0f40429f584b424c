"""What a folder's run becomes when more work is added to it, and which additions would spoil it."""

from collections.abc import Sequence
from dataclasses import replace

from bench.errors import UserError, warn
from bench.files.runs.log import Log
from bench.records import NO_READER, Answer, Json, Key, Provider, QuestionSet, Run, Selection, SetPlan
from bench.run.choices import DRY_RUN, selected
from bench.run.reader import EXTRACT
from bench.run.shards import WHOLE, own_share
from bench.run.transport.faults import FINAL
from bench.text.secrets import HIDDEN, VARIABLE, map_leaves


def named_as_in(earlier: Run, plan: SetPlan) -> SetPlan:
    """Give a set the name under which the folder holds its country, whether it was asked alone or among others."""
    markets = [each.set for each in earlier.markets_of(plan.set)]
    for held in markets:
        if held.country == plan.set.country:
            return replace(plan, set=replace(plan.set, name=held.name, own_name=held.own_name))
    if not any(held.own_name for held in markets):
        return plan
    if not plan.set.country:
        countries = ",".join(filter(None, (held.country for held in markets)))
        raise UserError(f"This folder measures {plan.set.name} by country. Give --country {countries}, or a new --out.")
    return replace(plan, set=plan.set.as_market())


def continued(earlier: Run, added: Run, whole_sets: Sequence[QuestionSet], answers: Log[Answer]) -> Run:
    _refuse_changes(earlier, added, answers)
    if earlier.purpose == DRY_RUN and added.purpose != DRY_RUN:
        # A smoke test's answers are reused where the run asks the same, but do not widen its sample.
        emptied = (replace(plan, providers=(), set=replace(plan.set, questions=())) for plan in earlier.sets)
        earlier = replace(earlier, purpose=added.purpose, sets=tuple(emptied))
    plans = {plan.set.name: plan for plan in earlier.sets}
    for plan, whole in zip(added.sets, whole_sets, strict=True):
        before = plans.get(whole.name)
        plans[whole.name] = _widened(before, plan, whole) if before and before.providers else plan
    providers = dict(earlier.providers)
    for name, provider in added.providers.items():
        # The hash of a variable is kept while that variable is not set.
        hashes = {key: value for key, value in providers.get(name, provider).settings.items() if VARIABLE.match(key)}
        providers[name] = replace(provider, settings=hashes | provider.settings)
        if name in earlier.providers and (unrecorded := set(filter(VARIABLE.match, provider.settings)) - set(hashes)):
            answered = {answer.key for _, answer in answers if answer.provider == name and _was_answered(answer)}
            if answered and _keys(own_share(added), name) <= answered:  # No answer will rest on today's value.
                providers[name] = earlier.providers[name]
            elif answered:
                warn(
                    f"This folder did not record {' or '.join(sorted(unrecorded))} for {name}. If that has changed "
                    "since its earlier answers, two systems are mixed here: give a new --out folder."
                )
    return replace(added, purpose=earlier.purpose, sets=tuple(plans.values()), providers=providers)


def _keys(run: Run, provider: str) -> set[Key]:
    """The answers that a run wants from a provider."""
    return {
        Key(plan.set.name, question.text, provider, repeat)
        for plan in run.sets
        if provider in plan.providers
        for question in plan.set.questions
        for repeat in range(1, plan.repeats + 1)
    }


def _widened(before: SetPlan, added: SetPlan, whole: QuestionSet) -> SetPlan:
    """A question leaves the run only by leaving its file: a narrower command hides nothing that was paid for."""
    asked = {question.text for plan in (before, added) for question in plan.set.questions}
    if gone := len(asked - {question.text for question in whole.questions}):
        warn(
            f"The set '{whole.name}' no longer has {gone:,} of this folder's questions, so their answers leave its "
            "report. If this is another file of the same name, give it its own --out."
        )
    is_carried_on = len(added.set.questions) == len(asked) - gone and {*added.providers}.issuperset(
        before.settling.providers if before.settling else ()
    )
    return replace(
        added,
        settling=None if is_carried_on else before.settling,
        set=replace(whole, questions=tuple(question for question in whole.questions if question.text in asked)),
        providers=tuple(dict.fromkeys(before.providers + added.providers)),
        repeats=max(before.repeats, added.repeats),
        limit=before.limit and added.limit and max(before.limit, added.limit),
        selections=_fewest([*before.selections, *added.selections], whole, asked),
        instructions=before.instructions | added.instructions,
        takes_country=before.takes_country | added.takes_country,
    )


def _fewest(selections: Sequence[Selection], whole: QuestionSet, asked: set[str]) -> tuple[Selection, ...]:
    """The selections that are needed to give the asked questions. There may be none, as when the file has grown."""
    wanted = asked & {question.text for question in whole.questions}
    # Dry runs come last, since a run that follows one forgets its questions.
    ordered = sorted(selections, key=lambda each: each.dry_run)
    texts = {each: {question.text for question in selected(whole, each)} for each in ordered}
    kept = [each for each in texts if texts[each] and texts[each] <= wanted]
    for each in kept[::-1]:
        others = (texts[other] for other in kept if other != each and (each.dry_run or not other.dry_run))
        if texts[each] <= set().union(*others):
            kept.remove(each)
    has_one_seed = len({each.seed for each in kept if each.limit}) <= 1
    return tuple(kept) if has_one_seed and set().union(*(texts[each] for each in kept)) == wanted else ()


def _refuse_changes(earlier: Run, added: Run, answers: Log[Answer]) -> None:
    """A reader or a provider that has only ever failed may be corrected, since no result rests on it."""
    if earlier.purpose != added.purpose and not {earlier.purpose, added.purpose} <= {"", DRY_RUN}:
        raise UserError("This folder was made by another command, and cannot take this run. Give a new --out folder.")
    _same_shard(earlier, added)
    if earlier.reader not in ("", added.reader) and (
        earlier.reader in (EXTRACT, NO_READER) or any(_was_read(answer) for _, answer in answers)
    ):
        _same("the reader", earlier.reader, added.reader)
    _same("--reader-budget", earlier.reader_budget, added.reader_budget)
    _same("--searches", earlier.searches, added.searches)
    if earlier.purpose != DRY_RUN and any(plan.limit for plan in earlier.sets):
        _same("--seed", earlier.seed, added.seed)
    for name, provider in added.providers.items():
        before = earlier.providers.get(name, provider)
        changes = _changes(before, provider)
        if changes and any(answer.provider == name and _was_answered(answer) for _, answer in answers):
            what, old_value, new_value = changes[0]
            _same(f"the {what} of {name}", old_value, new_value)
    for plan in added.sets:
        old, new = (earlier.plan_of(plan.set.name) or plan).set, plan.set
        if old.country and new.country and old.country != new.country:
            both = f"To measure both here, give --country {old.country},{new.country}."
            _same(f"the country of {new.name}", old.country, new.country, f"\n{both}")
        for var in sorted({*old.vars, *new.vars}):
            _same(f"the var '{var}' of {new.name}", old.vars.get(var), new.vars.get(var))
        for setting in ("language", "country", "instruction"):
            _same(f"the {setting} of {new.name}", getattr(old, setting), getattr(new, setting))


def _changes(before: Provider, now: Provider) -> list[tuple[str, Json, Json]]:
    found: list[tuple[str, Json, Json]] = [("vendor", (before.vendor, before.kind), (now.vendor, now.kind))]
    for name in sorted({*before.settings, *now.settings}):
        old, new = before.settings.get(name), now.settings.get(name)
        not_recorded = VARIABLE.match(name) and None in (old, new)
        if not not_recorded and _without_variable_names(old) != _without_variable_names(new):
            found.append((name, old, new))
    return [(name, old, new) for name, old, new in found if old != new]


def _without_variable_names(setting: Json) -> Json:
    """So that a key may move from the file into a variable."""
    return map_leaves(setting, lambda _, value: VARIABLE.sub(HIDDEN, value) if isinstance(value, str) else value)


def _was_read(answer: Answer) -> bool:
    return bool(answer.reader and answer.answer)


def _was_answered(answer: Answer) -> bool:
    return answer.error is None or answer.error.stage != "provider" or answer.error.kind in FINAL


def _same_shard(earlier: Run, added: Run) -> None:
    for before in {plan.shard for plan in earlier.sets} - {plan.shard for plan in added.sets}:
        option = "no --shard" if before == WHOLE else f"--shard {before[0]}/{before[1]}"
        raise UserError(f"This folder was run with {option}, and resumes only so. Give each shard its own --out.")


def _same(what: str, before: Json, now: Json, advice: str = "") -> None:
    if before != now:
        raise UserError(
            f"This folder's run has {before!r} as {what}, not {now!r}, and the two cannot be mixed.\n"
            f"Go back to that, or give a new --out folder: recent replies are replayed there for nothing.{advice}"
        )
