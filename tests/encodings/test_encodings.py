"""The encodings themselves: their classes, their labels, the repair and their biases."""

from functools import cache
from itertools import product

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import arcbias
from arcbias import ArcbiasError
from arcbias.encodings.coding import decoded, encoded, permitted
from arcbias.encodings.contract import all_trees, is_of_class
from arcbias.encodings.registry import SHIPPED_ENCODINGS
from arcbias.encodings.repair import repaired
from arcbias.treebank.trees import are_trees, cycle_starts, word_ids
from tests.support import ancestors, crossings

each_encoding = pytest.mark.parametrize("name", SHIPPED_ENCODINGS)


def integers(values):
    return np.array(values, np.int32)


@cache
def every_tree(length):
    """A row for each tree with one root, and whether it is projective and 2-planar."""
    heads = np.indices([length + 1] * length, np.int8).reshape(length, -1).T
    heads = heads[(heads == 0).sum(1) == 1].astype(np.int32, order="C")
    cycles = cycle_starts(heads.ravel(), length * np.arange(len(heads) + 1))
    heads = heads[~cycles.reshape(heads.shape).any(1)]
    low, high = (
        each(heads, np.arange(1, length + 1))[..., None] for each in (np.minimum, np.maximum)
    )
    cross = (low < low.mT) & (low.mT < high) & (high < high.mT)
    planar = np.zeros(len(heads), bool)
    for planes in map(np.array, product((0, 1), repeat=length - 1)):
        planes = np.append(0, planes)
        planar |= ~cross[:, planes[:, None] == planes].any(1)
    return heads, {"projective": ~cross.any((1, 2)), "2-planar": planar, "all": planar | True}


def labels_of(name, heads, tags=None):
    tags = integers(tags or [0] * len(heads))
    return encoded(
        SHIPPED_ENCODINGS[name], integers(heads), tags, np.array([0, len(heads)])
    ).tolist()


@each_encoding
def test_every_tree_of_its_class_comes_back(name):
    encoding, used = SHIPPED_ENCODINGS[name], set()
    for length in range(1, 8):
        trees, classes = every_tree(length)
        assert len(trees) == length ** (length - 1)
        heads = trees[classes[encoding.trees]].ravel()
        offsets = np.arange(0, len(heads) + 1, length)
        tags = np.random.default_rng(0).integers(1, 4, len(heads), np.int32) * encoding.reads_tags
        labels = encoded(encoding, heads, tags, offsets)
        assert np.array_equal(back := decoded(encoding, labels, tags, offsets), heads)
        assert np.array_equal(repaired(back, offsets), heads)
        rows = pl.DataFrame(labels).with_columns(word=word_ids(offsets)).unique()
        words = rows["word"].to_numpy(writable=True)
        own = rows.drop("word").to_numpy(order="c", writable=True)
        assert permitted(encoding, own, words, np.full_like(words, length)).diagonal().all()
        used |= {*map(tuple, own)}
    assert len(used) <= {"4-bit": 16, "7-bit": 128, "hexatags": 8}.get(name, len(used))
    assert name != "hexatags" or len(used) == 8


def test_the_contract_knows_the_classes():
    trees, classes = every_tree(5)
    assert list(all_trees(5)) == list(map(tuple, trees.tolist()))
    for name, members in classes.items():
        assert [is_of_class(each, name) for each in trees.tolist()] == members.tolist()
    assert classes["projective"].tolist() == [not crossings(each) for each in trees.tolist()]


def test_the_labels_of_one_sentence():
    """The dog saw a cat."""
    heads, tags = [2, 3, 0, 5, 3], [1, 2, 3, 1, 2]
    assert labels_of("absolute", heads) == [[2], [3], [0], [5], [3]]
    assert labels_of("relative", heads) == [[1], [1], [-3], [1], [-2]]
    assert labels_of("tag-relative", heads, tags) == [[1, 2], [1, 3], [-1, 0], [1, 2], [-1, 3]]
    assert labels_of("tag-relative", [3, 3, 0], [1, 2, 2])[0] == [2, 2]
    bits = ["1100", "1101", "0111", "1100", "0101"]
    assert ["".join(map(str, each)) for each in labels_of("4-bit", heads)] == bits
    assert [each[:4] for each in labels_of("7-bit", heads)] == labels_of("4-bit", heads)
    assert labels_of("brackets", heads)[2] == [0, 0, 1, 0, 1, 0]
    hexatags = [[0, 0, 1], [1, 0, 1], [1, 0, 0], [0, 1, 1], [1, 0, 0]]
    assert labels_of("hexatags", heads) == hexatags


