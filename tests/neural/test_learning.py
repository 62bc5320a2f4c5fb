import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import arcbias
from arcbias.learning import progress
from arcbias.parsers.algorithm import Algorithm
from arcbias.pipeline.training import fit
from arcbias.systems.registry import SHIPPED
from tests.promises.test_promises import RELEASED, assert_parses_are_kept
from tests.support import ATTARDI, ancestors, made_up_text, sentence, stored_in, with_stored, write

BLANK = dict.fromkeys(("lemma", "upos", "xpos", "feats"), pl.lit("_"))


@pytest.mark.parametrize(
    ("name", "keys"),
    [
        *((name, {}) for name in [*SHIPPED, ATTARDI, "mst"]),
        ("neural", {"tagging": "predicted"}),
        ("arc-hybrid", {"oracle": "static", "root": "right"}),
        ("mst", {"root": "right", "tagging": "predicted"}),
        ("mst", {"root": "none"}),
    ],
    ids=lambda each: getattr(each, "stem", str(each)),
)
def test_it_learns_a_treebank_by_heart_and_gives_trees_for_new_text(name, keys, read, monkeypatch):
    monkeypatch.setattr("arcbias.parsers.neural.checkpoints.Checkpoints.save", lambda *_: None)
    words = read(made_up_text(0, 8, one_root=True))
    words = words.with_columns(form=pl.format("{}{}", "form", "upos"))
    model = arcbias.train(words, name, learner="neural", epochs=80, **keys)
    assert_frame_equal(model.parse(words), words)
    tags = ["NOUN"] * 60
    unseen = read(made_up_text(1, 20) + sentence([0] * 60, ["😀" * 99, "_", *"語" * 58], tags))
    for (heads,) in model.parse(unseen).group_by("sentence").agg("head").select("head").rows():
        assert heads.count(0) == 1
        assert all(ancestors(heads, word)[-1] == 0 for word in range(1, len(heads) + 1))


@pytest.mark.parametrize("name", ["covington-np", "swap-lazy", "neural", "mst"])
def test_crossing_arcs_are_learnt(name, read):
    words = read(sentence([3, 0, 2, 2, 3], list("abcde"), list("ABCDE"), ["v", "root", *"xyz"]) * 4)
    model = arcbias.train(words, name, learner="neural", epochs=60)
    assert_frame_equal(model.parse(words), words)


def network_of(model):
    from arcbias.parsers.neural.network import Network

    return Network.of(model.parser, stored_in(model))


@pytest.mark.parametrize("name", ["arc-eager", "mst"])
def test_a_sentence_does_not_depend_on_its_batch(name, read, encoder, torch):
    from arcbias.parsers.neural.inputs import Batch
    from arcbias.parsers.neural.reader import Noise

    words = read(made_up_text(0, 12)).with_columns(
        form=pl.col("form").repeat_by("sentence_length").list.join(""),
        feats=pl.when(sentence=3).then(pl.lit("A=1|B=2|C=3")).otherwise(pl.lit("A=1")),
    )
    model = arcbias.train(words, name, learner="neural", epochs=3, encoder=encoder)
    network = network_of(model)

    def states(words):
        inputs = network.inputs_of(model.parts[0].apply(words))
        return network.reader(inputs, Batch.of(inputs, np.arange(len(inputs.lengths))), Noise())

    alone = words.partition_by("sentence")
    torch.testing.assert_close(
        torch.cat(list(map(states, alone))), states(words), atol=2e-3, rtol=0
    )
    assert model.parse(words)["head"].equals(pl.concat(map(model.parse, alone))["head"])


def test_the_kernel_scores_a_configuration_as_the_network_does(read, torch):
    from arcbias.parsers.neural import stepping
    from arcbias.parsers.neural.reader import Noise

    scorer = network_of(arcbias.train(read(made_up_text(0, 12)), "neural", epochs=2)).scorer
    numbers = scorer._numbers(torch.randn(5, scorer.project.in_features))
    looks = np.random.default_rng(0).integers(len(numbers[0]), size=(3, 12))
    expected, own = scorer.scores(torch.tensor(looks), *numbers, Noise()), scorer._scorer(*numbers)
    for row, right in zip(looks, expected.detach().numpy(), strict=True):
        stepping._score(own, row, np.empty(len(own.weights), "f"), scores := own.biases.copy())
        assert scores == pytest.approx(right, abs=1e-4)


@pytest.mark.parametrize("keys", [{}, {"threads": 2}, {"parser": "mst", "threads": 2}], ids=str)
def test_the_same_seed_and_threads_give_the_same_bytes(keys, read, torch):
    words, threads = read(made_up_text(0, 60)), torch.get_num_threads()
    first, again, other = (
        arcbias.train(words, learner="neural", seed=seed, epochs=2, **keys).to_bytes()
        for seed in (1, 1, 2)
    )
    assert first == again != other
    assert torch.get_num_threads() == threads


