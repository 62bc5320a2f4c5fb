"""One treebank, as a study's `per_treebank` gets it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from arcbias._core.costs import Cost
from arcbias._core.errors import ArcbiasError
from arcbias._core.seeds import generator_for
from arcbias._core.user_code import UserFile
from arcbias.engine import parsing
from arcbias.engine.corpus import Corpus
from arcbias.engine.finished import parser_and_material
from arcbias.engine.job import Job, ParsingJob
from arcbias.engine.overlap import Overlap, seen_in_training, was_trained_on
from arcbias.engine.rounds import LeftOut, Rounds
from arcbias.engine.sentences import Sentences, join_splits, sample_of
from arcbias.parsers.algorithm import Algorithm, AlgorithmLike
from arcbias.parsers.finished import FinishedModel
from arcbias.parsers.outside import OutsideParses
from arcbias.parsers.parser import Parser
from arcbias.pipeline.training import is_seeded, parsing_cost, training_columns, training_cost
from arcbias.runtime.folder import Content
from arcbias.runtime.inputs import SourceFile
from arcbias.runtime.tasks import Cache, Task, TaskResult
from arcbias.treebank.names import select_names

_USUAL_COST = Cost(1)
_ALIGNED_PER_SECOND, _BYTES_PER_ALIGNED = 250_000, 1500
_JOINED_PER_SECOND, _BYTES_PER_JOINED = 1_000_000, 600


class Trained(NamedTuple):
    """A model of the job's own training data, which the run can therefore give again."""

    algorithm: Algorithm
    split: str
    most_trees: int | None
    dev_split: str | None
    task: Task


@dataclass
class Record:
    """What a run notes of one treebank, under all its seeds."""

    role: str = "in the study"
    """What a dry run says of it."""
    trained_on: str | None = None
    failure: str | None = None
    left_out: str | None = None
    excluded: dict[str, str] = field(default_factory=dict)
    """The single analyses that leave it out, and why."""
    faults: dict[str, str] = field(default_factory=dict)
    """The single parts of the study that failed on it, and why. The rest went on."""
    models: dict[str, Trained] = field(default_factory=dict)
    files: dict[str, Content] = field(default_factory=dict)
    """More files for the run folder."""
    provenance: dict[str, Any] = field(default_factory=dict)
    """More keys for the manifest."""
    parses: dict[str, str] = field(default_factory=dict)
    """The SHA-256 of each parse that came from outside, by the name of its system."""

    @property
    def takes_part(self) -> bool:
        return self.failure is None and self.left_out is None


