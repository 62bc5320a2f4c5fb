"""What limits the finding, in plain words, from the tables."""

from collections.abc import Callable

import polars as pl

from arcbias._core.errors import counted
from arcbias.studies.paper.page.finding import Verdict, readings_in_favour, verdict
from arcbias.studies.paper.page.results import SIGNIFICANCE, PaperRun

EXPLANATIONS = {
    "emd": "EMD",
    "mean_distance": "mean distance",
    "head_final": "head-final share",
    "nonprojective": "non-projectivity",
    "log_training_words": "training size",
}
_FEW_TREEBANKS = 20


def limits(results: PaperRun) -> list[tuple[str, str]]:
    """Each limit that can be stated for this run, under its name."""
    statements = {
        "The reading": _reading,
        "The treebanks": _treebanks,
        "The languages": _languages,
        "Test noise": _noise,
        "Other explanations": _rivals,
        "The data": _data,
        "Parses from outside": _outside,
    }
    return [(title, text) for title, state in statements.items() if (text := state(results))]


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
    text = f"The paper does not say which arcs it counts. Over all readings, r runs from {spread}."
    no_roots = results.job.reading.model_copy(update={"random_arcs": "words"})
    rows = readings.filter(no_roots.holds(readings.columns)).drop_nulls("r")
    if no_roots != results.job.reading and (figures := _per_group(results, rows, _r)):
        text += f" Without the root arcs of the random trees, it is {figures}."
    counts = [
        "{} of {} readings ({})".format(*readings_in_favour(results, group), group)
        for group in results.job.groups
        if verdict(readings.filter(group=group)) is not Verdict.UNTESTED
    ]
    if counts:
        text += f" The paper's effect shows in some bin under {' and '.join(counts)}."
    return text


def _treebanks(results: PaperRun) -> str:
    if results.obstacle("distributions") or not results.measured:
        return ""
    text = f"The size rule keeps {len(results.chosen)} of the {len(results.measured)} parsed."
    if 0 < len(results.chosen) < _FEW_TREEBANKS:
        text += " So few would show only a strong effect."
    small = results.table("robustness").filter(subset="too_small").drop_nulls("r")
    if figures := _per_group(results, small, _r):
        text += f" On the smaller ones alone, r is {figures}."
    return text


def _languages(results: PaperRun) -> str:
    rows = results.table("robustness").filter(subset="without_language").drop_nulls("r")
    spread = _per_group(results, rows, _r_range)
    return spread and f"With any one language left out, r runs from {spread}."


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
        f"The luck of the test sentences accounts for {own} of the variance of δUAS"
        f"{small and f'; on the smaller treebanks, for {small}'}."
        " The higher that is, the less a weak r means that there is no effect."
    )


def _rivals(results: PaperRun) -> str:
    rows = results.table("rivals").filter(bin=results.bin).drop_nulls("r_low")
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
    return " ".join(
        f"{name.capitalize()} follows δUAS more closely than the EMD does for {len(wins)} of"
        f" {counted(len(emd), 'algorithm')}. With it held constant, the EMD stays significant for"
        f" {len(survives.filter(explanation=key))} of {len(emd)}."
        for key, name in EXPLANATIONS.items()
        if len(wins := stronger.filter(explanation=key))
    )


def _outside(results: PaperRun) -> str:
    if not (names := results.job.outside):
        return ""
    return (
        f"Another program made the parses of {', '.join(names)}. Its learner, tags and tokens may"
        " differ from the other algorithms', and that moves δUAS whatever the bias is. So go by r"
        " with each algorithm's mean taken out, which is also what is tested, and not by r itself."
    )


def _data(results: PaperRun) -> str:
    scores = results.table("scores").filter(pl.col("treebank").is_in(results.chosen))
    on_dev = scores.filter(trained_on="dev")["treebank"].n_unique()
    failed = results.table("skipped").filter(status="failed")["treebank"].n_unique()
    broken = results.run.manifest["skipped_sentences"]
    is_circular = "2.1" in results.table("splits")["release"] and not scores.is_empty()
    notes = {
        f"{on_dev} of the {len(results.chosen)} were trained on their dev split.": on_dev,
        f"{counted(failed, 'treebank')} failed.": failed,
        "".join(results.run.on_delexicalised()): results.run.delexicalised,
        f"{counted(broken, 'broken sentence')} had to be skipped.": broken,
        "The paper reading was chosen for its fit on UD 2.1, so that release cannot confirm it.": (
            is_circular and results.job.reading.name == "paper"
        ),
    }
    return " ".join(note for note, applies in notes.items() if applies)
