"""Filling prompts with text that must stay data."""

import re
from collections.abc import Collection, Mapping
from functools import lru_cache

PLACEHOLDER = re.compile(r"\{\{|\}\}|\{(\w+)\}|<<(\w+)>>")


def placeholders(prompt: str) -> set[str]:
    return {found[1] or found[2] for found in PLACEHOLDER.finditer(prompt) if found[1] or found[2]}


def placeholder_mistake(prompt: str, inputs: Collection[str]) -> str:
    """Why these inputs cannot fill the prompt of a user's task, or nothing if they can."""
    used = placeholders(prompt)
    wrong = [found[0] for found in PLACEHOLDER.finditer(prompt) if (found[1] or found[2]) in used - set(inputs)]
    # Other template languages have {{answer}}, { answer } and {answer.text}.
    lookalikes = re.finditer(r"\{\{?\s*(\w+)(?:[.!\[][^{}]*)?\s*\}\}?", prompt)
    wrong += [found[0] for found in lookalikes if found[1] in set(inputs) - used]
    if used and not wrong:
        return ""
    mistake = f"has {wrong[0]}, which no input fills" if wrong else "has no placeholder"
    return f"{mistake}. Its inputs are: {', '.join(f'{{{name}}}' for name in inputs) or 'none'}."


def fill_prompt(prompt: str, values: Mapping[str, str]) -> str:
    """Replace each `{name}` or `<<name>>` in one pass. No value can close a tag that the prompt puts around it."""
    delimiter = _opening_of_tags(prompt)
    doubles_braces = "{{" in prompt  # As in a template that was copied from Python source.

    def value(found: re.Match[str]) -> str:
        name = found[1] or found[2]
        if name is None:
            return found[0][0] if doubles_braces else found[0]
        if name not in values:
            return found[0]
        return delimiter.sub("&lt;", values[name]) if delimiter else values[name]

    return PLACEHOLDER.sub(value, prompt)


@lru_cache(64)
def _opening_of_tags(prompt: str) -> re.Pattern[str] | None:
    tags = "|".join(sorted(set(re.findall(r"</(\w+)>", prompt))))
    return re.compile(rf"<(?=\s*+/?\s*+(?:{tags})\b)", re.IGNORECASE) if tags else None
