"""The finding in plain words, from the tables."""

from enum import Enum, auto

import polars as pl

from arcbias._core.errors import counted
from arcbias._core.terminal import with_interval
from arcbias.statistics.slopes import SIGNIFICANCE, least_p
from arcbias.studies.paper.page.results import PaperRun
from arcbias.studies.paper.page.terms import CLAIM, SHORT_CLAIM
from arcbias.treebank.bins import BINS, UNBINNED

_IS_SIGNIFICANT = (pl.col("p_holm") < SIGNIFICANCE).fill_null(False)
# It is r_within, and not r, whose sign the permutation test speaks of.
SUPPORTS = (_IS_SIGNIFICANT & (pl.col("r_within") < 0)).fill_null(False)
CONTRADICTS = (_IS_SIGNIFICANT & (pl.col("r_within") > 0)).fill_null(False)
_READINGS = {
    "paper": "the paper reading",
    "matched": "the matched reading",
    "custom": "this run's reading",
}


class Verdict(Enum):
    UNTESTED = auto()
    NO_EVIDENCE = auto()
    HOLDS = auto()
    REVERSED = auto()
    MIXED = auto()


_IN_SHORT = {
    frozenset([Verdict.HOLDS]): "A bias that fits the treebank goes with better parsing",
    frozenset([Verdict.REVERSED]): "A bias that fits the treebank goes with worse parsing",
    frozenset([Verdict.NO_EVIDENCE]): "No link shows between an algorithm's bias and its accuracy",
}
_MIXED = "The evidence that a fitting bias helps a parser is mixed"


def verdict(bins: pl.DataFrame) -> Verdict:
    """What the permutation tests of one group's bins come to."""
    if least_possible_p(bins) >= SIGNIFICANCE:
        return Verdict.UNTESTED
    supported, contradicted = bins.select(a=SUPPORTS.any(), b=CONTRADICTS.any()).row(0)
    if supported:
        return Verdict.MIXED if contradicted else Verdict.HOLDS
    return Verdict.REVERSED if contradicted else Verdict.NO_EVIDENCE


def least_possible_p(bins: pl.DataFrame) -> float:
    """The smallest `p_holm` that one group's bins could have, with as many treebanks as they do."""
    tested = bins.drop_nulls("p_holm")
    return least_p(max(tested["treebanks"]), len(tested), sides=2) if len(tested) else 1


def verdicts_by_reading(results: PaperRun, group: str) -> list[Verdict]:
    table = results.table("readings").filter(group=group)
    return list(map(verdict, table.partition_by(list(results.job.reading.columns()))))


def is_tested(results: PaperRun) -> bool:
    """Whether any effect could have shown."""
    return bool(_tested(results.table("correlations")))


def headline(results: PaperRun) -> str:
    """The finding in one short sentence."""
    own, theirs = _tested(results.table("correlations")), _tested(_other_reading(results))
    if not own:
        return f"This run cannot say whether {SHORT_CLAIM}."
    first, second = (_READINGS[name] for name in (results.job.reading.name, _other(results)))
    if own == theirs or not theirs:
        both = "either reading" if own == {Verdict.NO_EVIDENCE} else "both readings"
        where = f"under {both if theirs else first}"
        return f"{_IN_SHORT.get(frozenset(own), _MIXED)} {where}."
    if {Verdict.NO_EVIDENCE} in (own, theirs):
        found, where, other = (
            (theirs, second, first) if own == {Verdict.NO_EVIDENCE} else (own, first, second)
        )
        start = _IN_SHORT.get(frozenset(found), _MIXED)
        return f"{start} under {where}, and no link shows under {other}."
    return f"Whether {SHORT_CLAIM} depends on which arcs are counted."


def _other(results: PaperRun) -> str:
    return "paper" if results.job.reading.name == "matched" else "matched"


def _other_reading(results: PaperRun) -> pl.DataFrame:
    return results.table("readings").filter(reading=_other(results))


def in_full(results: PaperRun) -> str:
    """What the run's own reading gives, and beside it the paper reading or the matched one."""
    own = results.table("correlations")
    kind = "artificial treebank" if results.run.is_artificial else "treebank"
    if not (tested := _tested(own)):
        why = f": with {counted(len(results.chosen), kind)}, no effect could have shown"
        return f"This run cannot say whether {CLAIM}{why if own['r'].count() else ''}."
    name, other, theirs = results.job.reading.name, _other(results), _other_reading(results)
    return (
        f"On these {counted(len(results.chosen), kind)}, under {_READINGS[name]},"
        f" {_outcome(tested)}{_figures(own, results)}. Under"
        f" {_READINGS[other]}, {_outcome(_tested(theirs), 'a closer fit goes with better parsing')}"
        f"{_figures(theirs, results)}."
    )


def _tested(table: pl.DataFrame) -> set[Verdict]:
    return {verdict(bins) for bins in table.partition_by("group")} - {Verdict.UNTESTED}


def _outcome(found: set[Verdict], doubted: str = CLAIM) -> str:
    if found == {Verdict.HOLDS}:
        return doubted
    if found == {Verdict.REVERSED}:
        return "a closer fit between bias and treebank goes with worse parsing, not better"
    if found <= {Verdict.NO_EVIDENCE}:
        return f"there is no firm evidence that {doubted}"
    return f"the evidence that {doubted} is mixed"


def _figures(table: pl.DataFrame, results: PaperRun) -> str:
    rows = table.filter(bin=results.bin).drop_nulls("r").select("group", "r").rows()
    figures = ", ".join(f"{r:+z.2f} {group}" for group, r in rows)
    return figures and f" (r = {figures})"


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
        missing = f"With the EMD of {results.words}, r could not be computed: {reason}."
        return [missing] if verdict(bins) is Verdict.UNTESTED else [_tests(bins), missing]
    shown = bins.filter(bin=results.bin)
    sentences = [_tests(bins)]
    if shown["r_within"].count():
        p = shown["p_holm"].item()
        tested = with_interval(shown["r_within", "r_within_low", "r_within_high"], "z.2f").item()
        sentences.append(
            f"With the EMD of {results.words}, r_within is {tested}"
            + ("." if p is None else f", and its corrected p is {p:.2g}.")
        )
    plain = f"The plain r is {shown['r'].item():z.2f}"
    sentences.append(
        f"{plain}." if len(sentences) > 1 else f"{plain} with the EMD of {results.words}."
    )
    unbinned = bins.filter(bin=UNBINNED)["r_within"].item()
    if unbinned is not None and results.bin != UNBINNED:
        sentences.append(f"With the EMD of all sentences together, r_within is {unbinned:+z.2f}.")
    return sentences


def _tests(bins: pl.DataFrame) -> str:
    tested = bins.filter(pl.col("bin") != UNBINNED).drop_nulls("p_holm")
    if verdict(bins) is Verdict.UNTESTED:
        return (
            f"No effect could have shown: with {counted(max(bins['treebanks']), 'treebank')}, no"
            f" result would have a corrected p under {SIGNIFICANCE}."
        )
    total = counted(len(tested), "bin")
    clauses = [
        f"{outcome} parsing in {len(found)} of {total} ({_lengths(found)} words)"
        for outcome, holds in {"better": SUPPORTS, "worse": CONTRADICTS}.items()
        if len(found := tested.filter(holds)["bin"])
    ]
    if not clauses:
        return f"In none of {total} is the link beyond what chance would give."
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
