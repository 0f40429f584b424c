"""Which providers a set goes to."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from bench.errors import UserError, unknown, warn
from bench.run.providers.preset import Preset, Workspace
from bench.run.transport.accounts import missing_vars


@dataclass(frozen=True)
class Defaults:
    """What a set gets where the user does not say."""

    job: str = ""  # It goes to the presets that are defaults for this job; with none, to every search.
    or_any_search: bool = False  # Where none of those has its key.
    repeats: int = 1


def choose_providers(
    named: Sequence[str], defaults: Defaults, presets: Mapping[str, Preset], workspace: Workspace, planning: bool
) -> tuple[str, ...]:
    """Those that are named, with `all` spelled out; or else the default ones that are within reach.

    A swept provider gives way to its variants.
    """
    in_reach = [preset for preset in presets.values() if _within_reach(preset, workspace) and not preset.variant]
    if named:
        names = [each for name in named for each in (_oldest(in_reach) if name == "all" else [name])]
    else:
        usual = [preset for preset in presets.values() if _is_usual(preset, defaults)]
        names = _oldest([preset for preset in usual if preset in in_reach])
        if not names and defaults.or_any_search:
            names = _oldest([preset for preset in in_reach if preset.kind == "search"])
        if planning and not names:
            names = _oldest([preset for preset in usual if preset.vendor.key_vars])
        elif defaults.job and (skipped := [name for name in _oldest(usual) if name not in names]):
            warn(f"Skipped, for want of a key: {', '.join(skipped)}.")
    names = [each for name in names for each in variants_of(name, presets) or [name]]
    for name in (name for name in names if name not in presets):
        raise unknown("provider", name, presets)
    if not names:
        raise UserError(
            "No provider has its key set. Put one in .env (`askbench providers` lists them), "
            "or search your own files with --corpus PATH."
        )
    return tuple(dict.fromkeys(names))


def variants_of(base: str, presets: Mapping[str, Preset]) -> list[str]:
    return [name for name, preset in presets.items() if preset.variant and preset.variant.base == base]


def with_models(presets: Mapping[str, Preset], models: Mapping[str, str], asked: Collection[str]) -> dict[str, Preset]:
    changed = dict(presets)
    for name, model in models.items():
        if name in presets and "model" not in presets[name].settings:
            raise UserError(f"{name} has no model to change. For the model that reads its results, give --reader.")
        if name not in presets:
            raise unknown("provider for --model", name, (each for each in presets if "model" in presets[each].settings))
        if not model:
            raise UserError(f"--model {name}= needs a model's name after the '='.")
        if name not in asked:
            warn(f"--model {name}={model} does nothing, as {name} is not asked.")
        changed[name] = presets[name].with_settings({**presets[name].settings, "model": model})
    return changed


def _is_usual(preset: Preset, defaults: Defaults) -> bool:
    return defaults.job in preset.default_for if defaults.job else preset.kind == "search" and not preset.vendor.own


def _oldest(presets: Sequence[Preset]) -> list[str]:
    """A vendor that was added later must not make an existing command spend more."""
    generation = min((preset.vendor.generation for preset in presets), default=0)
    return [preset.name for preset in presets if preset.vendor.generation == generation]


def _within_reach(preset: Preset, workspace: Workspace) -> bool:
    """Other people's keyless servers are asked only by name."""
    vendor = preset.vendor
    if vendor.name == "local":
        return workspace.corpus is not None
    return bool(vendor.key_vars or vendor.own) and not missing_vars(vendor)
