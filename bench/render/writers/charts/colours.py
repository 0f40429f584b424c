"""The colours of lines and marks. Each has a contrast of 3:1 on both a white card and a dark one."""

import math
from collections.abc import Iterator
from functools import cache
from itertools import cycle, islice, product

# Blue, orange, green, pink, violet, gold, cyan and crimson.
FIRST = ("#1f63d6", "#d55e00", "#009e73", "#cc79a7", "#8f62dd", "#857000", "#1b9dd1", "#c72864")
DARKEST, LIGHTEST = 0.135, 0.295  # The relative luminances that stand out from both #161b22 and white.
MOST_CHROMA = 0.19  # Stronger colours would draw the eye from the leaders.

Triple = tuple[float, float, float]


@cache
def palette(count: int) -> tuple[str, ...]:
    """Choose `count` colours, the most distinct first. They repeat only after about 700."""
    return tuple(islice(cycle(_by_distinctness()), count))


def _by_distinctness() -> Iterator[str]:
    """Give the first colours, and after them always the one that is farthest from all that were given."""
    yield from FIRST
    grid = ("#" + "".join(digit * 2 for digit in digits) for digits in product("0123456789abcdef", repeat=3))
    usable = [each for each in grid if DARKEST <= _luminance(each) <= LIGHTEST and _chroma(each) <= MOST_CHROMA]
    gaps = {colour: min(distance(colour, taken) for taken in FIRST) for colour in usable}
    while gaps:
        yield (farthest := max(gaps, key=gaps.__getitem__))
        gaps = {colour: min(gap, distance(colour, farthest)) for colour, gap in gaps.items() if colour != farthest}


def distance(one: str, other: str) -> float:
    """Measure how different two colours look. About 0.02 is just noticeable."""
    return math.dist(_oklab(one), _oklab(other))


def _chroma(colour: str) -> float:
    return math.hypot(*_oklab(colour)[1:])


def _luminance(colour: str) -> float:
    red, green, blue = _linear(colour)
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue


@cache
def _oklab(colour: str) -> Triple:
    red, green, blue = _linear(colour)
    long = (0.4122 * red + 0.5363 * green + 0.0514 * blue) ** (1 / 3)
    medium = (0.2119 * red + 0.6807 * green + 0.1074 * blue) ** (1 / 3)
    short = (0.0883 * red + 0.2817 * green + 0.6300 * blue) ** (1 / 3)
    return (
        0.2105 * long + 0.7936 * medium - 0.0041 * short,
        1.9780 * long - 2.4286 * medium + 0.4506 * short,
        0.0259 * long + 0.7828 * medium - 0.8087 * short,
    )


def _linear(colour: str) -> list[float]:
    channels = (byte / 255 for byte in bytes.fromhex(colour[1:]))
    return [each / 12.92 if each <= 0.04045 else ((each + 0.055) / 1.055) ** 2.4 for each in channels]
