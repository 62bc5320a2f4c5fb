"""What all experiments' pages share: a question, and findings with intervals."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, cast

import altair as alt
import polars as pl

from arcbias._core.errors import ArcbiasError, counted, unknown
from arcbias.drawing.charts import COLOURS, GREY, interval_line, layered, level, tooltips
from arcbias.drawing.page import Block, Figure, Page, Section, Table
from arcbias.engine.sections import treebanks_section
from arcbias.engine.stored_run import StoredRun
from arcbias.statistics.intervals import EFFECT
from arcbias.studies.experiments.bounds import bounded
from arcbias.treebank.bins import BINS
from arcbias.treebank.names import one_name

_MOST_PANELS, _MOST_MAIN_EFFECTS = 12, 20
_NO_TREEBANK = "No treebank took part, so this run has no finding."
_FORMATS = dict.fromkeys(("mean", "95% from", "to"), "z.2f")


class View:
    """A run, with the treebanks and the bin that its figures show."""

    def __init__(self, run: StoredRun) -> None:
        focus = run.focus
        self.run, self.job, self.table = run, run.job, run.table
        self.algorithms = [algorithm["name"] for algorithm in run.job["algorithms"]]
        self.treebanks = run.table("scores")["treebank"].unique(maintain_order=True).to_list()
        self.shown = self.treebanks[:_MOST_PANELS]
        self.findings = bounded(run.table("findings"))
        """A run of 0.2.0 stored them without their bounds."""
        self.is_on_one = bool(focus.treebank)
        if focus.treebank:
            self.shown = [one_name(self.treebanks, focus.treebank)]
        if focus.bin and "bin" not in run.job:
            raise ArcbiasError(f"{run.job['study']} has no figure for a bin")
        if focus.bin and focus.bin not in BINS:
            raise unknown("bin", focus.bin, BINS)
        self.bin = focus.bin or run.job.get("bin")

    @property
    def scope(self) -> str:
        return f"On {counted(len(self.treebanks), 'treebank')}"

    @property
    def panels(self) -> str:
        """What a caption adds if not every treebank has a panel."""
        left = len(self.treebanks) - len(self.shown)
        return f" For the other {left}, use arcbias report --treebank." if left else ""

    def in_panels(self, table: str) -> pl.DataFrame:
        return self.table(table).filter(pl.col("treebank").is_in(self.shown))

    def in_focus(self, table: str) -> pl.DataFrame:
        """For a figure that pools treebanks: all of them, unless one was asked for."""
        return self.in_panels(table) if self.is_on_one else self.table(table)

    def says(self, measure: str, effect: str, style: str = "+z.2f") -> str:
        """A finding's mean, with its interval if it has one."""
        rows = self.findings.filter(measure=measure, effect=effect)
        if rows.is_empty():
            return "(not measured)"
        mean, low, high = rows.select("mean", "low", "high").row(0)
        return f"{mean:{style}}" + ("" if low is None else f" ({low:{style}} to {high:{style}})")


@dataclass(frozen=True)
class ExperimentPage:
    """What one experiment's page has of its own."""

    question: str
    headline: Callable[[View], tuple[str, str]]
    """The finding in a short clause, and what the full sentence adds to that."""
    blocks: Callable[[View], Sequence[Block]]

    def __call__(self, run: StoredRun) -> Page:
        view = View(run)
        sections = [Section("Question", [self.question])]
        if view.treebanks:
            sections += [
                Section("Findings", [self._in_full(view), *_forests(view), _findings(view)]),
                Section("In detail", self.blocks(view)),
                treebanks_section(run, view.treebanks, "The treebanks that took part"),
            ]
        findings = [_findings(view)] if view.treebanks else []
        summary: list[Block] = [
            self.question,
            *findings,
            *(each.caption for each in findings),
            self._in_full(view),
        ]
        return Page(self._headline(view), _byline(view), sections, summary=summary)

    def _headline(self, view: View) -> str:
        return f"{view.scope}, {self.headline(view)[0]}." if view.treebanks else _NO_TREEBANK

    def _in_full(self, view: View) -> str:
        return f"{view.scope}, {''.join(self.headline(view))}." if view.treebanks else _NO_TREEBANK


