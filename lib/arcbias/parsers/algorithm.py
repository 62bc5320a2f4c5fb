"""An algorithm: a parser's settings, under the name and in the group that a study gives them."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any, Self

from pydantic_core import core_schema

from arcbias._core.errors import ArcbiasError, unknown
from arcbias._core.user_code import file_of
from arcbias.encodings.encoding import Encoding
from arcbias.parsers.choices import ACCURATE, SETTINGS_SUFFIX, TUNED, Choices, without
from arcbias.parsers.finished import FinishedModel
from arcbias.parsers.outside import OutsideParses
from arcbias.parsers.parser import BUILTIN, LABELLER, Parser
from arcbias.parsers.registry import PARSERS, ParserLike, find_parser, has_moves, learners_of
from arcbias.parsers.source import Keys, ParseSource
from arcbias.parsers.spellings import spelt_out
from arcbias.systems.system import System, Variant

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
    source: ParseSource
    choices: Choices = field(compare=False, repr=False)

    @classmethod
    def of(cls, given: "AlgorithmLike", parser: ParserLike | None = None) -> "Algorithm":
        """From a name, a System, an Encoding, a Parser, a file's path, or a dict of keys.

        `parser`, such as `"maltparser"`, runs a system if the keys name no parser.
        """
        if isinstance(given, Algorithm):
            return given
        is_usable = isinstance(parser, str) and parser in PARSERS and has_moves(parser)
        try:
            return cls.validated(Choices.of(given, str(parser) if is_usable else BUILTIN))
        except ArcbiasError as error:
            is_file = isinstance(given, str | PathLike) and str(given).endswith(SETTINGS_SUFFIX)
            if not is_file or str(error).startswith(str(file := Path(str(given)).expanduser())):
                raise
            raise ArcbiasError(f"{file}: {error}") from None

    def changed(self, /, **changes: Any) -> Self:
        """With other settings. Another system or parser brings its own group and options.

        It also brings its own name, unless the user has chosen one.
        """
        return self.validated(self.choices.overlaid(changes))

    @classmethod
    def validated(cls, choices: Choices) -> Self:
        keys, own = choices.keys, without(choices.keys, "name", "group", "parser")
        if "parses" in keys and "parser" in keys:
            raise ArcbiasError("parses come from another program, so leave out the key parser")
        if "parses" in keys:
            source: ParseSource = OutsideParses.from_keys(own)
        elif "parser" not in keys:
            source = FinishedModel.from_keys(own)
        else:
            _refuse_keys_of_others(keys, choices.parser)
            source = choices.parser.from_keys(own)
        name = keys.get("name", source.default_name)
        if not isinstance(name, str) or not name:
            raise ArcbiasError(f"name: should be some text, not {name!r}")
        if (group := keys.get("group", _group_of(source))) not in GROUPS:
            raise unknown("group", group, GROUPS)
        if group == CONTROL and source.spelling and source.has_bias:
            raise ArcbiasError(f'the group "{CONTROL}" is for parsers and parses with no system')
        if group != CONTROL and not source.has_bias:
            raise ArcbiasError(
                f'{name} has no inherent distribution, so it can be in no group but "{CONTROL}"'
            )
        return cls(name, group, source, choices)

    @property
    def parser(self) -> Parser:
        """Its parser, whose attributes are its settings."""
        if isinstance(self.source, FinishedModel):
            raise ArcbiasError(
                f"{self.source.model} is a model's file, which cannot be trained again. The study"
                " grid tests such a file as it is"
            )
        if not isinstance(self.source, Parser):
            raise ArcbiasError(
                "an algorithm with the key parses cannot be trained. It is for the paper's study,"
                " and `arcbias evaluate` compares such files too"
            )
        return self.source

    @property
    def variant(self) -> Variant | None:
        """Its system with the options chosen. None for a parser that has no transitions."""
        return self.source.variant

    @property
    def is_outside(self) -> bool:
        """Whether another program has made its parses."""
        return isinstance(self.source, OutsideParses)

    @property
    def is_trained(self) -> bool:
        """Whether a study trains it. Parses from outside and a model's file are made already."""
        return isinstance(self.source, Parser)

    @property
    def fingerprint(self) -> list[object]:
        return [self.name, self.group, self.source.fingerprint]

    def to_keys(self) -> Keys:
        """Every setting, flat, as users type them."""
        own = {"name": self.name, "group": self.group, "parser": self.source.kind}
        return own | self.source.to_keys()

    def to_json(self) -> Keys:
        """The same as results may show it. A user's system or parser goes by its file's name."""
        file = file_of(type(self.source))
        own = {"parser": file.path.name} if file else {}
        return self.to_keys() | own | self.source.public_keys()

    @classmethod
    def __get_pydantic_core_schema__(cls, source: Any, handler: Any) -> core_schema.CoreSchema:
        def from_job(given: Any, info: core_schema.ValidationInfo) -> Algorithm:
            return cls.of(given, (info.data or {}).get("parser"))

        as_json = core_schema.plain_serializer_function_ser_schema(cls.to_json)
        return core_schema.with_info_plain_validator_function(from_job, serialization=as_json)


