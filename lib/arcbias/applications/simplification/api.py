"""Simplification, called from Python."""

from os import PathLike
from pathlib import Path

import polars as pl

from arcbias.applications.rule_files import load_rules
from arcbias.applications.simplification.document import ROW, Tally, as_table, with_trees_of
from arcbias.applications.simplification.rules import SHIPPED, SimplificationRules, language_of
from arcbias.applications.training import model_given, simplifiers_model
from arcbias.pipeline.model import Model
from arcbias.treebank.arcs import with_tree_columns
from arcbias.treebank.checked import TreebankLike, arc_table_of, with_own_columns


def simplify(
    words: TreebankLike,
    *,
    rules: str | PathLike[str] | None = None,
    model: Model | str | PathLike[str] | None = None,
    train: str | PathLike[str] | None = None,
) -> pl.DataFrame:
    """Prune the optional complements of parsed sentences, and give the arc table of what is left.

    `rules` is `"english"`, `"spanish"` or the path of a rule file. By default the text's function
    words choose between the first two. With a `model`, or a treebank to `train` one on, the text is
    parsed first, and may then be a file of plain text.
    """
    parser = simplifiers_model(model_given(model), Path(train).expanduser() if train else None)
    arcs = with_trees_of(parser, parser.words_in(words)) if parser else arc_table_of(words)
    chosen = load_rules(SimplificationRules, str(rules or language_of(arcs)), SHIPPED)
    left = with_tree_columns(as_table(arcs, chosen, Tally(), shows_removed=False))
    return with_own_columns(left.drop(ROW), arcs, left[ROW])
