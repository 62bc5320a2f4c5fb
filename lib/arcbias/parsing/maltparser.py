"""MaltParser as a back end, with its default learner."""

import hashlib
import os
import re
import shutil
import tempfile
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import polars as pl

from arcbias.cache.home import CACHE_VARIABLE
from arcbias.costs import Cost
from arcbias.errors import ArcbiasError, counted
from arcbias.parsing import malt_costs
from arcbias.parsing.damage import reporting_damage
from arcbias.parsing.interface import Size
from arcbias.parsing.jars import FOLDER_VARIABLE, maltparser_jars
from arcbias.parsing.java import lean_collector, run_java
from arcbias.parsing.lifting import lift
from arcbias.parsing.limits import check_training_input
from arcbias.parsing.malt_options import FEATURES_FILE, OPTIONS_FILE, maltparser_files
from arcbias.parsing.roots import commonest_root_label, with_dummy_root, without_dummy_root
from arcbias.storage import file_digest, revealing_full_disk
from arcbias.transitions.algorithm import Algorithm
from arcbias.transitions.derivation import derive
from arcbias.transitions.state import Move
from arcbias.treebank.arcs import sentence_offsets
from arcbias.treebank.reader import read
from arcbias.treebank.writer import write_words

_MODEL_CLASSES = (
    "org.maltparser.ml.lib.*;org.maltparser.core.helper.HashMap;de.bwaldvogel.liblinear.SolverType;"
    "java.lang.Enum;java.lang.Number;java.lang.Integer;java.lang.Long;!*"
)
"""MaltParser stores Java objects. Loading any others than these could run a stranger's code."""
_SYMBOL_TABLES = {"upos": "UPOSTAG", "xpos": "XPOSTAG", "deprel": "DEPREL"}
_SHORT_RUN_MOVES = 100_000
"""Below this, Java's optimising compiler costs more time than it saves."""


