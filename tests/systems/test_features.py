import pytest

from arcbias import ArcbiasError
from arcbias.parsers.algorithm import Algorithm
from arcbias.parsers.maltparser.features import feature_file


def algorithm(*features, system="arc-eager"):
    return Algorithm.of({"name": "mine", "system": system, "features": list(features)})


def test_features_add_to_the_defaults_once_however_they_are_typed():
    mine = algorithm("default", "UPOS( s0 )", "lemma(b0) + xpos(head(ldep(s1)))")
    assert (
        len(mine.parser.feature_model())
        == len(algorithm("default").parser.feature_model()) + 1
        == 23
    )
    assert mine.parser.columns == ("form", "lemma", "upos", "xpos")
    assert (
        "Merge(InputColumn(LEMMA, Input[0]), InputColumn(XPOSTAG, head(ldep(Stack[1]))))"
        in feature_file(mine.parser.feature_model(), {"s": "Stack", "b": "Input"})
    )


@pytest.mark.parametrize(
    ("feature", "cause"),
    [
        ("pos(s0)", "unknown attribute 'pos' .*choose from: form"),
        ("upos(parent(s0))", "unknown step 'parent'"),
        ("upos(q0)", "unknown address 'q0'; choose from: s0, b0"),
        ("upos(head(s0)", "brackets do not match"),
        ("split(feats(s0))+upos(s0)", "cannot be part of a conjunction"),
        ("split(form(s0))", "only feats can be split"),
        ("distance(s0)", "distance takes two addresses"),
        ("upos(s0,b0)", "upos takes one address"),
        ("upos(s0)+", "expected an attribute of an address"),
        ("upos(s-1)", "expected an attribute of an address"),
        ("", "expected an attribute of an address"),
    ],
)
def test_a_feature_that_does_not_parse(feature, cause):
    with pytest.raises(ArcbiasError, match=f"feature '.*': .*{cause}"):
        algorithm(feature)
