"""Train a model in this process, with its progress shown and its encoder's vectors cached."""

from contextlib import ExitStack
from dataclasses import replace
from functools import cache

import polars as pl

from arcbias._core.cache.home import cache_home, using
from arcbias._core.progress import show_progress
from arcbias.engine.parsing import encode
from arcbias.learning import progress
from arcbias.parsers.algorithm import Algorithm
from arcbias.parsers.encoder import Encoder
from arcbias.pipeline.model import Model
from arcbias.pipeline.training import fit
from arcbias.runtime.tasks import Cache


def trained(
    algorithm: Algorithm,
    words: pl.DataFrame,
    dev: pl.DataFrame | None,
    seed: int,
    holds_out: bool = False,
) -> Model:
    """From tables that have been checked."""
    parser = algorithm.parser
    with ExitStack() as stack:
        bar = cache(lambda: stack.enter_context(show_progress("Training")))
        stack.enter_context(progress.watched(lambda share, text: bar()(share, text)))
        if encoder := parser.frozen_encoder:
            stack.enter_context(using(cache_home()))
            for table in (words,) if dev is None else (words, dev):
                parser.check_input(table)
            words = _with_vectors(words, encoder)
            dev = None if dev is None else _with_vectors(dev, encoder)
        return replace(fit(parser, words, dev, seed, holds_out), name=algorithm.name)


def _with_vectors(words: pl.DataFrame, encoder: Encoder) -> pl.DataFrame:
    task = Cache(cache_home()).done_here(encode, encoder=encoder, words=words["id", "form"])
    return words.hstack(task.table())
