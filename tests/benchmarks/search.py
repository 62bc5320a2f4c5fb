"""Requests on a million words in a table, against the time that it takes to read them."""

import statistics
import time

import pytest

import arcbias
from tests.benchmarks.harness import Figure, at_most, measure
from tests.benchmarks.reader import repeated_treebank
from tests.support import real_data, sentence, write

SVO = "pattern { V [upos=VERB]; V -[nsubj]-> S; V -[obj]-> O }"
CLAUSE = {"tags": ["VERB", "X", "X"], "labels": ["root", "nsubj", "obj"]}
TIMED = {
    "node": ("pattern { X [upos=NOUN, Number=Plur] }", None),
    "edge": ("pattern { X -[1=nsubj]-> Y; Y [upos=PRON] }", None),
    "svo": (SVO, "S#V#O"),
    "without": ("pattern { V [upos=VERB] } without { V -[1=nsubj]-> S }", None),
    "bigram": ("pattern { A [upos=ADJ]; N [upos=NOUN]; A < N }", "A <-> N"),
}
OTHERS = {
    "dominance": ("pattern { V [upos=VERB]; P [upos=PRON]; V ->> P }", None),
    "three without": (
        "pattern { N [upos=NOUN] } without { N -[det]-> D } without { N -[amod]-> A }"
        " without { H -[compound]-> N }",
        None,
    ),
    "a regular expression": ("pattern { W [form=/.*(ing|ed)/] }", "W.upos"),
    "two unjoined nodes": ("pattern { A []; B [] }", None),
}


def seconds_of(function, *arguments, times=5):
    def once():
        start = time.process_time()
        function(*arguments)
        return time.process_time() - start

    return statistics.median(once() for _ in range(times))


def refused(words):
    with pytest.raises(arcbias.ArcbiasError, match="too many candidates"):
        arcbias.count(words, "pattern { A []; B []; C []; D []; E [] }")


def word_order(source, cache=None):
    return arcbias.count(source, SVO, "S#V#O", cache=cache)["count"].sum()


def run(scratch):
    file, source = repeated_treebank(scratch)
    words = arcbias.read(file)
    reading = seconds_of(arcbias.read, file, times=3)
    yield Figure(f"arcbias.read, {len(words):,} words of {source}", f"{reading:.2f} s")
    for name, request in TIMED.items():
        seconds = seconds_of(arcbias.count, words, *request)
        yield at_most(f"{name}: {seconds:.3f} s, against reading", seconds / reading, 0.1)
    for name, request in OTHERS.items():
        seconds = seconds_of(arcbias.count, words, *request, times=1 if "joined" in name else 3)
        yield Figure(name, f"{seconds:.3f} s")
    yield Figure("five unjoined nodes, refused", f"{seconds_of(refused, words, times=1):.1f} s")
    del words
    small = [write(scratch / "small.conllu", sentence([0, 1, 1], **CLAUSE))]
    large = write(scratch / "large.conllu", file.read_bytes() * 10)
    once, tenfold = (measure(word_order, each, warm_up=small) for each in (file, large))
    assert tenfold.result == 10 * once.result
    yield Figure("word order from the file", f"{once.seconds:.2f} s, {once.peak_mib:,.0f} MiB")
    yield at_most("time for ten times the words", tenfold.seconds / once.seconds, 12)
    yield at_most("memory for ten times the words", tenfold.peak_mib / once.peak_mib, 1.2)
    if real_data() and (release := real_data() / "unseen").exists():
        for state in ("cold", "cached"):
            found = measure(word_order, release, scratch / "cache", warm_up=small)
            yield Figure(f"word order in ud/unseen, {state}", f"{found.seconds:.2f} s")
