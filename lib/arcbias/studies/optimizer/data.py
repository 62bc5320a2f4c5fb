"""The optimiser's training and test data, and what rules them out."""

from dataclasses import dataclass
from pathlib import Path

from arcbias.errors import ArcbiasError, counted
from arcbias.releases.store import Source
from arcbias.studies.corpus import Corpus, check_fit, source_of
from arcbias.studies.optimizer.job import OptimizeJob
from arcbias.studies.optimizer.validation import FEWEST_SENTENCES
from arcbias.studies.overlap import seen_in_training
from arcbias.treebank.layout import Treebank


@dataclass(frozen=True)
class _Named(Treebank):
    """Its splits are the files that the user named, whatever they are called."""

    test: Path | None

    def splits(self) -> dict[str, list[Path]]:
        return {"train": list(self.files)} | ({"test": [self.test]} if self.test else {})


def named_source(job: OptimizeJob, cache: Path) -> Source:
    source = source_of(job, cache)
    treebank, *others = source.treebanks
    if others:
        raise ArcbiasError(f"{job.treebanks} holds {1 + len(others)} treebanks; name one of them")
    is_file = treebank.files == (Path(job.treebanks or "").expanduser(),)
    files = treebank.files if is_file else treebank.training_files()
    test = Path(job.test).expanduser() if job.test else None
    named = _Named(treebank.name, treebank.release, treebank.folder, tuple(files), test)
    return source._replace(treebanks=[named])


def check_corpus(corpus: Corpus) -> None:
    if corpus.failure:
        raise ArcbiasError("the treebank could not be read")
    check_fit(corpus.name, *corpus.splits.values())
    training = corpus.splits["train"]
    if training.sentences < FEWEST_SENTENCES:
        raise ArcbiasError(
            f"{corpus.name} is too small to split: it has"
            f" {counted(training.sentences, 'sentence')}, and the search needs {FEWEST_SENTENCES}"
        )
    if "test" in corpus.splits and (reason := seen_in_training(training, corpus.splits["test"])):
        raise ArcbiasError(f"{reason}, so they cannot show what the search gained")
