"""Make a model of what its file holds. Nothing in the file can name code to be run."""

from collections.abc import Callable
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from arcbias._core.errors import ArcbiasError
from arcbias.encodings.registry import ENCODINGS, SHIPPED_ENCODINGS, SpellingLike
from arcbias.learning.stored import reporting_damage
from arcbias.parsers.algorithm import Algorithm
from arcbias.parsers.parser import LABELLER, Parser
from arcbias.parsers.registry import (
    PARSERS,
    ParserLike,
    class_of,
    find_parser,
    has_moves,
    parser_named,
    parser_names,
)
from arcbias.parsers.roots import Roots
from arcbias.parsers.source import Keys
from arcbias.pipeline.card import Card, Material
from arcbias.pipeline.confidence import Calibration
from arcbias.pipeline.files import ModelFile
from arcbias.pipeline.model import Model
from arcbias.pipeline.part import Part
from arcbias.pipeline.parts import PARTS
from arcbias.pipeline.specialists import Specialists
from arcbias.systems.definitions import Definition
from arcbias.systems.registry import SHIPPED, SYSTEMS
from arcbias.treebank.origins import files_behind

_OF_THE_MACHINE = ("encoder", "device", "threads")
"""The settings that say where a model parses, and where it finds its encoder."""
_KINDS: dict[str, type[Part]] = {each.name: each for each in PARTS} | {
    Specialists.name: Specialists
}


def load(
    path: str | PathLike[str],
    *,
    system: SpellingLike | None = None,
    parser: ParserLike | None = None,
    **settings: Any,
) -> Model:
    """Open a model's file.

    A model of your own transition system, encoding or parser needs that code. Install it, or give
    its file or the object: a parser as `parser`, and the others as `system`. The model itself never
    makes arcbias run any code.

    A neural model takes other `settings` for its `device` and `threads`, and for `encoder` if that
    is a folder which has moved.
    """
    file = Path(path).expanduser()
    try:
        model = model_in(ModelFile.of(file.read_bytes()), system, parser, settings)
        model.check()
    except ArcbiasError as error:
        raise ArcbiasError(f"{file}: {error}") from error.__cause__
    return replace(model, sources=files_behind(file))


def card_in(file: Path) -> Card:
    try:
        header, parts = ModelFile.of(file.read_bytes())
        with reporting_damage():
            unsaid = [{"name": name, "reads": [], "writes": []} for name in parts]
            return Card.of({"parts": unsaid} | header)
    except ArcbiasError as error:
        raise ArcbiasError(f"{file}: {error}") from None


def model_in(
    file: ModelFile,
    system: SpellingLike | None = None,
    parser: ParserLike | None = None,
    changes: Keys | None = None,
) -> Model:
    """`system` and `parser` are for a model whose own is neither shipped nor installed."""
    with reporting_damage():
        keys, version = dict(file.header["algorithm"]), str(file.header["parser_version"])
    keys = with_code(keys, system, parser)
    with reporting_damage():
        own = Algorithm.of(keys).parser
    own = _changed(own.for_this_machine(), changes or {})
    if own.behaviour_digest not in (None, file.header.get("system_digest")):
        what = "the moves or the addresses" if own.variant else "the labels"
        raise ArcbiasError(
            f"{what} of {own.default_name} have changed since the model was trained; train it"
            " again, or name the earlier file"
        )
    if not own.is_shipped() and own.version != version:
        raise ArcbiasError(
            f"the parser {own.kind} has changed since the model was trained; train it again, or"
            f" name the earlier file. If it still reads its models as it did, set"
            f" version = {version!r} in its class"
        )
    return model_with(file, own)


def model_with(file: ModelFile, parser: Parser) -> Model:
    """For a parser that is known to be the file's own."""
    header = file.header
    with reporting_damage():
        for kind in PARTS:
            has_it, is_needed = kind.name in file.parts, kind.is_needed(parser)
            if has_it != is_needed and (has_it or not kind.is_optional):
                raise ValueError(f"its settings and its parts disagree on a {kind.name}")
        tags, calibration = header["tags"], header.get("calibration")
        return Model(
            name=str(header["algorithm"]["name"]),
            parts=[_KINDS[name](parser, files) for name, files in file.parts.items()],
            parser_version=str(header["parser_version"]),
            seed=header["seed"],
            roots=Roots.model_validate(header["roots"]),
            tags={name: list(map(str, tags[name])) for name in parser.columns if name in tags},
            dev_scores=dict(header.get("dev_scores", {})),
            unbuilt_trees=header.get("unbuilt_trees"),
            calibration=calibration and Calibration.model_validate(calibration),
            material=[Material(**each) for each in header.get("material", [])],
        )


def with_code(keys: Keys, system: SpellingLike | None, parser: ParserLike | None) -> Keys:
    """Stored keys with the parser and the system that they name: those given, or installed ones."""
    kind = str(keys.get("parser"))
    found = _named("parser", kind, parser, parser_names, parser_named, find_parser)
    own: Keys = {"parser": class_of(found)}
    if has_moves(found) or found.kind == LABELLER:
        registry = SYSTEMS if has_moves(found) else ENCODINGS
        ways = registry.names, registry.named, registry.find
        own["system"] = _named("system", str(keys.get("system")), system, *ways)
    elif system is not None:
        raise ArcbiasError(f"the parser {kind} has no transition system to be named")
    return keys | own


def _named(
    what: str,
    name: str,
    given: Any,
    installed: Callable[[], list[str]],
    by_name: Callable[[str], Any],
    find: Callable[[Any], Any],
) -> Any:
    if given is None:
        if name not in (*PARSERS, *SHIPPED, *SHIPPED_ENCODINGS) and name not in installed():
            raise ArcbiasError(
                f"the model needs the {what} {name!r}, which is not installed. Name its file with"
                f" --{what} FILE (in Python, {what}=FILE)"
            )
        return by_name(name)
    found = find(given)
    if (own := found.name if isinstance(found, Definition) else found.kind) != name:
        raise ArcbiasError(f"the model needs the {what} {name!r}, and not {own!r}")
    return found


def _changed(parser: Parser, changes: Keys) -> Parser:
    keys = parser.to_keys()
    free = [key for key in _OF_THE_MACHINE if keys.get(key) is not None]
    for key in changes.keys() - {*free}:
        others = f"only {', '.join(free)} can" if free else "no setting of this one can"
        raise ArcbiasError(f"{key} cannot be changed once a model is trained; {others}")
    return parser.from_keys(keys | changes) if changes else parser
