"""A tool of an MCP server as a provider. The server is a command, or is at an address."""

import hashlib
import importlib.util
import json
import os
import re
import shlex
from dataclasses import replace
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Literal
from urllib.parse import parse_qsl, urlsplit

from bench.files.yamltext import YamlFile
from bench.run.providers import endpoint
from bench.run.providers.mcp_result import parse, tool_fault
from bench.run.providers.preset import Preset, Reply, Settings, Workspace, unprepared
from bench.run.transport.accounts import is_web_address
from bench.run.transport.exchange import Bill, Calls, Vendor
from bench.run.transport.mcp_call import MCP, ToolCall, missing_extra
from bench.run.transport.private import as_sent, as_shown, private_settings
from bench.run.transport.wire import as_parameter
from bench.text.secrets import literal_keys

SCRIPTS = (".py", ".js", ".mjs", ".cjs", ".ts", ".sh", ".rb")
FILE_NAME = re.compile(r"^(~|\.*)/|^[\w/-]+\.[a-z]{2,4}$")  # What follows --credentials may only say where they are.
ASSIGNMENT = re.compile(r"([\w-]+)(?:=|:(?!//) ?)([^&]+)")  # As in --key=x, ?key=x and "Authorization: x".


def sent_to_server(name: str, config: YamlFile) -> Settings:
    """The parts of an entry that reach the server, with `mcp` turned into a `url` and `params`, or a `command`."""
    entry, place = config.value["providers"][name], ("providers", name)
    parts = {part: entry.get(part, {}) for part in ("arguments", "env", "headers", "params")}
    server = entry["mcp"]
    if isinstance(server, list) or not re.match(r"\w+://", server):
        for part in entry.keys() & {"headers", "params"}:
            raise config.error((*place, part), f"'{part}' is for a server at an address. A command takes 'env'.")
        return {**private_settings(parts, name), "command": _command(name, config)}
    if "env" in entry:
        raise config.error((*place, "env"), "'env' is for a command. A server at an address takes 'headers'.")
    if not is_web_address(server) or re.search("[@{]", urlsplit(server).netloc):
        raise config.error((*place, "mcp"), "give an http or https address, with no password or variable in its host.")
    url, _, query = server.partition("?")
    parts["params"] = dict(parse_qsl(query, keep_blank_values=True)) | parts["params"]
    endpoint.refuse_secrets(name, config, parts["params"] | parts["headers"])
    sent: Settings = private_settings({**parts, "url": url}, name)
    return sent


def mcp_preset(name: str, config: YamlFile, sent: Settings, bill: Bill) -> Preset:
    entry = config.value["providers"][name]
    if endpoint.QUESTION not in json.dumps(entry["arguments"]):
        advice = f'the question is sent nowhere. Put "{endpoint.QUESTION}", in quotes, in the arguments.'
        raise config.error(("providers", name, "arguments"), advice)
    endpoint.check_paths(name, config)
    headers, params, env = (endpoint.as_texts(sent[part]) for part in ("headers", "params", "env"))
    url, command, folder = sent.get("url", ""), sent.get("command", []), config.path.resolve().parent
    settings = {"mcp": url or command, "arguments": sent["arguments"]}
    settings |= {part: entry[part] for part in ("tool", "answer", "sources") if part in entry}
    settings |= endpoint.published(params, headers=headers, env=env)

    def prepare(preset: Preset, _: Workspace) -> Preset:
        if importlib.util.find_spec("mcp") is None:
            raise missing_extra(name)
        server = {"command": command, "env": env, "scripts": _script_hashes(command, folder)} if command else {}
        template = ToolCall("tools/call", url, server, params, headers, bill, folder=folder)
        return replace(preset, ask=partial(ask, template))

    vendor = Vendor(name, as_shown(url), classify=tool_fault, own=True, sdk=MCP)
    kind: Literal["answer", "search"] = "answer" if "answer" in entry else "search"
    return Preset(name, vendor, kind, unprepared, settings, bill, prepare=prepare)


def ask(template: ToolCall, question: str, settings: Settings, calls: Calls) -> Reply:
    sendable = question.encode(errors="replace").decode()  # The package cannot send a lone surrogate.
    body = template.body | {"tool": settings["tool"], "arguments": endpoint.filled(settings["arguments"], sendable)}
    return calls.send(replace(template, body=body), partial(parse, settings))


def _command(name: str, config: YamlFile) -> list[str]:
    """The words of the command. It is split before its variables are filled, so that a value stays one word."""
    given, place = config.value["providers"][name]["mcp"], ("providers", name, "mcp")
    try:
        words = list(map(as_parameter, given)) if isinstance(given, list) else _split(given)
    except ValueError:
        raise config.error(place, "a quote is not closed. Close it, or give the command as a list of words.") from None
    if not words or not words[0]:
        raise config.error(place, "give a command, or an http or https address.")
    command = []
    for before, word in pairwise(["", *words]):
        option = before if before.startswith("-") and "=" not in before and not word.startswith("-") else ""
        named = [(option, word), *ASSIGNMENT.findall(word)]
        if any(literal_keys(label, value) for label, value in named if not FILE_NAME.search(value)):
            raise config.error(place, "the command holds a key. Put it in .env, and write ${ITS_NAME} here.")
        label = next((label for label, value in reversed(named) if "${" in value), "")
        command.append(private_settings({label: word}, name)[label])
    return command


def _split(command: str) -> list[str]:
    return shlex.split(command.replace("\\", "\\\\") if os.name == "nt" else command)


def _script_hashes(command: list[str], folder: Path) -> list[str]:
    """These go in the cache key, so that an edited server is asked afresh, and two called server.py stay apart."""
    paths = (folder / word for word in as_sent(command) if word.endswith(SCRIPTS))
    return [hashlib.sha256(path.read_bytes()).hexdigest() for path in paths if path.is_file()]
