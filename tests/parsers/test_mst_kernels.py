import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import arcbias
from arcbias.parsers.algorithm import Algorithm
from arcbias.parsers.spanning import best_tree, spanning_tree
from tests.support import (
    ancestors,
    made_up_text,
    sentence,
    stored_in,
    train_and_parse,
    write,
)

MST = Algorithm.of("mst")


def every_tree(length):
    def is_tree(heads):
        words = range(1, length + 1)
        for _ in range(length):
            words = {heads[word - 1] for word in words} - {0}
        return not words

    return np.array(list(filter(is_tree, itertools.product(range(length + 1), repeat=length))))


@pytest.mark.parametrize("length", range(1, 7))
def test_the_decoder_agrees_with_exhaustive_search(length):
    trees, words = every_tree(length), np.arange(1, length + 1)
    assert len(trees) == (length + 1) ** (length - 1)
    generator, shape = np.random.default_rng(length), (length + 1, length + 1)
    for case in range(300):
        # Whole numbers make ties, and a poor root makes cycles within cycles.
        scores = generator.normal(size=shape) if case % 2 else generator.integers(3, size=shape) / 1
        scores[:, 0] -= case % 3
        heads = spanning_tree(scores)[1:]
        assert (trees == heads).all(axis=1).any()
        assert scores[words, heads].sum() == pytest.approx(scores[words, trees].sum(axis=1).max())


def test_the_decoder_gives_a_tree_for_the_longest_sentence():
    scores = np.random.default_rng(0).normal(size=(2001, 2001))
    scores[:, 0] -= 100
    heads = spanning_tree(scores)[1:].tolist()
    assert heads.count(0) == 1
    assert all(ancestors(heads, word)[-1] == 0 for word in range(1, 2001, 50))


@pytest.mark.parametrize("root", ["left", "right", "none"])
def test_it_learns_crossing_arcs_and_several_roots(root, tmp_path):
    crossing = sentence([3, 0, 2, 2], list("abcd"), list("ABCD"), ["x", "root", "y", "z"])
    apart = sentence([0, 0, 2], list("efg"), list("EFG"))
    words = arcbias.read(write(tmp_path / "a.conllu", (crossing + apart + sentence([0])) * 5))
    parsed = train_and_parse(words, words, MST.changed(root=root))
    assert parsed.select("pred_head", "pred_deprel").rows() == words["head", "deprel"].rows()


def test_the_position_of_the_root_reaches_the_model(tmp_path):
    words = arcbias.read(write(tmp_path / "a.conllu", made_up_text(0, 30)))
    models = set()
    for root in ("left", "right", "none", "left"):
        models.add(stored_in(arcbias.train(words, "mst", root=root))["heads"].tobytes())
    assert len(models) == 3


@given(st.integers(1, 4), st.integers(0, 999), st.booleans())
def test_the_public_decoder_finds_the_best_tree_that_is_allowed(length, seed, single_root):
    generator = np.random.default_rng(seed)
    scores = generator.normal(size=(length, length + 1)) * 100
    scores[generator.random(scores.shape) < 0.2] = -np.inf

    def total(heads):
        return sum(scores[word, head] for word, head in enumerate(heads))

    def is_allowed(heads):
        tops = list(range(length + 1))
        for _ in heads:
            tops = [each and heads[each - 1] for each in tops]
        return not any(tops) and (not single_root or heads.count(0) == 1)

    found = tuple(best_tree(scores, single_root=single_root))
    trees = filter(is_allowed, itertools.product(range(length + 1), repeat=length))
    assert is_allowed(found)
    assert total(found) == pytest.approx(max(map(total, trees)))
