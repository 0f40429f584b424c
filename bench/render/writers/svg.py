"""Drawing shapes with matplotlib, as SVG that is small, the same every time, and follows the page's theme."""

import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from html import escape
from itertools import groupby
from typing import TYPE_CHECKING, Any, Literal
from xml.etree import ElementTree

from bench.files import ignoring_warnings

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.transforms import Transform

# matplotlib rejects var(), so charts are drawn in the light theme's colours, which are then made fallbacks.
INK, MUTED, RULE, PAPER = "#16202c", "#5b6675", "#e3e7ec", "#fffffe"
THEMED = {INK: "ink", MUTED: "muted", RULE: "rule", PAPER: "paper"}
FONTS = "system-ui, -apple-system, 'Segoe UI', Roboto, sans-serif"
FONT_SIZE = 12
WIDE, NARROW = 520, 300  # The inside of a card that takes half a page, and of one on a phone.

STYLE: Any = {"svg.fonttype": "none", "svg.hashsalt": "askbench", "text.parse_math": False, "font.size": FONT_SIZE}
HALO = f"paint-order: stroke; stroke: {PAPER}; stroke-width: 4; stroke-linejoin: round"

XY = tuple[float, float]  # In pixels, from the top left.
Align = Literal["left", "center", "right"]


@dataclass(frozen=True)
class Line:
    strokes: Sequence[Sequence[XY]]
    colour: str
    width: float = 1
    opacity: float = 1
    dashed: bool = False


@dataclass(frozen=True)
class Area:
    outline: Sequence[XY]
    colour: str
    opacity: float


@dataclass(frozen=True)
class Marks:
    places: Sequence[XY]
    colour: str
    marker: str
    size: float = 8
    fill: str = ""  # Its colour, unless given.


@dataclass(frozen=True)
class Text:
    text: str
    x: float
    y: float  # Of its middle.
    align: Align = "left"
    colour: str = INK
    bold: bool = False
    halo: bool = False  # Keeps the lines behind it from striking it through.


Shape = Line | Area | Marks | Text


@dataclass(frozen=True)
class Drawing:
    height: float
    shapes: Sequence[Shape]  # Areas are drawn first and text last. Lines and marks are drawn in this order.
    width: int = WIDE


def drawn(drawing: Drawing) -> str:
    from matplotlib import style
    from matplotlib.figure import Figure
    from matplotlib.transforms import Affine2D

    width, height, out = drawing.width, round(drawing.height), io.StringIO()
    # The warnings are about missing glyphs, but the browser draws the text in its own fonts.
    # matplotlib's style is global too, so it is changed inside the lock that `ignoring_warnings` holds.
    with ignoring_warnings(), style.context(["default", STYLE]):
        figure = Figure(figsize=(width / 72, height / 72), dpi=72, frameon=False)
        from_top = Affine2D().scale(1, -1).translate(0, height)
        for shape in _in_drawing_order(drawing.shapes):
            figure.add_artist(_artist(shape, from_top))
        figure.savefig(out, format="svg")
    size = f'width="{width}" height="{height}" viewBox="0 0 {width} {height}"'
    return f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-size="{FONT_SIZE}">{_compact(out.getvalue())}</svg>'


def standalone(svg: str, label: str) -> str:
    """Prepare a chart for an <img>, which cannot use the page's theme and so needs a background of its own."""
    return _labelled(svg, label).replace(">", f'><rect width="100%" height="100%" fill="{PAPER}"/>', 1) + "\n"


def inline(svg: str, label: str, prefix: str) -> str:
    """Prepare a chart for embedding in a page: it takes the theme's colours, and its ids get a prefix."""

    def retag(match: re.Match[str]) -> str:
        tag = re.sub(r'( id="|href="#)', rf"\1{prefix}-", match[0])
        for colour, name in THEMED.items():
            tag = tag.replace(f":{colour}", f":var(--{name},{colour})")
        return tag

    return _labelled(re.sub(r"<[^>]+>", retag, svg), label)


def _labelled(svg: str, label: str) -> str:
    return svg.replace("<svg", f'<svg role="img" aria-label="{escape(label)}" font-family="{FONTS}"', 1)


def _in_drawing_order(shapes: Sequence[Shape]) -> list[Shape]:
    """Drop empty marks, and bring texts of one style together so that the style is written once."""
    texts = [shape for shape in shapes if isinstance(shape, Text)]
    others = [
        shape for shape in shapes if isinstance(shape, Line | Area) or (isinstance(shape, Marks) and shape.places)
    ]
    return [*others, *sorted(texts, key=lambda text: (text.colour, text.align, text.bold, text.halo))]


