"""What a run records of its parsers and models, and how it gives a model again."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import polars as pl

from arcbias._core.cache.entries import is_whole
from arcbias._core.errors import ArcbiasError, unknown
from arcbias._core.storage import public_name
from arcbias.encodings.registry import SpellingLike, is_shipped
from arcbias.engine import parsing
from arcbias.engine.job import Job
from arcbias.engine.sentences import sample_of
from arcbias.engine.stored_run import StoredRun
from arcbias.engine.treebank import Record
from arcbias.parsers.algorithm import Algorithm
from arcbias.parsers.registry import ParserLike
from arcbias.pipeline.card import Material
from arcbias.pipeline.files import ModelFile
from arcbias.pipeline.loading import model_in, with_code
from arcbias.pipeline.model import Model
from arcbias.pipeline.training import fit
from arcbias.runtime.manifest import escaped
from arcbias.runtime.tasks import Cache, Task
from arcbias.treebank.names import one_name
from arcbias.treebank.reader import Loaded
from arcbias.treebank.surface import SENTENCE


def model_file(treebank: str, algorithm: str) -> str:
    """Where a run folder keeps a model."""
    return f"models/{escaped(treebank)}/{escaped(algorithm)}.model"


def parser_provenance(job: Job) -> dict[str, Any]:
    """The parsers of a job with their versions, and the digest of each user's system or parser."""
    algorithms = job.all_algorithms
    systems = filter(None, (each.source.spelling for each in algorithms))
    own = {"systems": {each.name: each.digest for each in systems if not is_shipped(each)}}
    trained = [each.parser for each in algorithms if each.is_trained]
    if users := {each.kind: each.version for each in trained if not each.is_shipped()}:
        own["parsers"] = users
    if not hasattr(job, "parser"):
        return own
    # A control stands beside the parser that is studied, and is not named with it.
    studied = [each for each in algorithms if each.source.spelling] or algorithms
    parsers = {each.source.kind: each for each in studied if job.trains_parsers}
    versions = (each.parser.version for each in parsers.values() if each.is_trained)
    names, numbers = "+".join(parsers), "+".join(versions)
    return {"parser": names or public_name(job.parser), "parser_version": numbers or None, **own}


def listed_models(records: Mapping[str, Record]) -> dict[str, Any]:
    """By treebank and algorithm, all that it takes to find a model in the cache or to train it."""
    listed: dict[str, Any] = {}
    for treebank, record in records.items():
        for name, (algorithm, split, most_trees, dev_split, task) in record.models.items():
            entry: dict[str, Any] = {
                "task": task.fingerprint,
                "split": split,
                "settings": algorithm.to_json() | {"parser": algorithm.parser.kind},
                "parser_version": algorithm.parser.version,
            }
            if most_trees:
                entry["max_train_trees"] = most_trees
            if dev_split:
                entry["dev_split"] = dev_split
            if spelling := algorithm.source.spelling:
                entry["system"] = spelling.fingerprint
            listed.setdefault(treebank, {})[name] = entry
    return listed


def unbuilt_trees(records: Mapping[str, Record]) -> dict[str, dict[str, int]]:
    """By treebank and algorithm, the training trees that a user's own system could not build."""
    counts: dict[str, dict[str, int]] = {}
    for treebank, record in records.items():
        for name, (algorithm, *_, task) in record.models.items():
            if (own := algorithm.source.spelling) and not is_shipped(own) and task.is_done():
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
    return ModelFile.of(task.file(parsing.MODEL).read_bytes()).renamed(name).to_bytes()


def model_of_run(
    run: StoredRun,
    treebank: str,
    algorithm: str,
    cache: Path,
    system: SpellingLike | None,
    parser: ParserLike | None,
) -> Model:
    """A listed model: from the run's folder or the cache, or else trained again."""
    if not (listed := run.manifest.get("models")):
        raise ArcbiasError(f"the run in {run.folder} lists no model of a training split")
    treebank = one_name(list(listed), treebank)
    if algorithm not in listed[treebank]:
        raise unknown("algorithm", algorithm, listed[treebank])
    entry = listed[treebank][algorithm]
    folder = Cache(cache).place(parsing.fit.__name__, Path(entry["task"]).name)
    file = run.own_file(model_file(treebank, algorithm))
    if file := file or (folder / parsing.MODEL if is_whole(folder) else None):
        model = model_in(ModelFile.of(file.read_bytes()), system, parser)
    else:
        words = run.scan("arcs").filter(treebank=treebank)
        model = _trained_again(entry, words, run.job["seed"], system, parser)
    sources = [file.absolute() for file in run.files]
    material = _material(run, treebank, entry)
    return replace(model, name=entry["settings"]["name"], sources=sources, material=material)


def _material(run: StoredRun, treebank: str, entry: Mapping[str, Any]) -> list[Material]:
    rows = run.table("treebanks").to_dicts() if "treebanks" in run.tables else []
    facts = next((row for row in rows if row["treebank"] == treebank), {})
    known = {name: pl.lit(facts.get(name), pl.String) for name in ("release", "licence")}
    words = (
        run.scan("arcs")
        .filter(treebank=treebank)
        .select("treebank", "split", "file", "id", **known)
    )
    train, dev = _splits_of(entry, words, run.job["seed"])
    material = Material.of("train", Loaded(train, pl.DataFrame()), [])
    return (
        material if dev is None else material + Material.of("dev", Loaded(dev, pl.DataFrame()), [])
    )


def _trained_again(
    entry: Mapping[str, Any],
    words: pl.LazyFrame,
    seed: int,
    system: SpellingLike | None,
    parser: ParserLike | None,
) -> Model:
    name, digest = entry.get("system", (None, None))
    keys = entry["settings"] | ({"system": name} if name else {})
    own = Algorithm.of(with_code(keys, system, parser)).parser.for_this_machine()
    is_edited = not own.is_shipped() and own.version != entry["parser_version"]
    if spelling := own.spelling:
        is_edited = not is_shipped(spelling) and spelling.digest != digest
    if is_edited:
        raise ArcbiasError(
            f"the cache no longer has the model, and the code of {own.default_name} is not the"
            " run's, so training it again could give another"
        )
    own.check()
    return fit(own, *_splits_of(entry, words, seed), seed)


def _splits_of(
    entry: Mapping[str, Any], words: pl.LazyFrame, seed: int
) -> tuple[pl.DataFrame, pl.DataFrame | None]:
    dev = words.filter(split=entry["dev_split"]).collect() if "dev_split" in entry else None
    train = words.filter(split=entry["split"]).collect()
    chosen = sample_of(int((train["id"] == 1).sum()), entry.get("max_train_trees"), seed)
    return train.filter(pl.lit(pl.Series(chosen)).gather(SENTENCE)), dev
