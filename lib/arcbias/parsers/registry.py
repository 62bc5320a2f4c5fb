"""The kinds of parser, by their value of the key `parser`, and each one's learners."""

from typing import Any

from arcbias._core.errors import unknown
from arcbias.parsers.graph.parser import GraphParser
from arcbias.parsers.linear.parser import LinearParser
from arcbias.parsers.maltparser.parser import MaltParser
from arcbias.parsers.neural.parsers import BiaffineParser, NeuralParser
from arcbias.parsers.parser import Parser
from arcbias.parsers.perceptron.parser import PerceptronParser
from arcbias.parsers.transition import TransitionParser

_DEFAULTS: tuple[type[Parser], ...] = (LinearParser, MaltParser, GraphParser)
_ALL: tuple[type[Parser], ...] = (*_DEFAULTS, PerceptronParser, NeuralParser, BiaffineParser)

PARSERS = {each.kind: each for each in _DEFAULTS}
"""Each with its default learner."""
DEFAULT_PARSER = LinearParser.kind
CONTROLS = [kind for kind, each in PARSERS.items() if not issubclass(each, TransitionParser)]
"""The parsers that have no transitions. Each is an algorithm by itself, under its own name."""

ACCURATE = "accurate"
_TUNED_SYSTEM = {
    "parser": DEFAULT_PARSER,
    "system": "arc-eager",
    "root": "right",
    "pseudo_projective": "head",
}
TUNED: dict[str, dict[str, Any]] = {
    ACCURATE: {**_TUNED_SYSTEM, "learner": "perceptron", "beam": 8, "features": ["rich"]},
    "neural": {**_TUNED_SYSTEM, "learner": "neural"},
}
"""By name, the best settings that were found on dev sets for a learner."""


def learners_of(kind: str) -> dict[str, type[Parser]]:
    return {each.model_fields["learner"].default: each for each in _ALL if each.kind == kind}


def parser_class(kind: str, learner: object) -> type[Parser]:
    """With no learner, that of the default one."""
    if learner is None:
        return PARSERS[kind]
    if not isinstance(learner, str) or learner not in learners_of(kind):
        raise unknown(f"learner for the parser {kind}:", learner, learners_of(kind))
    return learners_of(kind)[learner]
