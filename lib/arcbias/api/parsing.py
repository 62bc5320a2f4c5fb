"""Train a parser, and say what a model is."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby
from os import PathLike
from pathlib import Path
from typing import Any

import polars as pl

from arcbias._core.errors import ArcbiasError, counted
from arcbias._core.text import DEFAULT_ENCODING
from arcbias.encodings.registry import is_shipped
from arcbias.engine.training import trained
from arcbias.parsers.algorithm import (
    AlgorithmLike,
    algorithm_for_training,
)
from arcbias.pipeline.card import Card, Material
from arcbias.pipeline.loading import card_in
from arcbias.pipeline.model import Model
from arcbias.treebank.arcs import ARC_SCHEMA
from arcbias.treebank.checked import TreebankLike, arc_table_of, as_polars
from arcbias.treebank.layout import UNSPLIT, dev_files, split_named, training_files
from arcbias.treebank.origins import files_behind
from arcbias.treebank.parsable import read_fit, unfit_sentences
from arcbias.treebank.reader import Loaded

log = logging.getLogger(__name__)


def train(
    words: TreebankLike | Sequence[TreebankLike],
    algorithm: AlgorithmLike | None = None,
    *,
    dev: TreebankLike | None = None,
    seed: int = 0,
    encoding: str = DEFAULT_ENCODING,
    skip_broken: bool = False,
    **settings: Any,
) -> Model:
    """Train a parser on an arc table, a file, a treebank's folder, or a list of those.

    Of a folder it takes the training split. Of a table that has several splits it takes every row
    that is not dev or test, so sentences of your own that have no split are learnt from too.

    `algorithm` is a name such as `"swap-lazy"` or `"4-bit"`, a System, an Encoding, a Parser, or
    the path of their .py file or of a .toml file of keys. `settings` change its keys, as `beam=4`
    or `parser="maltparser"` does. By default the algorithm is `"accurate"`, or arc-eager if a
    setting such as `c` is not one of that algorithm's.

    With `dev`, the model's `dev_scores` say how well it parses those trees, and a perceptron keeps
    the epoch that parses them best. It takes the treebank's own dev split if you give no other.
    Those trees also calibrate the confidence. Without any, a second, smaller parser is trained for
    that.

    `encoding` and `skip_broken` are as for `read`. The same words, settings and seed give the same
    parses, here and in a study.
    """
    from arcbias.releases.store import unpacked

    chosen = algorithm_for_training(algorithm, settings)
    chosen.parser.check()
    given = list(words) if isinstance(words, list | tuple) else [words]
    if not given:
        raise ArcbiasError("the list of what to train on is empty")
    wants_dev = dev is None and (chosen.parser.uses_dev or chosen.parser.gives_confidence)
    read = partial(read_fit, encoding=encoding, skip_broken=skip_broken)
    sources, training, held_out, folders = [], [], [], []
    read_from: list[Path] = []
    # Files that come together are read together, so that two copies of one are refused.
    for is_path, items in groupby(given, lambda each: isinstance(each, str | PathLike)):
        if is_path:
            paths = [Path(str(each)).expanduser() for each in items]
            folders += (places := list(map(unpacked, paths)))
            files, dev_files = _files_to_train_on(places)
            sources += files_behind(*paths)
            read_from += [*files, *dev_files]
            training.append(read(files))
            held_out += [read(dev_files)] if wants_dev and dev_files else []
            continue
        for table in map(as_polars, items):
            splits = _splits_of(table)
            sources += files_behind(table)
            training.append(_parsable(_rows_for("train", table)))
            if wants_dev and splits.n_unique() > 1 and "dev" in splits:
                held_out.append(_parsable(table.filter(splits == "dev")))
    if isinstance(dev, str | PathLike) and not Path(dev).expanduser().is_dir():
        sources += files_behind(dev)
        held_out.append(read([Path(dev).expanduser()]))
    elif dev is not None:
        table = arc_table_of(dev) if isinstance(dev, str | PathLike) else as_polars(dev)
        sources += files_behind(table)
        held_out.append(_parsable(_rows_for("dev", table)))
    dev_words = _joined(held_out) if held_out else None
    model = trained(chosen, _joined(training), dev_words, seed, holds_out=True)
    if model.unbuilt_trees and (own := chosen.source.spelling) and not is_shipped(own):
        log.warning("%s", unbuilt_in_words(model))
    known = [*read_from, *sources], folders
    material = [each for part in training for each in Material.of("train", part, *known)]
    material += [each for part in held_out for each in Material.of("dev", part, *known)]
    return replace(model, sources=sources, material=material)


def describe(model: Model | str | PathLike[str]) -> Card:
    """What a model is: its treebank, split and licence, its parts, its settings and its dev scores.

    It opens none of the parts, so the model's code, PyTorch and its encoder need not be at hand.
    """
    return model.card if isinstance(model, Model) else card_in(Path(model).expanduser())


def unbuilt_in_words(model: Model) -> str:
    """Of a model whose system could not build some of the training trees."""
    keys, count = model.settings, counted(model.unbuilt_trees or 0, "training tree")
    is_lifted = keys["learner"] != "svm" or keys["pseudo_projective"] != "none"
    fate = "lifted their crossing arcs first" if is_lifted else "could learn only a part of them"
    return f"{keys['system']} cannot build {count}, so the training {fate}"


def _files_to_train_on(places: Sequence[Path]) -> tuple[list[Path], list[Path]]:
    """Each file itself and the training split of each folder; and their dev splits."""
    files = training_files(places)
    taken = {file.resolve() for file in files}
    return files, [file for file in dev_files(places) if file.resolve() not in taken]


def _parsable(table: pl.DataFrame) -> Loaded:
    """Its arc table, if every parser can learn from all its sentences."""
    words = arc_table_of(table)
    for sentence, *_, cause in unfit_sentences(words).iter_rows():
        raise ArcbiasError(f"sentence {sentence}: {cause}")
    return Loaded(words, pl.DataFrame())


def _splits_of(words: pl.DataFrame) -> pl.Series:
    """Each row's split, as a file of that name would have it."""
    if "split" not in words:
        return pl.repeat(UNSPLIT, len(words), eager=True)
    names = words["split"].cast(pl.String).fill_null(UNSPLIT)
    return names.replace({name: split_named(name) for name in names.unique()})


def _rows_for(split: str, words: pl.DataFrame) -> pl.DataFrame:
    """Those of one split of several. Rows that have none go with train, or else with dev."""
    if (splits := _splits_of(words)).n_unique() <= 1:
        return words
    wanted = [split] if split == "dev" and "train" in splits else [split, UNSPLIT]
    if not (is_wanted := splits.is_in(wanted)).any():
        raise ArcbiasError(f"the treebank has several splits, and none is {split}; choose one")
    return words.filter(is_wanted)


def _joined(parts: Sequence[Loaded]) -> pl.DataFrame:
    return pl.concat(each.arcs.select(ARC_SCHEMA.names()) for each in parts)
