"""The points of one correlation, as matrices with a row per treebank and a column per algorithm."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from arcbias.statistics.resampling import Matrix
from arcbias.treebank.bins import BINS

_VALUES = ("emd", "delta_uas", "delta_uas_se")


class Grid(NamedTuple):
    """One group in one bin. A missing value is NaN."""

    treebanks: NDArray[np.str_]
    algorithms: Sequence[str]
    emd: Matrix
    delta_uas: Matrix
    delta_uas_se: Matrix

    @property
    def has_point(self) -> NDArray[np.bool_]:
        return np.asarray(~np.isnan(self.emd + self.delta_uas))

    def of(self, treebanks: Iterable[str]) -> Self:
        """The rows of these treebanks."""
        wanted = set(treebanks)
        return self._rows(np.array([name in wanted for name in self.treebanks.tolist()], bool))

    def whole(self) -> Self:
        """The treebanks that have a point for every algorithm."""
        return self._rows(np.asarray(self.has_point.all(axis=1)))

    def _rows(self, kept: NDArray[np.bool_]) -> Self:
        values = {name: getattr(self, name)[kept] for name in _VALUES}
        return self._replace(treebanks=self.treebanks[kept], **values)


def grids(points: pl.DataFrame, algorithms: Sequence[str]) -> dict[str, Grid]:
    """A grid for each bin, from a table of `treebank`, `bin`, `algorithm` and the grid's values."""
    points = points.filter(pl.col("algorithm").is_in(algorithms))
    # The order decides which treebanks a resample draws, so it must not come from their names.
    content = points.group_by("treebank").agg(pl.col("emd", "delta_uas").max())
    treebanks = content.sort("emd", "delta_uas", "treebank")["treebank"].to_list()
    axes = {"bin": list(BINS), "treebank": treebanks, "algorithm": algorithms}
    values = dense(points, axes, _VALUES)
    return {
        name: Grid(np.array(treebanks, str), algorithms, *np.moveaxis(matrices, -1, 0))
        for name, matrices in zip(BINS, values, strict=True)
    }


def dense(table: pl.DataFrame, axes: Mapping[str, Sequence[str]], values: Sequence[str]) -> Matrix:
    """An array with an axis for each column in `axes`, and a last one for `values`."""
    cells = tuple(
        table[name].cast(pl.Enum(labels)).to_physical().to_numpy() for name, labels in axes.items()
    )
    array = np.full((*map(len, axes.values()), len(values)), np.nan)
    array[cells] = table.select(values).to_numpy()
    return array
