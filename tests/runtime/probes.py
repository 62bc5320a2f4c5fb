"""Tasks that tell when they ran."""

import time

import polars as pl

from arcbias.runtime.clusters.checks import Needs
from arcbias.runtime.runner import Runner
from arcbias.runtime.tasks import Cache, Recipe
from arcbias.runtime.workers import started


def _note_times(out, name, seconds=0, after=()):
    start = time.time()
    time.sleep(seconds)
    out.write("times", pl.DataFrame({"start": [start], "end": [time.time()]}))


TIMED = Recipe("timed", _note_times)


def times(task):
    return task.scan("times").collect().row(0)


def runner_on(cluster, cache, needs=None):
    return Runner(Cache(cache), started(cluster, [cache], needs or Needs()))
