"""Train a parser, and open a model."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import polars as pl

from arcbias._core.errors import ArcbiasError
from arcbias._core.text import DEFAULT_ENCODING
from arcbias.parsers.algorithm import Algorithm, AlgorithmLike, algorithms_for
from arcbias.parsers.loading import ModelFile
from arcbias.parsers.model import Model
from arcbias.parsers.registry import CONTROLS
from arcbias.studies.n_version.specialists import NVersionModel
from arcbias.systems.registry import SystemLike
from arcbias.treebank.checked import TreebankLike, arc_table_of
from arcbias.treebank.fitness import read_fit
from arcbias.treebank.layout import training_files

DEFAULT_ALGORITHM = "arc-eager"


def train(
    words: TreebankLike,
    algorithm: AlgorithmLike | None = None,
    *,
    dev: TreebankLike | None = None,
    seed: int = 0,
    **settings: Any,
) -> Model:
    """Train a parser on an arc table, a file, or a treebank's folder.

    Of a folder, or of a table that has several splits, only the training split is taken.
    `algorithm` is a name such as `"swap-lazy"`, a System, or the path of a .py or .toml file. By
    default it is arc-eager. `settings` change its keys, as `root="right"` or `parser="maltparser"`
    does. With `dev`, the model's `dev_scores` say how well it parses those trees.

    The same words, settings and seed give the same model, here and in a study.
    """
    chosen = algorithm_with(algorithm, settings)
    chosen.parser.check()
    held_out = None if dev is None else arc_table_of(_split_of(dev, "dev"))
    if isinstance(words, str | PathLike):
        files = files_to_train_on([Path(words).expanduser()])
        model = chosen.parser.fit_checked(
            read_fit(files, DEFAULT_ENCODING, False).arcs, held_out, seed
        )
    else:
        model = chosen.parser.fit(_split_of(words, "train"), dev=held_out, seed=seed)
    return replace(model, name=chosen.name)


def load(path: str | PathLike[str], *, system: SystemLike | None = None) -> Model:
    """Open a model's file.

    A model of your own transition system needs that system: give its file or the object as
    `system`, or install it. The model itself never makes arcbias run any code.
    """
    file = Path(path).expanduser()
    try:
        stored = ModelFile.of(file.read_bytes())
        model = NVersionModel.in_file(stored.model(system), stored)
        model.check()
    except ArcbiasError as error:
        raise ArcbiasError(f"{file}: {error}") from None
    return model


def algorithm_with(given: AlgorithmLike | None, settings: Mapping[str, Any]) -> Algorithm:
    """What `train` is asked for. A parser with no transitions takes the place of any system."""
    parser = settings.get("parser")
    algorithm = Algorithm.of(given or (str(parser) if parser in CONTROLS else DEFAULT_ALGORITHM))
    (algorithm,) = algorithms_for(str(parser), [algorithm])
    if algorithm.variant is None and "system" not in settings and parser not in (None, *CONTROLS):
        settings = {key: value for key, value in settings.items() if key != "parser"}
    return algorithm.changed(**settings)


def files_to_train_on(paths: Sequence[Path]) -> list[Path]:
    """Each file itself, and the training split of each folder or archive."""
    from arcbias.releases.store import unpacked

    return training_files(map(unpacked, paths))


def _split_of(source: TreebankLike, split: str) -> pl.DataFrame:
    words = source if isinstance(source, pl.DataFrame) else arc_table_of(source)
    if "split" in words and words["split"].n_unique() > 1:
        if split not in words["split"]:
            raise ArcbiasError(f"the treebank has several splits, and none is {split}; choose one")
        return words.filter(split=split)
    return words
