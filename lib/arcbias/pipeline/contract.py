"""The contract test, which every parser has to pass: ours and users' alike."""

import random
from collections.abc import Callable
from typing import Any, cast

import polars as pl

from arcbias._core.errors import ArcbiasError, cause_of
from arcbias._core.user_code import blamed
from arcbias.parsers.algorithm import Algorithm, AlgorithmLike
from arcbias.pipeline.files import ModelFile
from arcbias.pipeline.given import ARCS
from arcbias.pipeline.loading import model_with
from arcbias.pipeline.model import Model
from arcbias.pipeline.training import fit
from arcbias.pipeline.trees import checked_parse
from arcbias.treebank.artificial import Language, sentences
from arcbias.treebank.checked import arc_table_of

_TREES = 120
_ODD = {
    "a sentence of one word": (["word"], ["NOUN"]),
    "a sentence of words that it has never seen": (
        ["Ünseen", "語", "a b"],
        ["NOUN", "VERB", "ADJ"],
    ),
    "a tag that it has never seen": (["noun1", "oh", "verb1"], ["NOUN", "INTJ", "VERB"]),
    "a sentence of nothing but punctuation": ([".", "."], ["PUNCT", "PUNCT"]),
    "a sentence of 150 words": (["noun1", "verb1", "."] * 50, ["NOUN", "VERB", "PUNCT"] * 50),
}


def check_parser(parser: AlgorithmLike, /, **settings: Any) -> None:
    """Test a parser, and raise ArcbiasError with the first fault that is found.

    `parser` is a Parser, its file or any algorithm, and `settings` change its keys. It is trained
    on a small artificial treebank. What it learns must be fit for storing, and be the same under
    the same seed. It must give a tree for every sentence, however odd, and the same tree whatever
    other sentences come with it. A model must need nothing but what `learn` gave. Lastly, it must
    find more heads than attaching each word to its neighbour does.
    """
    own = Algorithm.of(parser).changed(**settings).parser
    own.check()
    train, dev, test = (_treebank(name, 0) for name in ("train", "dev", "test"))

    def doing(what: str, work: Callable[[], Any]) -> Any:
        try:
            return work()
        except Exception as error:
            raise ArcbiasError(
                f"{own.kind} fails on {what}: {blamed(error) or cause_of(error)}"
            ) from error

    def trained(words: pl.DataFrame, dev: pl.DataFrame | None = None) -> Model:
        what = f"training with{'out' * (dev is None)} a dev set"
        return cast(Model, doing(what, lambda: fit(own, words, dev, 0)))

    def arcs(what: str, model: Model, words: pl.DataFrame = test) -> pl.DataFrame:
        parse = doing(what, lambda: model.predict_checked(words, False))
        return checked_parse(parse, words, ARCS, own.kind)

    def demand(is_met: bool, fault: str) -> None:
        if not is_met:
            raise ArcbiasError(f"{own.kind} {fault}")

    parse = arcs("parsing", model := trained(train))
    demand(
        arcs("parsing", model).equals(parse),
        "gives other trees when it parses the same words again. Parsing must draw no random"
        " numbers, and change nothing",
    )
    for what, (forms, tags) in _ODD.items():
        words = pl.DataFrame({"id": range(1, len(forms) + 1), "form": forms, "upos": tags})
        arcs(what, model, arc_table_of(words.with_columns(xpos="upos"), trees=False))
    order = test.with_row_index().sort("sentence", descending=True, maintain_order=True)
    is_first = test["sentence"] == 0
    demand(
        arcs("parsing", model, order).equals(parse[order["index"]])
        and arcs("one sentence alone", model, test.filter(is_first)).equals(parse.filter(is_first)),
        "gives a sentence another tree when other sentences come with it. Keep each sentence's"
        " words together, and in their order",
    )
    demand(
        arcs("parsing", trained(train)).equals(parse),
        "learns something else when it is trained again with the same seed. Take all random"
        " numbers from `generator`, and keep the order of groups and sets fixed",
    )
    trained(_treebank("train", 1), dev)
    fresh = own.from_keys(own.to_keys())
    demand(
        arcs("opening a saved model", model_with(ModelFile.of(model.to_bytes()), fresh)).equals(
            parse
        ),
        "parses otherwise once it has been saved, and another model has been trained. `open` must"
        " take all that was learnt from `stored`",
    )
    right = (parse["head"] == test["head"]).sum()
    neighbours = max((test["head"] == test["id"] + side).sum() for side in (-1, 1))
    demand(
        right > neighbours,
        f"has not learnt: it finds {right / len(test):.0%} of the heads, and attaching each word to"
        f" its neighbour finds {neighbours / len(test):.0%}. Heads count from 1, and 0 is the root",
    )


def _treebank(split: str, language: int) -> pl.DataFrame:
    text = sentences(Language.drawn(random.Random(language)), _TREES, random.Random(split))
    cells = [line.split("\t") for each in text for line in each.splitlines() if "\t" in line]
    rows = [(int(each[0]), each[1], each[3], int(each[6]), each[7]) for each in cells]
    words = pl.DataFrame(rows, ["id", "form", "upos", "head", "deprel"], orient="row")
    return arc_table_of(words.with_columns(lemma="form", xpos="upos"))
