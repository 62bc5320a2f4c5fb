"""The model file: a zip of `model.json`, which says what it is, and of the parser's own file.

An n-version model also has such a file for each specialist.
"""

import json
import tempfile
import zipfile
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from arcbias.errors import ArcbiasError
from arcbias.outputs import Destination
from arcbias.parsing.damage import DamagedModelError, reporting_damage
from arcbias.parsing.interface import Parser
from arcbias.parsing.limits import check_input, check_tags, tags_in
from arcbias.parsing.registry import PARSERS
from arcbias.parsing.roots import Roots, with_single_roots
from arcbias.parsing.specialists import Context, in_sentences_with, overruled
from arcbias.transitions.algorithm import MST, Algorithm
from arcbias.treebank.arcs import with_new_trees
from arcbias.version import __version__

FORMAT_VERSION = 2
_FORMAT = "arcbias model"
_HEADER, _PAYLOAD = "model.json", "payload"


class Model(NamedTuple):
    """An open model file."""

    parser: Parser
    algorithm: Algorithm
    roots: Roots
    tags: Mapping[str, Collection[str]]
    """Those that it knows, by column."""
    payload: Path
    specialists: Sequence[tuple[Context, Path]] = ()
    """Where two have a say on a word, the later one has the last."""

    def parse(self, words: pl.DataFrame, single_root: bool | None = None) -> pl.DataFrame:
        """An arc table like `words`, whose heads and labels are the model's."""
        predicted = self.predict(words, single_root)
        return with_new_trees(words, predicted["pred_head"], predicted["pred_deprel"])

    def predict(self, words: pl.DataFrame, single_root: bool | None = None) -> pl.DataFrame:
        """The words, with `pred_head` and `pred_deprel`. By default, with roots as in training."""
        check_input(words, self.algorithm.columns())
        check_tags(words, self.tags)
        parsed = words.hstack(self.parser.parse(words, self.algorithm, self.payload))
        for context, payload in self.specialists:
            holds = context.holds(self.algorithm.tags)
            if len(sentences := words.filter(in_sentences_with(holds))):
                opinion = sentences.hstack(self.parser.parse(sentences, self.algorithm, payload))
                parsed = overruled(parsed, holds, opinion)
        is_single = self.roots.are_single if single_root is None else single_root
        return with_single_roots(parsed, self.roots) if is_single else parsed


def train_model(
    parser: Parser, words: pl.DataFrame, algorithm: Algorithm, seed: int, out: Destination
) -> None:
    """Train, and write the model."""
    with (
        out.writing(has_mark=_is_model) as draft,
        tempfile.TemporaryDirectory(prefix="arcbias-") as scratch,
    ):
        payload = Path(scratch) / _PAYLOAD
        parser.train(words, algorithm, payload, np.random.default_rng(seed))
        header = {
            "format": _FORMAT,
            "format_version": FORMAT_VERSION,
            "arcbias": __version__,
            "parser": parser.name,
            "parser_version": parser.version,
            "algorithm": algorithm.model_dump(),
            "seed": seed if parser.is_seeded else None,
            "roots": dict(Roots.of(words)),
            "tags": tags_in(words, algorithm.columns()),
        }
        _write(draft, header, {_PAYLOAD: payload.read_bytes()})


def join_models(general: Path, specialists: Sequence[tuple[Context, Path]], file: Path) -> None:
    """Make one model of several that share a parser and an algorithm."""
    with zipfile.ZipFile(general) as archive:
        header, payloads = json.loads(archive.read(_HEADER)), {_PAYLOAD: archive.read(_PAYLOAD)}
    for number, (_, specialist) in enumerate(specialists):
        with zipfile.ZipFile(specialist) as archive:
            payloads[f"{_PAYLOAD}-{number}"] = archive.read(_PAYLOAD)
    _write(file, {**header, "specialists": [dict(each) for each, _ in specialists]}, payloads)


def _write(file: Path, header: Mapping[str, Any], payloads: Mapping[str, bytes]) -> None:
    # A ZipInfo has a fixed date, so the same training gives the same bytes.
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr(zipfile.ZipInfo(_HEADER), json.dumps(header, indent=2))
        for name, payload in payloads.items():
            archive.writestr(zipfile.ZipInfo(name), payload)


@contextmanager
def open_model(file: Path) -> Iterator[Model]:
    """Unpack a model, and get its parser ready."""
    try:
        with file.open("rb") as stream, tempfile.TemporaryDirectory(prefix="arcbias-") as scratch:
            with reporting_damage():
                archive = zipfile.ZipFile(stream)
                header = json.loads(archive.read(_HEADER))
                is_later = header["format_version"] > FORMAT_VERSION
            if is_later:
                raise ArcbiasError(
                    f"{file}: the model has the later format {header['format_version']}, and this"
                    f" arcbias reads up to {FORMAT_VERSION}; upgrade arcbias"
                )
            with reporting_damage():
                find_parser = PARSERS[header["parser"]]
                algorithm = Algorithm.checked(header["algorithm"])
                payload = Path(archive.extract(_PAYLOAD, scratch))
                specialists = [
                    (Context.checked(each), Path(archive.extract(f"{_PAYLOAD}-{number}", scratch)))
                    for number, each in enumerate(header.get("specialists", []))
                ]
                if algorithm.has_transitions == (header["parser"] == MST):
                    raise ValueError("its parser cannot run its algorithm")
            parser = find_parser()
            if header["format_version"] == 1:
                header |= _from_format_1(header, parser.vocabularies(payload))
            with reporting_damage():
                roots = Roots.model_validate(header["roots"])
                tags = {
                    name: list(map(str, header["tags"][name]))
                    for name in algorithm.columns()
                    if name in header["tags"]
                }
            yield Model(parser, algorithm, roots, tags, payload, specialists)
    except DamagedModelError as error:
        raise ArcbiasError(f"{file}: {error}") from None


def _from_format_1(
    header: Mapping[str, Any], known: Mapping[str, Collection[str]]
) -> dict[str, Any]:
    """Its header says nothing of the training data, so the parser's own file has to."""
    roots = Roots.guessed(known.get("deprel", ()), str(header.get("root_label")))
    return {"roots": roots, "tags": known}


def _is_model(file: Path) -> bool:
    try:
        with reporting_damage(), zipfile.ZipFile(file) as archive:
            return bool(json.loads(archive.read(_HEADER))["format"] == _FORMAT)
    except DamagedModelError:
        return False
