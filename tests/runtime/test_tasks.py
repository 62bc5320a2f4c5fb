import os
from pathlib import Path

import polars as pl
import pytest

from arcbias import ArcbiasError
from arcbias._core.costs import Cost
from arcbias._core.seeds import generator_for
from arcbias.runtime.clusters.settings import Running
from arcbias.runtime.inputs import column_digest
from arcbias.runtime.tasks import Cache
from tests.runtime.probes import runner_on, task_in


def add(number, earlier=()):
    total = sum(task.scan("total").collect().item() for task in earlier)
    return {"total": pl.DataFrame({"total": [total + 6 // number]})}


ADD, COST = add, Cost(1)


def test_the_key_follows_function_and_arguments_alone(tmp_path):
    def key(function=ADD, label="a", **arguments):
        return task_in(Cache(tmp_path), function, label, COST, **arguments).fingerprint

    assert key(number=1, earlier=[]) == key(label="b", earlier=[], number=1)
    assert len({key(number=1), key(number=2), key(lambda number: None, number=1)}) == 3


def test_a_failure_leaves_nothing_and_a_cut_file_is_made_again(tmp_path):
    with pytest.raises(ZeroDivisionError):
        task_in(Cache(tmp_path), ADD, "", COST, number=0).execute()
    assert not list((tmp_path / "tasks/add").rglob("[!.]*"))
    task = task_in(Cache(tmp_path), ADD, "", COST, number=2)
    task.ask_for()
    task.execute()
    os.truncate(task.folder / "total.parquet", 10)
    assert not task.is_done()
    task.execute()
    task.execute()
    assert task.scan("total").collect().item() == 3


def test_a_failure_stops_only_what_builds_on_it(tmp_path, scheduler):
    cache = Cache(tmp_path)
    good, bad = (task_in(cache, ADD, f"add {number}", COST, number=number) for number in (1, 0))
    after_good, after_bad = (
        task_in(cache, ADD, "sum", COST, number=6, earlier=[task]) for task in (good, bad)
    )
    with runner_on(Running(address=scheduler), tmp_path) as runner:
        runner.run("", [after_bad, after_good, good])
    assert runner.counts() == {"computed": 2, "cached": 0, "failed": 2}
    assert runner.failure([after_good, after_bad]).startswith("add 0: ZeroDivisionError")
    assert after_good.scan("total").collect().item() == 7


def test_seeds_and_digests_tell_things_apart():
    assert (
        generator_for(0, "a", 1).random()
        == generator_for(0, "a", 1).random()
        != generator_for(0, "a1").random()
    )
    assert column_digest(pl.Series(["ab", "c"])) != column_digest(pl.Series(["a", "bc"]))
    assert column_digest(pl.Series([1, 2], dtype=pl.Int8)) == column_digest(pl.Series([1, 2]))


def test_a_task_that_is_not_kept_is_done_on_the_way(tmp_path):
    inner = Cache(tmp_path).task(add, {"number": 2}, "", COST, is_kept=False)
    outer = task_in(Cache(tmp_path), add, "", COST, number=1, earlier=[inner])
    outer.ask_for()
    outer.execute()
    assert (outer.table("total").item(), outer.needs, outer.cost.seconds) == (9, [], 2)
    assert not inner.is_done()


def test_the_key_covers_the_constants_and_helpers_of_a_notebooks_function(tmp_path):
    def key(constant, helper="x"):
        cell = {"__name__": "__main__"}
        exec(f"N = {constant}\ndef helper(x): return {helper}\ndef f(): return helper(N)", cell)
        return task_in(Cache(tmp_path), cell["f"], "", COST).fingerprint

    assert key(1) == key(1)
    assert len({key(1), key(2), key(1, "-x")}) == 3


def test_an_argument_that_could_change_unseen_is_refused(tmp_path):
    with pytest.raises(ArcbiasError, match="could not tell when it changes"):
        task_in(Cache(tmp_path), add, "", COST, number=Path("numbers.csv"))
