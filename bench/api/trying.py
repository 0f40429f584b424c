"""providers --try: one small real call to each provider and model, before a run depends on it."""

import math
import textwrap
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from bench.api import values
from bench.api.display import Display
from bench.api.keywords import AnyPath
from bench.api.options import Configured
from bench.api.registry import keeping_import_path, load_registry
from bench.errors import UserError, unknown, warn
from bench.files import config
from bench.files.prompts import bundled_prompt
from bench.jobs.accuracy import correctness
from bench.jobs.accuracy.grades import read_grade
from bench.records import CORRECTNESS, ENGINE, NO_OVERVIEW, Answer, Json, Question, QuestionSet, Source
from bench.render.report.wording import counted, dollars
from bench.run.catalog import Catalog
from bench.run.llm import keyed_model
from bench.run.llm.chat import Model
from bench.run.localising import ask_localised
from bench.run.prompts import fill_prompt
from bench.run.providers.preset import Preset, Reply, Workspace, answer_text
from bench.run.reader import Reader
from bench.run.session import MODEL_TIMEOUT, PROMPT_CHARS, Service
from bench.run.transport.accounts import key_var, keys_in_environment, missing_vars, open_account
from bench.run.transport.calls import CachedCalls
from bench.run.transport.prices import price
from bench.run.transport.private import as_shown
from bench.run.trial.calling import Outcome, Trial, call_all
from bench.run.trial.copies import Redactor, save_copy
from bench.run.trial.diagnosis import diagnose
from bench.tasks import JudgeInput, JudgeReply
from bench.text.thinking import without_thinking
from bench.text.visible import printable

QUESTION = "What is the latest stable version of Python?"  # Its answer changes, so an engine has reason to search.
# What a reader is given to read, and a judge to grade.
SAMPLE_QUESTION = Question("When did the Marlow Point lighthouse open?", "1", references=("1887",))
SAMPLE_SET = QuestionSet("try", (SAMPLE_QUESTION,))
SAMPLE_ANSWER = Answer(
    set=SAMPLE_SET.name,
    question=SAMPLE_QUESTION.text,
    provider="",
    answer="In 1887.",
    sources=(Source("https://example.org/marlow", "Marlow Point", "The Marlow Point lighthouse opened in 1887."),),
)


def try_providers(
    names: str | Iterable[str], given: Configured, display: Display, corpus: AnyPath | None, timeout: float | None
) -> list[dict[str, Json]]:
    named = values.as_option("try", values.names, names)
    documents = None if corpus is None else values.as_option("corpus", values.one_path, corpus)
    seconds = None if timeout is None else values.as_option("timeout", values.positive, timeout)
    if names and not named:
        raise UserError("--try was given an empty name. Name a provider, or give it nothing for the default ones.")
    registry = load_registry(given.plugin)
    catalog = registry.catalog.configured(config.load_config(given.config)).with_named_models(named)
    chosen = [(_role(name, catalog), name) for name in dict.fromkeys(named)] or _defaults(registry.presets, catalog)
    with keeping_import_path():
        trials = [_trial(role, name, catalog, documents, seconds) for role, name in chosen]
        _require_keys(trials)
        display.say(_estimate([trial.service for trial in trials]))
        outcomes = call_all(trials, catalog.fees)
    redactor = Redactor([*keys_in_environment(), *(key for trial in trials for key in trial.account.secrets)])
    return [_result(outcome, redactor) for outcome in outcomes]


def _role(name: str, catalog: Catalog) -> str:
    """`openai:MODEL` could also be the engine with that model. Here it is the model, as it is for --reader."""
    vendor, colon, model = name.partition(":")
    if colon and vendor in catalog.chats and model.strip():
        return "judge" if model == config.DEFAULT_MODELS.get(vendor, {}).get("judge") else "reader"
    if name in catalog.presets:
        return "provider"
    if vendor in catalog.chats:
        raise UserError(f"'{name}' needs a model's name, as in {vendor}:MODEL.")
    if colon:
        with_models = (each for each, preset in catalog.presets.items() if "model" in preset.settings)
        raise unknown("vendor of models", vendor, {*catalog.chats, *with_models})
    raise unknown("provider", name, catalog.presets)


def _defaults(listed: Iterable[str], catalog: Catalog) -> list[tuple[str, str]]:
    """The cheapest of each vendor's listed presets, if its key is set, and then the reader and the judge."""

    def expense(preset: Preset) -> tuple[bool, float]:
        usd = price(preset.typical, catalog.fees)
        return preset.research, math.inf if usd is None else usd

    presets = [each for name in listed if (each := catalog.presets[name]).vendor.key_vars and not each.vendor.own]
    vendors = {preset.vendor.name: preset.vendor for preset in presets}
    chosen = []
    for name, vendor in vendors.items():
        if not (missing := missing_vars(vendor)):
            chosen.append(("provider", min((each for each in presets if each.vendor.name == name), key=expense).name))
        elif key_var(vendor) or config.getenv(vendor.auth.login_var):
            warn(f"{name} is not tried, as {' and '.join(missing)} is not set.")
    chosen += [(role, model) for role in ("reader", "judge") if (model := keyed_model(role))]
    if not chosen:
        keys = ", ".join(" with ".join(vendor.usual_vars) for vendor in vendors.values())
        advice = f"Set any of these in the environment or in .env: {keys}. Or name a provider, as in --try wikipedia."
        raise UserError(f"No vendor's key is set, so there is nothing to try.\n{textwrap.fill(advice, 80)}")
    return chosen


