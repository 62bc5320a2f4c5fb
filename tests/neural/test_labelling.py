"""The network under an encoding, its traces, and its keys."""

import polars as pl
import pytest

import arcbias
from arcbias import ArcbiasError
from tests.parsers.test_traces import assert_corrects, assert_costs_add_up, assert_replays
from tests.support import learnt_by, stored_in, write_languages

SMALL = {"learner": "neural", "state_size": 32, "hidden_size": 16, "word_size": 8, "layers": 1}


@pytest.fixture(scope="module")
def words(tmp_path_factory):
    return arcbias.read(write_languages(tmp_path_factory.mktemp("ud"), {"Aa-One": 100}))


def test_a_labeller_passes_the_contract():
    arcbias.check_parser("hexatags", **SMALL, epochs=8, learning_rate=0.02, batch_words=60)


def test_labels_that_name_tags_take_the_networks_own(words):
    keys = {"tagging": "predicted", "epochs": 12, "learning_rate": 0.02, "batch_words": 60}
    model, test = arcbias.train(words, "tag-relative", **SMALL, **keys), words.filter(split="test")
    parse = model.parse(test.with_columns(upos=None), confidence=True)
    assert arcbias.score(test, parse).uas > 55
    is_right = parse["head"] == test["head"]
    assert (
        parse["confidence"].filter(is_right).mean() > parse["confidence"].filter(~is_right).mean()
    )


def test_a_network_has_a_trace(words):
    model = arcbias.train(words, "neural", **SMALL, epochs=2, pseudo_projective="none")
    test = words.filter(~pl.col("is_nonprojective").any().over("split", "sentence"), split="test")
    assert_costs_add_up(assert_replays(model, test), test)
    assert_corrects(model, test)


def test_each_key_bears_on_the_training(words):
    def trained(**keys):
        return arcbias.train(
            words.filter(pl.col("sentence") < 10, split="train"), "mst", **SMALL | keys, epochs=1
        )

    widths = stored_in(usual := trained())["design"]["widths"]
    assert [widths[each] for each in ("state", "hidden", "word", "layers")] == [32, 16, 8, 1]
    for keys in ({"learning_rate": 0.001}, {"batch_words": 20}, {"dropout": 0}):
        assert learnt_by(trained(**keys)) != learnt_by(usual)
    for keys in ({"state_size": 33}, {"dropout": 0.9}, {"learning_rate": 0}):
        with pytest.raises(ArcbiasError, match=next(iter(keys))):
            trained(**keys)
