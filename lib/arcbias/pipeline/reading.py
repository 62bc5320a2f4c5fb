"""From what a user hands to a model, the words that it is to parse."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from arcbias._core.errors import ArcbiasError, TreebankError
from arcbias._core.text import DEFAULT_ENCODING, rereadable, text_blocks
from arcbias.pipeline.tokeniser.tokeniser import Tokeniser, split_at_spaces
from arcbias.treebank.arcs import HEAD_CELLS
from arcbias.treebank.checked import Table, arc_table_of, as_polars
from arcbias.treebank.documents import Documents, Texts, Tokens, visible
from arcbias.treebank.layout import find_treebanks
from arcbias.treebank.origins import remember
from arcbias.treebank.parsable import read_fit
from arcbias.treebank.plain import plain_text_in
from arcbias.treebank.reader import Loaded, read_treebanks
from arcbias.treebank.spelling import words_of


@dataclass(frozen=True)
class Splitting:
    """How plain text becomes words."""

    tokeniser: Tokeniser | None
    by_line: bool = False
    tokenised: bool = False
    abbreviations: Sequence[str] = ()

    def words(self, texts: Texts, first_id: int = 1) -> pl.DataFrame:
        if self.tokeniser is None:
            raise ArcbiasError(
                "this is plain text, and the model can parse only words that are split and tagged,"
                " as in CoNLL-U. For plain text, train one with --set tagging=predicted"
            )
        documents = Documents.of(texts)
        if self.tokenised:
            return words_of(documents, split_at_spaces(documents), first_id)
        tokens = self.tokeniser.split(documents, self.by_line, self.abbreviations)
        return words_of(documents, tokens, first_id)

    def read(
        self,
        path: Path,
        encoding: str = DEFAULT_ENCODING,
        skip_broken: bool = False,
        first_id: int | None = None,
        must_be_text: bool = False,
    ) -> Loaded:
        """A file of CoNLL-U or of plain text. With `first_id`, a text is one of several."""
        with rereadable(path) as file:
            if (text := plain_text_in(file, encoding)) is None:
                if must_be_text:
                    raise TreebankError(file, None, "this is no plain text: it is split already")
                return read_fit([file], encoding, skip_broken, trees="given")
        words = self.words({path.name: text}, first_id) if first_id else self.words(text)
        remember(path, words := words.with_columns(file=pl.lit(path.name)))
        return Loaded(words, pl.DataFrame())


def abbreviations_in(file: Path, encoding: str) -> list[str]:
    """One on each line. A line that starts with `#` is a comment."""
    lines = visible("".join(text_blocks(file, encoding))).split("\n")
    return [line for line in map(str.strip, lines) if line and not line.startswith("#")]


def words_in_folder(folder: Path) -> pl.DataFrame:
    parts = read_treebanks(find_treebanks(folder), DEFAULT_ENCODING, False, "given")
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
    documents = Documents.of("\n".join(map(" ".join, lists)))
    sizes = np.array([len(token) for tokens in lists for token in tokens])
    ends, is_last = (sizes + 1).cumsum() - 1, np.zeros(len(sizes), bool)
    is_last[np.cumsum(list(map(len, lists))) - 1] = True
    return words_of(documents, Tokens(ends - sizes, ends, is_last, {}))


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
