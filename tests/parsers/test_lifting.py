import numpy as np
import polars as pl
import pytest
from hypothesis import given

import arcbias
from arcbias.parsers.lifting import COVERED, LABEL, LIFTED, ON_PATH, Lifting
from arcbias.parsers.maltparser.java import run_java
from arcbias.treebank.arcs import sentence_offsets
from arcbias.treebank.writer import write_words
from tests.support import ancestors, nonprojective, trees, ud_file

SETTINGS = [
    ("baseline", "none"),
    ("head", "none"),
    ("path", "none"),
    ("head+path", "none"),
    ("none", "left"),
    ("head", "right"),
    ("head+path", "head"),
]
every_setting = pytest.mark.parametrize(("scheme", "covered"), SETTINGS)


@every_setting
@given(tree=trees())
def test_lifting_gives_a_projective_tree_and_lowering_a_tree(scheme, covered, tree):
    heads, labels = np.array(tree, np.int32), np.arange(len(tree), dtype=np.int32)
    lifting = Lifting(scheme, covered)
    arguments = heads, labels, np.array([0, len(tree)])
    lifting.lift(*arguments)
    assert scheme == "none" or not any(nonprojective(heads.tolist()))
    assert any(nonprojective(tree)) or heads.tolist() == tree
    lifting.lower(*arguments)
    assert labels.tolist() == list(range(len(tree)))
    assert all(ancestors(heads.tolist(), word + 1)[-1] == 0 for word in range(len(tree)))
    if (scheme, covered) == ("head", "none"):
        assert heads.tolist() == tree, "no two words share a label, so none is mistaken"


def in_maltparsers_notation(marked, names, scheme):
    text = names[marked & LABEL]
    if marked & COVERED:
        return f"{text}|null"
    if marked & LIFTED:
        text += "|" + (names[marked >> 10 & LABEL] if "head" in scheme else "")
    return text + "%" * bool(marked & ON_PATH)


@every_setting
def test_against_maltparser(ud, maltparser, tmp_path, scheme, covered):
    words = arcbias.read(ud_file(ud, "Ancient_Greek-Perseus", "dev"))
    if covered != "none":
        # As in many treebanks of CoNLL-X.
        words = words.with_columns(head=pl.when(upos="PUNCT").then(0).otherwise("head"))
    write_words(words, tmp_path / "gold")
    java = [
        "-cp",
        ":".join(map(str, maltparser.installation.jars)),
        "org.maltparser.Malt",
        "-if",
        "conllu",
    ]
    options = ["-pp", scheme, "-pcr", covered]
    run_java([*java, *options, "-c", "m", "-m", "proj", "-i", "gold", "-o", "lifted"], tmp_path)
    run_java([*java, "-c", "m", "-m", "deproj", "-i", "lifted", "-o", "lowered"], tmp_path)

    names = words["deprel"].unique().to_list()
    heads = words["head"].to_numpy(writable=True)
    labels = np.array([names.index(name) for name in words["deprel"]], np.int32)
    lifting = Lifting(scheme, covered)
    arguments = heads, labels, sentence_offsets(words)
    lifting.lift(*arguments)
    theirs = arcbias.read(tmp_path / "lifted")
    assert (theirs["head"] != words["head"]).sum() > 300
    assert heads.tolist() == theirs["head"].to_list()
    assert [in_maltparsers_notation(each, names, scheme) for each in labels] == list(
        theirs["deprel"]
    )
    lifting.lower(*arguments)
    assert (heads != arcbias.read(tmp_path / "lowered")["head"].to_numpy()).sum() == 0
