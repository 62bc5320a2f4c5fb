"""The page of `grid`."""

from typing import TYPE_CHECKING

import altair as alt
import polars as pl

from arcbias._core.errors import counted, listed
from arcbias._core.terminal import with_interval
from arcbias.drawing import (
    COLOURS,
    Figure,
    Missing,
    Page,
    Section,
    Table,
    interval_line,
    layered,
    series,
)
from arcbias.drawing.charts import tooltips
from arcbias.evaluation.differences import p_as_text
from arcbias.statistics.slopes import SIGNIFICANCE
from arcbias.studies import treebanks_section

if TYPE_CHECKING:
    from arcbias.drawing.page import Block
    from arcbias.engine.stored_run import StoredRun

_MEAN = "mean of all"
_MOST_PANELS, _MOST_PAIRS, _MOST_SETTINGS = 12, 200, 400


class _Results:
    """The test scores with their mean over the treebanks, whose `treebank` is null."""

    def __init__(self, run: "StoredRun") -> None:
        self.run, self.measure = run, run.job["measure"]
        self.test = run.table("scores").filter(split="test")
        self.treebanks = self.test["treebank"].unique(maintain_order=True).to_list()
        self.entries = self.test["entry"].unique(maintain_order=True).to_list()
        self.differences = run.table("differences")
        self.overall = self.treebanks[0] if len(self.treebanks) == 1 else None
        """The value of `treebank` that sums all up."""

    def cells(self, measure: str) -> pl.DataFrame:
        """The `score` and the `sd` over the seeds, for each `treebank` and `entry`."""
        scores = self.test.select("treebank", "entry", "seed", measure)
        means = scores.group_by("entry", "seed", maintain_order=True).agg(
            pl.mean(measure), pl.len()
        )
        means = means.filter(len=len(self.treebanks)).drop("len")
        rows = pl.concat([scores, means], how="diagonal") if self.overall is None else scores
        by_entry = rows.group_by("treebank", "entry", maintain_order=True)
        return by_entry.agg(score=pl.mean(measure), sd=pl.std(measure))

    def leaders(self, treebank: str | None) -> list[str]:
        """The best entry, and then all that are not shown to be worse."""
        is_here = pl.col("treebank").eq_missing(pl.lit(treebank, pl.String))
        ranked = (
            self.cells(self.measure)
            .filter(is_here)
            .sort("score", descending=True, maintain_order=True)
        )
        holding = {
            *self.differences.filter(is_here, pl.col("p_holm") <= SIGNIFICANCE)[
                "first", "second"
            ].rows()
        }
        best = next(iter(ranked["entry"]), None)
        return [
            each for each in ranked["entry"] if holding.isdisjoint([(best, each), (each, best)])
        ]


def page(run: "StoredRun") -> Page:
    results = _Results(run)
    measure, other = results.measure, {"las": "uas", "uas": "las"}[results.measure]
    table, headline = _main_table(results, measure), _headline(results)
    sections = [
        Section("The scores", [_score_figure(results), table, _main_table(results, other)]),
        Section("Which differences hold", _differences(results)),
        Section("Accuracy against time", _times(results)),
        Section("The settings that were tried", _choices(results)),
        treebanks_section(run, run.used, "The treebanks that took part"),
    ]
    job = run.job
    sources = results.test["source"].drop_nulls().unique(maintain_order=True).to_list()
    byline = [
        "grid",
        run.data,
        *([f"trained on {listed(sources)}"] if job["train_on"] and len(sources) == 1 else []),
        counted(job["seeds"], "seed"),
        f"preset: {job['preset']}",
    ]
    return Page(
        headline,
        " · ".join(byline),
        sections,
        summary=[table, table.caption.replace("Bold", "A *"), headline],
    )


def _headline(results: _Results) -> str:
    name = results.measure.upper()
    if not (leaders := results.leaders(results.overall)):
        return "No algorithm was tested on every treebank, so there is no mean to rank them by."
    best, *close = leaders
    cells = results.cells(results.measure).filter(pl.col("treebank").eq_missing(results.overall))
    scope = (
        f"on {results.overall}" if results.overall else f"over {len(results.treebanks)} treebanks"
    )
    score = f"{cells.filter(entry=best)['score'].item():.2f}"
    unranked = [each for each in results.entries if each not in cells["entry"]]
    rest = f" Without a score on each treebank, {_few(unranked)} cannot be ranked." * bool(unranked)
    if len(cells) == 1:
        return f"{best} has a {name} of {score} {scope}.{rest}"
    verdict = f"but its lead over {_few(close)} may be chance" if close else "and its lead holds"
    return f"{best} has the best {name} {scope}, at {score}, {verdict}.{rest}"


