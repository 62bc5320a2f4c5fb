"""The moves by which one sentence is parsed: by an oracle, at random, or by a trained model."""

from numbers import Integral
from os import PathLike
from typing import Any

import polars as pl

from arcbias._core.errors import ArcbiasError, counted
from arcbias._core.seeds import generator_for
from arcbias.api.bias import check_number, with_settings
from arcbias.parsers.algorithm import Algorithm, AlgorithmLike
from arcbias.parsers.choices import names_model_file
from arcbias.pipeline.loading import load
from arcbias.pipeline.model import Model
from arcbias.systems.replay import listed_moves, random_moves, replay
from arcbias.systems.system import Variant
from arcbias.treebank.checked import TreebankLike, arc_table_of
from arcbias.treebank.parsable import check_lengths

LONGEST_DERIVED = 200
"""Each row of a derivation lists the whole configuration."""


def derive(
    algorithm: AlgorithmLike | Model,
    sentence: TreebankLike | int,
    *,
    seed: int = 0,
    **settings: Any,
) -> pl.DataFrame:
    """The moves by which a system's oracle builds the tree of one sentence, a row for each.

    Given a number of words in place of a sentence, it gives the moves of a random walk: those of
    the first of `random_trees` under the same `seed`. Given a model or its file in place of the
    algorithm, it gives that model's own moves, with the `margin` and the `cost` of `Model.trace`.

    A row has the `move`, and the `head`, `dependent` and `deprel` of its arc if it builds one.
    Before those come the ids in the configuration that it is made in, as a list for each of the
    system's `origins`: `s` is the stack from its top, and `b` the buffer from its front.
    """
    if isinstance(algorithm, str | PathLike) and names_model_file(str(algorithm)):
        algorithm, settings = load(algorithm, **settings), {}
    if isinstance(algorithm, Model):
        if settings or isinstance(sentence, int | Integral):
            raise ArcbiasError("a trained model takes a sentence, and no settings or random length")
        return _of_a_model(algorithm, _one(algorithm.words_in(sentence)))
    variant = _variant(with_settings(algorithm, settings))
    if isinstance(sentence, int | Integral):
        check_number("length", sentence, LONGEST_DERIVED)
        moves = random_moves(variant, int(sentence), generator_for(seed))
        return moves.with_columns(deprel=pl.lit(None, pl.String))
    words = _one(arc_table_of(sentence))
    labels = words.select(dependent="id", deprel="deprel")
    moves = replay(variant, words["head"].to_list())
    return moves.join(labels, "dependent", "left", maintain_order="left")


def _of_a_model(model: Model, words: pl.DataFrame) -> pl.DataFrame:
    trace = model.trace_words(words)
    assert model.parser.variant
    moves = listed_moves(model.parser.variant, len(words), trace["move"])
    return moves.hstack(trace["deprel", "margin", "cost"])


def _one(words: pl.DataFrame) -> pl.DataFrame:
    if (sentences := int((words["id"] == 1).sum())) > 1:
        raise ArcbiasError(
            f"derive takes one sentence, and not {counted(sentences, 'sentence')}; choose one with"
            " words.filter(sentence=0)"
        )
    check_lengths(words, LONGEST_DERIVED)
    return words


def _variant(algorithm: Algorithm) -> Variant:
    if algorithm.variant is None:
        raise ArcbiasError(f"{algorithm.name} has no transitions, so no derivation")
    return algorithm.variant
