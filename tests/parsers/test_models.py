"""What a model learns from, and what it leaves of its input."""

import json
from pathlib import Path

import polars as pl
import pytest

import arcbias
from tests.support import ATTARDI, learnt_by, made_up_text, sentence, write
from tests.tables.users_tables import treebank_text


@pytest.fixture
def words(cli):
    return arcbias.read(write(Path("a.conllu"), treebank_text()))


def test_a_model_that_tags_scores_nothing_on_what_it_does_not_predict(words, cli):
    gold = words.with_columns(xpos=pl.col("upos").str.to_lowercase())
    model = arcbias.train(gold.drop("lemma", "xpos"), "arc-eager", tagging="predicted")
    arcbias.write(gold, "gold.conllu")
    model.save("m")
    cli("parse", "m", "gold.conllu", "--out", "parsed.conllu")
    for parsed in (model.parse(gold), "parsed.conllu"):
        scores = dict(arcbias.score(gold, parsed).metrics["metric", "f1"].rows())
        assert (scores["Lemmas"], scores["XPOS"], scores["BLEX"]) == (0, 0, 0)
        assert scores["CLAS"] > 50
    assert arcbias.train(gold, "arc-eager").parse(gold)["lemma"].equals(gold["lemma"])


def test_sentences_that_have_no_split_are_learnt_from(cli, release):
    folder, mine = release / "UD_Alpha-One", write(Path("mine.conllu"), made_up_text("mine", 9))
    both = write(
        Path("both.conllu"), (folder / "xx-ud-train.conllu").read_text() + mine.read_text()
    )
    expected = learnt_by(arcbias.train(both, "arc-eager"))
    joined = pl.concat([arcbias.read(folder), arcbias.read(mine)], how="diagonal")
    for given in (joined, [folder, mine], [arcbias.read(folder), mine]):
        assert learnt_by(arcbias.train(given, "arc-eager")) == expected


def test_sentences_without_tags_are_refused_by_name(words):
    blank = pl.when(sent_id="s7").then(pl.lit("_")).otherwise("upos")
    for call in (arcbias.train(words, "arc-eager").parse, lambda each: arcbias.train(each, "mst")):
        with pytest.raises(arcbias.ArcbiasError, match=r"no tags: sentence s7 \(a.conllu:\d+\)"):
            call(words.with_columns(upos=blank))


def test_a_sentence_in_another_tag_set_is_refused_by_name(words):
    small = pl.when(sent_id="s7").then(pl.col("upos").str.to_lowercase()).otherwise("upos")
    with pytest.raises(arcbias.ArcbiasError, match="most of the UPOS of sentence s7"):
        arcbias.train(words, "arc-eager").parse(words.with_columns(upos=small))


def test_a_beam_on_covington_np_is_refused_and_is_no_default(words):
    with pytest.raises(arcbias.ArcbiasError, match="a beam makes covington-np worse"):
        arcbias.train(words, "covington-np", learner="perceptron", beam=8)
    assert arcbias.train(words, system="covington-np", epochs=1).settings["beam"] == 1


def test_training_says_how_many_trees_a_system_cannot_build(cli):
    tangled = sentence([5, 6, 7, 8, 0, 5, 5, 5])
    file = write(Path("a.conllu"), made_up_text(0, 20) + tangled * 3)
    result = cli("train", file, "--algorithm", ATTARDI, "--model", "m")
    assert "attardi cannot build 3 training trees" in result.out


def test_score_and_evaluate_give_one_p(cli):
    gold = write(Path("gold.conllu"), made_up_text(0, 40))
    for name, step in {"a": 5, "b": 7}.items():
        wrong = pl.when(pl.int_range(pl.len()) % step == 0).then(pl.lit("x")).otherwise("deprel")
        arcbias.write(arcbias.read(gold).with_columns(deprel=wrong), f"{name}.conllu")
    card = json.loads(cli("score", gold, "a.conllu", "b.conllu", "--json").out)
    (test,) = (
        value for value in card.values() if isinstance(value, dict) and "p" in str(value.get("las"))
    )
    run = arcbias.evaluate(gold, "a.conllu", "b.conllu", workers=1, cache="cache")
    assert {*run.table("comparisons").filter(metric="LAS")["p"].round(9)} == {
        round(test["las"]["p"], 9)
    }
