"""A YAML reader that keeps `NO`, `1.10` and `007` as text, and knows the line of every value.

Values are built straight from the parser's events, so no tag can construct an object, and we can report what a loader
would silently drop: a repeated key, or the text after a `#`.
"""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from bench.errors import UserError, warn
from bench.files import limits
from bench.files.text import error_at, excerpt, read_data, refuse_conflicts
from bench.records import Json

Place = tuple[str | int, ...]  # The keys and list positions that lead to a value.
Event = Any  # One of PyYAML's, which is imported only when a file is read.

QUOTE_IT = "Put the whole text in quotes."
LINE_BREAK = re.compile("\r\n|[\r\n\x85\u2028\u2029]")  # As YAML counts lines.
UNPRINTABLE = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x84\x86-\x9f\ufffe\uffff]")
NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,99})(\.[0-9]+)?([eE][-+]?[0-9]+)?")
# Within [brackets] a comma ends an item, even the one in 1,000 or March 3, 2019.
SPLIT_VALUE = re.compile(
    r"(?<![\d.])\d{1,3},\d{1,3}(?!\d)(,\d{3})*"
    r"|\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.? \d\d?(st|nd|rd|th)?, ?\d{4}",
    re.IGNORECASE,
)
REST_OF_LINE = re.compile(r"\s*#.*|.{0,200}")  # All of a comment, but not all of a file that is one line.
NULLS = ("null", "Null", "NULL", "~")
BOOLEANS = {"true": True, "false": False}

# What a line that does not parse looks like, and how to mend it. The first match wins.
SYNTAX_FIXES = {
    r"^\s*\t": "Indent with spaces, not tabs.",
    r"^\s*\xa0|[:-]\xa0|\xa0:": "Retype the no-break spaces on this line as plain ones.",
    r"(^\s*- |: )\s*(\{[\w-]+\}|\[[^]]*\]\s*[^\s,}]|[*&!%@`|>]\S)": (
        "Text that begins with a bracket or a symbol needs quotes around all of it."
    ),
    r'"[^"]*\\': "Text with a backslash needs 'single quotes'.",
    r"""(^\s*- |: )\s*["']""": "Check that quotes enclose the whole text, and the other kind is used inside.",
    r"^[^{]*: .*:(\s|$)": "Text that holds ': ' needs quotes around all of it.",
}


@dataclass(frozen=True, slots=True)
class YamlFile:
    path: Path
    value: Json  # Dicts, lists and scalars; None where nothing was typed.
    lines: dict[Place, int]
    comments: dict[Place, str]  # What follows an unquoted scalar, from the `#`: perhaps its lost end.

    def line(self, place: Place) -> int:
        """The line of a value, or of the nearest value around it."""
        while place and place not in self.lines:
            place = place[:-1]
        return self.lines.get(place, 1)

    def error(self, place: Place, message: str) -> UserError:
        return error_at(self.path, self.line(place), message)

    def warn(self, place: Place, message: str) -> None:
        warn(f"{self.path}:{self.line(place)}: {message}")


def read_yaml(path: Path, *, typed: bool = False) -> YamlFile:
    """With `typed`, unquoted numbers, `true`, `false` and `null` mean what they do in JSON."""
    text = refuse_conflicts(read_data(path), path)
    if found := UNPRINTABLE.search(text):
        line = len(LINE_BREAK.findall(text, 0, found.start())) + 1
        raise error_at(path, line, f"YAML forbids the character U+{ord(found[0]):04X}. Delete it.")
    _check_limits(_events(text, path), path)  # A pass of its own: keeping the events would take far more memory.
    builder = _Builder(path, LINE_BREAK.split(text), _events(text, path), typed)
    return YamlFile(path, builder.document(), builder.lines, builder.comments)


def placed_texts(value: Json, place: Place = ()) -> Iterator[tuple[Place, str]]:
    """Yield every text in a value, at any depth, after its place."""
    if isinstance(value, str):
        yield place, value
    elif isinstance(value, dict | list):
        for step, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from placed_texts(item, (*place, step))


