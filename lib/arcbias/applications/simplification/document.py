"""Simplify a parsed file, sentence by sentence, and write it as text or CoNLL-U."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import chain, compress, count, islice, pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from arcbias._core.errors import TreebankError, counted
from arcbias._core.text import peeked
from arcbias.applications.simplification.pruning import is_optional, pruned
from arcbias.applications.simplification.rules import SimplificationRules
from arcbias.applications.simplification.tokens import (
    Token,
    repaired,
    text_of,
    with_removals_marked,
)
from arcbias.applications.words import Word, sentences_with
from arcbias.treebank.arcs import ARC_SCHEMA, NO_GRAPHS, sentence_offsets
from arcbias.treebank.parsable import fit_pieces
from arcbias.treebank.plain import is_plain_text
from arcbias.treebank.reader import Loaded
from arcbias.treebank.surface import FORM, HAS_SPACE, NO_SPACE, SENTENCE, STARTS_TOKEN

if TYPE_CHECKING:
    from arcbias.pipeline.model import Model

ROW = "row"
"""The column of a simplified table that has each word's row in the whole one."""

_TEXT = re.compile(r"#\s*text\s*=")
_SURFACE = FORM.fill_null("").replace("", "_")
_SENTENCES_AT_ONCE = 1000
_CELLS = 10
_CHANGING = ("id", "form", "head", "misc", "multiword_token", "comments", "closing_comments")
Row = dict[str, Any]
"""A word's ROW, and its cells that can change."""


@dataclass(frozen=True)
class Change:
    """One sentence, before and after."""

    place: int
    """Among all the sentences."""
    rows: slice
    words: Sequence[Word]
    gone: set[Word]
    after: Sequence[Token]
    marked: str | None
    """The whole text with its removals, if that is wanted."""

    def new_rows(self, old: Sequence[Row]) -> Sequence[Row]:
        lines = "\n".join(filter(None, (row["comments"] for row in old)))
        comments = [each for each in lines.split("\n") if lines and not _TEXT.match(each)]
        comments.append(f"# text = {text_of(self.after)}")
        comments += [f"# removed = {self.marked}"] if self.marked else []
        rows = list(self._kept_rows(old))
        rows[0]["comments"] = "\n".join(comments)
        rows[-1]["closing_comments"] = old[-1]["closing_comments"]
        return rows

    def _kept_rows(self, old: Sequence[Row]) -> Iterator[Row]:
        kept = [word for word in self.words if word not in self.gone]
        ids = {word: number for number, word in enumerate(kept, 1)}
        for token in self.after:
            first, last = token.words[0], token.words[-1]
            for word in token.words:
                row, form = old[word.index], token.form if first is last else word.form
                if word is first and token.form[0].isupper():
                    form = form[:1].title() + form[1:]
                starts_token = word is first and first is not last
                yield {
                    ROW: row[ROW],
                    "id": ids[word],
                    "form": form,
                    "head": next((ids[each] for each in word.ancestors() if each in ids), 0),
                    "misc": _spaced(row["misc"], token.has_space or first is not last),
                    "multiword_token": _token_line(token, row, ids) if starts_token else None,
                }


def _token_line(token: Token, row: Row, ids: Mapping[Word, int]) -> str:
    """A token that was there before keeps its other cells."""
    first, last = token.words[0], token.words[-1]
    cells = (row["multiword_token"] or "").split("\n")[0].split("\t")
    if cells[0] != f"{first.index + 1}-{last.index + 1}":
        cells = ["_"] * _CELLS
    cells[:2] = f"{ids[first]}-{ids[last]}", token.form
    cells[8:10] = "_", _spaced(cells[9], token.has_space)
    return "\t".join(cells)


@lru_cache(1 << 10)
def _spaced(misc: str, has_space: bool) -> str:
    outdated = ("_", "SpaceAfter", "SpacesAfter", "ExactSpacesAfter")
    others = [each for each in misc.split("|") if each.partition("=")[0] not in outdated]
    return "|".join(others if has_space else [*others, NO_SPACE]) or "_"


def read_parsed(
    path: Path, encoding: str, skip_broken: bool, model: "Model | None", by_line: bool
) -> Iterator[Loaded]:
    """Some thousand sentences at a time, with any model's trees."""
    if model:
        from arcbias.pipeline.reading import Splitting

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


