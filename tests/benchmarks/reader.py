"""`arcbias.read`, with all its checks and derived columns, against the conllu package."""

import gzip
import math
import re

import conllu

import arcbias
from tests.benchmarks.harness import Figure, at_least, measure, memory_under, repeated
from tests.support import made_up_text, real_data, ud_file, write

WORDS = 1_000_000


def ours(file):
    return len(arcbias.read(file))


def streamed(file):
    """Each sentence is dropped once it has been counted, which is the package's quickest way."""
    with file.open(encoding="utf-8") as stream:
        return count_words(conllu.parse_incr(stream))


def loaded(file):
    """The same job as ours: the whole file, in memory."""
    return count_words(conllu.parse(file.read_text("utf-8")))


def count_words(sentences):
    return sum(isinstance(token["id"], int) for tokens in sentences for token in tokens)


def spread(runs):
    return f"{runs[2].seconds:.2f} s ({runs[0].seconds:.2f} to {runs[-1].seconds:.2f})"


def repeated_treebank(scratch, times=None):
    """A file that has it so many times, or for a million words; and the treebank's name."""
    if real_data():
        source = "English-EWT"
        text = gzip.decompress(ud_file(real_data(), source, "train").read_bytes())
    else:
        source = "made-up text"
        features = r"\tNN\tCase=Nom|Gender=Fem|Number=Sing\t\1"
        text = re.sub(r"\t_\t_\t(\d)", features, made_up_text(0, 10_000)).encode()
    file = write(scratch / "repeated.conllu", text)
    return write(file, text * (times or math.ceil(WORDS / ours(file)))), source


def run(scratch):
    file, source = repeated_treebank(scratch)
    # A file of a few sentences would leave an import that longer ones need in the time.
    small = [write(scratch / "small.conllu", made_up_text(0, 500))]
    own, peer = (repeated(way, file, warm_up=small) for way in (ours, streamed))
    fast, streaming, slow = own[2], peer[2], measure(loaded, file, warm_up=small)
    assert fast.result == slow.result == streaming.result
    yield Figure(f"arcbias.read, {fast.result:,} words of {source}", spread(own))
    yield Figure("conllu.parse", f"{slow.seconds:.2f} s")
    yield Figure("conllu.parse_incr, keeping nothing", spread(peer))
    yield at_least("speed, against parse", slow.seconds / fast.seconds, 10)
    yield at_least("median speed, against parse_incr", streaming.seconds / fast.seconds, 10)
    yield memory_under("peak memory of the process", fast.peak_mib, 1024)
