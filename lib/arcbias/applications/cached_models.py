"""The models of `--train`, which the cache keeps under the treebank's content."""

import logging
from collections.abc import Callable, Sequence
from pathlib import Path

import polars as pl

from arcbias._core.cache.home import cache_home, using
from arcbias._core.errors import ArcbiasError, counted
from arcbias._core.text import DEFAULT_ENCODING
from arcbias.engine.parsing import MODEL
from arcbias.engine.training import trained
from arcbias.parsers.algorithm import Algorithm
from arcbias.pipeline.loading import load
from arcbias.pipeline.model import Model
from arcbias.runtime.inputs import SourceFile
from arcbias.runtime.tasks import Cache, TaskResult
from arcbias.treebank.layout import training_files
from arcbias.treebank.parsable import read_fit

Preparation = Callable[[pl.DataFrame, Sequence[str]], pl.DataFrame]
"""Changes a treebank's words, given its columns of tags, into those that a model is to read."""

log = logging.getLogger(__name__)


def model_of(
    treebank: Path,
    skip_broken: bool,
    settings: Path,
    tags: Sequence[str],
    prepare: Preparation | None,
) -> Model:
    with using(cache_home()):
        task = Cache(cache_home()).done_here(
            train_for_rules,
            files=list(map(SourceFile.of, training_files([treebank]))),
            skip_broken=skip_broken,
            algorithm=Algorithm.of(settings),
            tags=tags,
            prepare=prepare,
        )
        return load(task.file(MODEL))


def train_for_rules(
    files: Sequence[SourceFile],
    skip_broken: bool,
    algorithm: Algorithm,
    tags: Sequence[str],
    prepare: Preparation | None,
) -> TaskResult:
    first = files[0].path
    log.info("Training a parser on %s, which the cache will keep", first)
    words, broken = read_fit([file.path for file in files], DEFAULT_ENCODING, skip_broken)
    if len(broken):
        log.warning("%s: skipped %s", first, counted(len(broken), "broken sentence"))
    for name in (name for name in tags if (words[name] == "_").all()):
        raise ArcbiasError(f"{first} has no {name.upper()}, which the input needs")
    model = trained(algorithm, prepare(words, tags) if prepare else words, None, seed=0)
    return {MODEL: model.to_bytes()}
