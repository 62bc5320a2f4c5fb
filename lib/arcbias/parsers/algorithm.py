"""An algorithm: a parser's settings, under the name and in the group that a study gives them."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any, Self

from pydantic_core import core_schema

from arcbias._core.errors import ArcbiasError, unknown
from arcbias._core.settings import read_toml
from arcbias._core.storage import public_name
from arcbias._core.user_code import names_python_file
from arcbias.parsers.encoder import encoder_beside
from arcbias.parsers.features.parser import SvmSettings
from arcbias.parsers.outside import OutsideParses
from arcbias.parsers.parser import Keys, Parser
from arcbias.parsers.registry import (
    CONTROLS,
    DEFAULT_PARSER,
    PARSERS,
    TUNED,
    learners_of,
    parser_class,
)
from arcbias.parsers.transition import ALLOW_ROOT
from arcbias.systems.registry import SHIPPED, system_names
from arcbias.systems.system import System, Variant

SETTINGS_SUFFIX = ".toml"
CONTROL = "control"
GROUPS = ("projective", "non-projective", CONTROL)

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Algorithm:
    """What a study compares: a parser with all its settings, under a name.

    As the type of a job's key, it takes whatever `Algorithm.of` does.
    """

    name: str
    """What the results call it."""
    group: str
    """The algorithms that it is compared with. By default, those that build the same trees."""
    parser: Parser

    @classmethod
    def of(cls, given: "AlgorithmLike", parser: str | None = None) -> "Algorithm":
        """From a name, a System, the path of a .py or .toml file, or a dictionary of keys.

        `parser`, such as `"maltparser"`, is used if the keys name none.
        """
        default_parser = parser if parser in PARSERS and parser not in CONTROLS else DEFAULT_PARSER
        if isinstance(given, Algorithm):
            return given
        if isinstance(given, Mapping):
            return cls._from_keys(dict(given), default_parser)
        if not isinstance(given, System | str | PathLike):
            raise ArcbiasError(f"should be a name, a path or a table of keys, not {given!r}")
        if isinstance(given, System) or names_python_file(given):
            return cls._from_keys({"system": given}, default_parser)
        if (name := str(given)).lower().endswith(SETTINGS_SUFFIX):
            return cls._from_file(Path(name).expanduser(), default_parser)
        if name not in (*SHIPPED, *CONTROLS, *TUNED) and name not in system_names():
            hint = ", or give the path of a .py or .toml file"
            names = [*system_names(), *CONTROLS, *TUNED]
            raise ArcbiasError(f"{unknown('algorithm', name, names)}{hint}")
        return cls._from_keys({"system": name}, default_parser)

    def changed(self, /, **changes: Any) -> Self:
        """With other settings. Another system or parser brings its own group and options.

        It also brings its own name, unless the user has chosen one.
        """
        keys, kind = self.to_keys(), changes.get("parser", self.parser.kind)
        old_system = keys.get("system", self.parser.kind)
        system = changes.get("system", old_system)
        if isinstance(system, str) and system in TUNED:
            raise ArcbiasError(f"{system} is an algorithm, and no system: --algorithm {system}")
        if system not in (old_system, getattr(old_system, "name", old_system)):
            own = self.variant.system.option_names if self.variant else ["parser"]
            keys = _without(keys, "group", "root", *own)
            if system in CONTROLS:
                kind = system
            elif not self.variant:
                kind = changes.get("parser", DEFAULT_PARSER)
        if isinstance(kind, str) and kind in PARSERS and not self.is_outside:
            keys = self._inherited(keys, kind, changes.get("learner"))
        if "encoder" in changes:
            keys = _without(keys, "encoder_revision")
        if ALLOW_ROOT in changes:
            keys = _without(keys, "root")
        if self.name == self.parser.default_name:
            keys = _without(keys, "name")
        changed = self._from_keys(keys | changes, DEFAULT_PARSER)
        return self._retuned(changed, changes) if self.name in TUNED else changed

    def _retuned(self, changed: Self, changes: Keys) -> Self:
        """With another system or learner, a tuned algorithm is no longer what its name says."""
        old, new = self.parser, changed.parser
        if (type(new), new.default_name) == (type(old), old.default_name):
            return changed
        changed = replace(changed, name=changes.get("name", new.default_name))
        if new.beam_does_harm and "beam" not in changes:
            changed = changed.changed(beam=1)
        if new.variant and not new.variant.system.projective and "pseudo_projective" not in changes:
            # Its lifting would leave a non-projective system nothing to do.
            return changed.changed(pseudo_projective="none")
        return changed

    def _inherited(self, keys: Keys, kind: str, learner: object) -> Keys:
        """Those that a user has chosen, as far as another parser or learner has them too."""
        old = type(self.parser)
        is_chosen = old is not PARSERS[old.kind] and keys["learner"] in learners_of(kind)
        new = parser_class(kind, learner or (keys["learner"] if is_chosen else None))
        if new is old:
            return keys
        lost = [
            key
            for key, field in old.model_fields.items()
            if key not in new.model_fields or (key in keys and keys[key] == field.default)
        ]
        if self.variant and kind in CONTROLS:
            lost += ["parser", "group", *self.variant.system.option_names]
        return _without(keys, *lost) | {"learner": new.model_fields["learner"].default}

    @property
    def variant(self) -> Variant | None:
        """Its system with the options chosen. None for a parser that has no transitions."""
        return self.parser.variant

    @property
    def is_outside(self) -> bool:
        """Whether another program has made its parses."""
        return isinstance(self.parser, OutsideParses)

    @property
    def fingerprint(self) -> list[object]:
        return [self.name, self.group, self.parser.fingerprint]

    def to_keys(self) -> Keys:
        """Every setting, flat, as users type them."""
        own = {"name": self.name, "group": self.group, "parser": self.parser.kind}
        return own | self.parser.to_keys()

    def to_json(self) -> Keys:
        """The same, with its system as results may show it: by name, or by its file's name."""
        keys = self.to_keys() | self.parser.public_keys()
        if system := keys.get("system"):
            keys["system"] = public_name(system.reference or system.name)
        if "parses" in keys:
            keys["parses"] = public_name(keys["parses"])
        return keys

    @classmethod
    def __get_pydantic_core_schema__(cls, source: Any, handler: Any) -> core_schema.CoreSchema:
        def from_job(given: Any, info: core_schema.ValidationInfo) -> Algorithm:
            return cls.of(given, (info.data or {}).get("parser"))

        as_json = core_schema.plain_serializer_function_ser_schema(cls.to_json)
        return core_schema.with_info_plain_validator_function(from_job, serialization=as_json)

    @classmethod
    def _from_file(cls, file: Path, default_parser: str) -> Self:
        if not file.is_file():
            raise ArcbiasError(f"{file}: no such file")
        keys = read_toml(file)
        if names_python_file(keys.get("system")):
            keys["system"] = file.parent / Path(keys["system"]).expanduser()
        if isinstance(keys.get("parses"), str):
            keys["parses"] = file.parent / Path(keys["parses"]).expanduser()
        if isinstance(keys.get("encoder"), str):
            keys["encoder"] = encoder_beside(file, keys["encoder"])
        try:
            return cls._from_keys({"name": file.stem, **keys}, default_parser)
        except ArcbiasError as error:
            raise ArcbiasError(f"{file}: {error}") from None

    @classmethod
    def _from_keys(cls, keys: Keys, default_parser: str) -> Self:
        if isinstance(tuned := keys.get("system"), str) and tuned in TUNED:
            keys = {"name": tuned} | TUNED[tuned] | _without(keys, "system")
        if keys.get("system") in CONTROLS and "parses" not in keys:
            keys = _as_control(keys)
        kinds = {OutsideParses.kind: OutsideParses} if "parses" in keys else PARSERS
        kind = keys.get("parser", OutsideParses.kind if "parses" in keys else default_parser)
        if "parses" in keys and kind != OutsideParses.kind:
            raise ArcbiasError("parses come from another program, so leave out the key parser")
        if not isinstance(kind, str) or kind not in kinds:
            raise unknown("parser", kind, kinds)
        if kind in CONTROLS and "system" in keys:
            system = getattr(keys["system"], "name", keys["system"])
            raise ArcbiasError(f"the parser {kind} has no transitions, and cannot run {system}")
        settings = kinds[kind] if "parses" in keys else parser_class(kind, keys.get("learner"))
        _refuse_keys_of_other_learners(keys, settings)
        parser = settings.from_keys(_without(keys, "name", "group", "parser"))
        name = keys.get("name", parser.default_name)
        if not isinstance(name, str) or not name:
            raise ArcbiasError(f"name: should be some text, not {name!r}")
        if (group := keys.get("group", _group_of(parser))) not in GROUPS:
            raise unknown("group", group, GROUPS)
        if (group == CONTROL) != (parser.variant is None):
            raise ArcbiasError(
                f'the group "{CONTROL}" is for {", ".join(CONTROLS)} and for parses with no system,'
                " which can be in no other"
            )
        return cls(name, group, parser)


