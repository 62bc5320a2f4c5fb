from pathlib import Path

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import arcbias
from arcbias.pipeline.tagger import jackknifed
from tests.support import made_up_text, sentence, write

BLANK = dict.fromkeys(("lemma", "upos", "xpos", "feats"), pl.lit("_"))


def inflected(seed, size):
    """Each word ends in its tag, and its feature is in its first letter."""
    words = arcbias.read(write(Path(f"{seed}.conllu"), made_up_text(seed, size, one_root=True)))
    is_plural = pl.col("id") % 2 == 0
    return words.with_columns(
        form=pl.format(
            "{}{}{}", pl.when(is_plural).then(pl.lit("p")).otherwise(pl.lit("s")), "form", "upos"
        ),
        feats=pl.when(is_plural).then(pl.lit("Number=Plur")).otherwise(pl.lit("Number=Sing")),
    )


@pytest.fixture(autouse=True)
def elsewhere(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("algorithm", ["accurate", "arc-eager", "mst"])
def test_no_gold_column_reaches_the_parser(algorithm):
    train, test = inflected(0, 80), inflected(1, 20)
    model = arcbias.train(train, algorithm, tagging="predicted")
    telling = {"lemma": pl.col("head").cast(str), "xpos": pl.col("deprel")}
    assert (
        arcbias.train(train.with_columns(**telling), algorithm, tagging="predicted").parser_part
        == model.parser_part
    )
    model.save("m")
    own = ["upos", "feats", "head", "deprel"]
    parsed = arcbias.load("m").parse(test.with_columns(**BLANK))
    assert_frame_equal(
        model.parse(test.with_columns(**telling, upos=pl.lit("NN")))[own], parsed[own]
    )
    assert (parsed["upos"] == test["upos"]).mean() > 0.98
    assert (parsed["feats"] == test["feats"]).mean() > 0.95


def test_a_training_word_is_tagged_by_a_tagger_that_has_not_seen_it():
    text = "".join(sentence([0], [f"w{n // 4}"], [f"T{n // 4}"]) for n in range(20))
    words = arcbias.read(write(Path("a.conllu"), text))
    tagged = jackknifed(words, np.random.default_rng(0))
    assert tagged["form"].equals(words["form"])
    assert not (tagged["upos"] == words["upos"]).any()


def test_untagged_text_is_parsed_and_goes_through_the_applications(cli):
    first = "She/PRON/nsubj did/AUX/aux not/PART/advmod sleep/VERB/root ./PUNCT/punct"
    second = "She/PRON/nsubj slept/VERB/root in/ADP/case the/DET/det garden/NOUN/obl ./PUNCT/punct"
    forms, tags, labels = zip(
        *(word.split("/") for word in f"{first} {second}".split()), strict=True
    )
    text = sentence([4, 4, 4, 0, 4], forms[:5], tags[:5], labels[:5])
    text += sentence([2, 0, 5, 5, 2, 2], forms[5:], tags[5:], labels[5:])
    gold = write(Path("gold.conllu"), text)
    cells = (line.split("\t") for line in text.splitlines())
    write(
        Path("bare.conllu"),
        "".join("\t".join(row[:2] + ["_"] * 8 * (len(row) > 1)) + "\n" for row in cells),
    )
    write(Path("train.conllu"), text * 10)
    cli("train", "train.conllu", "--model", "plain")
    assert "tagging=predicted" in cli("parse", "plain", "bare.conllu").err
    assert (
        "with a tokeniser and a tagger"
        in cli("train", "train.conllu", "--model", "m", "--set", "tagging=predicted").out
    )
    assert cli("parse", "m", "bare.conllu", "--out", "parsed.conllu").code == 0
    assert arcbias.read("parsed.conllu")["upos", "deprel"].rows() == list(
        zip(tags, labels, strict=True)
    )
    for command in (["negation", "--format", "text"], ["simplify"]):
        result = cli(*command, "bare.conllu", "--model", "m")
        assert (result.code, result.out) == (0, cli(*command, gold).out)
        assert "not" in result.out
    assert arcbias.simplify("bare.conllu", model="m")["form"].equals(arcbias.simplify(gold)["form"])


def test_a_text_whose_forms_are_withheld_cannot_be_tagged():
    words = inflected(0, 20)
    withheld = words.with_columns(form=pl.lit("_"))
    with pytest.raises(arcbias.ArcbiasError, match="withheld"):
        arcbias.train(withheld, tagging="predicted")
    with pytest.raises(arcbias.ArcbiasError, match="withheld"):
        arcbias.train(words, tagging="predicted", epochs=1).parse(withheld)
