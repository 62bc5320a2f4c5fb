"""Train a model: each part that its settings call for, in turn."""

from dataclasses import replace

import numpy as np
import polars as pl

from arcbias._core.costs import Cost, in_turn
from arcbias._core.errors import ArcbiasError
from arcbias.learning import progress
from arcbias.parsers.dev import scores_of
from arcbias.parsers.encoder import VECTORS
from arcbias.parsers.limits import check_labels, check_sentences_tagged, check_tags, tags_in
from arcbias.parsers.margins import CONFIDENCE
from arcbias.parsers.parser import AFTER_PARSING, Parser, Size
from arcbias.parsers.roots import Roots, with_single_roots
from arcbias.pipeline.confidence import FEWEST_WORDS, Calibration
from arcbias.pipeline.model import Model
from arcbias.pipeline.part import Data, TrainedPart
from arcbias.pipeline.parts import PARTS, ParserPart, TaggerPart
from arcbias.systems.features import COLUMNS
from arcbias.treebank.arcs import sentence_numbers
from arcbias.treebank.surface import SENTENCE

_TRAINED_ON, _MOST_HELD_OUT = 3, 20_000
"""A stand-in learns from one stretch of sentences in so many, and then parses so many words."""
_STRETCHES = 30
_FOR_TEXT = ("feats", *AFTER_PARSING, "misc", "multiword_token", "comments")
_METRICS = {"upos": "upos", "xpos": "xpos", "feats": "ufeats", "lemma": "lemmas"}


def fit(
    parser: Parser,
    words: pl.DataFrame,
    dev: pl.DataFrame | None,
    seed: int,
    holds_out: bool = False,
) -> Model:
    """From tables that have been checked, and so hold sound trees.

    `dev` is scored, and calibrates the confidence. If there is none and it `holds_out`, some of the
    training trees do that, at the cost of one more parser.
    """
    if not isinstance(seed, int | np.integer) or seed < 0:
        raise ArcbiasError(f"seed should be a whole number from 0, not {seed!r}")
    _check(parser, words, dev)
    names = dict.fromkeys((*training_columns(parser), VECTORS))
    columns = pl.selectors.by_name(names, require_all=False)
    gold, parts = words.select(columns), []
    data = Data(gold, None if dev is None else dev.select(columns), int(seed), gold)
    for kind in _parts_of(parser):
        if kind.can_learn_from(gold):
            part, data = kind.fit(parser, data)
            parts.append(part)
    model = Model(
        name=parser.default_name,
        parts=parts,
        parser_version=str(parser.version),
        seed=int(seed) if is_seeded(parser) else None,
        roots=Roots.of(words),
        tags=tags_in(data.train, parser.needed_tags),
        unbuilt_trees=parser.unbuilt_trees(words),
    )
    if data.dev is not None and dev is not None:
        parsed = model.predict_checked(data.dev, None, asks_sureness=parser.gives_confidence)
        model = replace(model, dev_scores=scores_of(parsed, dev) | _accuracies(model, parsed, dev))
        if parser.gives_confidence and len(dev) >= FEWEST_WORDS:
            return replace(model, calibration=Calibration.of(parsed, dev))
    if holds_out and parser.gives_confidence:
        return replace(model, calibration=_calibrated_by_a_stand_in(model, data))
    return model


def _accuracies(model: Model, parsed: pl.DataFrame, gold: pl.DataFrame) -> dict[str, float]:
    written = [name for name in _METRICS if name in model.writes and (gold[name] != "_").any()]
    right = {_METRICS[name]: int((parsed[name] == gold[name]).sum()) for name in written}
    return {name: 100 * count / len(gold) for name, count in right.items()}


def _calibrated_by_a_stand_in(model: Model, data: Data) -> Calibration | None:
    """The model loses no training tree: a second parser learns from some, and parses the rest."""
    sentence = sentence_numbers(data.train).astype(np.int64)
    stretch = sentence * min(_STRETCHES, sentence[-1] + 1) // (sentence[-1] + 1)
    is_taught = stretch % _TRAINED_ON == 0
    held_out = data.train.filter(~is_taught)
    if len(held_out) < FEWEST_WORDS:
        return None
    held_out = held_out.filter(SENTENCE % -(-len(held_out) // _MOST_HELD_OUT) == 0)
    taught = data._replace(train=data.train.filter(is_taught), dev=None)
    with progress.renamed("calibrating the confidence"):
        part, _ = ParserPart.fit(model.parser, taught)
    shown = held_out.drop(part.writes).with_columns(pl.lit(None, pl.Float32).alias(CONFIDENCE))
    parsed = part.apply(shown)
    parsed = with_single_roots(parsed, model.roots) if model.roots.are_single else parsed
    return Calibration.of(parsed, held_out)


def is_seeded(parser: Parser) -> bool:
    """Whether any part of its model draws random numbers."""
    return parser.is_seeded or parser.tagging == "predicted"


def training_columns(parser: Parser) -> tuple[str, ...]:
    """All that the parts of its model read of the training data."""
    of_others = _FOR_TEXT if parser.tagging == "predicted" else ()
    return "id", "form", "upos", *parser.columns, *of_others, "head", "deprel"


def training_cost(parser: Parser, training: Size) -> Cost:
    return in_turn(kind.training_cost(parser, training) for kind in _parts_of(parser))


def parsing_cost(parser: Parser, training: Size, test: Size) -> Cost:
    return in_turn(kind.parsing_cost(parser, training, test) for kind in _parts_of(parser))


def _parts_of(parser: Parser) -> list[type[TrainedPart]]:
    return [kind for kind in PARTS if kind.is_needed(parser)]


def _check(parser: Parser, words: pl.DataFrame, dev: pl.DataFrame | None) -> None:
    is_tagging = parser.tagging == "predicted"
    known = [name for name in COLUMNS if not (is_tagging and name in AFTER_PARSING)]
    for name in (name for name in parser.columns if name not in known):
        raise ArcbiasError(
            f"the parser {parser.kind} reads the column {name!r}, and with tagging ="
            f' "{parser.tagging}" it can have only {", ".join(known)}'
        )
    check_labels(words)
    if TaggerPart.is_needed(parser) and (words["upos"] == "_").all():
        raise ArcbiasError('tagging = "predicted" learns from UPOS, and every word has _ there')
    parser.check_input(words)
    check_sentences_tagged(words, ["upos"] if is_tagging else parser.needed_tags)
    if dev is not None:
        parser.check_input(dev)
        check_tags(dev, {} if is_tagging else tags_in(words, parser.needed_tags))
