"""Tasks that tell when they ran."""

import time

import polars as pl

from arcbias.runtime.clusters.checks import Needs
from arcbias.runtime.runner import Runner
from arcbias.runtime.tasks import Cache
from arcbias.runtime.workers import started


def timed(name, seconds=0, after=()):
    start = time.time()
    time.sleep(seconds)
    return pl.DataFrame({"start": [start], "end": [time.time()]})


def task_in(cache, function, label, cost, **arguments):
    return cache.task(function, arguments, label, cost)


def times(task):
    return task.table().row(0)


def runner_on(cluster, cache, needs=None):
    return Runner(Cache(cache), started(cluster, [cache], needs or Needs()))
