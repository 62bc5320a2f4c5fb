"""The task that makes up a treebank, for a job that is to run on no real data."""

import random
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from arcbias.costs import Cost
from arcbias.errors import ArcbiasError
from arcbias.runtime.job import Artificial
from arcbias.runtime.runner import Runner
from arcbias.runtime.tasks import Output, generator_for, recipe
from arcbias.treebank.artificial import Language, sentences
from arcbias.treebank.layout import Treebank

ARTIFICIAL = "artificial"
_SENTENCES_PER_SECOND = 5000


@recipe("generate")
def generate(out: Output, seed: tuple[int, str], trees: dict[str, int]) -> None:
    generator = random.Random(generator_for(*seed).bytes(16))
    language = Language.drawn(generator)
    for split, count in trees.items():
        text = "".join(sentences(language, count, generator))
        (out.folder / f"{ARTIFICIAL}-{split}.conllu").write_bytes(text.encode())


def planned_treebanks(settings: Artificial) -> list[Treebank]:
    """They have names, and no files yet."""
    width = len(str(settings.treebanks))
    names = (f"Artificial_{number:0{width}}" for number in range(1, settings.treebanks + 1))
    return [Treebank(name, ARTIFICIAL, Path(), ()) for name in names]


def generated(
    planned: Sequence[Treebank], settings: Artificial, seed: int, runner: Runner
) -> list[Treebank]:
    trees = {"train": settings.train_trees, "test": settings.test_trees}
    cost = Cost(sum(trees.values()) / _SENTENCES_PER_SECOND)
    tasks = [
        runner.cache.task(
            generate, f"generate {treebank.name}", cost, seed=(seed, treebank.name), trees=trees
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
