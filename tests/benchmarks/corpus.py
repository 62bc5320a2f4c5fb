"""Annotate 100 million words on one worker and on two, search them, and stream the commands."""

import json
import os
import shutil
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from functools import cache
from itertools import cycle, islice
from multiprocessing import get_context
from unittest import mock

import numpy as np
import polars as pl

import arcbias
from tests.benchmarks.commands import watched
from tests.benchmarks.harness import Figure, at_least, at_most, memory_under
from tests.benchmarks.pipeline import ONE_THREAD
from tests.support import manifest, real_data, ud_file, write

WORDS = int(os.environ.get("ARCBIAS_BENCH_WORDS", 100_000_000))
SENTENCES_IN_A_DOCUMENT, TINY_FILES, LONG_DOCUMENT = 20, 100_000, 100_000_000
MOST_MIB, CORES = 1536, 64
TURN, TURNS = 3, 6
REQUEST = "pattern { V -[aux:pass]-> A }"


def texts(words):
    """Documents of sentences that are drawn at random from English that the model has not seen."""
    treebanks = ("English-LinES", "English-ParTUT")
    firsts = pl.concat(arcbias.read(real_data() / "2.1" / f"UD_{each}") for each in treebanks)
    firsts = firsts.filter(id=1)
    sentences = firsts["comments"].str.extract(r"(?m)^# text = (.*)$").to_list()
    sizes, generator = firsts["sentence_length"].to_numpy(), np.random.default_rng(0)
    while words > 0:
        chosen = generator.integers(len(sizes), size=SENTENCES_IN_A_DOCUMENT)
        words -= sizes[chosen].sum()
        yield " ".join(sentences[each] for each in chosen)


def write_records(file, words):
    with file.open("w") as lines:
        for number, text in enumerate(texts(words)):
            print(
                json.dumps({"id": f"{number:08}", "year": 1900 + number % 100, "text": text}),
                file=lines,
            )
    return file


@cache
def pipe_of(model, file):
    with file.open() as lines:
        records = [json.loads(each)["text"] for each in lines]
    next(tables := arcbias.load(model).pipe(cycle(records), confidence=True))
    return tables


def piped(model, file):
    """The words of one of its batches, and their seconds. The next one's first table ends that."""
    words, seconds = 0, 0
    while seconds < 0.1:
        start = time.monotonic()
        words += len(next(pipe_of(model, file)))
        seconds = time.monotonic() - start
    return words, seconds


def annotated(model, source, out, workers, between=None):
    took = watched("annotate", model, source, "--out", out, "--workers", workers, between=between)
    return took, arcbias.open_run(out).table("splits")["words"].item()


def beside_pipe(model, source, sample, out, workers):
    """A machine's speed drifts in so long a run, so Model.pipe takes turns with it."""
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        turns = []

        def turn():
            turns.append(process.submit(piped, model, sample).result())

        turn()
        took, words = annotated(model, source, out, workers, turn)
        turn()
    piped_words, seconds = np.sum(turns[1:], 0)
    return took, words, piped_words / seconds


def ceiling(model, sample):
    """How much more two processes parse than one, if they share nothing but the machine."""
    with ExitStack() as stack:
        both = [stack.enter_context(ProcessPoolExecutor(1, get_context("spawn"))) for _ in range(2)]

        def pace(processes):
            turns = [each.submit(piped_for, TURN, model, sample) for each in processes]
            return sum(each.result() for each in turns)

        pace(both)
        alone, together = np.mean([(pace(both[:1]), pace(both)) for _ in range(TURNS)], 0)
    return together / alone


def piped_for(seconds, model, file):
    """Its words a second."""
    totals = np.zeros(2)
    while totals[1] < seconds:
        totals += piped(model, file)
    return totals[0] / totals[1]


