import json
import subprocess
import sys
from pathlib import Path

import polars as pl
from polars.testing import assert_frame_equal

import arcbias
from tests.support import CASES, sentence, write


def test_arcs_writes_what_read_gives(cli, release):
    assert cli("arcs", release, "--out", "new/arcs.parquet").code == 0
    assert_frame_equal(pl.read_parquet("new/arcs.parquet"), arcbias.read(release))
    assert (
        cli(
            "arcs",
            CASES / "01_clean.conllu",
            CASES / "24_gzip.conllu.gz",
            "--out",
            "new/arcs.parquet",
        ).code
        == 0
    )
    assert pl.read_parquet("new/arcs.parquet")["treebank"].unique().sort().to_list() == [
        "01_clean",
        "24_gzip",
    ]


def test_arcs_counts_what_it_skips(cli):
    result = cli("arcs", CASES / "30_cycle.conllu", "--out", "a.parquet")
    assert (result.code, list(Path().iterdir())) == (1, [])
    assert "30_cycle.conllu:10: cycle" in result.err
    result = cli("arcs", CASES / "30_cycle.conllu", "--out", "a.parquet", "--skip-broken")
    assert "skipped 1 broken sentence" in result.out
    assert json.loads(pl.read_parquet_metadata("a.parquet")["arcbias"])["skipped_sentences"] == 1


def test_arcs_spares_other_files(cli):
    pl.DataFrame({"x": [1]}).write_parquet("mine.parquet")
    for file in (Path("mine.parquet"), write(Path("a.conllu"), sentence([0]))):
        before = file.read_bytes()
        assert cli("arcs", "a.conllu", "--out", file).code == 1
        assert file.read_bytes() == before


def test_check_lists_every_fault_of_every_path(cli):
    write(Path("a.conllu"), sentence([1]) + sentence([0]) + sentence([0, 5]))
    result = cli("check", "a.conllu", CASES / "01_clean.conllu", "missing")
    assert result.code == 1
    lines = result.out.splitlines()
    assert lines[:2] == [
        "a.conllu:1: word 1 is its own head",
        "a.conllu:6: head 5 in a sentence of 2 words",
    ]
    assert lines[2].startswith("missing: no such file")
    assert cli("check", "a.conllu", "--skip-broken").code == 0
    assert cli("check", CASES / "39_latin1.conllu", "--skip-broken").code == 1
    code, out, err = cli("check", CASES / "39_latin1.conllu", "--encoding", "latin-1")
    assert (code, out.splitlines()[-1], err) == (0, "0 faults in 1 file", "")


def test_importing_loads_nothing_heavy():
    code = (
        "import arcbias, arcbias.cli, sys; print(*{'polars', 'numba', 'dask'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""


def test_head_vectors(cli):
    tags = ["PUNCT", "X", "PUNCT", "X", "X"]
    text = sentence([2, 0, 1, 3, 4], tags=tags) + sentence([0], tags=["PUNCT"]) + sentence([0, 0])
    write(Path("a.conllu"), text)
    result = cli("heads", "a.conllu")
    assert result.out == "2 0 1 3 4\n0\n0 0\n"
    assert "no single tree, in 1 line" in result.err
    assert cli("heads", "a.conllu", "--no-punct", "--out", "a.heads").code == 0
    assert Path("a.heads").read_text() == "0 1 2\n0 0\n"
