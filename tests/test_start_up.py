"""A call loads what its input needs, and what it leaves out changes no result."""

import subprocess
import sys
from pathlib import Path

import pytest
from polars.testing import assert_frame_equal

import arcbias
from arcbias._core import jit
from arcbias.runtime import processes
from tests.support import CASES, made_up_text, spoilt, write

HEAVY = ("numba", "distributed", "scipy.special", "arcbias.parsers.registry")
LOADED_BY = f"""
import atexit, sys
from arcbias.cli import main
atexit.register(lambda: print("loaded:", *(name for name in {HEAVY} if name in sys.modules)))
main()
"""


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(tmp_path / "gold.conllu", gold := made_up_text(0, 10))
    write(tmp_path / "parsed.conllu", spoilt(gold, 0.2, 1))


@pytest.mark.parametrize(
    ("line", "needed"),
    [
        (["check", "gold.conllu"], []),
        (["score", "gold.conllu", "parsed.conllu"], []),
        (["show", "gold.conllu", "parsed.conllu", "--sentence", "1"], []),
        (["search", "gold.conllu", "pattern { A []; B []; A ->> B }"], []),
        (["negation", CASES / "01_clean.conllu", "--rules", "starsem"], []),
        (["diff", "gold.conllu", "parsed.conllu", "--no-report"], ["arcbias.parsers.registry"]),
    ],
    ids=lambda each: str(each[0]) if each else "nothing",
)
def test_a_short_file_loads_no_compiler_and_no_cluster(line, needed, files):
    said = subprocess.check_output([sys.executable, "-c", LOADED_BY, *line], text=True)
    assert said.rpartition("loaded:")[2].split() == needed


def every_result():
    """Of all that has a simple kernel."""
    for name in ("02_multiword_ranges", "03_empty_nodes", "14_comment_only_blocks", "gold"):
        words = arcbias.read("gold.conllu" if name == "gold" else CASES / f"{name}.conllu")
        yield from (words, arcbias.sentences(words))
        yield arcbias.search(words, "pattern { A []; B []; A ->> B; A.upos = B.upos }")
    yield arcbias.read(CASES / "18_conllx_10_columns.conll")
    yield arcbias.check(CASES / "30_cycle.conllu").findings
    words = "1\tde\t_\t_\t_\t_\t2\tcase\t_\t_\n2\t{}\t_\t_\t_\t_\t0\troot\t_\t_\n"
    files = (
        write(Path(f"{each}.conllu"), "1-2\tdel" + "\t_" * 8 + "\n" + words.format(each))
        for each in ("el", "l")
    )
    yield arcbias.score(*files).metrics


def test_a_simple_kernel_gives_the_same_as_python_and_compiled(files, monkeypatch):
    def call(kernel, *arguments):
        ran.add(kernel.__name__)
        return (kernel.dispatcher if is_compiled else kernel.__wrapped__)(*arguments)

    monkeypatch.setattr(jit.Kernel, "__call__", call)
    results, ran = {}, set()
    for is_compiled in (False, True):
        results[is_compiled] = list(every_result())
    for as_python, compiled in zip(*results.values(), strict=True):
        assert_frame_equal(as_python, compiled)
    assert {"_fill_views", "_mark_cycles", "_crossings", "_pair", "_numbered", "_rank"} <= ran


def test_a_small_job_starts_workers_only_if_they_are_asked_for(files, monkeypatch):
    def refuse(*_):
        raise arcbias.ArcbiasError("a cluster was started")

    monkeypatch.setattr(processes, "connected", refuse)
    assert len(arcbias.diff("gold.conllu", "parsed.conllu", cache="a", report=False).tables) > 3
    with pytest.raises(arcbias.ArcbiasError, match="a cluster was started"):
        arcbias.diff("gold.conllu", "parsed.conllu", cache="b", report=False, workers=2)
