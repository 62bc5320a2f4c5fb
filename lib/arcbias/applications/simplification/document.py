"""Simplify a parsed file, sentence by sentence, and write it as text or CoNLL-U."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice, pairwise
from pathlib import Path
from typing import Any

import polars as pl

from arcbias._core.errors import TreebankError, counted
from arcbias._core.text import peeked
from arcbias.applications.simplification.pruning import pruned
from arcbias.applications.simplification.rules import SimplificationRules
from arcbias.applications.simplification.tokens import (
    Token,
    repaired,
    text_of,
    with_removals_marked,
)
from arcbias.applications.words import Word, sentences_of
from arcbias.pipeline.model import Model
from arcbias.pipeline.reading import Splitting
from arcbias.treebank.arcs import ARC_SCHEMA, NO_GRAPHS, sentence_offsets
from arcbias.treebank.parsable import fit_pieces
from arcbias.treebank.plain import is_plain_text
from arcbias.treebank.reader import Loaded
from arcbias.treebank.surface import FORM, HAS_SPACE, NO_SPACE, STARTS_TOKEN
from arcbias.treebank.writer import as_text

Row = dict[str, Any]
"""A row of an arc table."""
ROW = "row"
"""The column of a simplified table that has each word's row in the whole one."""

_TEXT = re.compile(r"#\s*text\s*=")
_SENTENCES_AT_ONCE = 1000
_CELLS = 10


@dataclass(frozen=True)
class Simplified:
    """One sentence, before and after."""

    rows: Sequence[Row]
    words: Sequence[Word]
    gone: set[Word]
    before: Sequence[Token]
    after: Sequence[Token]

    def text(self, shows_removed: bool) -> str:
        return (
            with_removals_marked(self.before, self.gone) if shows_removed else text_of(self.after)
        )

    def new_rows(self, shows_removed: bool) -> Sequence[Row]:
        if not self.gone:
            return self.rows
        old = "\n".join(filter(None, (row["comments"] for row in self.rows)))
        comments = [each for each in old.split("\n") if old and not _TEXT.match(each)]
        comments.append(f"# text = {text_of(self.after)}")
        comments += [f"# removed = {self.text(True)}"] if shows_removed else []
        rows = list(self._kept_rows())
        rows[0]["comments"] = "\n".join(comments)
        rows[-1]["closing_comments"] = self.rows[-1]["closing_comments"]
        return rows

    def _kept_rows(self) -> Iterator[Row]:
        kept = [word for word in self.words if word not in self.gone]
        ids = {word: number for number, word in enumerate(kept, 1)}
        for token in self.after:
            first, last = token.words[0], token.words[-1]
            for word in token.words:
                row, form = self.rows[word.index], token.form if first is last else word.form
                if word is first and token.form[0].isupper():
                    form = form[:1].title() + form[1:]
                starts_token = word is first and first is not last
                yield row | {
                    "id": ids[word],
                    "form": form,
                    "head": next((ids[each] for each in word.ancestors() if each in ids), 0),
                    "misc": _spaced(row["misc"], token.has_space or first is not last),
                    "multiword_token": self._token_line(token, ids) if starts_token else None,
                    **dict.fromkeys(("comments", "closing_comments")),
                }

    def _token_line(self, token: Token, ids: Mapping[Word, int]) -> str:
        """A token that was there before keeps its other cells."""
        first, last = token.words[0], token.words[-1]
        cells = (self.rows[first.index]["multiword_token"] or "").split("\n")[0].split("\t")
        if cells[0] != f"{first.index + 1}-{last.index + 1}":
            cells = ["_"] * _CELLS
        cells[:2] = f"{ids[first]}-{ids[last]}", token.form
        cells[8:10] = "_", _spaced(cells[9], token.has_space)
        return "\t".join(cells)


def _spaced(misc: str, has_space: bool) -> str:
    outdated = ("_", "SpaceAfter", "SpacesAfter", "ExactSpacesAfter")
    others = [each for each in misc.split("|") if each.partition("=")[0] not in outdated]
    return "|".join(others if has_space else [*others, NO_SPACE]) or "_"