def too_many_values(path: Path, line: int) -> UserError:
    fix = "Split the file, or save its questions as .csv or .jsonl."
    return error_at(path, line, f"this is over the limit of {limits.DOCUMENT_VALUES:,} keys and values. {fix}")


def _events(text: str, path: Path) -> Iterator[Event]:
    import yaml

    try:
        yield from yaml.parse(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader))
    except yaml.MarkedYAMLError as error:
        raise _syntax_error(error, LINE_BREAK.split(text), path) from None


@dataclass(slots=True)
class _Extent:
    """How large a value is once its aliases are written out."""

    anchor: str | None = None
    size: int = 1
    depth: int = 0


def _check_limits(events: Iterable[Event], path: Path) -> None:
    """Stop the parser early: a few lines of aliases to aliases can stand for billions of values."""
    around = [_Extent()]
    anchored: dict[str | None, _Extent] = {}
    aliased = values = 0
    for event in events:
        kind, ended = _kind(event), _Extent(size=0)
        if kind in ("SequenceStart", "MappingStart"):
            around.append(_Extent(event.anchor, depth=1))
        elif kind in ("SequenceEnd", "MappingEnd"):
            ended = around.pop()
        elif kind == "Scalar":
            ended = _Extent(event.anchor, size=1 + len(event.value) // 100)  # A long text weighs more.
        elif kind == "Alias":
            ended = anchored.get(event.anchor, ended)
            aliased += ended.size
        anchored[ended.anchor] = ended
        around[-1].size += ended.size
        around[-1].depth = max(around[-1].depth, ended.depth + 1)
        line = event.start_mark.line + 1
        if not kind.endswith("End") and (values := values + 1) > limits.DOCUMENT_VALUES:
            raise too_many_values(path, line)
        if len(around) - 1 + ended.depth > limits.NESTING:
            raise error_at(path, line, limits.TOO_DEEP)
        if aliased > limits.ALIASED_VALUES:
            raise error_at(path, line, f"aliases repeat more than {limits.ALIASED_VALUES:,} values. Use fewer.")


def _syntax_error(error: Any, source: list[str], path: Path) -> UserError:
    # An open quote or bracket is noticed far below the line that needs mending.
    left_open = re.search("quoted|flow|simple key", error.context or "")
    mark = error.context_mark if left_open else error.problem_mark
    index = min(mark.line, len(source) - 1)
    fixes = (fix for pattern, fix in SYNTAX_FIXES.items() if re.search(pattern, source[index][:1000]))
    fix = next(fixes, "Check the indentation, brackets and quotes here and just above.")
    return error_at(path, index + 1, f"not valid YAML ({error.problem}). {fix}")


def _kind(event: Event) -> str:
    return type(event).__name__.removesuffix("Event")


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def typed_value(text: str) -> Json:
    if text in NULLS:
        return None
    return json.loads(text) if NUMBER.fullmatch(text) else BOOLEANS.get(text.lower(), text)


@dataclass(slots=True)
class _Builder:
    path: Path
    source: list[str]
    events: Iterator[Event]
    typed: bool
    lines: dict[Place, int] = field(default_factory=dict)
    comments: dict[Place, str] = field(default_factory=dict)
    anchors: dict[str, Json] = field(default_factory=dict)

    def document(self) -> Json:
        value = None
        for event in self.events:
            if _kind(event) == "DocumentStart":
                found = self.node(next(self.events), ())
                if value is not None and found is not None:
                    raise self.error(event, "'---' begins a second document. Remove it, or split the file.")
                value = found if value is None else value
        return value

    def node(self, event: Event, place: Place) -> Json:
        self.lines.setdefault(place, event.start_mark.line + 1)
        if _kind(event) == "Alias":
            if event.anchor not in self.anchors:
                raise self.error(event, f"YAML reads '*{event.anchor}' as an alias. {QUOTE_IT}")
            return self.anchors[event.anchor]
        if event.tag and event.tag != "tag:yaml.org,2002:str":
            raise self.error(event, f"YAML reads a leading '!' as a tag, and tags are not allowed. {QUOTE_IT}")
        build = {"Scalar": self.scalar, "SequenceStart": self.sequence, "MappingStart": self.mapping}
        value = build[_kind(event)](event, place)
        if event.anchor:
            self.anchors[event.anchor] = value
        return value

    def scalar(self, event: Event, place: Place) -> Json:
        self.check_scalar(event)
        if event.style or event.tag:
            return event.value
        if (after := self.rest_of_line(event.end_mark).strip()).startswith("#"):
            self.comments[place] = after
        if not event.value:
            return None
        if not self.typed and after.startswith(","):
            self.check_comma(event)
        if not self.typed and event.value in NULLS:
            warn(f"{self.path}:{self.lines[place]}: '{event.value}' is read as text. Delete it, or quote it.")
        return typed_value(event.value) if self.typed else event.value

    def check_scalar(self, event: Event) -> None:
        """Refuse what is valid YAML but never what was meant."""
        if event.style == '"' and UNPRINTABLE.search(event.value):
            raise self.error(event, "in double quotes, a backslash makes a control code. Use 'single quotes'.")
        continuation = self.source[event.start_mark.line + 1 : event.end_mark.line + 1]
        if event.style not in ("|", ">") and any(self.is_item(line, event) for line in continuation):
            fix = "Line up the dashes, and close any quotes."
            raise self.error(event, f"the list item below would become part of this text. {fix}")

    def check_comma(self, event: Event) -> None:
        before = event.value[-20:]
        for found in SPLIT_VALUE.finditer(before + self.rest_of_line(event.end_mark)[:20]):
            if found.start() < len(before) < found.end():
                fix = "Put quotes around the whole value, or around each if they are several."
                raise self.error(event, f"YAML splits '{found[0]}' at the comma. {fix}")

    def is_item(self, line: str, scalar: Event) -> bool:
        """Within quotes, a dash that is indented further than the first line may be the text's own."""
        first = self.source[scalar.start_mark.line]
        is_nested = _indent(line) > _indent(first)
        return line.lstrip().startswith("- ") and not (scalar.style and is_nested)

    def sequence(self, start: Event, place: Place) -> Json:
        return [self.node(event, (*place, index)) for index, event in enumerate(self.until("SequenceEnd"))]

    def mapping(self, start: Event, place: Place) -> Json:
        found: dict[str, Json] = {}
        for event in self.until("MappingEnd"):
            if _kind(event) != "Scalar":
                raise self.error(event, f"YAML reads the brackets here as part of a key. {QUOTE_IT}")
            key = event.value
            if key in found:
                first = self.lines[(*place, key)]
                raise self.error(event, f"'{excerpt(key)}' is already on line {first}. Merge or rename them.")
            self.lines[(*place, key)] = event.start_mark.line + 1
            found[key] = self.node(next(self.events), (*place, key))
        # To YAML an unquoted `{domain}` is a mapping; to whoever typed it, it is text.
        placeholder = re.match(r"\{[\w-]+\}", self.rest_of_line(start.start_mark))
        return placeholder[0] if placeholder else self.merged(found, start)

    def merged(self, found: dict[str, Json], start: Event) -> dict[str, Json]:
        """Apply `<<: *defaults`, under which a mapping's own keys win."""
        bases = found.pop("<<", [])
        for base in bases if isinstance(bases, list) else [bases]:
            if not isinstance(base, dict):
                raise self.error(start, "'<<' merges mappings only. Point it at one, as in '<<: *defaults'.")
            found = base | found
        return found

    def until(self, kind: str) -> Iterator[Event]:
        while _kind(event := next(self.events)) != kind:
            yield event

    def rest_of_line(self, mark: Any) -> str:
        found = REST_OF_LINE.match(self.source[mark.line], mark.column) if mark.line < len(self.source) else None
        return found[0] if found else ""

    def error(self, event: Event, message: str) -> UserError:
        return error_at(self.path, event.start_mark.line + 1, message)
