"""A run's results are not lost, not changed unnoticed, and say nothing of where they were made."""

import json
import shutil
from pathlib import Path

import polars as pl
import pytest

import arcbias
from tests.support import TWO, all_tables, assert_same_tables, made_up_text, manifest, table, write


def test_results_for_other_treebanks_are_moved_aside(run, release):
    run(*TWO, "--only", "Alpha-One")
    first = all_tables()
    notes = write(Path("out/paper/notes.txt"), "mine")
    assert "for Alpha-One, to " in run(*TWO, "--only", "Beta-Two").err
    assert_same_tables(all_tables("out/paper.1"), first)
    assert (set(table("scores")["treebank"]), notes.exists()) == ({"Beta-Two"}, True)

    write(release / "UD_Beta-Two/xx-ud-test.conllu", made_up_text("edited", 40))
    run(*TWO)
    assert not Path("out/paper.2").exists()
    copy = shutil.copytree(release, Path("elsewhere") / release.name)
    write(copy / "UD_Beta-Two/xx-ud-test.conllu", made_up_text("another", 40))
    assert "paper.2" in run(*TWO, treebanks=copy).err


@pytest.mark.parametrize("change", ["encoding=utf-16", 'train_splits=["dev"]'])
def test_a_run_with_no_results_replaces_nothing(run, change):
    run(*TWO)
    before = manifest()
    result = run(*TWO, "--set", change)
    assert (result.code, "stays as it was" in result.err) == (1, True)
    assert manifest() == before
    assert len(table("scores")) == 6


def test_another_studys_folder_is_refused_before_any_work(cli, run, release):
    run(*TWO)
    said = cli("run", "arcs", "--treebanks", release, "--out", "out/paper", "--cache", "new").err
    assert "holds the results of paper" in said
    assert not Path("new").exists()


def test_a_runs_own_file_cannot_be_its_input(cli, release, scheduler):
    where = ["--cluster", scheduler, "--cache", "cache", "--out", "mine"]
    train = release / "UD_Alpha-One"
    assert cli("optimize", train, "--stop-after", "data", *where).code == 0
    edit = 'edits.data="mine/algorithm.toml"'
    write(Path("job.toml"), f'study = "optimize"\ntreebanks = "{train}"')
    assert "is an input of this command" in cli("run", "job.toml", "--set", edit, *where).err


def test_no_result_holds_a_path_and_the_inputs_stand_once(cli, release, scheduler, tmp_path):
    home = tmp_path / "home of alice"
    data = shutil.copytree(release, home / "data")
    write(data / "UD_Beta-Two/xx-ud-test.conllu", "1\tbroken\n")
    where = ["--cluster", scheduler, "--cache", home / "cache"]
    assert cli("run", "arcs", "--treebanks", data, "--out", home / "run", *where).code == 1
    assert cli("compare", home / "run", home / "run", "--out", home / "both").code == 0
    assert "test: xx-ud-test.conllu:1" in table("skipped", home / "run")["reason"].item()
    for file in (each for name in ("run", "both") for each in (home / name).rglob("*.*")):
        text = file.read_bytes().decode(errors="replace")
        if file.suffix == ".parquet":
            text += str(pl.read_parquet(file).rows())
            assert "inputs" not in json.loads(pl.read_parquet_metadata(file)["arcbias"])
        assert "alice" not in text.replace("aliceblue", "a colour in Vega"), file
    assert len(manifest(home / "run")["inputs"]) == 3


@pytest.mark.parametrize("name", ["correlations.parquet", "arcs/name=Bb-One/arcs.parquet"])
@pytest.mark.parametrize("is_cut", [True, False])
def test_a_table_that_has_changed_is_named(cli, study, name, is_cut):
    file = shutil.copytree(study, Path("copy")) / name
    if is_cut:
        file.write_bytes(file.read_bytes()[:-100])
    else:
        pl.read_parquet(file).head(3).write_parquet(file)
    query = f"SELECT COUNT(*) FROM {file.stem}"
    for command in (["report", "copy"], ["sql", "copy", query], ["compare", study, "copy"]):
        result = cli(*command)
        assert (result.code, f"{file} has been damaged or edited" in result.err) == (1, True)


@pytest.mark.parametrize(
    "query",
    [
        lambda words: words.head(100).filter(id=1),
        lambda words: words.filter(id=1).head(100),
        lambda words: words.head(9000).filter(treebank="Aa-One"),
        lambda words: words.with_row_index().filter(treebank="Bb-One"),
        lambda words: words.filter((pl.col("treebank") == "Bb-One") | (pl.col("id") == 1)),
        lambda words: words.filter(pl.col("treebank").is_first_distinct()).select("form"),
    ],
)
def test_a_table_in_pieces_answers_as_a_whole_one_does(study, query):
    assert query(arcbias.scan(study, "arcs")).collect().equals(query(table("arcs", study)))


@pytest.mark.parametrize("name", ["a*b", "a[1]?", "50%2A"])
def test_a_treebank_may_have_any_name(cli, run, release, name):
    (release / "UD_Alpha-One").rename(release / name)
    run("--parser", "none")
    assert name in table("arcs")["treebank"]
    assert name in cli("sql", "out/paper", "SELECT DISTINCT treebank FROM arcs", "--only", name).out