def with_trees_of(model: "Model", words: pl.DataFrame) -> pl.DataFrame:
    """Rules read the text's own lemmas and XPOS, and the model's only where it has none."""
    own = [words[name] for name in ("lemma", "xpos") if (words[name] != "_").any()]
    return model.parsing(single_root=True)(words).with_columns(own)


def as_lines(
    arcs: pl.DataFrame, rules: SimplificationRules, tally: "Tally", shows_removed: bool
) -> str:
    """A line for each sentence."""
    changes = _changes(arcs, rules, tally, shows_removed)
    texts = {each.place: each.marked or text_of(each.after) for each in changes}
    spaced = pl.when(HAS_SPACE).then(_SURFACE + " ").otherwise(_SURFACE)
    tokens = arcs.select(place=SENTENCE, text=pl.when(STARTS_TOKEN).then(spaced))
    sentences = tokens.group_by("place", maintain_order=True).agg("text")["text"]
    lines = sentences.list.join("").str.strip_chars_end(" ")
    lines = lines.scatter(list(texts), list(texts.values())) if texts else lines
    return str((lines + "\n").str.join().item())


def as_table(
    arcs: pl.DataFrame, rules: SimplificationRules, tally: "Tally", shows_removed: bool
) -> pl.DataFrame:
    """If one sentence has changed, all lose their enhanced graphs, as they do in `arcbias.drop`."""
    arcs = arcs.select(ARC_SCHEMA.names()).with_row_index(ROW)
    old = arcs.select(ROW, *_CHANGING)
    is_kept, parts = np.ones(len(arcs), np.bool_), []

    def new_rows(change: Change) -> Sequence[Row]:
        is_kept[change.rows] = False
        return change.new_rows(old[change.rows].to_dicts())

    # Only so many sentences at a time are Python objects.
    rows = map(new_rows, _changes(arcs, rules, tally, shows_removed))
    while batch := list(chain.from_iterable(islice(rows, _SENTENCES_AT_ONCE))):
        parts.append(pl.DataFrame(batch, old.schema))
    if not parts:
        return arcs
    left = pl.concat([old.filter(is_kept), *parts]).sort(ROW)
    return arcs[left[ROW]].with_columns(*left, **NO_GRAPHS)


def _changes(
    arcs: pl.DataFrame, rules: SimplificationRules, tally: "Tally", shows_removed: bool
) -> Iterator[Change]:
    rules.check_labels(arcs)
    offsets = sentence_offsets(arcs).tolist()
    tally.sentences += len(offsets) - 1
    tally.words += len(arcs)
    surface = arcs.select(starts=STARTS_TOKEN, form=_SURFACE, has_space=HAS_SPACE)
    columns = [each.to_list() for each in surface]
    for place, words in sentences_with(arcs, partial(is_optional, rules)):
        if gone := pruned(words, rules):
            tally.changed, tally.removed = tally.changed + 1, tally.removed + len(gone)
            rows = slice(*offsets[place : place + 2])
            before = _tokens(words, *(each[rows] for each in columns))
            marked = with_removals_marked(before, gone) if shows_removed else None
            yield Change(place, rows, words, gone, repaired(before, gone, rules), marked)


def _tokens(
    words: Sequence[Word], starts: list[bool], forms: list[str], spaces: list[bool]
) -> list[Token]:
    edges = pairwise([*compress(count(), starts), len(words)])
    return [Token(forms[start], words[start:end], spaces[start]) for start, end in edges]


@dataclass
class Tally:
    """Lengths are in words, punctuation included."""

    sentences: int = 0
    changed: int = 0
    words: int = 0
    removed: int = 0
    skipped: int = 0

    def note(self, loaded: Loaded) -> pl.DataFrame:
        self.skipped += len(loaded.broken)
        return loaded.arcs

    def __str__(self) -> str:
        return (
            f"changed {self.changed:,} of {counted(self.sentences, 'sentence')}"
            f" ({self.changed / self.sentences:.1%}); the mean length went from"
            f" {self.words / self.sentences:.1f} to"
            f" {(self.words - self.removed) / self.sentences:.1f} words"
        )
