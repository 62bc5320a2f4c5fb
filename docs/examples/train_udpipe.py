"""Train UDPipe 1 with two of its transition systems, and parse each treebank's test split.

Usage: python train_udpipe.py RELEASE TREEBANK...
It writes udpipe-projective/TREEBANK.conllu and udpipe-swap/TREEBANK.conllu.
"""

import sys
import tempfile
from pathlib import Path

import polars as pl
from ufal import udpipe

import arcbias

# Static oracles, as arcbias's own parser has. Swap's eager one is that of swap-eager.
ORACLES = {"projective": "static", "swap": "static_eager"}


def as_text(words: pl.DataFrame, folder: Path) -> str:
    arcbias.write(words, folder / "words.conllu")
    return (folder / "words.conllu").read_text("utf-8")


def sentences_of(text: str) -> udpipe.Sentences:
    reader, sentences = udpipe.InputFormat.newConlluInputFormat(), udpipe.Sentences()
    reader.setText(text)
    while reader.nextSentence(sentence := udpipe.Sentence()):
        sentences.push_back(sentence)
    return sentences


def train_and_parse(system: str, train: str, test: str, folder: Path) -> str:
    """No tokenizer or tagger is trained, so the parser gets the gold words and tags."""
    options = f"transition_system={system};transition_oracle={ORACLES[system]}"
    error, none = udpipe.ProcessingError(), udpipe.Trainer.NONE
    trained = udpipe.Trainer.train(
        "morphodita_parsito", sentences_of(train), udpipe.Sentences(), none, none, options, error
    )
    if error.occurred():
        sys.exit(error.message)
    (folder / "model").write_bytes(trained)
    model = udpipe.Model.load(str(folder / "model"))
    pipeline = udpipe.Pipeline(model, "conllu", none, udpipe.Pipeline.DEFAULT, "conllu")
    return pipeline.process(test)


def main(release: str, *treebanks: str) -> None:
    for treebank in treebanks:
        words = arcbias.read(Path(release) / f"UD_{treebank}")
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            train = as_text(words.filter(split="train"), folder)
            # The gold trees are taken out, so that none of them can reach the parse.
            unparsed = words.filter(split="test").drop("head", "deprel", "deps", "empty_nodes")
            test = as_text(unparsed, folder)
            for system in ORACLES:
                parse = Path(f"udpipe-{system}") / f"{treebank}.conllu"
                parse.parent.mkdir(exist_ok=True)
                parse.write_text(train_and_parse(system, train, test, folder), "utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
