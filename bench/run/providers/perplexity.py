from bench.run.providers.preset import Preset

PRESETS: tuple[Preset, ...] = ()
