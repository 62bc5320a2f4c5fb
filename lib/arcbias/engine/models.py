"""What a run records of its parsers and models, and how it gives a model again."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import polars as pl

from arcbias._core.cache.entries import is_whole
from arcbias._core.errors import ArcbiasError
from arcbias.engine import parsing
from arcbias.engine.job import Job
from arcbias.engine.sentences import sample_of
from arcbias.engine.treebank import Record
from arcbias.parsers.algorithm import Algorithm
from arcbias.pipeline.loading import ModelFile, stored_system
from arcbias.pipeline.model import Model
from arcbias.runtime.manifest import escaped
from arcbias.runtime.tasks import Cache, Task
from arcbias.systems.registry import SystemLike, is_shipped
from arcbias.treebank.surface import SENTENCE


def model_file(treebank: str, algorithm: str) -> str:
    """Where a run folder keeps a model."""
    return f"models/{escaped(treebank)}/{escaped(algorithm)}.model"


def parser_provenance(job: Job) -> dict[str, Any]:
    """The parsers of a job with their versions, and the digest of each system that is a user's."""
    algorithms = job.all_algorithms
    systems = (each.variant.system for each in algorithms if each.variant)
    own = {"systems": {each.name: each.digest for each in systems if not is_shipped(each)}}
    if not hasattr(job, "parser"):
        return own
    # A control stands beside the parser that is studied, and is not named with it.
    studied = [each for each in algorithms if each.variant] or algorithms
    parsers = {each.parser.kind: each for each in studied if job.trains_parsers}
    versions = (each.parser.version for each in parsers.values() if not each.is_outside)
    names, numbers = "+".join(parsers), "+".join(versions)
    return {"parser": names or job.parser, "parser_version": numbers or None, **own}


def listed_models(records: Mapping[str, Record]) -> dict[str, Any]:
    """By treebank and algorithm, all that it takes to find a model in the cache or to train it."""
    listed: dict[str, Any] = {}
    for treebank, record in records.items():
        for name, (algorithm, split, most_trees, dev_split, task) in record.models.items():
            entry: dict[str, Any] = {
                "task": task.fingerprint,
                "split": split,
                "settings": algorithm.to_json(),
            }
            if most_trees:
                entry["max_train_trees"] = most_trees
            if dev_split:
                entry["dev_split"] = dev_split
            if variant := algorithm.variant:
                entry["system"] = variant.system.fingerprint
            listed.setdefault(treebank, {})[name] = entry
    return listed


def unbuilt_trees(records: Mapping[str, Record]) -> dict[str, dict[str, int]]:
    """By treebank and algorithm, the training trees that a user's own system could not build."""
    counts: dict[str, dict[str, int]] = {}
    for treebank, record in records.items():
        for name, (algorithm, *_, task) in record.models.items():
            if algorithm.variant and not is_shipped(algorithm.variant.system) and task.is_done():
                header = ModelFile.of(task.file(parsing.MODEL).read_bytes()).header
                if header["unbuilt_trees"]:
                    counts.setdefault(treebank, {})[name] = header["unbuilt_trees"]
    return counts


def kept_models(records: Mapping[str, Record]) -> dict[str, Callable[[], bytes]]:
    """The files for `keep_models`. A model that no round asked for has none."""
    return {
        model_file(treebank, name): partial(named_model, trained.task, name)
        for treebank, record in records.items()
        for name, trained in record.models.items()
        if trained.task.is_done()
    }


def named_model(task: Task, name: str) -> bytes:
    """The file of a `fit` task's model. The cache keeps it under no name of the user's."""
    return ModelFile.of(task.file(parsing.MODEL).read_bytes()).renamed(name)


def model_again(
    entry: Mapping[str, Any], words: pl.LazyFrame, seed: int, cache: Path, system: SystemLike | None
) -> Model:
    """A listed model: from the cache, or else trained again on the words of its treebank."""
    settings = dict(entry["settings"])
    folder = Cache(cache).place(parsing.fit.__name__, Path(entry["task"]).name)
    if is_whole(folder):
        model = ModelFile.of((folder / parsing.MODEL).read_bytes()).model(system)
        return replace(model, name=settings["name"])
    if "system" in settings:
        name, digest = entry["system"]
        settings["system"] = found = stored_system(name, system)
        if not is_shipped(found) and found.digest != digest:
            raise ArcbiasError(
                f"the cache no longer has the model, and the code of {name} is not the run's, so"
                " training it again could give another"
            )
    parser = Algorithm.of(settings).parser.for_this_machine()
    dev = words.filter(split=entry["dev_split"]).collect() if "dev_split" in entry else None
    train = words.filter(split=entry["split"]).collect()
    chosen = sample_of(train["sentence"].n_unique(), entry.get("max_train_trees"), seed)
    model = parser.fit(train.filter(pl.lit(pl.Series(chosen)).gather(SENTENCE)), dev=dev, seed=seed)
    return replace(model, name=settings["name"])
