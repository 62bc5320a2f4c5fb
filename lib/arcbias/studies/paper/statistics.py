"""The tables that take all treebanks together: the correlations, and how far they hold."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import polars as pl

from arcbias.bias.reading import Reading, every_reading
from arcbias.engine.keys import NO_PARSER
from arcbias.parsers.algorithm import CONTROL
from arcbias.statistics.correlations import correlations, pairwise
from arcbias.statistics.grid import Grid, grids
from arcbias.statistics.noise import noise_shares
from arcbias.statistics.rivals import rivals
from arcbias.studies.paper.job import PaperJob
from arcbias.studies.paper.points import points, with_clusters
from arcbias.studies.paper.slopes import slopes_by_bin

STATISTICS = ("correlations", "pairwise", "readings", "robustness", "rivals", "slopes")
_SIZE_RULES = (0, 100, 200, 300, 500, 750, 1000, 1500, 2000, 5000)
"""Each is asked of both splits, as the paper's 1,000 is."""


def method(job: PaperJob, reading: Reading) -> dict[str, pl.Expr]:
    """The columns that say how a figure was made."""
    columns = {"estimator": job.estimator, "reading": reading.name, **reading.columns()}
    return {name: pl.lit(value) for name, value in columns.items()}


class _Check(NamedTuple):
    """A choice of treebanks, and the columns of `robustness` that say which."""

    subset: str
    min_train_trees: int
    min_test_trees: int
    treebanks: frozenset[str]
    language: str | None = None
    family: str | None = None


class Statistics:
    """Takes the tables that the treebanks gave, whose `emd` is under every reading."""

    def __init__(self, tables: Mapping[str, pl.DataFrame], job: PaperJob) -> None:
        self._tables, self._job = tables, job
        self._emd, self._sizes = tables["emd"], tables["_sizes"]
        self.chosen = self._meeting(job.min_train_trees, job.min_test_trees)
        """The treebanks of the correlations."""

    def tables(self) -> dict[str, pl.DataFrame]:
        """Where there is nothing to correlate, they have their columns and no rows."""
        job = self._job
        groups = job.groups or {CONTROL: job.controls}
        by_group = [self._of_group(group, names) for group, names in groups.items()]
        tables = {name: pl.concat(group[name] for group in by_group) for name in STATISTICS}
        if job.parser == NO_PARSER or "distributions" not in job.analyses:
            return {name: table.clear() for name, table in tables.items()}
        return tables

    def _of_group(self, group: str, algorithms: Sequence[str]) -> dict[str, pl.DataFrame]:
        job = self._job

        def labelled(table: pl.DataFrame, reading: Reading = job.reading) -> pl.DataFrame:
            return table.select(pl.lit(group).alias("group"), pl.all()).with_columns(
                parser=pl.lit(job.parser_of(algorithms)), **method(job, reading)
            )

        def under(reading: Reading) -> pl.DataFrame:
            chosen = _only(self._grids(reading, algorithms), self.chosen)
            return labelled(correlations(chosen, job.seed), reading)

        have_moves = all(each.variant for each in job.walkers if each.name in algorithms)
        applying = (each for each in every_reading() if have_moves or each.counts_word_arcs)
        readings = {reading: under(reading) for reading in applying}
        parsed = self._grids(job.reading, algorithms)
        chosen = _only(parsed, self.chosen)
        return {
            "correlations": readings[job.reading],
            "pairwise": labelled(pairwise(chosen)),
            "readings": pl.concat(readings.values()),
            "robustness": labelled(pl.concat(self._robustness(parsed))),
            "rivals": labelled(rivals(chosen, self._profiles(), job.seed)),
            "slopes": pl.concat(
                labelled(slopes_by_bin(self.chosen_points(reading), algorithms, job.seed), reading)
                for reading in readings
                if reading.name != "custom" or reading == job.reading
            ),
        }

    def chosen_points(self, reading: Reading) -> pl.DataFrame:
        """Those of the treebanks of the correlations, each with its `family` and `cluster`."""
        chosen = self._points(reading).filter(pl.col("treebank").is_in(list(self.chosen)))
        return with_clusters(chosen, self._tables["treebanks"])

    def _points(self, reading: Reading) -> pl.DataFrame:
        emd = self._emd.filter(reading.holds(self._emd.columns))
        return points(emd, self._tables.__getitem__, reading)

    def _grids(self, reading: Reading, algorithms: Sequence[str]) -> dict[str, Grid]:
        return grids(self._points(reading), algorithms)

    def _robustness(self, parsed: Mapping[str, Grid]) -> Iterator[pl.DataFrame]:
        for check in self._checks():
            bins = _only(parsed, check.treebanks)
            table = correlations(bins, None if check.language or check.family else self._job.seed)
            yield table.hstack(noise_shares(bins)).select(
                pl.lit(check.subset).alias("subset"),
                pl.lit(check.min_train_trees, pl.Int64).alias("min_train_trees"),
                pl.lit(check.min_test_trees, pl.Int64).alias("min_test_trees"),
                pl.lit(check.language, pl.String).alias("language"),
                pl.all(),
                pl.lit(check.family, pl.String).alias("family"),
            )

    def _checks(self) -> Iterator[_Check]:
        own = self._job.min_train_trees, self._job.min_test_trees
        # Without the first analysis, the treebanks that break the job's rule are not parsed.
        lowest = 0 if "displacement" in self._job.analyses else max(own)
        for rule in sorted({own, *((size, size) for size in _SIZE_RULES if size >= lowest)}):
            yield _Check("size_rule", *rule, self._meeting(*rule))
        if too_small := self._meeting(0, 0) - self.chosen:
            yield _Check("too_small", *own, too_small)
        names = with_clusters(self._sizes.select("treebank", "language"), self._tables["treebanks"])
        names = names.filter(pl.col("treebank").is_in(list(self.chosen)))
        for kind in ("language", "family"):
            for name in sorted({*names[kind]}):
                others = frozenset(names.filter(pl.col(kind) != name)["treebank"])
                yield _Check(f"without_{kind}", *own, others, **{kind: name})

    def _meeting(self, train_trees: int, test_trees: int) -> frozenset[str]:
        # Where all parses come from outside, there is no training split to be too small.
        has_training = (pl.col("train_trees") >= train_trees).fill_null(True)
        is_large = has_training & (pl.col("test_trees") >= test_trees)
        return frozenset(self._sizes.filter(is_large)["treebank"])

    def _profiles(self) -> pl.DataFrame:
        words = dict(self._sizes.select("treebank", "train_words").iter_rows())
        size = pl.col("treebank").replace_strict(words, default=None, return_dtype=pl.Float64)
        return self._tables["bins"].with_columns(log_training_words=size.log10())


def _only(bins: Mapping[str, Grid], treebanks: frozenset[str]) -> dict[str, Grid]:
    return {name: grid.of(treebanks) for name, grid in bins.items()}
