"""Which providers a set goes to."""

from collections.abc import Mapping

from bench.errors import UserError, unknown
from bench.records import SetPlan
from bench.run.providers.preset import Preset, Workspace
from bench.run.transport.accounts import key_var


def choose_providers(plan: SetPlan, presets: Mapping[str, Preset], workspace: Workspace) -> tuple[str, ...]:
    """Those that the plan names, with `all` spelled out; or else the default ones that are within reach."""
    in_reach = [name for name, preset in presets.items() if _within_reach(preset, workspace)]
    if plan.providers:
        names = [each for name in plan.providers for each in (in_reach if name == "all" else [name])]
    else:
        names = [name for name in in_reach if presets[name].kind == "search"]
    for name in (name for name in names if name not in presets):
        raise unknown("provider", name, presets)
    if not names:
        raise UserError(
            "No provider has its key set. Put one in .env (such as TAVILY_API_KEY), "
            "or search your own files with --corpus PATH."
        )
    return tuple(dict.fromkeys(names))


def _within_reach(preset: Preset, workspace: Workspace) -> bool:
    return workspace.corpus is not None if preset.vendor.name == "local" else key_var(preset.vendor) is not None
