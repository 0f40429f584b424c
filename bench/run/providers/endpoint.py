"""Any HTTP endpoint as a provider."""

import json
import re
from collections.abc import Mapping
from functools import partial
from urllib.parse import parse_qsl, quote, urlsplit

from bench.files.yamltext import Document
from bench.records import Json, digest
from bench.run.providers.plain import plain_reply
from bench.run.providers.preset import Preset, Reply, Settings
from bench.run.transport.accounts import VARIABLE, is_web_address
from bench.run.transport.exchange import Bill, Calls, Raw, Request, Vendor
from bench.run.transport.faults import BadReply
from bench.run.transport.wire import as_parameter

QUESTION = "{question}"
SECRET_NAME = re.compile(r"authorization|secret|password|cookie|(key|token)$", re.IGNORECASE)


def endpoint_preset(name: str, config: Document, bill: Bill) -> Preset:
    entry = config.value["providers"][name]
    _check(name, config)
    headers, params = (
        {key: as_parameter(value) for key, value in entry.get(part, {}).items()} for part in ("headers", "params")
    )
    secret = {key: value for key, value in params.items() if VARIABLE.search(value)}
    vendor = Vendor(name, entry["url"], own=True, env_headers=headers, env_params=secret)
    settings = {"method": entry.get("method", "POST" if "body" in entry else "GET")}
    settings |= {part: entry[part] for part in ("url", "body", "answer", "sources") if part in entry}
    settings |= {"params": {key: value for key, value in params.items() if key not in secret}} if params else {}
    if plain := {key.lower(): value for key, value in headers.items() if not VARIABLE.search(value)}:
        # Enough to notice a change. Settings are published, and a header may hold a secret under any name.
        settings["headers"] = f"{', '.join(sorted(plain))} (hash {digest(plain)[:6]})"
    return Preset(name, vendor, "answer" if "answer" in entry else "search", partial(ask, bill=bill), settings, bill)


def ask(question: str, settings: Settings, calls: Calls, bill: Bill) -> Reply:
    url = settings["url"].replace(QUESTION, quote(question, safe="", errors="replace"))
    body, params = _filled(settings.get("body"), question), _filled(settings.get("params", {}), question)
    return calls.send(Request(settings["method"], url, body, params, bill=bill), partial(parse, settings))


def parse(settings: Settings, raw: Raw) -> Reply:
    import jmespath

    found = {part: jmespath.search(settings[part], raw.json) for part in ("answer", "sources") if part in settings}
    if "answer" in found and found["answer"] is None:
        raise BadReply(f"the reply has nothing at '{settings['answer']}': {raw.text[:200]!r}")
    return plain_reply(raw.json, found.get("answer"), found.get("sources"), answers="answer" in found)


def _filled(template: Json, question: str) -> Json:
    if isinstance(template, Mapping):
        return {key: _filled(value, question) for key, value in template.items()}
    if isinstance(template, list):
        return [_filled(value, question) for value in template]
    return template.replace(QUESTION, question) if isinstance(template, str) else template


def _check(name: str, config: Document) -> None:
    import jmespath.exceptions

    entry, place = config.value["providers"][name], ("providers", name)
    url = entry["url"]
    if not is_web_address(url) or re.search("[@{]", urlsplit(url).netloc):
        raise config.error((*place, "url"), "give an http or https address, with no password in it.")
    if not entry.keys() & {"answer", "sources"}:
        raise config.error(place, "say where the reply has its 'answer', its 'sources', or both.")
    if QUESTION not in json.dumps([url, entry.get("body"), entry.get("params")]):
        raise config.error(place, f'the question is sent nowhere. Put "{QUESTION}" in the url, params or body.')
    for part in (part for part in ("url", "body") if VARIABLE.search(json.dumps(entry.get(part)))):
        raise config.error((*place, part), "a ${VARIABLE} is filled only in 'headers' and 'params'. Move it there.")
    sent = {**dict(parse_qsl(urlsplit(url).query)), **entry.get("params", {}), **entry.get("headers", {})}
    for key in (
        key for key, value in sent.items() if SECRET_NAME.search(key) and not VARIABLE.search(as_parameter(value))
    ):
        raise config.error(place, f"'{key}' looks like a secret. Put it in .env, and write ${{ITS_NAME}} here.")
    for part in ("answer", "sources"):
        try:
            jmespath.compile(entry.get(part, "@"))
        except jmespath.exceptions.JMESPathError:
            raise config.error((*place, part), "this is not JMESPath. See jmespath.org for examples.") from None
