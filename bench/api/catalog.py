"""What a command can name: the registry's providers, with those of its configuration, functions and sweeps."""

from collections.abc import Callable
from functools import partial
from typing import Any

from bench.api import values
from bench.api.options import GradeOptions
from bench.api.registry import Registry
from bench.errors import UserError
from bench.files import config
from bench.records import Json
from bench.run.catalog import Catalog
from bench.run.providers.function import function_preset
from bench.run.providers.preset import Preset
from bench.run.sweeps import with_sweeps
from bench.run.transport.exchange import UNKNOWN, Bill


def provider(
    function: Callable[[str], Any], *, name: str = "", version: str | None = None, price: float | None = None
) -> Callable[[str], Any]:
    """A function as a provider. Its results are replayed from the cache only if it is given a `version`.

    `price` is in USD for one call. Without it the cost is unknown.
    """
    named = partial(function)
    usd = None if price is None else values.as_option("price", values.from_zero, price)
    vars(named).update(__name__=name or getattr(function, "__name__", ""), version=version, price=usd)
    return named


def catalog_for(options: GradeOptions, registry: Registry) -> Catalog:
    functions = [_function(each) for each in getattr(options, "providers", ()) if callable(each)]
    for name in (each.name for each in functions if sum(other.name == each.name for other in functions) > 1):
        raise UserError(f"Two functions are called '{name}'. Rename one with askbench.provider(function, name=...).")
    own = config.load_config(options.config)
    catalog = registry.catalog.configured(own, functions)
    return with_sweeps(catalog, getattr(options, "sweep", ()), own, registry.catalog.presets)


def _function(function: Callable[[str], Json]) -> Preset:
    name, version, price = (getattr(function, each, None) for each in ("__name__", "version", "price"))
    if not name or name in ("<lambda>", "all"):
        raise UserError(f"The provider {function!r:.80} needs a name. Give askbench.provider(function, name=...).")
    bill = Bill(usd=price) if isinstance(price, int | float) else UNKNOWN
    return function_preset(name, function, None if version is None else str(version), bill)
