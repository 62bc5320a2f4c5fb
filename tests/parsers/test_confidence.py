"""Each arc's chance of being right."""

import re
from pathlib import Path

import polars as pl
import pytest

import arcbias
from tests.parsers.annotating import LEARNT, auc, is_right, language, with_some_arcs
from tests.support import COUNTS, ud_file


class Unsure(arcbias.Parser):
    """It attaches each word to the next, and is surer of determiners."""

    gives_confidence = True

    def learn(self, train, dev, generator):
        return {}

    def open(self, stored):
        is_last = pl.col("id") == pl.len().over("sentence")
        return lambda words: words.select(
            head=pl.when(is_last).then(0).otherwise(pl.col("id") + 1),
            deprel=pl.when(upos="DET").then(pl.lit("det")).otherwise(pl.lit("dep")),
            confidence=1000 * (pl.col("upos") == "DET"),
        )


@pytest.mark.parametrize("algorithm", ["arc-eager", "accurate", "mst", Unsure])
@pytest.mark.parametrize("has_dev", [True, False])
def test_it_is_calibrated_and_tells_right_from_wrong(ud, algorithm, has_dev):
    words = arcbias.read(ud_file(ud, "French-ParTUT", "train"))
    train, dev, test = (words.filter(pl.col("sentence") % 3 == part) for part in range(3))
    keys = {"epochs": 2} if algorithm == "accurate" else {}
    model = arcbias.train(train, algorithm, dev=dev if has_dev else None, **keys)
    parsed = model.parse(test, confidence=True)
    right, chances = is_right(parsed, test), parsed["confidence"].to_numpy()
    assert parsed.drop("confidence", "misc").equals(model.parse(test).drop("misc"))
    assert auc(chances, right) > 0.8
    assert chances.mean() == pytest.approx(right.mean(), abs=0.03)


def test_it_is_in_misc_and_goes_with_its_parse(cli):
    (model := arcbias.train(LEARNT(), "arc-eager")).save("m")
    arcbias.write(gold := language(1, 5).with_columns(misc=pl.lit("Own=1")), "a.conllu")
    cli("parse", "m", "a.conllu", "--confidence", "--out", "sure.conllu")
    sure = model.parse(gold, confidence=True)
    written = re.findall(r"\tOwn=1\|Confidence=([0-9.]+)\n", Path("sure.conllu").read_text())
    assert list(map(float, written)) == sure["confidence"].to_list()
    assert model.parse(sure).equals(model.parse(gold))
    assert model.parse(sure, confidence=True).equals(sure)
    partial, is_given = with_some_arcs(gold, 0.5, tags=True)
    assert (
        model.parse(partial, keep=True, confidence=True).filter(is_given)["confidence"] == 1
    ).all()


def test_a_model_that_cannot_say_refuses(cli):
    arcbias.write(words := language(1, 3), "a.conllu")
    arcbias.train(words, "arc-eager").save("m")
    assert "has not been calibrated" in cli("parse", "m", "a.conllu", "--confidence").err
    with pytest.raises(arcbias.ArcbiasError, match="counts does not say how sure it is"):
        arcbias.train(LEARNT(), COUNTS).parse(words, confidence=True)