def by_treebank(chart: alt.Chart | alt.LayerChart, size: int = 165) -> alt.FacetChart:
    """A panel for each treebank, with scales of its own."""
    panels = chart.properties(width=size, height=size * 3 // 4).facet("treebank:N", columns=4)
    return cast(alt.FacetChart, panels.resolve_scale(x="independent", y="independent"))


def number(field: str, title: str) -> dict[str, Any]:
    """The arguments of an axis that need not start at 0."""
    return {"shorthand": f"{field}:Q", "title": title, "scale": {"zero": False}}


def means(table: pl.DataFrame, keys: Sequence[str], *columns: str) -> pl.DataFrame:
    return table.group_by(keys, maintain_order=True).agg(pl.mean(*columns))


def _byline(view: View) -> str:
    trained_on = view.run.manifest["trained_on"]
    on_dev = sum(trained_on[name] == "dev" for name in view.treebanks)
    parts = [
        view.job["study"],
        view.run.data + (f", {on_dev} trained on dev" if on_dev else ""),
        f"parser: {view.run.manifest['parser']}",
        f"preset: {view.job['preset']}",
        counted(view.job["seeds"], "seed"),
    ]
    if broken := view.run.manifest["skipped_sentences"]:
        parts.append(f"skipped {counted(broken, 'broken sentence')}")
    return " · ".join(parts)


def _findings(view: View) -> Table:
    table = view.findings
    rows = table.select(
        *EFFECT,
        "mean",
        pl.col("low").alias("95% from"),
        pl.col("high").alias("to"),
        pl.format("{} of {}", "positive", "n").alias("above 0"),
    )
    caption = "An interval takes two treebanks, or seeds = 2 or more."
    if table["low"].count():
        caption = f"Means over {table['over'][0]}, with Student's interval, uncorrected."
    if "bin" in view.job:
        caption += f" EMDs are for sentences of {view.job['bin']} words."
    return Table("Findings", caption, rows, _FORMATS)


def _forests(view: View) -> list[Figure]:
    """The first measure's effects lead the page, and then come all."""
    if (findings := view.findings).is_empty():
        return []
    main = findings.filter(measure=findings["measure"][0]).head(_MOST_MAIN_EFFECTS)
    every = _forest(view, findings, "findings", "Each effect")
    if len(main) == len(findings):
        return [every]
    return [_forest(view, main, "main-findings", "The main effects"), every]


def _forest(view: View, findings: pl.DataFrame, name: str, title: str) -> Figure:
    unit = findings["over"][0].removesuffix("s")
    points = means(view.table("effects").join(findings, EFFECT, "semi"), [*EFFECT, unit], "value")
    points = points.sort(*EFFECT, unit)
    panels = []
    for (measure,), rows in findings.group_by("measure", maintain_order=True):
        y = alt.Y("effect:N", sort=rows["effect"].to_list(), title=None)
        each = alt.Chart(points.filter(measure=measure)).mark_tick(color=GREY, opacity=0.5)
        mean = alt.Chart().encode(y=y)
        panels.append(
            layered(
                each.encode(x=alt.X("value:Q", title=measure), y=y, tooltip=tooltips(f"{unit}:N")),
                interval_line(mean, "mean"),
                mean.mark_point(color=COLOURS[0]).encode(x="mean:Q"),
                level(x=0),
                data=rows,
                width=480,
                height=alt.Step(19),
            )
        )
    caption = f"A dot is the mean, a line its 95% interval, and a grey tick one {unit}."
    return Figure(name, title, caption, alt.vconcat(*panels))
