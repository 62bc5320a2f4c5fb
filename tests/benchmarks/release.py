"""A made-up release of today's size: through reading, distributions and the report."""

import random
import re

import numpy as np
import polars as pl
from dask.utils import format_time

import arcbias
from arcbias.treebank.artificial import Language, sentences
from tests.benchmarks.commands import watched
from tests.benchmarks.harness import Figure, memory_under
from tests.support import table, write

TREEBANKS, WORDS, LARGEST = 400, 35_000_000, 3_500_000
SHARES = {"train": 0.8, "dev": 0.1, "test": 0.1}
SMALLEST_WITH_TRAINING = 20_000
"""As in UD, a smaller treebank is all test split."""
CORES = (2, 16, 128)


def sizes():
    """A few large treebanks and many small ones."""
    rest = np.geomspace(1, 0.002, TREEBANKS - 1)
    return [LARGEST, *(rest / rest.sum() * (WORDS - LARGEST))]


def pool(seed):
    """Sentences whose lines are as long as UD's, and which have as many labels."""
    generator = random.Random(seed)

    def filled(line):
        number, form, _, tag, _, _, head, relation, _, _ = line[0].split("\t")
        form += str(generator.randrange(20))
        if relation != "root":
            relation += f":{generator.randrange(3)}"
        tags = (tag, f"{tag}1", "Case=Nom|Gender=Fem|Number=Sing")
        return "\t".join((number, form, form, *tags, head, relation, "_", "SpaceAfter=No"))

    trees = sentences(Language.drawn(generator), 5000, generator)
    return [re.sub(r"(?m)^\d.*", filled, tree) for tree in trees]


def make_release(folder):
    pools, generator = [pool(seed) for seed in range(10)], random.Random(0)
    for number, words in enumerate(sizes()):
        trees = pools[number % len(pools)]
        length = np.mean([tree.count("\n") - 2 for tree in trees])
        for split, share in (SHARES if words >= SMALLEST_WITH_TRAINING else {"test": 1}).items():
            text = "".join(generator.choices(trees, k=round(words * share / length)))
            write(folder / f"UD_Language{number}-Made_Up/xx-ud-{split}.conllu", text)
    return folder


def run(scratch):
    release, cache, out = make_release(scratch / "release"), scratch / "cache", scratch / "out"
    places = ["--treebanks", release, "--cache", cache, "--out", out]
    result = watched("run", "paper", *places, "--parser", "none", "--workers", 2)
    words = table("splits", out).group_by("treebank").agg(pl.sum("words"))["words"]
    yield Figure("treebanks, words, the largest", f"{len(words)}, {words.sum():,}, {words.max():,}")
    yield Figure("two workers, by the clock", f"{result.seconds:.0f} s")
    yield memory_under("peak memory of the client", result.client_mib, 1024)
    yield memory_under("peak memory of a worker", result.worker_mib, 4096)
    for parser in ("builtin", "maltparser"):
        keys = {"treebanks": release, "parser": parser, "out": out, "cache": cache}
        cluster = write(scratch / "slurm.toml", 'kind = "slurm"\nmemory = "1TiB"\n')
        for cores in CORES:
            guess = arcbias.preview("paper", cluster=cluster, workers=cores, **keys).estimate
            yield Figure(f"{parser}, estimate on {guess.cores} cores", format_time(guess.seconds))
        yield Figure(f"{parser}, estimate for a worker", f"{guess.memory / 2**30:.1f} GiB")