def read_parsed(
    path: Path, encoding: str, skip_broken: bool, model: Model | None, by_line: bool
) -> Iterator[Loaded]:
    """Some thousand sentences at a time, with any model's trees."""
    if model:
        for words, broken in Splitting(model.tokeniser, by_line).pieces(
            path, encoding, skip_broken
        ):
            yield Loaded(with_trees_of(model, words), broken)
        return
    cause = "no trees: pass --model with a file from arcbias train, or --train with a treebank"
    with peeked(path) as file:
        if is_plain_text(file, encoding):
            raise TreebankError(path, None, cause)
        for loaded in fit_pieces(file, encoding, skip_broken, trees=None):
            if loaded.arcs["head"].has_nulls():
                raise TreebankError(path, None, cause)
            yield loaded


def with_trees_of(model: Model, words: pl.DataFrame) -> pl.DataFrame:
    """Rules read the text's own lemmas and XPOS, and the model's only where it has none."""
    own = [words[name] for name in ("lemma", "xpos") if (words[name] != "_").any()]
    return model.parsing(single_root=True)(words).with_columns(own)


def simplified(arcs: pl.DataFrame, rules: SimplificationRules) -> Iterator[Simplified]:
    arcs = arcs.select(ARC_SCHEMA.names()).with_row_index(ROW)
    rules.check_labels(arcs)
    spans = pairwise(sentence_offsets(arcs).tolist())
    surface = arcs.select(STARTS_TOKEN.alias("starts"), FORM, HAS_SPACE.alias("has_space"))
    for words, (start, end) in zip(sentences_of(arcs), spans, strict=True):
        rows = arcs[start:end].to_dicts()
        before, gone = _tokens(words, surface[start:end]), pruned(words, rules)
        yield Simplified(rows, words, gone, before, repaired(before, gone, rules))


def as_lines(sentences: Iterable[Simplified], shows_removed: bool) -> Iterator[str]:
    return (f"{sentence.text(shows_removed)}\n" for sentence in sentences)


def as_conllu(
    pieces: Iterable[Iterable[Simplified]], shows_removed: bool, is_long: bool = False
) -> Iterator[str]:
    """A text that `is_long` is written before it is known to change, and so keeps no graphs."""
    graphs = NO_GRAPHS if is_long else {}
    return as_text(as_table(each, shows_removed).with_columns(**graphs) for each in pieces)


def as_table(sentences: Iterable[Simplified], shows_removed: bool) -> pl.DataFrame:
    """Only so many sentences at a time are Python objects.

    If one has changed, all lose their enhanced graphs, as they do in `arcbias.drop`.
    """
    tally, tables = Tally(), []
    rows = (tally.count(sentence).new_rows(shows_removed) for sentence in sentences)
    while batch := list(chain.from_iterable(islice(rows, _SENTENCES_AT_ONCE))):
        tables.append(pl.DataFrame(batch, {**ARC_SCHEMA, ROW: pl.UInt32}))
    return pl.concat(tables).with_columns(**NO_GRAPHS if tally.changed else {})


def _tokens(words: Sequence[Word], surface: pl.DataFrame) -> list[Token]:
    rows = surface.rows()
    starts = [place for place, (is_start, *_) in enumerate(rows) if is_start]
    return [
        Token(rows[start][1] or "_", words[start:end], rows[start][2])
        for start, end in pairwise([*starts, len(words)])
    ]


@dataclass
class Tally:
    """Lengths are in words, punctuation included."""

    sentences: int = 0
    changed: int = 0
    words_before: int = 0
    words_after: int = 0
    skipped: int = 0

    def note(self, loaded: Loaded) -> pl.DataFrame:
        self.skipped += len(loaded.broken)
        return loaded.arcs

    def count(self, sentence: Simplified) -> Simplified:
        self.sentences += 1
        self.changed += bool(sentence.gone)
        self.words_before += len(sentence.words)
        self.words_after += len(sentence.words) - len(sentence.gone)
        return sentence

    def __str__(self) -> str:
        return (
            f"changed {self.changed:,} of {counted(self.sentences, 'sentence')}"
            f" ({self.changed / self.sentences:.1%}); the mean length went from"
            f" {self.words_before / self.sentences:.1f} to"
            f" {self.words_after / self.sentences:.1f} words"
        )
