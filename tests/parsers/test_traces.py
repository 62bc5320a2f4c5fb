"""A trained parser's moves: `Model.trace`, and `derive` with a model."""

from functools import cache

import polars as pl
import pytest

import arcbias
from arcbias import ArcbiasError
from arcbias.parsers import tracing
from arcbias.systems.replay import listed_moves
from tests.support import sentence, write, write_languages

PARSERS = {
    "svm": {"system": "arc-eager"},
    "greedy": {"system": "arc-hybrid", "learner": "perceptron", "epochs": 2},
    "beam": {
        "system": "arc-eager",
        "learner": "perceptron",
        "beam": 4,
        "root": "right",
        "epochs": 2,
    },
    "scans": {"system": "covington-np"},
    "no cost": {"system": "swap-eager"},
}


@pytest.fixture(scope="module")
def treebank(tmp_path_factory):
    return write_languages(tmp_path_factory.mktemp("ud"), {"Aa-One": 60}) / "UD_Aa-One"


@pytest.fixture(scope="module")
def test(treebank):
    """Its projective trees."""
    words = arcbias.read(treebank).filter(split="test")
    return words.filter(~pl.col("is_nonprojective").any().over("sentence"))


@pytest.fixture(scope="module")
def model(treebank):
    return cache(lambda name: arcbias.train(treebank, PARSERS[name]))


def assert_replays(model, words):
    """The moves' names alone, made by the system as plain Python, give the parse."""
    trace, parse = model.trace(words), model.parse(words, single_root=False)
    for moves, own in zip(
        trace.partition_by("sentence"), parse.partition_by("sentence"), strict=True
    ):
        made = listed_moves(model.parser.variant, len(own), moves["move"])
        heads = dict(made["dependent", "head"].rows())
        assert [heads.get(word, 0) % (len(own) + 1) for word in own["id"]] == own["head"].to_list()
        assert moves["dependent"].equals(made["dependent"])
        for name, origin in {"stack": "s", "buffer": "b"}.items():
            assert origin not in made or moves[name].to_list() == made[origin].list.len().to_list()
        assert moves["step"].to_list() == list(range(1, len(made) + 1))
    arcs = trace.join(parse, left_on=["sentence", "dependent"], right_on=["sentence", "id"])
    assert arcs["deprel"].equals(arcs["deprel_right"])
    assert arcs["head"].equals(arcs["head_right"])
    return trace


def assert_costs_add_up(trace, words):
    arcs = trace.select("sentence", "head", id="dependent")
    lost = words.join(arcs, ["sentence", "id", "head"], "anti")
    assert trace["cost"].sum() == len(lost) > 0


def assert_corrects(model, words):
    before, after = model.trace(words), model.trace(words, corrected=True)
    first = before.filter(pl.col("cost") > 0).group_by("sentence").agg(first=pl.min("step"))
    before, after = (
        each.join(first, "sentence", "left", maintain_order="left") for each in (before, after)
    )
    is_earlier = (pl.col("step") < pl.col("first")).fill_null(True)
    assert before.filter(is_earlier).equals(after.filter(is_earlier))
    assert after.filter(step=pl.col("first"))["cost"].to_list() == [0] * len(first)
    assert_costs_add_up(after, words)


@pytest.mark.parametrize("name", PARSERS)
def test_replaying_the_moves_gives_the_parse(model, test, name):
    trace = assert_replays(model(name), test)
    assert trace["margin"].count() > len(test) / 2
    assert name == "beam" or trace["margin"].min() >= 0
    if name == "no cost":
        assert not trace["cost"].count()
    else:
        assert_costs_add_up(trace, test)


@pytest.mark.parametrize("name", ["svm", "greedy", "scans"])
def test_only_the_first_costly_move_is_corrected(model, test, name):
    assert_corrects(model(name), test)


def test_more_moves_than_there_was_room_for(model, test, monkeypatch):
    whole, rooms = model("svm").trace(test), iter([3])
    with_room = tracing.Trace.with_room
    monkeypatch.setattr(tracing.Trace, "with_room", lambda moves: with_room(next(rooms, moves)))
    assert model("svm").trace(test).equals(whole)


def test_a_lifted_arc_has_its_final_head(tmp_path):
    text = sentence([3, 4, 0, 3], tags=list("ABCD"), labels=["a", "b", "root", "d"]) * 30
    words = arcbias.read(write(tmp_path / "a.conllu", text))
    trace = arcbias.train(words, "arc-eager", pseudo_projective="head").trace(
        words.filter(sentence=0)
    )
    assert trace.filter(dependent=2)["head", "final_head", "deprel"].rows() == [(3, 4, "b")]
    assert trace["cost"].sum() == 0


def test_sentences_without_trees_have_no_costs(model, test):
    is_first = pl.col("sentence") == test["sentence"][0]
    words = test.with_columns(head=pl.when(is_first).then("head"))
    trace = model("svm").trace(words)
    assert trace.select(pl.col("cost").is_not_null() == is_first).to_series().all()
    with pytest.raises(ArcbiasError, match="takes the right tree"):
        model("svm").trace(words, corrected=True)


def test_what_has_no_trace(model, treebank, test):
    for name, cause in {"beam": "no one move", "no cost": "has no cost"}.items():
        with pytest.raises(ArcbiasError, match=cause):
            model(name).trace(test, corrected=True)
    with pytest.raises(ArcbiasError, match="4-bit makes no moves"):
        arcbias.train(treebank, "4-bit", epochs=1).trace(test)


@pytest.mark.parametrize("name", ["svm", "beam"])
def test_derive_draws_a_models_moves(cli, model, test, name):
    model(name).save("my model")
    trace = model(name).trace(test)
    wrong = test.join(model(name).parse(test), ["sentence", "id", "head"], "anti")["sentence"][0]
    arcbias.write(words := test.filter(sentence=wrong), "one.conllu")
    moves = arcbias.derive("my model", words)
    assert moves["move", "margin", "cost"].equals(
        trace.filter(sentence=wrong)["move", "margin", "cost"]
    )
    shown = cli("derive", "my model", "one.conllu").out
    assert "margin" in shown
    assert "✗ head" in shown
    assert "cost 1)" in arcbias.draw(words, moves).svg()
    with pytest.raises(ArcbiasError, match=r"arcbias\.derive"):
        arcbias.draw(words, trace)
    other = test.filter((pl.col("sentence_length") - len(words)).abs() > 1)["sentence"][0]
    with pytest.raises(ArcbiasError, match="do not build"):
        arcbias.draw(test, moves, sentence=other)


def test_derive_takes_plain_text(cli, treebank, tmp_path):
    arcbias.train(treebank, "fast", tagging="predicted", epochs=1).save("m.model")
    done = cli("derive", "m.model", write(tmp_path / "a.txt", "noun1 verb1 noun2."))
    assert done.code == 0
    assert "verb1" in done.out
    assert "✗" not in done.out
