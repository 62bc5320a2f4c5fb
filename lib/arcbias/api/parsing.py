"""Train a parser, and open a model."""

import logging
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import cache
from itertools import groupby
from os import PathLike
from pathlib import Path
from typing import Any

import polars as pl

from arcbias._core.cache.home import cache_home, using
from arcbias._core.errors import ArcbiasError, counted
from arcbias._core.progress import show_progress
from arcbias._core.text import DEFAULT_ENCODING
from arcbias.engine import parsing
from arcbias.learning import progress
from arcbias.parsers.algorithm import Algorithm, AlgorithmLike, algorithms_for
from arcbias.parsers.encoder import Encoder
from arcbias.parsers.parser import fit_for_training
from arcbias.parsers.registry import ACCURATE, CONTROLS, TUNED
from arcbias.parsers.transition import ALLOW_ROOT
from arcbias.pipeline.loading import ModelFile
from arcbias.pipeline.model import Model
from arcbias.pipeline.specialists import NVersionModel
from arcbias.runtime.tasks import Cache
from arcbias.systems.registry import SystemLike, is_shipped
from arcbias.treebank.arcs import ARC_SCHEMA
from arcbias.treebank.checked import TreebankLike, arc_table_of, as_polars
from arcbias.treebank.layout import UNSPLIT, dev_files, split_named, training_files
from arcbias.treebank.origins import files_behind
from arcbias.treebank.parsable import read_fit

_WITH_OTHER_SETTINGS = "arc-eager"
"""Where training starts from if no algorithm is named, and `accurate` lacks a setting."""

log = logging.getLogger(__name__)


def train(
    words: TreebankLike | Sequence[TreebankLike],
    algorithm: AlgorithmLike | None = None,
    *,
    dev: TreebankLike | None = None,
    seed: int = 0,
    **settings: Any,
) -> Model:
    """Train a parser on an arc table, a file, a treebank's folder, or a list of those.

    Of a folder it takes the training split. Of a table that has several splits it takes every row
    that is not dev or test, so sentences of your own that have no split are learnt from too.

    `algorithm` is a name such as `"swap-lazy"`, a System, or the path of a .py or .toml file.
    `settings` change its keys, as `beam=4` or `parser="maltparser"` does. By default the algorithm
    is `"accurate"`, or arc-eager if a setting such as `c` is not one of that algorithm's.

    With `dev`, the model's `dev_scores` say how well it parses those trees, and a perceptron keeps
    the epoch that parses them best. It takes the treebank's own dev split if you give no other.

    The same words, settings and seed give the same model, here and in a study.
    """
    chosen = algorithm_with(algorithm, settings)
    given = list(words) if isinstance(words, list | tuple) else [words]
    if not given:
        raise ArcbiasError("the list of what to train on is empty")
    wants_dev = dev is None and chosen.parser.uses_dev
    sources, training, held_out = [], [], []
    # Files that come together are read together, so that two copies of one are refused.
    for is_path, items in groupby(given, lambda each: isinstance(each, str | PathLike)):
        if is_path:
            paths = [Path(str(each)).expanduser() for each in items]
            files, dev_files = files_to_train_on(paths)
            sources += files_behind(*paths)
            training.append(read_fit(files, DEFAULT_ENCODING, False).arcs)
            if wants_dev and dev_files:
                held_out.append(read_fit(dev_files, DEFAULT_ENCODING, False).arcs)
            continue
        for table in map(as_polars, items):
            splits = _splits_of(table)
            sources += files_behind(table)
            training.append(fit_for_training(_rows_for("train", table)))
            if wants_dev and splits.n_unique() > 1 and "dev" in splits:
                held_out.append(arc_table_of(table.filter(splits == "dev")))
    if dev is not None:
        table = arc_table_of(dev) if isinstance(dev, str | PathLike) else as_polars(dev)
        sources += files_behind(table)
        held_out.append(arc_table_of(_rows_for("dev", table)))
    model = trained(chosen, _joined(training), _joined(held_out) if held_out else None, seed)
    if model.unbuilt_trees and chosen.variant and not is_shipped(chosen.variant.system):
        log.warning("%s", unbuilt_in_words(model))
    return replace(model, sources=sources)


