"""The treebanks of a job, read on the workers into cached arc tables."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import polars as pl

from arcbias._core.costs import Cost
from arcbias._core.errors import TreebankError
from arcbias.engine.job import Job
from arcbias.engine.sentences import Sentences, split_result
from arcbias.runtime.inputs import SourceFile
from arcbias.runtime.runner import Runner
from arcbias.runtime.tasks import Task, TaskResult
from arcbias.treebank.families import Lineage, lineage_of
from arcbias.treebank.layout import TreebankFiles
from arcbias.treebank.parsable import renumbered, unfit_sentences, without_unfit
from arcbias.treebank.reader import naming_columns, read_files, read_stored, warn_of_skipped

_SHORTEST_UNIQUE = 4
"""A shorter sentence, such as `Thank you .`, recurs by chance."""
_BYTES_PER_SECOND = 25e6
_MEMORY_PER_BYTE = 4
_GZIP_RATIO = 6

log = logging.getLogger(__name__)


def read(
    files: Sequence[SourceFile], encoding: str, skip_broken: bool, skip_unfit: bool
) -> TaskResult:
    paths = [file.path for file in files]
    loaded = (stored := read_stored(paths)) or read_files(paths, encoding, skip_broken)
    if skip_unfit:
        loaded = without_unfit(loaded) if stored else renumbered(without_unfit(loaded))
    arcs, broken = loaded
    for file in files:
        if SourceFile.of(file.path) != file:
            raise TreebankError(file.path, None, "changed while it was being read")
    tree = pl.struct("id", "form", "head", "deprel").hash().bitwise_xor()
    # Forms that mostly repeat, such as `_` or another placeholder, cannot tell sentences apart.
    repeats = 2 * pl.col("form").hash().n_unique() <= pl.len()
    wording = pl.when(repeats).then(tree).otherwise(pl.struct("id", "form").hash().bitwise_xor())
    trees = arcs.filter(pl.col("sentence_length") >= _SHORTEST_UNIQUE).group_by("sentence")
    hashes = trees.agg(tree=tree, wording=wording).drop("sentence").sort("tree")
    unfit = (
        f"{file}:{line}: {cause}" if file else f"sentence {number}: {cause}"
        for number, file, line, cause in unfit_sentences(arcs).rows()
    )
    split = split_result(arcs, skipped_sentences=len(broken), unfit=next(unfit, None))
    return split | {"broken": broken, "trees": hashes}


@dataclass
class Corpus:
    """A treebank with its splits, or with the reason why it could not be read."""

    treebank: TreebankFiles
    lineage: Lineage
    files: list[SourceFile] = field(default_factory=list)
    splits: dict[str, Sentences] = field(default_factory=dict)
    failure: str | None = None
    old: "Corpus | None" = None
    """Its earlier edition, in a study that has two."""

    @property
    def name(self) -> str:
        return self.treebank.name

    def arcs(self) -> pl.LazyFrame:
        return pl.concat(
            split.file.task.scan("arcs").select(*naming_columns(self.treebank, name), pl.all())
            for name, split in self.splits.items()
        )


def read_corpora(treebanks: Sequence[TreebankFiles], job: Job, runner: Runner) -> list[Corpus]:
    """Read every split. A treebank that fails does not stop the others."""
    corpora = [Corpus(each, lineage_of(each.name, job.families)) for each in treebanks]
    tasks = [_reading_tasks(corpus, job, runner) for corpus in corpora]
    runner.run("Reading", (task for splits in tasks for task in splits.values()))
    for corpus, splits in zip(corpora, tasks, strict=True):
        corpus.failure = corpus.failure or runner.failure(splits.values())
        if corpus.failure:
            continue
        corpus.splits = {name: Sentences.of(name, task) for name, task in splits.items()}
        skipped = sum(split.file.skipped_sentences for split in corpus.splits.values())
        warn_of_skipped(corpus.name, skipped)
    return corpora


def _reading_tasks(corpus: Corpus, job: Job, runner: Runner) -> dict[str, Task]:
    try:
        splits = {
            name: [SourceFile.of(path) for path in paths]
            for name, paths in corpus.treebank.splits().items()
        }
    except TreebankError as error:
        corpus.failure = str(error)
        log.error("%s", error)
        return {}
    corpus.files = [file for files in splits.values() for file in files]
    settings = {
        "encoding": job.encoding,
        "skip_broken": job.skip_broken,
        "skip_unfit": job.skip_broken and job.trains_parsers,
    }
    return {
        name: runner.cache.task(
            read,
            {"files": files, **settings},
            f"read {corpus.name} {name}",
            _reading_cost([file.path for file in files]),
        )
        for name, files in splits.items()
    }


def _reading_cost(files: Sequence[Path]) -> Cost:
    size = sum(file.stat().st_size * (_GZIP_RATIO if file.suffix == ".gz" else 1) for file in files)
    return Cost(0.05 + size / _BYTES_PER_SECOND, size * _MEMORY_PER_BYTE)
