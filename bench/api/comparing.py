"""compare and noise: has anything really changed between two runs?"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, zip_longest
from typing import Any

from bench.api import folders, running, values
from bench.api.catalog import catalog_for
from bench.api.display import Display
from bench.api.options import CompareOptions, NoiseOptions
from bench.api.registry import Registry, load_registry
from bench.api.results import Shown, policy_for
from bench.api.sets import load_sets
from bench.errors import UserError, unknown, warn
from bench.files.output import write_output
from bench.files.questions.brands import fill_brand, has_brand, stored_brand, with_brand
from bench.files.questions.revisions import scored_as, with_references_of
from bench.files.runs.stored import StoredRun, open_run, open_runs
from bench.jobs.accuracy import corrections
from bench.records import CORRECTNESS, Json, Question, Run, SetPlan, digest
from bench.render.report import verdict
from bench.render.report.aliases import Aliases
from bench.render.report.build import noise_report
from bench.render.report.changes import changes
from bench.render.report.gate import Gate
from bench.render.report.model import Block, Finding, Report
from bench.render.study import study
from bench.render.writers import markdown, screen, site_files, slack
from bench.run.judging import OWN_TEMPLATE
from bench.run.sweeps import require_sweeps

USAGE = "noise needs one SET and a new folder: askbench noise SET --baseline RUN --out DIR"


@dataclass(frozen=True, repr=False)
class Changes(Shown):
    """What moved from one run to a later one, paired by question. Iterating gives a dict for each provider's score."""

    gate: Gate

    @property
    def passed(self) -> bool:
        """Whether the gate passes. Where none was asked for, it is that of `fail_on_drop`."""
        return self.gate.passed

    @property
    def cautions(self) -> list[str]:
        return verdict.cautions(self.gate)

    @property
    def blocks(self) -> Sequence[Block]:
        return verdict.in_full(self.gate).blocks

    def markdown(self) -> str:
        return markdown.section_text(verdict.in_full(self.gate))

    def slack(self) -> str:
        """The JSON body for an incoming webhook."""
        rows = verdict.as_lines(verdict.in_brief(self.gate))
        warnings = [*verdict.left_out(self.gate), *self.cautions]
        return slack.body("askbench compare", [verdict.summary(self.gate), *warnings, *rows])

    def __repr__(self) -> str:
        more = "--format md has the details, and the questions that flipped."
        return screen.text(verdict.summary(self.gate), verdict.in_brief(self.gate), self.cautions, more)

    def __bool__(self) -> bool:
        return self.passed

    def __iter__(self) -> Iterator[dict[str, Json]]:
        return (verdict.as_json(change, self.gate) for change in self.gate.found)


@dataclass(frozen=True, repr=False)
class Noise(Shown):
    """A sample that was asked again, beside its baseline."""

    report: Report
    problems: Sequence[str]
    compared: bool  # Whether any question has a scored answer on both sides.

    @property
    def blocks(self) -> Sequence[Block]:
        first, *others = self.report.chapters
        if not others:
            return first.panels[0].blocks
        return [block for each in (first, *others) for block in (Finding(each.title), *each.panels[0].blocks)]


def compare(runs: Any, options: CompareOptions) -> Changes:
    paths = values.as_option("runs", values.paths, runs)
    if len(paths) != 2:
        raise UserError(f"compare needs two runs, not {len(paths)}: askbench compare EARLIER LATER")
    registry = load_registry(options.plugin)
    first, second = open_runs(paths, options.questions, options.set, options.layout)
    _warn_of_other_vars(first.run, second.run, options.set)
    rescored = replace(first, run=scored_as(first.run, second.run))
    settings = corrections.settings([rescored, second], options.corrected)
    before, after = (study([each], registry.jobs, settings) for each in (rescored, second))
    if caution := corrections.in_comparison(rescored, second, options.corrected):
        warn(caution)
    found, gone = changes(before, after, options.metric, options.provider)
    if options.anonymise or options.anonymise_providers:
        # The runs as they are stored count too: a rival that --questions or --set drops is still to be hidden.
        runs = [second.run, first.run, *(open_run(path).run for path in paths)]
        aliases = Aliases([*after, *before], policy_for(options, runs, registry))
        found, gone = [each.masked(aliases) for each in found], [each.masked(aliases) for each in gone]
    gate = Gate(found, gone, options.fail_on_drop, options.max_drop, options.strict, bool(options.metric))
    if not (found or gate.missed):
        raise UserError("These runs have no set, provider and score in common. Give two runs of one question set.")
    if gate.is_asked_for:
        gate.check_directions()
    for warning in verdict.left_out(gate):
        warn(warning)
    return Changes(gate)


def _warn_of_other_vars(first: Run, second: Run, given: Collection[str]) -> None:
    for plan in second.sets:
        old, new = (first.plan_of(plan.set.name) or plan).set.vars, plan.set.vars
        if names := [name for name in new if old.get(name) != new[name] and name not in given]:
            warn(
                f"The runs differ in the var {', '.join(names)}, so each is scored by its own settings, like two "
                f"clients. If it was corrected, give --set {names[0]}=VALUE."
            )


