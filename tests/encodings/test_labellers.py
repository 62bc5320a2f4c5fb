"""Parsers that predict an encoding's labels, and a user's own encoding."""

import polars as pl
import pytest

import arcbias
from arcbias import ArcbiasError
from arcbias.encodings.registry import SHIPPED_ENCODINGS
from arcbias.studies import Algorithm
from tests.support import (
    COUNTS,
    DEPTHS,
    made_up_text,
    sentence,
    with_stored,
    write,
    write_languages,
)


@pytest.fixture(scope="module")
def words(tmp_path_factory):
    return arcbias.read(write_languages(tmp_path_factory.mktemp("ud"), {"Aa-One": 200}))


def edited(folder, old, new):
    text = DEPTHS.read_text()
    assert old in text
    return write(folder / "depths.py", text.replace(old, new))


@pytest.mark.parametrize("name", [*SHIPPED_ENCODINGS, DEPTHS])
def test_each_passes_both_contracts(name):
    arcbias.check_encoding(name)
    arcbias.check_parser(name, epochs=4)
    assert Algorithm.of(name).parser.kind == "labeller"


def test_groups_follow_the_classes():
    groups = {name: Algorithm.of(name).group for name in (*SHIPPED_ENCODINGS, "mst")}
    assert [name for name in groups if groups[name] == "projective"] == ["4-bit", "hexatags"]
    assert [name for name in groups if groups[name] == "control"] == ["tag-relative", "mst"]
    assert Algorithm.of({"system": "mst", "group": "non-projective"}).group == "non-projective"
    for keys in ({"system": "tag-relative"}, {"parser": COUNTS}):
        with pytest.raises(ArcbiasError, match="no inherent distribution"):
            Algorithm.of(keys | {"group": "projective"})


def test_an_algorithm_changes_between_moves_and_labels():
    labeller = Algorithm.of("accurate").changed(system="4-bit")
    assert (labeller.name, labeller.parser.kind, labeller.parser.root) == (
        "4-bit",
        "labeller",
        "left",
    )
    assert labeller.changed(learner="neural").to_json()["system"] == "4-bit"
    assert labeller.changed(system="arc-eager").parser.kind == "builtin"
    assert labeller.changed(system="mst").name == "mst"
    assert Algorithm.of("4-bit", "maltparser").parser.kind == "labeller"
    assert Algorithm.of(labeller.to_json()) == labeller
    for keys in ({"system": "4-bit", "parser": "maltparser"}, {"parser": "labeller"}):
        with pytest.raises(ArcbiasError, match="needs an encoding"):
            Algorithm.of(keys)


def test_crossing_arcs_come_back_by_a_second_plane_or_by_lifting(tmp_path):
    text = sentence([3, 4, 0, 3], tags=list("ABCD"), labels=["a", "b", "root", "d"]) * 30
    trees = arcbias.read(write(tmp_path / "a.conllu", text))

    def heads(name, **keys):
        model = arcbias.train(trees, name, **keys)
        return model.parse(trees.filter(sentence=0))["head"].to_list(), model.unbuilt_trees

    assert heads("7-bit") == heads("brackets") == ([3, 4, 0, 3], 0)
    assert heads("hexatags") == ([3, 3, 0, 3], 30)
    assert heads("hexatags", pseudo_projective="head")[0] == [3, 4, 0, 3]


def test_a_treebank_of_forests_keeps_its_roots(tmp_path):
    trees = arcbias.read(write(tmp_path / "a.conllu", made_up_text(0, 200)))
    parsed = arcbias.train(trees, system="4-bit").parse(trees)
    assert len(parsed.filter(head=0)) > 1.5 * 200


def test_it_parses_text_and_keeps_given_arcs(words):
    model = arcbias.train(words, "tag-relative", tagging="predicted", epochs=4)
    test = words.filter(split="test")
    assert arcbias.score(test, model.parse(test)).uas > 60
    partial = test.with_columns(pl.when(pl.col("id") % 3 == 0).then(pl.col("head", "deprel")))
    kept = model.parse(partial, keep=True)
    assert kept.filter(pl.col("id") % 3 == 0)["head"].equals(partial["head"].drop_nulls())


def test_a_damaged_inventory_is_refused(words, tmp_path):
    model = arcbias.train(words, "4-bit", epochs=1)
    inventory = {"labels": [[0] * 4], "relations": [900], "names": ["a"], "tags": []}
    with_stored(model, inventory=inventory | {"has_single_roots": True}).save(tmp_path / "m")
    with pytest.raises(ArcbiasError, match="damaged"):
        arcbias.load(tmp_path / "m")


def test_a_model_of_a_users_encoding_needs_its_file(words, tmp_path):
    assert len(DEPTHS.read_text().splitlines()) < 40
    (model := arcbias.train(words, DEPTHS, epochs=2)).save(file := tmp_path / "m")
    with pytest.raises(ArcbiasError, match="--system FILE"):
        arcbias.load(file)
    assert arcbias.load(file, system=DEPTHS).parse(words).equals(model.parse(words))
    other = edited(tmp_path, "DEPTH, HEAD_IS_RIGHT = 0, 1", "DEPTH, HEAD_IS_RIGHT = 1, 0")
    other.write_text(
        other.read_text().replace("(1, length), (0, int(word < length))", "(0, 1), (1, length)")
    )
    with pytest.raises(ArcbiasError, match="the labels of depths have changed"):
        arcbias.load(file, system=other)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"projective"', '"all"', r"depths.py:19: the heads \[.*decoded as"),
        ("(1, length),", "(1, 2),", "depths.py:29: .* not permitted there"),
        ("0 < other < len(heads)", "0 < other", r"depths.py:24: IndexError.*, on the labels"),
        ("(1, length), (0, int(word < length))", "1, length", "a pair of the lowest"),
        ("heads[word] = other", "heads[word] = eval('other')", "does not compile"),
        ('"depths"', '"4-bit"', "shipped encoding"),
        ('"projective"', '"planar"', "trees should be"),
    ],
)
def test_the_contract_names_the_fault(tmp_path, old, new, cause):
    with pytest.raises(ArcbiasError, match=cause):
        arcbias.check_encoding(edited(tmp_path, old, new))


def test_a_fault_past_the_contract_is_an_error_and_no_crash(tmp_path):
    file = edited(tmp_path, "heads[word] = other", "heads[word + (word > 50) * 10**6] = other")
    with pytest.raises(ArcbiasError, match="depths fails with IndexError"):
        arcbias.inherent(file, 60, samples=1)


def offering(folder, heads):
    method = f"\n    def random_trees(self, length, count, generator):\n        return {heads}\n"
    return write(folder / "counts.py", COUNTS.read_text().replace("= 0.1\n", "= 0.1\n" + method, 1))


def test_a_users_parser_offers_random_trees(tmp_path):
    chains = offering(tmp_path, 'pl.DataFrame({"head": np.tile(np.arange(length), count)})')
    assert arcbias.inherent(chains, 5)["displacement", "probability"].rows() == [(-1, 1)]
    with pytest.raises(ArcbiasError, match="offers no random trees"):
        arcbias.inherent(COUNTS, 5)
    with pytest.raises(ArcbiasError, match="make no tree"):
        arcbias.inherent(offering(tmp_path, 'pl.DataFrame({"head": [1] * length * count})'), 5)
    with pytest.raises(ArcbiasError, match="a row for each word"):
        arcbias.inherent(offering(tmp_path, "[0]"), 5)
