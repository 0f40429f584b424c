"""The syntax of --sweep: reading it, and writing it again from what a run stored."""

import json
import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from bench.files.yamltext import typed_value
from bench.records import Json, Variant

EXAMPLE = "tavily_basic.max_results=3,5,10"
# A value is in quotes, or else has no comma and does not begin as a list or a mapping would.
VALUE = re.compile(r"""\s*("(?:[^"\\]|\\.)*"|'[^']*'|[^\s,"'\[{][^,]*)\s*(,|\Z)""")


def read_values(text: str) -> list[Json]:
    """Read values with commas between, typed as in askbench.yaml. An error never quotes one, as it may be a key."""
    values: list[Json] = []
    start = 0
    while found := VALUE.match(text, start):
        word, start = found[1].strip(), found.end()
        try:
            values.append(json.loads(word) if word[0] == '"' else word[1:-1] if word[0] == "'" else typed_value(word))
        except ValueError:
            break
        if not found[2]:
            return values
    raise ValueError(
        f"needs numbers or words with one comma between them, as in {EXAMPLE}. "
        f"Value {len(values) + 1} is empty, is a list, or is wrongly quoted"
    )


def spelled(value: Json) -> str:
    """Write a value so that `read_values` gives it back."""
    is_bare = (
        isinstance(value, str) and re.fullmatch(r"[^\s,\"'\[{]([^,]*[^\s,])?", value) and typed_value(value) == value
    )
    return value if is_bare else json.dumps(value, ensure_ascii=False)


def grids(variants: Iterable[Variant]) -> Iterator[list[Variant]]:
    """Split variants into full grids. A folder that several commands filled may hold more than one for a provider."""
    alike = defaultdict(list)
    for variant in variants:
        alike[variant.base, frozenset(variant.settings)].append(variant)
    for group in alike.values():
        values = _values(group)
        if math.prod(map(len, values.values())) <= len(group):
            yield group
            continue
        setting = next(name for name in values if values[name][1:])
        for value in values[setting]:
            yield from grids(each for each in group if spelled(each.settings[setting]) == value)


def as_sweeps(grid: Sequence[Variant]) -> list[str]:
    """Give the values of --sweep that make this grid."""
    return [f"{grid[0].base}.{setting}={','.join(values)}" for setting, values in _values(grid).items()]


def _values(group: Sequence[Variant]) -> dict[str, list[str]]:
    return {name: list(dict.fromkeys(spelled(each.settings[name]) for each in group)) for name in group[0].settings}
