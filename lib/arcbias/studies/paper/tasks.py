"""The task that scores a treebank's parses. No table here holds the treebank's name."""

from collections.abc import Callable, Mapping, Sequence

import polars as pl

from arcbias.measures.noise import standard_errors
from arcbias.measures.scores import attachment_scores, scores_by_bin, scores_by_displacement
from arcbias.runtime.inputs import Columns
from arcbias.runtime.tasks import Output, Task, generator_for, recipe
from arcbias.studies.distributions import labelled


@recipe("score")
def score(
    out: Output,
    gold: Columns,
    parses: Mapping[str, Task],
    groups: Sequence[Sequence[str]],
    seed: int,
) -> None:
    words = gold.read()
    parsed = {
        name: words.hstack(task.scan("predictions").select("pred_head", "pred_deprel").collect())
        for name, task in parses.items()
    }

    def measured(measure: Callable[[pl.DataFrame], pl.DataFrame]) -> pl.DataFrame:
        return pl.concat(labelled(measure(both), algorithm=name) for name, both in parsed.items())

    heads = {name: both["pred_head"] for name, both in parsed.items()}
    errors = standard_errors(words, heads, groups, generator_for(seed, gold))
    overall = measured(attachment_scores).with_columns(bin=pl.lit(None, pl.String))
    for table, scores in {"scores": overall, "bin_scores": measured(scores_by_bin)}.items():
        out.write(
            table,
            scores.join(
                errors, ["bin", "algorithm"], "left", nulls_equal=True, maintain_order="left"
            ),
        )
    out.write("displacement_scores", measured(scores_by_displacement))
