"""Train a model: each part that its settings call for, in turn."""

from dataclasses import replace

import numpy as np
import polars as pl

from arcbias._core.costs import Cost, in_turn
from arcbias._core.errors import ArcbiasError
from arcbias.parsers.dev import scores_of
from arcbias.parsers.encoder import VECTORS
from arcbias.parsers.limits import check_labels, check_sentences_tagged, check_tags, tags_in
from arcbias.parsers.parser import NOT_PREDICTED, Parser, Size
from arcbias.parsers.roots import Roots
from arcbias.pipeline.model import Model
from arcbias.pipeline.part import Data, TrainedPart
from arcbias.pipeline.parts import PARTS, TaggerPart
from arcbias.systems.features import COLUMNS


def fit(parser: Parser, words: pl.DataFrame, dev: pl.DataFrame | None, seed: int) -> Model:
    """From tables that have been checked, and so hold sound trees. `dev` is scored."""
    if not isinstance(seed, int | np.integer) or seed < 0:
        raise ArcbiasError(f"seed should be a whole number from 0, not {seed!r}")
    _check(parser, words, dev)
    names = dict.fromkeys((*training_columns(parser), VECTORS))
    columns = pl.selectors.by_name(names, require_all=False)
    data, parts = (
        Data(words.select(columns), None if dev is None else dev.select(columns), int(seed)),
        [],
    )
    for kind in _parts_of(parser):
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
    if data.dev is None:
        return model
    return replace(model, dev_scores=scores_of(model.predict_checked(data.dev, None), data.dev))


def is_seeded(parser: Parser) -> bool:
    """Whether any part of its model draws random numbers."""
    return parser.is_seeded or parser.tagging == "predicted"


def training_columns(parser: Parser) -> tuple[str, ...]:
    """All that the parts of its model read of the training data."""
    of_others = ("feats", "misc", "multiword_token") if parser.tagging == "predicted" else ()
    return "id", "form", "upos", *parser.columns, *of_others, "head", "deprel"


def training_cost(parser: Parser, training: Size) -> Cost:
    return in_turn(kind.training_cost(parser, training) for kind in _parts_of(parser))


def parsing_cost(parser: Parser, training: Size, test: Size) -> Cost:
    return in_turn(kind.parsing_cost(parser, training, test) for kind in _parts_of(parser))


def _parts_of(parser: Parser) -> list[type[TrainedPart]]:
    return [kind for kind in PARTS if kind.is_needed(parser)]


def _check(parser: Parser, words: pl.DataFrame, dev: pl.DataFrame | None) -> None:
    is_tagging = parser.tagging == "predicted"
    known = [name for name in COLUMNS if not (is_tagging and name in NOT_PREDICTED)]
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
