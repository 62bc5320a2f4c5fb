"""Remove words from an arc table, and mend what is left of each sentence."""

from os import PathLike

import numpy as np
import polars as pl

from arcbias._core.errors import ArcbiasError, counted
from arcbias._core.jit import Flags
from arcbias.treebank.arcs import NO_GRAPHS, head_rows, with_tree_columns
from arcbias.treebank.checked import TreebankLike, as_polars, checked_with_rows, with_trees
from arcbias.treebank.comments import with_new_texts, without_sentences
from arcbias.treebank.extras import EXTRAS
from arcbias.treebank.reader import read
from arcbias.treebank.surface import LAST_ID, NO_SPACE, SENTENCE

_EXAMPLE = 'a Polars expression that is true or false of each word, such as pl.col("upos") == "X"'

_id, _token = pl.col("id"), pl.col("multiword_token")
_stays, _is_changed = pl.col("stays"), pl.col("is_changed")


def drop(words: TreebankLike, expression: pl.Expr | pl.Series) -> pl.DataFrame:
    """Remove the words of which a Polars expression is true, and give the arc table of the rest.

    For example, `arcbias.drop(words, pl.col("upos") == "PUNCT")` removes punctuation. A word that
    loses its head hangs from its nearest ancestor that stays, or becomes a root if none does. It
    keeps its relation. The words are numbered again, and the derived columns are computed again.

    A sentence that loses all its words is left out, and the next one gets its `# newdoc` and
    `# newpar`. One that loses some gets a new `# text`, and loses any multiword token that is no
    longer whole. Its enhanced graph cannot be mended, and UD lets a file have graphs for all its
    sentences or for none, so then the whole table loses them.

    The expression sees the rows in the order in which you give them, so it can be a mask too.
    """
    given = read(words) if isinstance(words, str | PathLike) else as_polars(words)
    table, rows = checked_with_rows(given)
    if isinstance(expression, pl.Series):
        if len(expression) != len(table):
            raise ArcbiasError(f"{counted(len(expression), 'flag')} for {len(table):,} words")
        expression = pl.lit(expression)
    if not isinstance(expression, pl.Expr):
        raise ArcbiasError(f"drop takes {_EXAMPLE}, and not a {type(expression).__name__}")
    for name in expression.meta.root_names():
        if name not in given and name in table:
            raise ArcbiasError(f"drop's expression reads the column {name}, which the table lacks")
    as_given = with_trees(table) if rows.is_sorted() else with_trees(table)[rows.arg_sort()]
    try:
        goes = as_given.with_columns(goes=expression)["goes"]
    except pl.exceptions.PolarsError as error:
        raise ArcbiasError(f"drop takes {_EXAMPLE}: {str(error).splitlines()[0]}") from None
    if goes.dtype != pl.Boolean:
        raise ArcbiasError(f"drop takes {_EXAMPLE}, and this one gives {goes.dtype}")
    return keeping(table, ~goes.gather(rows).fill_null(False).to_numpy())


def keeping(words: pl.DataFrame, stays: Flags) -> pl.DataFrame:
    """Of a table that has been checked, the words that stay."""
    if not stays.any():
        return words.clear()
    flags = words.select("id", stays=pl.Series(stays))
    is_gone = flags.select(~_stays.any().over(SENTENCE)).to_series()
    words, stays = without_sentences(words, is_gone), stays[~is_gone.to_numpy()]
    if stays.all():
        return words
    rows, heads = np.arange(len(words)), head_rows(words)
    # Each word leads to itself if it stays, and otherwise upwards, twice as far in each round.
    nearest = np.where(stays, rows, heads)
    while (nearest != (further := nearest[nearest])).any():
        nearest = further
    so_far = np.append(0, stays.cumsum())
    ids = so_far[1:] - so_far[rows - words["id"].to_numpy() + 1]
    has_head = (heads != rows) & stays[nearest[heads]]
    marks = words.select("id", "misc", *EXTRAS)
    mended = marks.with_columns(stays=stays, new_id=ids).with_columns(
        is_changed=(~_stays).any().over(SENTENCE)
    )
    own = words.with_columns(
        mended.select(_mended_columns()).get_columns(),
        id=ids.astype(np.int32),
        head=np.where(has_head, ids[nearest[heads]], 0).astype(np.int32),
        **NO_GRAPHS,
    ).filter(stays)
    return with_tree_columns(with_new_texts(own, mended["is_changed"].filter(stays)))


def _mended_columns() -> list[pl.Expr]:
    """Computed before any row goes."""
    row, new_id, more = pl.int_range(pl.len()), pl.col("new_id"), LAST_ID - _id
    loses_next = (~_stays & (_id > 1)).shift(-1, fill_value=False)
    is_whole = new_id.gather(row + more) - new_id == more
    cells = _token.str.replace(r"^[^\t]*", "")
    cells = pl.when(loses_next.gather(row + more)).then(_spaced(cells)).otherwise(cells)
    all_comments = pl.col("comments").str.join("\n").over(SENTENCE).replace("", None)
    return [
        pl.when(is_whole)
        .then(pl.format("{}-{}{}", new_id, new_id + more, cells))
        .alias("multiword_token"),
        pl.when(loses_next).then(_spaced(pl.col("misc"))).otherwise("misc").alias("misc"),
        pl.when(~_is_changed).then("comments").when(new_id == 1).then(all_comments),
        pl.when(new_id == new_id.last().over(SENTENCE)).then(
            pl.col("closing_comments").last().over(SENTENCE)
        ),
    ]


def _spaced(misc: pl.Expr) -> pl.Expr:
    """For MISC, or a line that ends with it. Without its comma, `a, b` must not become `ab`."""
    return misc.str.replace(rf"\|{NO_SPACE}|{NO_SPACE}\|", "").str.replace(f"{NO_SPACE}$", "_")
