"""What the tests and the benchmarks of given arcs and of confidence share."""

import tempfile
from functools import cache, partial
from pathlib import Path

import numpy as np
import polars as pl
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import rankdata

import arcbias
from arcbias.treebank import arc_table_of
from tests.support import TAGS, made_up_text, write


@cache
def language(seed, size):
    with tempfile.TemporaryDirectory() as folder:
        return arcbias.read(
            write(Path(folder, "a.conllu"), made_up_text(seed, size, one_root=True))
        )


LEARNT = partial(language, 0, 80)


@st.composite
def partial_trees(draw):
    """Rows of any tree, whose arcs may cross, with some heads and some labels left out."""
    order = draw(st.integers(1, 9).flatmap(lambda size: st.permutations(range(1, size + 1))))
    heads = {word: draw(st.sampled_from(order[:place] or [0])) for place, word in enumerate(order)}
    labels = st.sampled_from(["_", "dep", "never-seen"])
    return [
        {
            "id": word,
            "form": "word",
            "upos": draw(st.sampled_from(TAGS)),
            "head": draw(st.sampled_from([head, None])),
            "deprel": draw(labels if head else st.sampled_from(["_", "root"])),
        }
        for word, head in sorted(heads.items())
    ]


def assert_holds_any_given_arcs(model):
    @settings(max_examples=15)
    @given(st.lists(partial_trees(), min_size=1, max_size=6))
    def check(trees):
        words = pl.DataFrame([row for tree in trees for row in tree], infer_schema_length=None)
        parsed = arc_table_of(model.parse(words.with_columns(xpos="upos"), keep=True))
        assert (parsed["head"] == words["head"].cast(pl.Int32)).all()
        assert ((parsed["deprel"] == words["deprel"]) | (words["deprel"] == "_")).all()
        assert parsed.filter(head=0)["sentence"].to_list() == list(range(len(trees)))
        assert ((parsed["head"] == 0) == (parsed["deprel"] == "root")).all()

    check()


def is_right(parsed, gold):
    return ((parsed["head"] == gold["head"]) & (parsed["deprel"] == gold["deprel"])).to_numpy()


def auc(chances, right):
    """The chance that a right arc is surer than a wrong one."""
    count = right.sum()
    return (rankdata(chances)[right].sum() - count * (count + 1) / 2) / count / (~right).sum()


def with_some_arcs(gold, share, tags=False):
    """The words with a random share of their arcs, and which those are."""
    is_given = np.random.default_rng(0).random(len(gold)) < share
    blanks = () if tags else ("lemma", "upos", "xpos", "feats")
    arcs = (pl.when(pl.Series(is_given)).then(name).alias(name) for name in ("head", "deprel"))
    return gold.with_columns(arcs, **dict.fromkeys(blanks, pl.lit("_"))), is_given
