"""What a page is made of. All its strings are plain text, and the template escapes them."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import polars as pl

from arcbias._core.errors import ArcbiasError
from arcbias._core.terminal import cells, paragraph, text_table

if TYPE_CHECKING:
    from arcbias.drawing.charts import Chart

_MOST_ROWS_PRINTED = 50


@dataclass(frozen=True)
class Figure:
    """An Altair chart with its title and caption. The report also saves it as SVG and PDF."""

    name: str
    """The stem of its files, and its name for `run.figure`."""
    title: str
    caption: str
    chart: "Chart"
    is_for_papers: bool | None = None
    """Whether `arcbias export` takes it, which must not publish a treebank's text.

    By default, it takes one of your own if its data has only numbers and names that the run knows.
    """
    warning: str | None = None
    """Written on this figure, after any that the whole page has."""


@dataclass(frozen=True)
class Table:
    """A DataFrame with its title and caption."""

    title: str
    caption: str
    rows: pl.DataFrame
    formats: Mapping[str, str] = field(default_factory=dict)
    """Format specifications such as `.2f`, by column."""
    choices: Mapping[str, Sequence[Mapping[str, Any] | None]] = field(default_factory=dict)
    """By column, what a click on each cell shows, as `Gallery.choice` gives it."""
    is_for_papers: bool | None = None
    """As for a Figure."""
    bold: Mapping[str, Sequence[bool]] = field(default_factory=dict)
    """By column, whether each cell stands out. A terminal puts `*` after those."""

    def __post_init__(self) -> None:
        if not isinstance(self.rows, pl.DataFrame):
            raise ArcbiasError(f"a table's rows are a DataFrame, not a {type(self.rows).__name__}")
        for name, style in self.formats.items():
            try:
                cells(self.rows.select(pl.selectors.by_name(name, require_all=False)), self.formats)
            except (TypeError, ValueError):
                raise ArcbiasError(f"the format {style!r} does not fit the column {name}") from None


@dataclass(frozen=True)
class Missing:
    """Stands where a figure or a table would, and says why there is none."""

    title: str
    reason: str


@dataclass(frozen=True)
class Points:
    """A list of statements, each under a few words that say what it is about."""

    items: Sequence[tuple[str, str]]
    """Pairs of a title and a text."""

    def __post_init__(self) -> None:
        if any(isinstance(item, str) or len(item) != 2 for item in self.items):
            raise ArcbiasError("Points takes pairs of a title and a text")


@dataclass(frozen=True)
class Widget:
    """A template of its own, whose script reads `data` and draws `charts`."""

    template: str
    data: Mapping[str, Any]
    charts: Mapping[str, "Chart"]


Block = str | Figure | Table | Missing | Points | Widget


@dataclass(frozen=True)
class Section:
    """A heading, and the blocks under it. A string is a paragraph."""

    title: str
    blocks: Sequence[Block]

    def __post_init__(self) -> None:
        for block in self.blocks:
            if not isinstance(block, Block):
                kind = type(block).__name__
                raise ArcbiasError(
                    f"a section holds text, Figure, Table, Points or Missing, not a {kind}"
                )


@dataclass(frozen=True)
class Page:
    """A report: its finding in one short sentence, a line on what it was made from, its sections.

    Its first figure is the main one, and is shown straight under the headline.
    """

    headline: str
    byline: str
    sections: Sequence[Section]
    warning: str | None = None
    """Shown above everything, and on every figure, since those travel alone."""
    summary: Sequence[Block] = ()
    """The paragraphs, Points and tables for the terminal. By default it gets the headline."""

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
        return {**vars(self), "sections": sections, "summary": list(as_text(self.summary))}

    def _block(self, block: Block) -> dict[str, Any]:
        from arcbias.drawing.charts import specification

        if isinstance(block, str):
            return {"kind": "Paragraph", "text": block}
        content = {"kind": type(block).__name__, **vars(block)}
        if isinstance(block, Figure):
            stamp = " ".join(filter(None, (self.warning, block.warning)))
            try:
                content["chart"] = specification(block.chart, stamp)
            except (AttributeError, TypeError, ValueError) as error:
                cause = str(error).splitlines()[0]
                raise ArcbiasError(f"the figure {block.name} cannot be drawn: {cause}") from error
        elif isinstance(block, Widget):
            charts = block.charts.items()
            content["charts"] = {name: specification(each, self.warning) for name, each in charts}
        elif isinstance(block, Table):
            content["columns"] = block.rows.columns
            content["numeric"] = [dtype.is_numeric() for dtype in block.rows.dtypes]
            content["rows"] = cells(block.rows, block.formats)
        return content


def as_text(blocks: Iterable[Block]) -> Iterator[str]:
    """Those of a page's blocks that a terminal can show."""
    for block in blocks:
        if isinstance(block, Table) and len(block.rows):
            rest = len(block.rows) - _MOST_ROWS_PRINTED
            more = f"\n  ... and {rest:,} more on the page" if rest > 0 else ""
            rows = text_table(block.rows[:_MOST_ROWS_PRINTED], block.formats, block.bold)
            yield f"{block.title}\n{rows}{more}"
        elif isinstance(block, Points):
            yield "\n".join(paragraph(f"{title}: {text}") for title, text in block.items)
        elif isinstance(block, Missing):
            yield f"{block.title}: {block.reason}"
        elif isinstance(block, str):
            yield paragraph(block)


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
