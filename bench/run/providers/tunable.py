"""Finding a provider's setting by the name that a user gives it, and making the provider with other values."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from bench.errors import UserError, unknown
from bench.files.yamltext import YamlFile
from bench.records import Json
from bench.run.providers.endpoint import QUESTION
from bench.run.providers.own import own_preset
from bench.run.providers.parameters import Place, doubts
from bench.run.providers.preset import Preset, Settings, overlaid
from bench.run.transport.wire import as_parameter

PARTS = ("settings", "body", "params", "arguments")  # Those of an entry in askbench.yaml that hold settings.


@dataclass(frozen=True)
class Tunable:
    """A provider whose settings can be varied. A place begins with one of PARTS."""

    preset: Preset
    config: YamlFile
    built_in: Mapping[str, Preset]  # What `like:` can name.
    entry: Settings  # Its own in askbench.yaml, or empty.

    @property
    def is_function(self) -> bool:
        return self.preset.vendor.own and "python" in self.preset.settings

    @property
    def is_preset(self) -> bool:
        return not self.is_function and (not self.entry or "like" in self.entry)

    @property
    def tree(self) -> Settings:
        if self.is_preset:
            return {"settings": self.preset.settings}
        return {part: self.entry[part] for part in PARTS if part in self.entry}

    def place(self, name: str) -> Place:
        """Find a setting by its dotted path, or by as much of the path's end as tells it from the others."""
        if self.is_function:
            return "arguments", name  # It is checked once the function is loaded.
        found = self._matches(name)
        if found[1:]:
            paths = " or ".join(".".join(each) for each in found)
            raise UserError(f"'{name}' is in several places in {self.preset.name}. Give {paths}.")
        if found:
            if QUESTION in str(dict(_walk(self.tree))[found[0]]):
                raise UserError(f"'{name}' carries the question to {self.preset.name}, so it cannot be varied.")
            return found[0]
        if not self.is_preset:
            names = {".".join(place[1:]) for place, _ in _walk(self.tree) if place[1:]}
            error = unknown("setting", name, names)
            raise UserError(f"{error} To sweep a new one, first add it to the entry in {self.config.path}.")
        place = ("settings", *name.split("."))
        for parent, value in _walk(self.tree):
            if place[: len(parent)] == parent and not isinstance(value, Mapping) and not self._goes_on(place, parent):
                raise UserError(f"{self.preset.name} has no setting '{name}': nothing of that name is in {parent[-1]}.")
        self.check(place, None)
        return place

    def label(self, place: Place) -> str:
        """Give a setting one name, however it was typed: the shortest that finds it."""
        ends = (".".join(place[start:]) for start in reversed(range(len(place))) if not place[start].isdigit())
        return next((end for end in ends if self._matches(end) == [place]), ".".join(place[1:]))

    def check(self, place: Place, value: Json) -> None:
        """Refuse what a `like:` entry is only warned of, since a vendor that ignores it would be paid many times."""
        if not self.is_preset:
            return
        changes = _put({}, self.tree, place, value)["settings"]
        for _, doubt in doubts(self.preset, self.built_in.values(), changes):
            raise UserError(f"{doubt} If you mean it, first give it under `settings:` of a `like:` provider.")

    def varied(self, values: Mapping[Place, Json]) -> Preset:
        """The vendor keeps its name, which is in cache keys, so that an equal request replays the plain provider's."""
        preset, changes = self.preset, dict(self.entry) if "like" in self.entry else {}
        for place, value in values.items():
            changes = _put(changes, self.tree, place, value)
        if self.is_function:
            return replace(preset, settings={**preset.settings, **changes})
        if not self.entry:
            return preset.with_settings(overlaid(preset.settings, changes["settings"])).repriced()
        entry = changes if "like" in self.entry else overlaid(self.entry, changes)
        config = replace(self.config, value={**self.config.value, "providers": {preset.name: entry}})
        made = own_preset(preset.name, config, self.built_in)
        note = self.built_in[entry["like"]].note if "like" in entry else made.note
        return replace(made, note=note, vendor=replace(made.vendor, shadows=preset.vendor.shadows)).repriced()

    def _matches(self, name: str) -> list[Place]:
        paths = {place: ".".join(place) for place, _ in _walk(self.tree) if place[1:]}
        exact = [place for place, path in paths.items() if name in (path, path.partition(".")[2])]
        return exact or [place for place, path in paths.items() if path.endswith(f".{name}")]

    def _goes_on(self, place: Place, parent: Place) -> bool:
        """Whether a new setting goes through an item that this list has."""
        return place[: len(parent) + 1] in dict(_walk(self.tree))


def _walk(tree: Json, parent: Place = ()) -> Iterator[tuple[Place, Json]]:
    items = tree.items() if isinstance(tree, Mapping) else enumerate(tree) if isinstance(tree, list) else ()
    for step, value in items:
        yield (*parent, str(step)), value
        yield from _walk(value, (*parent, str(step)))


def _put(changes: Json, present: Json, place: Place, value: Json) -> Json:
    """Add one value to the changes that are laid over the present settings. A list can only be replaced whole."""
    if not place:
        # A vendor that takes a query string has its numbers as text, and so has the cache.
        is_text = isinstance(present, str) and (present.isdigit() or present in ("true", "false"))
        return as_parameter(value) if is_text and value is not None else value
    step, rest = place[0], place[1:]
    if isinstance(present, list):
        items, at = list(changes or present), int(step)
        items[at] = _put(items[at], items[at], rest, value)
        return items
    changes = changes or {}
    return {**changes, step: _put(changes.get(step), (present or {}).get(step), rest, value)}
