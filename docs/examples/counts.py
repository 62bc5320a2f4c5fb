"""A whole parser: it counts arcs between tags, and takes the tree whose arcs are likeliest."""

import numpy as np
import polars as pl

import arcbias
from arcbias.parsers import Predictor, best_tree

KIND = ["tag", "head_tag", "reach"]
"""An arc is known by its two tags, and by how far away its head is, and on which side."""


class Counts(arcbias.Parser):
    smoothing: float = 0.1

    def learn(self, train: pl.DataFrame, dev: None, generator: np.random.Generator) -> dict:
        pairs = self.pairs(train).join(train, ["sentence", "id"])
        is_arc = pl.col("candidate") == pl.col("head")
        counts = pairs.group_by(KIND).agg(
            score=((is_arc.sum() + self.smoothing) / (pl.len() + 10 * self.smoothing)).log(),
            deprel=pl.col("deprel").filter(is_arc).mode().min(),
        )
        return {"counts": counts.sort(KIND)}

    def open(self, stored: dict) -> Predictor:
        def parse(words: pl.DataFrame) -> pl.DataFrame:
            pairs = self.pairs(words).join(stored["counts"], KIND, "left", maintain_order="left")
            heads = []
            for own in pairs.partition_by("sentence"):
                scores = own["score"].fill_null(np.log(0.01)).to_numpy()
                heads.extend(best_tree(scores.reshape(own["id"].max(), -1), single_root=True))
            arcs = words.with_columns(candidate=pl.Series(heads))
            arcs = arcs.join(pairs, ["sentence", "id", "candidate"], maintain_order="left")
            return arcs.select(head="candidate", deprel=pl.col("deprel").fill_null("dep"))

        return parse

    def pairs(self, words: pl.DataFrame) -> pl.DataFrame:
        """Each word with each candidate for its head, in order. The root is candidate 0."""
        words = words.select("sentence", "id", tag=self.tags)
        roots = words.filter(id=1).with_columns(id=pl.col("id") - 1, tag=pl.lit("root"))
        heads = pl.concat([roots, words]).rename({"id": "candidate", "tag": "head_tag"})
        reach = pl.when(candidate=0).then(0).otherwise(pl.col("candidate") - pl.col("id"))
        pairs = words.join(heads, "sentence").with_columns(reach=reach.clip(-8, 8))
        return pairs.sort("sentence", "id", "candidate")


PARSER = Counts
