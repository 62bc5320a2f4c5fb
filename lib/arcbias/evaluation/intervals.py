"""How sure are a precision, a recall and an F1, and the difference between two parsers' scores?

The words of one sentence go wrong together, so the sentence is the unit. A score is a smooth
function of sums over sentences. Its variance, and its covariance with another parser's, therefore
follow from the sums and from the sums of their products (the delta method). Those add up over
treebanks, and nothing has to be drawn at random.

Arrays have an axis for the bins, and then one for the parsers.
"""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
import polars as pl
import scipy
from numpy.typing import NDArray

Numbers = NDArray[np.float64]

COUNTS = ("gold", "predicted", "gold_correct", "predicted_correct")
MEASURES = ("precision", "recall", "f1")
_NO_VARIANCE = 1e-14


def least_p(sentences: Numbers) -> Numbers:
    """No test of n sentences can be surer than n tosses of a coin that all fall alike."""
    return np.asarray(2.0 ** (1 - sentences))


class Estimate(NamedTuple):
    """A score, from 0 to 1, of each parser in each bin. NaN where it has none."""

    value: Numbers
    covariance: Numbers
    items: Numbers
    """The number of words, or other items, that it is a share of."""
    sentences: Numbers
    """For each bin, the number that have any."""

    @classmethod
    def mean(cls, parts: Sequence[Self]) -> Self:
        """The macro-average of estimates from different sentences."""
        value, covariance, items, sentences = (
            np.sum(each, axis=0) for each in zip(*parts, strict=True)
        )
        return cls(value / len(parts), covariance / len(parts) ** 2, items, sentences)

    def interval(self) -> tuple[Numbers, Numbers]:
        """Wilson's at 95%, for as many independent items as would give the same variance.

        They are never more than the items themselves. One sentence gives NaN.
        """
        share, sentences = self.value.clip(0, 1), self.sentences[:, None]
        with np.errstate(all="ignore"):
            effective = share * (1 - share) / self._variance
            size = np.where(self._variance > _NO_VARIANCE, effective, self.items)
            pull = scipy.special.stdtrit(sentences - 1, 0.975) ** 2 / np.minimum(size, self.items)
            middle = (share + pull / 2) / (1 + pull)
            margin = np.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
        return np.minimum(middle - margin, self.value).clip(0), np.maximum(
            (middle + margin).clip(max=1), self.value
        )

    def differences(self, first: Sequence[int], second: Sequence[int]) -> dict[str, Numbers]:
        """For pairs of parsers: the `difference`, Newcombe's interval, a paired t-test's `p`."""
        low, high = self.interval()
        below, above = self.value - low, high - self.value
        one, other = self._variance[:, first], self._variance[:, second]
        shared, sentences = self.covariance[:, first, second], self.sentences[:, None]
        difference = self.value[:, first] - self.value[:, second]
        with np.errstate(all="ignore"):
            r = np.where(np.minimum(one, other) > _NO_VARIANCE, shared / np.sqrt(one * other), 0)
            t = np.abs(difference) / np.sqrt((one + other - 2 * shared).clip(_NO_VARIANCE))

        def margin(a: Numbers, b: Numbers) -> Numbers:
            return np.asarray(np.sqrt((a**2 + b**2 - 2 * r * a * b).clip(0)))

        return {
            "difference": difference,
            "low": difference - margin(below[:, first], above[:, second]),
            "high": difference + margin(above[:, first], below[:, second]),
            "p": np.maximum(2 * scipy.special.stdtr(sentences - 1, -t), least_p(sentences)),
        }

    @property
    def _variance(self) -> Numbers:
        return np.asarray(np.diagonal(self.covariance, axis1=1, axis2=2))


