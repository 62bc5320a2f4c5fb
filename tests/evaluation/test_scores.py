import random

import polars as pl
import pytest
from scipy import stats

import arcbias
from arcbias.evaluation.alignment import align
from arcbias.evaluation.differences import attachment_differences
from arcbias.evaluation.profiles import scores_by_displacement
from arcbias.evaluation.scores import Scores
from arcbias.evaluation.tallies import PRESETS, RIGHT_HEAD
from arcbias.studies.paper.tasks import scores_by_bin
from tests.support import projective_heads, sentence, write


def side_by_side(tmp_path, gold, predicted):
    return align(*(arcbias.read(write(tmp_path / "a.conllu", each)) for each in (gold, predicted)))


def test_presets(tmp_path):
    forms = ["a", "b", "«…", "$"]
    gold = sentence([2, 0, 2, 2], forms, labels=["nmod:poss", "root", "punct", "obj"])
    words = side_by_side(
        tmp_path, gold, sentence([2, 0, 1, 2], forms, labels=["nmod", "root", "punct", "obj"])
    )
    found = {name: Scores(words, name).to_dict() for name in PRESETS}
    assert {
        name: (scores["words"], scores["uas"], scores["las"]) for name, scores in found.items()
    } == {
        "ud": (4, 75, 75),
        "malteval": (4, 75, 50),
        "conll-x": (3, 100, pytest.approx(200 / 3)),
    }


def test_every_measure(tmp_path):
    gold = sentence([2, 0, 2, 2]) + sentence([0]) + sentence([0, 1])
    parse = sentence([2, 0, 2, 0]) + sentence([0]) + sentence([0, 1], labels=["root", "other"])
    card = Scores(side_by_side(tmp_path, gold, parse), "malteval").to_dict()
    assert card.pop("metrics")["LAS"]["f1"] == card["las"]
    assert card == pytest.approx(
        {"words": 7, "sentences": 3, "uas": 600 / 7, "las": 500 / 7, "la": 500 / 7}
        | {"ucm": 200 / 3, "lcm": 100 / 3, "macro_las": 75}
        | {"root_precision": 75, "root_recall": 100, "left_precision": 100, "left_recall": 200 / 3}
        | {"right_precision": 100, "right_recall": 100}
    )


def test_the_test_of_a_difference_agrees_with_scipys_bootstrap(tmp_path):
    generator = random.Random(0)
    lengths = [generator.randint(1, 9) for _ in range(300)]
    gold, *parses = (
        "".join(sentence(projective_heads(length, generator.randint)) for length in lengths)
        for _ in range(3)
    )
    first, second = (side_by_side(tmp_path, gold, parse) for parse in parses)
    right = [
        parse.group_by("sentence", maintain_order=True).agg(RIGHT_HEAD.sum())["pred_head"].cast(int)
        for parse in (first, second)
    ]
    expected = stats.bootstrap(
        (*right, lengths),
        lambda a, b, words, axis: 100 * (a - b).sum(axis) / words.sum(axis),
        paired=True,
        method="percentile",
        rng=0,
    )
    (found,) = attachment_differences(first, second).filter(measure="uas").rows(named=True)
    assert found["difference"] == pytest.approx(100 * (right[0] - right[1]).sum() / sum(lengths))
    ends = found["low"], found["high"]
    assert ends == pytest.approx(tuple(expected.confidence_interval), abs=0.2)
    above = (expected.bootstrap_distribution > 0).mean()
    assert found["p"] == pytest.approx(2 * min(above, 1 - above), abs=0.05)
    assert {*attachment_differences(first, first)["difference", "p"].rows()} == {(0, 1)}


def test_breakdowns(tmp_path):
    words = side_by_side(
        tmp_path, sentence([2, 0, 2, 2]) + sentence([0]), sentence([2, 0, 2, 3]) + sentence([0])
    )
    assert scores_by_bin(words).drop_nulls().select("bin", "uas").rows() == [
        ("1-3", 100),
        ("4-6", 75),
        ("1-99", 80),
    ]
    assert scores_by_displacement(words).select(
        pl.col("displacement", "precision", "recall")
    ).rows() == [
        (-2, None, 0),
        (-1, 50, 100),
        (1, 100, 100),
    ]
