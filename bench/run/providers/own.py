"""The providers that askbench.yaml defines."""

import json
from dataclasses import replace

from bench.errors import unknown
from bench.files.yamltext import Document
from bench.run.providers import PRESETS
from bench.run.providers.endpoint import endpoint_preset
from bench.run.providers.function import function_preset
from bench.run.providers.preset import Preset, overlaid
from bench.run.transport.exchange import UNKNOWN, Bill


def own_preset(name: str, config: Document) -> Preset:
    entry = config.value["providers"][name]
    bill = Bill(usd=entry["price"]) if "price" in entry else UNKNOWN
    if "like" in entry:
        preset = _variant(name, config)
    else:
        preset = (function_preset if "python" in entry else endpoint_preset)(name, config, bill)
    return replace(preset, timeout=entry.get("timeout", preset.timeout))


def _variant(name: str, config: Document) -> Preset:
    entry = config.value["providers"][name]
    if entry["like"] not in PRESETS:
        raise config.error(("providers", name, "like"), str(unknown("preset", entry["like"], PRESETS)))
    model, changes = PRESETS[entry["like"]], entry.get("settings") or {}
    changed = ", ".join(f"{setting} {json.dumps(value, ensure_ascii=False)}" for setting, value in changes.items())
    note = f"This is {model.name}{' with ' * bool(changed)}{changed}. {model.note}".strip()
    return replace(model.with_settings(overlaid(model.settings, changes)), name=name, note=note)
