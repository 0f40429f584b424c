"""Stored runs, scored: their numbers and tables, and all that can be written from them. Nothing here spends."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import fields, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypeVar, Unpack

from bench.api import documents, values
from bench.api.keywords import AnyPath, LoadKeywords, PageKeywords, Providers, ReportKeywords
from bench.api.options import ClientOptions, Hiding, LoadOptions, PageOptions, provider_names
from bench.api.registry import Registry, load_registry
from bench.errors import UserError, explained, unknown, warn
from bench.files.output import refuse_other_output, write_atomically, write_output
from bench.files.questions.columns import check_columns
from bench.files.questions.revisions import with_judge
from bench.files.runs.folder import RunFolder
from bench.files.runs.joining import joined
from bench.files.runs.stored import open_run, open_runs
from bench.jobs import PEER_FORMATS, audits
from bench.jobs.accuracy import audit, corrections
from bench.jobs.quality.weights import load_weights
from bench.records import CORRECTNESS, Json, Run
from bench.render import exports, tables
from bench.render.job import tasks_for
from bench.render.report.aliases import Aliases, Policy
from bench.render.report.board import Board
from bench.render.report.build import SiteOptions, build_report
from bench.render.report.disclosure import disclosed
from bench.render.report.model import OVERVIEW, Alert, Block, Finding, Report, Sheet
from bench.render.report.wording import quantity
from bench.render.results import Estimate
from bench.render.study import ScoredSet, study
from bench.render.writers import FORMATS, site_files, terminal
from bench.render.writers.data import spreadsheet
from bench.run.localising import with_countries_inferred

if TYPE_CHECKING:
    from pandas import DataFrame

T = TypeVar("T")

EXPORT_FORMATS = ("csv", *PEER_FORMATS)


class Shown:
    """Something that prints as text, and shows as a table in a notebook."""

    @property
    def blocks(self) -> Sequence[Block]:
        raise NotImplementedError

    def __repr__(self) -> str:
        return terminal.as_text(self.blocks)

    def _repr_html_(self) -> str:
        from bench.render.writers import html

        return html.fragment(self.blocks)


def policy_for(options: Hiding, runs: Sequence[Run], registry: Registry) -> Policy:
    names = {name: vendor.display_names for name, vendor in registry.catalog.vendors.items()}
    return Policy(options.anonymise, options.anonymise_providers, runs, names, options.anonymise_brand)


def site_formats(format: str | Sequence[str]) -> Sequence[str]:
    formats = values.as_option("format", values.names, format)
    for name in formats or [""]:
        _chosen("format", name, FORMATS)
    return formats


class Results(Shown):
    """What `run`, `grade` and `load` give. Its methods that write take the options of `load` too."""

    def __init__(self, paths: Sequence[Path], options: LoadOptions, registry: Registry | None = None) -> None:
        self.paths, self._options = list(paths), options
        self.problems: list[str] = []  # Why the run that made these is unfinished. Running it again goes on.
        self._registry = registry or load_registry(options.plugin)
        stored = open_runs(paths, options.questions, options.set, options.layout)
        runs = [each.run for each in stored]
        check_columns(options.by, [plan.set for run in runs for plan in run.sets])
        self._tasks = tasks_for(self._registry.jobs, (plan for run in runs for plan in run.sets))
        self._labels, self._task_labels = dict[str, float](), dict[str, dict[str, str | float]]()
        for path in options.labels:
            for task, labels in (of_tasks := audits.read_labels(path, self._tasks) or {}).items():
                self._task_labels.setdefault(task, {}).update(labels)
            self._labels |= {} if of_tasks else audit.read_labels(path)
        settings: dict[str, Any] = {"labels": self._labels, audits.OPTION: self._task_labels, "by": options.by}
        settings |= {"weights": load_weights(options.weights)} if options.weights else {}
        shown = joined(with_judge(runs, options.judge) if options.judge else runs, options.set)
        shown = [with_countries_inferred(run, self._registry.presets) for run in shown]
        stored = [replace(each, run=run) for each, run in zip(stored, shown, strict=True)]
        if options.anonymise and (options.questions or options.set):  # A rival that these drop is still to be hidden.
            runs += [open_run(path).run for path in paths]
        self._policy = policy_for(options, runs, self._registry)
        settings |= corrections.settings(stored, options.corrected)
        self._sets = study(stored, self._registry.jobs, settings, options.standing)
        self._check_labels()

    @property
    def complete(self) -> bool:
        return not self.problems

    @property
    def alerts(self) -> list[Alert]:
        """What failed in the newest period, and the changes that are confirmed."""
        return list(self.overview.alerts)

    def score(
        self, metric: str, provider: str | None = None, *, set: str | None = None, slice: str = "all"
    ) -> Estimate:
        """A metric's standing, with its 95% interval: `.value`, `.low`, `.high`, `.questions`, `.errors`.

        No provider means all together. A slice is all, branded, unbranded or group:NAME.
        """
        boards = self._boards
        if set is not None:
            boards = [_chosen("set", set, {board.set.name: board for board in boards})]
        metrics = {each.name: each for board in boards for each in board.set.metrics}
        _chosen("metric", metric, metrics)
        boards = [board for board in boards if any(each.name == metric for each in board.set.metrics)]
        if provider is not None:
            provider = getattr(provider, "__name__", provider)
            _chosen("provider", provider, {name: name for board in boards for name in board.providers})
            boards = [board for board in boards if provider in board.providers]
        if len(boards) > 1:
            raise UserError(
                f"Several sets have this score. Give one as set=: {', '.join(each.set.name for each in boards)}."
            )
        [board] = boards
        _chosen("slice", slice, dict.fromkeys(board.slices))
        return board.estimate(next(each for each in board.set.metrics if each.name == metric), provider, slice)

    def table(self, name: str) -> Iterator[dict[str, Json]]:
        """The rows of answers, sources, mentions or results, for every period, read as they are wanted."""
        sheet = _chosen("table", name, self._tables)
        return (dict(zip(sheet.columns, row, strict=True)) for row in sheet.rows())

    def to_pandas(self, name: str = "answers") -> "DataFrame":
        sheet = _chosen("table", name, self._tables)
        try:
            import pandas
        except ImportError:
            raise UserError("to_pandas needs pandas. Install it, or use table(), which gives dicts.") from None
        return pandas.DataFrame(list(sheet.rows()), columns=list(sheet.columns))

    @explained
    def render(
        self, out: AnyPath = "site", *, format: str | Sequence[str] = tuple(FORMATS), **options: Unpack[PageKeywords]
    ) -> Path:
        """Write a site, and give the file to open first."""
        folder, formats = values.as_option("out", values.dated_path, out), site_formats(format)
        refuse_other_output(folder, FORMATS.values())
        report, page = self._report_with(options)
        write_output(folder, site_files(report, formats, page.templates))
        return folder / next(file for name, file in FORMATS.items() if name in formats)

    @explained
    def report(
        self, out: AnyPath | None = None, *, format: Literal["slack"] | None = None, **options: Unpack[ReportKeywords]
    ) -> str:
        """The report as Markdown; or as one page, for an `out` that ends in .html or .pdf. It is written to `out`.

        With `format="slack"` it is the alerts, as the JSON body for an incoming webhook, or empty if there is none.
        """
        path = None if out is None else values.as_option("out", values.dated_path, out)
        form = documents.form_of(path, format)
        own = {each.name for each in fields(ClientOptions)}
        client = ClientOptions.of({name: value for name, value in options.items() if name in own})
        write = documents.writer(form, client)  # It refuses a bad logo, or a PDF with no browser, before any work.
        report, page = self._report_with(
            {name: value for name, value in options.items() if name not in own}, client.client
        )
        if client.logo and options.get("anonymise_brand", self._policy.brand):
            warn("The logo is shown as it is. Make sure that it is not the brand's own.")
        text, data = write(report, page.templates)
        if path:
            path.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(path, data)
        return text

    def below(self, least: float | str, provider: Providers = ()) -> list[str]:
        """Why a gate at this headline score fails: a line for each provider that is under it, or hardly scored."""
        bar, failures = values.as_option("fail_under", values.score, least), []
        standings = []
        for name in self._as_shown(values.as_option("provider", provider_names, provider)):
            own_sets = (each for each in self._disclosed if name in each.measurements)
            boards = (Board(replace(each, measurements={name: each.measurements[name]}), "") for each in own_sets)
            standings += (found := [each for board in boards for each in board.headline_standings()])
            if not found:
                failures.append(f"{name} has no score to check.")
        if not provider:
            standings = [each for board in self._boards for each in board.headline_standings()]
        for each in standings:
            own = bar / 100 if each.unit == "rate" and bar > 1 else bar
            if each.value is None or not each.enough:
                failures.append(f"{each.who} has too few scored answers.")
            elif each.value < own - 1e-9:
                score, needed = (quantity(value, each.unit, 1000) for value in (each.value, own))
                failures.append(f"{each.who} scores {score}, under {needed}.")
        return failures if standings or failures else ["there is no score to check."]

    def _as_shown(self, providers: Sequence[str]) -> list[str]:
        """An anonymised provider may be named as it is stored, or by its stand-in."""
        shown = {name: name for each in self._disclosed for name in each.measurements}
        if providers and (self._policy.providers or self._policy.rivals):
            aliases = Aliases(self._sets, self._policy)
            shown |= {name: aliases.provider(name) for each in self._sets for name in each.measurements}
        return list(dict.fromkeys(_chosen("provider", name, shown) for name in providers))

    @explained
    def export(self, to: str, out: AnyPath, **options: Unpack[LoadKeywords]) -> list[Path]:
        """Write the tables as CSV files (`to="csv"`), or the run in the format of youcom, linkup or aeb."""
        if options:
            return self._with(options).export(to, out)
        folder = values.as_option("out", values.dated_path, out)
        _chosen("format", to, dict.fromkeys(EXPORT_FORMATS))
        main_file = "answers.csv" if to == "csv" else PEER_FORMATS[to].main_file
        if folder.suffix.lower() in (".csv", ".json", ".jsonl") and not folder.is_dir():
            raise UserError(f"--out needs a folder, not {folder}. It gets {main_file}, under that name.")
        if RunFolder(folder).has_run():
            raise UserError(f"{folder} holds a run. Export into another folder.")
        refuse_other_output(folder, [main_file])
        if not any(board.rows() for board in self._boards):
            raise UserError(f"{self.paths[0]} holds no answers yet, so there is nothing to export.")
        notes = [f"{each.name}: {each.withheld}" for each in self._disclosed if each.withheld]
        if to == "csv":
            files = [(f"{name}.csv", spreadsheet(sheet.columns, sheet.rows())) for name, sheet in self._tables.items()]
            write_output(folder, files)
            names = [name for name, _ in files]
        else:
            written = list(PEER_FORMATS[to].files(self._disclosed))
            write_output(folder, written)
            names = [name for name, _ in written]
            notes += [note for each in self._disclosed for note in exports.notes(each)]
        for note in notes:
            warn(note)
        return [folder / name for name in names]

    @explained
    def audit(self, out: AnyPath = "labels.csv", *, sample: int = 100, seed: int = 0, task: str = CORRECTNESS) -> int:
        """Write a blind sample of answers to label, and give their number. Then load with `labels=out`."""
        path = values.as_option("out", values.dated_path, out)
        size, seed = (
            values.as_option("sample", values.at_least(1), sample),
            values.as_option("seed", values.at_least(None), seed),
        )
        if path.suffix.lower() != ".csv":
            raise UserError(f"--out needs a file that ends in .csv, not {path}. You may save it as .xlsx later.")
        for each in (each for each in self._disclosed if each.withheld):
            warn(f"{each.name} is not sampled. {each.withheld}")
        sets = [each for each in self._disclosed if not each.withheld]
        columns: Sequence[str]
        if task == CORRECTNESS:
            columns, rows = audit.COLUMNS, audit.blind_sample(sets, size, seed)
        else:
            judged = {
                name: self._tasks[name]
                for each in sets
                for name, grading in each.plan.current_gradings.items()
                if grading.prompt and name in self._tasks
            }
            columns, rows = (
                audits.COLUMNS,
                audits.sample(sets, _chosen("judge task of this run", task, judged), size, seed),
            )
        if not rows:
            raise UserError(
                f"{self.paths[0]} has no graded answer that can be shown. Give a run with references, or name a --task."
            )
        data = "".join(spreadsheet(columns, rows)).encode(errors="replace")
        if path.exists() and path.read_bytes() != data:
            raise UserError(f"{path} is already there, and may hold your labels. Give another --out.")
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, data)
        return len(rows)

    @cached_property
    def overview(self) -> Report:
        return build_report(self._sets, self._policy)

    @property
    def blocks(self) -> Sequence[Block]:
        panels = ((chapter, panel) for chapter in self.overview.chapters for panel in chapter.on(OVERVIEW))
        return [
            each for chapter, panel in panels for each in (Finding(f"{chapter.title}: {panel.title}"), *panel.blocks)
        ]

    @cached_property
    def _disclosed(self) -> list[ScoredSet]:
        return disclosed(self._sets, self._policy)

    @cached_property
    def _boards(self) -> list[Board]:
        return [Board(each, "") for each in self._disclosed]

    @cached_property
    def _tables(self) -> dict[str, Sheet]:
        of_jobs = {name: table for job in self._registry.jobs for name, table in job.tables.items()}
        return tables.tables(self._disclosed, of_jobs)

    def _with(self, options: Mapping[str, Any]) -> "Results":
        changes = LoadOptions.of(options)
        merged = replace(self._options, **{name: getattr(changes, name) for name in options})
        return Results(self.paths, merged, None if "plugin" in options else self._registry)

    def _report_with(self, options: Mapping[str, Any], for_a_client: bool = False) -> tuple[Report, PageOptions]:
        of_loading = {name: options[name] for name in options.keys() & {each.name for each in fields(LoadOptions)}}
        page = PageOptions.of({name: value for name, value in options.items() if name not in of_loading})
        results = self._with(of_loading) if of_loading else self
        site = SiteOptions(page.title, page.about, page.max_answers, for_a_client)
        return results.overview if site == SiteOptions() else build_report(results._sets, results._policy, site), page

    def _check_labels(self) -> None:
        given = len(self._labels) + sum(map(len, self._task_labels.values()))
        if not given:
            return
        boards = [Board(each.in_period(period), "") for each in self._sets for period in each.all_periods]
        used = sum(board.estimate(metric).answers for board in boards for metric in board.set.metrics if metric.audits)
        if not used:
            files = " or ".join(map(str, self._options.labels))
            raise UserError(f"No id in {files} is of these answers. Give the run that `askbench audit` sampled.")
        if used < given:
            warn(f"{given - used:,} of the labels are not of these answers, and are left out.")


def _chosen(what: str, name: str, choices: Mapping[str, T]) -> T:
    if not isinstance(name, str) or name not in choices:
        raise unknown(what, str(name), choices)
    return choices[name]
