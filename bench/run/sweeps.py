"""--sweep: a provider for each combination of settings, in place of the one that is swept."""

import math
import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import combinations, product

from bench.errors import UserError, unknown
from bench.files.sweeps import as_sweeps, grids, spelled
from bench.files.yamltext import YamlFile
from bench.records import Json, QuestionSet, Run, Variant, digest
from bench.run.catalog import Catalog
from bench.run.providers.parameters import Place
from bench.run.providers.preset import Preset
from bench.run.providers.tunable import Tunable
from bench.run.transport.accounts import keys_in_environment
from bench.run.transport.wire import as_parameter
from bench.text.secrets import VARIABLE, Secrets, literal_keys, looks_random

Sweeps = Sequence[tuple[str, Sequence[Json]]]  # Each is PROVIDER.SETTING and its values.

MOST_VARIANTS = 100
LONGEST_VALUE = 40  # In a name.


def with_sweeps(catalog: Catalog, sweeps: Sweeps, config: YamlFile, built_in: Mapping[str, Preset]) -> Catalog:
    bases: dict[str, Tunable] = {}
    axes: dict[str, dict[Place, Sequence[Json]]] = {}
    for target, values in sweeps:
        try:
            base, place = _resolved(target, catalog, config, built_in)
            _check(base, place, values, axes.setdefault(base.preset.name, {}))
        except UserError as error:
            raise UserError(f"--sweep {target}: {error}") from None
        bases[base.preset.name] = base
        axes[base.preset.name][place] = values
    if (count := sum(math.prod(map(len, own.values())) for own in axes.values())) > MOST_VARIANTS:
        raise UserError(
            f"--sweep would make {count:,} providers, and the most is {MOST_VARIANTS}. "
            "Give fewer values, or sweep one setting at a time."
        )
    presets = dict(catalog.presets)
    for variant in (variant for name, base in bases.items() for variant in _variants(base, axes[name])):
        if variant.name in presets:
            raise UserError(f"--sweep would make a second provider called {variant.name}. Rename the one that exists.")
        presets[variant.name] = variant
    return replace(catalog, presets=presets)


def models_for_variants(models: Mapping[str, str], presets: Mapping[str, Preset]) -> dict[str, str]:
    """Pass the --model of a swept provider on to its variants."""
    variants = {name: preset.variant for name, preset in presets.items() if preset.variant}
    passed_on = {name: models[each.base] for name, each in variants.items() if each.base in models}
    for each in (variants[name] for name in passed_on if "model" in variants[name].settings):
        raise UserError(f"Both --model and --sweep set the model of {each.base}. Drop one of them.")
    swept = {each.base for each in variants.values()}
    return passed_on | {name: model for name, model in models.items() if name not in swept}


def require_sweeps(names: Sequence[str], earlier: Run, presets: Mapping[str, Preset]) -> None:
    """Say what to add to ask a folder's variants. What is sent to a provider is never taken from a folder."""
    stored = (earlier.providers[name] for name in names if name not in presets and name in earlier.providers)
    lacking = [
        shlex.join(word for sweep in as_sweeps(grid) for word in ("--sweep", sweep))
        for grid in grids(each.variant for each in stored if each.variant)
    ]
    if lacking:
        bases = {each.variant.base for name in names if (each := earlier.providers.get(name)) and each.variant}
        if len(lacking) > len(bases) or bases.intersection(names):
            what = "Run the command once with each of these:\n  " + "\n  ".join(lacking)
        else:
            others = [name for name in names if name in presets]
            what = " ".join(["Add", *(["--providers", shlex.quote(",".join(others))] if others else []), *lacking])
        raise UserError(f"This folder's providers were made by a sweep, which only a command can ask for. {what}")


def refuse_overridden(questions: QuestionSet, preset: Preset) -> None:
    """A set's country and language are laid over a provider's settings, and would make all its variants the same."""
    traits = {
        "country": questions.country,
        "language": questions.language and preset.spell_language(questions.language),
    }
    for trait, value in traits.items():
        if preset.variant and value and trait in preset.takes:
            for setting in preset.variant.settings.keys() & (preset.takes[trait](value) or {}).keys():
                raise UserError(
                    f"--sweep {preset.variant.base}.{setting} would do nothing, as the {trait} of {questions.name} "
                    "replaces it. Drop one of them."
                )


def _resolved(target: str, catalog: Catalog, config: YamlFile, built_in: Mapping[str, Preset]) -> tuple[Tunable, Place]:
    """Both a provider's name and a setting's may hold dots, so try each dot as the one between them."""
    starts = [target[: dot.start()] for dot in re.finditer(r"\.", target)]
    presets = catalog.with_named_models(starts).presets
    names = [name for name in reversed(starts) if name in catalog.presets]
    errors = []
    for name in names or [name for name in starts if name in presets]:
        is_function = "python" in presets[name].settings  # One that is passed in Python may shadow an entry.
        entry = {} if is_function else (config.value.get("providers") or {}).get(name, {})
        base = Tunable(presets[name], config, built_in, entry)
        try:
            return base, base.place(target.removeprefix(f"{name}."))
        except UserError as error:
            errors.append(error)
    raise errors[0 if names else -1] if errors else unknown("provider", starts[0], catalog.presets)


def _check(base: Tunable, place: Place, values: Sequence[Json], others: Mapping[Place, Sequence[Json]]) -> None:
    if any(all(ours == theirs for ours, theirs in zip(place, other, strict=False)) for other in others):
        raise UserError("that setting is swept twice. Give all its values in one --sweep.")
    secrets = Secrets([*keys_in_environment(), *base.preset.vendor.secrets])
    for value in values:
        text = as_parameter(value)
        if VARIABLE.search(text):
            raise UserError("a value is shown in the provider's name, so it cannot be a ${VARIABLE}. Write it out.")
        if any(literal_keys(step, value) for step in place) or secrets.scrub_reply(text) != text:
            raise UserError(
                "a value looks like a secret, and would be published in the provider's name. "
                "Define a provider for each in askbench.yaml, with its key in .env."
            )
    for value in values:
        base.check(place, value)
    for one, other in combinations(values[: MOST_VARIANTS + 1], 2):
        are_numbers = {type(one), type(other)} <= {int, float}
        if as_parameter(one) == as_parameter(other) or (are_numbers and one == other):
            raise UserError(f"{spelled(other)} is given twice. Give each value once.")


def _variants(base: Tunable, axes: Mapping[Place, Sequence[Json]]) -> Iterator[Preset]:
    # Sorted, so that a variant has the same name whatever the order of the options.
    labels = dict(sorted((base.label(place), place) for place in axes))
    for values in product(*(axes[place] for place in labels.values())):
        variant = Variant(base.preset.name, dict(zip(labels, values, strict=True)))
        preset = base.varied(dict(zip(labels.values(), values, strict=True)))
        yield replace(preset, name=_name(variant), variant=variant, default_for=())


def _name(variant: Variant) -> str:
    """As in tavily_basic.max_results-3. Where something had to be left out, a hash keeps the name distinct."""
    values = {setting: spelled(value) for setting, value in variant.settings.items()}
    whole = ".".join([variant.base, *(f"{setting}-{value}" for setting, value in values.items())])
    shown = (f"{setting}-{'' if looks_random(value) else value[:LONGEST_VALUE]}" for setting, value in values.items())
    safe = re.sub(r"[^\w.:-]+", "_", ".".join([variant.base, *shown])).lstrip("-")
    return safe if safe == whole else f"{safe.rstrip('-')}-{digest(whole)[:6]}"
