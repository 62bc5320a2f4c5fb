"""UDPipe 1 as a peer. It takes minutes to train, so the cache keeps its models and times."""

import hashlib
import json
import platform
import time
from typing import NamedTuple

from ufal import udpipe

from arcbias._core.cache.home import cache_home
from arcbias.treebank import as_text

NONE = udpipe.Trainer.NONE


class Trained(NamedTuple):
    model: udpipe.Model
    seconds: float
    was_kept: bool


def text_of(words):
    return "".join(as_text(words)) if len(words) else ""


def sentences_of(text):
    reader, sentences = udpipe.InputFormat.newConlluInputFormat(), udpipe.Sentences()
    reader.setText(text)
    while reader.nextSentence(sentence := udpipe.Sentence()):
        sentences.push_back(sentence)
    return sentences


def trained(part, train, dev):
    """Its `parser` or its `tagger`, with its defaults."""
    texts = text_of(train), text_of(dev)
    identity = json.dumps([part, *texts, udpipe.__version__, platform.node()])
    file = (
        cache_home() / "benchmarks" / hashlib.sha256(identity.encode()).hexdigest()[:16] / "model"
    )
    if not (was_kept := file.with_name("seconds").exists()):
        options = (NONE, "") if part == "parser" else ("", NONE)
        error, start = udpipe.ProcessingError(), time.process_time()
        content = udpipe.Trainer.train(
            "morphodita_parsito", *map(sentences_of, texts), NONE, *options, error
        )
        assert content, error.message
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content)
        file.with_name("seconds").write_text(str(time.process_time() - start))
    seconds = float(file.with_name("seconds").read_text())
    return Trained(udpipe.Model.load(str(file)), seconds, was_kept)


def processed(text, tagger=None, parser=None):
    for model, steps in ((tagger, ("", NONE)), (parser, (NONE, ""))):
        if model:
            text = udpipe.Pipeline(model.model, "conllu", *steps, "conllu").process(text)
    return text
