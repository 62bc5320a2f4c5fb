"""The finding in plain words, from the tables."""

from enum import Enum, auto

import polars as pl

from arcbias._core.errors import counted
from arcbias.statistics.correlations import FEWEST_TO_RESAMPLE
from arcbias.studies.paper.page.published import published_correlations
from arcbias.studies.paper.page.results import SIGNIFICANCE, PaperRun
from arcbias.treebank.bins import BINS, UNBINNED

_IS_SIGNIFICANT = (pl.col("p_holm") < SIGNIFICANCE).fill_null(False)
# It is r_within, and not r, whose sign the permutation test speaks of.
SUPPORTS = (_IS_SIGNIFICANT & (pl.col("r_within") < 0)).fill_null(False)
CONTRADICTS = (_IS_SIGNIFICANT & (pl.col("r_within") > 0)).fill_null(False)
_CLAIM = "an algorithm parses better when its bias fits the treebank"
_READINGS = {
    "paper": "the paper reading",
    "matched": "the matched reading",
    "custom": "this run's reading",
}
ON_READINGS = (
    "A reading says which arcs are counted. The paper reading is our reconstruction of the paper's,"
    " and counts root arcs in the random trees alone. The matched reading counts the same arcs on"
    " both sides."
)


class Verdict(Enum):
    UNTESTED = auto()
    NO_EVIDENCE = auto()
    HOLDS = auto()
    REVERSED = auto()
    MIXED = auto()


def verdict(bins: pl.DataFrame) -> Verdict:
    """What the permutation tests of one group's bins come to."""
    if bins["p_holm"].is_null().all():
        return Verdict.UNTESTED
    supported, contradicted = bins.select(a=SUPPORTS.any(), b=CONTRADICTS.any()).row(0)
    if supported:
        return Verdict.MIXED if contradicted else Verdict.HOLDS
    return Verdict.REVERSED if contradicted else Verdict.NO_EVIDENCE


def readings_in_favour(results: PaperRun, group: str) -> tuple[int, int]:
    """Under how many readings the claim holds for a group, and of how many."""
    table = results.table("readings").filter(group=group)
    readings = table.partition_by(list(results.job.reading.columns()))
    return sum(verdict(bins) is Verdict.HOLDS for bins in readings), len(readings)


def headline(results: PaperRun) -> str:
    """What the run's own reading gives, and beside it the paper reading or the matched one."""
    own = results.table("correlations")
    if not (tested := _tested(own)):
        return f"This run cannot say whether {_CLAIM}."
    kind = "artificial treebank" if results.run.is_artificial else "treebank"
    name = results.job.reading.name
    other = "paper" if name == "matched" else "matched"
    theirs = results.table("readings").filter(reading=other)
    return (
        f"On these {counted(len(results.chosen), kind)}, under {_READINGS[name]},"
        f" {_outcome(tested)}{_figures(own, results, f'r at {results.bin} words: ')}. Under"
        f" {_READINGS[other]}, {_outcome(_tested(theirs), 'a fit helps')}"
        f"{_figures(theirs, results)}."
    )


def _tested(table: pl.DataFrame) -> set[Verdict]:
    return {verdict(bins) for bins in table.partition_by("group")} - {Verdict.UNTESTED}


def _outcome(found: set[Verdict], doubted: str = _CLAIM) -> str:
    if found == {Verdict.HOLDS}:
        return _CLAIM
    if found == {Verdict.REVERSED}:
        return "an algorithm parses worse, not better, when its bias fits the treebank"
    if found <= {Verdict.NO_EVIDENCE}:
        return f"there is no firm evidence that {doubted}"
    return f"the evidence that {doubted} is mixed"


def _figures(table: pl.DataFrame, results: PaperRun, opening: str = "") -> str:
    rows = table.filter(bin=results.bin).drop_nulls("r").select("group", "r").rows()
    figures = ", ".join(f"{r:+z.2f} {group}" for group, r in rows)
    return figures and f" ({opening}{figures})"


def group_findings(results: PaperRun) -> list[tuple[str, str]]:
    """A paragraph for each group of algorithms, under its name."""
    if obstacle := results.obstacle("distributions"):
        return [("No correlations", f"They could not be computed: {obstacle}.")]
    return [
        (f"{group.capitalize()} algorithms", " ".join(_sentences(results, group)))
        for group in results.job.groups
    ]


def _sentences(results: PaperRun, group: str) -> list[str]:
    bins = results.table("correlations").filter(group=group)
    if reason := results.no_correlation(group):
        missing = f"For {results.words}, r could not be computed: {reason}."
        return [missing] if verdict(bins) is Verdict.UNTESTED else [_tests(bins), missing]
    row = bins.filter(bin=results.bin).row(0, named=True)
    published = published_correlations().filter(group=group, bin=results.bin)["r"].item()
    interval = (
        ""
        if row["r_low"] is None
        else f" (95% interval {row['r_low']:z.2f} to {row['r_high']:z.2f})"
    )
    sentences = [
        _tests(bins),
        f"For {results.words}, r is {row['r']:z.2f}{interval}; the paper has {published:z.2f}.",
    ]
    if row["r_within"] is not None:
        sentences.append(
            f"Less each algorithm's and each treebank's mean, it is {row['r_within']:z.2f}."
        )
    return sentences


def _tests(bins: pl.DataFrame) -> str:
    tested = bins.filter(pl.col("bin") != UNBINNED).drop_nulls("p_holm")
    if tested.is_empty():
        return f"Nothing could be tested: that takes {FEWEST_TO_RESAMPLE} treebanks in a bin."
    total = counted(len(tested), "bin")
    clauses = [
        f"{outcome} parsing in {len(found)} of {total} of sentence length ({_lengths(found)} words)"
        for outcome, holds in {"better": SUPPORTS, "worse": CONTRADICTS}.items()
        if len(found := tested.filter(holds)["bin"])
    ]
    if not clauses:
        return f"In none of {total} of sentence length is the link beyond what chance would give."
    return f"A closer fit goes with {', and with '.join(clauses)}, beyond what chance would give."


def _lengths(bins: pl.Series) -> str:
    """Neighbouring bins as one span: `4 to 15 and 25 to 27`."""
    spans: list[list[int]] = []
    for lengths in (BINS[name] for name in bins):
        if spans and spans[-1][1] + 1 == lengths[0]:
            spans[-1][1] = lengths[-1]
        else:
            spans.append([lengths[0], lengths[-1]])
    return " and ".join(f"{shortest} to {longest}" for shortest, longest in spans)