def _artist(shape: Shape, transform: "Transform") -> "Artist":
    from matplotlib import lines, patches, text

    artist: Artist
    match shape:
        case Line():
            lift = (float("nan"), float("nan"))
            places = [place for stroke in shape.strokes for place in (*stroke, lift)]
            artist = lines.Line2D(*_columns(places), color=shape.colour, linewidth=shape.width, alpha=shape.opacity)
            artist.set(linestyle=(0, (3, 2)) if shape.dashed else "-", solid_capstyle="butt", zorder=1)
        case Area():
            artist = patches.Polygon(shape.outline, facecolor=shape.colour, alpha=shape.opacity, zorder=0)
        case Marks():
            artist = lines.Line2D(*_columns(shape.places), color=shape.colour, linestyle="", zorder=1)
            artist.set(marker=shape.marker, markersize=shape.size, markerfacecolor=shape.fill or shape.colour)
        case Text():
            baseline = shape.y + FONT_SIZE / 3
            artist = text.Text(shape.x, baseline, shape.text, color=shape.colour, horizontalalignment=shape.align)
            artist.set(fontweight="bold" if shape.bold else "normal", gid="halo" if shape.halo else None)
    artist.set(transform=transform, clip_on=False)
    return artist


def _columns(places: Sequence[XY]) -> tuple[list[float], list[float]]:
    return [x for x, _ in places], [y for _, y in places]


def _compact(svg: str) -> str:
    """Shrink matplotlib's SVG to a fifth by dropping wrappers, rounding numbers and grouping elements of one style."""
    figure = ElementTree.fromstring(svg).find("{*}g")
    assert figure is not None
    markers = {path.attrib["id"]: path.attrib["d"] for path in figure.iterfind(".//{*}defs/{*}path")}
    ids = {outline: f"m{at}" for at, outline in enumerate(dict.fromkeys(markers.values()))}
    definitions = "".join(f'<path id="{name}" d="{_path(outline)}"/>' for outline, name in ids.items())
    elements = _elements(figure, {name: ids[outline] for name, outline in markers.items()})
    runs = groupby(elements, key=lambda element: _style(element[0]))
    return f"<defs>{definitions}</defs>" + "".join(
        f'<g style="{style}">{"".join(markup for _, markup in run)}</g>' for style, run in runs
    )


def _elements(group: ElementTree.Element, marker_ids: dict[str, str]) -> Iterator[tuple[str, str]]:
    """The style and the markup of everything that is drawn."""
    for element in group:
        style = element.get("style", "")
        place = f'x="{_short(float(element.get("x", 0)))}" y="{_short(float(element.get("y", 0)))}"'
        match element.tag.rpartition("}")[2]:
            case "g":
                yield from _elements(element, marker_ids)
            case "path" if element.get("d"):
                yield style, f'<path d="{_path(element.attrib["d"])}"/>'
            case "use":
                marker = marker_ids[element.attrib["{http://www.w3.org/1999/xlink}href"].removeprefix("#")]
                yield style, f'<use href="#{marker}" {place}/>'
            case "text":
                style += f"; {HALO}" if group.get("id") == "halo" else ""
                yield style, f"<text {place}>{escape(element.text or '', quote=False)}</text>"


def _style(style: str) -> str:
    """Drop the rules that are defaults, or are set once for the whole chart."""
    style = re.sub(r"font: (\d+ )?[^;]*", lambda font: "font-weight: 700" if font[1] else "", style)  # matplotlib 3.9.
    needless = ("font-family", "font-size", "text-anchor:start", "stroke-dashoffset", "stroke-linejoin:miter")
    return ";".join(rule for rule in style.replace(" ", "").split(";") if rule and not rule.startswith(needless))


def _path(path: str) -> str:
    """The same path in relative moves, which are shorter."""
    moves, x, y = [], 0.0, 0.0
    for command, arguments in re.findall(r"([MLCz])([^MLCz]*)", path):
        numbers = [round(float(number), 1) for number in arguments.split()]
        steps = [_short(number - (x, y)[at % 2]) for at, number in enumerate(numbers)]
        if command == "L" and "0" in steps:
            command, steps = ("H", steps[:1]) if steps[1] == "0" else ("V", steps[1:])
        moves.append(command.lower() + " ".join(steps).replace(" -", "-"))
        x, y = numbers[-2:] or (x, y)
    return "".join(moves)


def _short(number: float) -> str:
    return f"{round(number, 1) + 0:g}"  # Adding 0 turns -0 into 0.
