"""A file that an editor, a spreadsheet or `cat` has touched gives the clean file's table."""

import csv
import gzip
import io

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from polars.testing import assert_frame_equal

import arcbias
from arcbias._core import text as text_module
from arcbias.treebank.cells import Cells
from tests.support import made_up_text, sentence, write

FIRST = (
    '# sent_id = a\n# text = "Sí", dijo; vámonos\n'
    + sentence([2, 5, 2, 2, 0], ['"', "Sí", '"', ",", "di jo;"])[:-1]
    + "6-7\tvámonos\t_\t_\t_\t_\t_\t_\t_\t_\n"
    + "6\tvamos\tir\tVERB\t_\tMood=Imp,Sub\t5\tconj\t_\t_\n"
    + "7\tnos\tyo\tPRON\t_\t_\t6\tobj\t_\tSpaceAfter=No\n\n"
)
SECOND = "# sent_id = b\n" + sentence([2, 0])
CLEAN = FIRST + SECOND
PLUS = "# global.columns = ID FORM LEMMA UPOS XPOS FEATS HEAD DEPREL DEPS MISC X:Y\n"


def as_spreadsheet(text, separator="\t", quoting=csv.QUOTE_MINIMAL, columns=10):
    saved = io.StringIO()
    rows = (line.split("\t") for line in text.splitlines())
    csv.writer(saved, delimiter=separator, quoting=quoting).writerows(
        row + [""] * (columns - len(row)) for row in rows
    )
    return saved.getvalue()


def with_extra_column(text):
    return "".join(line + ("\t*\n" if line[:1].isdigit() else "\n") for line in text.splitlines())


VARIANTS = {
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "mixed line ends": FIRST.replace("\n", "\r\n") + SECOND,
    "trailing spaces": CLEAN.replace("\n", " \n"),
    "trailing tabs": CLEAN.replace("\n", "\t\n"),
    "spaces around cells": CLEAN.replace("\t", " \t "),
    "indented": CLEAN.replace("\n", "\n  "),
    "empty cells for _": CLEAN.replace("\t_", "\t"),
    "DOS end of file": CLEAN + "\x1a",
    "spreadsheet, tabs": as_spreadsheet(CLEAN),
    "spreadsheet, tabs, commas quoted": as_spreadsheet(CLEAN).replace("\t,\t", '\t","\t'),
    "spreadsheet, tabs, no quoting": CLEAN.replace("\n\n", "\n" + "\t" * 9 + "\n"),
    "spreadsheet, all quoted": as_spreadsheet(CLEAN, quoting=csv.QUOTE_ALL),
    "spreadsheet, spare columns": as_spreadsheet(CLEAN, columns=12),
    "spreadsheet, commas, BOM": "\ufeff" + as_spreadsheet(CLEAN, ","),
    "spreadsheet, semicolons": as_spreadsheet(CLEAN, ";"),
    "cat, two BOMs": "\ufeff" + FIRST + "\ufeff" + SECOND,
    "cat, no blank line": FIRST[:-1] + SECOND,
    "cat, no newline": FIRST[:-2] + SECOND,
    "cat, no newline, BOM": FIRST[:-2] + "\ufeff" + SECOND,
    "cat, two Plus files": PLUS + with_extra_column(FIRST) + PLUS + with_extra_column(SECOND),
    "cat, plain and Plus": FIRST + PLUS + with_extra_column(SECOND),
    "cat, ten columns and eight": FIRST + SECOND.replace("\t_\t_\n", "\n"),
    "cat, tabs and spaces": FIRST + SECOND.replace("\t", "   "),
    "gzip with no suffix": gzip.compress(CLEAN.encode()),
}


@pytest.fixture
def read(tmp_path):
    return lambda content, **options: arcbias.read(write(tmp_path / "a.conllu", content), **options)


@pytest.mark.parametrize("name", VARIANTS)
def test_variant_reads_as_the_clean_file(read, name):
    of_plus = ["comments", "multiword_token", "declared_columns", "other_cells"] * ("Plus" in name)
    assert_frame_equal(*(read(text).drop("line", *of_plus) for text in (VARIANTS[name], CLEAN)))


@pytest.mark.parametrize("cut", [1, 2], ids=["no blank line", "no newline"])
def test_cat_of_files_with_no_comments(read, cut):
    tree = sentence([2, 0])
    assert_frame_equal(read(tree[:-cut] + tree).drop("line"), read(tree + tree).drop("line"))


def test_a_spreadsheet_with_no_comments_and_no_quotes_of_its_own(read):
    text = sentence([0, 1], ["a", ","])
    assert_frame_equal(read(as_spreadsheet(text).replace(",", '","')), read(text))


def test_real_quotes_and_hashes_are_kept(read):
    forms = ['"quoted"', '""', "#"]
    text = sentence([0, 1, 1], forms).replace("\t_\n", "\tGloss=# of\n")
    assert read(text).select("form", "misc").rows() == [(form, "Gloss=# of") for form in forms]


def test_plus_columns_in_any_order(read):
    arcs = read("# global.columns = FORM HEAD ID X:Y\nFog\t2\t1\t*\nlifted\t0\t2\t*\n")
    assert arcs.select("id", "form", "head", "upos").rows() == [
        (1, "Fog", 2, "_"),
        (2, "lifted", 0, "_"),
    ]


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be", "cp1252"])
def test_other_encodings_must_be_named(read, encoding):
    with pytest.raises(arcbias.TreebankError, match="--encoding"):
        read(CLEAN.encode(encoding))
    assert_frame_equal(read(CLEAN.encode(encoding), encoding=encoding), read(CLEAN))


@pytest.mark.parametrize("encoding", ["utf-9", "zip"])
def test_unknown_encoding(read, encoding):
    with pytest.raises(arcbias.ArcbiasError, match="unknown encoding"):
        read(CLEAN, encoding=encoding)


def test_pieces_change_nothing(read, monkeypatch):
    text = PLUS + with_extra_column(made_up_text(1, 30))
    whole = read(text)
    monkeypatch.setattr(text_module, "PIECE_BYTES", 1500)
    monkeypatch.setattr(text_module, "_BLOCK_CHARACTERS", 100)
    assert_frame_equal(read(text), whole)
    for ending in (b"1\tw\n", b"# \xe7\n"):
        with pytest.raises(arcbias.TreebankError) as caught:
            read(text.encode() + ending)
        assert caught.value.line == text.count("\n") + 1


@given(st.lists(st.text("a\té_\U0001f600 ", max_size=60), max_size=6), st.integers(1, 5))
def test_lines_are_split_as_python_splits_them(lines, width):
    cells = Cells.of(pl.Series(lines, dtype=pl.String))
    assert cells.lines().to_list() == lines
    columns = cells.columns(pl.int_range(len(lines), eager=True), width)
    for place, column in enumerate(columns):
        expected = [[*line.split("\t"), *"_____"][place] for line in lines]
        assert column.to_list() == expected
        assert (column == pl.Series(expected, dtype=pl.String)).all()
