"""Both parsers against MaltParser's reference scores, and against each other."""

import pytest

import arcbias
from arcbias.evaluation.scores import attachment_scores
from arcbias.parsers.algorithm import Algorithm
from tests.support import algorithm_of, reference, train_and_parse, ud_file

# 3,000, 6,000 and 19,000 training words.
TREEBANKS = ("Marathi-UFAL", "Tamil-TTB", "Slovenian-SST")
REFERENCE = [row for row in reference("maltparser").rows() if row[0] in TREEBANKS[:2]]
REFERENCE += reference("maltparser").filter(treebank=TREEBANKS[2], algorithm="swap-eager").rows()


def both_parses(ud, treebank, algorithm):
    training, test = (arcbias.read(ud_file(ud, treebank, split)) for split in ("train", "test"))
    return [
        train_and_parse(training, test, algorithm, parser=parser)
        for parser in ("maltparser", "builtin")
    ]


@pytest.mark.parametrize(("treebank", "algorithm", "split", "uas", "las"), REFERENCE)
def test_default_features(ud, maltparser, treebank, algorithm, split, uas, las):
    its_own = Algorithm.of(algorithm).changed(root_label="ROOT")
    theirs, ours = both_parses(ud, treebank, its_own)
    assert attachment_scores(theirs)["uas", "las_full_labels"].row(0) == pytest.approx(
        (uas, las), abs=0.02
    )
    assert (ours["pred_head"] == theirs["pred_head"]).mean() >= 0.98


@pytest.mark.parametrize(
    ("system", "options"),
    [
        *((name, {}) for name in ("stack-projective", "swap-lazy", "planar", "2-planar")),
        ("arc-eager", {"root": "none", "allow_reduce": True, "root_label": "root", "c": 0.4}),
        ("arc-standard", {"root": "right", "pseudo_projective": "head", "tags": "xpos"}),
        ("covington", {"root": "none", "pseudo_projective": "path", "covered_roots": "left"}),
    ],
    ids=str,
)
def test_other_systems_and_options(ud, maltparser, system, options):
    algorithm = Algorithm.of(system).changed(**options)
    theirs, ours = both_parses(ud, "Irish-IDT", algorithm)
    assert (ours["pred_head"] == theirs["pred_head"]).mean() >= 0.98
    assert attachment_scores(ours)["uas"][0] == pytest.approx(
        attachment_scores(theirs)["uas"][0], abs=0.3
    )


def test_a_users_features_mean_the_same_to_both(ud, maltparser):
    features = [
        *("upos(l0)+upos(r0)", "xpos(l0)", "lemma(r0)", "feats(r0)", "upos(lc1)", "upos(rc0)"),
        *("upos(pred(l0))", "upos(succ(r0))", "upos(head(l0))", "deprel(rdep(ldep(r0)))"),
        *("upos(l1)+upos(l0)+upos(r0)+deprel(r0)", "split(feats(l0))", "distance(l0,r0)+upos(l0)"),
    ]
    algorithm = algorithm_of(
        name="mine", system="covington-np", features=features, allow_shift=True
    )
    theirs, ours = both_parses(ud, "Tamil-TTB", algorithm)
    assert (ours["pred_head"] == theirs["pred_head"]).mean() >= 0.98
