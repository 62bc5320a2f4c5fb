"""What a page is made of. All its strings are plain text, and the template escapes them."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import polars as pl

from arcbias._core.errors import ArcbiasError
from arcbias._core.terminal import cells
from arcbias.drawing.charts import Chart, specification


@dataclass(frozen=True)
class Figure:
    """An Altair chart with its title and caption. The report also saves it as SVG and PDF."""

    name: str
    """The stem of its files, and its name for `run.figure`."""
    title: str
    caption: str
    chart: Chart


@dataclass(frozen=True)
class Table:
    """A DataFrame with its title and caption."""

    title: str
    caption: str
    rows: pl.DataFrame
    formats: Mapping[str, str] = field(default_factory=dict)
    """Format specifications such as `.2f`, by column."""


@dataclass(frozen=True)
class Missing:
    """Stands where a figure or a table would, and says why there is none."""

    title: str
    reason: str


@dataclass(frozen=True)
class Points:
    """A list of statements, each under a few words that say what it is about."""

    items: Sequence[tuple[str, str]]


@dataclass(frozen=True)
class Widget:
    """A template of its own, whose script reads `data` and draws `charts`."""

    template: str
    data: Mapping[str, Any]
    charts: Mapping[str, Chart]


Block = str | Figure | Table | Missing | Points | Widget


@dataclass(frozen=True)
class Section:
    """A heading, and the blocks under it. A string is a paragraph."""

    title: str
    blocks: Sequence[Block]


@dataclass(frozen=True)
class Page:
    """A report: its finding, a line on what it was made from, and its sections."""

    headline: str
    byline: str
    sections: Sequence[Section]
    warning: str | None = None
    """Shown above everything, and on every figure, since those travel alone."""

    @property
    def figures(self) -> list[Figure]:
        blocks = (block for section in self.sections for block in section.blocks)
        return [block for block in blocks if isinstance(block, Figure)]

    def to_json(self) -> dict[str, Any]:
        """All that it shows, as plain data. A run stores this, and the report is made from it."""
        sections = [
            {"title": section.title, "blocks": [self._block(each) for each in section.blocks]}
            for section in self.sections
        ]
        return {**vars(self), "sections": sections}

    def _block(self, block: Block) -> dict[str, Any]:
        if isinstance(block, str):
            return {"kind": "Paragraph", "text": block}
        if not isinstance(block, Block):
            kind = type(block).__name__
            raise ArcbiasError(
                f"a section holds text, Figure, Table, Points or Missing, not a {kind}"
            )
        content = {"kind": type(block).__name__, **vars(block)}
        if isinstance(block, Figure):
            content["chart"] = specification(block.chart, self.warning)
        elif isinstance(block, Widget):
            charts = block.charts.items()
            content["charts"] = {name: specification(each, self.warning) for name, each in charts}
        elif isinstance(block, Table):
            content["columns"] = block.rows.columns
            content["numeric"] = [dtype.is_numeric() for dtype in block.rows.dtypes]
            content["rows"] = cells(block.rows, block.formats)
        return content


def charts_in(page: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
    """The Vega-Lite specification of each figure of a stored page, by its name."""
    blocks = (block for section in page["sections"] for block in section["blocks"])
    charts: dict[str, dict[str, Any]] = {}
    for name, chart in (
        (each["name"], each["chart"]) for each in blocks if each["kind"] == "Figure"
    ):
        if name in charts or not re.fullmatch(r"\w[\w-]*", name):
            raise ArcbiasError(f"a figure needs a name of its own, fit for a file, not {name!r}")
        charts[name] = chart
    return charts