class Moments(NamedTuple):
    """All that has to be kept of the sentences' COUNTS."""

    bins: pl.DataFrame
    """The columns that name each bin."""
    sentences: Numbers
    sums: Numbers
    """By bin, parser and count."""
    products: Numbers
    """By bin, and twice by parser and count."""

    @classmethod
    def of(cls, counts: pl.DataFrame, keys: Sequence[str], parsers: int) -> Self:
        """`counts` has the `keys` of a bin, a `sentence`, a `parser`'s number, and the COUNTS."""
        bins = counts.select(keys).unique(maintain_order=True)
        sentences, sums = np.zeros(len(bins)), np.zeros((len(bins), parsers, len(COUNTS)))
        products = np.zeros((len(bins), parsers, len(COUNTS), parsers, len(COUNTS)))
        for place, rows in enumerate(counts.partition_by(keys)):
            numbers, sentence = np.unique(rows["sentence"].to_numpy(), return_inverse=True)
            each = np.zeros((len(numbers), parsers, len(COUNTS)))
            np.add.at(each, (sentence, rows["parser"].to_numpy()), rows.select(COUNTS).to_numpy())
            sentences[place], sums[place] = len(numbers), each.sum(axis=0)
            products[place] = np.tensordot(each, each, (0, 0))
        return cls(bins, sentences, sums, products)

    @classmethod
    def from_table(cls, table: pl.DataFrame) -> Self:
        """What `to_table` gave. The rows of one bin, from several treebanks, are added up."""
        keys = table.drop(cls._fields[1:])
        bins = keys.unique(maintain_order=True)
        place = keys.join(bins.with_row_index(), keys.columns, maintain_order="left")["index"]
        parts = []
        for name in cls._fields[1:]:
            values = table[name].to_numpy()
            parts.append(total := np.zeros((len(bins), *values.shape[1:])))
            np.add.at(total, place.to_numpy(), values)
        sentences, sums, products = parts
        shape = sums.shape[1] // len(COUNTS), len(COUNTS)
        return cls(bins, sentences, sums.reshape(-1, *shape), products.reshape(-1, *shape, *shape))

    def to_table(self) -> pl.DataFrame:
        return self.bins.with_columns(
            sentences=self.sentences,
            sums=self.sums.reshape(len(self.bins), -1),
            products=self.products.reshape(len(self.bins), -1),
        )

    def estimate(self, measure: str) -> Estimate:
        """One of the MEASURES. F1 is 0 if either of the others is."""
        gold, predicted, gold_correct, predicted_correct = np.moveaxis(self.sums, -1, 0)
        zero = np.zeros_like(gold)
        with np.errstate(all="ignore"):
            precision, recall = predicted_correct / predicted, gold_correct / gold
            of_precision = np.stack([zero, -precision, zero, zero + 1]) / predicted
            of_recall = np.stack([-recall, zero, zero + 1, zero]) / gold
            both = precision + recall
            f1 = np.where((precision == 0) | (recall == 0), 0, 2 * precision * recall / both)
            of_f1 = 2 * (recall**2 * of_precision + precision**2 * of_recall) / both**2
        value, slopes, items = {
            "precision": (precision, of_precision, predicted),
            "recall": (recall, of_recall, gold),
            "f1": (f1, of_f1, (gold + predicted) / 2),
        }[measure]
        slopes = np.nan_to_num(slopes, posinf=0, neginf=0)
        spread = np.einsum("ibk,bkilj,jbl->bkl", slopes, self.products, slopes)
        unbiased = self.sentences / (self.sentences - 1).clip(1)
        return Estimate(value, spread * unbiased[:, None, None], items, self.sentences)


def in_rows(bins: pl.DataFrame, inner: pl.DataFrame, **columns: Numbers) -> pl.DataFrame:
    """A row for each bin and each row of `inner`, which names parsers or pairs of them."""
    rows = bins.join(inner, how="cross", maintain_order="left_right")
    return rows.with_columns(
        pl.Series(name, each.ravel()).fill_nan(None) for name, each in columns.items()
    )


def in_percent(columns: dict[str, Numbers]) -> dict[str, Numbers]:
    return {name: each if name == "p" else 100 * each for name, each in columns.items()}
