"""The keys that a user has chosen, as plain values: a preset's, then a file's, then the rest."""

import os
from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple, Self

from arcbias._core.errors import ArcbiasError, unknown
from arcbias._core.settings import read_toml
from arcbias._core.user_code import SUFFIX, UserFile, names_python_file
from arcbias.encodings.encoding import Encoding
from arcbias.encodings.registry import ENCODINGS, SHIPPED_ENCODINGS, find_spelling
from arcbias.parsers.encoder import encoder_beside
from arcbias.parsers.finished import FinishedModel
from arcbias.parsers.outside import OutsideParses
from arcbias.parsers.parser import BUILTIN, LABELLER, Parser
from arcbias.parsers.registry import (
    CONTROLS,
    PARSERS,
    class_of,
    find_parser,
    learners_of,
    parser_names,
)
from arcbias.parsers.source import Keys
from arcbias.parsers.spellings import spelt_out
from arcbias.systems.definitions import Definition
from arcbias.systems.registry import SHIPPED, SYSTEMS
from arcbias.systems.system import System

SETTINGS_SUFFIX, MODEL_SUFFIX = ".toml", ".model"
ACCURATE = "accurate"
_TUNED_SYSTEM = {"system": "arc-eager", "root": "right", "pseudo_projective": "head"}
TUNED: dict[str, Keys] = {
    ACCURATE: {**_TUNED_SYSTEM, "learner": "perceptron", "beam": 8, "features": ["rich"]},
    "fast": {**_TUNED_SYSTEM, "learner": "perceptron", "oracle": "dynamic", "features": ["lean"]},
    "neural": {**_TUNED_SYSTEM, "learner": "neural"},
}
"""The presets: by name, the best settings that were found on dev sets for a learner."""
_SHIPPED_NAMES = (*SHIPPED, *SHIPPED_ENCODINGS, *CONTROLS, *TUNED)


class Choices(NamedTuple):
    """Nothing here has been validated, and no default has been filled in."""

    keys: Keys
    tuned: frozenset[str] = frozenset()
    """The keys whose values are still a preset's."""

    @classmethod
    def of(cls, given: Any, parser: str = BUILTIN) -> Self:
        """From anything that names an algorithm. `parser` runs a system that names none."""
        keys = _found(given if isinstance(given, Mapping) else _keys_named(given))
        if isinstance(name := keys.get("system"), str) and name in TUNED:
            preset = _found({"name": name, "parser": BUILTIN, **TUNED[name]})
            return cls(preset, frozenset(preset)).overlaid(without(keys, "system"))
        return cls(keys if is_untrained(keys) else _found({"parser": parser}) | keys)

    @property
    def parser(self) -> type[Parser]:
        return class_of(self.keys["parser"], self.keys.get("learner"))

    def overlaid(self, given: Mapping[str, Any]) -> Self:
        """With more keys on top. Those below go if they were for another system or parser."""
        changes, keys = _found(given), self.keys
        if isinstance(name := changes.get("system"), str):
            raise ArcbiasError(f"{name} is an algorithm, and no system: --algorithm {name}")
        if "encoder" in changes:
            keys = without(keys, "encoder_revision")
        old, new = keys.get("system"), changes.get("system", keys.get("system"))
        if is_untrained(keys):
            changes = changes if "parser" in given else without(changes, "parser")
        else:
            usual = keys["parser"] if type(old) is type(new) else PARSERS[BUILTIN]
            parser: type[Parser] = changes.get("parser") or usual
            changes["parser"] = parser
            learner = keys.get("learner") if keys.get("learner") in learners_of(parser) else None
            kind = class_of(parser, changes.get("learner", learner))
            if kind is not self.parser:
                lost = self.parser.model_fields.keys() - kind.model_fields.keys()
                keys = without(keys, *lost, *([] if learner else ["learner"]))
                new = new if "system" in kind.model_fields else changes.get("system")
        if (old and old.name) != (new and new.name):
            root = ["root"] if new or "root" in self.tuned else []
            keys = without(keys, "group", *root, *(old.option_names if old else ()))
            if keys.get("name") == (old.name if old else keys.get("parser", OutsideParses).kind):
                keys = without(keys, "name")
        merged = type(self)(keys | changes, (self.tuned & keys.keys()) - given.keys())
        is_same = not self.tuned or (merged.parser is self.parser and new == old)
        return merged if is_same else merged._without_misfits()

    def _without_misfits(self) -> Self:
        """With another system or learner, a preset loses its name, and whatever would do harm."""
        misfits = {"name"}
        if isinstance(system := self.keys.get("system"), System) and not system.projective:
            # Lifting would leave it nothing to do, and a beam is refused if it compares all pairs.
            misfits |= {"pseudo_projective", *(["beam"] if system.scans else [])}
        return type(self)(without(self.keys, *misfits & self.tuned), self.tuned - misfits)


