"""Simplify a parsed file, sentence by sentence, and write it as text or CoNLL-U."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from arcbias.applications.simplification.pruning import pruned
from arcbias.applications.simplification.rules import SimplificationRules
from arcbias.applications.simplification.tokens import (
    Token,
    repaired,
    text_of,
    with_removals_marked,
)
from arcbias.applications.words import Word, sentences_of
from arcbias.errors import TreebankError, counted
from arcbias.treebank.document import Document, read_any_document
from arcbias.treebank.lines import FIELDS, Kind

Row = dict[str, str]
"""A line's cells, by the names of their columns."""
_NO_SPACE = "SpaceAfter=No"
_TEXT = re.compile(r"#\s*text\s*=")


@dataclass(frozen=True)
class Simplified:
    comments: Sequence[str]
    rows: Sequence[tuple[Kind, Row]]
    words: Sequence[Word]
    gone: set[Word]
    before: Sequence[Token]
    after: Sequence[Token]

    def text(self, shows_removed: bool) -> str:
        line = (
            with_removals_marked(self.before, self.gone) if shows_removed else text_of(self.after)
        )
        return line + "\n"

    def conllu(self, shows_removed: bool) -> str:
        """One that changed loses its enhanced dependencies, which may pass through any word."""
        comments, rows = list(self.comments), [row for _, row in self.rows]
        if self.gone:
            comments = [each for each in comments if not _TEXT.match(each)]
            comments.append(f"# text = {text_of(self.after)}")
            comments += [f"# removed = {self.text(True).rstrip()}"] if shows_removed else []
            rows = list(self._new_rows())
        return "".join(
            f"{line}\n" for line in (*comments, *map("\t".join, map(dict.values, rows)), "")
        )

    def _new_rows(self) -> Iterator[Row]:
        own = dict(
            zip(self.words, (row for kind, row in self.rows if kind is Kind.WORD), strict=True)
        )
        ranges = {row["id"]: row for kind, row in self.rows if kind is Kind.RANGE}
        kept = [word for word in self.words if word not in self.gone]
        ids = {word: number for number, word in enumerate(kept, 1)}
        for token in self.after:
            first, last = token.words[0], token.words[-1]
            if first is not last:
                blank = dict.fromkeys(own[first], "_")
                row = ranges.get(f"{first.index + 1}-{last.index + 1}", blank)
                yield _changed(
                    row, token.has_space, id=f"{ids[first]}-{ids[last]}", form=token.form
                )
            for word in token.words:
                head = next((ids[each] for each in word.ancestors() if each in ids), 0)
                form = token.form if first is last else word.form
                if word is first and token.form[0].isupper():
                    form = form[:1].title() + form[1:]
                has_space = token.has_space or first is not last
                yield _changed(own[word], has_space, id=str(ids[word]), form=form, head=str(head))


def _changed(row: Row, has_space: bool, **cells: str) -> Row:
    misc = [each for each in row.get("misc", "_").split("|") if each not in ("_", _NO_SPACE)]
    cells |= {"deps": "_", "misc": "|".join(misc + [_NO_SPACE] * (not has_space)) or "_"}
    return {name: cells.get(name, cell) for name, cell in row.items()}


def read_parsed(path: Path, encoding: str, skip_broken: bool) -> Document:
    document = read_any_document(path, encoding, skip_broken)
    if not document.has_trees:
        raise TreebankError(path, None, "no trees: parse it first, with arcbias parse MODEL INPUT")
    return document


def simplify(document: Document, rules: SimplificationRules) -> Iterator[Simplified]:
    rules.check_labels(document.words)
    for words, (comments, rows) in zip(
        sentences_of(document.words), _blocks(document), strict=True
    ):
        before, gone = list(_tokens(words, rows)), pruned(words, rules)
        yield Simplified(comments, rows, words, gone, before, repaired(before, gone, rules))


def _blocks(document: Document) -> Iterator[tuple[list[str], list[tuple[Kind, Row]]]]:
    """Each sentence's lines, with the comments since the last sentence."""
    comments: list[str] = []
    for part in document.parts:
        lines = part.lines.select("kind", "sentence", "text").iter_rows()
        for _, group in groupby(lines, lambda line: line[1]):
            rows = []
            for kind, _, text in group:
                if kind == Kind.COMMENT:
                    comments.append(text)
                elif kind != Kind.BLANK:
                    cells = text.split("\t") + ["_"] * len(FIELDS)
                    rows.append((Kind(kind), dict(zip(part.columns, cells, strict=False))))
            if rows:
                yield comments, rows
                comments = []


def _tokens(words: Sequence[Word], rows: Sequence[tuple[Kind, Row]]) -> Iterator[Token]:
    place = done = 0
    for kind, row in rows:
        has_space = _NO_SPACE not in row.get("misc", "").split("|")
        if kind is Kind.RANGE and place == done:
            first, last = map(int, row["id"].split("-"))
            if members := words[place : place + last - first + 1]:
                done += len(members)
                yield Token(row.get("form") or "_", members, has_space)
        elif kind is Kind.WORD:
            place += 1
            if place > done:
                done = place
                yield Token(words[place - 1].form or "_", words[place - 1 : place], has_space)


@dataclass
class Tally:
    """Lengths are in words, punctuation included."""

    sentences: int = 0
    changed: int = 0
    words_before: int = 0
    words_after: int = 0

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
