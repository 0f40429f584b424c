"""Every provider. A vendor is one module, and one entry here."""

from bench.run.providers import local, tavily
from bench.run.providers.preset import Preset

PRESETS: dict[str, Preset] = {preset.name: preset for module in (tavily, local) for preset in module.PRESETS}
