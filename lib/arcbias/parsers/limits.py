"""What no parser takes. Refusing it at once is better than a long wait or a worthless parse."""

from collections.abc import Collection, Mapping, Sequence

import polars as pl

from arcbias._core.errors import ArcbiasError, counted
from arcbias.treebank.arcs import is_delexicalised
from arcbias.treebank.surface import SENTENCE, sentence_named

MOST_LABELS = 1000
TAGS = ("upos", "xpos")
_FEWEST_FOREIGN = 3
_FEW_TAGS = 2
_UD_TAGS = (
    *("ADJ", "ADP", "ADV", "AUX", "CCONJ", "DET", "INTJ", "NOUN", "NUM", "PART", "PRON", "PROPN"),
    *("PUNCT", "SCONJ", "SYM", "VERB", "X"),
)


def check_has_tags(words: pl.DataFrame, columns: Sequence[str]) -> None:
    """Refuse words that a model which reads `columns` cannot learn from or parse."""
    tags = [name for name in TAGS if name in columns]
    if tags and all((words[name] == "_").all() for name in tags):
        other = "xpos" if "upos" in tags else "upos"
        raise ArcbiasError(
            f"no tags: the features read {' and '.join(tags).upper()}, and every word has _ there."
            f" Tag the text first or, if the tags are in {other.upper()}, train with"
            f' tags = "{other}" (--set tags={other}). A model that was trained with'
            " --set tagging=predicted tags the text itself"
        )


def check_sentences_tagged(words: pl.DataFrame, columns: Sequence[str]) -> None:
    """Refuse a sentence most of whose words have a tag in none of the columns."""
    if not (tags := [name for name in TAGS if name in columns]):
        return
    is_blank = pl.all_horizontal(pl.col(tags) == "_")
    if words.select(is_blank.all() | ~is_blank.any()).item():
        return
    starts = (pl.col("id") == 1) & (is_blank.mean().over(SENTENCE) > 0.5)
    if len(rows := words.select(starts).to_series().arg_true()):
        more = f", and neither have {counted(len(rows) - 1, 'other sentence')}" * (len(rows) > 1)
        raise ArcbiasError(
            f"no tags: {sentence_named(words, rows[0])} has no {' or '.join(tags).upper()}{more}."
            " Tag such sentences, or leave them out. A model that was trained with"
            " --set tagging=predicted needs no tags in order to parse"
        )


def check_forms(words: pl.DataFrame) -> None:
    """Words that were cut out of a text are its own, however many are `_`."""
    if is_delexicalised(words["form"]) and not _are_from_a_text(words):
        raise ArcbiasError(
            'tagging = "predicted" reads only the word forms, and most of them are withheld here'
            " and stand as _"
        )


def _are_from_a_text(words: pl.DataFrame) -> bool:
    return "misc" in words and words["misc"].str.contains("TokenRange=", literal=True).any()


def tags_in(words: pl.DataFrame, columns: Sequence[str]) -> dict[str, list[str]]:
    """The tags that a model which reads `columns` learns from these words."""
    return {name: sorted(words[name].unique()) for name in TAGS if name in columns}


def check_tags(words: pl.DataFrame, known: Mapping[str, Collection[str]]) -> None:
    """A few unseen tags do no harm. Another tag set is as bad as none."""
    for name in (name for name in TAGS if name in known):
        if "_" not in known[name]:
            check_sentences_tagged(words, [name])
        tags, learnt = words[name].str.normalize(), pl.Series(list(known[name])).str.normalize()
        unseen = tags.filter(~tags.is_in(learnt.implode()))
        # A small treebank may lack many of UD's tags, and have the same tag set all the same.
        is_ud = learnt.is_in(_UD_TAGS).all()
        foreign = unseen.filter(~unseen.is_in(_UD_TAGS)) if is_ud else unseen
        too_many = max(_FEW_TAGS, len(words) * (0.25 if is_ud else 0.5))
        if len(foreign) > too_many or len(unseen) > max(_FEW_TAGS, 0.9 * len(words)):
            commonest = (
                unseen.value_counts(name="n")
                .sort("n", name, descending=[True, False])[name]
                .head(5)
            )
            raise ArcbiasError(
                f"the model does not know the {name.upper()} of {len(unseen):,} of the"
                f" {len(words):,} words, such as {', '.join(commonest)}. It was trained on tags"
                f" such as {', '.join(sorted(known[name])[:5])}; tag the text with those"
            )
        if is_ud and len(foreign):
            _check_no_foreign_sentence(words, name)


def _check_no_foreign_sentence(words: pl.DataFrame, name: str) -> None:
    """For a model of UD's tags. A few sentences of another tag set hide among many of its own."""
    is_foreign = ~pl.col(name).is_in(_UD_TAGS)
    is_unreadable = (is_foreign.mean() > 0.5) & (is_foreign.sum() >= _FEWEST_FOREIGN)
    for row in words.select(is_unreadable.over(SENTENCE) & is_foreign).to_series().arg_true()[:1]:
        raise ArcbiasError(
            f"the model does not know most of the {name.upper()} of {sentence_named(words, row)},"
            f" such as {words[name][row]}. It was trained on UD's tags; tag the text with those"
        )


def check_labels(words: pl.DataFrame) -> None:
    if (labels := words["deprel"].n_unique()) > MOST_LABELS:
        raise ArcbiasError(f"DEPREL has {labels:,} different labels; the limit is {MOST_LABELS:,}")
