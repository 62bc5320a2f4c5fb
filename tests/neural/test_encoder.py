import json
import os
import shutil
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import arcbias
from arcbias.parsers.algorithm import Algorithm
from tests.support import command, made_up_text, sentence, write

SMALL = "sentence-transformers/all-MiniLM-L6-v2"


def vectors(name, words):
    return (
        Algorithm.of("neural").changed(encoder=name).parser.frozen_encoder.vectors(words).to_numpy()
    )


def by_the_library(name, forms, layers, torch):
    from transformers import AutoModel, AutoTokenizer

    pieces = AutoTokenizer.from_pretrained(name)(
        forms, is_split_into_words=True, return_tensors="pt"
    )
    states = AutoModel.from_pretrained(name)(**pieces, output_hidden_states=True).hidden_states
    mean, owners = (
        torch.stack(states[layers]).mean(0)[0].detach().numpy(),
        np.array(pieces.word_ids()),
    )
    return np.array(
        [
            (mean[owners == word].mean(0) + mean[owners == word][-1]) / 2
            for word in range(len(forms))
        ]
    )


def test_a_word_comes_from_its_pieces_in_the_middle_layers(encoder, read, torch):
    forms = ["abc", "d", "語", "ef"]
    words = read(sentence([0] * 9) + sentence([0] * 4, forms))
    expected = by_the_library(encoder, forms, slice(2, 4), torch)
    assert vectors(encoder, words)[9:] == pytest.approx(expected, abs=0.01)


def test_every_word_of_a_long_or_odd_sentence_gets_a_vector(encoder, read):
    forms = ["\u200d", "[SEP]", "x" * 90, *(f"w{number}" for number in range(300))]
    found = vectors(encoder, read(sentence([0] * len(forms), forms)))
    assert found.shape == (303, 16)
    assert np.isfinite(found).all()
    assert found.astype(float).std(1).min() > 0.1


@pytest.mark.parametrize("size", [2, 7, 32])
def test_windows_keep_each_piece_once_with_context_on_both_sides(size):
    from arcbias.parsers.neural.pretrained import windows_of

    for pieces in (range(5, 5 + length) for length in range(1, 100)):
        windows = list(windows_of(pieces, size))
        assert [piece for _, kept in windows for piece in kept] == list(pieces)
        for seen, kept in windows:
            context = range(kept.start - size // 4, kept.stop + size // 4)
            assert len(seen) <= size
            assert {*context} & {*pieces} <= {*seen} <= {*pieces}


def test_a_model_names_its_folder_by_content_and_finds_it_again(encoder, cli):
    file = write(Path("a.conllu"), made_up_text(0, 9))
    shutil.copytree(encoder, own := Path("private/mine").absolute())
    write(own / "note.txt", str(own))
    model = arcbias.train(file, "neural", epochs=1, encoder=own)
    model.save("m")
    assert model.settings["encoder"] == "mine"
    assert b"private" not in Path("m").read_bytes()
    parsed = cli("parse", "m", file).out
    assert parsed.count("\n\n") == 9
    own.rename("moved")
    assert "is not here. Say where it is" in cli("parse", "m", file).err
    assert cli("parse", "m", file, "--set", "encoder=moved").out == parsed
    assert_frame_equal(
        arcbias.load("m", encoder="moved").parse(file),
        arcbias.read(write(Path("a.conllu"), parsed)),
    )
    write(Path("moved/note.txt"), "edited")
    assert "has changed" in cli("parse", "m", file, "--set", "encoder=moved").err


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("pickled", "weights as model.safetensors"),
        ("cut", "cannot be used"),
        ("no tokeniser", "cannot be used"),
        ("other weights", "its file lacks"),
        ("own code", "cannot be used"),
    ],
)
def test_an_encoder_that_cannot_be_used_is_refused_before_any_reading(fault, message, encoder):
    shutil.copytree(encoder, "bad")
    weights, config = Path("bad/model.safetensors"), json.loads(Path("bad/config.json").read_text())
    if fault == "pickled":
        weights.rename("bad/pytorch_model.bin")
    elif fault == "cut":
        weights.write_bytes(weights.read_bytes()[:-100])
    elif fault == "no tokeniser":
        Path("bad/tokenizer.json").unlink()
    elif fault == "other weights":
        config["num_hidden_layers"] = 9
    else:
        config |= {"model_type": "mine", "auto_map": {"AutoConfig": "mine.Config"}}
        write(Path("bad/mine.py"), "open('ran', 'w')")
    Path("bad/config.json").write_text(json.dumps(config))
    with pytest.raises(arcbias.ArcbiasError, match=message):
        arcbias.train("no such file", "neural", encoder="bad")
    assert not Path("ran").exists()


def test_an_encoder_that_cannot_be_had_is_named(release):
    with pytest.raises(arcbias.ArcbiasError, match="is no folder"):
        arcbias.train("no such file", "neural", encoder="./nowhere")
    algorithms = 'algorithms=[{system="neural", encoder="nobody/nothing"}]'
    offline = {**os.environ, "HF_HUB_OFFLINE": "1"}
    result = command("run", "paper", "--treebanks", release, "--set", algorithms, env=offline)
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert "cannot be had from the Hugging Face hub" in result.stderr


@pytest.mark.skipif(not os.environ.get("ARCBIAS_TEST_EVERYTHING"), reason="needs the network")
def test_an_encoder_from_the_hub_is_pinned_to_its_commit(read, torch):
    forms = ["Parsers", "overgeneralise", "."]
    words = read(sentence([2, 0, 2], forms))
    expected = by_the_library(SMALL, forms, slice(3, 6), torch)
    assert vectors(SMALL, words) == pytest.approx(expected, abs=0.01)
    arcbias.train(words, "neural", encoder=SMALL, epochs=20).save("m")
    model = arcbias.load("m")
    assert (model.settings["encoder"], len(model.settings["encoder_revision"])) == (SMALL, 40)
    assert model.parse(words.with_columns(head=pl.lit(0)))["head"].to_list() == [2, 0, 2]
