"""Score a configuration, and learn from one. Each is compiled once, for all the searches."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from arcbias._core.jit import Flags, Integers, by_reference, routine, step
from arcbias.learning.table import Table, score, update
from arcbias.learning.weights import FeatureKeys, Floats, Rows, add_rows
from arcbias.parsers.features.extraction import Extractor, find_values, put_key, put_parts
from arcbias.parsers.perceptron.bundles import Bundles
from arcbias.systems.configuration import Configuration
from arcbias.systems.steps import Steps

_REMEMBERED = 64
"""Rows of scores for each bundle."""
_NO_CLASS = np.zeros((1, 2), np.int32)
_MIXER = np.uint64(0x9E3779B97F4A7C15)


@by_reference
class Scorer(NamedTuple):
    """A model, with room for one configuration's results."""

    steps: Steps
    extractor: Extractor
    bundles: Bundles
    table: Table
    classes: Integers
    """Rows of a move and a label. Row 0 is no class, and the last is the idle move of a beam."""
    is_used: Flags
    """For each feature. Training leaves some out."""
    signatures: FeatureKeys
    sums: Floats
    """The scores of some bundles. Each row's signature is a hash of the values that gave it."""
    rows: Rows
    """For each bundle, its row of `sums` in this configuration."""
    age: FeatureKeys
    """One number, which is part of every signature."""
    found: Rows
    scores: Floats


@by_reference
class Dropout(NamedTuple):
    """Which features a sentence is learnt without, so that no weight relies on another."""

    chance: float
    """For each feature."""
    columns: NDArray[np.int64]
    """For each feature, a bit for each of the three optional input columns that it reads."""
    column_chance: float
    """For each such column. A model that has met its lack can parse a text that lacks it."""


def new_scorer(
    steps: Steps, extractor: Extractor, bundles: Bundles, table: Table, classes: Integers
) -> Scorer:
    width, count = table.dense.shape[1], len(bundles.feature_ends) - 1
    return Scorer(
        steps,
        extractor,
        bundles,
        table,
        np.concatenate((_NO_CLASS, classes, _NO_CLASS)),
        np.ones(len(bundles.features), np.bool_),
        np.zeros(count * _REMEMBERED, np.uint64),
        np.empty((count * _REMEMBERED, width), np.float32),
        np.zeros(count, np.uint32),
        np.ones(1, np.uint64),
        np.empty(len(extractor.keys), np.uint32),
        np.empty(width, np.float32),
    )


@step
def forget(scorer: Scorer) -> None:
    """Call it when the sentence changes, the weights, or the features in use."""
    scorer.age[0] += np.uint64(1)


@step
def thin(scorer: Scorer, dropout: Dropout, generator: np.random.Generator) -> None:
    """Choose the features that the next sentence is learnt with."""
    absent = 0
    for column in range(3):
        absent |= (generator.random() < dropout.column_chance) << column
    for feature in range(len(scorer.is_used)):
        is_present = not dropout.columns[feature] & absent
        scorer.is_used[feature] = is_present and generator.random() >= dropout.chance
    forget(scorer)


@routine
def score_classes(scorer: Scorer, configuration: Configuration, words: Integers) -> None:
    """Put each class's score in `scorer.scores`."""
    find_values(scorer.extractor, scorer.steps, configuration, words)
    ends = scorer.bundles.feature_ends
    for bundle in range(len(scorer.rows)):
        signature = _signature(scorer, bundle)
        row = np.uint32(bundle * _REMEMBERED + np.int64(signature >> np.uint64(32)) % _REMEMBERED)
        if scorer.signatures[row] != signature:
            scorer.signatures[row] = signature
            count = _put_keys(scorer, words, ends[bundle], ends[bundle + 1])
            score(scorer.table, scorer.extractor.keys[:count], scorer.found, scorer.sums[row])
        scorer.rows[bundle] = row
    for column in range(len(scorer.scores)):
        scorer.scores[column] = 0
    add_rows(scorer.sums, scorer.rows, scorer.scores)


@routine
def reinforce(
    scorer: Scorer,
    configuration: Configuration,
    words: Integers,
    chosen: int,
    amount: float,
    moment: int,
) -> None:
    """Make one class more likely in this configuration or, with an `amount` below 0, less."""
    find_values(scorer.extractor, scorer.steps, configuration, words)
    count = _put_keys(scorer, words, 0, len(scorer.is_used))
    update(scorer.table, scorer.extractor.keys[:count], chosen, amount, moment)
    forget(scorer)


@step
def _signature(scorer: Scorer, bundle: int) -> np.uint64:
    bundles, extractor = scorer.bundles, scorer.extractor
    signature = scorer.age[0] * _MIXER
    for place in range(bundles.atom_ends[bundle], bundles.atom_ends[bundle + 1]):
        signature += extractor.values[bundles.atoms[place]] * bundles.factors[place]
    # A split has no atom, so the word that it reads stands for its value.
    for place in range(bundles.feature_ends[bundle + 1] - 1, bundles.feature_ends[bundle] - 1, -1):
        split = bundles.features[place] - len(extractor.bases)
        if split < 0:
            break
        item = extractor.items[extractor.splits[split, 0]]
        signature = (signature ^ signature >> np.uint64(29) ^ np.uint64(item + 1)) * _MIXER
    return signature  # type: ignore[no-any-return]


@step
def _put_keys(scorer: Scorer, words: Integers, first: int, end: int) -> int:
    """Those of a stretch of the bundles' features. Gives their number."""
    extractor, count = scorer.extractor, 0
    for place in range(first, end):
        feature = scorer.bundles.features[place]
        if not scorer.is_used[feature]:
            continue
        if feature < len(extractor.bases):
            count = put_key(extractor, feature, count)
        else:
            count = put_parts(extractor, feature - len(extractor.bases), words, count)
    return count