@dataclass(frozen=True)
class MaltParser:
    jars: tuple[Path, ...]
    version: str
    fingerprint: str
    name: str = "maltparser"
    is_seeded: bool = False

    @classmethod
    def locate(cls) -> Self:
        """Check that Java runs, and get the jars."""
        run_java(["-version"])
        jars = maltparser_jars()
        digests = "".join(sorted(map(file_digest, jars)))
        return cls(tuple(jars), _version(jars), hashlib.sha256(digests.encode()).hexdigest())

    def check(self) -> None:
        run_java(["-version"])
        for jar in self.jars:
            if not jar.is_file():
                raise ArcbiasError(f"it cannot see {jar}; put {CACHE_VARIABLE} on a shared disk")

    def training_cost(self, algorithm: Algorithm, training: Size) -> Cost:
        return malt_costs.training_cost(algorithm, training)

    def parsing_cost(self, algorithm: Algorithm, training: Size, test: Size) -> Cost:
        return malt_costs.parsing_cost(algorithm, training, test)

    def train(
        self, words: pl.DataFrame, algorithm: Algorithm, model: Path, generator: np.random.Generator
    ) -> None:
        with _private_folder() as folder:
            self._learn(words, algorithm, folder)
            shutil.move(folder / "model.mco", model)

    def parse(self, words: pl.DataFrame, algorithm: Algorithm, model: Path) -> pl.DataFrame:
        words = with_dummy_root(words, algorithm)
        with _private_folder() as folder:
            # A model loads only under the name that it was trained with.
            shutil.copyfile(model, folder / "model.mco")
            write_words(
                words.select(pl.exclude("head", "deprel", "deps", "misc")), folder / "input.conllu"
            )
            with reporting_damage(), zipfile.ZipFile(model) as archive:
                unpacked = sum(member.file_size for member in archive.infolist())
            heap = malt_costs.BASE_HEAP + 16 * unpacked
            self._run(["-m", "parse", "-o", "output.conllu"], folder, heap, 2 * len(words))
            parsed = read(folder / "output.conllu")
        if not parsed["id"].equals(words["id"]):
            raise ArcbiasError(
                f"MaltParser gave back {counted(len(parsed), 'word')} for {len(words):,}"
            )
        predictions = parsed.select(pred_head="head", pred_deprel="deprel")
        return without_dummy_root(predictions, words["id"], algorithm)

    def vocabularies(self, model: Path) -> dict[str, list[str]]:
        """After a header, each symbol table has its name, and a numbered line for each value."""
        with reporting_damage():
            text = zipfile.Path(model, "model/symboltables.sym").read_text("utf-8")
        tables = dict(re.findall(r"^(\w+)\n((?:.+\n)*)", text.partition("\n\n")[2], re.MULTILINE))
        return {
            name: [line.partition("\t")[2] for line in tables[own].splitlines()]
            for name, own in _SYMBOL_TABLES.items()
            if own in tables
        }

    def oracle_log(self, words: pl.DataFrame, algorithm: Algorithm) -> list[str]:
        """The transitions of MaltParser's own oracle, a sentence a line, in its notation."""
        with _private_folder() as folder:
            self._learn(words, algorithm, folder, "-di", "true", "-dif", "oracle.log")
            return (folder / "oracle.log").read_text("utf-8").strip().splitlines()

    def _learn(self, words: pl.DataFrame, algorithm: Algorithm, folder: Path, *extra: str) -> None:
        check_training_input(words, algorithm.columns())
        algorithm = algorithm.changed(
            root_label=algorithm.root_label or commonest_root_label(words)
        )
        words = with_dummy_root(words, algorithm)
        write_words(
            words.select("id", *algorithm.columns(), "head", "deprel"), folder / "input.conllu"
        )
        for name, text in maltparser_files(algorithm).items():
            (folder / name).write_text(text, "utf-8")
        options = ["-m", "learn", "-f", OPTIONS_FILE, *extra]
        # With its own file, the features come in its own order, which its solver is sensitive to.
        if algorithm.feature_model() != Algorithm.named(algorithm.system).feature_model():
            options += ["-F", FEATURES_FILE]
        self._run(options, folder, *_training_size(words, algorithm))

    def _run(self, options: Sequence[str], folder: Path, heap: int, moves: int) -> None:
        # The jars are copied in, as MaltParser cannot load from a path with some characters in it.
        names = [f"{number}-{jar.name}" for number, jar in enumerate(self.jars)]
        for jar, name in zip(self.jars, names, strict=True):
            shutil.copyfile(jar, folder / name)
        machine = [f"-Xmx{heap >> 20}m", *lean_collector(), "-XX:-UsePerfData"]
        machine.append(f"-Djdk.serialFilter={_MODEL_CLASSES}")
        if moves < _SHORT_RUN_MOVES:
            machine.append("-XX:TieredStopAtLevel=1")
        program = ["-cp", os.pathsep.join(names), "org.maltparser.Malt"]
        files = ["-c", "model", "-if", "conllu", "-i", "input.conllu"]
        with revealing_full_disk(folder):
            run_java([*machine, *program, *files, *options], folder)


def _training_size(words: pl.DataFrame, algorithm: Algorithm) -> tuple[int, int]:
    """The bytes of heap that training is given, and the number of its instances."""
    heads = words["head"].to_numpy(writable=True)
    labels = (words["deprel"].rank("dense") - 1).cast(pl.Int32).to_numpy(writable=True)
    offsets = sentence_offsets(words)
    lift(algorithm, heads, labels, offsets)
    instances = len(derive(algorithm.rules, heads, labels, offsets).moves)
    classes = len(Move) + len(np.unique(2 * labels + (heads > words["id"].to_numpy())))
    if instances * classes >= 1 << 31:
        raise ArcbiasError(
            f"too large for MaltParser: {instances:,} training instances times {classes} classes"
            " must stay under 2^31"
        )
    return malt_costs.training_heap(algorithm, Size.of(words), instances, classes), instances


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
