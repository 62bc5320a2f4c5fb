"""What a network does with given cells, and its confidence."""

import polars as pl
import pytest

import arcbias
from tests.parsers.annotating import (
    assert_holds_any_given_arcs,
    auc,
    is_right,
    with_some_arcs,
)
from tests.support import ud_file


@pytest.mark.parametrize("keys", [{}, {"parser": "mst"}], ids=["moves", "arcs"])
def test_given_cells_and_confidence(ud, keys):
    train, gold = (arcbias.read(ud_file(ud, "Tamil-TTB", each)) for each in ("train", "dev"))
    model = arcbias.train(train, "neural", dev=gold, tagging="predicted", epochs=8, **keys)
    assert_holds_any_given_arcs(model)
    free = model.parse(gold, confidence=True)
    right, (partial, is_given) = is_right(free, gold), with_some_arcs(gold, 0.3)
    assert auc(free["confidence"].to_numpy(), right) > 0.75
    assert (free["lemma"] == gold["lemma"]).mean() > 0.7
    fitted = is_right(model.parse(partial, keep=True), gold)
    assert fitted[is_given].all()
    assert fitted[~is_given].mean() >= right[~is_given].mean()
    tagged = partial.with_columns(gold["upos"], head=None, deprel=pl.lit("_"))
    assert is_right(model.parse(tagged, keep=True), gold).mean() > right.mean() + 0.01
