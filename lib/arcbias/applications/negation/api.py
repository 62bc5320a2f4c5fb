"""Negation, called from Python."""

from os import PathLike
from pathlib import Path

import polars as pl

import arcbias
from arcbias._core.text import DEFAULT_ENCODING
from arcbias.applications.negation import formats
from arcbias.applications.negation.conllu import Conllu
from arcbias.applications.negation.rules import SHIPPED, NegationRules
from arcbias.applications.negation.scopes import annotate
from arcbias.applications.negation.training import Trainer
from arcbias.applications.negation.trees import with_trees
from arcbias.applications.rule_files import load_rules
from arcbias.treebank import arc_table_of

PathOrText = str | PathLike[str]


def find_negations(
    words: pl.DataFrame | PathOrText,
    *,
    rules: PathOrText | None = None,
    model: "arcbias.Model | PathOrText | None" = None,
    train: PathOrText | None = None,
) -> pl.DataFrame:
    """Find negations. The table has a row for each word of each, with its `cue`, `scope`, `event`.

    `words` is an arc table, or a file of CoNLL-U, *SEM 2012 columns or BioScope XML. If it has no
    trees, give a `model` to parse it with, or a treebank to `train` one on. `rules` is
    `"starsem"`, `"bioscope"` or the path of a rule file; by default it follows from the format.
    """
    if isinstance(words, str | PathLike):
        text = formats.read_input(Path(words).expanduser(), DEFAULT_ENCODING, skip_broken=False)
    else:
        text = Conllu(Path(), arc_table_of(words, trees=not (model or train)), skipped=0)
    chosen = load_rules(NegationRules, str(rules or formats.default_rules(text)), SHIPPED)
    parser = arcbias.load(model) if isinstance(model, str | PathLike) else model
    trainer = Trainer(Path(train).expanduser(), skip_broken=False) if train else None
    parsed = with_trees(text.words, parser, trainer)
    return formats.as_table(parsed, annotate(parsed, chosen))
