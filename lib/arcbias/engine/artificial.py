"""The task that makes up a treebank, for a job that is to run on no real data."""

import random
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from arcbias._core.costs import Cost
from arcbias._core.errors import ArcbiasError
from arcbias._core.seeds import generator_for
from arcbias.engine.job import Artificial
from arcbias.runtime.runner import Runner
from arcbias.treebank.artificial import Language, sentences
from arcbias.treebank.layout import TreebankFiles

ARTIFICIAL = "artificial"
_SENTENCES_PER_SECOND = 5000


def generate(seed: tuple[int, str], trees: dict[str, int]) -> dict[str, bytes]:
    generator = random.Random(generator_for(*seed).bytes(16))
    language = Language.drawn(generator)
    return {
        f"{ARTIFICIAL}-{split}.conllu": "".join(sentences(language, count, generator)).encode()
        for split, count in trees.items()
    }


def planned_treebanks(settings: Artificial) -> list[TreebankFiles]:
    """They have names, and no files yet."""
    width = len(str(settings.treebanks))
    names = (f"Artificial_{number:0{width}}" for number in range(1, settings.treebanks + 1))
    return [TreebankFiles(name, ARTIFICIAL, Path(), ()) for name in names]


def generated(
    planned: Sequence[TreebankFiles], settings: Artificial, seed: int, runner: Runner
) -> list[TreebankFiles]:
    trees = {"train": settings.train_trees, "test": settings.test_trees}
    cost = Cost(sum(trees.values()) / _SENTENCES_PER_SECOND)
    tasks = [
        runner.cache.task(
            generate,
            {"seed": (seed, treebank.name), "trees": trees},
            f"generate {treebank.name}",
            cost,
        )
        for treebank in planned
    ]
    runner.run("Generating", tasks)
    if failure := runner.failure(tasks):
        raise ArcbiasError(failure)
    return [
        replace(treebank, folder=task.folder, files=tuple(sorted(task.folder.glob("*.conllu"))))
        for treebank, task in zip(planned, tasks, strict=True)
    ]
