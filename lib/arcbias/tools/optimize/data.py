"""The optimiser's training and test data, and what rules them out."""

from dataclasses import dataclass
from pathlib import Path

from arcbias._core.errors import ArcbiasError, counted
from arcbias.engine.overlap import seen_in_training
from arcbias.engine.source import treebanks_of
from arcbias.engine.treebank import Treebank
from arcbias.releases.store import TreebankSet
from arcbias.tools.optimize.job import OptimizeJob
from arcbias.tools.optimize.validation import FEWEST_SENTENCES
from arcbias.treebank.layout import TreebankFiles


@dataclass(frozen=True)
class _Named(TreebankFiles):
    """Its splits are the files that the user named, whatever they are called."""

    test: Path | None

    def splits(self) -> dict[str, list[Path]]:
        return {"train": list(self.files)} | ({"test": [self.test]} if self.test else {})


def named_source(job: OptimizeJob, cache: Path) -> TreebankSet:
    source = treebanks_of(job, cache)
    treebank, *others = source.treebanks
    if others:
        raise ArcbiasError(f"{job.treebanks} holds {1 + len(others)} treebanks; name one of them")
    is_file = treebank.files == (Path(job.treebanks or "").expanduser(),)
    files = treebank.files if is_file else treebank.training_files()
    test = Path(job.test).expanduser() if job.test else None
    named = _Named(treebank.name, treebank.release, treebank.folder, tuple(files), test)
    return source._replace(treebanks=[named])


def check_splits(treebank: Treebank) -> None:
    training, test = treebank.splits["train"], treebank.splits.get("test")
    for split in treebank.splits.values():
        if split.file.unfit:
            raise ArcbiasError(f"{treebank.name}: {split.file.unfit}")
    if training.count < FEWEST_SENTENCES:
        raise ArcbiasError(
            f"{treebank.name} is too small to split: it has"
            f" {counted(training.count, 'sentence')}, and the search needs {FEWEST_SENTENCES}"
        )
    if test and (reason := seen_in_training(training.file, test.file)):
        raise ArcbiasError(f"{reason}, so they cannot show what the search gained")
