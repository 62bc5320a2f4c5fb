"""The look that all charts share, and the kinds that several pages draw."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import cycle, islice
from typing import Any, cast

import altair as alt
import polars as pl
from altair.utils.schemapi import debug_mode

Chart = alt.Chart | alt.LayerChart | alt.VConcatChart | alt.HConcatChart | alt.FacetChart

Marks = dict[str, Any]
"""The channels that tell series apart."""

COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
"""Okabe and Ito's, which stay apart under every common colour blindness, without their yellow."""
OTHER_COLOURS = ("#222222", "#8C6D31", "#6A51A3", "#969696")
"""For a second kind of series in one figure, which must not be taken for the first."""
GREY = "#6b6b6b"
"""The colour of lines that only guide the eye."""
_SHAPES = ("circle", "square", "triangle-up", "diamond", "triangle-down", "cross")
_DASHES = ([1, 0], [6, 3], [2, 2], [8, 3, 2, 3], [12, 4], [1, 4], [6, 2, 1, 2, 1, 2], [3, 6])
_TALLEST, _LOWEST_ROW = 420, 13
_STAMP = {"orient": "bottom", "anchor": "start", "color": GREY, "fontSize": 10}
_TOP_LEVEL_KEYS = (
    *("$schema", "autosize", "background", "config", "data"),
    *("datasets", "padding", "params", "usermeta"),
)
_TEXT = {"labelFontSize": 11, "titleFontSize": 12, "titleFontWeight": "normal"}
_CONFIG = {
    "font": "Liberation Sans, Arial, Helvetica, sans-serif",
    "aria": False,
    "view": {"stroke": None},
    "axis": {**_TEXT, "gridColor": "#ececec", "labelLimit": 280},
    "legend": {**_TEXT, "orient": "top", "labelLimit": 420, "symbolOpacity": 1},
    "header": {"labelFontSize": 12, "labelFontWeight": "bold", "title": None},
    "title": {"fontSize": 12},
    "line": {"strokeWidth": 1.6},
    "point": {"filled": True, "opacity": 1, "size": 42},
}


def specification(chart: Chart, stamp: str | None = None) -> dict[str, Any]:
    """The chart as Vega-Lite, with `stamp` written under it. The tests validate it."""
    with alt.data_transformers.disable_max_rows(), debug_mode(False):
        plain = chart.to_dict(validate=False)
    if stamp:
        # Altair would copy the whole chart several times over to wrap it.
        outer = {key: plain.pop(key) for key in _TOP_LEVEL_KEYS if key in plain}
        plain = {**outer, "vconcat": [plain], "title": {"text": stamp, **_STAMP}}
    return {**plain, "config": _CONFIG}


def series(
    field: str,
    names: Sequence[str],
    among: Sequence[str] = (),
    legend: bool = True,
    colours: Sequence[str] = COLOURS,
) -> Marks:
    """A colour and a shape for each name. By its place `among` others, it keeps them everywhere."""
    places = [(among or names).index(name) for name in names]

    def scale(choices: Sequence[str]) -> alt.Scale:
        endless = list(islice(cycle(choices), max(places, default=0) + 1))
        return alt.Scale(domain=list(names), range=[endless[place] for place in places])

    key = alt.Legend(title=None, columns=4) if legend else None
    return {
        "color": alt.Color(f"{field}:N", scale=scale(colours), legend=key),
        "shape": alt.Shape(f"{field}:N", scale=scale(_SHAPES), legend=key),
    }


def dashed(field: str, names: Sequence[str]) -> Marks:
    """A colour and a dash for each name, for lines that have no markers to tell them apart."""
    key = alt.Legend(title=None, columns=4, symbolType="stroke", symbolSize=900)

    def scale(choices: Sequence[Any]) -> alt.Scale:
        return alt.Scale(domain=list(names), range=list(islice(cycle(choices), len(names))))

    return {
        "color": alt.Color(f"{field}:N", scale=scale(COLOURS), legend=key),
        "strokeDash": alt.StrokeDash(f"{field}:N", scale=scale(_DASHES), legend=key),
    }


def layered(*charts: alt.Chart | alt.LayerChart, **properties: Any) -> alt.LayerChart:
    """Charts on top of one another. `properties` are Altair's, such as `data` and `width`."""
    with debug_mode(False):
        return alt.LayerChart(layer=[_light(each) for each in charts], **properties)


