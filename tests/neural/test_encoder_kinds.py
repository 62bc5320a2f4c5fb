"""Each family of tokeniser and of model, and each way in which the hub can say no."""

import json
import os
import subprocess
import sys
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
import pytest

import arcbias
from arcbias.learning.stored import within
from arcbias.parsers.algorithm import Algorithm
from arcbias.pipeline.files import ModelFile
from tests.support import made_up_text, sentence, stored_in

FORMS = ["so", "Any", "use", "of", "the", "unusable", "théories", "."]
TEXT = " ".join(FORMS)


def tokeniser_of(family):
    """Of the generic class, as ModernBERT's is."""
    from tokenizers import Tokenizer, models, pre_tokenizers, trainers
    from transformers import PreTrainedTokenizerFast

    keys = {"special_tokens": ["[PAD]", "[UNK]"], "vocab_size": 60, "show_progress": False}
    model, splitter, trainer = {
        "byte-level": (
            models.BPE(),
            pre_tokenizers.ByteLevel(add_prefix_space=False),
            trainers.BpeTrainer,
        ),
        "word pieces": (
            models.WordPiece(unk_token="[UNK]"),
            pre_tokenizers.BertPreTokenizer(),
            trainers.WordPieceTrainer,
        ),
        "metaspace": (models.Unigram(), pre_tokenizers.Metaspace(), trainers.UnigramTrainer),
        "metaspace, none in front": (
            models.BPE(),
            pre_tokenizers.Metaspace(prepend_scheme="never"),
            trainers.BpeTrainer,
        ),
    }[family]
    (tokeniser := Tokenizer(model)).pre_tokenizer = splitter
    tokeniser.train_from_iterator(
        [TEXT, f"a {TEXT}", "w0 w1 w2 w3 w4 w5 w6 w7 w8 w9"], trainer(**keys)
    )
    return PreTrainedTokenizerFast(tokenizer_object=tokeniser, pad_token="[PAD]", unk_token="[UNK]")


def encoder_with(family, kind="ModernBert"):
    import transformers

    tokeniser_of(family).save_pretrained(folder := Path("encoder").absolute())
    sizes = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2, "vocab_size": 99}
    own = {"d_inner": 16, "d_head": 8} if kind == "XLNet" else {"intermediate_size": 16}
    config = getattr(transformers, f"{kind}Config")(**sizes, **own, pad_token_id=0)
    getattr(transformers, f"{kind}Model")(config).save_pretrained(folder)
    return folder


def vectors(folder, words):
    return Algorithm.of("neural").changed(encoder=folder).parser.frozen_encoder.vectors(words)


@pytest.mark.parametrize(
    "family", ["byte-level", "word pieces", "metaspace", "metaspace, none in front"]
)
def test_a_word_gets_the_pieces_that_it_has_in_running_text(family, read, monkeypatch):
    from transformers import AutoTokenizer

    from arcbias.parsers.neural.pretrained import Pretrained

    folder, seen, states = encoder_with(family), [], Pretrained._states
    monkeypatch.setattr(
        Pretrained, "_states", lambda *each: (seen.append(each[1]), states(*each))[1]
    )
    vectors(folder, read(sentence([0] * 7, FORMS[1:])))
    tokeniser = AutoTokenizer.from_pretrained(folder)
    first, running = tokeniser([FORMS[0], TEXT], add_special_tokens=False)["input_ids"]
    assert seen[-1] == [running[len(first) :]]


def test_a_stored_model_keeps_the_pieces_that_it_learnt_from(read):
    words, folder = read(made_up_text(0, 9)), encoder_with("byte-level")
    from safetensors.numpy import save

    model = arcbias.train(words, "neural", epochs=1, encoder=folder)
    model.save("new")
    stored, header = stored_in(model), ModelFile.of(model.to_bytes()).header
    with zipfile.ZipFile("old", "w") as old:
        old.writestr("model.json", json.dumps(header | {"format_version": 2, "parser": "builtin"}))
        design = {"arcbias": json.dumps(stored["design"])}
        old.writestr("payload", save(within("weights.", stored), design))
    arcbias.load("old").save("saved")
    new, old, saved = (
        arcbias.load(each).parts[0].apply(words)["encoder vectors"]
        for each in ("new", "old", "saved")
    )
    assert old.equals(saved)
    assert old.equals(model.parser.frozen_encoder.vectors(words, False, may_round=False))
    assert not old.equals(new)


def test_each_precision_has_vectors_of_its_own_in_the_cache(read, monkeypatch):
    words, found = read(made_up_text(0, 5)), {}
    encoder = (
        Algorithm.of("neural").changed(encoder=encoder_with("byte-level")).parser.frozen_encoder
    )
    for precision in ("float32", "bfloat16"):
        monkeypatch.setattr(type(encoder), "precision", precision)
        found[str(encoder.fingerprint)] = encoder.vectors(words).to_numpy()
    exact, rounded = found.values()
    assert 0 < abs(exact - rounded).max() < 0.05


def test_xlnet_has_no_limit_of_length_and_works(read):
    found = vectors(encoder_with("metaspace", "XLNet"), read(sentence([0] * 8, FORMS))).to_numpy()
    assert found.shape == (8, 16)
    assert np.isfinite(found).all()


def test_a_vocabulary_that_needs_sentencepiece_is_refused_with_the_cause(monkeypatch):
    folder = encoder_with("metaspace")
    (folder / "tokenizer.json").rename(folder / "spiece.model")
    monkeypatch.setitem(sys.modules, "sentencepiece", None)
    with pytest.raises(arcbias.ArcbiasError, match=r"spiece\.model.* pip install sentencepiece"):
        arcbias.train("no such file", "neural", encoder=folder)


class Hub(BaseHTTPRequestHandler):
    """Answers as the hub does, by the model's name."""

    def do_GET(self):
        status, code = next(
            answer
            for name, answer in {
                "gated": (401, "GatedRepo"),
                "revised": (404, "RevisionNotFound"),
                "": (401, "RepoNotFound"),
            }.items()
            if name in self.path
        )
        self.send_response(status)
        self.send_header("X-Error-Code", code)
        self.send_header("Content-Length", "0")
        self.end_headers()

    do_HEAD = do_GET  # noqa: N815

    def log_message(self, *arguments):
        pass


ASK = """
import sys, arcbias
for name in ("gated", "revised", "mistyped"):
    try:
        arcbias.train("none", "neural", encoder=f"nobody/{name}", encoder_revision="v9")
    except arcbias.ArcbiasError as error:
        print(error)
"""


def test_the_hubs_refusals_are_given_with_their_causes(tmp_path):

    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        own = {"HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}", "HF_HOME": str(tmp_path)}
        own |= {"HF_HUB_OFFLINE": "0", "NO_PROXY": "127.0.0.1", "no_proxy": "127.0.0.1"}
        said = subprocess.check_output([sys.executable, "-c", ASK], env=os.environ | own, text=True)
        server.shutdown()
    gated, revised, mistyped = said.splitlines()
    assert "it is gated" in gated
    assert "no branch, tag or commit v9" in revised
    assert "no model of that name" in mistyped