def _few(entries: list[str]) -> str:
    return listed(entries) if 0 < len(entries) < 3 else counted(len(entries), "other")


def _as_text(rows: pl.DataFrame) -> pl.Series:
    texts = [
        None if score is None else f"{score:.2f}" + ("" if sd is None else f" ± {sd:.2f}")
        for score, sd in rows["score", "sd"].rows()
    ]
    return pl.Series("text", texts, pl.String)


def _main_table(results: _Results, measure: str) -> Table:
    """The longer of its two sides goes down the page."""
    cells = results.cells(measure)
    texts = dict(zip(cells["treebank", "entry"].rows(), _as_text(cells), strict=True))
    places = [*results.treebanks, *[None] * (results.overall is None)]
    is_ranked = measure == results.measure and len(results.entries) > 1
    best = {(each, entry) for each in places for entry in results.leaders(each) if is_ranked}
    titles = [each or _MEAN for each in places]
    if len(places) > max(len(results.entries), 5):
        side, keys = (
            titles,
            {entry: [(each, entry) for each in places] for entry in results.entries},
        )
    else:
        side = results.entries
        keys = {
            title: [(each, entry) for entry in side]
            for title, each in zip(titles, places, strict=True)
        }
    columns = (pl.Series(name, list(map(texts.get, own)), pl.String) for name, own in keys.items())
    seeds = results.run.job["seeds"]
    caption = (
        f"The mean and the standard deviation over {seeds} seeds."
        if seeds > 1
        else "Each parser was trained once, so the chance in training is not counted."
    )
    caption += " Bold marks the best score, and any that is not shown to be worse." * is_ranked
    bold = {name: [each in best for each in own] for name, own in keys.items()}
    corner = "algorithm" if side is results.entries else "treebank"
    rows = pl.DataFrame([pl.Series(corner + " " * (corner in keys), side), *columns])
    return Table(f"Test {measure.upper()}", caption, rows, bold=bold)


def _score_figure(results: _Results) -> Figure:
    shown = [*[None] * (results.overall is None), *results.treebanks][:_MOST_PANELS]
    rows = (
        results.cells(results.measure)
        .with_columns(pl.col("treebank").fill_null(_MEAN))
        .filter(pl.col("treebank").is_in(titles := [each or _MEAN for each in shown]))
        .with_columns(low=pl.col("score") - pl.col("sd"), high=pl.col("score") + pl.col("sd"))
    )
    base = alt.Chart().encode(y=alt.Y("entry:N", sort=results.entries, title=None))
    name, scale = results.measure.upper(), alt.Scale(zero=False, padding=10)
    chart = layered(
        interval_line(base, "score"),
        base.mark_point(color=COLOURS[0], size=30).encode(
            x=alt.X("score:Q", title=name, scale=scale, axis=alt.Axis(tickCount=4)),
            tooltip=tooltips("entry:N", score=".2f"),
        ),
        data=rows.drop("sd"),
        width=190 if len(shown) > 1 else 380,
        height=alt.Step(19),
    ).facet(alt.Facet("treebank:N", sort=titles), columns=3)
    caption = (
        "A dot is the mean over the seeds, and a line reaches one standard deviation each way."
    )
    if rest := len({*results.treebanks} - {*shown}):
        caption += f" The table has the other {counted(rest, 'treebank')}."
    return Figure(
        "scores", f"Test {name} by treebank", caption, chart.resolve_scale(x="independent")
    )


