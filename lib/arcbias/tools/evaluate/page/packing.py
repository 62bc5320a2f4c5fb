"""What the explorer's script reads: the profiles, and as many sentences as a page has room for.

Numbers are little-endian arrays and texts are JSON.
"""

import json
from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl

from arcbias.drawing.packed import packed, packed_json
from arcbias.evaluation.intervals import MEASURES
from arcbias.evaluation.metrics import METRICS
from arcbias.evaluation.profiles import FACTORS, PROFILE_COLUMNS
from arcbias.tools.evaluate.page.profiles import MOST_BINS_DRAWN, title_of
from arcbias.tools.evaluate.page.results import Evaluation
from arcbias.tools.evaluate.tasks import VERDICTS
from arcbias.treebank.parsable import LONGEST_SENTENCE

SENTENCE_BYTES = 9_000_000
_MOST_WORDS = 1_500_000
"""Of all files together. The script looks at each for every click."""
_MOST_DIFFERENCES = 150_000
_ROOT, _ELSEWHERE = 0, -(1 << 15)
"""In place of the number of rows from a word to its head."""

_FIELDS = {"lemma": "Lemmas", "upos": "UPOS", "xpos": "XPOS", "feats": "UFeats"}
"""Those that a tree does not show, and the metric that judges each."""
_FIELDS_OF_METRICS = {
    **{metric: [field] for field, metric in _FIELDS.items()},
    "AllTags": ["upos", "xpos", "feats"],
    "MLAS": ["upos", "feats"],
    "BLEX": ["lemma"],
}

Bins = dict[str, list[str]]


def explorer_data(results: Evaluation) -> dict[str, Any]:
    profiles = results.table("profiles")
    bins = {name: _bins(results, name) for name in FACTORS}
    words = int(results.table("splits")["words"].sum()) * (1 + len(results.systems))
    share = min(1.0, _MOST_WORDS / words)
    while True:
        sentences = [_treebank(results, name, bins, share) for name in results.treebanks]
        size = len(json.dumps(sentences))
        if size <= SENTENCE_BYTES or share < 1e-4:
            break
        share *= 0.95 * SENTENCE_BYTES / size

    differences = results.table("profile_differences")
    if not (has_all_differences := len(differences) <= _MOST_DIFFERENCES):
        differences = differences.filter(pl.col("treebank").is_null())
    tables = {
        "profiles": profiles.select("treebank", "factor", "bin", "system", *PROFILE_COLUMNS),
        "differences": differences,
        "confusions": results.table("confusions"),
    }
    return {
        "systems": results.systems,
        "complete": results.complete,
        "treebanks": results.treebanks,
        "metrics": METRICS,
        "fieldsOfMetrics": _FIELDS_OF_METRICS,
        "measures": MEASURES,
        "factors": [
            {
                "name": name,
                "title": title_of(name),
                "meaning": FACTORS[name].meaning,
                "bins": bins[name],
            }
            for name in FACTORS
        ],
        "mostBinsDrawn": MOST_BINS_DRAWN,
        "hasAllDifferences": has_all_differences,
        "elsewhere": _ELSEWHERE,
        "tables": packed_json(
            {
                name: table.with_columns(pl.selectors.float().round(4)).to_dict(as_series=False)
                for name, table in tables.items()
            }
        ),
        "sentences": sentences,
    }


def _bins(results: Evaluation, factor: str) -> list[str]:
    """Labels are taken from the words, since a preset may leave some out of the profiles."""
    if FACTORS[factor].bins:
        return list(FACTORS[factor].bins)
    values = (
        results.run.scan("words").select(f"{factor}_bin", f"pred_{factor}_bin").unique().collect()
    )
    return sorted({value for column in values for value in column.drop_nulls()})


