"""The kinds of parser, by their value of the key `parser`."""

from arcbias.parsers.graph.parser import GraphParser
from arcbias.parsers.linear.parser import LinearParser
from arcbias.parsers.maltparser.parser import MaltParser
from arcbias.parsers.parser import Parser
from arcbias.parsers.transition import TransitionParser

PARSERS: dict[str, type[Parser]] = {
    each.kind: each for each in (LinearParser, MaltParser, GraphParser)
}
DEFAULT_PARSER = LinearParser.kind
CONTROLS = [kind for kind, each in PARSERS.items() if not issubclass(each, TransitionParser)]
"""The parsers that have no transitions. Each is an algorithm by itself, under its own name."""