def _differences(results: _Results) -> list["Block"]:
    if results.differences.is_empty():
        return ["There is just one algorithm, so there is nothing to compare."]
    introduction = (
        "A difference can come from chance in two ways: the test sentences are a sample, and"
        " training draws random numbers. The test allows for both, and p is corrected over all"
        " pairs on one test set. A difference in the mean holds for these treebanks, and need not"
        " hold for others."
    )
    if results.run.job["seeds"] == 1:
        introduction += " With one seed, only the first kind of chance can be measured."
    gap, is_turned = pl.col("difference"), pl.col("difference") < 0
    pairs = results.differences.sort(pl.col("treebank").is_not_null(), maintain_order=True).select(
        pl.col("treebank").fill_null(_MEAN),
        better=pl.when(is_turned).then("second").otherwise("first"),
        worse=pl.when(is_turned).then("first").otherwise("second"),
        gap=gap.abs(),
        low=pl.when(is_turned).then(-pl.col("high")).otherwise("low"),
        high=pl.when(is_turned).then(-pl.col("low")).otherwise("high"),
        p="p_holm",
    )
    shown = pairs.head(_MOST_PAIRS)
    rows = shown.select(
        "treebank",
        "better",
        "worse",
        with_interval(shown["gap", "low", "high"], "z.2f").alias("difference (95% interval)"),
        pl.Series("corrected p", list(map(p_as_text, shown["p"])), pl.String),
        holds=pl.when(pl.col("p") <= SIGNIFICANCE).then(pl.lit("yes")).otherwise(pl.lit("no")),
    )
    caption = "The intervals are not corrected for the number of pairs."
    if len(shown) < len(pairs):
        caption += f" The run's table differences has all {len(pairs):,}."
    return [introduction, Table(f"Differences in {results.measure.upper()}", caption, rows)]


def _times(results: _Results) -> list["Block"]:
    title, name = "Accuracy against time", results.measure.upper()
    summary = results.run.table("summary").filter(pl.len().over("entry") == len(results.treebanks))
    seconds = pl.col("train_seconds")
    rows = summary.group_by("entry", maintain_order=True).agg(
        seconds.mean(),
        score=pl.mean(results.measure),
        words_per_second=1 / (1 / pl.col("words_per_second")).mean(),
    )
    if not rows["words_per_second"].count():
        return [Missing(title, "no parser ran here on every treebank")]
    marks = series("entry", rows["entry"].to_list())

    def panel(column: str, axis: str) -> alt.Chart:
        own = rows.filter(pl.col(column) > 0).select("entry", "score", column)
        points = alt.Chart(own, width=300, height=240).mark_point(size=70)
        return points.encode(  # type: ignore[no-any-return]
            x=alt.X(
                f"{column}:Q",
                title=axis,
                scale=alt.Scale(type="log", padding=14, nice=False),
                axis=alt.Axis(tickCount=4, format=",~r"),
            ),
            y=alt.Y("score:Q", title=f"test {name}", scale=alt.Scale(zero=False, padding=12)),
            tooltip=tooltips("entry:N", score=".2f"),
            **marks,
        )

    axes = {"train_seconds": "seconds to train", "words_per_second": "words parsed in a second"}
    chart = alt.hconcat(
        *(panel(column, axis) for column, axis in axes.items() if rows[column].count())
    )
    caption = (
        "Means over the treebanks. Times are CPU time on the workers that did the tasks, with any"
        " encoder's and without compiling. They are for the chosen setting alone."
    )
    table = rows.select(
        pl.col("entry").alias("algorithm"),
        pl.col("score").alias(name),
        *(pl.col(column).alias(axis) for column, axis in axes.items()),
    )
    formats = dict(zip(table.columns[1:], (".2f", ",.1f", ",.0f"), strict=True))
    return [Figure("time", title, caption, chart), Table("Times", caption, table, formats)]


def _choices(results: _Results) -> list["Block"]:
    scores, measure = results.run.table("scores"), results.measure
    tried = scores.filter(pl.col("split") != "test", pl.col("setting") != "")
    if tried.is_empty():
        return []
    keys = ["source", "split", "algorithm", "setting", "chosen"]
    cells = tried.group_by(keys, maintain_order=True).agg(
        score=pl.mean(measure), sd=pl.std(measure)
    )
    caption = "Bold marks the setting that was chosen. No other was run on a test set."
    if len(cells) > _MOST_SETTINGS:
        cells = cells.filter("chosen")
        caption = "These are the settings that were chosen. The run's table scores has the others."
    if (cells["split"] != "dev").any():
        caption += " Where there is no dev split, every fifth training sentence was held out."
    rows = cells.select(
        pl.col("source").alias("trained on"),
        pl.col("split").alias("scored on"),
        "algorithm",
        "setting",
        _as_text(cells).alias(measure.upper()),
    )
    bold = {measure.upper(): cells["chosen"].to_list()}
    return [Table(f"Dev {measure.upper()} of each setting", caption, rows, bold=bold)]
