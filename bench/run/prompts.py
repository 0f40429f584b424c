"""The bundled prompts, and filling them with text that must stay data."""

import re
from collections.abc import Mapping

from bench.bundled import bundled


def bundled_prompt(name: str) -> str:
    return (bundled("templates") / "prompts" / f"{name}.txt").read_text(encoding="utf-8")


def fill_prompt(prompt: str, values: Mapping[str, str]) -> str:
    """Replace each `{name}` in one pass. No value can close a tag that the prompt puts around it."""
    tags = "|".join(sorted(set(re.findall(r"</(\w+)>", prompt))))
    delimiter = re.compile(rf"<(?=\s*/?\s*(?:{tags})\b)", re.IGNORECASE) if tags else None

    def value(placeholder: re.Match[str]) -> str:
        if placeholder[1] not in values:
            return placeholder[0]
        return delimiter.sub("&lt;", values[placeholder[1]]) if delimiter else values[placeholder[1]]

    return re.sub(r"\{(\w+)\}", value, prompt)
