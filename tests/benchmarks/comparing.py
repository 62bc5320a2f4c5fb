"""The vote of four systems, the time of a trace, and each encoding beside `mst`."""

from statistics import mean

import arcbias
from tests.benchmarks.harness import Figure, at_most
from tests.benchmarks.learners import FIVE, splits, timed
from tests.support import real_data

VOTERS = ("arc-eager", "arc-hybrid", "swap-lazy", "covington-np")
PERCEPTRON = {"learner": "perceptron", "features": ["rich"]}
TRACED = (
    "arc-eager",
    "arc-hybrid",
    "stack-projective",
    "covington-np",
    "swap-lazy",
    "fast",
    "accurate",
)


def votes():
    rows = []
    for name in FIVE:
        train, _, test = splits(name)
        parses = [arcbias.train(train, each, **PERCEPTRON).parse(test) for each in VOTERS]
        rows.append([arcbias.score(test, each).las for each in (*parses, arcbias.vote(*parses))])
        yield Figure(
            f"{name}, the best voter and the vote", f"{max(rows[-1][:-1]):.2f}, {rows[-1][-1]:.2f}"
        )
    for who, scores in zip((*VOTERS, "the vote"), zip(*rows, strict=True), strict=True):
        yield Figure(f"mean LAS of {who}", f"{mean(scores):.2f}")
    gain = mean(row[-1] - max(row[:-1]) for row in rows)
    yield Figure("its gain over each treebank's best", f"{gain:+.2f}", "at least 0", gain >= 0)


def traces():
    train, dev, test = splits("Hungarian-Szeged")
    words = arcbias.read(real_data() / "2.1/UD_Hungarian-Szeged")
    for name in TRACED:
        model = arcbias.train(train, name, dev=dev)
        model.trace(test.filter(sentence=0))
        rounds = [
            (timed(model.trace, words)[1], timed(model.parse, words, replace=True)[1])
            for _ in range(3)
        ]
        tracing, parsing = map(min, zip(*rounds, strict=True))
        yield at_most(f"a trace against a parse, {name}", tracing / parsing, 3)


def run(scratch):
    if not real_data():
        yield Figure("needs real treebanks: set ARCBIAS_TEST_DATA", "")
        return
    yield from traces()
    yield from votes()
