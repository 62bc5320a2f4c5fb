"""Each recipe in jobs/queries, against figures worked out by other means."""

from pathlib import Path

import polars as pl
import pytest

import arcbias
from arcbias.api.results import tables_in
from arcbias.runtime.query import answer, query_text, recipes
from tests.support import sentence, table, write


def parsed(text):
    forms, tags, heads, labels = zip(*(word.split("/") for word in text.split()), strict=True)
    return sentence(list(map(int, heads)), forms, tags, labels)


SHORT = parsed("fish/NOUN/2/obj eat/VERB/0/root cats/NOUN/2/nsubj")
LONG = parsed(
    "Well/INTJ/12/discourse ,/PUNCT/1/punct the/DET/5/det old/ADJ/5/amod man/NOUN/12/nsubj:outer"
    " a/DET/7/det fish/NOUN/12/obj today/ADV/12/advmod raw/ADJ/7/amod there/ADV/12/advmod"
    " has/AUX/12/aux eaten/VERB/0/root"
)
CROSSED = parsed("raw/ADJ/3/amod eat/VERB/0/root fish/NOUN/2/obj")
THIRTEEN = parsed("a/X/3/dep ,/PUNCT/3/punct b/X/0/root " + "c/X/3/dep " * 10)
# The distances are 1 1 in SHORT, and 11 1 2 1 7 1 5 4 2 2 1 in LONG.
ON_TWO_SENTENCES = {
    "mean-distance": [(39 / 13, (1 + 37 / 11) / 2, 37 / 12)],
    "displacement-at-length": [
        (shift, n, n / 11)
        for shift, n in {-2: 1, -1: 1, 1: 3, 2: 2, 4: 1, 5: 1, 7: 1, 11: 1}.items()
    ],
    "random-baseline": [(3, 1, 2, 8 / 3, 3 / 4), (12, 1, 37, 143 / 3, 111 / 143)],
    "head-final": [(1000 / 12, 100, 50)],
    "long-arcs": [("discourse", "VERB", "INTJ", 1, 100)],
    "direction-entropy": [
        *(("advmod", 2, 100, 0), ("amod", 2, 50, 1), ("det", 2, 100, 0), ("nsubj", 2, 50, 1)),
        *(("obj", 2, 100, 0), ("aux", 1, 100, 0), ("discourse", 1, 100, 0)),
    ],
    "clause-order": [("OVS", 1, 50), ("SOV", 1, 50)],
    "non-projectivity": [(100 / 13, 2, 37 / 12)],
    "depth-and-valency": [
        *(("NOUN", 4, 2, 2, 1), ("ADJ", 2, 3, 3, 0), ("ADV", 2, 2, 2, 0), ("DET", 2, 3, 3, 0)),
        *(("VERB", 2, 1, 1, 4), ("AUX", 1, 2, 2, 0), ("INTJ", 1, 2, 2, 0)),
    ],
    # From the verb outwards, the sizes are 1 1 1 3 3 2.
    "short-before-long": [("before the head", 11, 900 / 11)],
    "head-vectors": [
        ("test", 0, None, "2 0 2"),
        ("test", 1, None, "12 1 5 5 12 7 12 12 7 12 12 0"),
    ],
}
TESTED_BELOW = {
    *("displacement-without-punctuation", "precision-and-recall"),
    *("distance-baselines", "tree-classes", "flux", "direction-by-genus"),
    *("scores-by-factor", "emd-and-uas", "winning-sentences"),
}


def ask(source, name):
    with answer(query_text(name), tables_in(source)[0]) as result:
        return result.collect()


@pytest.fixture
def exported(cli):
    def export(*files):
        cli("arcs", *files, "--out", "arcs.parquet")
        return "arcs.parquet"

    return export


def test_every_recipe_is_tested_and_states_its_conventions():
    assert recipes().keys() == ON_TWO_SENTENCES.keys() | TESTED_BELOW
    for file in recipes().values():
        heading = file.read_text("utf-8").partition("*/")[0].lower()
        assert all(word in heading for word in ("split", "punctuation")), file.name


@pytest.mark.parametrize("name", ON_TWO_SENTENCES)
def test_on_two_sentences(exported, name):
    found = ask(exported(write(Path("test.conllu"), SHORT + LONG)), name).drop(
        "treebank", "release"
    )
    assert found.rows() == [pytest.approx(row) for row in ON_TWO_SENTENCES[name]]