def noise(sets: Any, options: NoiseOptions, display: Display) -> Noise:
    if not (sets is not None and options.out and options.baseline) or options.datasets:
        raise UserError(USAGE)
    if options.offline or options.max_age or options.dry_run:
        raise UserError("noise must really ask again. Drop --offline, --max-age and --dry-run.")
    registry = load_registry(options.plugin)
    [baseline] = open_runs([options.baseline], None, {}, options.layout)
    pairs = _matching_sets(sets, baseline, options, display)
    asking = _as_in_baseline(options, baseline, pairs[0][0], registry)
    folder = folders.folder_for(options, [now for _, now in pairs])
    if folder.path.resolve() == baseline.answers.path.parent.resolve():
        raise UserError("--out is the baseline's own folder. Give a new one.")
    samples, rescored, judges, templates = [], [], {}, {}
    for before, now in pairs:
        sample = replace(now.set, questions=_sample(now, before, options.sample, options.seed or 0))
        samples.append(replace(now, set=sample))
        if grading := before.current_gradings.get(CORRECTNESS):
            judges[now.set.market_name] = grading.judge
            if grading.prompt.startswith(OWN_TEMPLATE):
                templates[now.set.market_name] = baseline.run.prompts[grading.prompt]
        # Both sides are scored by today's brand settings and references, or an edit to them would look like a move.
        branded = replace(before, set=with_brand(before.set, fill_brand(stored_brand(now.set), now.set.vars)))
        rescored.append(with_references_of(branded, now.set))
    if not options.judge:
        asking = replace(asking, judge=judges, judge_prompt=options.judge_prompt or templates)
    problems = running.measure(samples, asking, registry, folder, display, "noise")

    baseline = replace(baseline, run=replace(baseline.run, sets=tuple(rescored)))
    again = open_run(folder.path)
    old, new = study([baseline], registry.jobs), study([again], registry.jobs)
    if len(pairs) > 1 or len(new) > 1:
        by_market = {each.market: each for each in new}
        old = [each for each in old if each.market in by_market]
        new = [by_market[each.market] for each in old]
    report, compared = noise_report(old, new, policy_for(options, [baseline.run, again.run], registry))
    write_output(folder.path, site_files(report, ["md"]))
    return Noise(report, problems, compared)


def _matching_sets(
    sets: Any, baseline: StoredRun, options: NoiseOptions, display: Display
) -> list[tuple[SetPlan, SetPlan]]:
    """The baseline's set that shares most questions with SET, and SET as that one's vars fill it, in each country."""

    def loaded(before: SetPlan, country: str) -> SetPlan:
        given = {**{name: before.set.vars[name] for name in before.given_vars}, **options.set}
        countries, language = (country,) if country else (), options.language or before.set.language
        now, *others = load_sets(sets, replace(options, set=given, country=countries, language=language), display)
        if others:
            raise UserError(USAGE)
        return now

    matches, refusal = [], None
    for before in baseline.run.sets:
        try:
            now = loaded(before, options.country[0] if options.country else before.set.country)
        except UserError as error:
            refusal = error
            continue
        shared = {each.text for each in before.set.questions} & {each.text for each in now.set.questions}
        matches.append((len(shared), before, now))
    if refusal and not matches:
        raise refusal
    count, before, now = max(matches, key=lambda match: match[0])
    name = now.origin or now.set.name
    if not count:
        raise UserError(f"{name} has none of the baseline's questions. Give the same file and --set values.")
    if not (has_brand(now.set) or now.set.has_references):
        raise UserError(f"{name} has no brand settings and no references, so there is no rate to check.")
    markets = {each.set.country: each for each in baseline.run.markets_of(before.set)}
    if len(markets) == 1 and len(options.country) < 2:
        return [(before, now)]
    pairs = []
    for country in dict.fromkeys(map(str.upper, options.country)) or markets:
        if country not in markets:
            raise unknown("country of the baseline", country, markets)
        now = loaded(markets[country], country)
        pairs.append((markets[country], replace(now, set=now.set.as_market())))
    return pairs


def _as_in_baseline(options: NoiseOptions, baseline: StoredRun, before: SetPlan, registry: Registry) -> NoiseOptions:
    run, catalog = baseline.run, catalog_for(options, registry)
    presets = catalog.with_named_models(name for name in before.providers if not run.providers[name].variant).presets
    providers = (*options.providers, *options.samplers)
    if not providers:
        require_sweeps(() if options.sweep else before.providers, run, presets)
        providers = tuple(name for name in before.providers if name in presets)
        if gone := [name for name in before.providers if name not in presets]:
            warn(f"askbench has no provider called {', '.join(gone)}, so that is not asked again.")
    models = {name: each.settings.get("model") for name, each in run.providers.items() if name in providers}
    # A model that comes from a ${VARIABLE} is stored as that variable, which must go on being filled.
    changed = {
        name: each for name, each in models.items() if each and "${" not in each and "model" in presets[name].settings
    }
    return replace(
        options,
        providers=providers,
        samplers=(),
        model={**changed, **options.model},
        repeats=options.repeats or before.repeats,
        reader=options.reader or run.reader or None,
        reader_budget=options.reader_budget or run.reader_budget or None,
        searches=options.searches or run.searches,
        max_age=0,
    )


def _sample(now: SetPlan, before: SetPlan, size: int, seed: int) -> tuple[Question, ...]:
    """By seed, from each group in turn."""
    asked = {question.text for question in before.set.questions}
    groups: dict[str, list[Question]] = {}
    for question in sorted(now.set.questions, key=lambda question: digest([seed, question.text])):
        if question.text in asked:
            groups.setdefault(question.group, []).append(question)
    return tuple(filter(None, chain.from_iterable(zip_longest(*groups.values()))))[:size]
