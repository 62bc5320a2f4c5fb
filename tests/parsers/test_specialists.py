import polars as pl
from hypothesis import given
from hypothesis import strategies as st

from arcbias.pipeline.specialists import Context, overruled
from tests.support import ancestors, trees


def parse_of(heads, label, chosen=()):
    words = range(1, len(heads) + 1)
    columns = {"id": words, "head": heads, "deprel": label}
    table = pl.DataFrame(columns, schema_overrides={"id": pl.Int32, "head": pl.Int32})
    return table.with_columns(chosen=pl.col("id").is_in(list(chosen)))


def test_an_arc_that_would_close_a_cycle_is_not_taken():
    general, opinion = parse_of([0, 1, 2], "general", [1, 3]), parse_of([2, 0, 1], "own", [1, 3])
    assert overruled(general, pl.col("chosen"), opinion)["head", "deprel"].rows() == [
        (0, "general"),
        (1, "general"),
        (1, "own"),
    ]
    assert general["head"].to_list() == [0, 1, 2]


@given(trees(), st.data())
def test_whatever_a_specialist_says_leaves_a_forest(heads, data):
    size = len(heads)
    proposed = data.draw(st.lists(st.integers(0, size), min_size=size, max_size=size))
    chosen = data.draw(st.sets(st.integers(1, size)))
    general = pl.concat([parse_of([0], "general"), parse_of(heads, "general", chosen)])
    result = overruled(general, pl.col("chosen"), parse_of(proposed, "own", chosen))[1:]
    for word, head, label in result["id", "head", "deprel"].rows():
        assert ancestors(result["head"].to_list(), word)[-1] == 0
        assert head == (proposed if label == "own" else heads)[word - 1]
        assert label == "general" or word in chosen


def test_a_context_ignores_case_and_ends_with_the_sentence():
    words = pl.DataFrame({"id": [1, 2, 1, 2], "form": ["x", "De", "de", "y"], "upos": list("ABCD")})

    def rows(side, tag):
        holds = Context(word="de", side=side, tag=tag).holds("upos")
        return words.select(holds).to_series().arg_true().to_list()

    assert [rows("before", "A"), rows("before", "B"), rows("before", "")] == [[1], [], [2]]
    assert [rows("after", "D"), rows("after", "C"), rows("after", "")] == [[2], [], [1]]
