"""The suspects that the page holds, each with the treebank's tree and the suggested one."""

from collections.abc import Iterator, Sequence
from typing import Any

import polars as pl

from arcbias.drawing import Exhibit, Mark, Panel
from arcbias.engine.stored_run import StoredRun
from arcbias.tools.audit.completing import Change, further_changes
from arcbias.treebank import ARC_SCHEMA

Row = dict[str, Any]
KIND = (
    pl.when(pl.col("head") == pl.col("pred_head"))
    .then(pl.lit("the same"))
    .otherwise(pl.lit("another"))
)
"""What a suggestion has for a head."""
_PLACE = ["split", "sentence"]


def exhibits(run: StoredRun, drawn: pl.DataFrame) -> Iterator[Exhibit]:
    for (name,), own in drawn.with_columns(kind=KIND).group_by("treebank", maintain_order=True):
        words, votes = (
            run.scan(table)
            .filter(treebank=name)
            .join(own.lazy(), _PLACE, "semi")
            .sort(*_PLACE, "id", maintain_order=True)
            for table in ("arcs", "predictions")
        )
        table = words.select("split", *ARC_SCHEMA).with_row_index("row").collect()
        by_parser = votes.collect().partition_by("algorithm", as_dict=True)
        parses = [
            by_parser[each["name"],].select(head="pred_head", deprel="pred_deprel")
            for each in run.job["algorithms"]
        ]
        own = own.join(table[*_PLACE, "id", "row"], [*_PLACE, "id"], maintain_order="left")
        sentences = table.rows_by_key(_PLACE, named=True)
        for suspect, further in zip(
            own.to_dicts(), further_changes(table, parses, own), strict=True
        ):
            yield _exhibit(suspect, sentences[suspect["split"], suspect["sentence"]], further)


def _exhibit(suspect: Row, words: Sequence[Row], further: Sequence[Change]) -> Exhibit:
    word = words[suspect["id"] - 1]
    name = f"word {word['id']}" + (f" of {word['sent_id']}" if word["sent_id"] else "")
    place = f", at {word['file']}:{word['line']}" if word["file"] and word["line"] else ""
    annotated, suggested = list(words), list(words)
    for number, head, deprel in (
        Change(word["id"], suspect["pred_head"], suspect["pred_deprel"]),
        *further,
    ):
        old = words[number - 1]
        mark = Mark.of(head=head != old["head"], label=deprel != old["deprel"])
        annotated[number - 1] = old | {"mark": Mark.NOTED}
        suggested[number - 1] = old | {"head": head, "deprel": deprel, "mark": mark}
    keys = suspect["treebank"], (suspect["deprel"], suspect["pred_deprel"], suspect["kind"])
    return Exhibit(
        f"{suspect['rank']}. “{word['form']}”, {name}{place}",
        [suspect["reason"]],
        [Panel.of("treebank", annotated), Panel.of("suggested", suggested)],
        dict.fromkeys(keys, (word["id"] - 1,)),
    )
