from pathlib import Path

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import arcbias
from arcbias._core.jit import kernel
from arcbias.learning.table import averaged, grown, new_table, update
from arcbias.parsers.algorithm import algorithm_for_training
from arcbias.parsers.features.extraction import extract
from arcbias.parsers.linear.learnt import Learnt
from arcbias.parsers.perceptron import parser as perceptron
from arcbias.systems.configuration import head_of, label_of, reset
from arcbias.systems.registry import SHIPPED
from arcbias.systems.steps import joined_steps
from tests.support import ATTARDI, made_up_text, sentence, stored_in, with_stored, write

PERCEPTRON = {"learner": "perceptron", "features": ["rich"]}
WITH_A_COST = [name for name, system in SHIPPED.items() if system.cost]
WITH_A_BEAM = [name for name in SHIPPED if name != "covington-np"]


@pytest.fixture
def read(tmp_path):
    return lambda text: arcbias.read(write(tmp_path / "a.conllu", text))


@pytest.mark.parametrize(
    ("name", "keys"),
    [(name, {"beam": 1}) for name in [*SHIPPED, ATTARDI]]
    + [(name, {"beam": 3}) for name in [*WITH_A_BEAM, ATTARDI]]
    + [(name, {"oracle": "dynamic"}) for name in WITH_A_COST],
    ids=lambda each: getattr(each, "stem", str(each)),
)
def test_it_learns_what_it_is_shown(name, keys, read):
    first = sentence([2, 0, 4, 2], list("abcd"), list("ABCD"), ["x", "top", "y", "z:z"])
    words = read((first + sentence([0, 1], list("ef"), list("EF"), ["top", "y"])) * 5)
    model = arcbias.train(words, name, **PERCEPTRON, **keys)
    assert_frame_equal(model.parse(words), words)


@pytest.mark.parametrize("name", SHIPPED)
def test_trees_that_the_system_cannot_build_still_give_a_parser(name, read):
    tangled = [[3, 4, 0, 3], [4, 5, 6, 0, 4, 4], [0, 0, 1, 2], [0]]
    words = read("".join(map(sentence, tangled)) + made_up_text(1, 5))
    for keys in [
        {"beam": 1 + (name in WITH_A_BEAM)},
        *[{"oracle": "dynamic"}] * (name in WITH_A_COST),
    ]:
        model = arcbias.train(words, name, learner="perceptron", epochs=3, **keys)
        assert arcbias.score(words, model.parse(words)).uas > 25


@kernel
def keys_of(scorer, configuration, words):
    return scorer.extractor.keys[: extract(scorer.extractor, scorer.steps, configuration, words)]


@pytest.mark.parametrize("name", ["arc-standard", "arc-eager", "swap-eager"])
def test_a_beam_that_holds_every_derivation_finds_the_best(name, read, monkeypatch):
    """Every derivation is scored here from the stored weights, with no table and no bundles."""
    words = read(made_up_text(0, 40)).with_columns(
        deprel=pl.lit("dep"), feats=pl.format("A={}|B=1", "upos")
    )
    model = arcbias.train(words, name, **PERCEPTRON, beam=256, epochs=1)
    learnt = Learnt.of(stored_in(model), SHIPPED[name].move_names, True)
    weights = dict(
        zip(learnt.weights.keys, learnt.weights.matrix(len(learnt.classes) + 1), strict=True)
    )
    steps, calls, decode = joined_steps(SHIPPED[name]), [], perceptron.decode
    monkeypatch.setattr(
        perceptron, "decode", lambda *given: calls.append((given, decode(*given))) or calls[-1][1]
    )

    def scores_at(configuration):
        found = keys_of(scorer, configuration, sentences.words)
        return sum(weights[key].astype(float) for key in found if key in weights)

    def ends(configuration, total, length):
        scores, permitted = scores_at(configuration), steps.permitted(configuration)
        if not permitted:
            arcs = [(head_of(configuration, n), label_of(configuration, n)) for n in (1, 2, 3)]
            yield total, length, scores[len(learnt.classes)], arcs
        for number, (move, label) in enumerate(learnt.classes):
            if permitted >> move & 1:
                steps.make(following := configuration.copy(), move, label)
                yield from ends(following, total + scores[number], length + 1)

    short = (
        read(made_up_text(1, 100))
        .filter(sentence_length=3)
        .with_columns(feats=pl.format("A={}", "upos"))
    )
    for one in short.partition_by("sentence"):
        model.parse(one)
        (scorer, _, sentences, *_), (heads, labels) = calls[-1]
        reset(start := model.parser.variant.new_configuration(3), 3)
        steps.start(start)
        every = list(ends(start, 0.0, 0))
        longest = max(length for _, length, _, _ in every)
        totals = [(total + (longest - length) * idle, arcs) for total, length, idle, arcs in every]
        found = max(
            total for total, arcs in totals if arcs == list(zip(heads, labels, strict=True))
        )
        assert 5 < len(every) <= 256
        assert found == pytest.approx(max(total for total, _ in totals), abs=0.01)
    assert len(calls) > 3


@np.errstate(over="ignore")
def test_the_table_keeps_the_mean_of_each_weight_as_it_grows():
    generator, moments = np.random.default_rng(0), 300
    table, now, total = new_table(9, 8, 8), np.zeros((40, 10)), np.zeros((40, 10))
    for moment in range(moments):
        while 2 * table.used[0] > len(table.keys) or 8 * table.used[1] > 7 * len(table.dense):
            table = grown(table)
        key, chosen, amount = (
            generator.integers(40),
            generator.integers(1, 10),
            generator.choice([-50, 50]),
        )
        update(table, np.array([key], np.uint64), chosen, amount, moment)
        now[key, chosen] += amount
        total += now
    kept, found = averaged(table, moments, 0.0), np.zeros((40, 9))
    found[kept.keys] = kept.matrix(9)[:, :9]
    assert len(table.dense) > 8
    assert found == pytest.approx(total[:, 1:] / moments, abs=0.01)


