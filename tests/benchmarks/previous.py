"""Training, parsing and walks beside those of the last release, and the wait for a user's system.

Both versions run the same commands, in turn, and the quickest of a few runs counts.
"""

import json
import os
import subprocess
import sys

from tests.benchmarks.harness import Figure, at_most
from tests.benchmarks.parser import treebank
from tests.support import ATTARDI, ROOT

RELEASE = "f98c6cb"
SYSTEMS = (
    *("arc-standard", "arc-eager", "covington", "covington-np", "swap-eager"),
    *("stack-projective", "swap-lazy", "planar", "2-planar"),
)
ROUNDS = 2

TIMED = """
import contextlib, json, sys, time
import arcbias
from arcbias.cli import app as commands

def app(arguments):
    commands(arguments, standalone_mode=False)

system, train, model = sys.argv[1:]
works = {
    "training": lambda: app(["train", train, "--algorithm", system, "--model", model]),
    "parsing": lambda: app(["parse", model, train, "--out", f"{model}.conllu"]),
    "walks": lambda: arcbias.inherent(system, 201, samples=10_000 if "-np" in system else 50_000),
}
seconds = {name: [] for name in works}
for name, work in [*works.items()] * 2:
    start = time.process_time()
    with contextlib.redirect_stdout(sys.stderr):
        work()
    seconds[name].append(time.process_time() - start)
print(json.dumps({name: min(each) for name, each in seconds.items()}))
"""

COMPILED = """
import sys, time
import arcbias

def use(system):
    arcbias.train(arcbias.random_trees(system, 5, 9).with_columns(upos=0), system)

use("arc-eager")
start = time.process_time()
use(sys.argv[1])
print(time.process_time() - start)
"""


def output_of(code, lib, *arguments):
    line, own = [sys.executable, "-c", code, *map(str, arguments)], {"PYTHONPATH": str(lib)}
    done = subprocess.run(line, env=os.environ | own, capture_output=True, text=True, check=True)
    return json.loads(done.stdout)


def run(scratch):
    archive = subprocess.check_output(["git", "archive", RELEASE, "lib"], cwd=ROOT)
    subprocess.run(["tar", "-x", "-C", scratch], input=archive, check=True)
    name, (train, _) = treebank(scratch)
    yield Figure(f"on {name}: the release {RELEASE}, today", "")
    totals = {}
    for system in SYSTEMS:
        runs = [
            [
                output_of(TIMED, lib, system, train, scratch / f"{number}.model")
                for number, lib in enumerate((scratch / "lib", ROOT / "lib"))
            ]
            for _ in range(ROUNDS)
        ]
        for work in runs[0][0]:
            old, new = (min(each[work] for each in side) for side in zip(*runs, strict=True))
            totals.setdefault(work, []).append((old, new))
            yield Figure(f"{system}, {work}", f"{old:.2f} s, {new:.2f} s")
    for work, pairs in totals.items():
        yield at_most(
            f"{work}, all nine", sum(new for _, new in pairs) / sum(old for old, _ in pairs), 1.1
        )
        yield at_most(f"{work}, the worst", max(new / old for old, new in pairs), 1.1)

    # A comment of its own makes it a system that the cache has never seen.
    (mine := scratch / "mine.py").write_text(
        f"{ATTARDI.read_text('utf-8')}# {scratch.name}\n", "utf-8"
    )
    seconds = output_of(COMPILED, ROOT / "lib", mine)
    yield Figure(
        "checking and compiling a user's system", f"{seconds:.1f} s", "under 5 s", seconds < 5
    )
