"""All that a run can call on: what is built in or comes from plugins, and what askbench.yaml adds."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from bench.errors import UserError, unknown
from bench.files.config import DEFAULT_MODELS
from bench.files.yamltext import YamlFile
from bench.run.llm.chat import Chat, Model
from bench.run.llm.servers import own_chat
from bench.run.providers.own import own_preset
from bench.run.providers.preset import Preset
from bench.run.transport.exchange import Vendor
from bench.tasks import JudgeTask


@dataclass(frozen=True)
class Catalog:
    presets: Mapping[str, Preset]
    chats: Mapping[str, Chat]
    tasks: Mapping[str, JudgeTask]
    fees: Mapping[str, float]

    @property
    def vendors(self) -> dict[str, Vendor]:
        vendors = [each.vendor for each in self.presets.values()] + [each.vendor for each in self.chats.values()]
        return {vendor.name: vendor for vendor in vendors}

    @property
    def reserved_names(self) -> set[str]:
        """Those of the first release. A user's own name shadows any that was added later."""
        presets = {name for name, preset in self.presets.items() if preset.vendor.generation == 0}
        return {"all", *presets, *(name for name, vendor in self.vendors.items() if vendor.generation == 0)}

    def model(self, spec: str, role: str, *keyless: str) -> Model | None:
        """The model that `VENDOR:MODEL` names; None for the role's keyless choices."""
        if spec in keyless:
            return None
        vendor, _, name = spec.partition(":")
        if not name.strip():
            example = f"openai:{DEFAULT_MODELS['openai'][role]}"
            raise UserError(f"--{role} takes {', '.join(keyless)} or VENDOR:MODEL, such as {example}; not '{spec}'.")
        if vendor not in self.chats:
            raise unknown(f"{role} vendor", vendor, self.chats)
        return Model(self.chats[vendor], name)

    def configured(self, config: YamlFile, functions: Sequence[Preset] = ()) -> "Catalog":
        providers, servers, prices = (config.value.get(part) or {} for part in ("providers", "servers", "prices"))
        # A name also stands for an account, so one that is used twice could send a key to the wrong address.
        taken = self.reserved_names
        for place in [*(("providers", name) for name in providers), *(("servers", name) for name in servers)]:
            if place[1].lower() in taken:
                raise config.error(place, f"the name '{place[1]}' is taken. Choose another.")
            taken.add(place[1].lower())
        for name in (name for name in prices if name not in self.fees):
            raise config.error(("prices", name), str(unknown("price", name, self.fees)))
        own = [*(own_preset(name, config, self.presets) for name in providers), *functions]
        chats = {name: own_chat(name, config) for name in servers}
        return replace(
            self,
            presets={**self.presets, **{each.name: replace(each, vendor=self._marked(each.vendor)) for each in own}},
            chats={
                **self.chats,
                **{name: replace(each, vendor=self._marked(each.vendor)) for name, each in chats.items()},
            },
            fees={**self.fees, **prices},
        )

    def with_named_models(self, names: Iterable[str]) -> "Catalog":
        """Add a provider for each name of the form PRESET:MODEL, so that one run can ask several models of one."""
        added = {}
        for name in (name for name in names if name not in self.presets):
            base, _, model = name.partition(":")
            preset = self.presets.get(base)
            if preset and model and "model" in preset.settings:
                variant = preset.with_settings({**preset.settings, "model": model})
                added[name] = replace(variant, name=name, default_for=())
        return replace(self, presets={**self.presets, **added})

    def _marked(self, vendor: Vendor) -> Vendor:
        """A server at the vendor's own address is no other system, so the vendor's address variable moves it too."""
        namesake = self.vendors.get(vendor.name.lower())
        is_elsewhere = namesake is not None and not (vendor.base_url and vendor.base_url == namesake.base_url)
        return replace(vendor, shadows=vendor.own and is_elsewhere)
