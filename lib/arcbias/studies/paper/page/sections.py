"""The page of a run of the paper's study, section by section."""

from collections.abc import Iterator

import polars as pl

from arcbias._core.errors import counted
from arcbias.drawing.charts import ticks_by_algorithm
from arcbias.drawing.page import Block, Figure, Page, Points, Section, Table
from arcbias.engine.sections import repairs_in_words, skipped_section, treebanks_section
from arcbias.engine.stored_run import StoredRun
from arcbias.parsers.algorithm import CONTROL
from arcbias.studies.paper.page import correlations, distributions, readings, robustness, slopes
from arcbias.studies.paper.page.displacement import by_displacement
from arcbias.studies.paper.page.explorer import explorer
from arcbias.studies.paper.page.finding import group_findings, headline, in_full, is_tested
from arcbias.studies.paper.page.limits import in_brief, limits, main_limit
from arcbias.studies.paper.page.published import TABLE_NUMBERS
from arcbias.studies.paper.page.results import PaperRun
from arcbias.studies.paper.page.terms import BIAS, DELTA_UAS, R_WITHIN, READINGS, SLOPE
from arcbias.treebank.bins import UNBINNED

_ANALYSES = {
    "displacement": "Figures 1 and 2",
    "distributions": "the EMDs and the correlations",
    "correlations": "the correlations",
}


def page(run: StoredRun) -> Page:
    results = PaperRun(run)
    groups = list(TABLE_NUMBERS)
    plotted = groups if results.job.walkers else [CONTROL]
    stated = limits(results)
    caveats: list[Block] = [results.basis, Points(stated)]
    finding: list[Block] = [
        f"{R_WITHIN} Sentences are grouped by length into bins, and each bin has its own EMD. An"
        " interval in brackets is at 95%, and p is corrected for the number of bins."
        f" {results.basis}",
        Points(group_findings(results)),
        *correlations.overview(results),
    ]
    brief = [("The result", in_full(results)), *in_brief(results)]
    sections = [
        Section("In brief", [Points(brief), f"{BIAS} {DELTA_UAS}", READINGS]),
        Section("The finding", finding),
        Section("What limits it", caveats if stated else []),
        Section(
            "Scores",
            [
                *_lead_figure(results),
                *_means(results),
                *(by_displacement(results, name) for name in plotted),
            ],
        ),
        Section(
            "Distributions",
            [
                distributions.example(results),
                *repairs_in_words(run),
                distributions.bin_sizes(results),
            ],
        ),
        Section(
            "Correlations",
            [
                *correlations.beside_the_paper(results),
                *(
                    block(results, group)
                    for group in groups
                    for block in (correlations.scatter, correlations.correlation_table)
                ),
                correlations.pair_scatter(results),
                correlations.pairs_by_bin(results),
            ],
        ),
        Section(
            "Readings",
            [
                readings.INTRODUCTION,
                *(readings.readings_grid(results, group) for group in results.job.groups),
            ],
        ),
        Section("Related languages", [SLOPE, *slopes.related_languages(results)]),
        Section(
            "Robustness",
            [
                *robustness.size_rule(results),
                robustness.noise(results),
                robustness.languages(results),
            ],
        ),
        Section("Other explanations", robustness.rivals(results)),
        Section("Explorer", [explorer(results)]),
        treebanks_section(run, results.chosen, "The treebanks of the correlations"),
        skipped_section(run, _ANALYSES),
    ]
    has_size_rule = not results.obstacle("distributions")
    chosen = f", {len(results.chosen)} in the correlations" if has_size_rule else ""
    return Page(
        headline(results),
        f"{run.data}{chosen} · {results.method}",
        [section for section in sections if section.blocks],
        summary=list(_summary(results)),
    )


def _summary(results: PaperRun) -> Iterator[Block]:
    if results.run.is_artificial:
        yield in_full(results)
        yield "For the paper's real treebanks: arcbias run paper, or make run-all JOB=paper"
        return
    if on_dev := [name for name, split in results.run.trained_on.items() if split == "dev"]:
        yield f"Trained on the dev split: {', '.join(on_dev)}"
    yield from _means(results) or _mean_distances(results)
    yield in_full(results)
    if is_tested(results):
        yield main_limit(results)


def _mean_distances(results: PaperRun) -> list[Block]:
    emd = results.table("emd").filter(bin=UNBINNED)
    means = emd.group_by("algorithm", maintain_order=True).agg(EMD=pl.mean("emd"))
    title = "Mean EMD between the observed and the inherent distribution"
    return [Table(title, "", means, {"EMD": ".3f"})]


def _lead_figure(results: PaperRun) -> list[Block]:
    """It leads the page of a run that has no correlation."""
    rows = results.table("scores").select(
        "treebank", "algorithm", lead=pl.col("uas") - pl.mean("uas").over("treebank")
    )
    if rows.is_empty():
        return []
    chart = ticks_by_algorithm(rows, "lead", "UAS minus the treebank's mean (points)")
    caption = "UAS is the percentage of words that get the right head. A tick is a treebank."
    return [Figure("scores", "How the algorithms compare on each treebank", caption, chart)]


def _means(results: PaperRun) -> list[Block]:
    means = results.mean_scores()
    if means.is_empty():
        return []
    treebanks = counted(results.table("scores")["treebank"].n_unique(), "treebank")
    formats = dict.fromkeys(means.select(pl.selectors.float()).columns, ".2f")
    return [
        Table(
            f"Mean scores over {treebanks}",
            "LAS is the percentage of words with the right head and the right label.",
            means,
            formats,
        )
    ]
