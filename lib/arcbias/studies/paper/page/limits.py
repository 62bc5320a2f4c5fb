"""What limits the finding, in plain words, from the tables."""

from collections.abc import Callable

import polars as pl

from arcbias._core.errors import counted
from arcbias.engine.sections import data_in_words
from arcbias.parsers.descriptions import parsers_in_words
from arcbias.statistics.correlations import correlate
from arcbias.statistics.slopes import SIGNIFICANCE
from arcbias.studies.paper.original import original_split
from arcbias.studies.paper.page.finding import SUPPORTS, Verdict, verdict, verdicts_by_reading
from arcbias.studies.paper.page.results import PaperRun
from arcbias.studies.paper.page.slopes import own_slopes, seed_noise_in_words
from arcbias.studies.paper.page.terms import NOT_A_CAUSE, ON_PARSERS

EXPLANATIONS = {
    "emd": "EMD",
    "mean_distance": "mean distance",
    "head_final": "head-final share",
    "nonprojective": "non-projectivity",
    "log_training_words": "training size",
}
_FEW_TREEBANKS = 20
_ANCIENT = (
    *("Ancient_Greek-PROIEL", "Ancient_Greek-Perseus", "Gothic-PROIEL", "Latin-PROIEL"),
    "Old_Church_Slavonic-PROIEL",
)


def limits(results: PaperRun) -> list[tuple[str, str]]:
    """Each limit that can be stated for this run, under its name."""
    statements = {
        "No cause is shown": _cause,
        "Which arcs are counted": _reading,
        "Which sentences are scored": _uas_of_the_bin,
        "The size of the treebanks": _treebanks,
        "Related languages": _families,
        "Chance in the test sets": _noise,
        "Chance in training": _seeds,
        "Other explanations": _rivals,
        "Faults in the data": _data,
        "Parses from outside": _outside,
    }
    return [(title, text) for title, state in statements.items() if (text := state(results))]


def in_brief(results: PaperRun) -> list[tuple[str, str]]:
    """What a reader must know in order to read the headline rightly."""
    parsed = results.table("scores")["treebank"].unique().to_list()
    items = [("The data", data_in_words(results.run, results.chosen or parsed or results.measured))]
    if parsed:
        kinds = parsers_in_words(results.run.job["algorithms"])
        items.append(("The parsers", f"The result is for {kinds}. {ON_PARSERS}"))
    return [*items, ("The main limit", main_limit(results))]


def main_limit(results: PaperRun) -> str:
    if results.run.is_artificial:
        return "The treebanks are made up, so the result says nothing about any real language."
    original = sum(bool(original_split(name)) for name in results.chosen)
    if original and not results.obstacle("distributions"):
        return (
            "We chose the paper reading, from about 200, because it came closest to the published"
            f" result on {original} of these very treebanks. So they cannot confirm that result."
            " The test on other treebanks is arcbias run replication."
        )
    return (
        "This is an exploration, with many readings and bins to choose from, and a correlation"
        " shows no cause. The one test that was fixed in advance is arcbias run replication."
    )


def _cause(results: PaperRun) -> str:
    return NOT_A_CAUSE if results.table("correlations")["r"].count() else ""


def _uas_of_the_bin(results: PaperRun) -> str:
    reading, readings = results.job.reading, results.table("readings")
    other = reading.model_copy(update={"uas": "bin"})
    theirs = readings.filter(other.holds(readings.columns), SUPPORTS)
    found = results.table("correlations").filter(SUPPORTS)
    counts = [
        f"{len(bins.join(theirs, ['group', 'bin'], 'semi'))} of the {len(bins)} ({group})"
        for (group,), bins in found.partition_by("group", as_dict=True).items()
    ]
    if other == reading or not counts:
        return ""
    return (
        "Only the EMD is a bin's own. The UAS is the whole test set's, the same in every bin. With"
        " the UAS of just the bin's sentences, the number of bins that still show the link is"
        f" {' and '.join(counts)}."
    )


def _per_group(results: PaperRun, rows: pl.DataFrame, say: Callable[[pl.DataFrame], str]) -> str:
    """A figure for each group that has rows in the bin shown: `-0.03 (projective) and ...`."""
    shown = rows.filter(bin=results.bin).partition_by("group", as_dict=True)
    return " and ".join(f"{say(part)} ({group})" for (group,), part in shown.items())


def _r(rows: pl.DataFrame) -> str:
    return f"{rows['r'][0]:z.2f}"


def _r_range(rows: pl.DataFrame) -> str:
    return f"{min(rows['r']):z.2f} to {max(rows['r']):z.2f}"


def _reading(results: PaperRun) -> str:
    readings = results.table("readings")
    if not (spread := _per_group(results, readings.drop_nulls("r"), _r_range)):
        return ""
    text = f"Over the 24 readings that this run has tried, r runs from {spread}."
    no_roots = results.job.reading.model_copy(update={"random_arcs": "words"})
    rows = readings.filter(no_roots.holds(readings.columns)).drop_nulls("r")
    if no_roots != results.job.reading and (figures := _per_group(results, rows, _r)):
        text += f" Without the root arcs of the random trees, it is {figures}."
    counts = [
        f"{found.count(Verdict.HOLDS)} of {len(found)} readings ({group})"
        for group in results.job.groups
        if {*(found := verdicts_by_reading(results, group))} - {Verdict.UNTESTED}
    ]
    if counts:
        text += f" The paper's effect shows in some bin under {' and '.join(counts)}."
    return text


