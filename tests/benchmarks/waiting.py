"""What a user waits for on ten sentences, after an install, and for the applications' rules."""

from statistics import median

import polars as pl

import arcbias
from tests.benchmarks.desk import REQUEST, desk, english, first_words, small_model, timed
from tests.benchmarks.harness import Figure, at_most
from tests.support import real_data

POLARS = "python -c 'import polars'"
TIMES_POLARS = {
    "check gold.conllu": 3,
    "score gold.conllu parsed.conllu": 3,
    "show gold.conllu --sentence s0": 3,
    f"search gold.conllu '{REQUEST}'": 3,
    "parse fast.model text.txt": 6,
    "evaluate gold.conllu parsed.conllu --out out": 16,
    "diff gold.conllu parsed.conllu --out out": 14,
}
WITH_A_PAGE = ("evaluate", "diff")
RULES = ("negation gold.conllu --out out.conllu", "simplify gold.conllu --out out.txt")
TURNS = 5


def against(line, yardstick, folder, is_empty=False):
    """The medians of its seconds, and of its ratio to a yardstick that takes turns with it."""
    timed(line, folder)
    pairs = [
        (timed(line, folder, is_empty).seconds, timed(yardstick, folder).seconds)
        for _ in range(TURNS)
    ]
    return median(own for own, _ in pairs), median(own / other for own, other in pairs)


def run(scratch):
    if not real_data():
        yield Figure("needs real treebanks: set ARCBIAS_TEST_DATA", "")
        return
    words = english()
    ten = desk(scratch / "ten", words.filter(pl.col("sentence") < 10), small_model(scratch))
    for line, target in TIMES_POLARS.items():
        name = line.split()[0]
        seconds, ratio = against(f"arcbias {line}", POLARS, ten, name in WITH_A_PAGE)
        yield at_most(f"{name} in {seconds:.2f} s, against importing Polars", ratio, target)

    (large := scratch / "large").mkdir()
    part = first_words(words, 100_000)
    arcbias.write([part] * 5, large / "gold.conllu")
    for line in RULES:
        yardstick = "arcbias arcs gold.conllu --out out.parquet"
        seconds, ratio = against(f"arcbias {line}", yardstick, large)
        yield at_most(f"{line.split()[0]} of 500,000 words in {seconds:.1f} s, to arcs", ratio, 2)

    for what, line in {
        "the first train, of ten sentences": "train gold.conllu --model out.model",
        "the demo, from an empty cache": "run demo --out demo",
        "its report": "report demo",
        "its export": "export demo --out out",
    }.items():
        is_first = line.startswith(("train", "run"))
        yield Figure(what, f"{timed(f'arcbias {line}', ten, is_first).seconds:.1f} s")
