"""A Python function as a provider: from the question to a dict with `answer`, `sources` or both."""

import hashlib
import importlib
import inspect
import json
import sys
import threading
import uuid
from collections.abc import Callable, Coroutine
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from bench.errors import UserError, unknown
from bench.files.yamltext import YamlFile
from bench.records import Json
from bench.run.providers.preset import Preset, Reply, Settings, Workspace, plain_reply, unprepared
from bench.run.transport.accounts import keys_in_environment
from bench.run.transport.exchange import Bill, Calls, Vendor
from bench.run.transport.faults import BadReply, Fault, Kind
from bench.text.secrets import Secrets

if TYPE_CHECKING:
    from asyncio import AbstractEventLoop

_STARTING = threading.Lock()


def function_preset(name: str, function: Callable[[str], Json], version: str | None, bill: Bill) -> Preset:
    """For a function that is passed as an object. Without a version, nothing tells that it is unchanged."""
    settings = {"python": name} | ({"version": version} if version else {})
    identity = version or uuid.uuid4().hex

    def prepare(preset: Preset, _: Workspace) -> Preset:
        return _calling(preset, function, identity, bill)

    vendor = Vendor(name, own=True, reads_environment=True, generation=0)
    return Preset(name, vendor, "", unprepared, settings, bill, 300, prepare=prepare)


def configured_function(name: str, config: YamlFile, bill: Bill) -> Preset:
    target = config.value["providers"][name]["python"]

    def prepare(preset: Preset, _: Workspace) -> Preset:
        """The user's code is imported only when its provider is asked for."""
        sys.path.insert(0, str(config.path.resolve().parent))  # Until the command ends, as it may import more later.
        module_name, _colon, function_name = target.partition(":")
        try:
            module = importlib.import_module(module_name)
            function = getattr(module, function_name)
            # In the cache key, so that editing the module asks afresh.
            version = hashlib.sha256(Path(module.__file__ or "").read_bytes()).hexdigest()
        except (Exception, SystemExit) as error:
            cause = Secrets(keys_in_environment()).scrub_message(_said(error))
            raise config.error(("providers", name, "python"), f"cannot load {target} ({cause}).") from None
        return _calling(preset, function, version, bill)

    vendor = Vendor(name, own=True, reads_environment=True)
    return Preset(name, vendor, "", unprepared, {"python": target}, bill, 300, prepare=prepare)


def _calling(preset: Preset, function: Callable[..., Json], version: str, bill: Bill) -> Preset:
    arguments = _keywords(function, preset.vendor.name, preset.settings["arguments"]) if preset.variant else {}
    return replace(preset, ask=partial(ask, function=function, arguments=arguments, version=version, bill=bill))


def _keywords(function: Callable[..., Json], name: str, arguments: Settings) -> Settings:
    """Check a sweep's arguments. Those that equal their defaults are dropped, so that a plain run's replies serve."""
    try:
        signature = inspect.signature(function)
    except ValueError:
        raise UserError(f"--sweep cannot tell which arguments {name} takes. Wrap it in a Python function.") from None
    after_question = list(signature.parameters.values())[1:]
    defaults = {
        each.name: each.default
        for each in after_question
        if each.kind in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY)
    }
    if not any(each.kind == each.VAR_KEYWORD for each in after_question):
        for keyword in (keyword for keyword in arguments if keyword not in defaults):
            raise UserError(f"--sweep {name}.{keyword}: {unknown('keyword argument', keyword, defaults)}")
    try:
        signature.bind("", **arguments)
    except TypeError as error:
        raise UserError(f"--sweep cannot call {name} with the question and {', '.join(arguments)}: {error}.") from None
    return {key: value for key, value in arguments.items() if repr(value) != repr(defaults.get(key, ...))}


def ask(
    question: str,
    settings: Settings,
    calls: Calls,
    function: Callable[..., Json],
    arguments: Settings,
    version: str,
    bill: Bill,
) -> Reply:
    def work() -> Json:
        try:
            result = function(question, **arguments)
            if inspect.iscoroutine(result):
                result = _awaited(result)
        except (Exception, SystemExit) as error:
            raise Fault(Kind.EXCEPTION, _said(error)) from None
        try:
            return json.loads(json.dumps(result))
        except (TypeError, ValueError):
            raise BadReply("the function must return plain data") from None

    identity = [settings["python"], version, question, *([arguments] if arguments else [])]
    reply: Reply = calls.compute(identity, work, bill, parse)
    return reply


def parse(result: Json) -> Reply:
    if not isinstance(result, dict) or not result.keys() & {"answer", "sources"}:
        raise BadReply("the function must return a dict with 'answer', 'sources' or both")
    answers = result.get("answer") is not None or result.get("sources") is None
    return plain_reply(result, result.get("answer"), result.get("sources"), answers=answers)


def _said(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}"


def _awaited(coroutine: Coroutine[Any, Any, Json]) -> Json:
    """On one loop for all calls, since an async client cannot be shared between loops."""
    import asyncio

    with _STARTING:
        loop = _event_loop()
    return asyncio.run_coroutine_threadsafe(coroutine, loop).result()


@cache
def _event_loop() -> "AbstractEventLoop":
    import asyncio

    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, daemon=True).start()
    return loop
