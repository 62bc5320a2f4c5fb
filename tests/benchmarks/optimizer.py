"""The optimiser's whole held-out search, against trainings of MaltParser."""

import arcbias
from tests.benchmarks.harness import Figure, at_most, measure
from tests.support import CASES, command, real_data, table, ud_file, write_languages


def train_maltparser(file, scratch):
    arcbias.train(file, parser="maltparser")


def maltparser_seconds(file, scratch):
    warm_up = (CASES / "01_clean.conllu", scratch)
    return measure(train_maltparser, file, scratch, warm_up=warm_up).seconds


def optimize(file, place, *options):
    places = ["--out", place / "out", "--cache", place / "cache"]
    command("optimize", file, "--validation", "held-out", *places, *options).check_returncode()


def run(scratch):
    if real_data():
        file = ud_file(real_data(), "Gothic-PROIEL", "train")
    else:
        write_languages(scratch, {"Made_Up": 3000})
        file = scratch / "UD_Made_Up/xx-ud-train.conllu"
    yield Figure(f"on {file.parent.name}", "")
    theirs = maltparser_seconds(file, scratch)
    ours = measure(optimize, file, scratch, warm_up=(file, scratch / "warm-up", "--budget", "12"))
    trials = len(table("trials", scratch / "out"))
    yield Figure(f"{trials} trials, with the model and the page", f"{ours.seconds:.0f} s")
    yield Figure("one arc-eager training of MaltParser", f"{theirs:.1f} s")
    yield at_most("the search, in such trainings", ours.seconds / theirs, 40)
