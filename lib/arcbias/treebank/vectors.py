"""Head vectors: a sentence a line as its words' heads, as the Linear Arrangement Library reads."""

import polars as pl

from arcbias.treebank.dropping import keeping


def head_vectors(arcs: pl.DataFrame, punctuation: bool) -> pl.DataFrame:
    """The `heads` of each sentence as text, and the number of its `roots`."""
    words = arcs if punctuation else keeping(arcs, (arcs["upos"] != "PUNCT").to_numpy())
    head = pl.col("head")
    return words.group_by("sentence", maintain_order=True).agg(
        heads=head.cast(pl.String).str.join(" "), roots=(head == 0).sum()
    )
