"""Which treebanks `learners` takes. The choice goes by families and sizes, and by no result."""

from arcbias.engine.corpus import Corpus
from arcbias.engine.overlap import seen_in_training
from arcbias.engine.treebank import Treebank
from arcbias.studies.learners.job import LearnersJob, Sample
from arcbias.studies.paper.original import original_split


def larger_relative(treebank: Treebank, job: LearnersJob, sample: Sample) -> str | None:
    """The treebank that stands for this one's cluster or family, if that is another."""
    if sample == "all":
        return None
    (own,) = (_kin(each, sample) for each in treebank.corpora if each.name == treebank.name)
    sizes = {
        each.name: words
        for each in treebank.corpora
        if _kin(each, sample) == own and (words := _training_words(each, job))
    }
    largest = max(sizes, key=sizes.__getitem__, default=treebank.name)
    return None if largest == treebank.name else largest


def _kin(corpus: Corpus, sample: Sample) -> str:
    return (sample == "family" and corpus.lineage.family) or corpus.lineage.cluster


def _training_words(corpus: Corpus, job: LearnersJob) -> int:
    """0 if it cannot take part."""
    train = next((corpus.splits[name] for name in job.train_splits if name in corpus.splits), None)
    if not (train and (test := corpus.splits.get("test"))) or original_split(corpus.name):
        return 0
    is_unfit = any(each.file.delexicalised or each.file.unfit for each in (train, test))
    if is_unfit or job.shortfall(train, test) or seen_in_training(train.file, test.file):
        return 0
    return train.words
