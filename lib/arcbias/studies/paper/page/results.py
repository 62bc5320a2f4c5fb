"""A run of the paper's study, and the views of it that its texts and figures share."""

from functools import cached_property
from itertools import combinations

import polars as pl

from arcbias._core.errors import counted, unknown
from arcbias.engine.keys import NO_PARSER
from arcbias.engine.stored_run import StoredRun
from arcbias.statistics.correlations import FEWEST_TO_RESAMPLE
from arcbias.studies.paper.job import StoredJob
from arcbias.studies.paper.points import points
from arcbias.studies.paper.slopes import TESTED_BIN
from arcbias.treebank.bins import BINS
from arcbias.treebank.names import one_name

PLOTTED_DISPLACEMENTS = 15
TOO_FEW = f"could not be computed: that takes {FEWEST_TO_RESAMPLE} treebanks"
_MOST_PAIRS = 10
"""Of one group. Their number grows as the square of the algorithms'."""
_PAPERS_TREEBANK = "German-GSD"


class PaperRun:
    """A run, with the bin and the treebank that its page shows."""

    def __init__(self, run: StoredRun) -> None:
        self.run, self.table = run, run.table
        self.job = StoredJob.of(run.job)
        self.algorithms = [algorithm.name for algorithm in self.job.walkers]
        self.measured = self.table("bins")["treebank"].unique(maintain_order=True).to_list()
        too_small = set(self.table("skipped")["treebank"])
        self.chosen = [name for name in self.measured if name not in too_small]
        """The treebanks of the correlations."""
        self.bin = self._bin(run.focus.bin)
        self.treebank = self._treebank(run.focus.treebank)

    @property
    def method(self) -> str:
        version = self.run.manifest["parser_version"]
        parser = self.run.manifest["parser"] + (f" v{version}" if version else "")
        learners = self.table("scores")["learner"].drop_nulls().unique(maintain_order=True)
        if {*learners} - {"svm"}:
            parser += f" ({', '.join(learners)})"
        if "predicted" in (tagging := set(self.table("scores")["tagging"])):
            parser += " · gold and predicted tags" if "gold" in tagging else " · predicted tags"
        seeds = f" · {self.job.seeds} seeds" if self.job.seeds > 1 else ""
        return (
            f"parser: {parser} · {self.job.reading.name} reading · {self.job.estimator} EMD{seeds}"
        )

    @property
    def words(self) -> str:
        return f"sentences of {self.bin} words"

    @property
    def basis(self) -> str:
        """What a correlation in the bin that is shown is between."""
        uas = "those same sentences" if self.job.reading.uas == "bin" else "the whole test set"
        return f"The EMD is that of {self.words}, and the UAS that of {uas}."

    @cached_property
    def points(self) -> pl.DataFrame:
        return points(self.table("emd"), self.table, self.job.reading)

    def correlated(self, algorithms: list[str]) -> pl.DataFrame:
        """The points of the correlation in the bin that is shown."""
        return self.points.filter(
            pl.col("treebank").is_in(self.chosen),
            pl.col("algorithm").is_in(algorithms),
            bin=self.bin,
        ).drop_nulls(["emd", "delta_uas"])

    def of_some_pairs(self, table: str) -> pl.DataFrame:
        """The rows of as many pairs of algorithms as a figure has room for."""
        return self.table(table).filter(
            pl.concat_list("first", "second").is_in(list(map(list, self._shown_pairs)))
        )

    @property
    def on_pairs(self) -> str:
        """What a caption adds if not every pair is shown."""
        left = len(self.job.pairs) + len(self.job.control_pairs) - len(self._shown_pairs)
        command = 'arcbias sql RUN "SELECT * FROM pairwise", or FROM displacement_tests'
        return f" For {counted(left, 'more pair')}: {command}." if left else ""

    @cached_property
    def _shown_pairs(self) -> list[tuple[str, str]]:
        by_group = (list(combinations(names, 2)) for names in self.job.groups.values())
        return [
            pair for pairs in (*by_group, self.job.control_pairs) for pair in pairs[:_MOST_PAIRS]
        ]

    def mean_scores(self) -> pl.DataFrame:
        scores = self.table("scores").group_by("algorithm", "group", maintain_order=True)
        return scores.agg(UAS=pl.col("uas").mean(), LAS=pl.col("las").mean())

    def obstacle(self, analysis: str, group: str | None = None) -> str | None:
        """What in the job rules out the comparison of a group's algorithms, if anything does."""
        if self.job.parser == NO_PARSER:
            return 'no parser was trained (parser = "none")'
        if analysis not in self.job.analyses:
            return f'"{analysis}" is not among the job\'s analyses'
        if group and len(members := self.job.groups.get(group, [])) < 2:
            return f"the job has {counted(len(members), f'{group} algorithm')}, and it takes two"
        return None

    def no_correlation(self, group: str) -> str | None:
        """Why a group has no r in the bin that is shown, if it has none."""
        if obstacle := self.obstacle("distributions", group):
            return obstacle
        if not self.chosen:
            return (
                "no treebank has as many trees as the job asks for"
                if self.measured
                else "no treebank was parsed"
            )
        note: str | None = self.table("correlations").filter(group=group, bin=self.bin)["note"][0]
        return note

    def _bin(self, wanted: str | None) -> str:
        if wanted is not None:
            if wanted not in BINS:
                raise unknown("bin", wanted, BINS)
            return wanted
        filled = self.table("bins").filter(pl.col("arcs") > 0)["bin"]
        return TESTED_BIN if TESTED_BIN in filled or filled.is_empty() else str(filled[0])

    def _treebank(self, wanted: str | None) -> str | None:
        if wanted is not None:
            return one_name(self.measured, wanted)
        filled = self.table("bins").filter(pl.col("arcs") > 0, bin=self.bin)
        names = filled.sort("sentences", descending=True, maintain_order=True)["treebank"].to_list()
        return _PAPERS_TREEBANK if _PAPERS_TREEBANK in names else next(iter(names), None)


def on_intervals(rows: pl.DataFrame) -> str:
    """What a caption should say of the intervals of these correlations."""
    if rows["r_low"].is_null().all():
        return f"Intervals {TOO_FEW}."
    return "With the 95% interval, where there are enough treebanks for one."
