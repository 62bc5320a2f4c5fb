"""Random requests, each as its text and as a Python function that tries every assignment."""

import operator
import re
from itertools import permutations, product
from typing import NamedTuple

TAGS, LABELS = ("NOUN", "VERB", "ADJ"), ("nsubj", "nsubj:pass", "obj", "obl:in", "obl")
FORMS, CASES = ("a", "ab", "é", "Ba"), (None, "Nom", "Acc", "Acc,Nom")
SIGNS = {"=": operator.eq, "<>": operator.ne, "<": operator.lt, ">=": operator.ge}
ANCHOR = {"form": "__0__"}


def random_sentence(random):
    """The anchor and the words. Its tree may have crossing arcs, and several roots."""
    length = random.randint(1, 6)
    order = random.sample(range(1, length + 1), length)
    heads = {word: random.choice(order[:place] * 4 + [0]) for place, word in enumerate(order)}
    words = [
        {
            "head": heads[word],
            "label": random.choice(LABELS) if heads[word] else "root",
            "form": random.choice(FORMS),
            "upos": random.choice(TAGS),
            "Case": random.choice(CASES),
        }
        for word in range(1, length + 1)
    ]
    return [ANCHOR, *words]


def as_conllu(sentence):
    lines = (
        f"{number}\t{word['form']}\t_\t{word['upos']}\t_\t{'Case=' if word['Case'] else ''}"
        f"{word['Case'] or '_'}\t{word['head']}\t{word['label']}\t_\t_\n"
        for number, word in enumerate(sentence[1:], 1)
    )
    return "".join(lines) + "\n"


def feature_test(random):
    name, values = random.choice([("upos", TAGS), ("Case", CASES[1:3]), ("form", FORMS)])
    some = random.sample(values, random.randint(1, 2))
    listed = "|".join(f'"{each}"' for each in some)
    return random.choice(
        [
            (f"{name}={listed}", lambda word: word.get(name) in some),
            (f"{name}<>{listed}", lambda word: word.get(name) not in (None, *some)),
            (name, lambda word: word.get(name) is not None),
            (f"!{name}", lambda word: word.get(name) is None),
            ("form=/a|ab|./", lambda word: bool(re.fullmatch("a|ab|.", word["form"]))),
            (r'form=re"\(a\|B\)."', lambda word: bool(re.fullmatch("[aB].", word["form"]))),
            ("Case=Nom/upos=ADJ", lambda w: (w.get("Case") or w.get("upos")) in ("Nom", "ADJ")),
        ]
    )


def arrow(random):
    return random.choice(
        [
            ("->", lambda label: True),
            ("->", lambda label: True),
            ("-[nsubj|obl:in]->", lambda label: label in ("nsubj", "obl:in")),
            ("-[^obj|obl]->", lambda label: label not in ("obj", "obl")),
            ("-[1=nsubj|obl]->", lambda label: label.startswith(("nsubj", "obl"))),
            ("-[2<>in]->", lambda label: label == "nsubj:pass"),
            ("-[1<>obj, !2]->", lambda label: label in ("nsubj", "obl", "root")),
            ('-[re"ob.*"]->', lambda label: label.startswith("ob")),
        ]
    )


def dominates(sentence, ancestor, word):
    return word == ancestor or (word > 0 and dominates(sentence, ancestor, sentence[word]["head"]))


def cross(first, second):
    (a, b), (c, d) = sorted(first), sorted(second)
    return a < c < b < d or c < a < d < b


def is_projective(sentence):
    arcs = [(word["head"], number) for number, word in enumerate(sentence[1:], 1)]
    return not any(cross(*pair) for pair in permutations(arcs, 2))


