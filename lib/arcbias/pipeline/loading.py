"""Open a model's file, of any format. Nothing in the file can name code to be run."""

import io
import json
import zipfile
from typing import Any, NamedTuple, Self

from arcbias._core.errors import ArcbiasError
from arcbias.learning.stored import reporting_damage
from arcbias.parsers.algorithm import Algorithm
from arcbias.parsers.parser import Keys, Parser
from arcbias.parsers.registry import CONTROLS
from arcbias.parsers.roots import Roots
from arcbias.pipeline.model import FORMAT_VERSION, HEADER, PAYLOAD, TAGGER, TOKENISER, Model, zipped
from arcbias.systems.contract import behaviour_digest
from arcbias.systems.registry import (
    SHIPPED,
    SystemLike,
    ensure_checked,
    find_system,
    system_named,
    system_names,
)
from arcbias.systems.system import System

_OF_THE_MACHINE = ("encoder", "device", "threads")
"""The settings that say where a model parses, and where it finds its encoder."""


class ModelFile(NamedTuple):
    """What a model's file holds."""

    header: dict[str, Any]
    payloads: dict[str, bytes]

    @classmethod
    def of(cls, content: bytes) -> Self:
        with reporting_damage(), zipfile.ZipFile(io.BytesIO(content)) as archive:
            header = json.loads(archive.read(HEADER))
            is_later = header["format_version"] > FORMAT_VERSION
            names = [name for name in archive.namelist() if name.startswith(PAYLOAD)]
            payloads = {name: archive.read(name) for name in names}
        if is_later:
            raise ArcbiasError(
                f"the model has the later format {header['format_version']}, and this arcbias"
                f" reads up to {FORMAT_VERSION}; upgrade arcbias"
            )
        return cls(header, payloads)

    def renamed(self, name: str) -> bytes:
        """The file's content, with another name for its algorithm."""
        header = self.header | {"algorithm": self.header["algorithm"] | {"name": name}}
        return zipped(header, self.payloads)

    def model(self, system: SystemLike | None = None, **changes: Any) -> Model:
        """`system` is for a model whose own is neither shipped nor installed."""
        header = self.header
        with reporting_damage():
            keys, payload = (
                {**header["algorithm"], "parser": header["parser"]},
                self.payloads[PAYLOAD],
            )
            if (str(keys.get("system", keys["parser"])) in CONTROLS) != (
                keys["parser"] in CONTROLS
            ):
                raise ValueError("its parser cannot run its algorithm")
        if keys["parser"] not in CONTROLS:
            keys["system"] = stored_system(str(keys["system"]), system)
        elif system is not None:
            raise ArcbiasError(f"the parser {keys['parser']} has no transition system to be named")
        with reporting_damage():
            algorithm = Algorithm.of(keys)
        parser = algorithm.parser.for_this_machine()
        parser = _changed(parser, changes) if changes else parser
        if parser.variant and parser.variant.system.name not in SHIPPED:
            ensure_checked(parser.variant.system)
            if behaviour_digest(parser.variant) != header.get("system_digest"):
                raise ArcbiasError(
                    f"the moves or the addresses of {parser.variant.system.name} have changed since"
                    " the model was trained; train it again, or name the earlier file"
                )
        if header["format_version"] == 1:
            # Its header says nothing of the training data, so the parser's own file has to.
            known = parser.vocabularies(payload)
            roots = Roots.guessed(known.get("deprel", ()), str(header.get("root_label")))
            header = header | {"roots": roots, "tags": known}
        with reporting_damage():
            tags = header["tags"]
            return Model(
                name=algorithm.name,
                parser=parser,
                parser_version=str(header["parser_version"]),
                seed=header["seed"],
                roots=Roots.model_validate(header["roots"]),
                tags={name: list(map(str, tags[name])) for name in parser.columns if name in tags},
                payload=payload,
                tagger=self.payloads[TAGGER] if parser.needs_tagger else None,
                tokeniser=self.payloads.get(TOKENISER),
                dev_scores=dict(header.get("dev_scores", {})),
                unbuilt_trees=header.get("unbuilt_trees"),
                has_spaced_pieces=bool(header.get("has_spaced_pieces")),
            )


def _changed(parser: Parser, changes: Keys) -> Parser:
    keys = parser.to_keys()
    free = [key for key in _OF_THE_MACHINE if keys.get(key) is not None]
    for key in changes.keys() - {*free}:
        others = f"only {', '.join(free)} can" if free else "no setting of this one can"
        raise ArcbiasError(f"{key} cannot be changed once a model is trained; {others}")
    return parser.from_keys(keys | changes)


def stored_system(name: str, given: SystemLike | None) -> System:
    """The system that a model or a run knows by name: the one given, or an installed one."""
    if given is None:
        if name not in SHIPPED and name not in system_names():
            raise ArcbiasError(
                f"the model needs the transition system {name!r}, which is not installed. Name its"
                " file with --system FILE (in Python, system=FILE)"
            )
        return system_named(name)
    if (system := find_system(given)).name != name:
        raise ArcbiasError(f"the model needs the system {name!r}, and not {system.name!r}")
    return system
