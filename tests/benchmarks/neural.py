"""The neural learner beside UDPipe 1 and `accurate`."""

import time
from statistics import mean
from unittest import mock

import arcbias
from tests.benchmarks.harness import Figure, at_least
from tests.benchmarks.learners import FIVE, alone, ours, speeds, splits, theirs
from tests.support import real_data

ENCODED = {"tagging": "predicted", "encoder": "FacebookAI/xlm-roberta-base"}


def neural(name, scratch, keys):
    """As `ours`, and the share of the training that the system's steps and their scoring took."""
    from arcbias.parsers.neural import moves

    train, dev, _ = splits(name)
    # This leaves the encoder's vectors in the cache, so that the training is timed without them.
    arcbias.train(train, "neural", dev=dev if len(dev) else None, epochs=1, **keys)
    stepping = []

    def counted(kernel):
        def call(*arguments):
            start = time.process_time()
            result = kernel(*arguments)
            stepping.append(time.process_time() - start)
            return result

        return call

    with mock.patch.object(moves, "teach_batch", counted(moves.teach_batch)):
        las, seconds, speed = ours(name, scratch, "neural", keys)
    return las, seconds, speed, sum(stepping) / seconds


def line(name, who, las, seconds, speed, *_):
    return Figure(f"{name}, {who}", f"LAS {las:.2f}, {seconds:.0f} s, {speed:,.0f} words/s")


def run(scratch):
    if not real_data():
        yield Figure("needs real treebanks: set ARCBIAS_TEST_DATA", "", "", False)
        return
    rows = []
    for name in FIVE:
        ways = {
            "gold tags, UDPipe": (theirs, "gold"),
            "gold tags, neural": (neural, {}),
            "no tags, accurate": (ours, "accurate", {"tagging": "predicted"}),
            "no tags, neural with XLM-R": (neural, ENCODED),
        }
        rows.append([])
        for who, (way, *arguments) in ways.items():
            rows[-1].append(result := alone(way, name, scratch, *arguments).result)
            yield line(name, who + " (training kept)" * (way is theirs and result[3]), *result)
    udpipe, plain, accurate, encoded = (
        mean(own[0] for own in each) for each in zip(*rows, strict=True)
    )
    yield Figure("mean LAS with no tags and XLM-R", f"{encoded:.2f}", "at least 73", encoded >= 73)
    yield Figure(
        "its lead over accurate", f"{encoded - accurate:.2f}", "above 0", encoded > accurate
    )
    yield Figure(
        "lead over UDPipe, gold tags", f"{plain - udpipe:.2f}", "at least 2", plain - udpipe >= 2
    )
    yield from speeds([(own, peer) for peer, own, *_ in rows], 1, 1.5)
    yield at_least(
        "training with XLM-R, on the worst treebank",
        min(peer[1] / own[1] for peer, *_, own in rows),
        1,
    )
    share = max(own[3] for _, own, *_ in rows)
    yield Figure("stepping the system, at most", f"{share:.0%}", "under 20%", share < 0.2)
