"""The job keys that all experiments have."""

from collections.abc import Sequence
from typing import Annotated

from arcbias._core.settings import one_of
from arcbias.engine.job import Count, ParsingJob
from arcbias.engine.keys import Algorithms, PresetName, by_default
from arcbias.treebank.bins import BINS

BinName = Annotated[str, one_of("bin", BINS)]


class ExperimentJob(ParsingJob):
    algorithms: Algorithms = by_default("arc-eager")
    """Those to train, as names, paths or tables of keys."""
    preset: PresetName = "ud"
    """How punctuation and labels are scored: `"ud"`, `"malteval"` or `"conll-x"`."""
    min_train_words: Count = 500
    """A treebank with fewer training words is left out."""

    @property
    def all_seeds(self) -> Sequence[int]:
        return range(self.seed, self.seed + self.seeds)
