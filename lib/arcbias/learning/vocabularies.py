"""A word's attributes, and their places among those that training saw."""

import polars as pl

from arcbias._core.jit import Integers


def values_of(words: pl.DataFrame, attribute: str) -> pl.Series:
    """Each word's value of an input column, or of a part of one such as `suffix[3]`."""
    name, _, argument = attribute.removesuffix("]").partition("[")
    if not argument:
        return words[name]
    if name == "feats":
        return words[name].str.extract(rf"(?i)(?:^|\|){argument}=([^|]*)").fill_null("_")
    letters = composed(words["form"]).str.to_lowercase()
    return letters.str.head(int(argument)) if name == "prefix" else letters.str.tail(int(argument))


def positions_in(vocabulary: pl.Series, column: pl.Series) -> Integers:
    """Each value's place in a vocabulary. An unseen one comes after the last."""
    distinct = column.unique()
    places = composed(distinct).replace_strict(
        vocabulary, range(len(vocabulary)), default=len(vocabulary), return_dtype=pl.Int32
    )
    return column.replace_strict(distinct, places, return_dtype=pl.Int32).to_numpy(writable=True)


def composed(column: pl.Series) -> pl.Series:
    """An accent may be part of its letter or follow it, and the word is the same."""
    return column.str.normalize("NFC")
