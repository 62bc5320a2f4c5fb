"""What a treebank's name and content do to its place in a study."""

import json
import re
import shutil
from pathlib import Path

import polars as pl
import pytest

import arcbias
from arcbias.studies.paper.page.results import PaperRun
from tests.support import TWO, all_tables, assert_same_tables, made_up_text, table, write


def test_no_figure_depends_on_a_name(run, release):
    names = {"Alpha-One": "Zulu-One", "Beta-Two": "Yankee-Two"}
    for name in ("Delta-Four", "Echo-Five"):
        for split in ("train", "test"):
            write(release / f"UD_{name}/xx-ud-{split}.conllu", made_up_text(name + split, 40))
    run(*TWO)
    for old, new in names.items():
        (release / f"UD_{old}").rename(release / f"UD_{new}")
    run(*TWO, "--out", "renamed", "--cache", "empty")
    for name in ("scores", "emd", "correlations"):
        before, after = table(name), table(name, "renamed")
        if "treebank" in before:
            before = before.with_columns(pl.col("treebank").replace(names))
            before, after = (each.sort("treebank", maintain_order=True) for each in (before, after))
        assert_same_tables({name: before}, {name: after})


@pytest.mark.parametrize("job", ["paper", "root-position"])
def test_a_copy_counts_once_and_a_seen_test_set_not_at_all(
    cli, release, scheduler, no_figures, job
):
    copy = shutil.copytree(release / "UD_Beta-Two", release / "UD_Copy-Two") / "xx-ud-test.conllu"
    write(copy, "".join(block + "\n\n" for block in copy.read_text().split("\n\n")[-2:0:-1]))
    shutil.copy(*(release / f"UD_Alpha-One/xx-ud-{split}.conllu" for split in ("train", "test")))
    small = ["--set", "min_train_words=1"] * (job != "paper")
    where = ["--cluster", scheduler, "--cache", "cache", "--out", "run"]
    assert cli("run", job, "--treebanks", release, *TWO, *small, *where).code == 0
    reasons = dict(table("skipped", "run")["treebank", "reason"].rows())
    assert reasons["Alpha-One"].endswith("of four words or more are in the training data too")
    assert reasons["Copy-Two"] == "it repeats Beta-Two"
    assert set(table("scores", "run")["treebank"]) == {"Beta-Two", "Gamma-Three"}


def test_withheld_forms_are_marked(run, release):
    for file in (release / "UD_Beta-Two").iterdir():
        write(file, re.sub(r"\tw\d+\t", "\t_\t", file.read_text()))
    assert "Delexicalised: Beta-Two." in run(*TWO).out
    for name in ("scores", "splits"):
        assert set(all_tables()[name].filter("delexicalised")["treebank"]) == {"Beta-Two"}


def test_las_is_that_of_score(cli, run, release):
    for file in release.rglob("*-test.conllu"):
        write(file, file.read_text().replace("\tnoun\t", "\tnoun:sub\t"))
    run(*TWO, "--only", "Alpha-One")
    gold = release / "UD_Alpha-One/xx-ud-test.conllu"
    arcs = iter(
        table("predictions").filter(algorithm="arc-eager")["pred_head", "pred_deprel"].rows()
    )
    tree = r"(?m)^(\d+(?:\t[^\t]*){5})\t[^\t]*\t[^\t]*"
    parse = re.sub(tree, lambda match: "{}\t{}\t{}".format(match[1], *next(arcs)), gold.read_text())
    write(Path("parse"), parse)
    scores = [
        json.loads(cli("score", gold, "parse", "--json", "--preset", preset).out)["las"]
        for preset in ("ud", "malteval")
    ]
    stored = table("scores").filter(algorithm="arc-eager")["las", "las_full_labels"].row(0)
    assert stored == pytest.approx(scores)
    assert stored[0] > stored[1]


def test_a_figure_shows_only_some_pairs(run):
    algorithms = ", ".join(
        f'{{name = "a{n}", system = "arc-eager", c = 0.0{n}}}' for n in range(1, 7)
    )
    run("--set", f"algorithms=[{algorithms}]", "--set", 'analyses=["displacement"]')
    results = PaperRun(arcbias.open_run("out/paper"))
    assert results.of_some_pairs("displacement_tests").n_unique(["first", "second"]) == 10
    assert "5 more pairs" in results.on_pairs