@each_encoding
@settings(max_examples=30)
@given(
    st.lists(st.integers(1, 12), min_size=1, max_size=30),
    st.integers(0, 99),
    st.sampled_from([2, 15]),
)
def test_any_labels_decode_to_a_tree(name, lengths, seed, largest):
    encoding, generator = SHIPPED_ENCODINGS[name], np.random.default_rng(seed)
    offsets = np.cumsum([0, *lengths])
    labels = generator.integers(-largest * (largest > 2), largest, (offsets[-1], encoding.parts))
    tags = generator.integers(1, 3, offsets[-1], np.int32)
    before = decoded(encoding, labels, tags, offsets)
    heads = repaired(before, offsets)
    assert are_trees(word_ids(offsets), heads)
    assert (np.add.reduceat(heads == 0, offsets[:-1], dtype=int) == 1).all()
    assert (heads != before)[before > 0].sum() == cycle_starts(before.clip(0), offsets).sum()


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ([2, 0, -1], [2, 0, 2]),
        ([0, 3, 0], [3, 3, 0]),
        ([0, 3, -1], [0, 3, 1]),
        ([-1, 3, -1], [3, 3, 0]),
        ([2, 1, 0], [3, 1, 0]),
        ([2, 3, 1], [0, 3, 1]),
    ],
)
def test_the_repair(before, after):
    assert repaired(integers(before), np.array([0, 3])).tolist() == after


def test_the_repair_leaves_a_forest_its_roots():
    assert repaired(integers([0, 3, 0, -1]), np.array([0, 4]), False).tolist() == [0, 3, 0, 3]


@pytest.mark.parametrize(
    ("name", "keys"),
    [("absolute", {"repair": False}), ("relative", {"repair": False}), ("mst", {})],
)
def test_uniform_choices_give_the_formula(name, keys):
    n = 7
    found = arcbias.inherent(name, n, **keys)
    assert found["displacement"].to_list() == [each for each in range(1 - n, n) if each]
    expected = (n - found["displacement"].abs()) / (n * (n - 1))
    assert (found["probability"] - expected).abs().max() < 0.002


@pytest.mark.parametrize("name", ["absolute", "brackets", "4-bit", "hexatags"])
def test_the_distribution_is_that_of_all_permitted_labels(name):
    """Each sequence of labels counts once, decoded by the functions as plain Python."""
    encoding, n = SHIPPED_ENCODINGS[name], 3
    choices = [
        [
            label
            for label in product(*(range(low, high + 1) for low, high in encoding.ranges(word, n)))
            if encoding.permits(label, word, n)
        ]
        for word in range(1, n + 1)
    ]
    before = []
    for labels in product(*choices):
        encoding.decode(
            np.array([[0] * encoding.parts, *labels]), None, heads := np.full(n + 1, -1)
        )
        before += heads[1:].tolist()
    heads = repaired(integers(before), offsets := np.arange(0, len(before) + 1, n))
    arcs = pl.DataFrame({"displacement": heads - word_ids(offsets), "made": heads != before})
    expected = arcs.filter(heads > 0).group_by("displacement").agg(pl.len(), pl.sum("made"))
    expected = expected.sort("displacement")["len", "made"].to_numpy() / (heads > 0).sum()
    found = arcbias.inherent(name, n)["probability", "repaired"].to_numpy()
    assert np.abs(found - expected).max() < 0.005


def test_random_trees_mark_the_repairs():
    trees = arcbias.random_trees("4-bit", 9, 200, seed=1)
    assert trees.equals(arcbias.random_trees("4-bit", 9, 200, seed=1))
    assert 0.1 < trees["is_repaired"].mean() < 0.4
    for (heads,) in trees.group_by("sentence").agg("head").drop("sentence").rows():
        assert heads.count(0) == 1
        assert all(ancestors(heads, word)[-1] == 0 for word in range(1, 10))


@pytest.mark.parametrize(
    ("name", "keys", "cause"),
    [
        ("tag-relative", {}, "depends on the tags"),
        ("4-bit", {"random_arcs": "built"}, "only the matched reading"),
        ("4-bit", {"root": "right"}, "always"),
        ("arc-eager", {"repair": False}, "only an encoding"),
    ],
)
def test_what_has_no_distribution(name, keys, cause):
    with pytest.raises(ArcbiasError, match=cause):
        arcbias.inherent(name, 5, **keys)