@dataclass(frozen=True, repr=False)
class Treebank:
    """A treebank that has been read. It makes the tasks that a study yields."""

    name: str
    """Its name, such as `Tamil-TTB`."""
    language: str
    """The part of its name before the hyphen."""
    splits: Mapping[str, Sentences]
    """Each of `train`, `dev` and `test` that it has."""
    seed: int
    """The job's seed, or each of its `seeds` in turn, for any task of yours that is random."""
    record: Record
    _job: Job
    _cache: Cache
    _overlap: Overlap
    corpora: Sequence[Corpus]
    """All the run's treebanks, each with its `name`, its `splits` and its `lineage`."""
    _others: Mapping[str, "Treebank"]
    old: "Treebank | None"
    """Under a `ComparingJob`, its earlier edition if it has one. One that is gone has no splits."""

    def __repr__(self) -> str:
        return f"Treebank({self.name}: {', '.join(self.splits)})"

    def other(self, name: str) -> "Treebank":
        """Another of the run's treebanks, such as one to train on. Equal tasks are done once."""
        other = self._others[select_names(list(self._others), [name])[0]]
        if other.record.failure and not other.splits:
            raise ArcbiasError(f"{other.name} could not be read")
        return other.under_seed(self.seed)

    def under_seed(self, seed: int) -> "Treebank":
        """The same treebank, with another seed for its samples and its trainings."""
        return replace(self, seed=seed)

    def note(
        self,
        *,
        role: str | None = None,
        left_out_of: Mapping[str, str] | None = None,
        failed: Mapping[str, str] | None = None,
        files: Mapping[str, Content] | None = None,
        manifest: Mapping[str, Any] | None = None,
    ) -> None:
        """Record something of the treebank that belongs in no table of the study's.

        `role` is what a dry run says will become of it. `left_out_of` and `failed` give a reason
        for each part of the study that goes without it, for the table `skipped`. `files` are bytes
        or paths to be put in the run folder, and `manifest` has more keys for that file.
        """
        record = self.record
        record.role = role or record.role
        record.excluded |= left_out_of or {}
        record.faults |= failed or {}
        record.files |= files or {}
        record.provenance |= manifest or {}

    def train_and_test(self) -> tuple[Sentences, Sentences]:
        """The split to train on, by the job's `train_splits`, and the test split.

        The first is cut down to the job's `max_train_trees`, by a sample that goes by the seed. The
        treebank is left out if it lacks either, if it is a copy of an earlier one, or if most of
        its test sentences are in the training data.
        """
        test, train = self._test(), self._train()
        self._refuse_overlap(train=train, test=test)
        return train, test

    def train(self) -> Sentences:
        """The split to train on, for a study that needs no test split."""
        self._refuse_overlap(train=(train := self._train()))
        return train

    def test(self) -> Sentences:
        """The test split, for a study that trains nothing."""
        self._refuse_overlap(test=(test := self._test()))
        return test

    def dev(self) -> Sentences | None:
        """The dev split, unless there is none, it is trained on, or it repeats the test split."""
        dev, test = self.splits.get("dev"), self.splits.get("test")
        is_test = dev and test and seen_in_training(dev.file, test.file)
        return None if is_test or self.record.trained_on == "dev" else dev

    def joined(self, *parts: Sentences) -> Rounds[Sentences]:
        """The `parts` end to end, or else all its splits: `whole = yield from treebank.joined()`.

        Their sentences are numbered anew, from 0. The parts may be of other treebanks.
        """
        parts = tuple(map(self._parsable, parts or self.splits.values()))
        words = sum(each.words for each in parts)
        cost = Cost(0.05 + words / _JOINED_PER_SECOND, words * _BYTES_PER_JOINED)
        yield (task := self.task(join_splits, cost=cost, splits=parts))
        return Sentences.of("+".join(each.split for each in parts), task)

    def task(
        self,
        function: Callable[..., TaskResult],
        /,
        *,
        label: str | None = None,
        cost: Cost = _USUAL_COST,
        **arguments: Any,
    ) -> Task:
        """A task that calls `function(**arguments)` on a worker, and caches the DataFrame it gives.

        Sentences arrive as arc tables. The function must depend on nothing but its arguments and
        its code. It may also give several DataFrames, in a dictionary. `cost` is for the estimates
        of a dry run and the order of the tasks, and can be left out.
        """
        label = label or f"{getattr(function, '__name__', '')} on {self.name}"
        return self._cache.task(function, arguments, label, cost)

    def fit(
        self,
        algorithm: AlgorithmLike,
        train: Sentences,
        *,
        dev: Sentences | None = None,
        seed: int | None = None,
        keep: bool = True,
    ) -> Task:
        """A task that trains a model, the same one that `arcbias.train` gives under that `seed`.

        By default the seed is the treebank's own, which changes with the job's key `seeds`.

        A learner that has epochs keeps the one that parses `dev` best, so do not test on `dev`.
        Without `keep`, the model is made as `predict` needs it, and takes no room in the cache.
        """
        algorithm = Algorithm.of(algorithm, getattr(self._job, "parser", None))
        parser, seed = algorithm.parser, self.seed if seed is None else seed
        parser.check_can_learn()
        words = self._parsable(train).select(*training_columns(parser))
        dev = dev if parser.uses_dev else None
        arguments = {
            "parser": parser,
            "words": words,
            "dev": dev and self._parsable(dev).select(*training_columns(parser)),
            "seed": seed if is_seeded(parser) else 0,
            "vectors": {"words": self._vectors(parser, train), "dev": self._vectors(parser, dev)},
        }
        label, cost = f"train {algorithm.name} on {self.name}", training_cost(parser, train.size)
        task = self._cache.task(parsing.fit, arguments, label, cost, keep)
        is_own = dev is None or dev is self.splits.get(dev.split)
        if (
            keep
            and seed == self.seed == self._job.seed
            and is_own
            and self._is_training_data(train)
        ):
            most = None if train.chosen is None else train.count
            self._note_model(
                Trained(algorithm, train.split, most, dev.split if dev else None, task)
            )
        return task

    def parse_of(self, algorithm: Algorithm, test: Sentences) -> Task:
        """A task for an algorithm that is not trained: a model's file, or another program's parses.

        It is that of `predict` or of `align`. A model is refused if it says that it has seen this
        split, or splits of the run that have most of its sentences.
        """
        if isinstance(own := algorithm.source, OutsideParses):
            return self.align(own.file_of(self.name), test, name=algorithm.name)
        if not isinstance(own, FinishedModel):
            raise ArcbiasError(f"{algorithm.name} has to be trained first, by fit")
        file = SourceFile.of(own.file)
        parser, material = parser_and_material(file, UserFile.at(own.code) if own.code else None)
        seen = [
            each
            for corpus in self.corpora
            for split, each in corpus.splits.items()
            if (corpus.name, split) in material
        ]
        if (self.name, test.split) in material or was_trained_on(test, *seen):
            raise ArcbiasError(
                f"the model {algorithm.name} has seen the sentences of the {test.split} split"
            )
        self.record.parses[algorithm.name] = file.sha256
        label = f"{algorithm.name} on {self.name}"
        model = self.task(parsing.copy_model, label=label, cost=Cost(0.1), parser=parser, file=file)
        return self.predict(model, test)

    def predict(
        self, model: Task, test: Sentences, *, single_root: bool | None = None, keep: bool = True
    ) -> Task:
        """A task that parses with the model of a `fit` task, as `Model.parse` does.

        Its table is an arc table with the columns `sentence`, `id`, `form`, `head` and `deprel`.
        """
        parser: Parser = model.arguments["parser"]
        words = self._parsable(test).select("id", "form", "upos", *parser.columns)
        label = f"parse {self.name} with {model.label.removeprefix('train ').rpartition(' on ')[0]}"
        cost = parsing_cost(parser, model.arguments.get("words", test).size, test.size)
        arguments = {
            "model": model,
            "words": words,
            "single_root": single_root,
            # A model from a file may read its encoder in an earlier way.
            "vectors": self._vectors(parser, test) if model.function is parsing.fit else None,
        }
        return self._cache.task(parsing.predict, arguments, label, cost, keep)

    def trial(
        self,
        algorithm: AlgorithmLike,
        train: Sentences,
        test: Sentences,
        *,
        preset: str = "ud",
        single_root: bool | None = None,
        label: str | None = None,
    ) -> Task:
        """A task that trains, parses and counts, and keeps only the counts. Use it for many runs.

        Its table is that of `tally`.
        """
        model = self.fit(algorithm, train, keep=False)
        parse = self.predict(model, test, single_root=single_root, keep=False)
        label = label or model.label.replace("train ", "try ", 1)
        return self.tally(parse, test, preset=preset, label=label)

    def tally(
        self, parse: Task, gold: Sentences, *, preset: str = "ud", label: str | None = None
    ) -> Task:
        """A task that counts what is right in the parse of a `predict` or an `align` task.

        Its table has a row for each `sentence`: its `words`, and how many of their `heads`,
        `labels` and `arcs` (both) are right.
        """
        return self.task(
            parsing.count_right,
            label=label or f"score {self.name}",
            cost=Cost(0),
            gold=gold.select("form", "head", "deprel"),
            parse=parse,
            preset=preset,
        )

    def align(
        self,
        file: str | PathLike[str],
        gold: Sentences,
        *,
        name: str | None = None,
        may_be_broken: bool = False,
    ) -> Task:
        """A task that reads another program's parse of a split, and aligns it with the gold words.

        `arcbias.Scores(task.table())` gives its scores. A file that is missing or broken, or has
        another text, makes the treebank fail. With a `name`, the manifest has the file's hash.
        """
        source = SourceFile.of(Path(file).expanduser())
        if name:
            self.record.parses[name] = source.sha256
        return self.task(
            parsing.align_file,
            label=f"align a parse of {self.name}",
            cost=Cost(0.05 + gold.words / _ALIGNED_PER_SECOND, gold.words * _BYTES_PER_ALIGNED),
            gold=gold,
            broken=gold.file.task.table("broken"),
            file=source,
            encoding=self._job.encoding,
            may_be_broken=may_be_broken,
        )

    def generator(self, sentences: Sentences, purpose: str) -> np.random.Generator:
        """A NumPy generator that is the same whenever the job's seed and these trees are.

        `purpose` is any word, such as `"folds"`. Another word gives other numbers.
        """
        return generator_for(self.seed, sentences.select("head").digests, purpose)

    def _vectors(self, parser: Parser, sentences: Sentences | None) -> Task | None:
        """An encoder reads a whole split once, for all systems, seeds and parts of that split."""
        if not (sentences and (encoder := parser.frozen_encoder)):
            return None
        whole = Sentences(sentences.split, sentences.file).select("id", "form")
        label, cost = f"encode {self.name} {whole.split}", encoder.cost(whole.words)
        return self.task(parsing.encode, label=label, cost=cost, encoder=encoder, words=whole)

    def _note_model(self, trained: Trained) -> None:
        """Two models under one name are told apart by a number, so that neither hides the other."""
        name, models = trained.algorithm.name, self.record.models
        if all(each.task.fingerprint != trained.task.fingerprint for each in models.values()):
            models[f"{name}-{len(models) + 1}" if name in models else name] = trained
        else:
            models.setdefault(name, trained)

    def _train(self) -> Sentences:
        job = self._job
        names = job.train_splits_of(self.name) if isinstance(job, ParsingJob) else ["train"]
        self.record.trained_on = next((name for name in names if name in self.splits), None)
        if self.record.trained_on is None:
            raise LeftOut(f"no {' or '.join(names)} split")
        return self._sampled(self.splits[self.record.trained_on])

    def _sampled(self, split: Sentences) -> Sentences:
        most = getattr(self._job, "max_train_trees", None)
        return split.where(sample_of(split.count, most, self.seed)) if most else split

    def _is_training_data(self, sentences: Sentences) -> bool:
        """Whether they are a whole split of this treebank, or the job's sample of one."""
        whole = self.splits.get(sentences.split)
        return (
            whole is not None
            and sentences.file is whole.file
            and sentences.fingerprint in (whole.fingerprint, self._sampled(whole).fingerprint)
        )

    def _test(self) -> Sentences:
        if "test" not in self.splits:
            raise LeftOut("no test split")
        return self.splits["test"]

    def _refuse_overlap(self, **splits: Sentences) -> None:
        files = {use: each.file for use, each in splits.items()}
        if reason := self._overlap.reason(self.name, files):
            raise LeftOut(reason)

    def _parsable(self, sentences: Sentences) -> Sentences:
        if not isinstance(sentences, Sentences):
            raise ArcbiasError(f"expected a treebank's Sentences, not a {type(sentences).__name__}")
        if sentences.file.unfit:
            raise ArcbiasError(f"{self.name}: {sentences.file.unfit}")
        return sentences
