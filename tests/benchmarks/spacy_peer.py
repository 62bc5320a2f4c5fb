"""spaCy as a peer. It takes minutes to train, so the cache keeps its models."""

import hashlib
import subprocess
import sys
from importlib.metadata import version

import polars as pl

import arcbias
from arcbias._core.cache.home import cache_home

STEPS = 2400


def trained(language, train, dev):
    """The folder of its pipeline for efficiency, as it was when its dev score was best."""
    identity = b"".join([train.read_bytes(), dev.read_bytes(), version("spacy").encode()])
    folder = cache_home() / "benchmarks" / hashlib.sha256(identity).hexdigest()[:16]
    if not (folder / "done").exists():
        folder.mkdir(parents=True, exist_ok=True)

        def spacy(command):
            program = [sys.executable, "-m", "spacy", *command.split()]
            subprocess.run(program, cwd=folder, check=True, capture_output=True)

        for name, file in {"train": train, "dev": dev}.items():
            arcbias.write(words := arcbias.read(file), folder / f"{name}.conllu", force=True)
            spacy(f"convert {name}.conllu . --n-sents 10 --merge-subtokens")
        parts = (
            "tagger," * (words["xpos"] != "_").any() + "morphologizer,trainable_lemmatizer,parser"
        )
        spacy(f"init config own.cfg --force -l {language} --optimize efficiency -p {parts}")
        data = "--paths.train train.spacy --paths.dev dev.spacy"
        spacy(f"train own.cfg --output . {data} --training.max_steps {STEPS}")
        (folder / "done").touch()
    return folder / "model-best"


def arc_table(documents):
    rows = [
        (place, token.text, 0 if token.head == token else places[token.head.i], token.dep_.lower())
        for document in documents
        for sentence in document.sents
        for places in [{each.i: place for place, each in enumerate(sentence, 1)}]
        for place, token in enumerate(sentence, 1)
    ]
    return pl.DataFrame(rows, ["id", "form", "head", "deprel"], orient="row")