def _trial(role: str, name: str, catalog: Catalog, corpus: Path | None, timeout: float | None) -> Trial:
    if role != "provider" and (model := catalog.model(name, role)):
        vendor, ask = model.chat.vendor, _judge if role == "judge" else _read
        service = Service(role, name, vendor, timeout or MODEL_TIMEOUT, model.typical(PROMPT_CHARS), catalog.fees)
        return Trial(service, open_account(vendor), lambda calls: ask(model, calls), model=model.name)
    preset = catalog.presets[name]
    reader = keyed_model("reader") if preset.is_reader else None
    if preset.is_reader and not reader:
        raise UserError(f"{name} is the reader answering from memory, and no model's key is set. Try a VENDOR:MODEL.")
    preset = preset.ready(Workspace(config.cache_dir(), corpus, catalog.model(reader, "reader") if reader else None))
    return Trial(
        Service(role, name, preset.vendor, timeout or preset.timeout, preset.typical, catalog.fees),
        open_account(preset.vendor),
        lambda calls: _ask(preset, calls),
        model=reader or str(as_shown(preset.settings.get("model", ""))),
        searches=not preset.is_reader,
    )


def _ask(preset: Preset, calls: CachedCalls) -> Reply:
    reply = ask_localised(preset, preset.fitted(QUESTION), SAMPLE_SET, {ENGINE: bundled_prompt(ENGINE)}, calls)
    if not isinstance(reply, Reply):
        raise TypeError(f"the preset gave {type(reply).__name__}, not a Reply")
    if (preset.kind == "answer" or reply.answer) and NO_OVERVIEW not in reply.flags:
        return replace(reply, answer=answer_text(without_thinking(reply.answer)))
    return reply


def _read(model: Model, calls: CachedCalls) -> Reply:
    return Reply(answer=str(Reader(str(model), model, bundled_prompt("reader")).read(SAMPLE_ANSWER, 0, calls)))


def _judge(model: Model, calls: CachedCalls) -> Reply:
    def read(text: str) -> Reply:
        read_grade(JudgeReply(text))
        return Reply(answer=text)

    prompt = bundled_prompt(CORRECTNESS)
    shown = correctness.shown(prompt, JudgeInput(SAMPLE_SET, SAMPLE_QUESTION, SAMPLE_ANSWER))
    return model.ask(fill_prompt(prompt, shown), calls, read, correctness.GRADE)


def _require_keys(trials: Sequence[Trial]) -> None:
    lines = [
        f"Set {' and '.join(missing)} in the environment or in .env, for {trial.service.name}."
        for trial in trials
        if (missing := missing_vars(trial.service.vendor))
    ]
    if lines:
        raise UserError("\n".join(lines))


def _estimate(services: Sequence[Service]) -> str:
    unpriced = [service.name for service in services if service.each_usd is None]
    known = f"about {dollars(sum(service.each_usd or 0 for service in services))} at list prices"
    if len(unpriced) == len(services):
        cost = "an unknown price"
    else:
        cost = f"{known}, plus the unknown price of {', '.join(unpriced)}" if unpriced else known
    return textwrap.fill(f"Making {counted(len(services), 'real call')}, for {cost}.", 80, break_on_hyphens=False)


def _result(outcome: Outcome, redactor: Redactor) -> dict[str, Json]:
    service, reply, problem = outcome.trial.service, outcome.reply, diagnose(outcome)
    said = outcome.fault.message.removesuffix("; resume to collect it") if outcome.fault else ""
    message, saved = printable(redactor.secrets.scrub_message(said)), None
    if problem and problem.needs_copy and outcome.raw:
        try:
            saved = str(save_copy(outcome, outcome.raw, problem.cause, redactor))
        except OSError as error:  # The calls are paid for, so their results are still shown.
            warn(f"Cannot save the reply of {service.name} ({error}). Try it from a folder that you can write to.")
    sources = reply.sources if reply and outcome.trial.searches else None
    return {
        "name": service.name,
        "role": service.role,
        "ok": not (problem and problem.fails),
        "sources": None if sources is None else len(sources),
        "source_chars": None if sources is None else sum(len(source.text.strip()) for source in sources),
        "answer_chars": len(reply.answer) if reply and reply.answer else None,
        "citations": sum(source.cited for source in sources)
        if sources is not None and reply and reply.answer
        else None,
        "latency_ms": outcome.latency_ms,
        "cost_usd": outcome.cost_usd,
        "problem": problem and {"kind": problem.kind, "cause": problem.cause, "fix": problem.fix, "message": message},
        "saved": saved,
    }
