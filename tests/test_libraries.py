"""The private and unstable parts of libraries that arcbias relies on.

Most of them would fail without a word: caching would stop, or tasks would run out of order. Run
these tests before you raise an upper bound in pyproject.toml.
"""

import os
import pkgutil
import re
import subprocess
import sys
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

import numba
import numpy as np
import polars as pl
import pytest
from dask.task_spec import Task
from distributed.deploy.spec import ProcessInterface
from numba.core.errors import NumbaError
from polars.io.plugins import register_io_source

import arcbias
from arcbias._core.jit import by_reference, kernel, lean_kernel, step
from arcbias.runtime.clusters.connection import scratch_folder
from arcbias.runtime.clusters.slurm_jobs import WorkerJob
from arcbias.treebank.documents import PARAGRAPH_BREAK
from tests.support import write

KERNEL = """
from arcbias._core.jit import kernel

@kernel
def double(number):
    return 2 * number

print(double(21), sum(double.dispatcher.stats.cache_hits.values()))
"""


def test_numba_loads_a_kernel_from_disk_and_gets_over_a_file_that_was_cut(tmp_path):
    script, cache = write(tmp_path / "script.py", KERNEL), tmp_path / "kernels"

    def result_and_hits():
        environment = os.environ | {"NUMBA_CACHE_DIR": str(cache)}
        return subprocess.check_output([sys.executable, script], env=environment, text=True)

    assert [result_and_hits(), result_and_hits()] == ["42 0\n", "42 1\n"]
    os.truncate(next(cache.rglob("*.nbi")), 20)
    assert result_and_hits() == "42 0\n"


SIMPLE = """
import sys, numba, numpy
from arcbias._core.jit import simple_kernel

@simple_kernel(microseconds=1000)
def size(numbers):
    return len(numbers)

print(size(numpy.zeros(int(sys.argv[1]))), len(size.dispatcher.signatures))
"""


def test_a_simple_kernel_is_loaded_for_less_work_than_it_is_compiled_for(tmp_path):
    script = write(tmp_path / "script.py", SIMPLE)
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "kernels")}
    for items, is_compiled in ((50, 0), (500, 1), (50, 1)):
        line = [sys.executable, script, str(items)]
        said = subprocess.check_output(line, env=environment, text=True)
        assert said == f"{items} {is_compiled}\n"


@by_reference
class Inner(NamedTuple):
    numbers: np.ndarray


@by_reference
class Outer(NamedTuple):
    inner: Inner
    factor: int


@step
def scale(outer):
    outer.inner.numbers[0] *= outer.factor


@pytest.mark.parametrize("compiled", [kernel, lean_kernel])
def test_a_tuple_by_reference_keeps_its_types_and_leaves_no_reference_behind(compiled):
    def twice(outer):
        scale(outer)
        scale(outer)

    twice.__qualname__ = f"twice_{compiled.__name__}"
    for numbers in (np.array([2], np.int32), np.array([2.5])):
        before, held = numbers[0], sys.getrefcount(numbers)
        compiled(twice)(Outer(Inner(numbers), 3))
        assert (numbers[0], sys.getrefcount(numbers)) == (9 * before, held)


FIRST_CLASS = """
import sys
from typing import NamedTuple

from arcbias._core.jit import FirstClass, kernel

class Functions(NamedTuple):
    times: object

@kernel
def driver(functions, number):
    return functions.times(number)

def for_factor(factor):
    def times(number):
        if number < 0:
            raise ValueError("negative")
        return factor * number
    return SIGNATURES.compiled(str(factor), times=times)

SIGNATURES = FirstClass(Functions, times="int64(int64)")
functions = for_factor(int(sys.argv[1]))
compiled = driver.dispatcher, functions.times
print(driver(functions, 7), *(len(each.stats.cache_hits) for each in compiled))
try:
    driver(functions, -1)
except ValueError as error:
    print(error)
"""


def test_numba_runs_a_cached_kernel_on_functions_that_it_has_never_seen(tmp_path):
    write(tmp_path / "module.py", FIRST_CLASS)
    script = write(tmp_path / "script.py", "import module")
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "kernels")}
    said = [
        subprocess.check_output([sys.executable, script, factor], env=environment, text=True)
        for factor in "232"
    ]
    assert said == ["14 0 0\nnegative\n", "21 1 0\nnegative\n", "14 1 1\nnegative\n"]


def allocating(size):
    return np.zeros(size).sum()


def test_numba_compiles_a_step_without_its_runtime():
    """That is what spares it the counting of references. It shows in that it cannot allocate."""
    assert numba.njit(allocating)(3) == 0
    as_step = step(allocating)
    with pytest.raises(NumbaError):
        kernel(lambda size: as_step(size))(3)


def test_dask_takes_a_task_for_one_that_it_should_queue():
    assert Task("key", print, _data_producer=True).data_producer
    assert Task("key", dict, _data_producer=True)() == {}


def test_dask_removes_the_scratch_folder_of_a_killed_process(tmp_path):
    code = f"""
import os, pathlib
from arcbias.runtime.clusters.connection import scratch_folder
with scratch_folder(pathlib.Path({str(tmp_path)!r})) as folder:
    print(folder, flush=True)
    os._exit(0)
"""
    left = Path(subprocess.check_output([sys.executable, "-c", code], text=True).strip())
    assert left.stat().st_mode & 0o077 == 0
    with scratch_folder(tmp_path):
        assert not left.exists()


def test_dask_jobqueue_still_has_the_methods_that_a_job_overrides():
    (parent,) = WorkerJob.__bases__
    assert issubclass(parent, ProcessInterface)
    assert "_job_id_from_submit_output" in parent.start.__code__.co_names
    assert "cancel_command" in parent.close.__code__.co_names


def test_polars_hands_a_source_its_filter():
    filters = []

    def batches(columns, wanted, rows, size):
        filters.append(wanted)
        yield pl.DataFrame({"a": [1]})

    register_io_source(batches, schema={"a": pl.Int64}).filter(a=1).collect()
    assert filters[0].meta.root_names() == ["a"]


def test_no_pattern_repeats_a_group_possessively():
    """Before Python 3.11.5, as on Debian 12, `re` can give such a match a wrong end, or hang."""
    names = (each.name for each in pkgutil.walk_packages(arcbias.__path__, "arcbias."))
    modules = [import_module(name) for name in names if ".neural." not in name]
    values = (value for module in modules for value in vars(module).values())
    patterns = {each.pattern for each in values if isinstance(each, re.Pattern)}
    assert PARAGRAPH_BREAK.pattern in patterns
    assert [each for each in patterns if re.search(r"(?<!\\)\)[*+?]\+", str(each))] == []
