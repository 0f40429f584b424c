"""Recognising credentials, and keeping them out of everything that is stored or shown.

A credential in a setting is recognised by its name or its form. Known keys are also removed from vendors' replies,
which echo them whole, in part and encoded.
"""

import base64
import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import lru_cache
from html.entities import html5
from urllib.parse import quote, quote_plus

from bench.records import Json, Run

HIDDEN = "[key]"
PIECE = 8  # A run of this many characters of a key is a piece of it.
MESSAGE_CHARS = 400

_WORD = re.compile(r"[\w%+/=*….-]+")
_MASK = re.compile(r"\*{2,}|\.{3,}|…")
_BACKSLASHES = r"\\\\{0,7}"  # JSON inside JSON doubles them.
# Encoders seldom escape a letter or a digit. Text in which none is can be searched quickly.
_ESCAPED_ALPHANUMERIC = re.compile(
    r"[\\%#](?:(?:u00|[xX]0*|(?:25)*)(?i:3\d|[46][1-9a-f]|[57][\da])|0*(?:4[89]|[5-9]\d|1[0-2]\d);)"
)


class Secrets:
    def __init__(self, keys: Iterable[str]) -> None:
        self._keys = {form for key in keys for form in (key, key.rstrip("=")) if form}  # Padding is often dropped.
        # Local servers take placeholders such as "ollama". Replacing those would damage answers.
        real = sorted((key for key in self._keys if len(key) >= (2 * PIECE if key.isalpha() else PIECE)), key=len)
        self._longest_runs = {key: max(re.split(r"[^A-Za-z0-9]", key), key=len) for key in reversed(real)}
        self._encoded = [form for key in reversed(real) for form in _binary_encodings(key)]
        spellings = {form for key in self._keys for form in (key, quote(key, safe=""), quote_plus(key))}
        self._pieces = {key[at : at + PIECE] for key in spellings for at in range(len(key) - PIECE + 1)}

    def scrub_reply(self, text: str) -> str:
        escaped = self._longest_runs and any(mark in text for mark in "\\%#") and _ESCAPED_ALPHANUMERIC.search(text)
        for key, run in self._longest_runs.items():
            if escaped or run in text:
                text = _in_any_escape(key).sub(HIDDEN, text)
        for form in self._encoded:
            text = text.replace(form, HIDDEN)
        return text

    def scrub_message(self, text: str) -> str:
        """An error's text on one short line, without even the ends of a key, as in sk-ab***yz."""
        line = " ".join(self.scrub_reply(text)[: 4 * MESSAGE_CHARS].split())
        line = _WORD.sub(lambda word: HIDDEN if self._reveals_key(word[0]) else word[0], line)
        return line if len(line) <= MESSAGE_CHARS else line[:MESSAGE_CHARS] + "…"

    def _reveals_key(self, word: str) -> bool:
        if any(word[at : at + PIECE] in self._pieces for at in range(len(word) - PIECE + 1)):
            return True
        ends = [end.strip(".") for end in _MASK.split(word)]
        masked = len(ends) > 1
        return any(
            end == key
            or ((masked or not end.isalpha()) and len(end) >= 4 and end in (key[: len(end)], key[-len(end) :]))
            for end in ends
            for key in self._keys
        )


@lru_cache(64)
def _in_any_escape(key: str) -> re.Pattern[str]:
    return re.compile("".join(map(_any_escape, key)))


def _any_escape(char: str) -> str:
    """A pattern for a character as JSON, a URL, HTML, Markdown or a string literal may write it."""
    code = ord(char)
    entity = f"#0*{code};|#[xX]0*(?i:{code:x});"
    forms = [f"{_BACKSLASHES}(?i:u{code:04x}|x{code:02x})", f"%(?:25){{0,2}}(?i:{code:02x})"]
    if not char.isalnum():
        entity += "".join(f"|{name}" for name, meant in html5.items() if meant == char and name.endswith(";"))
        forms.append(_BACKSLASHES + re.escape(char))
    if char in "+ ":  # Forms write a space as a plus.
        forms.append("[+ ]")
    forms += [f"&(?:amp;)?(?:{entity})", f"{_BACKSLASHES}u0026(?:{entity})", re.escape(char)]
    return f"(?:{'|'.join(forms)})"


def _binary_encodings(key: str) -> Iterator[str]:
    """Yield a key in hex and base64, including the part of base64 that survives in Basic authentication."""
    data = key.encode(errors="replace")
    yield from (data.hex(), data.hex().upper())
    for encode in (base64.b64encode, base64.urlsafe_b64encode):
        yield encode(data).decode().rstrip("=")
        for start in range(3):
            whole_groups = (len(data) - start) // 3
            yield encode(data[start : start + 3 * whole_groups]).decode()