def test_the_same_seed_gives_the_same_bytes(read):
    words = read(made_up_text(0, 30))
    first, again, other = (
        arcbias.train(words, seed=seed, epochs=3, tagging="predicted").to_bytes()
        for seed in (1, 1, 2)
    )
    assert first == again != other


def test_a_dev_set_chooses_the_epoch(read):
    train, dev = read(made_up_text(0, 40)), read(made_up_text(1, 20))
    by_epoch = [arcbias.train(train, epochs=epochs) for epochs in range(1, 7)]
    scores = [arcbias.score(dev, model.parse(dev)).las for model in by_epoch]
    chosen = arcbias.train(train, dev=dev, epochs=6)
    assert chosen.dev_scores["las"] == max(scores) > min(scores)
    assert chosen.parts[0].files in [model.parts[0].files for model in by_epoch]


def test_a_folder_gives_its_dev_split_here_and_in_a_study(cli):
    for split in ("train", "dev", "test"):
        write(Path(f"UD_A-B/x-ud-{split}.conllu"), made_up_text(split, 30))
    result = cli("train", "UD_A-B", "--model", "m")
    assert "accurate, parser builtin" in result.out
    assert "x-ud-dev.conllu, which chose the epoch: UAS" in result.out
    assert "18 epochs, of which" in result.err
    algorithms = ["accurate", "mst", {"system": "arc-eager", "tagging": "predicted"}]
    run = arcbias.run(
        "paper",
        treebanks="UD_A-B",
        algorithms=algorithms,
        analyses=["displacement"],
        workers=1,
        cache="cache",
        out="out",
    )
    models = [
        arcbias.train("UD_A-B"),
        arcbias.train(arcbias.read("UD_A-B")),
        run.model("A-B", "accurate"),
    ]
    assert {model.to_bytes() for model in models} == {Path("m").read_bytes()}
    assert run.table("scores")["learner", "tagging"].rows() == [
        ("perceptron", "gold"),
        ("perceptron", "gold"),
        ("svm", "predicted"),
    ]
    assert "gold and predicted tags" in Path("out/report.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({}, {"learner": "perceptron", "beam": 8}),
        ({"beam": 4}, {"learner": "perceptron", "beam": 4, "features": ["rich"]}),
        ({"system": "swap-lazy"}, {"beam": 8, "pseudo_projective": "none", "root": "left"}),
        ({"c": 0.5}, {"name": "arc-eager", "learner": "svm", "features": ["default"]}),
        ({"learner": "svm"}, {"name": "arc-eager", "root": "left"}),
        ({"allow_root": False}, {"name": "accurate", "root": "none"}),
        ({"system": "covington", "allow_shift": True}, {"name": "covington", "beam": 8}),
        ({"system": "covington", "c": 0.5}, {"name": "covington", "learner": "svm"}),
        ({"system": "mst"}, {"name": "mst", "parser": "mst"}),
        ({"group": "non-projective"}, {"name": "accurate", "pseudo_projective": "head"}),
        ({"covered_roots": "left"}, {"learner": "svm"}),
        ({"parser": "maltparser"}, {"name": "arc-eager", "learner": "svm"}),
    ],
    ids=str,
)
def test_where_training_starts_from_with_no_algorithm(settings, expected):
    assert algorithm_for_training(None, settings).to_keys().items() >= expected.items()


@pytest.mark.parametrize(
    ("algorithm", "settings", "message"),
    [
        (None, {"system": "neural"}, "--algorithm neural"),
        (None, {"parser": ["x"]}, "unknown parser"),
        (None, {"beam": 257}, "beam.*256"),
        (None, {"beam": 0}, "beam"),
        (None, {"epochs": 101}, "epochs.*100"),
        (None, {"oracle": "dynamic"}, "needs beam = 1"),
        (None, {"tagging": "predicted", "tags": "xpos"}, "the parser reads UPOS"),
        (None, {"tagging": "predicted", "features": ["lemma(s0)"]}, "found after it"),
        ("planar", {"learner": "perceptron", "oracle": "dynamic"}, "planar has none"),
        ("arc-eager", {"beam": 4}, 'beam is a setting of learner = "perceptron"'),
        ("accurate", {"c": 1.0}, 'c is a setting of learner = "svm"'),
        ("arc-eager", {"parser": "maltparser", "learner": "perceptron"}, "unknown learner"),
        ("arc-eager", {"parser": "maltparser", "features": ["rich"]}, "MaltParser"),
    ],
    ids=str,
)
def test_settings_that_cannot_be_had_are_refused_before_any_reading(algorithm, settings, message):
    with pytest.raises(arcbias.ArcbiasError, match=message):
        arcbias.train("no such file", algorithm, **settings)


def test_weights_that_point_outside_the_table_are_refused(read):
    model = arcbias.train(read(made_up_text(0, 10)), epochs=1)
    for name in ("columns", "weights_per_row"):
        with pytest.raises(arcbias.ArcbiasError, match="damaged"):
            with_stored(model, **{name: stored_in(model)[name] + 500}).check()


def test_a_search_that_outgrows_its_room_learns_and_parses_the_same(read, monkeypatch):
    words = read(made_up_text("room", 30))

    def learnt():
        model = arcbias.train(words, "swap-eager", **PERCEPTRON, beam=3, epochs=2)
        return model.parse(words, confidence=True)

    expected = learnt()
    monkeypatch.setattr("arcbias.parsers.perceptron.beam._FIRST_MOVES", 1)
    assert_frame_equal(learnt(), expected, check_exact=True)
