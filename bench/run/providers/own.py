"""The providers that askbench.yaml defines."""

import json
from collections.abc import Mapping
from dataclasses import replace

from bench.errors import unknown, warn
from bench.files.yamltext import YamlFile
from bench.records import Json, digest
from bench.run.providers.endpoint import endpoint_preset
from bench.run.providers.function import configured_function
from bench.run.providers.mcp_tool import mcp_preset, sent_to_server
from bench.run.providers.parameters import doubts
from bench.run.providers.preset import Preset, Settings, overlaid
from bench.run.transport.exchange import UNKNOWN, Bill, Vendor
from bench.run.transport.private import Private, as_shown, private_settings
from bench.text.secrets import VARIABLE, leaves

SENT = ("url", "headers", "params", "body", "settings")  # The parts of an entry that go to the provider.


def own_preset(name: str, config: YamlFile, presets: Mapping[str, Preset]) -> Preset:
    entry = config.value["providers"][name]
    parts = {part: entry[part] for part in SENT if part in entry}
    sent = sent_to_server(name, config) if "mcp" in entry else private_settings(parts, name)
    bill = Bill(usd=entry["price"]) if "price" in entry else UNKNOWN
    if "like" in entry:
        preset = _variant(name, config, presets, sent.get("settings") or {})
    elif "python" in entry:
        preset = configured_function(name, config, bill)
    elif "mcp" in entry:
        preset = mcp_preset(name, config, sent, bill)
    else:
        preset = endpoint_preset(name, config, sent, bill)
    if any(isinstance(value, Private) and value.literal for _, value in leaves(sent)):
        advice = "holds a key. It is hidden in all that askbench writes; put it in .env, and write ${ITS_NAME} here."
        warn(str(config.error(("providers", name), f"'{name}' {advice}")))
    vendor = replace(_with_private(preset.vendor, sent), generation=0)  # The user has chosen it, so it is no newcomer.
    return replace(preset, vendor=vendor, default_for=(), timeout=entry.get("timeout", preset.timeout))


def _variant(name: str, config: YamlFile, presets: Mapping[str, Preset], changes: Settings) -> Preset:
    like = config.value["providers"][name]["like"]
    if like not in presets:
        raise config.error(("providers", name, "like"), str(unknown("preset", like, presets)))
    model = presets[like]
    for path, doubt in doubts(model, presets.values(), changes):
        warn(str(config.error(("providers", name, "settings", *path), doubt)))
    changed = ", ".join(f"{key} {json.dumps(value, ensure_ascii=False)}" for key, value in as_shown(changes).items())
    note = f"This is {like} with {changed}." if changed else f"This is {like}."
    settings = overlaid(model.settings, changes)
    return replace(model.with_settings(settings), name=name, note=f"{note} {model.note}".strip())


def _with_private(vendor: Vendor, sent: Json) -> Vendor:
    texts = [value for _, value in leaves(sent) if isinstance(value, Private)]
    return replace(
        vendor,
        variables=tuple(dict.fromkeys(name for text in texts for name in VARIABLE.findall(text.shown))),
        variable_hashes={name: digest(value)[:6] for text in texts for name, value in text.ordinary.items()},
        secrets=tuple(secret for text in texts for secret in text.secrets),
    )
