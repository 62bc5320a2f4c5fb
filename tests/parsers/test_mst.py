from pathlib import Path

import numpy as np
import polars as pl
import pytest

import arcbias
from tests.support import (
    made_up_text,
    stored_in,
    table,
    ud_file,
    with_stored,
    write,
    write_languages,
)


def test_it_reaches_uas_80_on_english(ud, cli):
    test = ud_file(ud, "English-EWT", "test")
    assert cli("train", ud / "2.1/UD_English-EWT", "--parser", "mst", "--model", "m").code == 0
    assert cli("parse", "m", test, "--out", "parsed.conllu").code == 0
    scores = arcbias.read("parsed.conllu")["head"] == arcbias.read(test)["head"]
    assert scores.mean() > 0.83


@pytest.mark.parametrize(
    "flags",
    [
        ("--parser", "mst"),
        ("--algorithm", "mst"),
        ("--parser", "mst", "--algorithm", "arc-eager"),
    ],
)
def test_train_and_parse(cli, flags):
    file = write(Path("a.conllu"), made_up_text(0, 30))
    trained = cli("train", file, "--model", "m", *flags)
    assert "mst, parser mst" in trained.out
    assert ("in the place of arc-eager" in trained.err) == ("arc-eager" in flags)
    assert cli("parse", "m", file, "--single-root", "--out", "b.conllu").code == 0
    assert len(arcbias.read("b.conllu").filter(head=0)) == 30


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (("--feature", "lemma(b0)"), "unknown key 'features'"),
        (("--set", "pseudo_projective=head"), "unknown key 'pseudo_projective'"),
        (("--set", "system=covington"), "cannot run covington"),
    ],
)
def test_it_refuses_the_settings_of_transition_systems(cli, flags, message):
    file = write(Path("a.conllu"), made_up_text(0, 3))
    assert message in cli("train", file, "--model", "m", "--parser", "mst", *flags).err


def test_a_damaged_model_is_refused(cli):
    file = write(Path("a.conllu"), made_up_text(0, 3))
    cli("train", file, "--model", "m", "--parser", "mst")
    model = arcbias.load("m")
    for damage in (
        {"relations": list(map(str, range(5000)))},
        {"heads": stored_in(model)["heads"] * np.nan},
    ):
        with_stored(model, **damage).save("damaged")
        assert "the model is damaged" in cli("parse", "damaged", file).err


def test_it_is_a_control_in_the_first_analysis_alone(run, cli, tmp_path):
    folder = write_languages(tmp_path / "ud", {"Aa-One": 60, "Bb-One": 70, "Cc-One": 80})
    run("--set", 'algorithms=["arc-eager", "arc-standard"]', "--out", "plain", treebanks=folder)
    result = run("--set", 'algorithms=["arc-eager", "arc-standard", "mst"]', treebanks=folder)
    assert result.code == 0, result.err
    for name in ("scores", "displacement_scores"):
        control = table(name).filter(algorithm="mst")
        assert control.select("group", "parser").unique().rows() == [("control", "mst")]
    assert set(table("displacement_tests").filter(second="mst")["first"]) == {
        "arc-eager",
        "arc-standard",
    }
    for name in ("emd", "correlations", "pairwise"):
        assert table(name).equals(table(name, "plain"))
    assert table("scores").filter(pl.col("algorithm") != "mst").equals(table("scores", "plain"))
    assert cli("report", "out/paper").code == 0
    assert "mst" in Path("out/paper/figures/figure-1.svg").read_text()


def test_as_the_parser_of_the_papers_job_it_gives_the_first_analysis(run, cli):
    result = run("--parser", "mst")
    assert (result.code, '"distributions" is left out' in result.err) == (0, True)
    assert set(table("displacement_scores")["algorithm"]) == {"mst"}
    assert table("emd").is_empty()
    assert cli("report", "out/paper").code == 0
    assert Path("out/paper/figures/figure-control.svg").exists()
