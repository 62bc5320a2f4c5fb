"""The Python API, as a notebook uses it."""

import shutil
import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import arcbias
from arcbias import ArcbiasError
from tests.support import TWO, made_up_text, sentence, table, write


@pytest.fixture
def files(release):
    return [release / f"UD_Alpha-One/xx-ud-{split}.conllu" for split in ("train", "test")]


def test_importing_arcbias_loads_no_library():
    code = "import sys, arcbias; print({'polars', 'numba', 'numpy', 'dask'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


@pytest.mark.parametrize("algorithm", ["arc-hybrid", "mst"])
def test_python_the_command_line_and_a_study_train_one_model(cli, run, files, algorithm):
    train, test = files
    model = arcbias.train(arcbias.read(train.parent), algorithm, seed=3)
    cli("train", train.parent, "--algorithm", algorithm, "--seed", 3, "--model", "m")
    keys = [f'algorithms=[{{name = "mine", system = "{algorithm}"}}]', "seed=3", "keep_models=true"]
    run("--only", "Alpha-One", *(f"--set={key}" for key in keys))
    kept = "out/paper/models/Alpha-One/mine.model"
    assert (
        model.parts[-1].files
        == arcbias.load("m").parts[-1].files
        == arcbias.load(kept).parts[-1].files
    )
    assert "mine" in cli("parse", kept, test, "--no-single-root", "--out", "parsed.conllu").err
    scores = arcbias.score(test, "parsed.conllu")
    assert (scores.uas, scores.las) == table("scores")["uas", "las"].row(0)


def test_a_run_gives_its_model_from_the_cache_or_trains_it_again(run, files):
    run(*TWO, "--only", "Alpha-One")
    expected = arcbias.train(files[0], "arc-standard").parts[-1].files
    opened = arcbias.open_run("out/paper", cache="cache")
    assert opened.model("Alpha-One", "arc-standard").parts[-1].files == expected
    shutil.rmtree("cache")
    assert opened.model("Alpha-One", "arc-standard").parts[-1].files == expected
    with pytest.raises(ArcbiasError, match="choose from: arc-eager, arc-standard"):
        opened.model("Alpha-One", "planar")


def test_one_run_can_hold_several_parsers(run, maltparser):
    algorithms = (
        '["arc-eager", {name = "theirs", system = "arc-eager", parser = "maltparser"}, "mst"]'
    )
    result = run("--only", "Alpha-One", "--set", f"algorithms={algorithms}", summary=True)
    assert "builtin+maltparser" in result.out
    assert table("scores")["parser"].to_list() == ["builtin", "maltparser", "mst"]


def test_a_parse_is_an_ordinary_arc_table(files, tmp_path):
    gold = arcbias.read(files[1])
    model = arcbias.train(files[0], dev=gold, c=0.5)
    model.save(tmp_path / "m")
    parsed = arcbias.load(tmp_path / "m").parse(gold)
    arcbias.write(parsed, tmp_path / "parsed.conllu")
    assert_frame_equal(arcbias.read(tmp_path / "parsed.conllu").drop("file"), parsed.drop("file"))
    scores = arcbias.score(gold, parsed)
    assert scores.uas == pytest.approx(100 * (gold["head"] == parsed["head"]).mean())
    assert model.dev_scores == {"uas": scores.uas, "las": scores.las}
    assert scores.metrics.filter(metric="LAS")["f1"].item() == scores.las
    assert scores.by("depth")["gold"].sum() == len(gold)
    assert model.settings["c"] == 0.5


@pytest.mark.parametrize(
    "spoil",
    [
        lambda words: words.filter(pl.col("upos") != "NOUN"),
        lambda words: words.with_columns(head=pl.col("id")),
        lambda words: words.with_columns(head=99),
        lambda words: words.clear(),
        lambda words: words.with_columns(head=None),
    ],
    ids=["filtered", "cycles", "outside", "empty", "no trees"],
)
def test_a_spoilt_table_gets_an_error_everywhere(files, spoil):
    words = arcbias.read(files[0])
    for use in (
        arcbias.train,
        arcbias.simplify,
        arcbias.find_negations,
        lambda table: arcbias.train(words, dev=table),
        lambda table: arcbias.score(words, table),
        lambda table: arcbias.derive("swap-eager", table),
    ):
        with pytest.raises(ArcbiasError):
            use(spoil(words))


def test_whole_sentences_in_any_order_of_rows_are_the_same_table(files):
    words = arcbias.read(files[0]).filter(pl.col("sentence") % 2 == 0)
    model, turned = arcbias.train(words), words.sort("sentence", -pl.col("id"))
    assert arcbias.train(turned.lazy()).parts[-1].files == model.parts[-1].files
    assert_frame_equal(model.parse(turned), model.parse(words))


def test_a_derivation_shows_each_configuration(tmp_path):
    file = write(tmp_path / "a.conllu", sentence([2, 0], labels=["nsubj", "root"]))
    assert arcbias.derive("arc-eager", file).rows() == [
        ([0], [1, 2], "SHIFT", None, None, None),
        ([1, 0], [2], "LEFT", 2, 1, "nsubj"),
        ([0], [2], "RIGHT", 0, 2, "root"),
    ]
    with pytest.raises(ArcbiasError, match="outside the system's class"):
        arcbias.derive("arc-eager", write(file, sentence([3, 0, 2, 2])))
    with pytest.raises(ArcbiasError, match="takes one sentence"):
        arcbias.derive("arc-eager", write(file, made_up_text(0, 2)))


def test_random_trees_say_how_each_word_got_its_head():
    trees = arcbias.random_trees("arc-eager", 6, 200, seed=4)
    assert (trees["sentence"].n_unique(), set(trees["sentence_length"])) == (200, {6})
    assert set(trees.filter(head=0)["kind"]) == {"root", "unattached"}
    assert set(trees.filter(pl.col("head") > 0)["kind"]) == {"word"}
    with pytest.raises(ArcbiasError, match="count must be"):
        arcbias.random_trees("arc-eager", 6, 10**9)


def test_a_figure_of_a_run_is_an_altair_chart(study):
    run = arcbias.open_run(study)
    assert run.figure("figure-5").to_dict()["datasets"]
    with pytest.raises(ArcbiasError, match="did you mean 'figure-5'"):
        run.figure("figure5")


def test_the_applications_take_and_give_tables(cli):
    forms, tags = "He did not come in the morning .", "PRON AUX PART VERB ADP DET NOUN PUNCT"
    labels = "nsubj aux advmod root case det obl punct"
    text = sentence([4, 4, 4, 0, 7, 7, 4, 4], forms.split(), tags.split(), labels.split())
    words = arcbias.read(write(Path("a.conllu"), text))
    cli("negation", "a.conllu", "--out", "found.parquet")
    assert_frame_equal(arcbias.find_negations(words), pl.read_parquet("found.parquet"))
    assert arcbias.find_negations("a.conllu")["cue"].drop_nulls().to_list() == ["not"]
    rules = write(Path("mine.toml"), 'prune = [{relation = "obl"}]')
    cli("simplify", "a.conllu", "--rules", rules, "--out", "b.conllu")
    assert arcbias.simplify(words, rules=rules)["form", "head"].equals(
        arcbias.read("b.conllu")["form", "head"]
    )
    assert " ".join(arcbias.simplify(words, rules=rules)["form"]) == "He did not come ."