def scaling(model, scratch):
    whole, tenth = (write_records(scratch / f"{each}.jsonl", WORDS // each) for each in (1, 10))
    runs, paces = {}, {}
    for workers in (1, 2):
        runs[workers], words, of_pipe = beside_pipe(
            model, whole, tenth, scratch / f"on {workers}", workers
        )
        took = runs[workers].seconds
        paces[workers] = words / took / of_pipe
        yield Figure(
            f"{words:,} words, --workers {workers}", f"{took:,.0f} s, {words / took:,.0f} words/s"
        )
        yield Figure("  Model.pipe, in turns with it", f"{of_pipe:,.0f} words/s")
    yield Figure(
        "two workers against one, by the clock", f"{runs[1].seconds / runs[2].seconds:.2f}x"
    )
    yield at_least("the same, by the pace of Model.pipe", paces[2] / paces[1], 1.8)
    yield Figure("two separate Model.pipe against one", f"{ceiling(model, tenth):.2f}x")
    yield Figure(
        "one worker against Model.pipe", f"{paces[1]:.1%}", "at least 90%", paces[1] >= 0.9
    )
    peak = max(each for run in runs.values() for each in run[1:])
    yield memory_under("the largest process", peak, MOST_MIB)
    parts = [manifest(scratch / f"on {each}")["parts"] for each in runs]
    yield Figure(
        "the files of arcs",
        "the same" if parts[0] == parts[1] else "differ",
        "the same",
        parts[0] == parts[1],
    )
    shutil.rmtree(scratch / "on 1")

    size = sum(each.stat().st_size for each in (scratch / "on 2").rglob("*.parquet"))
    yield Figure("on the disk", f"{size / words:.0f} bytes a word")
    again = annotated(model, whole, scratch / "on 2", 2)[0].seconds
    yield Figure("again, with nothing new: all that one process does", f"{again:.0f} s")
    billion = 1e9 / words * (again + (runs[2].seconds - again) * 2 / CORES)
    yield Figure(f"from those, a billion words on {CORES} cores", f"{billion / 60:.0f} minutes")

    annotated(model, tenth, scratch / "tenth", 2)
    small, large = (
        watched("search", scratch / each, REQUEST, "--by", "year", "--count")
        for each in ("tenth", "on 2")
    )
    yield Figure(
        "search by year, on a tenth", f"{small.seconds:.1f} s, {small.client_mib:,.0f} MiB"
    )
    yield Figure("on all", f"{large.seconds:.1f} s, {large.client_mib:,.0f} MiB")
    yield at_most("its memory at ten times the size", large.client_mib / small.client_mib, 1.25)


def streaming(model, scratch):
    peaks = {}
    for words in (WORDS // 100, WORDS // 10):
        text, trees = (
            write(scratch / f"{words}.txt", "\n".join(texts(words))),
            scratch / f"{words}.conllu",
        )
        commands = {
            "parse": (model, text, "--out", trees),
            "arcs": (trees, "--out", scratch / f"{words}.parquet"),
            "check": (trees,),
        }
        for name, arguments in commands.items():
            peaks.setdefault(name, []).append(watched(name, *arguments).client_mib)
    for name, (small, large) in peaks.items():
        yield Figure(
            f"{name}, on a hundredth and on a tenth", f"{small:,.0f} MiB, {large:,.0f} MiB"
        )
    yield at_most(
        "memory of parse at ten times the size", peaks["parse"][1] / peaks["parse"][0], 1.1
    )


def extremes(model, scratch):
    share = WORDS / 100_000_000
    long = "\n".join(texts(LONG_DOCUMENT * share / 5))[: int(LONG_DOCUMENT * share)]
    tiny = {
        f"{number // 1000}/{number}.txt": text[:60]
        for number, text in enumerate(islice(texts(1e9), int(TINY_FILES * share)))
    }
    for what, documents in {"one long document": {"long.txt": long}, "tiny files": tiny}.items():
        for name, text in documents.items():
            write(scratch / what / name, text)
        took, words = annotated(model, scratch / what, scratch / f"{what} run", 2)
        yield Figure(f"{what}: {len(documents):,}, {words:,} words", f"{took.seconds:.0f} s")
        yield memory_under("the largest process", max(took[1:]), MOST_MIB)
        is_right = spells(arcbias.scan(scratch / f"{what} run"), documents)
        yield Figure("the offsets cut out all the text", str(is_right), "True", is_right)


def spells(arcs, documents):
    tokens = arcs.select("document", "start", "end").unique(maintain_order=True).collect()
    found = {}
    for name, start, end in tokens.iter_rows():
        found.setdefault(name, []).append(documents[name][start:end])
    return {name: "".join("".join(each).split()) for name, each in found.items()} == {
        name: "".join(text.split()) for name, text in documents.items()
    }


def run(scratch):
    if not real_data():
        yield Figure("needs real treebanks: set ARCBIAS_TEST_DATA", "")
        return
    train, dev = (ud_file(real_data(), "English-EWT", each) for each in ("train", "dev"))
    arcbias.train(train, "fast", dev=dev, tagging="predicted").save(model := scratch / "model")
    # A worker has one thread, and so must all that it is compared with.
    with mock.patch.dict(os.environ, ONE_THREAD):
        annotated(
            model, write(scratch / "first.txt", "The kernels are compiled."), scratch / "first", 1
        )
        for part in (scaling, streaming, extremes):
            yield from part(model, scratch)