def _light(chart: alt.Chart | alt.LayerChart) -> alt.Chart | alt.LayerChart:
    """With plain dicts inside. Altair copies a part, unset keys too, each time that it is nested.

    A channel whose type is to be read from the data cannot be made plain yet.
    """
    if not isinstance(chart, alt.Chart):
        return chart
    light = chart.copy(deep=False)
    if isinstance(light.encoding, alt.SchemaBase):
        with suppress(ValueError):
            light.encoding = alt.FacetedEncoding(**light.encoding.to_dict(validate=False))
    if isinstance(light.mark, alt.SchemaBase):
        light.mark = light.mark.to_dict(validate=False)
    return light


def joined_points(base: alt.Chart, marks: Marks, **point: Any) -> alt.LayerChart:
    """A line with markers for each of the `series`."""
    return layered(
        base.mark_line().encode(color=marks["color"]), base.mark_point(**point).encode(**marks)
    )


def level(**at: float) -> alt.Chart:
    """A dashed line across the chart whose data it is given, at `x` or at `y`."""
    rule = alt.Chart().transform_aggregate(n="count()").mark_rule(color=GREY, strokeDash=[4, 3])
    kinds = {"x": alt.XDatum, "y": alt.YDatum}
    return cast(alt.Chart, rule.encode(*(kinds[axis](value) for axis, value in at.items())))


def tooltips(*fields: str, **formats: str) -> list[alt.Tooltip]:
    """For `fields` with their types, as in `"bin:N"`, and then for numbers in their `formats`."""
    numbers = (alt.Tooltip(f"{field}:Q", format=style) for field, style in formats.items())
    return [*map(alt.Tooltip, fields), *numbers]


def interval_line(base: alt.Chart, value: str, low: str = "low", high: str = "high") -> alt.Chart:
    """A line from the column `low` to `high`, for each row of a chart that has a `y` already.

    Where those are null it has no length and lies at `value`, since a scale needs numbers.
    """
    start, end = (f"isValid(datum.{each}) ? datum.{each} : datum.{value}" for each in (low, high))
    line = base.transform_calculate(start=start, end=end).mark_rule(
        color=COLOURS[0], strokeWidth=1.6
    )
    return cast(alt.Chart, line.encode(x="start:Q", x2="end:Q"))


def steps_for(rows: int, usual: int) -> alt.Step:
    """The height of each row of a main figure, which should fit a screen."""
    return alt.Step(max(_LOWEST_ROW, min(usual, _TALLEST // max(rows, 1))))


def bars(rows: pl.DataFrame, title: str, style: str = ",d") -> alt.LayerChart:
    """A bar with its `count` for each `label`, in the order of the rows."""
    axis = alt.Axis(tickMinStep=1, tickCount=5, format=",d")
    base = alt.Chart().encode(
        x=alt.X("count:Q", title=title, axis=axis), y=alt.Y("label:N", sort=None, title=None)
    )
    return layered(
        base.mark_bar(color=COLOURS[0]),
        base.mark_text(align="left", dx=4).encode(text=alt.Text("count:Q", format=style)),
        data=rows.select("label", "count"),
        width=480,
        height=steps_for(len(rows), 22),
    )


def ticks_by_algorithm(rows: pl.DataFrame, field: str, title: str) -> alt.LayerChart:
    """A row for each `algorithm`, with a tick for each `treebank`, around a line at zero."""
    ticks = (
        alt.Chart()
        .mark_tick(color=COLOURS[0], opacity=0.7, thickness=2)
        .encode(
            x=alt.X(f"{field}:Q", title=title, scale=alt.Scale(padding=8)),
            y=alt.Y("algorithm:N", sort=None, title=None),
            tooltip=tooltips("treebank:N", **{field: "+.2f"}),
        )
    )
    height = steps_for(rows["algorithm"].n_unique(), 26)
    return layered(level(x=0), ticks, data=rows, width=480, height=height)


def forest(rows: pl.DataFrame, panel: str, title: str, width: int = 280) -> alt.FacetChart:
    """`r` from `r_low` to `r_high` for each `label`, in a column for each value of `panel`."""
    labels, panels = (rows[name].unique(maintain_order=True).to_list() for name in ("label", panel))
    base = alt.Chart().encode(y=alt.Y("label:N", sort=labels, title=None))
    scale = alt.Scale(domain=[-1, 1])
    layers = layered(
        interval_line(base, "r", "r_low", "r_high"),
        base.mark_point(color=COLOURS[0]).encode(
            x=alt.X("r:Q", scale=scale, title=title, axis=alt.Axis(tickCount=5)),
            tooltip=tooltips("label:N", r=".3f"),
        ),
        level(x=0),
        data=rows.select("label", panel, "r", "r_low", "r_high"),
    )
    return layers.properties(width=width, height=alt.Step(19)).facet(
        alt.Facet(f"{panel}:N", sort=panels), columns=3
    )
