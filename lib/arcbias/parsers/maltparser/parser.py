"""Train and parse with MaltParser."""

import hashlib
import io
import os
import re
import shutil
import tempfile
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
import polars as pl
from pydantic import model_validator

from arcbias._core.cache.home import CACHE_VARIABLE
from arcbias._core.costs import Cost
from arcbias._core.errors import ArcbiasError, counted
from arcbias._core.storage import file_digest
from arcbias.learning.stored import Stored
from arcbias.parsers.dev import DevSet
from arcbias.parsers.features.parser import SvmSettings
from arcbias.parsers.maltparser import costs
from arcbias.parsers.maltparser.features import is_expressible
from arcbias.parsers.maltparser.jars import FOLDER_VARIABLE, maltparser_jars
from arcbias.parsers.maltparser.java import lean_collector, run_java
from arcbias.parsers.maltparser.options import FEATURES_FILE, NAMES, OPTIONS_FILE, maltparser_files
from arcbias.parsers.parser import Export, Predictor, Size
from arcbias.parsers.source import Keys
from arcbias.systems.derivation import derivations
from arcbias.treebank.arcs import sentence_offsets
from arcbias.treebank.reader import read
from arcbias.treebank.writer import write_words

_MODEL_CLASSES = (
    "org.maltparser.ml.lib.*;org.maltparser.core.helper.HashMap;de.bwaldvogel.liblinear.SolverType;"
    "java.lang.Enum;java.lang.Number;java.lang.Integer;java.lang.Long;!*"
)
"""MaltParser stores Java objects. Loading any others than these could run a stranger's code."""
_SHORT_RUN_MOVES = 100_000
"""Below this, Java's optimising compiler costs more time than it saves."""


class Installation(NamedTuple):
    """MaltParser's jars on this machine."""

    jars: list[Path]
    version: str
    digest: str