# The last word of a name that always means a credential.
ALWAYS = re.compile(
    r"(secret|pass(word|wd|phrase)|authori[sz]ation|credentials?|cookie|bearer|jwt|signature"
    r"|(api|access|auth|secret|private|subscription|licen[cs]e)_?(key|token)s?|(^|_)(pass|pwd|pat|sig))$"
)
# These mean one when the value could be one: `key: title` and `auth: none` are settings.
OFTEN = re.compile(r"(key|token|(^|_)(auth|authentication|app_?id))$|(^|_)(api_?key|secret|password)(_|$)")
NEVER = re.compile(
    r"(^|_)(sort|order|group|partition|primary|index|cache|filter|routing|text|content|title|url|id|field|idempotency"
    r"|page|next|stop|eos|start|end)_?(key|token)$"
)
# These may name a thing, as Confluence's SPACE_KEY does, or be the key to it. The value decides.
QUALIFIED = re.compile(
    r"^(?!.*(secret|password|api_?key|auth_))(.*_)?(space|project|tenant|collection|dataset|workspace|bucket|org|site"
    r"|organi[sz]ation|model|namespace|corpus|database|db|table|repo|repository|team|board|channel|catalog|store"
    r"|kb|knowledge_?base|folder|doc|document|source|topic|category|product|brand|region|market|locale|language|env"
    r"|environment|prompt|template|config|profile|variant|experiment|feature|flag|pipeline|version)_?(key|token)$"
)
_NAME_PART = re.compile(
    r"(?:[A-Z]{1,14}|[a-z]{1,14}|(?:[A-Za-z][a-z]{2,13})(?:[A-Z][a-z]{2,13})*V?)\d{0,4}"  # SALES, v2, supportDocs
    r"|\d{1,8}|[A-Za-z]?\d{1,4}[A-Za-z]\d?"  # 2025, B2B, 4o
)
_KEY_WORD = re.compile(r"(^|_)(key|token|tok|secret|pass|password|sk|pk)\d*(_|$)|[b-df-hj-np-tv-xz]{6}")
# How well-known services begin their keys, and what follows "Bearer".
KNOWN_KEY = re.compile(
    r"(?<![\w-])(?:(?:sk|tvly|pplx|xai|fc|ydc|xox[abp])-|(?:sk|gsk|hf|ghp|pcsk|jina|github_pat)_|AIza|AKIA|eyJ)"
    r"(?=[\w.+/=-]*?[0-9A-Z][a-zA-Z])[\w.+/=-]{16,}|(?<=\b[Bb]earer )[\w.+/=~-]{12,}"
)
SCHEME = re.compile(r"^(bearer|basic|token|api-?key) +", re.IGNORECASE)
VARIABLE = re.compile(r"\$\{(\w+)\}")


@lru_cache(1024)
def names_a_credential(name: str, value: str = "") -> bool:
    words = _snake_case(name)
    is_setting = NEVER.search(words) or (QUALIFIED.search(words) and reads_as_words(value))
    return bool(ALWAYS.search(words) or (OFTEN.search(words) and not is_setting))


def reads_as_words(value: str) -> bool:
    """True for a name such as SALES or support_docs_v1, and false for key-one or anything that may be random."""
    parts = re.findall(r"[A-Za-z0-9+=]+", value)
    is_plain = 0 < len(parts) <= 6 and all(map(_NAME_PART.fullmatch, parts)) and len(re.findall(r"\d+", value)) <= 3
    return not value.isascii() or (is_plain and not _KEY_WORD.search(_snake_case(value)))


def looks_random(value: str) -> bool:
    """Whether this could be a key, although nothing says that it is one."""
    runs = re.findall(r"[A-Za-z0-9]{12,}", value)
    return " " not in value and any(re.search(r"\d[A-Za-z]", run) for run in runs)


def literal_keys(name: str, setting: Json) -> list[str]:
    """The credentials that are written out in a setting of this name."""
    always = ALWAYS.search(_snake_case(name))
    if not isinstance(setting, str):
        return [str(setting)] if always and type(setting) is int and len(str(setting)) >= 6 else []
    if found := KNOWN_KEY.findall(setting):
        return found
    value = SCHEME.sub("", setting.strip())
    if value in ("", HIDDEN) or VARIABLE.search(value) or "{question}" in value or not names_a_credential(name, value):
        return []
    could_be_one = " " not in value and len(value) >= (PIECE if re.search(r"\d", value) else 2 * PIECE)
    return [value] if always or could_be_one else []


def without_keys(run: Run) -> tuple[Run, list[str]]:
    """Hide the keys that askbench 0.1 stored in providers' settings. Returns the run, and the keys that it held."""
    providers, found = {}, []
    for name, provider in run.providers.items():
        note = provider.note  # That of a variant repeats its settings, as JSON.
        for setting, value in leaves(provider.settings):
            if keys := literal_keys(setting, value):
                bare, masked = (json.dumps(each, ensure_ascii=False) for each in (value, hidden(value, keys)))
                note = note.replace(bare, masked)
                found += keys
        settings = map_leaves(provider.settings, lambda setting, value: hidden(value, literal_keys(setting, value)))
        providers[name] = replace(provider, settings=settings, note=note)
    return replace(run, providers=providers), found


def hidden(setting: Json, keys: Iterable[str], placeholder: str = HIDDEN) -> Json:
    for key in keys:
        setting = str(setting).replace(key, placeholder)
    return setting


def map_leaves(value: Json, change: Callable[[str, Json], Json], name: str = "") -> Json:
    """JSON with each text and number changed, at any depth. `change` is also given the name that it stands under."""
    if isinstance(value, str):  # The commonest, and far quicker to tell than a Mapping.
        return change(name, value)
    if isinstance(value, Mapping):
        return {key: map_leaves(each, change, _name_within(name, str(key))) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [map_leaves(each, change, name) for each in value]
    return change(name, value)


def leaves(value: Json) -> list[tuple[str, Json]]:
    found: list[tuple[str, Json]] = []
    map_leaves(value, lambda name, leaf: found.append((name, leaf)))
    return found


@lru_cache(1024)
def _name_within(parent: str, name: str) -> str:
    """Name a nested setting so that a value under a credential's name, as in `auth: {value: ...}`, counts as one."""
    return f"{name} of auth" if names_a_credential(parent) and not names_a_credential(name) else name


def _snake_case(name: str) -> str:
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])|[\W_]+", "_", name).lower().rstrip("_0123456789")
