"""Any HTTP endpoint as a provider."""

import json
import re
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Literal
from urllib.parse import parse_qsl, quote, urlsplit

from bench.files.yamltext import YamlFile
from bench.records import Json, digest
from bench.run.providers.preset import Preset, Reply, Settings, plain_reply
from bench.run.transport.accounts import is_web_address
from bench.run.transport.exchange import Bill, Calls, Raw, Request, Vendor
from bench.run.transport.faults import BadReply
from bench.run.transport.private import Private, as_sent, as_shown
from bench.run.transport.wire import as_parameter
from bench.text.secrets import VARIABLE, map_leaves

QUESTION = "{question}"
SECRET_NAME = re.compile(r"authorization|secret|password|cookie|(key|token)$", re.IGNORECASE)


def endpoint_preset(name: str, config: YamlFile, sent: Settings, bill: Bill) -> Preset:
    entry = config.value["providers"][name]
    _check(name, config)
    headers, params = (as_texts(sent.get(part, {})) for part in ("headers", "params"))
    settings = {"method": entry.get("method", "POST" if "body" in entry else "GET")}
    settings |= {part: sent.get(part, entry[part]) for part in ("url", "body", "answer", "sources") if part in entry}
    settings |= published(params, headers=headers)
    template = Request(settings["method"], sent["url"], sent.get("body"), params, headers, bill)
    kind: Literal["answer", "search"] = "answer" if "answer" in entry else "search"
    return Preset(name, Vendor(name, entry["url"], own=True), kind, partial(ask, template), settings, bill)


def ask(template: Request, question: str, settings: Settings, calls: Calls) -> Reply:
    url = filled(template.path, quote(question, safe="", errors="replace"))
    request = replace(
        template, path=url, body=filled(template.body, question), params=filled(template.params, question)
    )
    return calls.send(request, partial(parse, settings))


def parse(settings: Settings, raw: Raw) -> Reply:
    import jmespath

    found = {part: jmespath.search(settings[part], raw.json) for part in ("answer", "sources") if part in settings}
    if "answer" in found and found["answer"] is None:
        raise BadReply(f"the reply has nothing at '{settings['answer']}': {raw.text[:200]!r}")
    return plain_reply(raw.json, found.get("answer"), found.get("sources"), answers="answer" in found)


def filled(template: Json, question: str) -> Json:
    def with_question(text: str) -> str:
        return text.replace(QUESTION, question)

    def fill(name: str, value: Json) -> Json:
        if isinstance(value, Private):
            return value.changed(with_question)
        return with_question(value) if isinstance(value, str) else value

    return map_leaves(template, fill)


def as_texts(values: Settings) -> dict[str, str]:
    return {key: as_parameter(value) for key, value in values.items()}


def published(params: Mapping[str, str], **hashed: Mapping[str, str]) -> dict[str, Json]:
    """The settings to store. Of a part that may hold a secret under any name, only enough to notice a change."""
    settings: dict[str, Json] = {"params": _without_variables(params)} if params else {}
    for part, values in hashed.items():
        if plain := {key.lower(): as_sent(value) for key, value in _without_variables(values).items()}:
            settings[part] = f"{', '.join(sorted(plain))} (hash {digest(plain)[:6]})"
    return settings


def _without_variables(values: Mapping[str, str]) -> dict[str, str]:
    return {key: value for key, value in values.items() if not VARIABLE.search(as_shown(value))}


def _check(name: str, config: YamlFile) -> None:
    entry, place = config.value["providers"][name], ("providers", name)
    url = entry["url"]
    if not is_web_address(url) or re.search("[@{]", urlsplit(url).netloc):
        raise config.error((*place, "url"), "give an http or https address, with no password in it.")
    if not entry.keys() & {"answer", "sources"}:
        raise config.error(place, "say where the reply has its 'answer', its 'sources', or both.")
    if QUESTION not in json.dumps([url, entry.get("body"), entry.get("params")]):
        raise config.error(place, f'the question is sent nowhere. Put "{QUESTION}" in the url, params or body.')
    if VARIABLE.search(url):
        raise config.error((*place, "url"), "a ${VARIABLE} is filled only in 'headers', 'params' and 'body'. Move it.")
    sent = {**dict(parse_qsl(urlsplit(url).query)), **entry.get("params", {}), **entry.get("headers", {})}
    refuse_secrets(name, config, sent)
    check_paths(name, config)


def refuse_secrets(name: str, config: YamlFile, headers_and_params: Settings) -> None:
    for key, value in headers_and_params.items():
        if SECRET_NAME.search(key) and not VARIABLE.search(as_parameter(value)):
            advice = f"'{key}' looks like a secret. Put it in .env, and write ${{ITS_NAME}} here."
            raise config.error(("providers", name), advice)


def check_paths(name: str, config: YamlFile) -> None:
    import jmespath.exceptions

    entry, place = config.value["providers"][name], ("providers", name)
    for part in ("answer", "sources"):
        try:
            jmespath.compile(entry.get(part, "@"))
        except jmespath.exceptions.JMESPathError:
            raise config.error((*place, part), "this is not JMESPath. See jmespath.org for examples.") from None
