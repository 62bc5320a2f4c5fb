"""Give the words of some passages their documents, their lines and their sentence numbers."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import polars as pl

from arcbias._core.jit import Offsets
from arcbias._core.storage import scan_file
from arcbias.corpora.conllu import NEW_DOCUMENT
from arcbias.corpora.reading import Kind
from arcbias.parsers.margins import CONFIDENCE
from arcbias.treebank.arcs import ARC_SCHEMA, DOCUMENT
from arcbias.treebank.columns import with_series
from arcbias.treebank.families import lineage_of
from arcbias.treebank.layout import UNSPLIT
from arcbias.treebank.reader import NAMING_COLUMNS

_KEPT = pl.selectors.by_name(*ARC_SCHEMA, "start", "end", CONFIDENCE, require_all=False)
_comments = pl.col("comments")


def placed(
    passages: pl.DataFrame,
    parses: Sequence[pl.DataFrame],
    sources: Mapping[str, Path],
    first_sentence: int,
    treebank: str,
) -> pl.LazyFrame:
    """Each passage has words: in one of the `sources`, or else next in the `parses`."""
    words = _in_place(_gathered(passages, parses, sources), passages, first_sentence)
    names = None, treebank, lineage_of(treebank).language, UNSPLIT
    naming = (
        pl.lit(each, pl.String).alias(name)
        for name, each in zip(NAMING_COLUMNS, names, strict=True)
    )
    return words.lazy().select(*naming, DOCUMENT, _KEPT)


def _gathered(
    passages: pl.DataFrame, parses: Sequence[pl.DataFrame], sources: Mapping[str, Path]
) -> pl.DataFrame:
    """Their words in order. One file at a time is in memory."""
    tables, order = [], []
    numbered = passages.with_columns(place=pl.col("words").cum_sum() - pl.col("words"))
    for (name,), own in numbered.group_by("source", maintain_order=True):
        if name is None:
            tables += [each.select(_KEPT) for each in parses]
        else:
            table = scan_file(sources[name]).select(_KEPT).collect()
            tables.append(table[_spread(own["row"], own["words"])])
        order.append(_spread(own["place"], own["words"]))
    words = pl.concat(tables)
    return words[np.concatenate(order).argsort()] if len(order) > 1 else words


def _spread(starts: pl.Series, sizes: pl.Series) -> Offsets:
    """So many numbers from each start."""
    before = (sizes.cum_sum() - sizes).to_numpy()
    return np.asarray(
        np.arange(int(sizes.sum())) + np.repeat(starts.to_numpy() - before, sizes.to_numpy())
    )


def _in_place(words: pl.DataFrame, passages: pl.DataFrame, first_sentence: int) -> pl.DataFrame:
    sizes, starts = passages["words"].to_numpy(), (words["id"] == 1).arg_true()
    passage = np.arange(len(sizes), dtype=np.uint32).repeat(sizes)
    sentence = (words["id"] == 1).cum_sum() - 1
    first_line = passages["line"].to_numpy()
    is_record = (passages["kind"] == Kind.RECORD).to_numpy()
    shift = first_line - 1 - passages["shift"].fill_null(0).to_numpy()
    own_lines = words["line"].to_numpy() + shift[passage]
    lines = np.where(is_record[passage], first_line[passage], own_lines)

    own = passages["kind", "newdoc"][passage[starts]].with_columns(
        words["sent_id", "comments"][starts].get_columns(),
        is_first=pl.Series(np.diff(passage[starts].astype(np.int64), prepend=-1) > 0),
    )
    own = _named(own, first_sentence)
    columns = (
        passages[DOCUMENT][passage],
        passages["file"][passage],
        pl.Series("line", lines, pl.Int32),
        (sentence + first_sentence).cast(pl.Int32).alias("sentence"),
        own["sent_id"][sentence],
        words["comments"].clone().scatter(starts, own["comments"]),
    )
    return with_series(words, columns)


def _named(sentences: pl.DataFrame, first_sentence: int) -> pl.DataFrame:
    """With their `sent_id` and `comments`. Those of CoNLL-U keep the ids that they have."""
    is_ours = pl.col("kind") != Kind.CONLLU
    number = (pl.int_range(pl.len()) + first_sentence + 1).cast(pl.String)
    newdoc = pl.when("is_first").then("newdoc")
    rest = (
        _comments.str.replace(rf"(?m)^{NEW_DOCUMENT}\n?", "")
        .str.strip_suffix("\n")
        .replace("", None)
    )
    rest = pl.when(newdoc.is_null()).then(_comments).otherwise(rest)
    renamed = rest.str.replace(r"# sent_id = \S+", "# sent_id = " + number)
    comments = newdoc, pl.when(is_ours).then(renamed).otherwise(rest)
    return sentences.select(
        sent_id=pl.when(is_ours).then(number).otherwise("sent_id"),
        comments=pl.concat_str(comments, separator="\n", ignore_nulls=True).replace("", None),
    )
