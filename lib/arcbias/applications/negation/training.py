"""The tagger and the parser of `--train`, which the cache keeps under the treebank's content."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

import polars as pl

from arcbias.applications.negation.penn import lower_case, with_both_tags
from arcbias.applications.negation.tagging import train_tagger
from arcbias.cache.home import cache_home
from arcbias.costs import Cost
from arcbias.errors import ArcbiasError
from arcbias.outputs import Destination
from arcbias.parsing.interface import Parser
from arcbias.parsing.model import train_model
from arcbias.parsing.registry import DEFAULT_PARSER, parser_named
from arcbias.runtime.inputs import SourceFile
from arcbias.runtime.tasks import Cache, Output, Recipe, recipe
from arcbias.transitions.algorithm import Algorithm
from arcbias.treebank.fitness import read_fit
from arcbias.treebank.layout import training_files
from arcbias.treebank.reader import warn_of_skipped
from arcbias.treebank.text import DEFAULT_ENCODING

_FILE = "model"

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Trainer:
    treebank: Path
    skip_broken: bool

    def tagger(self) -> Path:
        return self._trained(_tagger, nltk=version("nltk"))

    def parser(self, tags: Sequence[str]) -> Path:
        """It reads forms in lower case, and only these columns of `tags`."""
        algorithm = Algorithm.from_file(Path(__file__).with_name("parser.toml"))
        parser = parser_named(DEFAULT_PARSER)
        return self._trained(_parser, parser=parser, algorithm=algorithm, tags=tags)

    def _trained(self, kind: Recipe, **arguments: Any) -> Path:
        files = [SourceFile.of(file) for file in training_files([self.treebank])]
        task = Cache(cache_home()).task(
            kind, kind.name, Cost(0), files=files, skip_broken=self.skip_broken, **arguments
        )
        if not task.is_done():
            log.info("Training the %s on %s, which the cache will keep", kind.name, self.treebank)
            task.execute()
        return task.folder / _FILE


@recipe("tagger")
def _tagger(out: Output, files: Sequence[SourceFile], skip_broken: bool, nltk: str) -> None:
    """The version of NLTK is an argument so that it is in the task's key."""
    train_tagger(_tagged_words(files, ["xpos"], skip_broken), out.folder / _FILE)


@recipe("parser")
def _parser(
    out: Output,
    files: Sequence[SourceFile],
    skip_broken: bool,
    parser: Parser,
    algorithm: Algorithm,
    tags: Sequence[str],
) -> None:
    words = lower_case(with_both_tags(_tagged_words(files, tags, skip_broken), tags))
    train_model(parser, words, algorithm, 0, Destination(out.folder / _FILE))


def _tagged_words(
    files: Sequence[SourceFile], tags: Sequence[str], skip_broken: bool
) -> pl.DataFrame:
    words, broken = read_fit([file.path for file in files], DEFAULT_ENCODING, skip_broken)
    warn_of_skipped(files[0].path, len(broken))
    for name in tags:
        if (words[name].fill_null("_") == "_").all():
            raise ArcbiasError(f"{files[0].path} has no {name.upper()}, which the input needs")
    return words