def _treebank(results: Evaluation, name: str, bins: Bins, share: float) -> dict[str, Any]:
    """Its gold words and each system's alignment, for an evenly spread `share` of its sentences."""
    words = results.run.scan("words").filter(treebank=name).collect()
    total = results.table("splits").filter(treebank=name)["sentences"].item()
    sentence = pl.col("sentence")
    is_taken = (sentence * share).floor() > ((sentence - 1) * share).floor()
    too_long = words.group_by("system", "sentence").len().filter(pl.col("len") > LONGEST_SENTENCE)
    taken = is_taken & ~sentence.is_in(too_long["sentence"].implode())
    parses = {
        system: _with_head_offsets(rows).filter(taken).sort("sentence", maintain_order=True)
        for (system,), rows in words.partition_by("system", as_dict=True).items()
    }
    gold = next(iter(parses.values()), words).drop_nulls("id")
    firsts = gold.filter(id=1)
    return {
        "total": total,
        "held": len(firsts),
        "gold": _file(gold, "", bins, ["id", "head"], pl.col("form"))
        | {"names": packed_json(firsts.select("sentence", "sent_id").rows())},
        "parses": [
            _parse(parses[each], bins) if each in parses else None for each in results.systems
        ],
    }


def _with_head_offsets(rows: pl.DataFrame) -> pl.DataFrame:
    """With `to_head`, the rows from a parse's word to its head once they are sorted by sentence."""
    place = pl.int_range(pl.len())
    own = rows.with_columns(row=place, inner=place.over("sentence")).drop_nulls("parse_id")
    at_head = (place - pl.col("parse_id") + pl.col("parse_head")).clip(0)
    offset = (
        pl.when(parse_head=0)
        .then(_ROOT)
        .when(pl.col("sentence").gather(at_head) == pl.col("sentence"))
        .then(pl.col("inner").gather(at_head) - pl.col("inner"))
        .otherwise(_ELSEWHERE)
    )
    offsets = np.zeros(len(rows), np.int64)
    offsets[own["row"]] = own.select(offset).to_series()
    return rows.with_columns(to_head=offsets)


def _parse(rows: pl.DataFrame, bins: Bins) -> dict[str, str]:
    wrong = pl.sum_horizontal(
        (~pl.col(name)).fill_null(False).cast(pl.Int32) * (1 << bit)
        for bit, name in enumerate(VERDICTS)
    )
    numbers = [
        pl.col("sentence").ne_missing(pl.col("sentence").shift()).alias("starts"),
        pl.col("id").is_not_null(),
        pl.col("parse_id").clip(upper_bound=(1 << 15) - 1),
        "to_head",
        wrong.alias("wrong"),
        pl.col("right_las").is_not_null(),
    ]
    form = pl.when(pl.col("pred_form").ne_missing(pl.col("form"))).then("pred_form")
    return _file(rows, "pred_", bins, numbers, form) | {"values": _wrong_values(rows)}


def _wrong_values(rows: pl.DataFrame) -> str:
    """For each field, a line for each row: the gold value and the parse's, if that is wrong."""
    lines = rows.select(
        pl.when(~pl.col(f"right_{metric.lower()}"))
        .then(pl.format("{}\t{}", field, f"pred_{field}"))
        .fill_null("")
        .str.join("\n")
        .alias(field)
        for field, metric in _FIELDS.items()
    )
    return packed_json(lines.row(0, named=True))


def _file(
    rows: pl.DataFrame, side: str, bins: Bins, numbers: Sequence[Any], form: pl.Expr
) -> dict[str, str]:
    """Some columns of numbers and then the bins, one after the other; and the forms and tokens."""
    places = (
        pl.col(f"{side}{name}_bin").cast(pl.Enum(own)).to_physical() for name, own in bins.items()
    )
    matrix = rows.select(*numbers, *places).cast(pl.Int16).fill_null(0).to_numpy().T.astype("<i2")
    tokens = rows.with_row_index().select(
        "index",
        pl.col(f"{side}multiword_token").str.extract_groups(r"^([0-9]+)-([0-9]+)\t([^\t]*)"),
    )
    spans = tokens.unnest(f"{side}multiword_token").drop_nulls()
    texts = {
        "forms": rows.select(form.fill_null("").str.join("\t")).item(),
        "tokens": {
            row: [int(last) - int(first), text] for row, first, last, text in spans.iter_rows()
        },
    }
    return {"numbers": packed(matrix.tobytes()), "texts": packed_json(texts)}
