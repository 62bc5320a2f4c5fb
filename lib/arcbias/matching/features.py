"""The features that Grew sees on a node, from the columns of an arc table."""

from importlib.resources import files

import numpy as np
import polars as pl

from arcbias._core.jit import Flags
from arcbias.matching import request as r
from arcbias.matching.forest import VALUE, Coded, Forest
from arcbias.treebank.arcs import ARC_SCHEMA, DOCUMENT
from arcbias.treebank.surface import FORM, IS_MULTIWORD, STARTS_TOKEN

ANCHOR_FORM = "__0__"
_IN_MISC, _RAW_MISC = "__MISC__", "__RAW_MISC__"
_FEATS_NAMES = frozenset(files(__package__).joinpath("feats.txt").read_text("utf-8").split())
"""Those that UD 2.14 uses in FEATS. In MISC, such a name gets a prefix."""
_OF_LABELS = {
    r.LABEL: VALUE,
    r.TYPE: VALUE.str.extract("^([^:]*)"),
    r.SUBTYPE: VALUE.str.extract("(?s):(.*)"),
}
_TAGS = ("lemma", "upos", "xpos")
_ITEMS = VALUE.str.split("|")
_NAMES = _ITEMS.list.eval(pl.element().str.extract("^([^=]+)="))
_IS_SOUND = _NAMES.list.drop_nulls().list.n_unique() == _ITEMS.list.len()
"""Every item has a name, and another than the rest."""


def holds(forest: Forest, test: r.Test) -> Flags:
    match test:
        case r.Has(r.LABEL, None):
            return forest.is_word
        case r.Has(r.TREE):
            return ~forest.is_word
        case r.Has(r.PROJECTIVE):
            return ~forest.holds_one(forest.of_words(forest.shape.is_nonprojective, False))
        case r.Has(name, values, differs):
            return feature(forest, name).where(is_among(values) != differs)
        case r.Not(inner):
            return ~holds(forest, inner)
        case r.HasDependent(inner):
            return forest.heads_one(holds(forest, inner))
    is_all = isinstance(test, r.AllOf)
    flags = np.full(len(forest), is_all)
    for each in test.tests:
        (np.logical_and if is_all else np.logical_or)(flags, holds(forest, each), out=flags)
    return flags


def is_among(values: tuple[str, ...] | r.Regex | None) -> pl.Expr:
    if isinstance(values, r.Regex):
        return VALUE.str.contains(values.pattern)
    return VALUE.is_not_null() if values is None else VALUE.is_in(values)


def feature(forest: Forest, name: str) -> Coded:
    return forest.remembered(name, lambda: _feature(forest, name).mapped(VALUE.str.normalize()))


def columns_of(name: str) -> tuple[str, ...]:
    """Those that a feature is read from."""
    if name in _OF_LABELS:
        return ("deprel",)
    if name.startswith(r.META):
        return "comments", *_names_of_columns(name.removeprefix(r.META))
    if name in ("form", *_TAGS):
        return (name,)
    if name in ("wordform", "textform"):
        return "misc", "form", "multiword_token"
    return ("feats",) if is_of_feats(name) else ("feats", "misc")


def is_of_feats(name: str) -> bool:
    return name.partition("__")[0] in _FEATS_NAMES


def names_in(forest: Forest, of_sentences: bool) -> list[str]:
    """The features that its words have, or else its sentences."""
    if of_sentences:
        comments = _of_sentences(forest, "comments").str.extract_all(r"(?m)^#\s*\w+\s*=")
        keys = comments.explode().drop_nulls().unique().str.strip_chars("#= \t")
        return [r.META + each for each in keys]
    texts = pl.concat(forest.column(name).values for name in ("feats", "misc"))
    names = texts.to_frame("value").select(_NAMES.explode().drop_nulls().unique()).to_series()
    return ["form", *_TAGS, *names.str.replace(r"\[(.*)\]", "__${1}")]


def _feature(forest: Forest, name: str) -> Coded:
    if name in _OF_LABELS:
        return forest.column("deprel").mapped(_OF_LABELS[name])
    if name.startswith(r.META):
        return forest.coded(_meta(forest, name.removeprefix(r.META)), of_sentences=True)
    if name in _TAGS:
        return forest.column(name).mapped(VALUE.replace("_", None))
    if name == "form":
        return forest.column(name).mapped(VALUE.fill_null(ANCHOR_FORM))
    if name == _RAW_MISC:
        return forest.column("misc").mapped(pl.when(~_IS_SOUND, VALUE != "_").then(VALUE))
    if name.startswith(_IN_MISC):
        return _in_misc(forest, name.removeprefix(_IN_MISC))
    if name == "wordform":
        return _in_misc(forest, name).otherwise(forest.column("form"))
    if name == "textform":
        token = pl.when(STARTS_TOKEN).then(FORM).otherwise(pl.lit("_"))
        tokens = forest.coded(forest.words.select(pl.when(IS_MULTIWORD).then(token)).to_series())
        return tokens.otherwise(_in_misc(forest, name)).otherwise(forest.column("form"))
    in_feats = forest.column("feats").mapped(_item(name))
    return in_feats if is_of_feats(name) else in_feats.otherwise(_in_misc(forest, name))


def _in_misc(forest: Forest, name: str) -> Coded:
    return forest.column("misc").mapped(pl.when(_IS_SOUND).then(_item(name)))


def _item(name: str) -> pl.Expr:
    """`Number__psor` stands for `Number[psor]`."""
    base, _, layer = name.partition("__")
    spellings = map(pl.escape_regex, (name, f"{base}[{layer}]"))
    return VALUE.str.extract(rf"(?:^|\|)(?:{'|'.join(spellings)})=([^|]*)")


def _meta(forest: Forest, key: str) -> pl.Series:
    """A comment's value, or else that of a column of the user's, such as `split`."""
    line = rf"(?m)^#[ \t]*{pl.escape_regex(key)}[ \t]*=[ \t]*(.*?)[ \t]*$"
    said = _of_sentences(forest, "comments").str.extract(line)
    if key == "sent_id":
        return _of_sentences(forest, key)
    names = {each.casefold(): each for each in forest.words.columns if each not in ARC_SCHEMA}
    names |= {each: each for each in forest.words.columns}
    spellings = (names.get(each) or names.get(each.casefold()) for each in _names_of_columns(key))
    column = next(filter(None, spellings), None)
    is_own = column is not None and column not in ARC_SCHEMA
    return said.fill_null(_of_sentences(forest, str(column))) if is_own else said


def _names_of_columns(key: str) -> tuple[str, str]:
    """A column of a corpus's documents has the first, if the arcs have a column of its name."""
    return f"{DOCUMENT}_{key}", key


def _of_sentences(forest: Forest, column: str) -> pl.Series:
    firsts = forest.offsets[:-1]
    if column not in forest.words:
        return pl.repeat(None, len(firsts), dtype=pl.String, eager=True)
    if (cells := forest.words[column].gather(firsts)).dtype.is_nested():
        return pl.Series(
            [each if each is None else str(each) for each in cells.to_list()], dtype=pl.String
        )
    return cells.cast(pl.String)
