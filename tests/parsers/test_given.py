"""Annotation that comes with a text: it is kept, replaced with a word, or refused."""

from functools import cache
from pathlib import Path

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import arcbias
from tests.parsers.annotating import (
    LEARNT,
    assert_holds_any_given_arcs,
    is_right,
    language,
    with_some_arcs,
)
from tests.support import ATTARDI, COUNTS, ROOT, sentence, ud_file, write

HAND = ROOT / "tests/data/text-cases/hand-tags-replaced/hand.conllu"
KINDS = {
    "svm": ("arc-eager", {}),
    "no root": ("arc-standard", {"root": "none"}),
    "crossing": ("covington-np", {}),
    "swapping": ("swap-lazy", {}),
    "fast": ("fast", {"epochs": 2}),
    "beam": ("accurate", {"epochs": 1, "tagging": "predicted"}),
    "mst": ("mst", {}),
    "a user's system": (ATTARDI, {}),
    "a user's parser": (COUNTS, {}),
}


@cache
def model_of(kind):
    algorithm, keys = KINDS[kind]
    return arcbias.train(LEARNT(), algorithm, **keys)


@pytest.fixture
def tagging(tmp_path):
    model_of("beam").save(file := tmp_path / "tagging.model")
    return file


@pytest.mark.parametrize("kind", KINDS)
def test_any_given_arcs_stay_in_one_tree(kind):
    assert_holds_any_given_arcs(model_of(kind))


def test_maltparser_holds_them_too(maltparser):
    partial, is_given = with_some_arcs(gold := language(2, 20), 0.3, tags=True)
    parsed = arcbias.train(LEARNT(), "arc-eager", parser="maltparser").parse(partial, keep=True)
    assert is_right(parsed, gold)[is_given].all()


@pytest.mark.parametrize("algorithm", ["arc-eager", "arc-standard", "swap-lazy", "fast", "mst"])
def test_given_arcs_make_the_others_better(ud, algorithm):
    train, gold = (arcbias.read(ud_file(ud, "Tamil-TTB", each)) for each in ("train", "dev"))
    model, (partial, is_given) = arcbias.train(train, algorithm), with_some_arcs(gold, 0.3, True)
    free, fitted = (
        is_right(each, gold) for each in (model.parse(gold), model.parse(partial, keep=True))
    )
    assert fitted[is_given].all()
    # The graph-based parser scores each arc alone, so the others gain next to nothing there.
    gain = fitted[~is_given].mean() - free[~is_given].mean()
    assert gain > (-0.005 if algorithm == "mst" else 0)


def test_given_tags_guide_the_other_tags_and_the_parser(ud):
    train, gold = (arcbias.read(ud_file(ud, "Tamil-TTB", each)) for each in ("train", "dev"))
    model = arcbias.train(train, "fast", tagging="predicted", epochs=4)
    bare, _ = with_some_arcs(gold, 0)
    free = model.parse(bare)
    for name, other in {"upos": "feats", "xpos": "upos"}.items():
        fitted = model.parse(bare.with_columns(gold[name]), keep=True)
        assert fitted[name].equals(gold[name])
        assert (fitted[other] == gold[other]).mean() > (free[other] == gold[other]).mean() + 0.02
        assert is_right(fitted, gold).mean() > is_right(free, gold).mean() + 0.02


def test_a_full_column_is_replaced_with_a_word_or_kept(cli, tagging):
    result = cli("parse", tagging, HAND)
    assert "replaced the input's LEMMA, UPOS, XPOS and FEATS; --keep keeps them" in result.err
    assert not any(cell in result.out for cell in ("Checked=Yes", "\tVB\t", "\tfly\t"))
    replaced = cli("parse", tagging, HAND, "--replace")
    assert (replaced.out, "replaced" in replaced.err) == (result.out, False)
    cli("parse", tagging, HAND, "--keep", "--out", "kept.conllu")
    tags = "lemma", "upos", "xpos", "feats"
    assert arcbias.read("kept.conllu")[tags].equals(arcbias.read(HAND, trees=False)[tags])
    assert cli("parse", tagging, HAND, "--keep", "--replace").code == 2


def test_a_whole_file_that_is_kept_is_unchanged(cli, tagging):
    whole = ROOT / "tests/data/conllu-cases/03_empty_nodes.conllu"
    arcbias.write(arcbias.read(whole), "clean.conllu")
    own = "upos", "head", "deprel", "deps", "empty_nodes"
    assert arcbias.load(tagging).parse(whole, keep=True)[own].equals(arcbias.read(whole)[own])
    assert "DEPREL and DEPS" in cli("parse", tagging, whole).err


@pytest.mark.parametrize(
    ("cells", "name"),
    [
        ({"heads": ["_", 0, "_"], "labels": "___"}, "HEAD"),
        ({"heads": "___", "labels": ["_", "obj", "_"]}, "DEPREL"),
        ({"heads": "___", "labels": "___", "tags": ["_", "NOUN", "_"]}, "UPOS"),
    ],
)
def test_a_column_that_is_partly_filled_needs_a_choice(cli, tagging, cells, name):
    file = write(Path("a.conllu"), sentence(**{"tags": "___"} | cells))
    result = cli("parse", tagging, file)
    assert f"{name} is given for 1 of the 3 words, first in line 2 of a.conllu" in result.err
    assert (result.code, "--keep" in result.err, "--replace" in result.err) == (1, True, True)
    assert cli("parse", tagging, file, "--replace").code == 0
    kept = arcbias.load(tagging).parse(file, keep=True)
    assert kept[name.lower()][1] == {"HEAD": 0, "DEPREL": "obj", "UPOS": "NOUN"}[name]
    assert kept.filter(head=0)["deprel"].to_list() == ["root"]


@pytest.mark.parametrize(
    ("heads", "message"),
    [
        ([3, "_", 4, 1], "lines 1, 3 and 4 of a.conllu: they make a cycle"),
        (["_", 2, "_", "_"], "line 2 of a.conllu: they make a cycle"),
        ([0, "_", "_", 0], "lines 1 and 4 of a.conllu: each is a root"),
        ([9, "_", "x", "_"], "lines 1 and 3 of a.conllu: the head is no word of the sentence"),
    ],
)
def test_arcs_that_no_tree_can_hold_are_refused_by_their_lines(cli, tagging, heads, message):
    file = write(Path("a.conllu"), sentence(heads, tags="____", labels="____"))
    assert message in cli("parse", tagging, file, "--keep").err


@settings(max_examples=5)
@given(st.sampled_from([pl.lit(0), pl.col("id") - 1]))
def test_heads_that_only_fill_the_column_are_not_kept(filler):
    words, model = language(2, 10).with_columns(deprel=pl.lit("_")), model_of("svm")
    assert model.parse(words.with_columns(head=filler), keep=True).equals(model.parse(words))
