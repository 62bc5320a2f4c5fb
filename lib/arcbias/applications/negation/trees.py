"""Give trees, and tags if need be, to a text that has none."""

from collections.abc import Sequence

import polars as pl

from arcbias import Model
from arcbias._core.errors import ArcbiasError
from arcbias.applications.negation.penn import forms_as_in_ud, lower_case, with_both_tags
from arcbias.applications.negation.tagging import tags_of
from arcbias.applications.negation.training import Trainer
from arcbias.treebank import check_lengths, with_new_trees

_FIELDS = ("lemma", "upos", "xpos", "feats")


def with_trees(words: pl.DataFrame, model: Model | None, trainer: Trainer | None) -> pl.DataFrame:
    """With all that rules read. `trainer` gives the tagger, and the parser if `model` does not."""
    check_lengths(words)
    has_tagger = model is not None and model.settings["tagging"] == "predicted"
    if "xpos" not in words and (trainer or not has_tagger):
        words = _tagged(words, trainer)
    words = words.with_columns(
        (pl.col(name).fill_null("_") if name in words else pl.lit("_")).alias(name)
        for name in _FIELDS
    )
    if model and has_tagger:
        return _parsed(words, forms_as_in_ud(words), model)
    if model:
        return _parsed(words, with_both_tags(words, _given_tags(words)), model)
    if trainer:
        tags = _given_tags(words)
        return _parsed(words, lower_case(with_both_tags(words, tags)), trainer.parser(tags))
    if "head" not in words or words["head"].has_nulls():
        raise ArcbiasError(
            "the input has no trees: pass --model with a file from arcbias train, or --train with a"
            " treebank such as UD's English-EWT"
        )
    return words


def _tagged(words: pl.DataFrame, trainer: Trainer | None) -> pl.DataFrame:
    if not trainer:
        raise ArcbiasError(
            "raw text needs tags and trees: pass --train with a treebank that has Penn tags,"
            " such as UD's English-EWT, or --model with one that has a tagger"
        )
    return words.with_columns(xpos=tags_of(forms_as_in_ud(words), trainer.tagger()))


def _given_tags(words: pl.DataFrame) -> Sequence[str]:
    if tags := [name for name in ("upos", "xpos") if (words[name] != "_").any()]:
        return tags
    raise ArcbiasError(
        "no tags: UPOS and XPOS are both empty. Tag the text first, or pass --model"
        " with one that was trained with --set tagging=predicted"
    )


def _parsed(words: pl.DataFrame, as_the_model_reads: pl.DataFrame, model: Model) -> pl.DataFrame:
    columns = as_the_model_reads.select("id", "form", *_FIELDS)
    parsed = model.parse(columns, single_root=True)
    # Rules read the text's own tags, and a tagger's where it has none.
    is_untagged = (pl.col("upos") == "_") & (pl.col("xpos") == "_")
    if model.settings["tagging"] == "predicted":
        words = words.with_columns(
            pl.when(is_untagged).then(parsed[name]).otherwise(name).alias(name)
            for name in ("upos", "feats")
        )
    return with_new_trees(words, parsed["head"], parsed["deprel"])
