import unicodedata

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import arcbias
from arcbias.parsers.algorithm import Algorithm
from arcbias.parsers.features import extraction
from arcbias.systems.registry import SHIPPED
from arcbias.treebank.parsable import LONGEST_SENTENCE
from tests.support import (
    ATTARDI,
    algorithm_of,
    ancestors,
    made_up_text,
    nonprojective,
    sentence,
    train_and_parse,
    trees,
    with_stored,
    write,
)

every_system = pytest.mark.parametrize("name", SHIPPED)


@pytest.fixture
def read(tmp_path):
    return lambda text: arcbias.read(write(tmp_path / "a.conllu", text))


def assert_trees(parsed, projective):
    assert parsed["pred_deprel"].null_count() == 0
    for words in parsed.partition_by("sentence"):
        heads = words["pred_head"].to_list()
        assert all(ancestors(heads, word)[-1] == 0 for word in words["id"])
        assert not (projective and any(nonprojective(heads)))


@pytest.mark.parametrize("name", [*SHIPPED, ATTARDI])
def test_it_learns_what_it_is_shown(name, read, tmp_path):
    first = sentence([2, 0, 4, 2], list("abcd"), list("ABCD"), ["x", "top", "y", "z:z"])
    words = read((first + sentence([0, 1], list("ef"), list("EF"), ["top", "y"])) * 5)
    parsed = train_and_parse(words, words, Algorithm.of(name))
    assert parsed.select("pred_head", "pred_deprel").rows() == words.select("head", "deprel").rows()


@every_system
@settings(max_examples=10)
@given(forest=st.lists(trees(6), min_size=1, max_size=3))
def test_any_training_set_gives_trees_for_unseen_words_and_tags(name, read, tmp_path, forest):
    training, test = read("".join(map(sentence, forest))), read(made_up_text(0, 5))
    training = training.with_columns(upos=pl.lit("NOUN"))
    test = test.with_columns(
        upos=pl.when(pl.int_range(pl.len()) % 2 == 0).then(pl.lit("NOUN")).otherwise("upos")
    )
    parsed = train_and_parse(training, test, Algorithm.of(name))
    assert_trees(parsed, SHIPPED[name].projective and name != "planar")
    assert set(parsed["pred_deprel"]) <= set(training["deprel"])


@pytest.mark.parametrize(
    "options",
    [
        {"root": "right"},
        {"root": "none", "allow_reduce": True},
        {"root": "right", "pseudo_projective": "head+path"},
        {"covered_roots": "left", "pseudo_projective": "head"},
        {"covered_roots": "head", "pseudo_projective": "path"},
    ],
    ids=str,
)
@settings(max_examples=15)
@given(forest=st.lists(trees(9), min_size=1, max_size=6))
def test_any_options_give_trees_with_the_treebanks_labels(options, read, tmp_path, forest):
    training = read("".join(map(sentence, forest)))
    test = pl.concat([training, read(made_up_text(0, 5)).with_columns(pl.col("sentence") + 9)])
    test = test.with_columns(upos=pl.lit("X"))
    algorithm = Algorithm.of("arc-eager").changed(**options)
    parsed = train_and_parse(training, test, algorithm)
    assert_trees(parsed, projective=False)
    assert set(parsed["pred_deprel"]) <= set(training["deprel"])


@pytest.mark.parametrize(
    "options",
    [{"pseudo_projective": scheme} for scheme in ("head", "path", "head+path")]
    + [{"pseudo_projective": "head", "root": root} for root in ("right", "none")],
    ids=str,
)
def test_a_projective_system_learns_a_crossing_arc(options, read, tmp_path):
    words = read(sentence([3, 0, 2, 2], list("abcd"), list("ABCD"), list("wxyz")) * 9)
    algorithm = Algorithm.of("arc-eager").changed(**options)
    parsed = train_and_parse(words, words, algorithm)
    assert parsed.select("pred_head", "pred_deprel").rows() == words.select("head", "deprel").rows()


