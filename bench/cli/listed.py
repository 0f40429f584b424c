"""The tables of providers, datasets and the cache."""

from collections.abc import Iterable

from bench.files import config
from bench.records import Json
from bench.render.report.model import Block, Cell, Column, Note, Table
from bench.render.report.wording import DASH, dollars
from bench.run.transport.prices import FEES_DATE


def of_providers(providers: Iterable[Json]) -> list[Block]:
    rows = [
        [
            Cell(each["name"]),
            Cell(each["kind"] or "function"),
            Cell(", ".join(each["keys"]), "set" if each["key_set"] else "not set") if each["keys"] else Cell("none"),
            Cell("unknown" if usd is None else dollars(usd * 1000) if usd else "free"),
        ]
        for each in providers
        for usd in [each["price_usd"]]
    ]
    columns = [*(Column(label, numeric=False) for label in ("Provider", "Kind", "Key")), Column("Per 1,000")]
    dated = Note(f"List prices of {FEES_DATE}, for a typical question. askbench.yaml can change them.")
    return [Table("", columns, rows), dated]


def of_datasets(datasets: Iterable[Json]) -> list[Block]:
    rows = []
    for each in datasets:
        size = f"{each['bytes'] / 1e6:.1f} MB" if each["bytes"] else DASH
        on_disk = "yes" if each["on_disk"] else "no" if each["sha256"] else "your export"
        texts = each["name"], f"{each['rows']:,}", size, on_disk, each["licence"], each["citation"]
        rows.append(list(map(Cell, texts)))
    labels = ("Dataset", "Questions", "Size", "On disk", "Licence", "Citation")
    columns = [Column(label, numeric=label in ("Questions", "Size")) for label in labels]
    how = Note("A dataset is downloaded when it is first named. NAME=FILE reads your own copy instead.")
    return [Table("", columns, rows), how]


def of_cache(kinds: Iterable[Json]) -> list[Block]:
    rows = []
    for each in kinds:
        paid = dollars(each["usd"]) + (f" and {each['unpriced']:,} unknown" if each["unpriced"] else "")
        size, oldest = f"{each['chars'] / 1e6:.1f} MB", (each["oldest"] or DASH)[:10]
        rows.append(list(map(Cell, (each["kind"], f"{each['replies']:,}", size, paid, oldest))))
    columns = [Column("Kind", numeric=False), *map(Column, ("Replies", "Size", "Paid", "Oldest"))]
    return [Note(f"The cache is in {config.cache_dir()}"), Table("", columns, rows)]
