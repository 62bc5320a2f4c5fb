from itertools import pairwise

import polars as pl
import pytest

import arcbias
from arcbias.parsers.maltparser.options import NAMES
from arcbias.systems.derivation import derivations
from arcbias.systems.registry import SHIPPED
from arcbias.treebank.arcs import sentence_offsets
from tests.support import VARIANTS, ud_file

NOTATION = {
    "SH": "SHIFT",
    "RE": "REDUCE",
    "LA": "LEFT",
    "RA": "RIGHT",
    "SW": "SWAP",
    "NA": "NO_ARC",
}
ALGORITHMS = [
    algorithm
    for algorithm in VARIANTS
    if algorithm.parser.root != "right" and algorithm.variant.system.name in NAMES
]


@pytest.mark.parametrize("algorithm", ALGORITHMS, ids=lambda algorithm: algorithm.name)
def test_oracle_gives_maltparsers_transitions(ud, maltparser, algorithm):
    words = arcbias.read(ud_file(ud, "Ancient_Greek-Perseus", "dev")).filter(
        pl.col("sentence") < 300
    )
    assert 100 < words.filter("is_nonprojective")["sentence"].n_unique() < 290
    # The learner has nothing to do with the oracle, and with one label and feature it ends sooner.
    quick = algorithm.changed(
        features=[f"upos({SHIPPED[algorithm.variant.system.name].targets[0]})"]
    )
    log = quick.changed(parser="maltparser").parser.oracle_log(
        words.with_columns(deprel=pl.lit("dep"))
    )
    notation = NOTATION | ({"SW": "SWITCH"} if algorithm.variant.system.name == "2-planar" else {})
    # A star marks a move that was no decision.
    theirs = [[notation[move[:2]] for move in line.replace("* SH", "").split()[1:]] for line in log]
    heads = words["head"].to_numpy(writable=True)
    moves, _, offsets, _ = derivations(algorithm.variant, heads, heads, sentence_offsets(words))
    names = algorithm.variant.system.move_names
    assert [
        [names[move] for move in moves[start:end]] for start, end in pairwise(offsets)
    ] == theirs