@pytest.mark.parametrize("is_damaged", [False, True])
def test_a_stopped_training_goes_on_and_gives_the_same_model(is_damaged, read, monkeypatch):
    # The same test may run beside this one, with bounds checked, and must not share its state.
    monkeypatch.setattr("arcbias.parsers.neural.checkpoints.current_cache", Path.cwd)
    train, dev, seen = read(made_up_text(is_damaged, 30)), read(made_up_text(2, 9)), []
    parser = Algorithm.of("neural").changed(epochs=5).parser

    def watch(share, description):
        seen.append(description)
        if description == "epoch 4 of 5" and seen.count("epoch 4 of 5") == 1 and "" not in seen:
            raise KeyboardInterrupt

    whole = fit(parser, train, dev, 0)
    with progress.watched(watch):
        with pytest.raises(KeyboardInterrupt):
            fit(parser, train, dev, 0)
        (left,) = Path().glob("checkpoints/*-3")
        if is_damaged:
            (file := left / "state.safetensors").write_bytes(file.read_bytes()[:-1] + b"?")
        seen[:] = [""]
        assert fit(parser, train, dev, 0).to_bytes() == whole.to_bytes()
    assert seen[1] == f"epoch {1 if is_damaged else 4} of 5"
    assert not list(left.parent.glob(f"{left.name[:32]}*"))


@pytest.mark.parametrize("name", ["neural", "mst"])
def test_with_predicted_tags_it_reads_the_forms_alone(name, read):
    train, test = read(made_up_text(0, 20)), read(made_up_text(1, 20))
    keys = {"learner": "neural", "tagging": "predicted", "epochs": 2}
    telling = {"lemma": pl.col("head").cast(str), "xpos": pl.col("deprel")}
    model = arcbias.train(train, name, **keys)
    assert (
        arcbias.train(train.with_columns(**telling), name, **keys).parser_part == model.parser_part
    )
    model.save("m")
    own = ["upos", "feats", "head", "deprel"]
    parsed = arcbias.load("m").parse(test.with_columns(**BLANK))
    assert_frame_equal(model.parse(test.with_columns(**telling))[own], parsed[own])
    assert {*parsed["upos"]} <= {*train["upos"]}
    untagged = arcbias.train(train.with_columns(**BLANK), name, **keys)
    assert {*untagged.parse(test)["upos"]} == {"_"}
    with pytest.raises(arcbias.ArcbiasError, match="withheld"):
        arcbias.train(train.with_columns(form=pl.lit("_")), name, **keys)


def test_damage_to_a_network_is_named(read):
    model = arcbias.train(read(made_up_text(0, 9)), "neural", epochs=1)
    weights = stored_in(model)
    design = weights.pop("design")
    with_stored(model, design=design, **weights).check()
    for bad in (
        {name: each[:1] for name, each in weights.items()},
        {name: each + np.inf for name, each in weights.items()},
        {"design": {}},
        {"design": design | {"classes": [[move, 900] for move, _ in design["classes"]]}},
        {"design": design | {"classes": [[0, -1]] * len(design["classes"])}},
        {"design": design | {"addresses": design["addresses"][:1]}},
        {"design": design | {"widths": design["widths"] | {"state": 10**9}}},
    ):
        with pytest.raises(arcbias.ArcbiasError, match="damaged"):
            with_stored(model, **bad).check()


def test_a_model_from_a_gpu_parses_here_and_training_asks_for_the_gpu(read, cli):
    file = write(Path("a.conllu"), made_up_text(0, 9))
    result = cli(
        "train", file, "--model", "m", "--set", "learner=neural", "--set", "device=cuda:99"
    )
    assert (result.code, 'finds no device "cuda:99"' in result.err) == (1, True)
    model = arcbias.train(file, "neural", epochs=1)
    elsewhere = model.parser.model_copy(update={"device": "cuda:99"})
    replace(model, parts=[replace(model.parts[0], parser=elsewhere)]).save("m")
    assert_frame_equal(arcbias.load("m").parse(file), model.parse(file))
    assert cli("parse", "m", file, "--set", "threads=2").code == 0
    assert "only device, threads can" in cli("parse", "m", file, "--set", "epochs=2").err


@pytest.mark.parametrize("name", ["neural", "mst"])
def test_it_passes_the_test_that_users_parsers_get(name):
    assert arcbias.check_parser(name, learner="neural", epochs=3) is None


@pytest.mark.parametrize(
    "sample", ["neural-format-2.zip", "neural-format-3.zip", "neural-labels-format-3.zip"]
)
def test_stored_models_parse_as_they_did(cli, sample):
    shutil.unpack_archive(RELEASED / sample)
    assert_parses_are_kept(cli)
