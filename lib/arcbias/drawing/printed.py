"""A chart at the width of a paper's column or page, with its text at a size that can be read."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from arcbias.drawing.html import as_svg, size_of

_POINTS_PER_PIXEL, _LABEL_PIXELS = 0.7, 11
_NARROWEST, _WIDEST = 0.45, 1.25
"""How far a panel's width may be changed."""


class Printed(NamedTuple):
    specification: dict[str, Any]
    svg: str
    height: float
    label_size: float
    """Both are in points."""


def printed(name: str, chart: Mapping[str, Any], width: float) -> Printed:
    """Its panels are made narrower or wider first. Only what is left is scaled."""
    wanted = width / _POINTS_PER_PIXEL
    whole, half = (size_of(as_svg(name, _stretched(chart, each)))[0] for each in (1, 0.5))
    factor = 1 + (wanted - whole) / (2 * (whole - half)) if whole - half > 1 else 1
    fitted = _stretched(chart, min(max(factor, _NARROWEST), _WIDEST))
    svg = as_svg(name, fitted)
    across, down = size_of(svg)
    room = max(across, wanted)
    scale = width / room
    # A PDF gets a point for each of an SVG's units.
    frame = (
        f'width="{width}" height="{down * scale:.2f}"'
        f' viewBox="{(across - room) / 2:.2f} 0 {room:.2f} {down}"'
    )
    framed = re.sub(r'width="[^"]*" height="[^"]*" viewBox="[^"]*"', frame, svg, count=1)
    return Printed(fitted, framed, down * scale, _LABEL_PIXELS * scale)


def _stretched(part: Any, factor: float) -> Any:
    if isinstance(part, list):
        return [_stretched(each, factor) for each in part]
    if not isinstance(part, Mapping):
        return part
    kept = ("datasets", "data", "config", "mark", "encoding")
    own = {key: each if key in kept else _stretched(each, factor) for key, each in part.items()}
    for key, by in (("width", factor), ("height", min(1, factor**0.5))):
        if isinstance(own.get(key), int | float):
            own[key] = round(own[key] * by)
    return own
