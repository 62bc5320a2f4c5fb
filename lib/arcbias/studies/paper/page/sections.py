"""The page of a run of the paper's study, section by section."""

import polars as pl

from arcbias._core.errors import counted
from arcbias.drawing.page import Block, Page, Points, Section, Table
from arcbias.parsers.algorithm import CONTROL
from arcbias.studies.page import method_section, skipped_section
from arcbias.studies.paper.page import correlations, distributions, readings, robustness
from arcbias.studies.paper.page.displacement import by_displacement
from arcbias.studies.paper.page.explorer import explorer
from arcbias.studies.paper.page.finding import ON_READINGS, group_findings, headline
from arcbias.studies.paper.page.limits import limits
from arcbias.studies.paper.page.published import TABLE_NUMBERS
from arcbias.studies.paper.page.results import PaperRun
from arcbias.studies.run import ARTIFICIAL_WARNING, Run

_ANALYSES = {"displacement": "Figures 1 and 2", "distributions": "correlations"}
_TERMS = (
    "An algorithm's bias is the lengths and directions of the arcs that it builds when run at"
    " random. The EMD is how far those lie from a treebank's arcs, and δUAS is the algorithm's"
    " accuracy less the mean of its group. If a close fit helps, their correlation r is negative."
)


def page(run: Run) -> Page:
    results = PaperRun(run)
    groups = list(TABLE_NUMBERS)
    plotted = groups if results.job.walkers else [CONTROL]
    finding: list[Block] = [
        f"{_TERMS} {ON_READINGS}",
        Points(group_findings(results)),
        *correlations.overview(results),
    ]
    stated = limits(results)
    caveats: list[Block] = [f"Figures are for {results.words}.", Points(stated)]
    sections = [
        Section("The finding", finding),
        Section("What limits it", caveats if stated else []),
        Section(
            "Scores", [*_means(results), *(by_displacement(results, name) for name in plotted)]
        ),
        Section(
            "Distributions", [distributions.example(results), distributions.bin_sizes(results)]
        ),
        Section(
            "Correlations",
            [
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
        Section(
            "Robustness",
            [
                *robustness.size_rule(results),
                robustness.noise(results),
                robustness.languages(results),
            ],
        ),
        Section("Rivals", robustness.rivals(results)),
        Section("Explorer", [explorer(results)]),
        skipped_section(run, _ANALYSES),
        method_section(run),
    ]
    has_size_rule = not results.obstacle("distributions")
    chosen = f", {len(results.chosen)} in the correlations" if has_size_rule else ""
    return Page(
        headline(results),
        f"{run.data}{chosen} · {results.method}",
        [section for section in sections if section.blocks],
        ARTIFICIAL_WARNING if run.is_artificial else None,
    )


def _means(results: PaperRun) -> list[Block]:
    means = results.mean_scores()
    if means.is_empty():
        return []
    treebanks = counted(results.table("scores")["treebank"].n_unique(), "treebank")
    formats = dict.fromkeys(means.select(pl.selectors.float()).columns, ".2f")
    return [Table(f"Mean scores over {treebanks}", "", means, formats)]
