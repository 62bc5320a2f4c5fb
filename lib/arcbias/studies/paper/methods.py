"""What an export says of the method of the studies of the bias."""

from collections.abc import Iterator, Mapping
from typing import Any

from arcbias._core.errors import counted
from arcbias.bias.reading import Reading
from arcbias.engine.keys import NO_PARSER
from arcbias.engine.methods import cite, on_the_parsers
from arcbias.engine.stored_run import StoredRun
from arcbias.statistics.resampling import RESAMPLES
from arcbias.studies.paper.slopes import TESTED_BIN

FOLLOWS_THE_PAPER = f"We followed the method of the original study{cite('anderson2020')}."
RAW_PARSES = "Scores count punctuation, and are of the raw parses, which may have several roots."
_RANDOM_ARCS = {
    "words": "the arcs between words",
    "built": "every arc that a move built, those from the root included",
    "all": "all arcs, with unattached words as dependents of the root",
}


def methods(run: StoredRun) -> Iterator[str]:
    job, reading = run.job, run.job["reading"]
    is_parsed, is_measured = job["parser"] != NO_PARSER, "distributions" in job["analyses"]
    yield FOLLOWS_THE_PAPER
    if is_parsed and is_measured:
        yield on_the_size_rule(run)
    if is_parsed:
        yield from (*on_the_parsers(run), RAW_PARSES)
    if is_parsed and "displacement" in job["analyses"]:
        yield (
            "At each displacement, which is a head's position minus its dependent's, we compared"
            " two algorithms' precision and recall over all these treebanks, by an unpaired and a"
            " paired t-test."
        )
    if not is_measured:
        return
    yield _on_the_distributions(job)
    yield (
        f"Of the random trees we counted {_RANDOM_ARCS[reading['random_arcs']]}, and of the"
        " treebanks"
        f" {'the arcs between words' if reading['observed_arcs'] == 'words' else 'all arcs'}."
        f" Covington's random walks could {'' if reading['covington_shift'] else 'not '}shift."
    )
    if Reading.checked(reading).name == "paper":
        yield (
            "The original study does not say which arcs it counts. This choice is a reconstruction,"
            " picked from about 200 for its fit to the published results on 22 treebanks of UD 2.1."
        )
    if is_parsed:
        uas = "that bin's sentences" if reading["uas"] == "bin" else "the whole test set"
        yield (
            f"In each bin we correlated the EMD with δUAS, which is the UAS on {uas} minus the mean"
            " of the algorithm's group. The test is two-sided, and permutes whole treebanks"
            f" {RESAMPLES:,} times, with Holm's correction over the bins{cite('holm1979')}."
        )


def on_the_size_rule(run: StoredRun) -> str:
    rule = "at least {min_train_trees:,} training and {min_test_trees:,} test trees".format(
        **run.job
    )
    small = len(run.table("skipped").filter(analysis="correlations"))
    rest = f", which left {len(run.used) - small}" if small else ""
    return f"The tests of the bias took treebanks with {rule}{rest}."


def on_the_unseen(run: StoredRun) -> str:
    kept = "kept only those among" if run.job.get("original") else "left out"
    return f"We {kept} the 22 treebanks on which the paper reading, described below, was chosen."


def on_the_slopes(run: StoredRun, family: str) -> Iterator[str]:
    """The test over clusters of related languages. Its p is corrected over a `family` of tests."""
    yield _on_the_distributions(run.job)
    yield (
        "We counted arcs in two ways. The matched reading counts the arcs between words on both"
        " sides. The paper reading also counts the random trees' arcs from the root, and lets"
        " Covington's random walks shift; it is a reconstruction, chosen from about 200 for its"
        " fit to the published results."
    )
    yield (
        "Treebanks of one genus, or of one family that has no genera, were averaged into one"
        " cluster. In each group of algorithms we regressed the UAS of the whole test set on"
        f" the EMD of sentences of {TESTED_BIN} words, after subtracting each cluster's and"
        " each algorithm's mean. The 95% interval of the slope spans that of the inverted"
        " permutation test and that of the jackknife. The test is one-sided, and permutes the"
        f" clusters {RESAMPLES:,} times, with Holm's correction over {family}{cite('holm1979')}."
    )


def _on_the_distributions(job: Mapping[str, Any]) -> str:
    estimate = "the expected arcs of each sentence length"
    if job.get("estimator") == "sampled":
        repetitions = counted(job["repetitions"], "repetition")
        estimate = f"one random tree for each sentence, and took the mean of {repetitions}"
    return (
        "An algorithm's inherent distribution is that of the displacements of the arcs that it"
        " builds when it chooses uniformly among its permitted moves. We compared it with each test"
        " set by the earth mover's distance (EMD), within bins of sentence length, with"
        f" {estimate}."
    )
