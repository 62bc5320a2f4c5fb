"""A chart's room, worked out from its specification, and its fit to a paper's column."""

import altair as alt
import polars as pl
import pytest

from arcbias.drawing import layered
from arcbias.drawing.charts import specification
from arcbias.drawing.html import as_svg, size_of
from arcbias.drawing.latex import COLUMN_WIDTH, PAGE_WIDTH
from arcbias.drawing.narrow import narrowed
from arcbias.drawing.panels import panels_of
from arcbias.drawing.printed import printed

ROWS = pl.DataFrame({"x": range(6), "two": list("ababab"), "three": list("aabbcc")})
ONE = alt.Chart(ROWS, width=200, height=80).mark_point().encode(x="x:Q", y="x:Q")
CHARTS = {
    "one": (ONE, 200, 1),
    "beside": (ONE | (ONE & ONE), 400, 2),
    "wrapped": (alt.concat(ONE, ONE, ONE, columns=2), 400, 2),
    "grid": (ONE.facet(column="two:N", row="three:N"), 400, 3),
    "facet": (ONE.facet("three:N", columns=2), 400, 2),
    "channel": (ONE.encode(column="three:N"), 600, 1),
    "wrapping channel": (ONE.encode(facet=alt.Facet("three:N", columns=1)), 200, 3),
    "repeat": (ONE.encode(y=alt.Y(alt.repeat(), type="nominal")).repeat(["two", "three"]), 400, 1),
}


@pytest.mark.parametrize(("chart", "width", "rows"), CHARTS.values(), ids=CHARTS)
def test_every_arrangement_is_measured_and_fills_the_page(chart, width, rows):
    plain = specification(chart, "A warning")
    assert panels_of(plain) == (width, rows)
    form = printed("it", plain, PAGE_WIDTH)
    assert size_of(form.svg)[0] == PAGE_WIDTH
    assert 7.4 < form.label_size < 7.8


def test_a_long_warning_does_not_shrink_a_figure_in_a_column():
    chart = narrowed(specification(ONE, "This warning is far longer than a column is wide. " * 3))
    assert printed("it", chart, COLUMN_WIDTH).label_size > 7.4


def test_a_warning_leaves_a_charts_own_title_and_parameters():
    size = alt.param(value=77)
    chart = ONE.mark_point(strokeWidth=size).add_params(size).properties(title="Its own")
    svg = as_svg("it", specification(chart.interactive(), "A warning"))
    assert all(each in svg for each in ("Its own", "A warning", 'stroke-width="77"'))


def test_layers_take_their_types_from_the_data_as_in_altair():
    layers = [alt.Chart().mark_bar(size=3).encode(x=each, y="x:Q") for each in ("two", "two:N")]
    assert layered(*layers, data=ROWS).to_dict() == alt.layer(*layers, data=ROWS).to_dict()
