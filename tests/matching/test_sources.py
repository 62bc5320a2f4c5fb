"""Every kind of source gives the same matches, and every kind of result holds them."""

import gzip
from pathlib import Path

import polars as pl
import pyarrow.parquet as pq
import pytest
from polars.testing import assert_frame_equal

import arcbias
from tests.support import made_up_text, sentence, write

pytestmark = pytest.mark.usefixtures("cli")
REQUEST, BY = "pattern { H -> D; D << H }", "D.upos"
QUICK = {"workers": 1, "cache": "cache"}
CLAUSE = sentence(
    [2, 0, 4, 2], ["Cats", "eat", "=raw", "fish"], labels=["nsubj", "root", "amod", "obj"]
)
OBJECT = "pattern { V -[obj]-> O }"


def test_every_source_gives_the_same(release, monkeypatch, no_figures):
    words = arcbias.read(release)
    expected = words.filter(pl.col("displacement") > 0)
    matches, counts = arcbias.search(words, REQUEST, BY), arcbias.count(words, REQUEST, BY)
    place = ["treebank", "split", "sentence", "line"]
    assert_frame_equal(
        matches.select(*place, id="D_id", head="H_id", upos="key"),
        expected[*place, "id", "head", "upos"],
        check_row_order=False,
    )
    assert counts.group_by("treebank").agg(pl.sum("share"))["share"].round(9).to_list() == [1] * 3
    monkeypatch.setattr("arcbias.treebank.pieces.PIECE", 333)
    arcbias.arcs(release, "all.parquet")
    words.sample(fraction=1, shuffle=True, seed=0).write_parquet("shuffled.parquet")
    run = arcbias.run("search", treebanks=release, request=REQUEST, by=BY, **QUICK)
    for source in (release, "all.parquet", "shuffled.parquet", run, run.folder, words.lazy()):
        assert_frame_equal(arcbias.search(source, REQUEST, BY, **QUICK), matches)
        assert_frame_equal(arcbias.count(source, REQUEST, BY, **QUICK), counts)
        one = arcbias.count(source, REQUEST, BY, only=["Beta-Two"], **QUICK)
        assert_frame_equal(one, counts.filter(treebank="Beta-Two"))
    assert_frame_equal(run.table("counts"), counts)
    assert_frame_equal(run.table("matches"), matches.drop("release"))


def test_a_release_is_read_once_and_every_treebank_has_a_row(cli, release):
    write(release / "UD_Welsh-CCG/cy-ud-test.conllu", CLAUSE)
    arguments = "search", release, 'pattern { X [form="eat"] }', "--count", "--cache", "cache"
    first, second = cli(*arguments), cli(*arguments, "--by", "X.upos", "--out", "counts.csv")
    assert ("Reading" in first.err, "Reading" in second.err) == (True, False)
    assert pl.read_csv("counts.csv")["treebank", "count", "family"].rows()[2:] == [
        ("Gamma-Three", 0, None),
        ("Welsh-CCG", 1, "Indo-European"),
    ]


def test_a_broken_treebank_is_never_left_out_of_a_count(cli, release):
    write(release / "UD_Beta-Two/xx-ud-test.conllu", CLAUSE + sentence([3, 0]))
    arguments = "search", release, OBJECT, "--count", "--cache", "cache"
    result = cli(*arguments)
    assert (result.code, result.out, "Beta-Two could not be read" in result.err) == (1, "", True)
    result = cli(*arguments, "--skip-broken")
    assert (result.code, "skipped 1 broken sentence" in result.err) == (0, True)


def test_a_run_with_no_trees_is_refused(cli):
    file = write(Path("a.conllu"), sentence([3, 0]))
    run = arcbias.run("arcs", treebanks=file, report=False, **QUICK)
    assert cli("search", run.folder, OBJECT).err.endswith("error: this run holds no trees")


