"""Find a parser by its name or its file. This is the only module that knows the shipped ones."""

from os import PathLike
from typing import Any, cast

from arcbias._core.errors import ArcbiasError, unknown
from arcbias._core.libraries import installed, installed_names
from arcbias._core.user_code import UserFile, names_python_file
from arcbias.encodings.registry import SHIPPED_ENCODINGS
from arcbias.parsers.finished import FinishedModel
from arcbias.parsers.graph.parser import GraphParser
from arcbias.parsers.labelling.perceptron import PerceptronLabeller
from arcbias.parsers.linear.parser import LinearParser
from arcbias.parsers.maltparser.parser import MaltParser
from arcbias.parsers.neural.parsers import BiaffineParser, NeuralLabeller, NeuralParser
from arcbias.parsers.outside import OutsideParses
from arcbias.parsers.parser import Parser
from arcbias.parsers.perceptron.parser import PerceptronParser
from arcbias.parsers.transition import TransitionParser
from arcbias.systems.registry import SHIPPED

ENTRY_POINTS = "arcbias.parsers"
_DEFAULTS: tuple[type[Parser], ...] = (LinearParser, MaltParser, GraphParser, PerceptronLabeller)
_ALL: tuple[type[Parser], ...] = (
    *_DEFAULTS,
    PerceptronParser,
    NeuralParser,
    BiaffineParser,
    NeuralLabeller,
)

PARSERS = {each.kind: each for each in _DEFAULTS}
"""The shipped kinds, each with its default learner."""
CONTROLS = [kind for kind, each in PARSERS.items() if "system" not in each.model_fields]
"""The shipped parsers that take no system or encoding. Each is an algorithm by itself."""

ParserLike = Parser | type[Parser] | str | PathLike[str]


def find_parser(given: ParserLike) -> Parser | type[Parser]:
    """A shipped or installed parser by its name, or the `PARSER` of a Python file by its path."""
    if names_python_file(given):
        file = UserFile.at(str(given))
        return _usable(file.value("PARSER"), f"{file.path.name} must define PARSER as")
    if isinstance(given, Parser | type):
        return _usable(given, f"{getattr(given, '__name__', given)} should be")
    return parser_named(given)


def parser_named(name: object) -> Parser | type[Parser]:
    """A shipped or an installed parser. No file is run for it, so the name may be anyone's."""
    if isinstance(name, str) and name in PARSERS:
        return PARSERS[name]
    if name not in parser_names():
        hint = ", or give the path of a .py file"
        raise ArcbiasError(f"{unknown('parser', name, parser_names())}{hint}")
    found = _usable(installed(ENTRY_POINTS, str(name)), f"the entry point {name} should lead to")
    if found.kind != name:
        raise ArcbiasError(f"the entry point {name} leads to a parser that is called {found.kind}")
    return found


def parser_names() -> list[str]:
    """The names of the shipped parsers, and of those that installed packages offer."""
    return list(dict.fromkeys([*PARSERS, *installed_names(ENTRY_POINTS)]))


def class_of(found: Parser | type[Parser], learner: object = None) -> type[Parser]:
    """A shipped kind has a class for each of its learners."""
    own = found if isinstance(found, type) else type(found)
    if learner is None or not own.is_shipped():
        return own
    if not isinstance(learner, str) or learner not in learners_of(own):
        raise unknown(f"learner for the parser {own.kind}:", learner, learners_of(own))
    return learners_of(own)[learner]


def learners_of(parser: type[Parser]) -> dict[str, type[Parser]]:
    return {each.model_fields["learner"].default: each for each in _ALL if each.kind == parser.kind}


def has_moves(given: ParserLike) -> bool:
    return issubclass(class_of(find_parser(given)), TransitionParser)


def _usable(found: Any, demand: str) -> Parser | type[Parser]:
    own = found if isinstance(found, type) else type(found)
    if not issubclass(own, Parser):
        raise ArcbiasError(f"{demand} a subclass of arcbias.Parser")
    if missing := sorted(own.__abstractmethods__):
        raise ArcbiasError(f"{own.__name__} needs the method {' and '.join(missing)}")
    taken = *PARSERS, *SHIPPED, *SHIPPED_ENCODINGS, OutsideParses.kind, FinishedModel.kind
    if not own.is_shipped() and own.kind in taken:
        raise ArcbiasError(f"{own.kind} is the name of a shipped algorithm; give yours another")
    return cast(Parser | type[Parser], found)
