from itertools import product

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import arcbias
from arcbias import ArcbiasError
from arcbias.encodings.contract import all_trees
from tests.support import sentence, write

TREES = list(all_trees(4))


def parse(heads, labels=None, forms=None):
    labels = labels or ["dep" if head else "root" for head in heads]
    ids = range(1, len(heads) + 1)
    return pl.DataFrame(
        {"id": ids, "form": forms or list("abcd")[: len(heads)], "head": heads, "deprel": labels}
    )


@settings(max_examples=60)
@given(st.lists(st.tuples(st.sampled_from(TREES), st.integers(1, 3)), min_size=2, max_size=5))
def test_it_is_the_tree_with_the_most_votes(voters):
    def votes(tree):
        each = [sum(weight for own, weight in voters if own[at] == tree[at]) for at in range(4)]
        return sum(each) * all(each)

    trees, weights = zip(*voters, strict=True)
    found = tuple(arcbias.vote(*(parse(list(each)) for each in trees), weights=weights)["head"])
    assert found in TREES
    assert votes(found) == max(map(votes, TREES))


def test_a_tie_goes_to_the_earlier_parse():
    for first, second in product(TREES[::13], repeat=2):
        assert tuple(arcbias.vote(parse(list(first)), parse(list(second)))["head"]) == first


@pytest.mark.parametrize("sides", ["xyyx", "xyyzx", "xyyyxx", "zxyyx"])
def test_a_tie_of_many_goes_to_the_side_of_the_earliest(sides):
    heads = {"x": [2, 0, 2, 2], "y": [3, 0, 2, 2], "z": [4, 0, 2, 2]}
    assert arcbias.vote(*(parse(heads[each]) for each in sides))["head"][0] == 2
    labelled = (parse(heads["x"], [each, "root", "a", "a"]) for each in sides)
    assert arcbias.vote(*labelled)["deprel"][0] == "x"


def test_a_relation_is_chosen_among_those_who_gave_the_head():
    parses = [([2, 0, 2], "a"), ([2, 0, 2], "b"), ([2, 0, 2], "b"), *[([3, 0, 2], "c")] * 2]
    found = arcbias.vote(*(parse(heads, [label, "root", "x"]) for heads, label in parses))
    assert found["head", "deprel", "votes"].rows() == [(2, "b", 0.4), (0, "root", 1), (2, "x", 1)]
    assert found["displacement"].to_list() == [1, None, -1]


def test_forests_may_keep_their_roots():
    assert arcbias.vote(parse([0, 1]), parse([0, 0]), parse([0, 0]))["head"].to_list() == [0, 0]


@pytest.mark.parametrize(
    ("others", "weights", "cause"),
    [
        ([], None, "two parses or more"),
        (
            [parse([0, 1], forms=["a", "c"])],
            None,
            "parse 1 has word 2, 'b', and parse 2 has word 2, 'c'",
        ),
        ([parse([0, 1, 1])], None, "parse 1 has 2 words, and parse 2 has 3"),
        ([parse([0, 1])], [1], "1 weight for 2 parses"),
        ([parse([0, 1])], [1, 0], "above 0"),
    ],
)
def test_what_is_refused(others, weights, cause):
    with pytest.raises(ArcbiasError, match=cause):
        arcbias.vote(parse([0, 1]), *others, weights=weights)


def test_the_command(cli, tmp_path):
    trees = [3, 3, 0], [2, 3, 0], [2, 0, 2]
    files = [write(tmp_path / f"{at}.conllu", sentence(each)) for at, each in enumerate(trees)]
    assert cli("vote", *files).out == sentence([2, 3, 0])
    assert cli("vote", *files, "--weights", "3,1,1").out == sentence([3, 3, 0])
    assert cli("vote", *files, "--out", files[0]).code == 1
