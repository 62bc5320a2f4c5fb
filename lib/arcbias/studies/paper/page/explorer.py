"""The part of the page that shows any treebank, bin and algorithm."""

from collections.abc import Mapping, Sequence
from typing import Any

import altair as alt
import numpy as np
import polars as pl

from arcbias.drawing.charts import layered, series
from arcbias.drawing.page import Missing, Widget
from arcbias.engine.distributions import OBSERVED
from arcbias.statistics.grid import dense
from arcbias.studies.paper.page.correlations import point_size, scatter_chart
from arcbias.studies.paper.page.distributions import distribution_chart
from arcbias.studies.paper.page.results import PLOTTED_DISPLACEMENTS, PaperRun
from arcbias.treebank.bins import BINS

_WHOLE = 10_000
"""Shares are stored as whole parts of this, which keeps the page small."""
_FIGURES = ("emd", "emd_se", "uas", "delta_uas", "delta_uas_se")


def explorer(results: PaperRun) -> Widget | Missing:
    if not results.measured:
        return Missing("Explorer", "no treebank's distributions were measured")
    axes: dict[str, Sequence[str]] = {"treebank": results.measured, "bin": list(BINS)}
    figures = dense(results.points, {**axes, "algorithm": results.algorithms}, _FIGURES)
    correlations = results.table("correlations").drop_nulls("r")
    data = {
        "treebanks": results.measured,
        "bins": list(BINS),
        "algorithms": results.algorithms,
        "groups": [algorithm.group for algorithm in results.job.walkers],
        "start": {"treebank": results.treebank or results.measured[0], "bin": results.bin},
        "chosen": results.chosen,
        "delexicalised": results.run.delexicalised,
        "skipped": results.table("skipped").select("treebank", "reason").rows(),
        "uasOf": "this bin" if results.job.reading.uas == "bin" else "the whole test split",
        "sentences": dense(results.table("bins"), axes, ["sentences"])[..., 0].tolist(),
        "figureNames": _FIGURES,
        "figures": np.where(np.isnan(figures), None, figures.round(5)).tolist(),  # type: ignore[call-overload]
        "correlations": correlations.select("group", "bin", "r").to_dicts(),
        "reach": PLOTTED_DISPLACEMENTS,
        "whole": _WHOLE,
        "shares": _shares(results, axes),
    }
    marks = series("algorithm", results.algorithms)
    ring = (
        alt.Chart(alt.NamedData("marked"))
        .mark_point(filled=False, size=220, stroke="black", strokeWidth=1.6)
        .encode(x="emd:Q", y="delta_uas:Q")
    )
    own = ring.mark_point(size=60).encode(**marks)
    scatter = scatter_chart(alt.NamedData("points"), marks, point_size(len(results.chosen)))
    charts = {
        "distribution": distribution_chart(
            alt.NamedData(OBSERVED), alt.NamedData("inherent"), marks
        ),
        "scatter": layered(scatter, own, ring, width=340, height=250),
    }
    return Widget("explorer.html", data, charts)


def _shares(results: PaperRun, axes: Mapping[str, Sequence[str]]) -> Any:
    """By treebank, bin, source and displacement. The observed distribution is the first source."""
    places = [str(place) for place in range(-PLOTTED_DISPLACEMENTS, PLOTTED_DISPLACEMENTS + 1)]
    axes = {**axes, "source": [OBSERVED, *results.algorithms], "displacement": places}
    plotted = (
        results.run.scan("distributions")
        .filter(pl.col("displacement").abs() <= PLOTTED_DISPLACEMENTS)
        .select(
            *(pl.col(name).cast(pl.String).cast(pl.Enum(axes[name])) for name in axes),
            "probability",
        )
        .collect(engine="streaming")
    )
    shares = np.nan_to_num(dense(plotted, axes, ["probability"])[..., 0])
    return (shares * _WHOLE).round().astype(int).tolist()
