"""The check that what a parser gives is a tree over the words that it was given."""

import re
from collections.abc import Sequence

import numpy as np
import polars as pl

from arcbias._core.errors import ArcbiasError, counted
from arcbias._core.jit import Flags
from arcbias.parsers.margins import CONFIDENCE
from arcbias.treebank.arcs import sentence_offsets
from arcbias.treebank.columns import coded
from arcbias.treebank.trees import cycle_starts

_WORDS_QUOTED = 6
_BREAKS = re.compile(r"[\t\r\n]")


def checked_parse(
    parse: object, words: pl.DataFrame, columns: Sequence[str], parser: str
) -> pl.DataFrame:
    """These columns of the parse, with the types of an arc table."""

    def refuse(is_wrong: Flags, fault: str) -> None:
        for row in np.flatnonzero(is_wrong)[:1].tolist():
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
    numbers = heads.cast(pl.Float64).to_numpy()
    is_inside = (numbers >= 0) & (numbers <= np.repeat(lengths, lengths))
    refuse(~is_inside, "gave a head that is not in the sentence")
    heads, names = heads.cast(pl.Int32), coded(labels)
    refuse(cycle_starts(heads.to_numpy(writable=True), offsets), "built a cycle")
    is_unfit = [not each or bool(_BREAKS.search(each)) for each in names.values]
    refuse(names.spread(is_unfit, bool), "gave a relation that CoNLL-U cannot hold")
    if CONFIDENCE in columns:
        sureness = parse[CONFIDENCE].cast(pl.Float64, strict=False).to_numpy()
        refuse(np.isnan(sureness), "gave a confidence that is no number")
    own = {"head": heads, "deprel": labels}
    return pl.DataFrame([own.get(name, parse[name]) for name in columns])
