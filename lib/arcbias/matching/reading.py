"""Give a request's syntax tree its meaning. Whatever has none here is refused by name."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal
from unicodedata import normalize

from lark import Token

from arcbias._core.errors import ArcbiasError, unknown
from arcbias.matching import request as r
from arcbias.matching.features import is_of_feats
from arcbias.matching.regexes import regex_of
from arcbias.matching.syntax import Node, Text
from arcbias.treebank.lines import FIELDS

MOST_NODES, MOST_TESTS = 20, 300
_LABEL_PARTS = {"label": r.LABEL, "1": r.TYPE, "2": r.SUBTYPE}
_DISTANCES = {"delta": True, "length": False}
"""With whether each has a sign."""
_SHAPES: dict[str, r.Test] = {
    "projective": r.Has(r.PROJECTIVE),
    "tree": r.Has(r.TREE),
    "forest": r.Has(r.TREE),
    "cyclic": r.Not(r.Has(r.TREE)),
}
_GLOBALS = {f"is_{name}": test for name, test in _SHAPES.items()}
_GLOBALS |= {f"is_not_{name}": r.Not(test) for name, test in _SHAPES.items()}
_NODE_ORDERS = {"<": ("=", 1), ">": ("=", -1), "<<": (">", 0), ">>": ("<", 0)}
_EDGE_ORDERS: dict[str, Literal["cross", "within", "apart"]]
_EDGE_ORDERS = {"><": "cross", "<<": "within", "<>": "apart"}
_ENHANCED = "arcbias searches the basic tree, and has no enhanced edges"


def read_request(request: Text, keys: Sequence[Text] = ()) -> r.Request:
    """Several keys make one, as if they stood in brackets."""
    reader = _Reader(request)
    blocks = request.tree("request").children
    kinds = [each.children[0] if each.data == "block" else "global" for each in blocks]
    if len(blocks) > MOST_TESTS:
        raise request.mistake(blocks[MOST_TESTS], f"a request can have {MOST_TESTS} blocks")
    bodies = [each.children[1] if each.data == "block" else each for each in blocks]

    def of_kind(wanted: str) -> list[Node]:
        return [body for kind, body in zip(kinds, bodies, strict=True) if kind == wanted]

    pattern = reader.block([clause for each in of_kind("pattern") for clause in each.children])
    tests = (test for each in of_kind("global") for test in each.children)
    pattern.tests += [(r.SENTENCE, reader.sentence_test(test)) for test in tests]
    reader.pattern = pattern
    required, forbidden = (
        [reader.block(each.children) for each in of_kind(kind)] for kind in ("with", "without")
    )
    text = " ".join(
        f"{kind} {{ {'; '.join(map(request.of, body.children))} }}"
        for kind, body in zip(kinds, bodies, strict=True)
    )
    parts = []
    for reader.text in keys:
        parts += [reader.key_part(each) for each in reader.text.tree("key").children]
    return r.Request(pattern, required, forbidden, parts, reader.features, text)


@dataclass
class _Reader:
    text: Text
    pattern: r.Block = field(default_factory=r.Block)
    own: r.Block = field(default_factory=r.Block)
    """The block that is being read."""
    features: list[r.Has] = field(default_factory=list)
    size: int = 0

    def block(self, clauses: Sequence[Node]) -> r.Block:
        self.own = r.Block()
        for clause in clauses:
            self._declare(clause)
        for clause in clauses:
            self._count(clause)
            getattr(self, f"_{clause.data}_clause")(*clause.children)
        block, self.own = self.own, r.Block()
        return block

    def sentence_test(self, test: Node) -> r.Test:
        return self._shape(*test.children) if test.data == "present" else self._test(test, r.META)

    def key_part(self, part: Node) -> r.KeyPart:
        self._count(part)
        first, *rest = part.children
        match part.data:
            case "whether":
                return self.block(first.children)
            case "word_order":
                return r.WordOrder(tuple(dict.fromkeys(map(self._node, part.children))))
            case "link":
                self._noted(r.Has(r.LABEL))
                return r.Link(r.Edge(self._node(first), self._node(rest[1])), rest[0] == "<->")
            case "function":
                return self._function(first, *rest)
            case "column":
                return self._column(first)
        terms = [self._attribute(first, name) for name in rest]
        if isinstance(terms[0], r.Distance):
            return terms[0]
        attributes = tuple(each for each in terms if isinstance(each, r.Attribute))
        if len(attributes) < len(terms):
            raise self.text.mistake(part, "only features can stand in for one another")
        return r.FirstPresent(attributes)

    def _declare(self, clause: Node) -> None:
        """Only a node's clause, and an edge between two names, bring in names."""
        names = clause.children[:1] if clause.data == "node" else []
        if clause.data == "edge":
            name, head, _, dependent = clause.children
            names = [] if "*" in (head, dependent) else [head, dependent]
            if name and not names:
                raise self.text.mistake(name, "an edge with a name needs a node at both ends")
            if name:
                self._check_is_free(name, [*self._nodes, *self._edges])
                self.own.edges[str(name)] = r.Edge(str(head), str(dependent))
        for name in (each for each in names if each not in self._nodes):
            self._check_is_free(name, [*self._edges])
            if len(self._nodes) == MOST_NODES:
                raise self.text.mistake(name, f"a match can have {MOST_NODES} nodes")
            self.own.nodes.append(str(name))

    def _check_is_free(self, name: Token, taken: Sequence[str]) -> None:
        if name in (*taken, "meta", "global"):
            raise self.text.mistake(name, f"the name {name} is taken")

    def _node_clause(self, name: Token, *brackets: Node) -> None:
        choices = (r.AllOf(tuple(map(self._test, each.children))) for each in brackets)
        self.own.tests.append((str(name), r.AnyOf(tuple(choices))))

    def _edge_clause(self, _: Token | None, head: Token, arrow: Node, dependent: Token) -> None:
        label = self._label_test(arrow)
        if dependent == "*":
            self.own.tests.append((self._node(head), r.HasDependent(label)))
            return
        self.own.tests.append((self._node(dependent), label))
        if head != "*":
            self.own.relations.append(r.Edge(str(head), str(dependent)))

    def _order_clause(self, first: Token, sign: Token, second: Token) -> None:
        relation: r.Relation
        one, other = (self._edges.get(each) or self._node(each) for each in (first, second))
        if isinstance(one, str) and isinstance(other, str) and sign == "->>":
            relation = r.Dominance(one, other)
        elif isinstance(one, str) and isinstance(other, str) and sign in _NODE_ORDERS:
            relation = r.Comparison(r.Distance(one, other), *_NODE_ORDERS[sign])
        elif isinstance(one, r.Edge) and isinstance(other, r.Edge) and sign in _EDGE_ORDERS:
            relation = r.Spans(_EDGE_ORDERS[sign], one, other)
        elif isinstance(one, str) and isinstance(other, r.Edge) and sign == "<<":
            relation = r.Spans("covers", other, r.Edge(one, one))
        else:
            raise self.text.mistake(
                sign,
                f"{sign} cannot stand between {first} and {second}. Two nodes take <, <<, >, >> or"
                " ->>; two edges take ><, << or <>; and a node and an edge take <<",
            )
        self.own.relations.append(relation)

    def _comparison_clause(self, first: Node, sign: Token, second: Node) -> None:
        left = self._term(first)
        right = second if second.data == "values" else self._term(second)
        if isinstance(left, r.Attribute) and isinstance(right, r.Attribute):
            self._differs(sign)
        elif isinstance(left, r.Attribute) and right is second:
            self.own.tests.append((left.node, self._has(left.feature, sign, second)))
            return
        elif isinstance(left, r.Attribute) or isinstance(right, r.Attribute):
            raise self.text.mistake(sign, "a distance is a number, and a feature is text")
        elif sign in ("->>", "><", "<<", ">>"):
            raise self.text.mistake(sign, "numbers are compared by =, <>, <, <=, > or >=")
        term = right if isinstance(right, r.Attribute | r.Distance) else self._number(second)
        self.own.relations.append(r.Comparison(left, str(sign), term))

    def _presence_clause(self, negation: Token | None, attribute: Node) -> None:
        owner, name = attribute.children
        if negation == "^":
            raise self.text.mistake(negation, "write ! for a feature that is absent")
        if owner == "global":
            node, test = r.SENTENCE, self._shape(name)
        elif isinstance(term := self._attribute(owner, name), r.Attribute):
            node, test = term.node, r.Has(term.feature)
        else:
            raise self.text.mistake(name, f"compare {owner}.{name} with a number")
        self.own.tests.append((node, r.Not(test) if negation else test))

    def _label_test(self, arrow: Node) -> r.Test:
        is_a_word = r.Has(r.LABEL)
        if arrow.data == "label_tests":
            return r.AllOf((is_a_word, *(self._test(each, None) for each in arrow.children)))
        if arrow.data != "labels":
            return is_a_word
        negation, values = arrow.children
        if negation == "!":
            return r.AllOf(
                (is_a_word, r.Not(r.Has(self._label_part(values, self.text.of(values)))))
            )
        return self._has(r.LABEL, Token("OPERATOR", "<>" if negation else "="), values)

    def _test(self, test: Node, prefix: str | None = "") -> r.Test:
        """A feature's name gets the prefix. With None, it names a part of a label."""
        if test.data == "fallback":
            first, second = (self._test(each, prefix) for each in test.children)
            assert isinstance(first, r.Has)
            return r.AnyOf((first, r.AllOf((r.Not(r.Has(first.feature)), second))))
        self._count(test)
        name, *rest = test.children
        feature = self._label_part(name, name) if prefix is None else prefix + name
        if rest:
            return self._has(feature, *rest)
        present = self._noted(r.Has(feature))
        return r.Not(present) if test.data == "absent" else present

    def _has(self, feature: str, sign: Token, values: Node) -> r.Has:
        differs, first = self._differs(sign), values.children[0]
        if first == "*":
            if differs:
                raise self.text.mistake(first, "write !name for a feature that is absent")
            return self._noted(r.Has(feature))
        if isinstance(first, Token):
            try:
                return self._noted(r.Has(feature, regex_of(normalize("NFC", first)), differs))
            except ArcbiasError as error:
                raise self.text.mistake(first, str(error)) from None
        texts = tuple(map(_text_of, values.children))
        if feature == r.LABEL and any(each.startswith("E:") for each in texts):
            raise self.text.mistake(values, _ENHANCED)
        return self._noted(r.Has(feature, texts, differs))

    def _differs(self, sign: Token) -> bool:
        if sign not in ("=", "<>"):
            raise self.text.mistake(sign, "a feature is text, and is compared by = or <>")
        return bool(sign == "<>")

    def _number(self, values: Node) -> int:
        if not re.fullmatch(r'-?[0-9]{1,9}|"-?[0-9]{1,9}"', written := self.text.of(values)):
            raise self.text.mistake(values, "a distance is compared with one whole number")
        return int(written.strip('"'))

    def _term(self, term: Node) -> r.Attribute | r.Distance:
        return (self._attribute if term.data == "attribute" else self._function)(*term.children)

    def _attribute(self, owner: Token, name: Token) -> r.Attribute | r.Distance:
        if edge := self._edges.get(owner):
            if name in _DISTANCES:
                return r.Distance(edge.head, edge.dependent, _DISTANCES[name])
            node, feature = edge.dependent, self._label_part(name, name)
        elif owner == "meta":
            node, feature = r.SENTENCE, r.META + name
        else:
            node, feature = self._node(owner), str(name)
        self._noted(r.Has(feature))
        return r.Attribute(node, feature)

    def _column(self, written: Token) -> r.FirstPresent:
        """A bare name is short for `meta.NAME`, unless it is that of a node or a word's feature."""
        if written in (*self._nodes, *self._edges, *FIELDS) or is_of_feats(written):
            cause = (
                "a key names a node and its feature, as X.upos does. For a comment or a column,"
                f" write meta.{written}"
            )
            raise self.text.mistake(written, cause)
        name = written.strip('"')
        self._noted(r.Has(r.META + name))
        return r.FirstPresent((r.Attribute(r.SENTENCE, r.META + name),))

    def _function(self, name: Token, *nodes: Token) -> r.Distance:
        if name not in _DISTANCES:
            cause = f"arcbias has the functions delta and length, and not {name}"
            raise self.text.mistake(name, cause)
        if len(nodes) != 2:
            raise self.text.mistake(name, f"{name} takes two nodes")
        return r.Distance(self._node(nodes[0]), self._node(nodes[1]), _DISTANCES[name])

    def _label_part(self, place: Node | Token, name: str) -> str:
        if name not in _LABEL_PARTS:
            cause = str(unknown("feature of an edge", str(name), _LABEL_PARTS))
            raise self.text.mistake(place, _ENHANCED if name == "enhanced" else cause)
        return self._noted(r.Has(_LABEL_PARTS[name])).feature

    def _shape(self, name: Token) -> r.Test:
        if name not in _GLOBALS:
            raise self.text.mistake(name, str(unknown("property", str(name), _GLOBALS)))
        self._count(name)
        return _GLOBALS[name]

    def _node(self, name: Token) -> str:
        if name in self._edges:
            raise self.text.mistake(name, f"{name} is an edge, and a node should stand here")
        if name == "*":
            raise self.text.mistake(name, "one end of an edge needs a name")
        if name not in self._nodes:
            raise self.text.mistake(
                name,
                f"the pattern has no node {name}. Bring it in with `{name} []` or by an edge"
                " between two names. If it is a lexicon, arcbias has none",
            )
        return str(name)

    def _noted(self, test: r.Has) -> r.Has:
        self.features.append(test)
        return test

    def _count(self, part: Node | Token) -> None:
        self.size += 1
        if self.size > MOST_TESTS:
            raise self.text.mistake(part, f"a request can have {MOST_TESTS} clauses and tests")

    @property
    def _nodes(self) -> list[str]:
        return self.pattern.nodes + self.own.nodes

    @property
    def _edges(self) -> dict[str, r.Edge]:
        return self.pattern.edges | self.own.edges


def _text_of(value: Node) -> str:
    text = ":".join(value.children)
    unquoted = re.sub(r'\\(["\\])', r"\1", text[1:-1]) if text.startswith('"') else text
    return normalize("NFC", unquoted)
