"""A run's parses as CoNLL-U, exactly as they were scored, beside the gold trees."""

from collections.abc import Iterator

import polars as pl

from arcbias._core.errors import ArcbiasError
from arcbias.engine.stored_run import StoredRun
from arcbias.runtime.manifest import escaped
from arcbias.treebank.arcs import with_new_trees
from arcbias.treebank.writer import as_text

FOLDER = "parses"
_PREDICTIONS = {"algorithm", "seed", "sentence", "id", "pred_head", "pred_deprel"}
_TAGS = ("lemma", "upos", "xpos", "feats")


def parse_files(run: StoredRun) -> Iterator[tuple[str, bytes]]:
    """Those from outside are left out: they are the user's own files, and may have other tokens."""
    columns = {name: {*run.scan(name).collect_schema()} for name in run.tables}
    if _PREDICTIONS - columns.get("predictions", set()) or "tagging" not in columns.get(
        "scores", ()
    ):
        raise ArcbiasError(
            f"a run of {run.job['study']} has no parses of test sets to export. To write its trees,"
            " use arcbias conllu"
        )
    trained = run.table("scores").drop_nulls("tagging")
    if trained.is_empty():
        raise ArcbiasError(f"the run in {run.folder} has trained no parser, so it has no parses")
    for (treebank,), algorithms in trained.group_by("treebank", maintain_order=True):
        gold = run.scan("arcs").filter(treebank=treebank, split="test").collect()
        predictions = run.scan("predictions").filter(treebank=treebank).collect()
        file = f"{escaped(treebank)}.conllu"
        yield f"{FOLDER}/gold/{file}", _conllu(gold)
        for name, tagging in algorithms["algorithm", "tagging"].rows():
            # A run does not keep a tagger's tags, and the gold ones must not pass for them.
            words = (
                gold
                if tagging == "gold"
                else gold.with_columns(**dict.fromkeys(_TAGS, pl.lit("_")))
            )
            for (seed,), own in predictions.filter(algorithm=name).group_by(
                "seed", maintain_order=True
            ):
                arcs = words.select("sentence", "id").join(
                    own, ["sentence", "id"], maintain_order="left"
                )
                parse = with_new_trees(words, arcs["pred_head"], arcs["pred_deprel"])
                yield f"{FOLDER}/{escaped(name)}-seed-{seed}/{file}", _conllu(parse)


def _conllu(words: pl.DataFrame) -> bytes:
    return "".join(as_text(words)).encode()
