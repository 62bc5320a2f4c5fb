"""A paragraph that says how a run was made, from its manifest, and the works that it cites."""

import re
from collections.abc import Iterator, Mapping
from importlib.resources import files
from typing import Any

import polars as pl

from arcbias._core.errors import counted
from arcbias.bias.reading import Reading
from arcbias.drawing.latex import prose
from arcbias.engine.run import Run
from arcbias.engine.sections import data_in_words, parsers_in_words
from arcbias.reports.export import citations
from arcbias.statistics.resampling import RESAMPLES
from arcbias.studies.paper.slopes import TESTED_BIN
from arcbias.studies.registry import COMPARISON, SHIPPED

_ON_THE_BIAS = ("paper", "replication", "learners")
_RANDOM_ARCS = {
    "words": "the arcs between words",
    "built": "every arc that a move built, those from the root included",
    "all": "all arcs, with unattached words as dependents of the root",
}


class _Cited(str):
    """Text that is LaTeX already."""


def methods_and_references(run: Run) -> tuple[str, str]:
    """The paragraph, and BibTeX for just what it cites."""
    parts = (each if isinstance(each, _Cited) else prose(each) for each in _parts(run))
    text = re.sub(r"\n(?=[.,~])", "", "\n".join(parts))
    cited = {
        key for keys in re.findall(r"~\\cite\{([a-z0-9,]+)\}", text) for key in keys.split(",")
    }
    entries = files(__package__).joinpath("references.bib").read_text("utf-8").strip().split("\n\n")
    kept = (each for each in entries if each.partition("{")[2].partition(",")[0] in cited)
    version = run.manifest.get("versions", {}).get("arcbias", "")
    return (
        f"\\begin{{sloppypar}}\n{text}\n\\end{{sloppypar}}\n",
        "\n\n".join(kept).replace("VERSION", version) + "\n",
    )


def _cite(*keys: str) -> _Cited:
    return _Cited(rf"~\cite{{{','.join(dict.fromkeys(keys))}}}")


def _parts(run: Run) -> Iterator[str]:
    job, study = run.job, run.job["study"]
    yield from (
        f"We ran the study {study} of arcbias {run.manifest['versions']['arcbias']}",
        _cite("arcbias"),
    )
    if study in _ON_THE_BIAS:
        yield from (", which follows the method of the original study", _cite("anderson2020"))
    elif study in SHIPPED and study not in ("arcs", "evaluate", "diff", "audit", "word-order"):
        yield from (", which goes back to a thesis", _cite("ballesteros2013"))
    yield "."
    if study == COMPARISON:
        return
    yield from _data(run)
    if study == "evaluate":
        yield f"We scored {', '.join(job['systems'])} under the preset {job['preset']},"
        yield from (
            "with the metrics and the alignment of the CoNLL 2018 shared task",
            _cite("zeman2018"),
            ".",
        )
    if "algorithms" in job and job.get("parser") != "none":
        yield from _parsers(run)
    if "displacement" in job.get("analyses", ()) and study == "paper" and job["parser"] != "none":
        yield (
            "At each displacement, which is a head's position minus its dependent's, we compared"
            " two algorithms' precision and recall over all these treebanks, by an unpaired and a"
            " paired t-test."
        )
    if _measures_the_bias(job):
        yield from _distributions(job)
    if _tests_the_bias(job):
        yield from _test(job)
    if study == "replication":
        yield "Results for other bins, readings and subsets are exploratory."
    yield f"The random seed was {job['seed']}."


def _data(run: Run) -> Iterator[str]:
    job, absent = run.job, run.manifest.get("left_out", run.failed)
    names = [name for name in run.manifest["inputs"] if name not in absent]
    yield f"The data were {data_in_words(run, names, advises=False)}"
    if any(re.fullmatch(r"\d+\.\d+", each) for each in run.manifest["releases"]):
        yield from (
            "The releases are those of Universal Dependencies",
            _cite("demarneffe2021"),
            ".",
        )
    if job["only"]:
        yield "We chose the treebanks by name."
    if job["study"] in ("replication", "learners"):
        kept = "kept only those among" if job.get("original") else "left out"
        yield f"We {kept} the 22 treebanks on which the paper reading, described below, was chosen."
    if _tests_the_bias(job):
        rule = "at least {min_train_trees:,} training and {min_test_trees:,} test trees".format(
            **job
        )
        small = len(run.table("skipped").filter(analysis="correlations"))
        rest = f", which left {len(names) - small}" if small else ""
        yield f"The tests of the bias took treebanks with {rule}{rest}."
    if job["study"] == "learners" and job["sample"] != "all":
        yield f"Of each {job['sample']} we took the treebank with the most training words."
    if own := job.get("families"):
        given = (f"{name} ({', '.join(each.values())})" for name, each in own.items())
        yield f"We set these language families ourselves: {'; '.join(given)}."
    used = run.table("splits").filter(pl.col("treebank").is_in(names))
    if withheld := [name for name in run.delexicalised if name in names]:
        yield f"The word forms of {', '.join(withheld)} are withheld."
    if broken := used["skipped_sentences"].sum():
        yield f"We skipped {counted(int(broken), 'malformed sentence')}."


