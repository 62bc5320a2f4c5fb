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
    **dict.fromkeys(("probability", "emd", "emd_se"), pl.Float64()),
    **dict.fromkeys(("mean_distance", "head_final", "nonprojective"), pl.Float64()),
}

PREDICTIONS = _schema(
    "treebank split algorithm parser sentence id pred_head pred_deprel pred_displacement"
)
PER_TREEBANK = {
    "scores": _schema("treebank algorithm uas las las_full_labels delta_uas_se"),
    "bin_scores": _schema("treebank bin algorithm uas las las_full_labels delta_uas_se"),
    "displacement_scores": _schema(
        "treebank algorithm displacement gold predicted correct precision recall"
    ),
    "bins": _schema("treebank bin sentences arcs mean_distance head_final nonprojective"),
    "distributions": _schema("treebank bin source displacement probability"),
    "emd": _schema("treebank bin algorithm emd emd_se"),
}
