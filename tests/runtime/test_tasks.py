import os

import polars as pl
import pytest

from arcbias.costs import Cost
from arcbias.runtime.clusters.settings import Running
from arcbias.runtime.inputs import column_digest
from arcbias.runtime.tasks import Cache, Recipe, generator_for
from tests.runtime.probes import runner_on


def add(out, number, earlier=()):
    total = sum(task.scan("total").collect().item() for task in earlier)
    out.write("total", pl.DataFrame({"total": [total + 6 // number]}))


ADD, COST = Recipe("add", add), Cost(1)


def test_the_key_follows_recipe_and_arguments_alone(tmp_path):
    def key(recipe=ADD, label="a", **arguments):
        return Cache(tmp_path).task(recipe, label, COST, **arguments).fingerprint

    assert key(number=1, earlier=[]) == key(label="b", earlier=[], number=1)
    assert len({key(number=1), key(number=2), key(ADD._replace(name="other"), number=1)}) == 3


def test_a_failure_leaves_nothing_and_a_cut_file_is_made_again(tmp_path):
    with pytest.raises(ZeroDivisionError):
        Cache(tmp_path).task(ADD, "", COST, number=0).execute()
    assert not list((tmp_path / "tasks/add").rglob("[!.]*"))
    task = Cache(tmp_path).task(ADD, "", COST, number=2)
    task.execute()
    os.truncate(task.folder / "total.parquet", 10)
    assert not task.is_done()
    task.execute()
    task.execute()
    assert task.scan("total").collect().item() == 3


def test_a_failure_stops_only_what_builds_on_it(tmp_path, scheduler):
    cache = Cache(tmp_path)
    good, bad = (cache.task(ADD, f"add {number}", COST, number=number) for number in (1, 0))
    after_good, after_bad = (
        cache.task(ADD, "sum", COST, number=6, earlier=[task]) for task in (good, bad)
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
