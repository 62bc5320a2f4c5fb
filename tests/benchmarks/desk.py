"""Folders that hold the same files at several sizes, and commands that are timed in them."""

import shlex
import shutil
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

import polars as pl

import arcbias
from arcbias._core.cache.home import cache_home
from tests.benchmarks.commands import cost_of
from tests.support import real_data, ud_file, write

REQUEST = "pattern { V -[obj]-> O }"


def english():
    """Treebanks on which nothing here was profiled."""
    folders = ("unseen/UD_English-GUM", "2.1/UD_English-LinES")
    words = pl.concat(arcbias.read(real_data() / each) for each in folders)
    number = (pl.col("id") == 1).cum_sum().cast(pl.Int32) - 1
    return words.drop("release", "treebank", "language", "split").with_columns(
        sentence=number, sent_id=pl.format("s{}", number)
    )


def first_words(words, count):
    return words.filter(pl.col("sentence") < words["sentence"][count])


def small_model(scratch):
    """It has every part, so it takes raw text."""
    dev = ud_file(real_data(), "English-EWT", "dev")
    arcbias.train(dev, "fast", tagging="predicted").save(file := scratch / "fast.model")
    return file


def desk(folder, words, model):
    """With gold trees, a parse of them, their text and a model."""
    folder.mkdir()
    shutil.copy(model, folder / "fast.model")
    arcbias.write(words, folder / "gold.conllu")
    arcbias.write(arcbias.load(model).parse(words, replace=True), folder / "parsed.conllu")
    texts = words.filter(id=1)["comments"].str.extract(r"(?m)^# text = (.*)$")
    write(folder / "text.txt", "\n\n".join(texts))
    return folder


@contextmanager
def fresh_cache(is_empty=False):
    """Variables for a cache that has no results. Unless it `is_empty`, it has the compiled code."""
    with tempfile.TemporaryDirectory() as cache:
        if not is_empty:
            for name in ("kernels", "scripts"):
                (cache_home() / name).mkdir(exist_ok=True)
                Path(cache, name).symlink_to(cache_home() / name)
        yield {"ARCBIAS_CACHE": cache}


def timed(line, folder, is_empty=False):
    """A program of this Python's environment. What it writes as `out` is removed first."""
    program, *arguments = shlex.split(line)
    for old in folder.glob("out*"):
        shutil.rmtree(old) if old.is_dir() else old.unlink()
    with fresh_cache(is_empty) as environment:
        program = Path(sys.executable).with_name(program)
        return cost_of(program, *arguments, folder=folder, environment=environment)
