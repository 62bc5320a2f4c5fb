"""The treebanks of a job, read on the workers into cached arc tables."""

import json
import logging
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Self

import polars as pl

from arcbias.costs import Cost
from arcbias.errors import ArcbiasError, TreebankError
from arcbias.jit import Integers
from arcbias.parsing.interface import Parser, Size
from arcbias.releases.store import Source, open_source
from arcbias.runtime.clusters.checks import Needs
from arcbias.runtime.inputs import Columns, SourceFile, column_digest
from arcbias.runtime.job import Job
from arcbias.runtime.runner import Runner
from arcbias.runtime.tasks import Output, Task, recipe
from arcbias.studies.artificial import generated, planned_treebanks
from arcbias.treebank.arcs import IS_DELEXICALISED
from arcbias.treebank.fitness import unfit_sentences, without_unfit
from arcbias.treebank.layout import Treebank
from arcbias.treebank.lines import FIELDS
from arcbias.treebank.reader import naming_columns, read_files, warn_of_skipped

HASHED = (*FIELDS[:8], "sentence_length", "is_nonprojective")
_SHORTEST_UNIQUE = 4
"""A shorter sentence, such as `Thank you .`, recurs by chance."""
_BYTES_PER_SECOND = 25e6
_MEMORY_PER_BYTE = 4
_GZIP_RATIO = 6

log = logging.getLogger(__name__)


@recipe("read")
def read_split(
    out: Output, files: Sequence[SourceFile], encoding: str, skip_broken: bool, skip_unfit: bool
) -> None:
    loaded = read_files([file.path for file in files], encoding, skip_broken)
    arcs, broken = without_unfit(loaded) if skip_unfit else loaded
    for file in files:
        if SourceFile.of(file.path) != file:
            raise TreebankError(file.path, None, "changed while it was being read")
    out.write("broken", broken)
    word = pl.struct("id", "form", "head", "deprel").hash().alias("tree")
    trees = arcs.filter(pl.col("sentence_length") >= _SHORTEST_UNIQUE).group_by("sentence")
    out.write("trees", trees.agg(word.bitwise_xor()).select("tree").sort("tree"))
    unfit = (f"{file}:{line}: {cause}" for _, file, line, cause in unfit_sentences(arcs).rows())
    write_split(out, arcs, skipped_sentences=len(broken), unfit=next(unfit, None))


def write_split(out: Output, arcs: pl.DataFrame, **facts: object) -> None:
    """What `Split.of` opens."""
    out.write("arcs", arcs)
    summary = {
        "sentences": arcs["sentence"].n_unique(),
        "words": len(arcs),
        "size": Size.of(arcs),
        "delexicalised": arcs.select(IS_DELEXICALISED).item(),
        "longest": arcs["sentence_length"].max(),
        "digests": {name: column_digest(arcs[name]) for name in HASHED},
    }
    (out.folder / "summary.json").write_text(json.dumps(summary | facts))


@dataclass(frozen=True)
class Split:
    """A split that has been read."""

    task: Task
    sentences: int
    words: int
    size: Size
    delexicalised: bool
    longest: int
    digests: dict[str, str]
    skipped_sentences: int = 0
    unfit: str | None = None
    """The first sentence that no parser can take, and why."""

    @classmethod
    def of(cls, task: Task) -> Self:
        summary = json.loads((task.folder / "summary.json").read_text())
        return cls(task, **{**summary, "size": Size(*summary["size"])})

    @cached_property
    def trees(self) -> pl.Series:
        """A hash of each sentence with its tree, but for the shortest."""
        return self.task.scan("trees").collect().to_series()

    def lengths(self) -> Integers:
        firsts = self.task.scan("arcs").filter(id=1).select("sentence_length")
        return firsts.collect().to_series().to_numpy()

    def columns(self, *names: str) -> Columns:
        return Columns(
            self.task.folder / "arcs.parquet", {name: self.digests[name] for name in names}
        )


@dataclass
class Corpus:
    """A treebank with its splits, or with the reason why it could not be read."""

    treebank: Treebank
    files: list[SourceFile] = field(default_factory=list)
    splits: dict[str, Split] = field(default_factory=dict)
    failure: str | None = None

    @property
    def name(self) -> str:
        return self.treebank.name

    def arcs(self) -> pl.LazyFrame:
        return pl.concat(
            split.task.scan("arcs").select(*naming_columns(self.treebank, name), pl.all())
            for name, split in self.splits.items()
        )


def check_fit(treebank: str, *splits: Split) -> None:
    """Refuse splits that a parser cannot be trained or scored on."""
    for split in splits:
        if split.unfit:
            raise ArcbiasError(f"{treebank}: {split.unfit}")


def source_of(job: Job, cache: Path) -> Source:
    """The treebanks that a job names, downloaded and unpacked if need be."""
    if job.artificial:
        log.info("The treebanks of this job are artificial")
        return Source(planned_treebanks(job.artificial), {}).only(job.only)
    if not job.treebanks:
        raise ArcbiasError(
            "the job names no treebanks: pass --treebanks (with make, UD=) and a UD release such as"
            " 2.19, an archive, or a folder that holds your own train.conllu and test.conllu"
        )
    return open_source(job.treebanks, job.only, job.download, cache)


def needs_of(source: Source, parser: Parser | None = None) -> Needs:
    """What a worker must have in order to read these treebanks, and to run this parser."""
    files = tuple(file for treebank in source.treebanks for file in treebank.files[:1])
    return Needs(files, (parser.check,) if parser else ())


def read_corpora(
    treebanks: Sequence[Treebank], job: Job, runner: Runner, for_parser: bool
) -> list[Corpus]:
    """Read every split. A treebank that fails does not stop the others."""
    if job.artificial:
        treebanks = generated(treebanks, job.artificial, job.seed, runner)
    corpora = [Corpus(treebank) for treebank in treebanks]
    tasks = [_reading_tasks(corpus, job, runner, for_parser) for corpus in corpora]
    runner.run("Reading", (task for splits in tasks for task in splits.values()))
    for corpus, splits in zip(corpora, tasks, strict=True):
        corpus.failure = corpus.failure or runner.failure(splits.values())
        if corpus.failure:
            continue
        corpus.splits = {name: Split.of(task) for name, task in splits.items()}
        skipped = sum(split.skipped_sentences for split in corpus.splits.values())
        warn_of_skipped(corpus.name, skipped)
    return corpora


def _reading_tasks(corpus: Corpus, job: Job, runner: Runner, for_parser: bool) -> dict[str, Task]:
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
    return {
        name: runner.cache.task(
            read_split,
            f"read {corpus.name} {name}",
            _reading_cost([file.path for file in files]),
            files=files,
            encoding=job.encoding,
            skip_broken=job.skip_broken,
            skip_unfit=job.skip_broken and for_parser,
        )
        for name, files in splits.items()
    }


def _reading_cost(files: Sequence[Path]) -> Cost:
    size = sum(file.stat().st_size * (_GZIP_RATIO if file.suffix == ".gz" else 1) for file in files)
    return Cost(0.05 + size / _BYTES_PER_SECOND, size * _MEMORY_PER_BYTE)