AlgorithmLike = Algorithm | System | Encoding | ParserLike | Mapping[str, Any]


def algorithms_for(parser: ParserLike, algorithms: Sequence[Algorithm]) -> list[Algorithm]:
    """Those that a job's parser can run. One with no transitions takes the place of the rest."""
    displaced = [each for each in algorithms if each.variant and not each.is_outside]
    if not displaced or has_moves(parser):
        return list(algorithms)
    kind, names = find_parser(parser).kind, ", ".join(each.name for each in displaced)
    log.warning("the parser %s has no transitions, and runs in the place of %s", kind, names)
    rest = [each for each in algorithms if each not in displaced]
    has_it = any(each.source.kind == kind for each in rest)
    return rest if has_it else [displaced[0].changed(parser=parser, name=kind), *rest]


def algorithm_for_training(given: AlgorithmLike | None, settings: Mapping[str, Any]) -> Algorithm:
    """With no algorithm, the settings change their learner's preset, or else arc-eager."""
    settings = spelt_out(settings)
    parser = settings.get("parser", BUILTIN)
    if given is None and isinstance(Choices.of(settings).keys.get("system"), Encoding):
        given = settings["system"]
    if given is None:
        chosen = _first_with(settings) if has_moves(parser) else Algorithm.of(parser)
    else:
        (chosen,) = algorithms_for(parser, [Algorithm.of(given)])
    if chosen.variant is None and "system" not in settings and has_moves(parser):
        settings = without(settings, "parser")
    chosen = chosen.changed(**settings)
    chosen.parser.check_can_learn()
    return chosen


def _first_with(keys: Keys) -> Algorithm:
    learner = keys.get("learner", TUNED[ACCURATE]["learner"])
    names = [name for name in TUNED if TUNED[name]["learner"] == learner]
    # A preset has its root on the right, where there are no covered roots to attach.
    for name in names if keys.get("covered_roots", "none") == "none" else ():
        preset = Choices.of(name)
        own = preset.overlaid(keys)
        options = own.keys["system"].option_names if "system" in own.keys else []
        if own.parser is preset.parser and keys.keys() <= {*own.parser.key_names(), *options}:
            return Algorithm.validated(preset)
    log.info("These settings are not those of %s, so they start from arc-eager's", ACCURATE)
    return Algorithm.of("arc-eager")


def _refuse_keys_of_others(keys: Keys, parser: type[Parser]) -> None:
    if isinstance(keys.get("system"), Encoding) != (parser.kind == LABELLER):
        raise ArcbiasError(
            f"the parser {LABELLER} needs an encoding as its system, such as 4-bit, and no other"
            " parser can run one"
        )
    if isinstance(keys.get("system"), System) and not has_moves(parser):
        raise ArcbiasError(
            f"the parser {parser.kind} has no transitions, and cannot run {keys['system'].name}"
        )
    for learner, other in learners_of(parser).items():
        for key in keys.keys() & other.model_fields.keys() - parser.model_fields.keys():
            raise ArcbiasError(
                f'{key} is a setting of learner = "{learner}", and the learner here is'
                f" {parser.model_fields['learner'].default}"
            )


def _group_of(source: ParseSource) -> str:
    if not (source.spelling and source.has_bias):
        return CONTROL
    return "projective" if source.spelling.projective else "non-projective"