def unbuilt_in_words(model: Model) -> str:
    """Of a model whose system could not build some of the training trees."""
    keys, count = model.settings, counted(model.unbuilt_trees or 0, "training tree")
    is_lifted = keys["learner"] != "svm" or keys["pseudo_projective"] != "none"
    fate = "lifted their crossing arcs first" if is_lifted else "could learn only a part of them"
    return f"{keys['system']} cannot build {count}, so the training {fate}"


def trained(
    algorithm: Algorithm, words: pl.DataFrame, dev: pl.DataFrame | None, seed: int
) -> Model:
    """From tables that have been checked. Any progress that the learner reports is shown."""
    parser = algorithm.parser
    with ExitStack() as stack:
        bar = cache(lambda: stack.enter_context(show_progress("Training")))
        stack.enter_context(progress.watched(lambda share, text: bar()(share, text)))
        if encoder := parser.frozen_encoder:
            stack.enter_context(using(cache_home()))
            for table in (words,) if dev is None else (words, dev):
                parser.check_input(table)
            words = _with_cached_vectors(words, encoder)
            dev = None if dev is None else _with_cached_vectors(dev, encoder)
        return replace(parser.fit_checked(words, dev, seed), name=algorithm.name)


def load(path: str | PathLike[str], *, system: SystemLike | None = None, **settings: Any) -> Model:
    """Open a model's file.

    A model of your own transition system needs that system: give its file or the object as
    `system`, or install it. The model itself never makes arcbias run any code.

    A neural model takes other `settings` for its `device` and `threads`, and for `encoder` if that
    is a folder which has moved.
    """
    file = Path(path).expanduser()
    try:
        stored = ModelFile.of(file.read_bytes())
        model = NVersionModel.in_file(stored.model(system, **settings), stored)
        model = replace(model, sources=files_behind(file))
        model.check()
    except ArcbiasError as error:
        raise ArcbiasError(f"{file}: {error}") from None
    return model


def algorithm_with(given: AlgorithmLike | None, settings: Mapping[str, Any]) -> Algorithm:
    """What `train` is asked for. A parser with no transitions takes the place of any system."""
    parser = settings.get("parser")
    algorithm = Algorithm.of(given or (str(parser) if parser in CONTROLS else _default(settings)))
    (algorithm,) = algorithms_for(str(parser), [algorithm])
    if algorithm.variant is None and "system" not in settings and parser not in (None, *CONTROLS):
        settings = {key: value for key, value in settings.items() if key != "parser"}
    chosen = algorithm.changed(**settings)
    chosen.parser.check_can_learn()
    chosen.parser.check()
    return chosen


def files_to_train_on(paths: Sequence[Path]) -> tuple[list[Path], list[Path]]:
    """Each file itself and the training split of each folder or archive; and their dev splits."""
    from arcbias.releases.store import unpacked

    places = list(map(unpacked, paths))
    files = training_files(places)
    taken = {file.resolve() for file in files}
    return files, [file for file in dev_files(places) if file.resolve() not in taken]


def _with_cached_vectors(words: pl.DataFrame, encoder: Encoder) -> pl.DataFrame:
    arguments = {"encoder": encoder, "words": words.select("id", "form")}
    task = Cache(cache_home()).task(parsing.encode, arguments, "encode", encoder.cost(len(words)))
    task.ask_for()
    if not task.is_done():
        task.execute()
    return words.hstack(task.table())


def _default(settings: Mapping[str, Any]) -> str:
    """The algorithm that `settings` change, if the user has named none."""
    if settings.get("system") in CONTROLS:
        return _WITH_OTHER_SETTINGS
    name = next(
        (name for name in TUNED if TUNED[name]["learner"] == settings.get("learner")), ACCURATE
    )
    system = {key: value for key, value in settings.items() if key == "system"}
    keys = Algorithm.of(name).changed(**system).to_keys() | {ALLOW_ROOT: False}
    # With its root on the right, there are no covered roots to attach.
    fixed = ("parser", "learner", "covered_roots")
    is_other = any(settings[key] != keys.get(key) for key in fixed if key in settings)
    return _WITH_OTHER_SETTINGS if is_other or settings.keys() - keys.keys() else name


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


def _joined(tables: Sequence[pl.DataFrame]) -> pl.DataFrame:
    return pl.concat(table.select(ARC_SCHEMA.names()) for table in tables)
