"""What run.json holds only so that a report can show its method: the options that a run needed, and own prices."""

import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from bench.api.options import GradeOptions, RunOptions
from bench.api.registry import is_registered
from bench.errors import UserError, warn
from bench.files import config
from bench.files.paths import publishable
from bench.files.runs.folder import RunFolder
from bench.jobs.quality.tasks import BERTSCORE
from bench.records import Answer, Json, Price, Requirement, Run
from bench.run.catalog import Catalog
from bench.run.judging import Template, template_name
from bench.run.plan import Plan
from bench.run.providers.preset import Preset
from bench.run.reader import DEFAULT_BUDGET
from bench.run.session import Service, Session
from bench.run.transport.private import Private
from bench.tasks import JudgeTask

CALL = "call"


def with_requirements(run: Run, session: Session, options: GradeOptions, catalog: Catalog) -> Run:
    """Add what this command needed. What only earlier commands needed stays."""
    own = config.load_config(options.config).value
    with_config = {"config": publishable(options.config or config.CONFIG)}
    found = dict(run.requirements)
    if isinstance(options, RunOptions):
        for name, service in session.providers.items():
            base = _base(session.presets[name])
            is_configured = base in (own.get("providers") or {}) or any(_prices(service, session, own, options))
            provider = _provider(catalog.presets[name], run, options, own)
            found[f"provider:{name}"] = (
                replace(provider, options=provider.options | with_config)
                if options.config or is_configured
                else provider
            )
    reads = any(found[f"provider:{name}"].reader for name in session.providers)
    for model in [run.reader, *session.judge_models] if reads else session.judge_models:
        found[f"model:{model}"] = Requirement(with_config if _server(model, own) else {})
    for grading in (grading for plan in session.run.sets for grading in plan.current_gradings.values()):
        if grading.metric in session.tasks:
            is_private = options.allow_private and session.tasks[grading.metric].fetches_pages
            needed = {"allow_private": ""} if is_private else {}
            found[f"task:{grading.metric}"] = Requirement(needed, python=is_registered(JudgeTask, grading.metric))
        if grading.judge.startswith(BERTSCORE):
            name = grading.judge.removeprefix(BERTSCORE)
            if "@" not in name:
                found[f"model:{grading.judge}"] = Requirement({"bertscore_model": name})
            elif options.bertscore_model:  # It is a folder.
                folder = publishable(Path(options.bertscore_model).expanduser())
                found[f"model:{grading.judge}"] = Requirement({"bertscore_model": folder})
    for template in (each for each in options.judge_prompt.values() if isinstance(each, Template)):
        found[f"prompt:{template_name(template)}"] = Requirement({"judge_prompt": publishable(template.file)})
    plugins = (publishable(Path(name)) if name.endswith(".py") else name for name in options.plugin)
    return replace(run, requirements=found, plugins=tuple(dict.fromkeys([*run.plugins, *plugins])))


def _provider(preset: Preset, run: Run, options: RunOptions, own: Json) -> Requirement:
    name = _base(preset)
    entry = (own.get("providers") or {}).get(name)
    base = entry.get("like", "") if entry else name
    reads = preset.kind != "answer" or preset.is_reader
    # A default model is named too, since a later askbench may have another. One from a variable is left to it.
    whose = preset.name if preset.name in options.model else name
    is_swept = preset.variant and "model" in preset.variant.settings and whose == name
    model = None if is_swept else options.model.get(whose, preset.settings.get("model"))
    is_unsaid = isinstance(model, str) and not isinstance(model, Private) and not whose.endswith(f":{model}")
    said = {
        "model": f"{whose}={model}" if model and is_unsaid else "",
        "corpus": publishable(options.corpus) if options.corpus and preset.prepare else "",
        "reader_budget": str(run.reader_budget) if reads or run.reader_budget != DEFAULT_BUDGET else "",
        "searches": str(run.searches) if reads and run.searches > 1 else "",
    }
    is_object = is_registered(Preset, base) or name in _functions(options)
    return Requirement({option: value for option, value in said.items() if value}, reads, is_object)


def _base(preset: Preset) -> str:
    """The name under which the user defined it."""
    return preset.variant.base if preset.variant else preset.name


@contextmanager
def own_prices(folder: RunFolder, session: Session, plan: Plan, options: GradeOptions) -> Iterator[None]:
    """Record the user's prices when the work ends, however it ends. Only the bills tell which fees were used."""
    own = config.load_config(options.config).value
    busy = (service for service in session.services if service in plan.busy)
    offered = [price for service in busy for price in _prices(service, session, own, options)]
    try:
        yield
    finally:
        try:
            if offered and (run := folder.load()):
                new = [price for price in offered if price not in run.prices]
                if used := _used(new, folder, session.transport.fees):
                    folder.save(replace(run, prices=(*run.prices, *used)))
        except (UserError, OSError) as error:
            warn(f"Your own prices were used, but are not recorded in {folder.manifest}: {error}")


def _prices(service: Service, session: Session, own: Json, options: GradeOptions) -> Iterator[Price]:
    """Those of the user's prices that a call to this service can be billed by."""
    role, name = service.role, service.name
    if role == "provider":
        base = _base(session.presets[name])
        entry = (own.get("providers") or {}).get(base, {})
        each = _functions(options).get(base, entry.get("price"))
        if isinstance(each, int | float):
            yield Price(role, name, CALL, each)
        fees = own.get("prices") or {}
        yield from (Price(role, name, fee, usd) for fee, usd in fees.items() if fee in service.vendor.fees)
    if (tokens := service.typical.tokens) and tokens.per_million and _server(service.vendor.name, own):
        for kind, usd in zip(("input", "output"), tokens.per_million, strict=True):
            yield Price(role, name, f"million {kind} tokens", usd)


def _used(prices: list[Price], folder: RunFolder, fees: Mapping[str, float]) -> list[Price]:
    """A reader's or a judge's tokens are not stored, so its prices count as soon as it has had work."""
    unseen = {price for price in prices if price.per == CALL or price.per in fees}
    for _, answer in folder.answers if unseen else ():
        unseen -= {price for price in unseen if price.name == answer.provider and _billed_by(price, answer, fees)}
        if not unseen:
            break
    return [price for price in prices if price not in unseen]


def _billed_by(price: Price, answer: Answer, fees: Mapping[str, float]) -> bool:
    """False also where the cost is the vendor's own figure, or that of a replayed call that had another price."""
    if answer.cost_usd is None or price.usd is None:
        return False
    if price.per == CALL:
        return any(math.isclose(answer.cost_usd, price.usd * calls) for calls in (1, len(answer.queries) or 1))
    in_fees = sum(fees[name] * count for name, count in answer.usage.items() if name in fees)
    has_tokens = "input_tokens" in answer.usage
    fits = answer.cost_usd >= in_fees if has_tokens else math.isclose(answer.cost_usd, in_fees, abs_tol=1e-9)
    return bool(answer.usage.get(price.per)) and fits


def _server(model: str, own: Json) -> bool:
    return model.partition(":")[0] in (own.get("servers") or {})


def _functions(options: GradeOptions) -> dict[str, Json]:
    """The price of each provider that was passed as a function, or None."""
    given = options.providers if isinstance(options, RunOptions) else ()
    return {each.__name__: getattr(each, "price", None) for each in given if callable(each)}
