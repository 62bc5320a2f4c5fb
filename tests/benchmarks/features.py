"""Every command and public function, on ten sentences, on a treebank, and on ten times that."""

import json
import os
import shutil
import time
from collections import deque
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, chdir
from functools import cached_property
from multiprocessing import get_context
from pathlib import Path
from unittest import mock

import conllu
import polars as pl

import arcbias
from tests.benchmarks.desk import (
    REQUEST,
    desk,
    english,
    first_words,
    fresh_cache,
    small_model,
    timed,
)
from tests.benchmarks.harness import Figure, peak_mib
from tests.mirror import serving
from tests.support import real_data

WORDS, MOST_GROWTH, FEWEST_SECONDS = 10_000, 13, 0.05
QUERY = "SELECT deprel, avg(distance) FROM arcs GROUP BY deprel"
VOTERS = ["arc-eager", "arc-standard", "swap-lazy"]
_SERVERS = ExitStack()

COMMANDS = {
    "check": "check gold.conllu",
    "arcs": "arcs gold.conllu --out out.parquet",
    "heads": "heads gold.conllu",
    "show": "show gold.conllu --sentence s0",
    "derive": "derive arc-eager gold.conllu --sentence s0",
    "search": f"search gold.conllu '{REQUEST}'",
    "sql": f"sql gold.conllu '{QUERY}'",
    "score": "score gold.conllu parsed.conllu",
    "vote": "vote gold.conllu parsed.conllu parsed.conllu",
    "train": "train gold.conllu --algorithm arc-eager --model out.model",
    "parse": "parse fast.model text.txt",
    "negation": "negation gold.conllu",
    "simplify": "simplify gold.conllu",
    "annotate": "annotate fast.model text.txt --out out",
    "conllu": "conllu annotated",
    "evaluate": "evaluate gold.conllu parsed.conllu --out out",
    "diff": "diff gold.conllu parsed.conllu --out out",
    "audit": f"audit gold.conllu --set 'algorithms={json.dumps(VOTERS)}' --out out",
    "optimize": "optimize gold.conllu --budget 3 --out out",
    "run": "run arcs --treebanks gold.conllu --out out",
    "compare": "compare first second --out out",
    "report": "report first --out out.html",
    "export": "export first --out out",
    "describe": "describe fast.model",
    "rules": "rules english",
    "cache": "cache",
}
PEERS = {
    "check": "udvalidate --lang en --level 1 gold.conllu",
    "score": "udeval gold.conllu parsed.conllu",
}
FUNCTIONS = {
    "read": lambda at: arcbias.read("gold.conllu"),
    "read_batches": lambda at: deque(arcbias.read_batches("gold.conllu"), 0),
    "conllu.parse, a peer": lambda at: conllu.parse(Path("gold.conllu").read_text("utf-8")),
    "write": lambda at: arcbias.write(at.gold, "out.conllu"),
    "check": lambda at: arcbias.check("gold.conllu"),
    "arcs": lambda at: arcbias.arcs("gold.conllu", "out.parquet"),
    "heads": lambda at: arcbias.heads("gold.conllu"),
    "to_conllu": lambda at: arcbias.to_conllu(at.gold),
    "from_conllu": lambda at: arcbias.from_conllu(at.token_lists),
    "drop": lambda at: arcbias.drop(at.gold, pl.col("upos") == "PUNCT"),
    "sentences": lambda at: arcbias.sentences(at.gold),
    "draw": lambda at: str(arcbias.draw(at.gold, at.parsed, sentence=0)),
    "derive": lambda at: arcbias.derive("arc-eager", at.gold.filter(sentence=0)),
    "search": lambda at: arcbias.search(at.gold, REQUEST),
    "count": lambda at: arcbias.count(at.gold, REQUEST, by="O.upos"),
    "sql": lambda at: arcbias.sql(at.gold, QUERY),
    "score": lambda at: arcbias.score(at.gold, at.parsed).las,
    "vote": lambda at: arcbias.vote(at.gold, at.parsed, at.parsed),
    "train": lambda at: arcbias.train(at.gold, "arc-eager"),
    "load": lambda at: arcbias.load("fast.model"),
    "describe": lambda at: arcbias.describe("fast.model"),
    "Model.parse": lambda at: at.model.parse(at.gold, replace=True),
    "Model.pipe": lambda at: deque(at.model.pipe([Path("text.txt").read_text("utf-8")]), 0),
    "Model.trace": lambda at: at.model.trace(at.gold),
    "random_trees": lambda at: arcbias.random_trees("arc-eager", 20, len(at.gold) // 20),
    "inherent": lambda at: arcbias.inherent("swap-eager", 20, samples=len(at.gold)),
    "emd": lambda at: arcbias.emd(at.displacements, at.displacements),
    "find_negations": lambda at: arcbias.find_negations(at.gold),
    "simplify": lambda at: arcbias.simplify(at.gold),
    "annotate": lambda at: arcbias.annotate(at.model, "text.txt", "out", report=False),
    "evaluate": lambda at: arcbias.evaluate("gold.conllu", "parsed.conllu", **at.no_page),
    "diff": lambda at: arcbias.diff(at.gold, at.parsed, **at.no_page),
    "audit": lambda at: arcbias.audit(at.gold, algorithms=VOTERS, **at.no_page),
    "optimize": lambda at: arcbias.optimize(at.gold, budget=3, **at.no_page),
    "run": lambda at: arcbias.run("arcs", treebanks=at.gold, **at.no_page),
    "preview": lambda at: arcbias.preview("arcs", treebanks="gold.conllu"),
    "compare": lambda at: arcbias.compare("first", "second", out="out", report=False),
    "open_run": lambda at: arcbias.open_run("first").table("arcs"),
    "scan": lambda at: arcbias.scan("first").collect(),
    "watch": lambda at: arcbias.watch("arcs", download=at.mirror.addresses, out="out", workers=1),
    "rules": lambda at: arcbias.rules("english"),
    "check_system": lambda at: arcbias.check_system("arc-eager"),
    "check_encoding": lambda at: arcbias.check_encoding("4-bit"),
    "check_parser": lambda at: arcbias.check_parser("arc-eager"),
}


class Inputs:
    """Those of the working folder."""

    def __init__(self):
        self.gold, self.parsed = arcbias.read("gold.conllu"), arcbias.read("parsed.conllu")
        self.displacements = self.gold.drop_nulls("displacement").select(
            "displacement", probability=1
        )
        self.no_page = {"out": "out", "report": False, "workers": 1}

    @cached_property
    def model(self):
        return arcbias.load("fast.model")

    @cached_property
    def token_lists(self):
        return arcbias.to_conllu(self.gold)

    @cached_property
    def mirror(self):
        """It has the first release, and serves until this process ends."""
        mirror = _SERVERS.enter_context(serving())
        mirror.publish("2.99", Path("first release"))
        return mirror


def called(name, folders):
    """Its CPU seconds in each folder, once a first call has loaded all that it needs."""
    seconds, inputs = [], {}
    for folder in reversed(folders):
        with chdir(folder):
            inputs[folder] = at = Inputs()
            for needed in {"model", "token_lists", "mirror"} & {*FUNCTIONS[name].__code__.co_names}:
                getattr(at, needed)
    for folder in [folders[0], *folders]:
        shutil.rmtree(folder / "out", ignore_errors=True)
        with chdir(folder), fresh_cache() as variables, mock.patch.dict(os.environ, variables):
            before = time.process_time()
            FUNCTIONS[name](inputs[folder])
            seconds.append(time.process_time() - before)
    return seconds[1:], peak_mib()


def row(name, seconds, mib):
    growth = seconds[2] / max(seconds[1], FEWEST_SECONDS)
    times = "".join(f"{each:9.3f}" for each in seconds)
    return Figure(f"{name:<28}{times}", f"{mib:,.0f} MiB", "linear", growth <= MOST_GROWTH)


def command_row(name, line, folders):
    timed(line, folders[0])
    costs = [timed(line, each) for each in folders]
    return row(name, [each.seconds for each in costs], costs[-1].peak_mib)


def watch_row(folders):
    """Each time, it finds a new release on a local server, fetches it and runs the job."""
    costs = []
    for folder in [folders[0], *folders]:
        with serving() as mirror:
            mirror.publish("2.99", folder / "first release")
            costs.append(timed(f"arcbias watch arcs {' '.join(mirror.options)} --out out", folder))
    return row("arcbias watch", [each.seconds for each in costs[1:]], costs[-1].peak_mib)


def with_runs(folder):
    arcbias.annotate(folder / "fast.model", folder / "text.txt", folder / "annotated", report=False)
    for name, file in {"first": "gold.conllu", "second": "parsed.conllu"}.items():
        (treebank := folder / f"{name} release" / "UD_English-Mixed").mkdir(parents=True)
        shutil.copy(folder / file, treebank / "en-ud-test.conllu")
        arcbias.run("arcs", treebanks=treebank, out=folder / name, report=False)
    return folder


def run(scratch):
    if not real_data():
        yield Figure("needs real treebanks: set ARCBIAS_TEST_DATA", "")
        return
    words, model = english(), small_model(scratch)
    sizes = words.filter(pl.col("sentence") < 10), *(first_words(words, n * WORDS) for n in (1, 10))
    folders = [with_runs(desk(scratch / str(len(each)), each, model)) for each in sizes]
    yield Figure(f"{'seconds, by words':<28}{''.join(f'{len(each):9,}' for each in sizes)}", "peak")
    for name, line in COMMANDS.items():
        yield command_row(f"arcbias {name}", f"arcbias {line}", folders)
        if name in PEERS:
            yield command_row(f"  {PEERS[name].split()[0]}, a peer", PEERS[name], folders)
    yield watch_row(folders)
    for name in FUNCTIONS:
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            yield row(name, *process.submit(called, name, folders).result())
