"""Lemmas and XPOS, and what a model says of itself."""

import json
import random
from dataclasses import asdict
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import arcbias
from arcbias.pipeline.xpos import XposTagger
from tests.support import ud_file, write

INFLECTIONS = {
    "VERB": ("ge{}t", "{}en", "VPP"),
    "NOUN": ("{}ies", "{}y", "NNS"),
    "PROPN": ("{}s", "{}", "NE"),
}


def inflected(seed, size=80):
    """Each stem is new, and a name keeps its capital. One verb is irregular."""
    generator, rows = random.Random(seed), []
    for _ in range(size):
        for place, (upos, (form, lemma, xpos)) in enumerate(INFLECTIONS.items(), 1):
            stem = "".join(generator.choices("bdfklmaou", k=5))
            stem = stem.capitalize() if upos == "PROPN" else stem
            rows.append((place, form.format(stem), lemma.format(stem), upos, xpos, int(place > 1)))
        rows.append((4, "was", "be", "AUX", "VBD", 1))
        rows.append(
            (5, *[(".", ".", "PUNCT", "stop"), ("!", "!", "PUNCT", "bang")][len(rows) % 2], 1)
        )
    words = pl.DataFrame(rows, ["id", "form", "lemma", "upos", "xpos", "head"], orient="row")
    return words.with_columns(deprel=pl.when(head=0).then(pl.lit("root")).otherwise(pl.lit("dep")))


def trained(words, **keys):
    return arcbias.train(words, "fast", tagging="predicted", epochs=1, **keys)


def test_new_words_get_their_lemmas_and_xpos(tmp_path):
    trained(inflected(0)).save(tmp_path / "m")
    model, gold = arcbias.load(tmp_path / "m"), inflected(1)
    assert model.parse(gold["id", "form"])["lemma", "xpos"].equals(gold["lemma", "xpos"])
    assert model.parse_tokens([["Gebolkat", "mulies", "Kodas", "WAS"]])["lemma"][:2].to_list() == [
        "bolkaen",
        "muly",
    ]


def test_a_common_word_keeps_the_xpos_that_it_was_seen_with():
    forms, tags = ["cat", "cat", "dogs", "Café", "Cafe\u0301"], ["SG", "SG", "PL", "N", "N"]
    words = pl.DataFrame({"id": 1, "form": forms, "xpos": tags, "upos": "NOUN", "feats": "_"})
    words = words.with_columns(deprel=pl.lit("root"))
    tagger = XposTagger.trained(words, np.random.default_rng(0))
    of_forms = {
        key.split("\t")[0]: own for key, own in tagger.candidates.items() if key.count("\t") > 1
    }
    assert of_forms == {"cat": [0], "Café": [2]}
    assert tagger.column(words).to_list() == tags


@pytest.mark.parametrize("name", ["lemma", "xpos"])
def test_a_treebank_without_them_gives_a_model_that_writes_none(name):
    model = trained(inflected(0).drop(name))
    assert {*model.parse(gold := inflected(1))[name]} == {"_"}
    assert model.parse(gold, keep=True)[name].equals(gold[name])
    assert name not in model.writes


def test_lemmas_of_a_real_treebank(ud):
    train, dev = (ud_file(ud, "Hungarian-Szeged", each) for each in ("train", "dev"))
    assert trained(train, dev=dev).dev_scores["lemmas"] > 92


def test_a_model_says_what_it_is(cli):
    folder = Path("ud-treebanks-v2.9/UD_Made-Up")
    write(folder / "README.md", "License: CC BY-NC 4.0\n")
    for seed, split in enumerate(("train", "dev")):
        arcbias.write(inflected(seed, 30), folder / f"made_up-ud-{split}.conllu")
    cli("train", folder, "--algorithm", "fast", "--set", "tagging=predicted", "--model", "m")
    said = cli("describe", "m").out
    for line in (
        "learnt from  Made-Up 2.9, train split: 30 sentences, 150 words",
        "licence      CC BY-NC 4.0",
        "dev set      Made-Up 2.9, dev split",
        "LAS 100.00, UPOS 100.00, XPOS 100.00, Lemmas",
        "lemmatiser: form, upos, feats -> lemma",
        'oracle = "dynamic"',
    ):
        assert line in said
    card = arcbias.load("m").card
    assert (f"{card}\n", card) == (said, arcbias.describe("m"))
    assert json.loads(cli("describe", "m", "--json").out) == asdict(card)
    assert str(Path.cwd()).encode() not in Path("m").read_bytes()
    assert trained(arcbias.read(folder)).card.material == card.material


def test_the_licence_of_another_project_is_not_the_treebanks(cli):
    write(Path("README.md"), "License: MIT\n")
    arcbias.write(inflected(0, 5), "mine.conllu")
    (own,) = arcbias.train("mine.conllu", "arc-eager").card.material
    assert (own["licence"], own["treebank"], own["files"]) == (None, None, ["mine.conllu"])
