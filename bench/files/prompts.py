"""The prompts that come with askbench."""

import re
from functools import cache

from bench.files import bundled


def bundled_prompt(name: str) -> str:
    """`{_part}` stands for the file of that name, which several prompts share."""
    text = (bundled("templates") / "prompts" / f"{name}.txt").read_text(encoding="utf-8")
    return re.sub(r"\{(_\w+)\}", lambda part: bundled_prompt(part[1]).rstrip(), text)


@cache
def bundled_texts() -> frozenset[str]:
    return frozenset(bundled_prompt(file.stem) for file in (bundled("templates") / "prompts").glob("*.txt"))