def clause(random, nodes, edges, name):
    """Its text, and whether it holds of a sentence `s` under an assignment `m`."""
    x, y = random.sample(nodes, 2) if len(nodes) > 1 else nodes * 2
    (one, first), (other, second), (third, alone) = (feature_test(random) for _ in range(3))
    (sign, compare), number = random.choice([*SIGNS.items()]), random.randint(-2, 3)
    text, fits = arrow(random)

    def is_edge(s, head, word):
        return s[word].get("head") == head and fits(s[word]["label"])

    def cases(s, m):
        return [each for each in (s[m[x]].get("Case"), s[m[y]].get("Case")) if each]

    if random.random() < 0.45:
        edges[name] = x, y
        return f"{name}: {x} {text} {y}", lambda s, m: is_edge(s, m[x], m[y])
    choices = [
        (
            f"{x} [{one}, {other}]|[{third}]",
            lambda s, m: (first(s[m[x]]) and second(s[m[x]])) or alone(s[m[x]]),
        ),
        (f"{x} [{one}]", lambda s, m: first(s[m[x]])),
        (f"{x} {text} *", lambda s, m: any(is_edge(s, m[x], each) for each in range(len(s)))),
        (f"* {text} {x}", lambda s, m: any(is_edge(s, each, m[x]) for each in range(len(s)))),
        (f"{x} < {y}", lambda s, m: m[x] + 1 == m[y]),
        (f"{x} > {y}", lambda s, m: m[x] - 1 == m[y]),
        (f"{x} << {y}", lambda s, m: m[x] < m[y]),
        (f"{x} >> {y}", lambda s, m: m[x] > m[y]),
        (f"{x} ->> {y}", lambda s, m: dominates(s, m[x], m[y])),
        (f"delta({x},{y}) {sign} {number}", lambda s, m: compare(m[y] - m[x], number)),
        (f"length({x},{y}) {sign} {number}", lambda s, m: compare(abs(m[y] - m[x]), number)),
        (f"{x}.Case = {y}.Case", lambda s, m: len(cases(s, m)) == 2 * len({*cases(s, m)}) > 0),
        (f"{x}.Case <> {y}.Case", lambda s, m: len({*cases(s, m)}) == 2),
        (f"!{x}.Case", lambda s, m: not s[m[x]].get("Case")),
        ("global.is_projective", lambda s, m: is_projective(s)),
    ]
    if edges:
        e, f = random.choices(list(edges), k=2)

        def span(m, edge):
            return {
                *range(min(m[each] for each in edges[edge]), max(m[each] for each in edges[edge]))
            }

        def ends(m, edge):
            return [m[each] for each in edges[edge]]

        choices += 2 * [
            (f"{e} >< {f}", lambda s, m: cross(ends(m, e), ends(m, f))),
            (f"{e} << {f}", lambda s, m: span(m, e) < span(m, f)),
            (f"{e} <> {f}", lambda s, m: not span(m, e) & span(m, f)),
            (f"{x} << {e}", lambda s, m: min(ends(m, e)) < m[x] < max(ends(m, e))),
            (f"{e}.length {sign} {number}", lambda s, m: compare(len(span(m, e)), number)),
            (
                f"{e}.label = {f}.label",
                lambda s, m: s[ends(m, e)[1]].get("label") == s[ends(m, f)[1]].get("label"),
            ),
        ]
    return random.choice(choices)


class Block(NamedTuple):
    text: str
    nodes: list
    tests: list

    @classmethod
    def drawn(cls, random, new, known, edges, prefix):
        new = [name + "$" * (random.random() < 0.2) for name in new]
        count = random.randint(1, 3) if known + new else 0
        clauses = [clause(random, known + new, edges, f"{prefix}{each}") for each in range(count)]
        texts = [*(f"{name} []" for name in new), *(text for text, _ in clauses)]
        random.shuffle(texts)
        return cls(f"{{ {'; '.join(texts)} }}", new, [test for _, test in clauses])

    def matches(self, sentence, given):
        for places in product(range(len(sentence)), repeat=len(self.nodes)):
            match = given | dict(zip(self.nodes, places, strict=True))
            taken = [place for name, place in match.items() if "$" not in name]
            if len({*taken}) == len(taken) and all(test(sentence, match) for test in self.tests):
                yield match

    def extends(self, sentence, match):
        return any(True for _ in self.matches(sentence, match))


def random_request(random):
    """Its text, its key, its nodes, and a function that gives a sentence's matches with keys."""
    edges = {}
    pattern = Block.drawn(random, "ABC"[: random.choice([0, 1, 2, 2, 3, 3])], [], edges, "e")
    nodes = pattern.nodes

    def further():
        return Block.drawn(random, "DE"[: random.randint(0, 2)], nodes, dict(edges), "f")

    blocks = [(random.choice(["with", "without"]), further()) for _ in range(random.randint(0, 2))]
    asked = further()
    keys = [(f"whether {asked.text}", lambda s, m: "Yes" if asked.extends(s, m) else "No")]
    if len(nodes) > 1:
        x, y = nodes[:2]

        def link(s, m):
            if s[m[y]].get("head") == m[x]:
                return s[m[y]]["label"]
            return "-" + s[m[x]]["label"] if s[m[x]].get("head") == m[y] else "__none__"

        keys += [
            ("#".join(nodes), lambda s, m: " << ".join(sorted(nodes, key=m.get))),
            (f"{x} <-> {y}", link),
            (
                f"({x}.Case, delta({x},{y}))",
                lambda s, m: f"({s[m[x]].get('Case') or '__undefined__'},{m[y] - m[x]})",
            ),
        ]
    key, key_of = random.choice(keys)

    def matches(sentence):
        for match in pattern.matches(sentence, {}):
            if all(block.extends(sentence, match) == (kind == "with") for kind, block in blocks):
                yield *match.values(), key_of(sentence, match)

    text = " ".join(f"{kind} {block.text}" for kind, block in [("pattern", pattern), *blocks])
    return text, key, nodes, matches
