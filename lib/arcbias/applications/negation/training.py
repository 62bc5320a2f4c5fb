"""The tagger and the parser of `--train`, which the cache keeps under the treebank's content."""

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
from arcbias.applications.negation.penn import lower_case, with_both_tags
from arcbias.applications.negation.tagging import train_tagger
from arcbias.treebank import read_fit, training_files

_FILE = "model"
_SETTINGS = Path(__file__).with_name("parser.toml")

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Trainer:
    treebank: Path
    skip_broken: bool

    def tagger(self) -> Path:
        return self._trained("tagger", ["xpos"], ["nltk"], train_tagger)

    def parser(self, tags: Sequence[str]) -> "arcbias.Model":
        """It reads forms in lower case, and only these columns of `tags`."""

        def train(words: pl.DataFrame, file: Path) -> None:
            arcbias.train(lower_case(with_both_tags(words, tags)), _SETTINGS).save(file)

        return arcbias.load(self._trained("parser", tags, ["numba", "numpy", "polars"], train))

    def _trained(
        self,
        kind: str,
        tags: Sequence[str],
        libraries: Sequence[str],
        train: Callable[[pl.DataFrame, Path], None],
    ) -> Path:
        files = training_files([self.treebank])
        for file in (file for file in files if not file.is_file()):
            raise TreebankError(file, None, "cannot be read: it is missing, or is not a file")
        inputs = [*map(file_digest, files), *tags, self.skip_broken]
        identity = repr([inputs, IMPORTED.computing, *map(version, libraries)])
        folder = cache_home() / "tasks" / kind / hashlib.sha256(identity.encode()).hexdigest()[:32]
        with using(cache_home()):
            if not is_whole(folder):
                log.info("Training the %s on %s, which the cache will keep", kind, self.treebank)
                with publishing(folder) as draft:
                    train(self._tagged_words(files, tags), draft / _FILE)
                    restrict(draft, files)
        return folder / _FILE

    def _tagged_words(self, files: Sequence[Path], tags: Sequence[str]) -> pl.DataFrame:
        words, broken = read_fit(files, DEFAULT_ENCODING, self.skip_broken)
        if len(broken):
            log.warning("%s: skipped %s", files[0], counted(len(broken), "broken sentence"))
        for name in tags:
            if (words[name].fill_null("_") == "_").all():
                raise ArcbiasError(f"{files[0]} has no {name.upper()}, which the input needs")
        return words
