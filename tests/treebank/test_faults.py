import contextlib
import gzip
import pickle

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import arcbias
from arcbias.treebank.check import Checker
from tests.support import CASES, ancestors, sentence, write

GOOD = sentence([2, 0, 2])
RANGE = "{}\tx\t_\t_\t_\t_\t_\t_\t_\t_\n"


def faults(tmp_path, content):
    found = [
        each.error for each in Checker("utf-8").file(write(tmp_path / "a.conllu", content), [])
    ]
    return [(fault.line, fault.cause) for fault in found]


@pytest.mark.parametrize(
    ("content", "line", "cause"),
    [
        (sentence([2, 1]), 1, "cycle 1 -> 2 -> 1"),
        (sentence([0, 4, 4, 3]), 1, "cycle 3 -> 4 -> 3"),
        (sentence([0, -1]), 2, "head -1 in a sentence of 2 words"),
        (sentence([0, "1.0"]), 2, "head '1.0' is not a number"),
        (sentence([0, 10**12]), 2, "is not a number"),
        (GOOD + GOOD.replace("\n2", "\n\n2"), 7, "a blank line inside the sentence"),
        (GOOD.split("\n", 1)[1], 1, "the sentence starts with id 2"),
        ("My treebank\n\n" + GOOD, 1, "'My' is not an id"),
        (RANGE.format("2-Jan") + GOOD, 1, "a spreadsheet may have made a date"),
        (RANGE.format("01.02.2026") + GOOD, 1, "a spreadsheet may have made a date"),
        (RANGE.format("1-4") + GOOD, 1, "range 1-4 in a sentence of 3 words"),
        (GOOD + RANGE.format("0.1"), 5, "a sentence with no words"),
        (GOOD[:-8], 3, "8 columns where the other lines have 10"),
        ("# global.columns = ID FORM\n1\tx\n", 1, "global.columns has no HEAD"),
        ("# global.columns = ID HEAD HEAD\n1\t0\t0\n", 1, "names HEAD twice"),
        ("# global.columns = ID HEAD\n1\t0\n2\t1\tx\n", 3, "3 columns where global.columns has 2"),
        ("# only a comment\n\n", None, "no sentences"),
        (gzip.compress(GOOD.encode(), mtime=0)[:-8] + bytes(8), None, "stream is damaged"),
    ],
)
def test_one_mistake_is_one_fault(tmp_path, content, line, cause):
    ((found_line, found_cause),) = faults(tmp_path, content)
    assert found_line == line
    assert cause in found_cause


def test_all_faults_are_listed(tmp_path):
    content = sentence([9, 2, "_", 5, 4]) + GOOD + GOOD.replace("w2\t", "w2 ")
    assert faults(tmp_path, content) == [
        (1, "head 9 in a sentence of 5 words"),
        (1, "cycle 4 -> 5 -> 4"),
        (2, "word 2 is its own head"),
        (3, "head is _ on an ordinary word: the text is not parsed"),
        (12, "9 columns where the other lines have 10"),
    ]


def test_skipping_leaves_out_whole_sentences_and_says_so(caplog):
    arcs = arcbias.read(CASES / "30_cycle.conllu", skip_broken=True)
    assert arcs.filter(id=1).select("sentence", "sent_id", "line").rows() == [
        (0, "s1", 3),
        (1, "s3", 22),
    ]
    assert "skipped 1 broken sentence" in caplog.text


def test_skipping_everything_is_an_error(tmp_path):
    with pytest.raises(arcbias.TreebankError, match="every sentence is broken"):
        arcbias.read(write(tmp_path / "a.conllu", sentence([1])), skip_broken=True)


def test_error_survives_the_trip_from_a_worker():
    error = pickle.loads(pickle.dumps(arcbias.TreebankError(CASES, 3, "why")))
    assert (error.path, error.line, str(error)) == (CASES, 3, f"{CASES}:3: why")


SCRAPS = ["", "\t", "\n", "\n\n", " ", "#", "0", "1", "7", "-", ".", '"', ",", "_", "\ufeff", "\0"]


@settings(max_examples=120)
@given(
    st.lists(
        st.tuples(st.integers(0, 400), st.integers(0, 30), st.sampled_from(SCRAPS)), max_size=4
    ),
    st.booleans(),
)
def test_damage_gives_trees_or_a_treebank_error(tmp_path, edits, skip_broken):
    text = (
        "# sent_id = 1\n" + RANGE.format("1-2") + GOOD + sentence([0]) + sentence([3, 1, 0, 3, 4])
    )
    for start, length, scrap in edits:
        start %= len(text) + 1
        text = text[:start] + scrap + text[start + length :]
    with contextlib.suppress(arcbias.TreebankError):
        arcs = arcbias.read(write(tmp_path / "a.conllu", text), skip_broken=skip_broken)
        for ids, heads in arcs.group_by("sentence").agg("id", "head").drop("sentence").iter_rows():
            assert ids == list(range(1, len(ids) + 1))
            assert all(ancestors(heads, word)[-1] == 0 for word in ids)
