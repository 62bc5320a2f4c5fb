"""The columns of the study's tables. A table with no rows has them all the same."""

import polars as pl


def _schema(columns: str) -> pl.Schema:
    return pl.Schema({name: _TYPES.get(name, pl.String()) for name in columns.split()})


_TYPES: dict[str, pl.DataType] = {
    **dict.fromkeys(
        ("sentence", "id", "pred_head", "displacement", "pred_displacement"), pl.Int32()
    ),
    **dict.fromkeys(("sentences", "arcs", "gold", "predicted", "correct"), pl.Int64()),
    **dict.fromkeys(
        ("uas", "las", "las_full_labels", "delta_uas_se", "precision", "recall"), pl.Float64()
    ),
    **dict.fromkeys(("train_trees", "test_trees", "train_words", "seed"), pl.Int64()),
    **dict.fromkeys(("delexicalised", "reading_covington_shift"), pl.Boolean()),
    **dict.fromkeys(("delta_uas", "probability", "repaired", "emd", "emd_se"), pl.Float64()),
    **dict.fromkeys(("mean_distance", "head_final", "nonprojective"), pl.Float64()),
}

PER_TREEBANK = {
    "predictions": _schema(
        "split algorithm parser sentence id pred_head pred_deprel pred_displacement seed"
    ),
    "scores": _schema(
        "algorithm group parser trained_on uas las delta_uas delta_uas_se las_full_labels"
        " delexicalised train_trees"
    ),
    "seed_scores": _schema("seed algorithm group uas las delta_uas"),
    "bin_scores": _schema(
        "bin algorithm uas las delta_uas_se group parser delta_uas las_full_labels"
    ),
    "displacement_scores": _schema(
        "algorithm displacement gold predicted correct precision recall group parser"
    ),
    "bins": _schema("bin sentences arcs mean_distance head_final nonprojective"),
    "distributions": _schema("bin source displacement probability repaired"),
    "emd": _schema(
        "bin algorithm emd emd_se reading_random_arcs reading_observed_arcs reading_covington_shift"
    ),
    "_sizes": _schema("language train_trees test_trees train_words"),
}
"""What each treebank gives. Its `emd` is under every reading, and the stored one under one."""
