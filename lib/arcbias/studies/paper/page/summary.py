"""A run of the paper's study, summed up for the terminal: the finding, and what it rests on."""

from collections.abc import Iterator

import polars as pl

from arcbias._core.errors import counted
from arcbias._core.terminal import paragraph, text_table
from arcbias.engine.run import ARTIFICIAL_WARNING, FAILED, Run
from arcbias.studies.paper.page.finding import in_full, is_tested
from arcbias.studies.paper.page.limits import main_limit
from arcbias.studies.paper.page.results import PaperRun
from arcbias.treebank.bins import UNBINNED

_MOST_NAMED = 8


def summarise(run: Run) -> str:
    results = PaperRun(run)
    head = [ARTIFICIAL_WARNING] if run.is_artificial else []
    head += map(paragraph, [f"{run.data} · {results.method}", *_on_the_data(run)])
    parts = ["\n".join(head)]
    if not run.is_artificial:
        parts += _means(results)
    parts.append(paragraph(in_full(results)))
    if is_tested(results) and not run.is_artificial:
        parts.append(paragraph(main_limit(results)))
    ending = run.ending()
    if run.is_artificial:
        ending += "\nFor the paper's real treebanks: arcbias run paper, or make run-all JOB=paper"
    return "\n\n".join([*parts, ending])


def _on_the_data(run: Run) -> Iterator[str]:
    skipped, scores = run.table("skipped"), run.table("scores")
    is_sound, is_parsed = (
        pl.col("status") != FAILED,
        pl.col("treebank").is_in(scores["treebank"].implode()),
    )
    groups = {
        "Failed, with the cause in the table `skipped`": skipped.filter(~is_sound),
        "Left out, with the reason in the table `skipped`": skipped.filter(is_sound, ~is_parsed),
        "Parsed, but too small for the correlations": skipped.filter(is_sound, is_parsed),
        "Trained on the dev split": scores.filter(trained_on="dev"),
    }
    for title, rows in groups.items():
        if names := rows["treebank"].unique(maintain_order=True).to_list():
            more = f", and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
            yield f"{title}: {', '.join(names[:_MOST_NAMED])}{more}"
    yield from run.on_delexicalised()
    if broken := run.manifest["skipped_sentences"]:
        yield f"Skipped {counted(broken, 'broken sentence')}: see the table `broken`"


def _means(results: PaperRun) -> Iterator[str]:
    """Of the scores or, if nothing was parsed, of the EMDs."""
    if len(scores := results.table("scores")):
        table = text_table(results.mean_scores(), {"UAS": ".2f", "LAS": ".2f"})
        yield f"Mean scores over {counted(scores['treebank'].n_unique(), 'treebank')}\n{table}"
    elif len(emd := results.table("emd").filter(bin=UNBINNED)):
        means = emd.group_by("algorithm", maintain_order=True).agg(EMD=pl.mean("emd"))
        table = text_table(means, {"EMD": ".3f"})
        yield f"Mean EMD between the observed and the inherent distribution\n{table}"
