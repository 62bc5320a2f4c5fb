import subprocess
import sys

import conllu
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from polars.testing import assert_frame_equal

import arcbias
from tests.support import CASES, ancestors, nonprojective, sentence, trees, write


def test_columns_of_one_sentence(tmp_path):
    text = sentence(
        [4, 1, 2, 0],
        tags=["NOUN", "PUNCT", "ADJ", "VERB"],
        labels=["nsubj:pass:x", "punct", "amod", "root"],
    )
    arcs = arcbias.read(write(tmp_path / "a.conllu", "# sent_id = x = y\n" + text))
    expected = {
        "sentence": [0] * 4,
        "sent_id": ["x = y"] * 4,
        "file": ["a.conllu"] * 4,
        "line": [2, 3, 4, 5],
        "deprel_base": ["nsubj", "punct", "amod", "root"],
        "head_upos": ["VERB", "NOUN", "PUNCT", None],
        "displacement": [3, -1, -1, None],
        "distance": [3, 1, 1, None],
        "sentence_length": [4] * 4,
        "displacement_no_punct": [2, None, None, None],
        "length_no_punct": [3] * 4,
        "depth": [2, 3, 4, 1],
        "subtree_size": [3, 2, 1, 4],
    }
    assert arcs.select(list(expected)).to_dict(as_series=False) == expected


@settings(max_examples=40)
@given(st.lists(trees(), min_size=1, max_size=8))
def test_shape_follows_the_definitions(tmp_path, forest):
    arcs = arcbias.read(write(tmp_path / "a.conllu", "".join(map(sentence, forest))))
    for heads, words in zip(forest, arcs.partition_by("sentence"), strict=True):
        chains = [ancestors(heads, word) for word in words["id"]]
        assert words["depth"].to_list() == [len(chain) for chain in chains]
        assert words["subtree_size"].to_list() == [
            1 + sum(word in chain for chain in chains) for word in words["id"]
        ]
        assert words["is_nonprojective"].to_list() == nonprojective(heads)


@pytest.mark.parametrize(
    "name", ["01_clean.conllu", "03_empty_nodes.conllu", "06_form_na_null_underscore.conllu"]
)
def test_from_conllu_equals_reading(name):
    arcs = arcbias.from_conllu(conllu.parse((CASES / name).read_text("utf-8")))
    assert_frame_equal(arcs.drop("file", "line"), arcbias.read(CASES / name).drop("file", "line"))


def test_to_conllu_equals_the_packages_own_tokens():
    file = CASES / "26_deprel_subtypes.conllu"
    ours, theirs = arcbias.to_conllu(arcbias.read(file)), conllu.parse(file.read_text("utf-8"))
    assert [list(tokens) for tokens in ours] == [list(tokens) for tokens in theirs]
    assert [tokens.metadata["sent_id"] for tokens in ours] == ["s1", "s2", "s3"]


@pytest.mark.parametrize(
    "name",
    ["07_spaces_in_form.conllu", "16_duplicate_sent_id.conllu", "18_conllx_10_columns.conll"],
)
def test_round_trip_loses_nothing(name):
    arcs = arcbias.read(CASES / name)
    back = arcbias.from_conllu(arcbias.to_conllu(arcs))
    assert_frame_equal(back.drop("file", "line"), arcs.drop("file", "line"))


def test_to_conllu_keeps_treebanks_apart(release):
    assert len(arcbias.to_conllu(arcbias.read(release).lazy())) == 2 * (30 + 40 + 50)


def test_from_conllu_names_the_broken_sentence():
    with pytest.raises(arcbias.TreebankError, match="sentence 1: cycle 4"):
        arcbias.from_conllu(conllu.parse((CASES / "30_cycle.conllu").read_text("utf-8")))


def test_a_table_can_be_pickled_while_polars_frees_its_pieces(release):
    """In a process of its own, since the fault is a deadlock."""
    program = (
        "import pickle, sys, arcbias, polars as pl; words = arcbias.read(sys.argv[1]);"
        " words = words.with_columns(row=pl.Series(range(len(words))));"
        " print(len(pickle.loads(pickle.dumps(words))))"
    )
    said = subprocess.check_output([sys.executable, "-c", program, release], timeout=120)
    assert int(said) == len(arcbias.read(release))