AlgorithmLike = Algorithm | System | str | PathLike[str] | Mapping[str, Any]


def algorithms_for(parser: str, algorithms: Sequence[Algorithm]) -> list[Algorithm]:
    """Those that a job's parser can run. One with no transitions takes the place of the rest."""
    outside = [each for each in algorithms if each.is_outside]
    trained = [each for each in algorithms if not each.is_outside]
    if parser not in CONTROLS or not any(each.variant for each in trained):
        return list(algorithms)
    names = ", ".join(each.name for each in trained if each.variant)
    log.warning("the parser %s has no transitions, and runs in the place of %s", parser, names)
    own = trained[0].changed(parser=parser, name=parser)
    return [*([each for each in trained if not each.variant] or [own]), *outside]


def _refuse_keys_of_other_learners(keys: Keys, settings: type[Parser]) -> None:
    for learner, other in learners_of(settings.kind).items():
        for key in keys.keys() & other.model_fields.keys() - settings.model_fields.keys():
            raise ArcbiasError(
                f'{key} is a setting of learner = "{learner}", and the learner here is'
                f" {settings.model_fields['learner'].default}"
            )


def _as_control(keys: Keys) -> Keys:
    """A control can be named as a `system`, beside the default values of the keys that it lacks."""
    idle = {name: field.default for name, field in SvmSettings.model_fields.items()}
    idle |= {name: False for system in SHIPPED.values() for name in system.option_names}
    own = {"parser": keys["system"]}
    if keys.get(ALLOW_ROOT) is False:
        own["root"] = "none"
    learners = learners_of(keys["system"])
    has = learners.get(str(keys.get("learner")), PARSERS[keys["system"]]).model_fields
    return own | {
        key: value
        for key, value in _without(keys, "system", "parser", ALLOW_ROOT).items()
        if key in has or key not in idle or idle[key] != value
    }


def _group_of(parser: Parser) -> str:
    if parser.variant is None:
        return CONTROL
    return "projective" if parser.variant.system.projective else "non-projective"


def _without(keys: Keys, *names: str) -> Keys:
    return {key: value for key, value in keys.items() if key not in names}
