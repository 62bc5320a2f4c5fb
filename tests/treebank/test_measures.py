"""Each measure of a sentence against a count by its definition."""

from functools import cache
from itertools import combinations, permutations, product
from statistics import fmean

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import arcbias
from arcbias.treebank.reordering import reordered
from tests.support import trees, ud_file


def table_of(forests):
    rows = [(word, head) for heads in forests for word, head in enumerate(heads, 1)]
    return pl.DataFrame(rows, ["id", "head"], orient="row")


def subtrees(heads):
    """The words of each word's subtree, or None if the heads have a cycle."""
    below = [set() for _ in heads]
    for word in range(1, len(heads) + 1):
        ancestor = word
        while ancestor:
            if word in below[ancestor - 1]:
                return None
            below[ancestor - 1].add(word)
            ancestor = heads[ancestor - 1]
    return below


def arcs_of(heads):
    return [sorted((word, head)) for word, head in enumerate(heads, 1) if head]


def counted(heads):
    below, arcs, length = subtrees(heads), arcs_of(heads), len(heads)
    flux = [sum(left <= gap < right for left, right in arcs) for gap in range(1, length)]
    interleaved = (
        a < c < b < d
        for one, other in permutations(below, 2)
        if not one & other
        for a, b in combinations(sorted(one), 2)
        for c, d in combinations(sorted(other), 2)
    )
    return {
        "length": length,
        "height": max(sum(word in each for each in below) for word in range(1, length + 1)),
        "total_distance": sum(right - left for left, right in arcs),
        "crossings": sum(a < c < b < d for (a, b), (c, d) in permutations(arcs, 2)),
        "gap_degree": max(sum(word - 1 not in each for word in each) - 1 for each in below),
        "is_projective": all(max(each) - min(each) + 1 == len(each) for each in below),
        "is_well_nested": not any(interleaved),
        "max_flux": max(flux, default=0),
        "mean_flux": sum(flux) / len(flux) if flux else None,
    }


def shape(heads, word=0):
    """The same for all orders of one tree's words."""
    dependents = (each for each, head in enumerate(heads, 1) if head == word)
    return tuple(sorted(shape(heads, each) for each in dependents))


@cache
def baselines(unordered):
    heads = []

    def lay_out(dependents, head):
        for each in dependents:
            heads.append(head)
            lay_out(each, len(heads))

    lay_out(unordered, 0)
    every, projective = [], []
    for place in permutations(range(len(heads))):
        every.append(sum(abs(place[a - 1] - place[b - 1]) for a, b in arcs_of(heads)))
        spans = ([place[word - 1] for word in each] for each in subtrees(heads))
        if all(max(each) - min(each) + 1 == len(each) for each in spans):
            projective.append(every[-1])
    return {
        "random_distance": fmean(every),
        "random_projective_distance": fmean(projective),
        "least_projective_distance": min(projective),
    }


@pytest.mark.parametrize("length", range(1, 7))
def test_all_trees_with_one_root_or_several_and_all_their_orders(length):
    forests = [heads for heads in product(range(length + 1), repeat=length) if subtrees(heads)]
    assert len(forests) == (length + 1) ** (length - 1)
    expected = pl.DataFrame([counted(heads) | baselines(shape(heads)) for heads in forests])
    found = arcbias.sentences(table_of(forests))
    assert {*found.columns} == {"sentence", "sent_id", "file", "line", *expected.columns}
    for column in expected:
        assert found[column.name].to_list() == pytest.approx(column.to_list()), column.name


@given(st.lists(trees(), min_size=1, max_size=4))
def test_longer_trees(forests):
    expected = list(map(counted, forests))
    assert arcbias.sentences(table_of(forests)).select(*expected[0]).to_dicts() == expected


def test_a_sentence_of_a_hundred_thousand_words():
    length = 100_000
    chain, star = [*range(length)], [0] + [1] * (length - 1)
    found = arcbias.sentences(table_of([chain, star]))
    assert found["total_distance", "least_projective_distance", "max_flux"].rows() == [
        (length - 1, length - 1, 1),
        (length * (length - 1) // 2, length**2 // 4, length - 1),
    ]


def test_a_real_treebank_agrees_with_its_arcs_and_its_shortest_order(ud):
    words = arcbias.read(ud_file(ud, "Gothic-PROIEL", "test"))
    found = arcbias.sentences(words)
    assert found["sent_id", "line"].equals(words.filter(id=1)["sent_id", "line"])
    crossed = words.group_by("sentence", maintain_order=True).agg(pl.any("is_nonprojective"))
    assert found["is_projective"].to_list() == (~crossed["is_nonprojective"]).to_list()
    shortest = arcbias.sentences(reordered(words, "shortest-arcs", np.random.default_rng(0)))
    assert found["least_projective_distance"].equals(shortest["total_distance"])


def test_a_folder_names_its_sentences_and_a_broken_table_is_refused(release):
    found = arcbias.sentences(release)
    assert found.columns[:5] == ["release", "treebank", "language", "split", "sentence"]
    assert found.filter(treebank="Beta-Two", split="test")["sentence"].to_list() == [*range(40)]
    with pytest.raises(arcbias.ArcbiasError, match=r"use arcbias\.drop"):
        arcbias.sentences(arcbias.read(release).filter(pl.col("upos") != "NOUN"))
