"""From what a user hands to a model, the words that it is to parse."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from arcbias._core.errors import ArcbiasError, TreebankError
from arcbias._core.text import DEFAULT_ENCODING, Peeked, peeked, text_blocks
from arcbias.pipeline.tokeniser.tokeniser import Tokeniser, split_at_spaces
from arcbias.treebank.arcs import HEAD_CELLS
from arcbias.treebank.checked import Table, arc_table_of, as_polars
from arcbias.treebank.documents import (
    EMPTY,
    Documents,
    Passage,
    Texts,
    Tokens,
    check_text,
    has_words,
    in_batches,
    named_texts,
    passages_of_texts,
    visible,
)
from arcbias.treebank.layout import find_treebanks
from arcbias.treebank.origins import remember
from arcbias.treebank.parsable import fit_pieces
from arcbias.treebank.plain import is_plain_text, passages_in
from arcbias.treebank.reader import Loaded, joined, treebank_pieces
from arcbias.treebank.spelling import Spelt, words_of

_CHARACTERS_AT_ONCE = 400_000


@dataclass(frozen=True)
class Splitting:
    """How plain text becomes words."""

    tokeniser: Tokeniser | None
    by_line: bool = False
    tokenised: bool = False
    abbreviations: Sequence[str] = ()

    @property
    def keeps_lines(self) -> bool:
        return self.by_line or self.tokenised

    def checked_tokeniser(self) -> Tokeniser:
        if self.tokeniser is None:
            raise ArcbiasError(
                "this is plain text, and the model can parse only words that are split and tagged,"
                " as in CoNLL-U. For plain text, train one with --set tagging=predicted"
            )
        return self.tokeniser

    def split(self, passages: Sequence[Passage], first_id: int = 1) -> Spelt:
        if not has_words((documents := Documents.of(passages)).text):
            return Spelt.empty()
        tokeniser = self.checked_tokeniser()
        if self.tokenised:
            return words_of(documents, split_at_spaces(documents), first_id)
        tokens = tokeniser.split(documents, self.by_line, self.abbreviations)
        return words_of(documents, tokens, first_id)

    def batches(
        self, passages: Iterable[Passage], first_id: int = 1
    ) -> Iterator[tuple[list[Passage], Spelt]]:
        """Some passages at a time, with their words. Those may be none."""
        for batch in in_batches(
            ((each, len(each.text) + 1) for each in passages), _CHARACTERS_AT_ONCE
        ):
            yield batch, (spelt := self.split(batch, first_id))
            first_id += spelt.sentences

    def tables(
        self, passages: Iterable[Passage], first_id: int = 1, file: Path | None = None
    ) -> Iterator[pl.DataFrame]:
        """Each has some words, and there is at least one."""
        tables = filter(len, (spelt.words for _, spelt in self.batches(passages, first_id)))
        if (first := next(tables, None)) is None:
            raise TreebankError(file, None, EMPTY)
        yield first
        yield from tables

    def of_texts(self, texts: Texts) -> Iterator[pl.DataFrame]:
        return self.tables(passages_of_texts(named_texts(texts), self.keeps_lines))

    def of_plain_text(
        self, file: Peeked, encoding: str, first_id: int | None = None
    ) -> Iterator[Loaded]:
        """With `first_id`, the text is one of several, and has its file's name."""
        name = file.path.name
        passages = passages_in(file, encoding, name if first_id else None, self.keeps_lines)
        for words in self.tables(passages, first_id or 1, file.path):
            yield Loaded(words.with_columns(file=pl.lit(name)), pl.DataFrame())

    def pieces(
        self,
        path: Path,
        encoding: str = DEFAULT_ENCODING,
        skip_broken: bool = False,
        first_id: int | None = None,
        must_be_text: bool = False,
    ) -> Iterator[Loaded]:
        """The words of a file of CoNLL-U or of plain text, some thousand sentences at a time."""
        with peeked(path) as file:
            if is_plain_text(file, encoding):
                yield from self.of_plain_text(file, encoding, first_id)
            elif must_be_text:
                raise TreebankError(path, None, "this is no plain text: it is split already")
            else:
                yield from fit_pieces(file, encoding, skip_broken, "given")

    def read(
        self, path: Path, encoding: str = DEFAULT_ENCODING, skip_broken: bool = False
    ) -> Loaded:
        remember(path, (loaded := joined(self.pieces(path, encoding, skip_broken))).arcs)
        return loaded


def abbreviations_in(file: Path, encoding: str) -> list[str]:
    """One on each line. A line that starts with `#` is a comment."""
    lines = visible("".join(text_blocks(file, encoding))).split("\n")
    return [line for line in map(str.strip, lines) if line and not line.startswith("#")]


def words_in_folder(folder: Path) -> pl.DataFrame:
    parts = treebank_pieces(find_treebanks(folder), DEFAULT_ENCODING, False, "given", remember)
    return pl.concat(part.arcs for part in parts)


def words_in_table(given: Table) -> pl.DataFrame:
    table = as_polars(given)
    if "head" in table and not table["head"].dtype.is_nested() and table["head"].count():
        # pandas turns whole numbers into floats where some are missing.
        heads = pl.col("head").cast(pl.String).str.strip_suffix(".0").replace(["", "NaN"], None)
        table = table.with_columns(heads.fill_null("_").alias(HEAD_CELLS))
    return arc_table_of(table, trees=False)


def words_in_lists(sentences: Iterable[Sequence[str]]) -> pl.DataFrame:
    """As if each sentence stood on a line, with spaces between its tokens."""
    lists = [_tokens_in(each, number) for number, each in enumerate(sentences)]
    check_text(text := "\n".join(map(" ".join, lists)))
    if not lists:
        raise ArcbiasError(EMPTY)
    sizes = np.array([len(token) for tokens in lists for token in tokens])
    ends, is_last = (sizes + 1).cumsum() - 1, np.zeros(len(sizes), bool)
    is_last[np.cumsum(list(map(len, lists))) - 1] = True
    return words_of(Documents.of([Passage(text)]), Tokens(ends - sizes, ends, is_last, {})).words


def _tokens_in(sentence: object, number: int) -> list[str]:
    if isinstance(sentence, str) or not isinstance(sentence, Iterable):
        raise ArcbiasError('expected a list of tokens for each sentence, as in [["A", "list"]]')
    if not (tokens := list(sentence)):
        raise ArcbiasError(f"sentence {number} has no tokens")
    for token in (
        each for each in tokens if not isinstance(each, str) or not visible(each).strip()
    ):
        raise ArcbiasError(f"sentence {number} has the token {token!r}, which is no word")
    return [each.strip() for each in tokens]