def _treebanks(results: PaperRun) -> str:
    if results.obstacle("distributions") or not results.measured:
        return ""
    job = results.job
    text = (
        f"The correlations take treebanks with at least {job.min_train_trees:,} training and"
        f" {job.min_test_trees:,} test trees: {len(results.chosen)} of the {len(results.measured)}"
        " that were parsed."
    )
    groups = results.table("correlations").partition_by("group")
    if results.chosen and all(verdict(bins) is Verdict.UNTESTED for bins in groups):
        text += " With so few, no effect could have shown, however strong."
    elif 0 < len(results.chosen) < _FEW_TREEBANKS:
        text += " So few would show only a strong effect."
    small = results.table("robustness").filter(subset="too_small").drop_nulls("r")
    if figures := _per_group(results, small, _r):
        text += f" On the smaller ones alone, r is {figures}."
    return text


def _families(results: PaperRun) -> str:
    rows = results.table("robustness").filter(subset="without_family").drop_nulls("r")
    sentences = []
    if spread := _per_group(results, rows, _r_range):
        sentences.append(f"With any one language family left out, r runs from {spread}.")
    if slopes := _per_group(results, own_slopes(results).drop_nulls("p"), _slope):
        sentences.append(
            "The test above counts each treebank as separate evidence. If related languages count"
            f" as one, p before any correction is {slopes}."
        )
    if set(_ANCIENT) <= set(results.chosen) and (figures := _without_the_ancient(results)):
        sentences.append(
            "Without the five treebanks of ancient languages, four of them from one project, r is"
            f" {figures}; that subset was chosen after the results were seen."
        )
    return " ".join(sentences)


def _without_the_ancient(results: PaperRun) -> str:
    figures = []
    for group, names in results.job.groups.items():
        rest = results.correlated(names).filter(~pl.col("treebank").is_in(_ANCIENT))
        if (r := correlate(rest["emd"], rest["delta_uas"]).r) is not None:
            figures.append(f"{r:+z.2f} ({group})")
    return " and ".join(figures)


def _slope(rows: pl.DataFrame) -> str:
    return f"{rows['p'][0]:.2g} over {counted(rows['clusters'][0], 'cluster')}"


def _seeds(results: PaperRun) -> str:
    if not results.table("correlations")["r"].count():
        return ""
    return seed_noise_in_words(results.run)


def _noise(results: PaperRun) -> str:
    def shares(subset: str) -> str:
        rows = results.table("robustness").filter(
            subset=subset,
            min_train_trees=results.job.min_train_trees,
            min_test_trees=results.job.min_test_trees,
        )
        known = rows.drop_nulls("noise_share")
        return _per_group(results, known, lambda part: f"{part['noise_share'][0]:.0%}")

    if not (own := shares("size_rule")):
        return ""
    small = shares("too_small")
    return (
        "Other test sentences would have given slightly other scores. That alone accounts for"
        f" {own} of the variance of δUAS"
        f"{small and f'; on the smaller treebanks, for {small}'}."
        " The higher that is, the less a weak r means that there is no effect."
    )


def _rivals(results: PaperRun) -> str:
    rows = results.table("rivals").filter(bin=results.bin).drop_nulls("r_low")
    # In a group of two, each algorithm's δUAS mirrors the other's, so they are one comparison.
    mirrors = [names[1] for names in results.job.groups.values() if len(names) == 2]
    rows = rows.filter(~pl.col("algorithm").is_in(mirrors))
    emd = rows.filter(explanation="emd").select("algorithm", emd=pl.col("r").abs())
    compared = rows.filter(pl.col("explanation") != "emd").join(emd, "algorithm")
    if compared.is_empty():
        return ""
    stronger = compared.filter(pl.col("r").abs() > pl.col("emd"), pl.col("p") < SIGNIFICANCE)
    if stronger.is_empty():
        tried = compared["explanation"].unique(maintain_order=True)
        rivals = ", ".join(EXPLANATIONS[name] for name in tried)
        return f"Of {rivals}, none is both significant and closer to δUAS than the EMD."
    survives = compared.filter(pl.col("p_emd_partial") < SIGNIFICANCE)
    sentences = [
        f"{name.capitalize()} follows δUAS more closely than the EMD does in {len(wins)} of"
        f" {counted(len(emd), 'comparison')}. With it held constant, the EMD is significant in"
        f" {len(survives.filter(explanation=key))} of {len(emd)}."
        for key, name in EXPLANATIONS.items()
        if len(wins := stronger.filter(explanation=key))
    ]
    how = "Each algorithm is one comparison, but a group of just two algorithms is one in all."
    return " ".join([*sentences, how])


def _outside(results: PaperRun) -> str:
    if not (names := results.job.outside):
        return ""
    return (
        f"Another program made the parses of {', '.join(names)}. Its learner, tags and tokens may"
        " differ from the other algorithms', and that moves δUAS whatever the bias is. So go by"
        " r_within, which has each algorithm's mean taken out, and not by r itself."
    )


def _data(results: PaperRun) -> str:
    failed = results.table("skipped").filter(status="failed")["treebank"].n_unique()
    broken = results.run.manifest["skipped_sentences"]
    notes = {
        f"{counted(failed, 'treebank')} failed.": failed,
        "".join(results.run.on_delexicalised()): results.run.delexicalised,
        f"{counted(broken, 'broken sentence')} had to be skipped.": broken,
    }
    return " ".join(note for note, applies in notes.items() if applies)
