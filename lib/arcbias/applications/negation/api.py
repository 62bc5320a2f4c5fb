"""Negation, called from Python."""

from os import PathLike
from pathlib import Path

import polars as pl

from arcbias._core.text import DEFAULT_ENCODING
from arcbias.applications.negation import formats
from arcbias.applications.negation.conllu import Conllu
from arcbias.applications.negation.search import negations_in
from arcbias.applications.negation.trees import Parsing
from arcbias.applications.training import Trainer, model_given
from arcbias.pipeline.model import Model
from arcbias.treebank.arcs import ARC_SCHEMA, sentence_offsets
from arcbias.treebank.checked import TreebankLike, arc_table_of, with_own_columns
from arcbias.treebank.reader import Loaded

PathOrText = str | PathLike[str]


def find_negations(
    words: TreebankLike,
    *,
    rules: PathOrText | None = None,
    model: Model | PathOrText | None = None,
    train: PathOrText | None = None,
) -> pl.DataFrame:
    """Find negations. The table has a row for each word of each, with its `cue`, `scope`, `event`.

    `words` is an arc table, or a file of plain text, CoNLL-U, *SEM 2012 columns or BioScope XML. If
    it has no trees, give a `model` to parse it with, or a treebank to `train` one on. `rules` is
    `"starsem"`, `"bioscope"` or the path of a rule file; by default it follows from the format.
    The columns `sent_id`, `start` and `end` say where in the text each word is.
    """
    parsing = Parsing(
        model_given(model), Trainer(Path(train).expanduser(), False) if train else None
    )
    name = str(rules) if rules else None
    if isinstance(words, str | PathLike):
        with formats.opened_text(
            Path(words).expanduser(), DEFAULT_ENCODING, False, parsing
        ) as text:
            return pl.concat(map(formats.as_table, negations_in(text, parsing, name)))
    table = arc_table_of(words, trees=not (model or train))
    text = Conllu(Path(), [Loaded(table.select(ARC_SCHEMA.names()), pl.DataFrame())])
    found = formats.as_table(next(negations_in(text, parsing, name)))
    rows = pl.Series(sentence_offsets(table)).gather(found["sentence"]) + found["id"] - 1
    return with_own_columns(found.with_columns(table["sentence"].gather(rows)), table, rows)