def test_punctuation_is_renumbered_away(exported):
    source = exported(write(Path("test.conllu"), LONG + THIRTEEN))
    found = ask(source, "displacement-without-punctuation")
    assert found["displacement", "n"].rows() == [(shift, 1) for shift in (*range(-10, 0), 1)]


def test_the_recipes_on_sentences_weigh_languages_alike(cli):
    texts = {
        "English-A": SHORT,
        "English-B": SHORT * 3 + LONG,
        "German-C": CROSSED * 20,
        "Zz-D": LONG,
    }
    for name, text in texts.items():
        write(Path(f"ud/UD_{name}/xx-ud-test.conllu"), text)
    run = arcbias.run("arcs", treebanks="ud", workers=1, cache="cache")
    assert run.sql("distance-baselines").filter(length=3).rows() == [
        pytest.approx(("Indo-European", 3, 2, (2 + 3) / 2, 8 / 3, (8 / 3 + 5 / 2) / 2, 2))
    ]
    assert run.sql("tree-classes").drop_nulls("family").rows() == [
        ("English-A", "Indo-European", "Germanic", 1, 100, 0, 0, 0, 0),
        pytest.approx(("English-B", "Indo-European", "Germanic", 4, 75, 25, 0, 0, 1000 / 21)),
        ("German-C", "Indo-European", "Germanic", 20, 0, 100, 0, 0, 0),
    ]
    assert run.sql("flux").filter(treebank="English-B").row(0)[3:] == pytest.approx(
        (43 / 17, 9 / 4, 6)
    )
    assert run.sql("direction-by-genus").rows() == [
        ("Indo-European", "Germanic", "amod", 1, 100),
        ("Indo-European", "Germanic", "obj", 1, 0),
    ]


@pytest.mark.parametrize("folders", [("2.17", "my-copy"), ("mine", "2.17"), ("b/ud", "a/ud")])
@pytest.mark.parametrize("inner", ["", "UD_Aa-One"])
def test_recipes_keep_releases_apart_whatever_their_names(exported, folders, inner):
    texts = (LONG + SHORT, LONG.replace("7\tamod", "12\txcomp") + SHORT)
    for folder, text in zip(folders, texts, strict=True):
        write(Path(folder, "UD_Aa-One/xx-ud-test.conllu"), text)
    paths = [Path(folder, inner) for folder in folders]
    alone = {name: ask(exported(paths[0]), name) for name in ON_TWO_SENTENCES}
    exported(*paths)
    for name, expected in alone.items():
        found = ask("arcs.parquet", name).filter(release=folders[0])
        assert found.drop("release").equals(expected.drop("release")), name


def test_the_recipes_on_parses(study):
    arcs = table("arcs", study).filter(treebank="Bb-One", split="test")
    eager, standard = (
        arcs.with_columns(
            table("predictions", study).filter(treebank="Bb-One", algorithm=name)
        ).with_columns(right=pl.col("pred_head") == pl.col("head"))
        for name in ("arc-eager", "arc-standard")
    )

    def own(name):
        return ask(study, name).filter(treebank="Bb-One", algorithm="arc-eager")

    row = own("precision-and-recall").filter(displacement=-2)
    assert row["precision", "recall"].row(0) == pytest.approx(
        [
            100 * eager.filter(pl.col(side) == -2)["right"].mean()
            for side in ("pred_displacement", "displacement")
        ]
    )

    factors = own("scores-by-factor")
    overall = table("scores", study).filter(treebank="Bb-One", algorithm="arc-eager")["uas", "las"]
    for part in factors.partition_by("factor"):
        means = part.select(pl.col("uas", "las").dot("n") / len(arcs))
        assert means.row(0) == pytest.approx(overall.row(0))
    assert factors.filter(factor="depth", value="2")["uas"].item() == pytest.approx(
        100 * eager.filter(depth=2)["right"].mean()
    )

    stored = table("correlations", study).filter(bin="10-12")
    found = ask(study, "emd-and-uas").unique("group", maintain_order=True)
    assert found["group", "r"].rows() == [pytest.approx(row) for row in stored["group", "r"].rows()]

    leads = (
        eager.with_columns(lead=eager["right"].cast(int) - standard["right"].cast(int))
        .group_by("sentence")
        .agg(pl.col("file", "line").first(), pl.col("lead").sum())
        .filter(pl.col("lead") > 0)
    )
    wins = ask(study, "winning-sentences").filter(treebank="Bb-One")
    assert sorted(wins["file", "line", "lead"].rows()) == sorted(leads.drop("sentence").rows())
    assert wins["lead"][0] == leads["lead"].max()