def test_known_parts_of_unseen_feats_count(read, tmp_path):
    def with_feats(first, second):
        words = read((sentence([2, 0]) + sentence([0, 1])) * 9)
        return words.with_columns(feats=pl.Series([first, "_", second, "_"] * 9))

    algorithm = algorithm_of(
        name="parts",
        system="arc-eager",
        features=["split(feats(b0))", "form(s0)", "deprel(s0)+form(s0)"],
    )
    training, test = with_feats("A=1|C=1", "B=1|C=1"), with_feats("A=1|D=1", "E=1|F=1|B=1")
    parsed = train_and_parse(training, test, algorithm)
    assert parsed["pred_head"].to_list() == parsed["head"].to_list()


@every_system
def test_every_address_and_the_longest_sentence(name, read, tmp_path):
    steps = ("{}", "head({})", "ldep({})", "rdep({})", "pred({})", "succ({})")
    features = [
        f"upos({address})+deprel({address})"
        for origin in SHIPPED[name].origins
        for address in (f"{origin}99", *(step.format(f"{origin}0") for step in steps))
    ]
    first, second = SHIPPED[name].targets
    features += [f"split(feats({first}))", f"arc({first},{second})+distance({second},{first})"]
    algorithm = algorithm_of(name="all", system=name, features=features)
    longest = read(sentence([0, *range(1, LONGEST_SENTENCE)])).with_columns(upos=pl.lit("PROPN"))
    parsed = train_and_parse(read(made_up_text(0, 20)), longest, algorithm)
    assert parsed["pred_head"].is_between(0, LONGEST_SENTENCE).all()


def test_hashed_keys_give_the_parse_of_numbered_ones(read, tmp_path, monkeypatch):
    training, test, algorithm = (
        read(made_up_text(0, 80)),
        read(made_up_text(1, 40)),
        Algorithm.of("swap-eager"),
    )
    numbered = train_and_parse(training, test, algorithm)
    monkeypatch.setattr(extraction, "_MOST_SMALL_KEYS", 0)
    assert train_and_parse(training, test, algorithm).equals(numbered)


def test_decomposed_accents_are_the_same_words(read, tmp_path):
    text = (sentence([2, 0], ["é", "e"]) + sentence([0, 1], ["ü", "e"])) * 9
    decomposed = read(unicodedata.normalize("NFD", text))
    parsed = train_and_parse(read(text), decomposed, "arc-eager")
    assert parsed["pred_head"].to_list() == parsed["head"].to_list()


def test_features_that_are_always_absent(read, tmp_path):
    words = read(made_up_text(0, 5))
    algorithm = algorithm_of(name="none", system="arc-eager", features=["deprel(b5)+deprel(b6)"])
    assert_trees(train_and_parse(words, words, algorithm), projective=True)


def test_a_seed_gives_one_model(read, tmp_path):
    words = read(made_up_text(0, 50))

    def model(seed):
        return arcbias.train(words, "covington", seed=seed).parts[0].files

    assert model(1) == model(1) != model(2)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("classes", [[9, 0]]),
        ("classes", [[0, 99]]),
        ("classes", [0, 0]),
        ("columns", [999]),
        ("keys", []),
        ("weights", [object()]),
    ],
)
def test_arrays_that_do_not_fit_never_reach_a_kernel(read, tmp_path, name, value):
    words = read(made_up_text(0, 5))
    with_stored(arcbias.train(words, "arc-eager"), **{name: np.array(value)}).save(tmp_path / "m")
    with pytest.raises(arcbias.ArcbiasError, match="damaged"):
        arcbias.load(tmp_path / "m")


@pytest.mark.parametrize("system", ["arc-eager", "arc-hybrid"])
def test_a_root_on_the_right_parses_text_that_has_no_trees(read, system):
    words = read(made_up_text(0, 30))
    model = arcbias.train(words, system, root="right")
    assert model.parse(words.with_columns(head=None))["head"].equals(model.parse(words)["head"])


def test_too_many_labels(read, tmp_path):
    words = read(sentence([0]) * 1001).with_columns(deprel=pl.col("sentence").cast(pl.String))
    with pytest.raises(arcbias.ArcbiasError, match="1,001 different labels"):
        train_and_parse(words, words, Algorithm.of("arc-eager"))
