"""The official scorer, and the outputs of the CoNLL 2018 shared task."""

import io

from udtools import udeval

SYSTEMS = ("HIT-SCIR-18", "Stanford-18", "UDPipe-Future", "Uppsala-18", "conll18-baseline")


def official_counts(gold, parse):
    """The correct, gold and predicted items of each metric, for two texts."""
    options = {"multiple_roots_okay": True}
    files = (udeval.load_conllu(io.StringIO(text), "-", options) for text in (gold, parse))
    return {
        name: (score.correct, score.gold_total, score.system_total)
        for name, score in udeval.evaluate(*files).items()
        if (score.gold_total and score.system_total) or name not in ("ELAS", "EULAS")
    }


def counts(scores):
    return {
        name: tuple(row)
        for name, *row in scores.metrics["metric", "correct", "gold", "predicted"].rows()
    }
