"""matplotlib as a source of SVG that is the same every time and follows the page's theme."""

import io
import re
import warnings
from collections.abc import Callable
from html import escape
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# matplotlib rejects var(), so charts are drawn in the light theme's colours, which are then made fallbacks.
INK, MUTED, RULE, PAPER = "#1f2328", "#59636e", "#d1d9e0", "#fffffe"
THEMED = {INK: "ink", MUTED: "muted", RULE: "rule", PAPER: "paper"}
FONTS = "system-ui, -apple-system, 'Segoe UI', Roboto, sans-serif"
FONT_POINTS = 10

STYLE: Any = {
    "svg.fonttype": "none",
    "svg.hashsalt": "askbench",
    "text.parse_math": False,
    "font.size": FONT_POINTS,
    "text.color": INK,
    "axes.edgecolor": RULE,
    "axes.labelcolor": MUTED,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.spines.left": False,
    "axes.axisbelow": True,
    "grid.color": RULE,
    "grid.linewidth": 0.6,
    "xtick.color": RULE,
    "xtick.labelcolor": MUTED,
    "ytick.labelcolor": MUTED,
    "ytick.left": False,
}


def drawn(draw: Callable[["Figure"], None]) -> str:
    from matplotlib import style
    from matplotlib.figure import Figure

    with style.context(["default", STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # The browser draws the text, in its own fonts.
        figure = Figure()
        draw(figure)
        out = io.StringIO()
        metadata = dict.fromkeys(("Date", "Creator", "Format", "Type"))
        figure.savefig(out, format="svg", transparent=True, bbox_inches="tight", metadata=metadata)
    svg = out.getvalue()
    svg = re.sub(r"<defs>\s*<style.*?</style>\s*</defs>", "", svg[svg.index("<svg") :], count=1, flags=re.DOTALL)
    return re.sub(r"<[^>]+>", lambda tag: _compact(tag[0]), re.sub(r">\s*\n\s*<", "><", svg))


def standalone(svg: str, label: str) -> str:
    """For an <img>, which knows nothing of the page behind it and so needs a ground of its own."""
    return _labelled(svg, label).replace(">", f'><rect width="100%" height="100%" fill="{PAPER}"/>', 1) + "\n"


def inline(svg: str, label: str, prefix: str) -> str:
    """For a page, where ids must differ between charts."""

    def retag(match: re.Match[str]) -> str:
        tag = re.sub(r'( id="|href="#|url\(#)', rf"\1{prefix}-", match[0])
        for colour, name in THEMED.items():
            tag = tag.replace(f": {colour}", f": var(--{name}, {colour})")
        return tag

    return _labelled(re.sub(r"<[^>]+>", retag, svg), label)


def _compact(tag: str) -> str:
    tag = re.sub(r"font-family: [^;\"]*;? ?", "", " ".join(tag.split()))
    return re.sub(r"(\d\.\d\d)\d+", r"\1", tag) if not tag.startswith("<svg") else tag


def _labelled(svg: str, label: str) -> str:
    return svg.replace("<svg", f'<svg role="img" aria-label="{escape(label)}" font-family="{FONTS}"', 1)
