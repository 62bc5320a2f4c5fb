"""Exchange with the conllu package."""

from bisect import bisect_right
from collections.abc import Iterable

import conllu
import polars as pl
from conllu.serializer import serialize_field

from arcbias._core.errors import TreebankError
from arcbias._core.text import Piece
from arcbias.treebank.arcs import ARC_SCHEMA
from arcbias.treebank.checked import Table, checked
from arcbias.treebank.lines import FIELDS
from arcbias.treebank.reader import read_lines
from arcbias.treebank.surface import SENTENCE
from arcbias.treebank.writer import token_lines, with_sent_ids


def from_conllu(token_lists: Iterable[conllu.TokenList]) -> pl.DataFrame:
    """The arc table of the conllu package's sentences, checked as a file's are.

    `file` and `line` are null. A TreebankError names the sentence, counting from 0.
    """
    text: list[str] = []
    starts = []
    for tokens in [token_lists] if isinstance(token_lists, conllu.TokenList) else token_lists:
        starts.append(len(text) + 1)
        for key, value in tokens.metadata.items():
            text += (f"# {key}" if value is None else f"# {key} = {value}").splitlines()[:1]
        for token in tokens:
            text.append("\t".join(serialize_field(token.get(name)) for name in FIELDS))
        text.append("")
    try:
        arcs = read_lines([Piece("\n".join(text).encode())], None, skip_broken=False).arcs
    except TreebankError as error:
        place = f"sentence {bisect_right(starts, error.line) - 1}: " if error.line else ""
        raise TreebankError(None, None, place + error.cause) from None
    return arcs.with_columns(line=pl.lit(None, pl.Int32))


def to_conllu(frame: Table) -> conllu.SentenceList:
    """The sentences of an arc table, as the conllu package's token lists.

    They have the comments, multiword tokens and empty nodes too, but no columns of CoNLL-U Plus.
    """
    words = with_sent_ids(checked(frame).select(ARC_SCHEMA.names()))
    sentences = words.group_by(number=SENTENCE, maintain_order=True).agg(
        pl.col("comments").str.join("\n"), text=token_lines(words).str.join("\n")
    )
    token_lists = conllu.SentenceList()
    for _, comments, text in sentences.iter_rows():
        # The package splits a line at two spaces as well as at a tab, so it gets each cell apart.
        tokens = conllu.TokenList([_token(line) for line in text.split("\n")])
        # Only the comments after the last blank line are the sentence's own.
        for line in filter(None, comments.rpartition("\n\n")[2].split("\n")):
            tokens.metadata.update(conllu.parser.parse_comment_line(line))
        tokens.metadata.pop("global.columns", None)
        token_lists.append(tokens)
    return token_lists


def _token(line: str) -> conllu.Token:
    cells = line.split("\t")
    parsers = conllu.parser.DEFAULT_FIELD_PARSERS
    return conllu.Token(
        (name, parsers[name](cells, index) if name in parsers else cells[index])
        for index, name in enumerate(FIELDS)
    )