class MaltParser(SvmSettings):
    """MaltParser 1.9.2 with its default learner. It has nine of the shipped systems."""

    kind = "maltparser"
    program = "MaltParser"
    is_seeded = False

    @cached_property
    def installation(self) -> Installation:
        """It travels with the parser, so workers need no network to find the jars."""
        jars = maltparser_jars()
        digests = "".join(sorted(map(file_digest, jars)))
        return Installation(jars, _version(jars), hashlib.sha256(digests.encode()).hexdigest())

    @property
    def version(self) -> str:
        return self.installation.version

    @property
    def fingerprint(self) -> Keys:
        return super().fingerprint | {"jars": self.installation.digest}

    @model_validator(mode="after")
    def _has_the_features(self) -> Self:
        names = NAMES.get(self.system.name)
        for text in self.feature_texts() if names else ():
            if not is_expressible(self.parsed_feature(text), names.origins if names else {}):
                raise ArcbiasError(
                    f"MaltParser has no way to say the feature {text}; use the built-in parser"
                )
        return self

    def check(self) -> None:
        run_java(["-version"])
        for jar in self.installation.jars:
            if not jar.is_file():
                raise ArcbiasError(f"it cannot see {jar}; put {CACHE_VARIABLE} on a shared disk")

    @classmethod
    def export(cls, keys: Keys) -> Export:
        if keys["root"] == "right":
            return Export("MaltParser", {}, "no files, as it has no option for a root on the right")
        if (system := getattr(keys["system"], "name", keys["system"])) not in NAMES:
            return Export("MaltParser", {}, f"no files, as it does not have {system}")
        try:
            parser = cls.from_keys(
                {key: keys[key] for key in keys.keys() - {"name", "group", "parser"}}
            )
        except ArcbiasError:
            return Export("MaltParser", {}, "no files, as it lacks this learner or these features")
        usage = "java -jar maltparser-1.9.2.jar -f {} -F {} -m learn -c NAME -i TRAIN"
        return Export("MaltParser", maltparser_files(parser, parser.root_label), usage)

    def training_cost(self, training: Size) -> Cost:
        return costs.training_cost(self, training)

    def parsing_cost(self, training: Size, test: Size) -> Cost:
        return costs.parsing_cost(self, training, test)

    def learn_moves(
        self,
        words: pl.DataFrame,
        root_label: str,
        dev: DevSet | None,
        generator: np.random.Generator,
    ) -> Stored:
        with _private_folder() as folder:
            self._learn(words, root_label, folder)
            return {"model": (folder / "model.mco").read_bytes()}

    def open_moves(self, stored: Stored) -> Predictor:
        with zipfile.ZipFile(io.BytesIO(stored["model"])) as archive:
            heap = costs.BASE_HEAP + 16 * sum(member.file_size for member in archive.infolist())

        def predict(words: pl.DataFrame) -> pl.DataFrame:
            with _private_folder() as folder:
                # A model loads only under the name that it was trained with.
                (folder / "model.mco").write_bytes(stored["model"])
                write_words(words, folder / "input.conllu")
                self._run(["-m", "parse", "-o", "output.conllu"], folder, heap, 2 * len(words))
                parsed = read(folder / "output.conllu")
            if not parsed["id"].equals(words["id"]):
                raise ArcbiasError(
                    f"MaltParser gave back {counted(len(parsed), 'word')} for {len(words):,}"
                )
            return parsed["head", "deprel"]

        return predict

    def oracle_log(self, words: pl.DataFrame) -> list[str]:
        """The transitions of MaltParser's own oracle, a sentence a line, in its notation."""
        with _private_folder() as folder:
            self._learn(words, "root", folder, "-di", "true", "-dif", "oracle.log")
            return (folder / "oracle.log").read_text("utf-8").strip().splitlines()

    @model_validator(mode="after")
    def _has_the_system(self) -> Self:
        if self.system.name not in NAMES:
            raise ArcbiasError(
                f'MaltParser does not have {self.system.name}; give that one parser = "builtin"'
            )
        return self

    def _learn(self, words: pl.DataFrame, root_label: str, folder: Path, *extra: str) -> None:
        write_words(words.select("id", *self.columns, "head", "deprel"), folder / "input.conllu")
        for name, text in maltparser_files(self, root_label).items():
            (folder / name).write_text(text, "utf-8")
        options = ["-m", "learn", "-f", OPTIONS_FILE, *extra]
        # With its own file, the features come in its own order, which its solver is sensitive to.
        if self.feature_model() != MaltParser(system=self.system).feature_model():
            options += ["-F", FEATURES_FILE]
        self._run(options, folder, *_training_size(words, self))

    def _run(self, options: Sequence[str], folder: Path, heap: int, moves: int) -> None:
        # The jars are copied in, as MaltParser cannot load from a path with some characters in it.
        names = [f"{number}-{jar.name}" for number, jar in enumerate(self.installation.jars)]
        for jar, name in zip(self.installation.jars, names, strict=True):
            shutil.copyfile(jar, folder / name)
        machine = [f"-Xmx{heap >> 20}m", *lean_collector(), "-XX:-UsePerfData"]
        machine.append(f"-Djdk.serialFilter={_MODEL_CLASSES}")
        if moves < _SHORT_RUN_MOVES:
            machine.append("-XX:TieredStopAtLevel=1")
        program = ["-cp", os.pathsep.join(names), "org.maltparser.Malt"]
        files = ["-c", "model", "-if", "conllu", "-i", "input.conllu"]
        run_java([*machine, *program, *files, *options], folder)


def _training_size(words: pl.DataFrame, parser: MaltParser) -> tuple[int, int]:
    """The bytes of heap that training is given, and the number of its instances."""
    heads = words["head"].to_numpy().copy()
    labels = (words["deprel"].rank("dense") - 1).cast(pl.Int32).to_numpy(writable=True)
    offsets = sentence_offsets(words)
    parser.lifting.lift(heads, labels, offsets)
    instances = len(derivations(parser.variant, heads, labels, offsets).moves)
    classes = costs.UNLABELLED_CLASSES + len(
        np.unique(2 * labels + (heads > words["id"].to_numpy()))
    )
    if instances * classes >= 1 << 31:
        raise ArcbiasError(
            f"too large for MaltParser: {instances:,} training instances times {classes} classes"
            " must stay under 2^31"
        )
    return costs.training_heap(parser, Size.of(words), instances, classes), instances


@contextmanager
def _private_folder() -> Iterator[Path]:
    """Runs that share a folder spoil each other's model, and `#` or `%` in a path is fatal."""
    parent = "/tmp" if re.search("[#%]", tempfile.gettempdir()) else None
    with tempfile.TemporaryDirectory(prefix="arcbias-", dir=parent) as folder:
        yield Path(folder)


def _version(jars: Sequence[Path]) -> str:
    for jar in filter(zipfile.is_zipfile, jars):
        release = zipfile.Path(jar, "appdata/release.properties")
        if release.exists() and (
            match := re.search(r"version *= *(\S+)", release.read_text("utf-8"))
        ):
            return match[1]
    names = ", ".join(jar.name for jar in jars)
    raise ArcbiasError(f"none of the jars in {FOLDER_VARIABLE} is MaltParser: {names}")
