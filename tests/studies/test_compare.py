import re
import shutil
from pathlib import Path

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import arcbias
from tests.drawing.browser import opened
from tests.support import (
    HOSTILE,
    TWO,
    all_tables,
    assert_same_tables,
    made_up_text,
    manifest,
    table,
    write,
)

CHANGED = ["French-ParTUT", "Latin-Perseus", "Marathi-UFAL"]
OTHERS = ["Czech-CLTT", "Lithuanian-HSE", "Manx-Cadhan"]


def trainings():
    return set(Path("cache/tasks/fit").glob("[!.]*"))


def test_from_2_17_to_2_18(run, cli, ud):
    for release in ("2.17", "2.18"):
        for folder in (ud / release / f"UD_{name}" for name in (*CHANGED, *OTHERS)):
            if folder.exists():
                shutil.copytree(folder, Path("ud", release, folder.name))
    ud = Path("ud")
    run(*TWO, "--out", "2.17", treebanks=ud / "2.17")
    before = trainings()
    run(*TWO, "--out", "2.18", treebanks=ud / "2.18")
    assert len(trainings() - before) == 2 * len(CHANGED)
    run(*TWO, "--out", "cold", "--cache", "empty", treebanks=ud / "2.18")
    assert_same_tables(all_tables("2.18"), all_tables("cold"))

    result = cli("compare", "2.17", "2.18")
    assert (result.code, result.err) == (0, "")
    assert "0 added, 1 removed, 0 renamed, 3 changed, 2 unchanged" in result.out
    moved = all_tables("2.17-vs-2.18")
    assert moved["treebanks"].filter(status="changed")["treebank"].to_list() == CHANGED
    assert re.search(r"fixed +case", result.out).start() < result.out.index("Mean UAS")
    alone = arcbias.diff(ud / "2.17", ud / "2.18", cache="cache", workers=1, report=False)
    shared = ("totals", "changes", "fields", "relations", "tags", "words")
    assert_same_tables(
        {name: moved[name] for name in shared}, {name: alone.table(name) for name in shared}
    )
    moves = moved["scores"].filter((pl.col("uas_change") != 0) | (pl.col("las_change") != 0))
    assert set(CHANGED[:2]) <= set(moves["treebank"]) <= set(CHANGED)

    shared = moved["treebanks"].filter(pl.col("status") != "removed")["treebank"]
    run(*TWO, "--out", "shared", "--only", ",".join(shared), treebanks=ud / "2.17")
    common = moved["correlations"].filter(subset="common")
    for side, source in {"first": "shared", "second": "2.18"}.items():
        assert_frame_equal(
            common.select("bin", r=f"r_{side}", p_holm=f"p_holm_{side}"),
            table("correlations", source).select("bin", "r", "p_holm"),
        )
    means = moved["means"].filter(measure="uas", algorithm="arc-eager")
    assert means["first"].to_list() == pytest.approx(
        [
            table("scores", each).filter(algorithm="arc-eager")["uas"].mean()
            for each in ("2.17", "shared")
        ]
    )


def test_added_renamed_and_changed(run, cli, release):
    run(*TWO, "--out", "one")
    (release / "UD_Alpha-One").rename(release / "UD_Alpha-New")
    test = release / "UD_Alpha-New/xx-ud-test.conllu"
    write(test, test.read_text().replace("\tnoun\t", "\tobj\t"))
    commented = release / "UD_Beta-Two/xx-ud-test.conllu"
    write(commented, "# a comment\n" + commented.read_text())
    shutil.rmtree(release / "UD_Gamma-Three")
    write(release / f"UD_{HOSTILE[1]}/xx-ud-test.conllu", made_up_text("new", 50))
    run(*TWO, "--out", "two")
    assert cli("compare", "one", "two", "--out", "moved").code == 0
    assert table("treebanks", "moved")["treebank", "status", "earlier_name", "changes"].rows() == [
        (HOSTILE[1], "added", None, None),
        ("Alpha-New", "renamed", "Alpha-One", "test: deprel"),
        ("Beta-Two", "unchanged", None, None),
        ("Gamma-Three", "removed", None, None),
    ]
    assert table("scores", "moved").filter(treebank="Alpha-New")["las_change"].max() < 0
    assert HOSTILE[1] not in Path("moved/report.html").read_text("utf-8")
    assert "Alpha-New" in cli("sql", "moved", "SELECT * FROM treebanks").out
    assert "moved.1" in cli("compare", "two", "one", "--out", "moved").err


