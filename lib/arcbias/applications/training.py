"""The models of `--train`, which the cache keeps under the treebank's content."""

import hashlib
import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

import polars as pl

import arcbias
from arcbias._core.cache.entries import is_whole, publishing
from arcbias._core.cache.home import cache_home, using
from arcbias._core.errors import ArcbiasError, TreebankError, counted
from arcbias._core.source import IMPORTED
from arcbias._core.storage import file_digest, restrict
from arcbias._core.text import DEFAULT_ENCODING
from arcbias.treebank import read_fit, training_files

_FILE = "model"
_LIBRARIES = ("numba", "numpy", "polars")

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Trainer:
    treebank: Path
    skip_broken: bool

    def for_text(self) -> "arcbias.Model":
        """One that splits, tags and parses plain text."""
        return self.model(Path(__file__).with_name("text.toml"), ["upos"], lambda words: words)

    def model(
        self, settings: Path, tags: Sequence[str], prepared: Callable[[pl.DataFrame], pl.DataFrame]
    ) -> "arcbias.Model":
        """It learns from the `prepared` words of a treebank that has these columns of `tags`."""
        files = training_files([self.treebank])
        for file in (file for file in files if not file.is_file()):
            raise TreebankError(file, None, "cannot be read: it is missing, or is not a file")
        inputs = [*map(file_digest, files), settings.name, *tags, self.skip_broken]
        identity = repr([inputs, IMPORTED.computing, *map(version, _LIBRARIES)])
        key = hashlib.sha256(identity.encode()).hexdigest()[:32]
        with using(cache_home()):
            if not is_whole(folder := cache_home() / "tasks" / "parser" / key):
                log.info("Training a parser on %s, which the cache will keep", self.treebank)
                with publishing(folder) as draft:
                    words = prepared(self._tagged_words(files, tags))
                    arcbias.train(words, settings).save(draft / _FILE)
                    restrict(draft, files)
            return arcbias.load(folder / _FILE)

    def _tagged_words(self, files: Sequence[Path], tags: Sequence[str]) -> pl.DataFrame:
        words, broken = read_fit(files, DEFAULT_ENCODING, self.skip_broken)
        if len(broken):
            log.warning("%s: skipped %s", files[0], counted(len(broken), "broken sentence"))
        for name in tags:
            if (words[name].fill_null("_") == "_").all():
                raise ArcbiasError(f"{files[0]} has no {name.upper()}, which the input needs")
        return words
