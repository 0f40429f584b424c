"""Doubts about the settings that a user lays over a preset. Vendors pass over what they do not know, silently."""

from collections.abc import Iterable, Iterator, Mapping
from difflib import get_close_matches

from bench.records import Json
from bench.run.providers.preset import Preset, Settings, overlaid
from bench.run.transport.private import Private

Place = tuple[str, ...]


def doubts(preset: Preset, presets: Iterable[Preset], changes: Settings) -> Iterator[tuple[Place, str]]:
    """Each with the path of its setting. None is an error, as a vendor may have added to what it takes."""
    usual: Settings = {}
    for other in (*(each for each in presets if each.vendor == preset.vendor), preset):
        usual = overlaid(usual, other.settings)
    return _doubts(preset, changes, usual, preset.vendor.parameters, ())


def _doubts(
    preset: Preset, changes: Settings, usual: Settings, parameters: str | None, parent: Place
) -> Iterator[tuple[Place, str]]:
    listed = (parameters or "").split()
    for name, value in changes.items():
        place = (*parent, name)
        if name not in usual and name not in listed:
            nearest = get_close_matches(str(name), [*usual, *listed], n=1, cutoff=0.6 if listed else 0.85)
            if nearest or parameters is not None:
                guess = f" Did you mean '{nearest[0]}'?" if nearest else ""
                yield place, f"{preset.name} has no setting '{name}' that we know of, so it may do nothing.{guess}"
        elif isinstance(value, Mapping) and isinstance(usual.get(name), Mapping):
            yield from _doubts(preset, value, usual[name], None, place)
        elif name in usual and not _is_like(value, usual[name]):
            advice = " To compare values, define a provider for each." if isinstance(value, list) else ""
            yield place, f"'{name}' is {_kind(usual[name])} in {preset.name}, and here it is {_kind(value)}.{advice}"


def _is_like(value: Json, usual: Json) -> bool:
    if value is None or isinstance(value, Private) or _kind(value) == _kind(usual):
        return True
    # Many switches take a mode or a group of settings as well.
    return not isinstance(value, list) and (
        isinstance(usual, bool) or (isinstance(value, bool) and isinstance(usual, Mapping))
    )


def _kind(value: Json) -> str:
    if isinstance(value, Mapping):
        return "a group of settings"
    if isinstance(value, list):
        return "a list"
    # Vendors that take a query string have theirs as text.
    is_number = type(value) in (int, float) or str(value).replace(".", "", 1).isdigit()
    return "one number" if is_number else "one word or text"
