"""The check that what a parser gives is a tree over the words that it was given."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from arcbias._core.errors import ArcbiasError, counted
from arcbias.treebank.arcs import sentence_offsets
from arcbias.treebank.trees import cycle_starts

_WORDS_QUOTED = 6


def checked_parse(
    parse: object, words: pl.DataFrame, columns: Sequence[str], parser: str
) -> pl.DataFrame:
    """These columns of the parse, with the types of an arc table."""

    def refuse(is_wrong: pl.Series, fault: str) -> None:
        for row in is_wrong.arg_true().head(1):
            forms = words.filter(sentence=words["sentence"][row])["form"]
            start = " ".join(forms[:_WORDS_QUOTED]) + " …" * (len(forms) > _WORDS_QUOTED)
            raise ArcbiasError(
                f"the parser {parser} {fault}: at word {words['id'][row]} of {start!r}, it gave the"
                f" head {heads[row]} and the relation {labels[row]!r}"
            )

    if not isinstance(parse, pl.DataFrame) or not {*columns} <= {*parse.columns}:
        given = parse.columns if isinstance(parse, pl.DataFrame) else f"a {type(parse).__name__}"
        raise ArcbiasError(
            f"the parser {parser} should give a Polars DataFrame with the columns"
            f" {' and '.join(columns)}, and it gave {given}"
        )
    if len(parse) != len(words):
        raise ArcbiasError(
            f"the parser {parser} gave {counted(len(parse), 'row')} for"
            f" {counted(len(words), 'word')}"
        )
    for name in {"sentence", "id"} & {*parse.columns}:
        if not (parse[name] == words[name]).all():
            raise ArcbiasError(f"the parser {parser} gave the words back in another order")
    heads, labels, offsets = parse["head"], parse["deprel"], sentence_offsets(words)
    if not heads.dtype.is_integer() or labels.dtype not in (pl.String, pl.Categorical, pl.Enum):
        raise ArcbiasError(
            f"the parser {parser} should give heads as whole numbers and relations as text, and it"
            f" gave {heads.dtype} and {labels.dtype}"
        )
    lengths, labels = np.diff(offsets), labels.cast(pl.String)
    is_inside = (heads >= 0) & (heads <= pl.Series(np.repeat(lengths, lengths)))
    refuse(~is_inside.fill_null(False), "gave a head that is not in the sentence")
    heads = heads.cast(pl.Int32)
    refuse(pl.Series(cycle_starts(heads.to_numpy(writable=True), offsets)), "built a cycle")
    if labels.has_nulls() or labels.unique().str.contains(r"^$|[\t\r\n]").any():
        is_unfit = labels.str.contains(r"^$|[\t\r\n]").fill_null(True)
        refuse(is_unfit, "gave a relation that CoNLL-U cannot hold")
    return parse.select(columns).with_columns(heads, labels)