def test_another_parser_or_reading_is_warned_of(run, cli):
    run(*TWO, "--out", "one")
    run(*TWO, "--out", "two", "--parser", "none", "--set", "reading.observed_arcs=all")
    result = cli("compare", "one", "two")
    assert "parser differs: builtin 1, then none" in result.out
    assert "reading.observed_arcs differs: words, then all" in result.out
    assert result.err == ""
    assert "Mean UAS: no algorithm has one in both runs" in result.out
    page = Path("one-vs-two/report.html").read_text("utf-8")
    assert "The runs differ in parser, reading.observed_arcs" in page


def test_a_failed_treebank_is_named_and_moves_no_mean(run, cli, release):
    run(*TWO, "--out", "one")
    write(release / "UD_Beta-Two/xx-ud-test.conllu", "1\tbroken\n")
    run(*TWO, "--out", "two")
    said = cli("compare", "one", "two").out
    assert "1 failed" in said
    assert re.search(r"Beta-Two +failed .*in the second run", said)
    assert re.findall(r"arc-eager .* (\S+)\n", said) == ["+0.00", "+0.00", "+0.000"]
    means = table("means", "one-vs-two").filter(measure="uas")
    assert means["subset", "change"].unique().sort("subset").rows() == [
        ("all", None),
        ("common", 0),
    ]


def test_runs_of_arcs_alone_and_mistakes(cli, release, scheduler):
    cli("run", "arcs", "--treebanks", release, "--cache", "cache", "--cluster", scheduler)
    assert "Both runs read the same treebanks" in cli("compare", "out/arcs", "out/arcs").out
    before = manifest("out/arcs")
    for arguments, message in [
        (["nowhere"], "nowhere is not a run folder"),
        (["out/arcs-vs-arcs"], "is itself a comparison"),
        (["out/arcs", "--out", "out/arcs"], "holds the results of arcs"),
    ]:
        result = cli("compare", "out/arcs", *arguments)
        assert (result.code, message in result.err) == (1, True)
    assert manifest("out/arcs") == before


def test_the_page_draws_offline(cli, study, browser):
    assert cli("compare", study, study, "--out", "same").code == 0
    with opened(browser, Path("same/report.html")) as page:
        assert page.inner_text("h1") == "No sentence has changed, and the mean UAS moves by +0.00"
        assert "7 unchanged" in page.inner_text(".byline")
        assert page.locator("[data-chart] svg .role-mark > *").count() > 20


def test_a_comparison_gives_moves_in_las_with_intervals(run, cli, release):
    run("--out", "first")
    file = release / "UD_Beta-Two/xx-ud-test.conllu"
    write(file, file.read_text().replace("\tnoun\t", "\tother\t"))
    file = release / "UD_Gamma-Three/xx-ud-test.conllu"
    write(file, file.read_text().split("\n\n", 5)[-1])
    run("--out", "second")
    assert "change in LAS" in (printed := cli("compare", "first", "second").out)
    scores = arcbias.open_run("first-vs-second").table("scores").filter(algorithm="arc-eager")
    _, relabelled, cut = scores.iter_rows(named=True)
    assert relabelled["uas_change"] == 0
    assert relabelled["las_low"] < relabelled["las_change"] < relabelled["las_high"] < 0
    assert f"{relabelled['las_change']:+.2f} ({relabelled['las_low']:+.2f} to" in printed
    assert cut["las_low"] is None