def test_two_copies_of_a_part_are_not_counted_twice():
    for name in "ab":
        write(Path(f"bank/train-{name}.conllu"), made_up_text(0, 20))
    with pytest.raises(arcbias.TreebankError, match="repeats"):
        arcbias.count("bank", REQUEST)


def test_words_that_are_missing_from_a_file_with_our_mark_are_refused(release):
    arcbias.arcs(release, "all.parquet")
    table, marks = pq.read_table("all.parquet"), pq.read_metadata("all.parquet").metadata
    odd = table.take(list(range(0, len(table), 2))).replace_schema_metadata(marks)
    pq.write_table(odd, "odd.parquet")
    with pytest.raises(arcbias.ArcbiasError, match="of sentence"):
        arcbias.count("odd.parquet", REQUEST)


def test_the_forms_of_the_result(cli):
    file = write(Path("a.conllu"), sentence([0]) + "# sent_id = two\n" + CLAUSE)
    request = write(Path("objects.req"), f"\ufeff% objects\r\n{OBJECT}\r\n")
    result = cli("search", file, request, "--by", "V#O")
    assert " ".join(result.out.split()) == "a.conllu:5 V << O Cats [V eat] =raw [O fish]"
    assert result.err == "1 match in 1 sentence\n"
    cli("search", file, "pattern { H -[amod|obj]-> D }", "--out", "found.conllu.gz")
    assert (
        gzip.decompress(Path("found.conllu.gz").read_bytes()).decode()
        == "# sent_id = two\n" + CLAUSE
    )
    assert ",'=raw," in cli("search", file, "pattern { H -[amod]-> D }", "--format", "csv").out
    cli("search", file, request, "--out", "found.parquet")
    assert_frame_equal(pl.read_parquet("found.parquet"), arcbias.search(file, OBJECT))
    assert "is an input" in cli("search", file, request, "--out", file, "--force").err
    assert cli("search", file, request, "--out", "found.xlsx").code == 2


def test_enhanced_graphs_are_mentioned_once(cli, release):
    for file in release.rglob("*.conllu"):
        write(file, file.read_text().replace("\t_\t_\n", "\t0:root\t_\n"))
    result = cli("search", release, REQUEST, "--count", "--cache", "cache")
    assert result.err.count("enhanced graphs") == 1


JOIN = """SELECT COUNT(*) FROM arcs AS w JOIN arcs AS h ON w.head_key = h.word_key
    WHERE w.head_upos = h.upos AND w.sentence_key = h.sentence_key"""


def test_sql_takes_any_source_and_joins_by_one_key(cli, release):
    words, treebank = arcbias.read(release), release / "UD_Beta-Two"
    arcbias.arcs(release, "all.parquet")
    run = arcbias.run("arcs", treebanks=release, report=False, **QUICK)
    for source in (release, "all.parquet", run, words):
        assert arcbias.sql(source, JOIN, **QUICK).item() == words["head_upos"].count()
    for source in (treebank, treebank / "xx-ud-test.conllu"):
        arcs = arcbias.read(source)["head_upos"].count()
        assert cli("sql", source, JOIN).out.split()[-1] == str(arcs)
    assert arcbias.sql(words, "SELECT * FROM arcs").columns == words.columns
    with pytest.raises(arcbias.ArcbiasError, match="same number"):
        arcbias.sql(words.drop("split"), JOIN)


@pytest.mark.parametrize("by", [(), ("--by", "D.form")])
@pytest.mark.parametrize("text", [REQUEST, "pattern { D [upos=Nouns] }", "global { is_tree }"])
def test_a_page_is_made_whatever_is_found(cli, release, no_figures, text, by):
    by = ("--by", "meta.split") if by and "global" in text else by
    result = cli(
        "search", release, text, *by, "--out", "page", "--workers", "1", "--cache", "cache"
    )
    assert result.code == 0, result.err
    total = arcbias.count(arcbias.read(release), text)["count"].sum()
    assert (f"{total:,} matches in the" if total else "No word has upos=Nouns") in result.out