def _tests_the_bias(job: Mapping[str, Any]) -> bool:
    return _measures_the_bias(job) and job["parser"] != "none"


def _measures_the_bias(job: Mapping[str, Any]) -> bool:
    return job["study"] in _ON_THE_BIAS and "distributions" in job.get(
        "analyses", ["distributions"]
    )


def _parsers(run: Run) -> Iterator[str]:
    job = run.job
    algorithms: list[Mapping[str, Any]] = job["algorithms"]
    yield f"The algorithms were {', '.join(each['name'] for each in algorithms)}"
    if keys := [key for each in algorithms for key in citations.of_system(each)]:
        yield _cite(*keys)
    if job["study"] == "learners":
        algorithms = list(_under_each_learner(run))
    yield f". We used {parsers_in_words(algorithms)}"
    if "maltparser" in run.manifest.get("parser", ""):
        kinds, versions = (run.manifest[key].split("+") for key in ("parser", "parser_version"))
        version = versions[[each for each in kinds if each != "outside"].index("maltparser")]
        own = [each["name"] for each in algorithms if each.get("parser") == "maltparser"]
        whose = f" of {', '.join(own)}" if len(kinds) > 1 else ""
        yield f", with MaltParser {version} as the parser{whose}"
    if keys := [key for each in algorithms for key in citations.of_learner(each)]:
        yield _cite(*keys)
    yield "."
    if lifted := dict.fromkeys(each["name"] for each in algorithms if citations.is_lifted(each)):
        yield f"For {', '.join(lifted)} we used pseudo-projective parsing"
        yield from (_cite("nivre2005"), ".")
    for encoder in dict.fromkeys(filter(None, (each.get("encoder") for each in algorithms))):
        yield f"Words were encoded by {encoder}, whose weights were frozen."
    is_neural = any(each.get("learner") == "neural" for each in algorithms)
    if job["study"] == "learners" and is_neural and job["neural_sample"] != "all":
        yield f"The neural learner ran only on the largest treebank of each {job['neural_sample']}."
    if job.get("seeds", 1) > 1:
        yield f"Each parser of ours was trained under {job['seeds']} seeds, and we give the mean."
    if job["study"] in _ON_THE_BIAS:
        yield "Scores count punctuation, and are of the raw parses, which may have several roots."


def _under_each_learner(run: Run) -> Iterator[Mapping[str, Any]]:
    """Only the pairs that were trained, since a group can sit out a learner."""
    trained = {*run.table("scores")["learner", "system"].rows()}
    for learner in run.job["learners"]:
        for algorithm in run.job["algorithms"]:
            if (learner["name"], algorithm["name"]) in trained:
                yield {**algorithm, **learner, "name": algorithm["name"]}


def _distributions(job: Mapping[str, Any]) -> Iterator[str]:
    yield (
        "An algorithm's inherent distribution is that of the displacements of the arcs that it"
        " builds when it chooses uniformly among its permitted moves. We compared it with each test"
        " set by the earth mover's distance (EMD), within bins of sentence length,"
    )
    if job.get("estimator") == "sampled":
        repetitions = counted(job["repetitions"], "repetition")
        yield f"with one random tree for each sentence, and took the mean of {repetitions}."
    else:
        yield "with the expected arcs of each sentence length."
    if job["study"] != "paper":
        yield (
            "We counted arcs in two ways. The matched reading counts the arcs between words on both"
            " sides. The paper reading also counts the random trees' arcs from the root, and lets"
            " Covington's random walks shift; it is a reconstruction, chosen from about 200 for its"
            " fit to the published results."
        )
        return
    reading = job["reading"]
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


def _test(job: Mapping[str, Any]) -> Iterator[str]:
    if job["study"] == "paper":
        uas = "that bin's sentences" if job["reading"]["uas"] == "bin" else "the whole test set"
        yield (
            f"In each bin we correlated the EMD with δUAS, which is the UAS on {uas} minus the mean"
            " of the algorithm's group. The test is two-sided, and permutes whole treebanks"
            f" {RESAMPLES:,} times, with Holm's correction over the bins"
        )
    else:
        family = "the two groups" if job["study"] == "replication" else "all learners and groups"
        yield (
            "Treebanks of one genus, or of one family that has no genera, were averaged into one"
            " cluster. In each group of algorithms we regressed the UAS of the whole test set on"
            f" the EMD of sentences of {TESTED_BIN} words, after subtracting each cluster's and"
            " each algorithm's mean. The 95% interval of the slope spans that of the inverted"
            " permutation test and that of the jackknife. The test is one-sided, and permutes the"
            f" clusters {RESAMPLES:,} times, with Holm's correction over {family}"
        )
    yield from (_cite("holm1979"), ".")
