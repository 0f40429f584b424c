"""The marks within a line: code, links and emphasis are kept, and every other mark is hidden from the converter.

A hidden character is swapped for a control character, which no answer holds by now, until `reveal` swaps it back.
"""

import re
from html import escape

_STAND_INS = {mark: chr(0x86 + at) for at, mark in enumerate("\\&*_`[]()<>|#+-.!'\" \t\n\xa0")}
_HIDE = str.maketrans(_STAND_INS)
_ESCAPED = {stand_in: escape(mark) for mark, stand_in in _STAND_INS.items()}
_STAND_IN = re.compile(f"[{''.join(_ESCAPED)}]")
_STAR, _UNDERSCORE = "\x04", "\x05"  # These hold the place of marks that have been paired.

# A mark that touches one of these is an operator or part of a name. Chinese, Korean, Arabic and Hebrew are left out,
# because they join other words to an emphasised one.
_OPERAND = r"0-9A-Za-z\u00b2\u00b3\u00b9\u00c0-\u052f"
_CJK = r"\u3001-\ud7ff\uff01-\uff9f"
_URL = r"(?i:https?)://(?:[^\s()<>]++|\([^\s()<>]*+\))++"
_CODE_OR_LINK_MARK = re.compile(r"[\\`<&\]]")  # Far quicker to rule out than the pattern below.
_CODE_OR_LINK = re.compile(
    rf"""(?=[\\`\[<!\]&])(?:
      (?<![{_OPERAND}`])(?P<ticks>`++)(?P<code>.+?)(?<!`)(?P=ticks)(?!`)(?!(?<=\s`)\w)
    | (?P<bang>!(?=\[\[?\d+\])|(?<!!))  # An image stays text, but in "Yes![1](…)" the mark ends a sentence.
      \[(?!\s*+\])(?P<label>(?:[^\[\]]++|\[[^\[\]]*+\])++)\]
      \(\ *+<?(?P<url>{_URL})>?(?P<title>\ ++(?:"[^"]*+"|'[^']*+'))?\ *+\)
    | <(?P<address>{_URL})>
    | \\[*_`\[\\]? | `++ | \]\( | [<&]
    | \[\d++\](?!\()  # The converter is slow to find that a citation is no link.
    )""",
    re.VERBOSE,
)
_BOLD = re.compile(
    rf"""\*\*(?<!\*\*\*)(?:(?<![{_OPERAND})]\*\*)|(?=[{_CJK}]))(?<![^*]/\*\*)(?=\*?[^\s*,)/])
    (?: ((?:[^*]++|\*(?!\*))++\*?) (?<![\s(])\*\*(?!\*)(?:(?![{_OPERAND}])|(?<=[{_CJK}]\*\*))
      | (\w++|[^*]++(?<=[:.!?]))\*\*(?=[^\W\d]) )  # "**Acme**s" and "**Note:**text".
    """,
    re.VERBOSE,
)
_ITALIC = re.compile(
    rf"""\*(?<![{_OPERAND})\]{_STAND_INS["]"]}*/=^.]\*)(?![\s.,;:)\]}}/])(?!(?<=["']\*)["'])
    ([^*]++) (?<![\s(\[{{/=^,])\*(?![{_OPERAND}*(]|\.\w)""",
    re.VERBOSE,
)
_UNDERSCORED = re.compile(
    rf"""(?=_)(?<![\w/=.@{{}})\]{_STAND_INS["]"]}{_STAND_INS["_"]}-])
    (?!__(?:[a-z\d]++|[A-Z\d]++)__)  # Not "__init__" or "__FILE__".
    (__?)(?![\s.,;:)\]{{])([^_]++)(?<![\s(\[/])\1(?!\w|\.\w|[(/@])""",
    re.VERBOSE,
)
_WORD = re.compile(r"[0-9A-Za-z$%\xa1-\U0010ffff]")


def hide(text: str) -> str:
    return text.translate(_HIDE)


def reveal(html: str) -> str:
    return _STAND_IN.sub(lambda found: _ESCAPED[found[0]], html)


def inline(line: str) -> str:
    """Hide the marks of a line that are not plainly code, a web link or emphasis."""
    if _CODE_OR_LINK_MARK.search(line):
        line = _CODE_OR_LINK.sub(_code_or_link, line)
    if "*" in line:
        line = _BOLD.sub(lambda found: _paired(found, found[1] or found[2], _STAR * 2), line)
        line = _ITALIC.sub(lambda found: _paired(found, found[1], _STAR), line)
        line = line.replace("*", _STAND_INS["*"]).replace(_STAR, "*")
    if "_" in line:
        line = _UNDERSCORED.sub(lambda found: _paired(found, found[2], _UNDERSCORE * len(found[1])), line)
        line = line.replace("_", _STAND_INS["_"]).replace(_UNDERSCORE, "_")
    return line


def _code_or_link(found: re.Match[str]) -> str:
    if found["code"]:
        return f"`{hide(found['code'])}`"
    if found["url"]:
        label = _CODE_OR_LINK.sub(_code_or_link, found["label"])
        return f"{hide(found['bang'])}[{label}]({hide(found['url'])}){hide(found['title'] or '')}"
    if found["address"]:
        return f"[{hide(found['address'])}]({hide(found['address'])})"
    return hide(found[0])


def _paired(found: re.Match[str], content: str, mark: str) -> str:
    return f"{mark}{content}{mark}" if _WORD.search(content) else found[0]
