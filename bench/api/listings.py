"""providers, datasets and cache: what there is to ask, and what has been paid for."""

import math
import time
from collections.abc import Collection
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from bench.api import values
from bench.api.keywords import ConfigKeywords
from bench.api.options import Configured
from bench.api.registry import load_registry
from bench.errors import UserError, explained, unknown
from bench.files import config
from bench.records import Json, timestamp
from bench.run.datasets import DATASETS, is_on_disk
from bench.run.transport import prices
from bench.run.transport.accounts import missing_vars, needed_vars
from bench.run.transport.private import as_shown
from bench.run.transport.store import Store

if TYPE_CHECKING:
    from bench.run.pages.cache import PageCache

CACHE_KINDS = {"searches": "provider", "readers": "reader", "judges": "judge", "pages": "page"}  # And their roles.


@explained
def providers(**options: Unpack[ConfigKeywords]) -> list[dict[str, Json]]:
    """Every preset, with its keys, its price for a typical question, and its settings."""
    given = Configured.of(options)
    catalog = load_registry(given.plugin).catalog.configured(config.load_config(given.config))
    return [
        {
            "name": preset.name,
            "vendor": preset.vendor.name,
            "kind": preset.kind,
            "research": preset.research,
            "key_vars": [*preset.vendor.usual_vars, *preset.vendor.key_vars[1:], *preset.vendor.variables],
            "key_set": not missing_vars(preset.vendor),
            "keys": missing_vars(preset.vendor) or needed_vars(preset.vendor),
            "price_usd": prices.price(preset.typical, catalog.fees),
            "settings": as_shown(preset.settings),
            "note": preset.note,
        }
        for preset in catalog.presets.values()
    ]


def datasets() -> list[dict[str, Json]]:
    """The public question sets."""
    return [
        {
            "name": dataset.name,
            "rows": dataset.rows,
            "bytes": dataset.size,
            "on_disk": is_on_disk(dataset, config.cache_dir()),
            "licence": dataset.licence,
            "citation": dataset.citation,
            "url": dataset.url,
            "sha256": dataset.sha256 or None,
            "protected": dataset.settings.protected,
            "for_agents": dataset.settings.for_agents,
        }
        for dataset in DATASETS.values()
    ]


def cache_stats() -> list[dict[str, Json]]:
    """For searches, readers, judges and any pages: the replies in the cache, and what they cost."""
    found = [
        (each.role, each.stored_at, len(each.text), each.cost_usd) for _, each in Store(config.cache_dir()).entries()
    ]
    found += [("page", reply.at, len(reply.body), 0.0) for _, reply in _page_cache().entries()]
    stats = []
    for kind, role in CACHE_KINDS.items():
        own = [each for each in found if each[0] == role]
        if kind == "pages" and not own:
            continue
        costs = [usd for *_, usd in own]
        sizes = {"replies": len(own), "chars": sum(each[2] for each in own)}
        paid = {"usd": sum(filter(None, costs)), "unpriced": costs.count(None)}
        stats.append(
            {"kind": kind, **sizes, **paid, "oldest": timestamp(min(each[1] for each in own)) if own else None}
        )
    return stats


@explained
def clear_cache(*kinds: str, older_than: str | timedelta | None = None) -> int | None:
    """Remove the replies of searches, readers, judges, pages or all. Gives their number; None if that is unknown."""
    for kind in (kind for kind in kinds if kind not in (*CACHE_KINDS, "all")):
        raise unknown("kind", kind, (*CACHE_KINDS, "all"))
    if not kinds:
        raise UserError(
            "Say what to clear: --searches, --readers, --judges, --pages or --all. It would be paid for again."
        )
    if "all" in kinds and older_than is None:
        return _remove_files(config.cache_dir())
    before = math.inf if older_than is None else time.time() - values.as_option("older_than", values.age, older_than)
    return _remove_replies(CACHE_KINDS.keys() if "all" in kinds else kinds, before)


def _remove_replies(kinds: Collection[str], before: float) -> int:
    store, roles = Store(config.cache_dir()), {CACHE_KINDS[kind] for kind in kinds}
    keys = [key for key, entry in store.entries() if entry.role in roles and entry.stored_at < before]
    for key in keys:
        store.delete(key)
    for index in (config.cache_dir() / "index").glob("*") if "searches" in kinds else ():
        if index.stat().st_mtime < before:
            index.unlink()
    return len(keys) + (_page_cache().remove_older(before) if "pages" in kinds else 0)


def _page_cache() -> "PageCache":
    from bench.run.pages.cache import PageCache  # It loads requests, which most commands do without.

    return PageCache(config.cache_dir())


def _remove_files(folder: Path) -> int | None:
    """This works even when the database is corrupt or the disk is full."""
    try:
        count = Store(folder).count_and_close()
    except UserError:
        count = None
    for path in [*folder.glob("calls/cache.db*"), *folder.glob("index/*"), *folder.glob("links.sqlite*")]:
        path.unlink()
    pages = _page_cache().remove_older(math.inf)
    return None if count is None else count + pages
