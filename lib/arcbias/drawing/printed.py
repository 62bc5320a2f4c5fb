"""A chart at the width of a paper's column or page, with its text at a size that can be read."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from arcbias.drawing.html import as_svg, size_of
from arcbias.drawing.panels import panels_of

_POINTS_PER_PIXEL, _LABEL_PIXELS = 0.7, 11
_NARROWEST, _WIDEST = 0.45, 1.25
"""How far a panel's width may be changed."""
_LEAST_FILLED, _MOST_FILLED = 0.94, 1.03
"""The share of the width that a chart may take as it is drawn. What is too much is scaled away."""
_LEAST_MARGIN = 50
"""The pixels that a plain axis takes."""


class Printed(NamedTuple):
    specification: dict[str, Any]
    svg: str
    height: float
    label_size: float
    """Both are in points."""


def printed(name: str, chart: Mapping[str, Any], width: float) -> Printed:
    """Its panels are made narrower or wider first. Only what is left is scaled."""
    wanted = width / _POINTS_PER_PIXEL
    fitted, svg = _fitted(name, chart, wanted)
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


def _fitted(name: str, chart: Mapping[str, Any], wanted: float) -> tuple[dict[str, Any], str]:
    """It is drawn with a guess at its margins, and once more if they turn out otherwise."""
    if not (panels := panels_of(chart).width):
        return dict(chart), as_svg(name, dict(chart))

    def factor_for(margins: float) -> float:
        return min(max((wanted - margins) / panels, _NARROWEST), _WIDEST)

    guess = factor_for(_LEAST_MARGIN + (1 - _LEAST_FILLED) * wanted)
    svg = as_svg(name, fitted := _stretched(chart, guess))
    across = size_of(svg)[0]
    better = factor_for(across - guess * panels)
    if better == guess or _LEAST_FILLED <= across / wanted <= _MOST_FILLED:
        return fitted, svg
    again = as_svg(name, refitted := _stretched(chart, better))
    # A legend or a title that is wider than the panels keeps the width as it was.
    return (fitted, svg) if size_of(again)[0] == across > wanted else (refitted, again)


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
