import csv
import io
import shutil
import sys
from pathlib import Path

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import arcbias
from arcbias.runtime.manifest import table_file
from tests.support import HOSTILE, sentence, table, write


def rows(result):
    assert result.code == 0, result.err
    return list(csv.reader(io.StringIO(result.out, newline="")))


def test_a_table_csv_and_parquet(cli, study, monkeypatch):
    query = "SELECT treebank, uas FROM scores WHERE algorithm = 'covington' AND treebank LIKE 'A%'"
    expected = table("scores", study).filter(algorithm="covington")["treebank", "uas"][2:4]
    assert cli("sql", study, query).out.split()[:4] == [
        *("treebank", "uas", "Aa-One"),
        f"{expected['uas'][0]:.4f}",
    ]
    for name, read in {"a.CSV": pl.read_csv, "a.parquet": pl.read_parquet}.items():
        assert cli("sql", study, "SELECT 1", "--out", name).code == 0
        assert cli("sql", study, query, "--out", name).code == 0
        assert_frame_equal(read(name), expected)
    assert cli("sql", study, query, "--format", "csv").out == Path("a.CSV").read_text()
    assert rows(cli("sql", study, f"{query} AND uas < 0", "--format", "csv")) == [expected.columns]

    assert len(cli("sql", study, "SELECT id FROM arcs").out.splitlines()) == 1 + len(
        table("arcs", study)
    )
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    many = cli("sql", study, "SELECT id FROM arcs")
    assert (len(many.out.splitlines()), "first 1,000 rows" in many.err) == (1001, True)
    assert cli("sql", study, query, "--format", "csv", "--out", "a.csv.gz").code == 0
    assert_frame_equal(pl.read_csv("a.csv.gz"), expected)
    assert "its name says" in cli("sql", study, query, "--format=csv", "--out=b.parquet").err
    assert cli("sql", study, query, "--out", "a.xlsx").code == 2
    assert cli("sql", study, query, "--format", "parquet").code == 2
    write(Path("mine.csv"), "mine")
    assert "not as arcbias left it" in cli("sql", study, query, "--out", "mine.csv").err
    assert Path("mine.csv").read_text() == "mine"


def test_a_query_as_people_save_or_paste_it(cli, study):
    query = "-- How many = ?\r\nselect count(*) as n\r\nfrom scores;\r\n"
    for given in (query, write(Path("my query.sql"), "\ufeff" + query)):
        assert rows(cli("sql", study, given, "--format", "csv")) == [["n"], ["35"]]
    assert "not UTF-8" in cli("sql", study, write(Path("q.sql"), query.encode("utf-16"))).err
    assert "did you mean 'mean-distance'" in cli("sql", study, "mean-distanse").err
    assert "q.sql:1" in cli("sql", "q.sql", query).err
    listing = cli("sql", study).out
    assert "scores: treebank, algorithm" in listing
    assert "mean-distance" in listing


@pytest.mark.parametrize(
    ("query", "hint"),
    [
        ("SELEC 1", "The tables are: arcs, bin_scores"),
        ("SELECT * FROM score", "The tables are: arcs, bin_scores"),
        ("SELECT usa FROM scores", "scores: treebank, algorithm, group"),
        ("SELECT CAST(form AS INT) FROM arcs", "arcs: release, treebank"),
        ("SELECT 1; SELECT 2", "The tables are: arcs, bin_scores"),
    ],
)
@pytest.mark.parametrize("output", [[], ["--format", "csv"], ["--out", "a.parquet"]])
def test_bad_sql_gets_the_columns_of_its_tables(cli, study, query, hint, output):
    result = cli("sql", study, query, *output)
    assert (result.code, result.out) == (1, "")
    assert hint in result.err
    assert not Path("a.parquet").exists()


def test_every_column_can_be_named_without_quotes(cli, study):
    for name in ("arcs", "scores", "readings", "robustness", "rivals", "pairwise"):
        columns = table(name, study).columns
        query = f"SELECT {', '.join(columns)} FROM {name} LIMIT 1"
        assert rows(cli("sql", study, query, "--format", "csv"))[0] == columns
    query = "SELECT 'a group' AS text, group FROM scores GROUP\nBY group ORDER BY group"
    assert rows(cli("sql", study, query, "--format", "csv"))[2] == ["a group", "projective"]


def test_text_stays_text(cli):
    forms = ["=1+1", "+a", "-2+3", "@SUM(A1)", "'=x", "--", "a=b", "'tis", 'a,"b', "\x1b[2J"]
    write(Path("a.conllu"), sentence([0] + [1] * 9, forms))
    cli("arcs", "a.conllu", "--out", "a.parquet")
    query = 'SELECT form AS "=A1", displacement FROM arcs'
    header, *cells = rows(cli("sql", "a.parquet", query, "--format", "csv"))
    assert header == ["'=A1", "displacement"]
    assert [form for form, _ in cells] == [*("'" + form for form in forms[:5]), *forms[5:]]
    assert cells[1][1] == "-1"
    joined = "SELECT ARRAY_AGG(form) AS forms FROM arcs WHERE id < 3 GROUP BY sentence"
    assert rows(cli("sql", "a.parquet", joined, "--format", "csv"))[1] == ["'=1+1 +a"]
    assert "\\x1b[2J" in cli("sql", "a.parquet", query).out
    cli("sql", "a.parquet", query, "--out", "b.parquet")
    assert pl.read_parquet("b.parquet")["=A1"].to_list() == forms


@pytest.mark.parametrize("name", ["Bb-One", *HOSTILE])
def test_a_query_on_one_treebank_reads_only_its_files(cli, study, name):
    words = len(table("arcs", study).filter(treebank=name, split="test"))
    copy = shutil.copytree(study, Path("copy"))
    own = {copy / table_file(large, name) for large in ("arcs", "predictions")}
    for file in set(copy.glob("*/*/*.parquet")) - own:
        file.write_bytes(b"not to be read")
    joined = "SELECT COUNT(*) FROM predictions JOIN arcs USING (treebank, split, sentence, id)"
    quoted = name.replace("'", "''")
    for query in ([f"{joined} WHERE treebank = '{quoted}'"], [joined, "--only", name]):
        assert rows(cli("sql", copy, *query, "--format", "csv"))[1] == [str(5 * words)]
    assert len(arcbias.scan(copy, "arcs").filter(treebank=name, split="test").collect()) == words
    assert cli("sql", copy, "SELECT MAX(id) FROM arcs").code == 1
    assert len(pl.read_parquet(copy / table_file("arcs", name), glob=False)) > words
