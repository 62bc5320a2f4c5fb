"""A table loses nothing of its file, and one that a user has changed is checked."""

import gzip
import re

import conllu
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import arcbias
from arcbias._core import text as text_module
from tests.support import CASES, made_up_text, sentence, trees, write
from tests.treebank.test_dialects import CLEAN, PLUS, VARIANTS, with_extra_column

BLANK = "\t_" * 8
ODD = (
    "# about the file\n\n# newdoc\n# sent_id = a\n"
    f"0.1\tnull{BLANK}\n0.2\tnil{BLANK}\n1-2\tw12{BLANK}\n"
    + sentence([2, 0, 2]).replace("\n3\t", f"\n2.1\tgap{BLANK}\n# inside\n3\t")[:-1]
    + f"3.1\tend{BLANK}\n\n# withdrawn\n\n"
    + sentence([0])
    + "# the end\n\n"
)
SHUFFLED_PLUS = (
    "# global.columns = X:Y FORM HEAD ID X:Y\n*\tab\t_\t1-2\t0.5\n*\ta\t2\t1\t$1\n.\tb\t0\t2\t*\n\n"
)


@pytest.fixture
def read(tmp_path):
    return lambda text, **options: arcbias.read(write(tmp_path / "in.conllu", text), **options)


@pytest.fixture
def written(tmp_path):
    def call(words):
        arcbias.write(words, tmp_path / "out.conllu", force=True)
        return (tmp_path / "out.conllu").read_text("utf-8")

    return call


@pytest.mark.parametrize(
    "text",
    [
        ODD,
        CLEAN,
        PLUS + with_extra_column(ODD),
        CLEAN + SHUFFLED_PLUS,
        "# a note\n" + SHUFFLED_PLUS,
    ],
    ids=["odd", "clean", "plus", "plain and plus", "a note above plus"],
)
def test_a_clean_file_comes_back(read, written, text):
    assert written(read(text)) == text


@pytest.mark.parametrize("name", [name for name in VARIANTS if "Plus" not in name])
def test_a_variant_comes_back_clean(read, written, name):
    assert written(read(VARIANTS[name])) == CLEAN


@pytest.mark.parametrize("number", ["02", "03", "07", "14", "15", "16", "17", "21"])
def test_the_cases_come_back(written, number):
    (file,) = CASES.glob(f"{number}_*")
    assert written(arcbias.read(file)) == file.read_text("utf-8")


def test_real_files_come_back(ud, written):
    files = sorted(ud.glob("2.1[78]/*/*-test.conllu.gz"))
    assert files
    for file in files:
        # Some of UD's comments end in a space, which a clean file does not have.
        text = re.sub(r" +\n", "\n", gzip.decompress(file.read_bytes()).decode())
        assert written(arcbias.read(file)) == text, file


def test_comments_cross_from_one_piece_to_the_next(read, written, monkeypatch):
    monkeypatch.setattr(text_module, "PIECE_BYTES", 10)
    monkeypatch.setattr(text_module, "_BLOCK_CHARACTERS", 5)
    assert written(read(ODD * 2)) == ODD * 2


def test_text_with_no_trees(read, written):
    text = "# text = a b\n" + sentence(["_", "_"], labels=["_", "_"])
    words = read(text, trees=False)
    assert (
        words["head", "depth", "distance", "sentence_length"].rows() == [(None, None, None, 2)] * 2
    )
    assert (words.schema, written(words)) == (read(CLEAN).schema, text)


def test_whole_sentences_may_be_filtered_sorted_joined_and_edited(read, written):
    words, plus = read(made_up_text(0, 9)), read(PLUS + with_extra_column(CLEAN))
    blocks = [block + "\n\n" for block in made_up_text(0, 9).split("\n\n")]
    assert written(words.filter(pl.col("sentence") % 4 == 1).lazy()) == blocks[1] + blocks[5]
    assert written(words.sort("sentence", "form")) == written(words)
    assert written(pl.concat([words, words])) == 2 * written(words)
    assert written(plus.filter(sentence=1)).startswith(PLUS + "# sent_id = b\n")
    assert len(read(written(pl.concat([plus, words])))) == len(plus) + len(words)
    edited = words.with_columns(pl.col("head").cast(pl.Int64), sent_id="x" + pl.col("sent_id"))
    assert written(edited) == written(words).replace("sent_id = ", "sent_id = x")
    assert written(pl.DataFrame({"id": [1, 2], "form": ["a", None], "head": [0, 1]})) == (
        sentence([0, 1], ["a", "_"], ["_"] * 2, ["_"] * 2)
    )


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (
            lambda words: words.filter(pl.col("id") != 3),
            r"word 4 of sentence a \(in.conllu:6\), ',', is not preceded",
        ),
        (lambda words: words.filter(pl.col("id") != 7), "a token that is cut short"),
        (lambda words: words.filter(pl.col("id") < 4), "a head that is not in the sentence"),
        (lambda words: words.with_columns(head=pl.lit(1)), "lies on a cycle"),
        (lambda words: words.with_columns(head=pl.col("head") / 2), "whole numbers"),
        (lambda words: words.with_columns(pl.col("head").replace(0, None)), "has no head"),
        (lambda words: words.with_columns(form=pl.lit("a\tb")), "a tab or a line break in form"),
        (lambda words: words.clear(), "no words"),
        (lambda words: words.drop("id"), "no column id"),
        (lambda words: words.rows(), "expected an arc table, and not a"),
    ],
)
def test_a_table_that_is_no_longer_trees_is_refused(read, written, change, message):
    for use in (written, arcbias.to_conllu):
        with pytest.raises(arcbias.ArcbiasError, match=message):
            use(change(read(CLEAN)))


@settings(max_examples=60)
@given(st.lists(trees(6), min_size=1, max_size=3), st.data())
def test_any_choice_of_rows_is_refused_or_gives_sound_sentences(read, written, forest, data):
    words = read("".join(map(sentence, forest)))
    chosen = words[data.draw(st.lists(st.integers(0, len(words) - 1), min_size=1, unique=True))]
    try:
        text = written(chosen)
    except arcbias.ArcbiasError:
        return
    columns = ["id", "form", "head"]
    assert sorted(read(text)[columns].rows()) == sorted(chosen[columns].rows())


def test_token_lists_have_all_that_the_package_reads():
    for file in (CASES / "02_multiword_ranges.conllu", CASES / "03_empty_nodes.conllu"):
        assert arcbias.to_conllu(arcbias.read(file)) == conllu.parse(file.read_text("utf-8"))


def test_anothers_file_is_not_written_over(read, tmp_path):
    words = read(CLEAN)
    with pytest.raises(arcbias.ArcbiasError, match="not as arcbias left it"):
        arcbias.write(words.head(7), tmp_path / "in.conllu")
