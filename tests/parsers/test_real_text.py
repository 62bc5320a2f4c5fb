"""Text as people have it, with the tokenisers of real treebanks."""

from functools import cache

import numpy as np
import polars as pl
import pytest

import arcbias
from arcbias.pipeline.reading import Splitting
from arcbias.pipeline.tokeniser.tokeniser import Tokeniser
from tests.support import ROOT, ud_file

CASES = ROOT / "tests/data/text-cases"
ENGLISH = {
    "addresses-cut/input": "See https://de.example.org/wiki/Köln for more . / Read"
    " https://example.org/wiki/Mole_(animal) too . / Write to ann.lee@mail.example.org today .",
    "emoji-cut/input": "We saw Rome and Nice 🇮🇹 🇫🇷 with the kids 👨\u200d👩\u200d👧 today .",
    "list-number-is-a-sentence/input": "1 . Open the door / 2 . Close the window / 3 . Leave the"
    " room",
    "numbers-cut/input": "We met at 10:30 today . / It cost 1,250.50 dollars , or 2,000,000 yen .",
    "prose-taken-for-conll/a": "1998 was a year in which 12 of 15 members left the committee .",
    "prose-taken-for-conll/b": "The committee had grown by the end of 2004 , and by the end of"
    " 2005 about 40 members had joined it .",
    "prose-taken-for-conll/c": "The results were these . / 1 2 3 4 5 6 The vote was close .",
    "unicode-tokens/a": "See https://de.wikipedia.org/wiki/Köln_Hbf now . / We won 🇫🇷"
    " 👨\u200d👩\u200d👧 today . / They approved the report . / The vote was close . / The vote was"
    " close .",
    "wrapped-line-taken-for-list/input": "When the family moved to the coast , the youngest of"
    " the boys was barely 12 . / He went to school in the next town .",
    "wrapped-text-split/a": "The number of members rose from 10 to 12 . / They met again on"
    " Monday . / The committee met on Monday - as it always does - and approved the report .",
    "zero-width-characters/input": "The vote was close . / The chairman left the room . / Nobody"
    " came back .",
}
OTHERS = {
    "Go to (www.a.org/x?b=1), or example.com.": "Go to ( www.a.org/x?b=1 ) , or example.com .",
    "Mail <jó.o'neil+x@a-b.co.uk>. It is ❤\ufe0f. We paid 3.5 at 09:15:30.": "Mail <"
    " jó.o'neil+x@a-b.co.uk > . / It is ❤\ufe0f . / We paid 3.5 at 09:15:30 .",
    "The vote was close.\u200e \u2060The com\xadmittee met.": "The vote was close . / The"
    " com\xadmittee met .",
    "The report was\n\fnot approved.": "The report was not approved .",
    "She said 'Go home.' They left! See bbc.co.uk now.": "She said ' Go home . ' / They left ! /"
    " See bbc.co.uk now .",
    "a) The vote\nb) The report": "a ) The vote / b ) The report",
    "(The vote was close.) We left.": "( The vote was close . ) / We left .",
    "We need these:\n- a very long\n  report\n- a vote": "We need these : / - a very long report"
    " / - a vote",
}


@cache
def tokeniser_of(*files):
    return Tokeniser.trained(pl.concat(map(arcbias.read, files)), np.random.default_rng(0))


def shown(words):
    sentences = words.group_by("sentence", maintain_order=True).agg(pl.col("form").str.join(" "))
    return " / ".join(sentences["form"])


def split(case, *files, **options):
    return Splitting(tokeniser_of(*files), **options).read(CASES / f"{case}.txt").arcs


def test_english(ud):
    train = ud_file(ud, "English-ParTUT", "train")
    assert {case: shown(split(case, train)) for case in ENGLISH} == ENGLISH
    assert {
        text: shown(next(Splitting(tokeniser_of(train)).of_texts(text))) for text in OTHERS
    } == OTHERS
    assert shown(split("by-line-splits-a-line/input", train, by_line=True)) == (
        "The vote was close . / The report was not approved . / The meeting ended ."
    )
    assert shown(split("no-pretokenised-text/input", train, tokenised=True)) == (
        "We wo n't e-mail the U.S. office . / The well-known -LRB- old -RRB- bridge fell ."
    )


def test_a_closing_mark_ends_the_sentence_that_it_closes(ud):
    words = split("closing-quote-starts-sentence/input", ud_file(ud, "French-Sequoia", "train"))
    assert (
        shown(words)
        == "Il a dit : « Nous partons . » / Elle est restée . / « Je reviens demain . »"
    )


def test_one_marked_space_does_not_stand_for_all(ud):
    files = ud_file(ud, "Finnish-FTB", "dev"), CASES / "one-spaceafter-spoils-all/extra.conllu"
    assert shown(split("one-spaceafter-spoils-all/input", *files)) == (
        "Hän tuli kotiin , mutta kukaan ei ollut siellä . / Tuletko sinä huomenna ? / Minä tulen ."
    )


@pytest.mark.parametrize("has_texts", [True, False])
def test_a_script_without_spaces(has_texts):
    words = arcbias.read(CASES / "unspaced-script-without-spaceafter/train.conllu")
    words = words if has_texts else words.with_columns(comments=pl.lit(None, pl.String))
    splitting = Splitting(Tokeniser.trained(words, np.random.default_rng(0)))
    found = splitting.read(CASES / "unspaced-script-without-spaceafter/input.txt").arcs
    assert shown(found) == "老师 喜欢 报纸 。 / 朋友 寻找 苹果 。"


def test_clitics_on_verbs_that_training_has_not_seen(ud):
    words = split("unseen-clitics-left-whole/input", *ud.glob("unseen/UD_Spanish-GSD/*-dev.*"))
    for verb in ("comprando lo", "subrayar lo", "pintar la", "vigilar los", "mirando la"):
        assert verb in shown(words)


def test_punctuation_that_the_treebank_lacks_changes_no_other_arc(ud):
    trees = arcbias.read(ud_file(ud, "Latin-PROIEL", "dev"))
    train, dev = (trees.filter(pl.col("sentence") // 300 == part) for part in range(2))
    dev = dev.with_columns(pl.col("form").replace("et", "…"))
    model = arcbias.train(train, "fast", dev=dev, tagging="predicted", epochs=2)
    words = model.parse(CASES / "treebank-without-punctuation/input.txt", confidence=True)
    assert (
        shown(words)
        == "Agricola in urbem venit , sed neminem vidit . / Quid tum dixit ? / Domum rediit ."
    )
    is_mark = pl.col("form").is_in([*",.?"])
    assert words.filter(is_mark)["upos", "deprel"].unique().rows() == [("PUNCT", "punct")]
    assert "PUNCT" not in words["head_upos"]
    bare = arcbias.drop(words, is_mark)
    own = "upos", "lemma", "head", "deprel"
    assert model.parse(bare)[own].equals(bare[own])
