"""What a user does to a table by hand must show in all that is made from it."""

import stat
from pathlib import Path

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import arcbias
from tests.support import sentence, write
from tests.tables.users_tables import treebank_text


@pytest.fixture
def words(cli):
    return arcbias.read(write(Path("a.conllu"), treebank_text()))


def written(table):
    arcbias.write(table, "out.conllu")
    return Path("out.conllu").read_text("utf-8")


def test_a_parse_of_some_sentences_joins_back_on_sentence_and_id(words):
    parsed = arcbias.train(words, "arc-eager").parse(words.filter(pl.col("sentence") % 5 == 1))
    joined = parsed.join(words, ["sentence", "id"])
    assert len(joined) == len(parsed)
    assert joined["sent_id", "form"].rows() == joined["sent_id_right", "form_right"].rows()


def test_no_old_spelling_of_an_edited_word_is_left(words):
    assert "Smith" in written(words)
    anonymous = words.with_columns(pl.col("form", "lemma").str.replace("(?i)smith", "ANON"))
    assert "smith" not in written(anonymous).lower()
    text = "# text = Smith's cat\n1-2\tSmith's" + "\t_" * 8 + "\n"
    fused = arcbias.read(
        write(Path("b.conllu"), text + sentence([3, 1, 0], ["Smith", "'s", "cat"]))
    )
    assert "Smith" not in written(fused.with_columns(pl.col("form").replace("Smith", "ANON")))


def test_a_name_goes_from_its_token_though_the_table_comes_from_elsewhere(cli):
    tokens = ("1-2\tSmith's" + "\t_" * 8, "3-4\tau" + "\t_" * 8)
    lines = sentence([0, 1, 4, 1], ["Smith", "'s", "à", "le"], ["PROPN", "PART", "ADP", "DET"])
    text = "# text = Smith's au\n" + lines.replace("3\tà", f"{tokens[1]}\n3\tà")
    words = arcbias.read(
        write(Path("b.conllu"), text.replace("1\tSmith", f"{tokens[0]}\n1\tSmith"))
    )
    words = words.drop("file", "line")
    assert "Smith's au" in written(words)
    assert "# text = ANON 's au\n1\tANON" in written(
        words.with_columns(pl.col("form").replace("Smith", "ANON"))
    )


def test_trees_without_forms_are_never_scored_in_another_order(words):
    bare = words["sentence", "id", "head", "deprel"]
    with pytest.raises(arcbias.ArcbiasError, match="in another order"):
        arcbias.score(bare, bare.sort("sentence", descending=True, maintain_order=True))


def test_a_word_may_have_a_language_of_its_own(words):
    mixed = words.with_columns(language=(pl.col("id") % 2).cast(pl.String))
    assert arcbias.treebank.arc_table_of(mixed)["language"].equals(mixed["language"])


def test_evaluate_keeps_a_tables_treebank_and_pools_no_two(words, no_figures):
    one = words.with_columns(treebank=pl.lit("Elvish-A"))
    run = arcbias.evaluate(one, {"mine": words}, workers=1, cache="cache")
    assert len(run.table("words").join(one, ["treebank", "sentence", "id"])) == len(words)
    two = words.with_columns(treebank=pl.format("Elvish-{}", pl.col("sentence") // 12))
    with pytest.raises(arcbias.ArcbiasError, match="one treebank, and this has 2"):
        arcbias.evaluate(two, {"mine": words}, workers=1, cache="cache")


def test_a_files_own_odd_text_is_written_back_as_it_was(cli):
    text = "# text = something else\n" + sentence([0, 1])
    assert written(arcbias.read(write(Path("a.conllu"), text))) == text


def test_a_mask_means_the_rows_as_they_were_given(words):
    rows = words.sort("form")
    left = arcbias.drop(rows, pl.lit(rows["upos"] == "PUNCT"))
    assert left["form"].to_list() == words.filter(pl.col("upos") != "PUNCT")["form"].to_list()


def test_no_result_reads_a_stale_column(words):
    edited = words.with_columns(deprel=pl.lit("dep:mine"), head=pl.col("id") - 1)
    fresh = arcbias.treebank.arc_table_of(edited)
    assert ({*fresh["deprel_base"]}, {*fresh["distance"]}) == ({"dep"}, {None, 1})
    numbers = [number for number in range(24) if number % 5]
    some = arcbias.sentences(edited.filter(pl.col("sentence").is_in(numbers)).with_columns(genre=1))
    assert some["sentence", "genre"].rows() == [(number, 1) for number in numbers]
    assert (some["total_distance"] == some["length"] - 1).all()


def test_a_table_of_another_library_is_taken(words):
    assert_frame_equal(arcbias.sentences(words.to_arrow()), arcbias.sentences(words))


@pytest.mark.parametrize(
    ("column", "message"),
    [
        (pl.col("feats").str.split("|"), "feats should have one value for each word"),
        (pl.col("comments").str.replace("# ", ""), "line in comments that does not start with #"),
        (pl.lit("1-2").alias("multiword_token"), "multiword_token that is not ten cells"),
    ],
)
def test_what_could_not_be_read_back_is_refused_by_name(words, column, message):
    with pytest.raises(arcbias.ArcbiasError, match=message):
        written(words.with_columns(column))
    assert not Path("out.conllu").exists()


def test_a_folder_is_no_file(words, tmp_path):
    with pytest.raises(arcbias.ArcbiasError, match="is a folder"):
        arcbias.write(words, tmp_path)


def test_a_dropped_sentence_passes_on_its_document_and_paragraph(cli):
    first = "# newdoc id = one\n" + sentence([0], ["a"])
    second = "# newdoc id = two\n# newpar\n# sent_id = b\n" + sentence([0], ["b"])
    file = write(Path("a.conllu"), first + second + "# sent_id = c\n" + sentence([0], ["c"]))
    left = arcbias.drop(file, pl.col("form") == "b")
    assert left["comments"][1] == "# newdoc id = two\n# newpar\n# sent_id = c"


def test_either_all_sentences_keep_their_graphs_or_none(ud):
    words = arcbias.read(ud / "2.17/UD_Czech-CLTT").filter(split="test")
    assert "_" not in words["deps"]
    assert {*arcbias.drop(words, pl.col("upos") == "NUM")["deps"]} == {"_"}
    whole = arcbias.drop(words, pl.col("sentence") == 0)
    assert "_" not in whole["deps"]


def test_what_is_made_from_a_private_file_is_private(words):
    Path("a.conllu").chmod(0o600)
    words = arcbias.read("a.conllu").filter(pl.col("sentence") > 0)
    arcbias.write(words, "written.conllu")
    for number, source in enumerate((words, "a.conllu")):
        arcbias.train(source, "arc-eager").save(f"{number}.model")
        arcbias.draw(source, sentence=1).save(f"{number}.svg")
    write(Path("a.txt"), "No cats see quickly .").chmod(0o600)
    tagging = arcbias.train(words.drop("file"), "arc-eager", tagging="predicted")
    arcbias.write(tagging.parse("a.txt"), "text.conllu")
    other = words.with_columns(lemma=pl.lit("x"))
    run = arcbias.diff(words, other, out="run", workers=1, cache="cache")
    made = [
        *map(Path, ("written.conllu", "0.model", "1.model", "0.svg", "1.svg")),
    ]
    made += [*run.folder.rglob("*.parquet"), run.folder / "report.html", Path("text.conllu")]
    assert [each for each in made if each.stat().st_mode & (stat.S_IRGRP | stat.S_IROTH)] == []
