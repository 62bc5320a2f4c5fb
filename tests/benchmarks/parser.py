"""Training and parsing, from the files to the heads: the built-in parser beside MaltParser."""

import random

import arcbias
from arcbias.evaluation.scores import attachment_scores
from arcbias.studies.paper.job import PaperJob
from arcbias.treebank.artificial import Language, sentences
from tests.benchmarks.harness import Figure, at_least, measure
from tests.support import CASES, real_data, train_and_parse, ud_file, write

PAPERS_FIVE = [algorithm.name for algorithm in PaperJob(study="paper").algorithms]


def work(parser, system, training, test, scratch):
    words = [arcbias.read(file) for file in (training, test)]
    parsed = train_and_parse(*words, system, parser=parser)
    return parsed.select("head", "deprel", "pred_head", "pred_deprel")


def measure_work(parser, system, files, scratch):
    small = CASES / "01_clean.conllu"
    return measure(
        work, parser, system, *files, scratch, warm_up=(parser, system, small, small, scratch)
    )


def treebank(scratch):
    """English-EWT or, without real data, an artificial treebank of about its size."""
    if real_data():
        return "English-EWT", [
            ud_file(real_data(), "English-EWT", split) for split in ("train", "test")
        ]
    generator = random.Random(0)
    language = Language.drawn(generator)
    files = [
        write(scratch / f"{trees}.conllu", "".join(sentences(language, trees, generator)))
        for trees in (12_000, 2_000)
    ]
    return "an artificial treebank (set ARCBIAS_TEST_DATA for English-EWT)", files


def run(scratch):
    name, files = treebank(scratch)
    yield Figure(f"on {name}", "")
    total_theirs = total_ours = 0
    for system in PAPERS_FIVE:
        theirs, ours = (
            measure_work(parser, system, files, scratch) for parser in ("maltparser", "builtin")
        )
        total_theirs, total_ours = total_theirs + theirs.seconds, total_ours + ours.seconds
        uas = (f"{attachment_scores(each.result)['uas'].item():.2f}" for each in (theirs, ours))
        same = (theirs.result["pred_head"] == ours.result["pred_head"]).mean()
        yield Figure(
            f"{system}: MaltParser, built-in", f"{theirs.seconds:.1f} s, {ours.seconds:.1f} s"
        )
        yield Figure(f"{system}, UAS", ", ".join(uas))
        yield Figure(f"{system}, same heads", f"{same:.1%}", "at least 98%", same >= 0.98)
        yield at_least(f"{system}, speed", theirs.seconds / ours.seconds, 6)
    yield at_least("all five, speed", total_theirs / total_ours, 10)
