"""The marks that start a line: blocks are laid out as the converter expects, and look-alikes are hidden from it."""

import re
from collections.abc import Iterator
from textwrap import dedent, indent

from bench.render.writers.answer_markdown.inline import hide, inline
from bench.text.direction import split_at_turns

_MARKER = r"(?:[*+-]|[1-9][0-9]{0,2}\.)(?=[ ]++\S)"
_ANY_ITEM = re.compile(rf"^([> ]*+)({_MARKER})", re.MULTILINE)
_BLOCK = re.compile(
    rf"""^(?P<indent>\ *+)(?:
      (?P<fence>`{{3,}}+|~{{3,}}+)(?P<language>[^`~\n]*+)\n
      (?P<code>(?:.*+\n)*?)(?:\ *+(?P=fence)[`~]*+\ *+\n|\Z)
    | (?P<rule>(?:-\ *+){{3,}}+|(?:\*\ *+){{3,}}+|(?:_\ *+){{3,}}+)\n
    | (?P<marker>{_MARKER})\ ++(?P<item>.*+\n)(?P<under>(?:\n*+(?P=indent)\ \ .*+\n)*+)
    | (?<=\ \ \ \ )(?P<indented>.++\n(?:\n*+\ {{4}}.*+\n)*+)
    | (?P<heading>(?:\#{{2,6}}|\#(?!\ ++(?:of\b|\d++(?!\.\ ))))\ ++\S.*+)\n  # Not "# of users" or "# 1 pick".
    | (?P<quote>>.*+\n(?:\ *+>.*+\n)*+)
    | (?P<header>(?=.*\|).++)\n(?=.*\|)(?=.*-)[-:|\ ]++\n(?P<rows>(?:(?=.*\|).++\n)*+)
    )""",
    re.MULTILINE | re.VERBOSE,
)
_AMOUNT = r"""(?: ?[A-Z]{2,3}(?=[ $]))?[^\w"“„«'\[\n]*+[\d¼-¾∞]"""
_STARTS_WITH_AMOUNT = re.compile(_AMOUNT)
_QUOTED_WORDS = re.compile(rf"^ *+>(?![>=])(?: {_MARKER} (?=\D)|(?!{_AMOUNT})(?! ?=).*\w)", re.MULTILINE)
_QUOTE_MARK = re.compile(r"^ *+> ?", re.MULTILINE)
_NUMBER_STOP = re.compile(r"\.(?<=\d\.)(?= )")
_LEADING_SPACE = re.compile(r"^[ \t]++", re.MULTILINE)
_PIPE_IN_CELL = re.compile(r"\\\||`[^`]*+`")


class Source:
    """An answer's `markdown` for the converter, and the `numbers` of its numbered items, which the converter drops."""

    def __init__(self, answer: str) -> None:
        text = _LEADING_SPACE.sub(lambda space: space[0].expandtabs(4), answer) if "\t" in answer else answer
        text = "".join(f"{line.rstrip()}\n" for line in text.split("\n"))
        self._items: list[tuple[str, str]] = _ANY_ITEM.findall(text)
        self.numbers: list[int] = []
        self.markdown = self._rewrite(text)

    def _rewrite(self, text: str) -> str:
        return "\n\n".join(self._blocks(text))

    def _blocks(self, text: str) -> Iterator[str]:
        done = position = 0
        while found := _BLOCK.search(text, position):
            if block := self._block(found):
                yield from _paragraphs(text[done : found.start()])
                yield block
                done = position = found.end()
            else:
                position = text.index("\n", found.start()) if found["marker"] or found["indented"] else found.end()
        yield from _paragraphs(text[done:])

    def _block(self, found: re.Match[str]) -> str | None:
        """The block as the converter should get it, or None if it only looks like one."""
        text, start = found.string, found.start()
        if found["fence"]:
            if not found["code"].strip():
                return None
            language = found["language"].strip()
            code = _code_block(re.sub(f"(?m)^{found['indent']}", "", found["code"]))
            return f"`{hide(language)}`\n\n{code}" if language else code
        if found["rule"]:
            is_between_blocks = text.endswith("\n\n", 0, start) and text[found.end() :].strip()
            return "___" if is_between_blocks else None
        if found["marker"]:
            return self._item(found) if self._is_item(found) else None
        if found["indented"]:
            continues_a_line = start > 1 and text[start - 2] != "\n"
            return None if continues_a_line else _code_block(dedent(found[0]))
        if found["heading"]:
            return inline(found["heading"])
        if found["quote"]:
            if not _QUOTED_WORDS.search(found["quote"]):
                return None
            return "> " + self._rewrite(_QUOTE_MARK.sub("", found["quote"])).replace("\n", "\n> ")
        return _table(found["header"], found["rows"].split("\n")[:-1])

    def _is_item(self, found: re.Match[str]) -> bool:
        """Tell an item from "- 5 °C", "+ 44 20", "42. Yes", a footnote, and pros and cons that are marked + and -."""
        marker, is_alone = found["marker"], len(self._items) <= 1
        if marker == "*":
            return not (is_alone and hide("*") in "".join(_paragraphs(found.string[: found.start()])))
        if marker not in "+-":
            return marker == "1." or not is_alone
        if (found["indent"], "+") in self._items and (found["indent"], "-") in self._items:
            return False
        return not (_STARTS_WITH_AMOUNT.match(found["item"]) and (is_alone or marker == "+"))

    def _item(self, found: re.Match[str]) -> str:
        marker, first = found["marker"], found["item"]
        if marker.endswith("."):
            self.numbers.append(int(marker[:-1]))
        if sign := re.match(_MARKER, first):  # As in "- - 5 °C".
            first = hide(sign[0]) + first[sign.end() :]
        # The converter wants an item's first block as it is, and the others four spaces in.
        lead, gap, more = self._rewrite(first + dedent(found["under"])).partition("\n\n")
        return f"{marker} {lead}{gap}{indent(more, '    ')}"


def _paragraphs(text: str) -> Iterator[str]:
    for paragraph in text.split("\n\n"):
        if paragraph := paragraph.strip("\n"):
            for part in split_at_turns(paragraph):
                yield "\n".join(map(_prose, part.split("\n")))


def _prose(line: str) -> str:
    words = line.lstrip(" ")
    margin = hide("\xa0" * (len(line) - len(words)))
    text = _NUMBER_STOP.sub(hide("."), inline(words)).replace("|", hide("|"))
    return margin + (hide(text[0]) + text[1:] if text.startswith(("#", ">", "+", "-")) else text)


def _code_block(code: str) -> str:
    """Write a code span that ends in a line break, as the converter knows no fence inside a list or a quote."""
    return "`" + hide(code.rstrip("\n") + "\n") + "`"


def _table(header: str, rows: list[str]) -> str:
    """Write a table. A row's surplus cells, which the converter would drop, stay in its last cell with their pipes."""
    names = _cells(header, None)
    lines = [names, ["-"] * len(names), *(_cells(row, len(names)) for row in rows)]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def _cells(row: str, most: int | None) -> list[str]:
    row = _PIPE_IN_CELL.sub(lambda found: found[0].replace("\\|", "|").replace("|", hide("|")), row)
    cells = row.strip().removeprefix("|").removesuffix("|").split("|", most - 1 if most else -1)
    return [inline(cell.strip()).replace("|", hide("|")) for cell in cells]
