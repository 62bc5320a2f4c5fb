"""`arcbias.sentences`, its checks of the table included, against reading the same treebank."""

import statistics
import time

import arcbias
from tests.benchmarks.harness import Figure, at_most, repeated
from tests.benchmarks.reader import repeated_treebank
from tests.support import CASES


def read_and_measure(file):
    start = time.process_time()
    words = arcbias.read(file)
    read = time.process_time()
    arcbias.sentences(words)
    return len(words), read - start, time.process_time() - read


def run(scratch):
    seconds = []
    for times in (1, 10):
        file, source = repeated_treebank(scratch, times)
        runs = repeated(read_and_measure, file, warm_up=[CASES / "01_clean.conllu"])
        words, reading, measuring = map(
            statistics.median, zip(*(each.result for each in runs), strict=True)
        )
        yield Figure(f"arcbias.read, {words:,} words of {source}", f"{reading:.2f} s")
        yield Figure("arcbias.sentences", f"{measuring:.2f} s")
        yield at_most("its time, against reading", measuring / reading, 1)
        seconds.append(measuring)
    yield at_most("its time at ten times the size", seconds[1] / seconds[0], 12)