def without(keys: Mapping[str, Any], *names: str) -> Keys:
    return {key: value for key, value in keys.items() if key not in names}


def names_model_file(name: str, folder: Path = Path()) -> bool:
    """A model's file may have any name, but none that is an algorithm's."""
    # Path.is_file raises on text that is too long for a file's name.
    is_there = os.path.isfile(folder / os.path.expanduser(name))  # noqa: PTH111, PTH113
    is_taken = name in _SHIPPED_NAMES or name.lower().endswith((SUFFIX, SETTINGS_SUFFIX))
    return name.lower().endswith(MODEL_SUFFIX) or (is_there and not is_taken)


def is_untrained(keys: Keys) -> bool:
    """Whether they name another program's parses, or a model's file."""
    return "parses" in keys or (
        "model" in keys
        and keys.get("parser", FinishedModel.kind) == FinishedModel.kind
        and "system" not in keys
    )


def _keys_named(given: Any) -> Keys:
    if isinstance(given, Definition | Parser | type):
        return {"system" if isinstance(given, Definition) else "parser": given}
    if not isinstance(given, str | PathLike):
        raise ArcbiasError(f"should be a name, a path or a table of keys, not {given!r}")
    if names_python_file(name := os.fspath(given)):
        return {"system" if UserFile.at(name).value("PARSER") is None else "parser": name}
    if name.lower().endswith(SETTINGS_SUFFIX):
        return _keys_in(Path(name).expanduser())
    if name in _SHIPPED_NAMES or name in (*SYSTEMS.names(), *ENCODINGS.names()):
        return {"system": name}
    if name in (others := [each for each in parser_names() if each not in PARSERS]):
        return {"parser": name}
    if not names_model_file(name):
        names = [*SYSTEMS.names(), *ENCODINGS.names(), *CONTROLS, *TUNED, *others]
        hint = ", or give the path of a .py or .toml file"
        raise ArcbiasError(f"{unknown('algorithm', name, names)}{hint}")
    return {"model": name}


def _keys_in(file: Path) -> Keys:
    """With each path taken from the file's own folder."""
    if not file.is_file():
        raise ArcbiasError(f"{file}: no such file")
    keys = {"name": file.stem} | read_toml(file)
    for key, value in keys.items():
        if isinstance(value, str) and (key == "parses" or _names_code_or_model(key, value, keys)):
            keys[key] = file.parent / Path(value).expanduser() if key != "name" else value
    if isinstance(keys.get("encoder"), str):
        keys["encoder"] = encoder_beside(file, keys["encoder"])
    return keys


def _names_code_or_model(key: str, value: str, keys: Keys) -> bool:
    return names_python_file(value) or (key == "model" and is_untrained(keys))


def _found(given: Mapping[str, Any]) -> Keys:
    """With the system and the parser themselves in place of their names or files."""
    keys = spelt_out(given)
    if "system" in keys and str(keys["system"]) not in TUNED:
        keys["system"] = find_spelling(keys["system"])
    if (keys.get("parser") == OutsideParses.kind and "parses" in keys) or (
        keys.get("parser") == FinishedModel.kind and "model" in keys
    ):
        del keys["parser"]
    if isinstance(keys.get("system"), Encoding) and "parses" not in keys:
        keys.setdefault("parser", LABELLER)
    if "parser" in keys:
        found = find_parser(keys["parser"])
        own = {} if isinstance(found, type) else found.model_dump(exclude_unset=True)
        keys = own | keys | {"parser": class_of(found)}
    return keys
