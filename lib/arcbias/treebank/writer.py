"""Write an arc table as CoNLL-U."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import polars as pl

from arcbias.treebank.arcs import SENT_ID
from arcbias.treebank.extras import other_names, rearranged
from arcbias.treebank.lines import DECLARATION, FIELDS, declared_names

_STANDARD = " ".join(FIELDS).upper()
_comments = pl.col("comments")
_ends_sentence = pl.col("id").shift(-1, fill_value=1) == 1


def as_text(words: pl.DataFrame | Iterable[pl.DataFrame]) -> Iterator[str]:
    """The CoNLL-U text of a checked arc table, or of several end to end, in pieces."""
    tables, last = [words] if isinstance(words, pl.DataFrame) else words, None
    for part in (part for table in tables for part in _by_declaration(table)):
        # After a part with other columns, even the usual ones have to be named.
        declaration = part["declared_columns"][0] or (last and _STANDARD)
        tokens = token_lines(part)
        if declaration:
            names = declared_names(declaration)
            declaration += "".join(f" {name.upper()}" for name in _filled(part, names))
            has = [*FIELDS, *other_names(names)]
            tokens = rearranged(tokens, has, declared_names(declaration))
            part = part.with_columns(comments=_declaring(declaration, declaration != last))
        ending = pl.when(_ends_sentence).then(pl.lit("\n\n")).otherwise(pl.lit("\n"))
        pieces = (_comments + "\n", tokens + ending, pl.col("closing_comments") + "\n")
        yield part.select(pl.concat_str(pieces, ignore_nulls=True).str.join()).item()
        last = declaration


def _by_declaration(words: pl.DataFrame) -> Iterator[pl.DataFrame]:
    words, start = with_sent_ids(words), 0
    for size in words["declared_columns"].rle().struct["len"]:
        yield words.slice(start, size)
        start += size


def token_lines(words: pl.DataFrame) -> pl.Expr:
    """Each word's line, with those of its multiword token and its empty nodes around it."""
    empty = pl.col("empty_nodes")
    before = r"^(?:0\.[^\n]*\n?)+"
    lines = (
        empty.str.extract(before, 0).str.strip_suffix("\n"),
        pl.col("multiword_token"),
        pl.concat_str(_word_line(words), "other_cells", separator="\t", ignore_nulls=True),
        empty.str.replace(before, "").replace("", None),
    )
    return pl.concat_str(lines, separator="\n", ignore_nulls=True)


def with_sent_ids(words: pl.DataFrame) -> pl.DataFrame:
    """With each sentence's comments saying what the column `sent_id` does, if that was changed."""
    line = f"(?m){SENT_ID}.*"
    said = _comments.str.extract_all(line).list.last().str.replace(SENT_ID, "")
    others = _comments.str.replace_all(rf"{line}\n?", "").str.strip_suffix("\n").replace("", None)
    mended = pl.concat_str(
        others, "# sent_id = " + pl.col("sent_id"), separator="\n", ignore_nulls=True
    )
    differs = (
        (pl.col("id") == 1) & pl.col("sent_id").is_not_null() & said.ne_missing(pl.col("sent_id"))
    )
    return words.with_columns(comments=pl.when(differs).then(mended).otherwise(_comments))


def write_words(words: pl.DataFrame, path: Path) -> None:
    """Write the words alone, for another program, from a table that may lack some fields."""
    ending = pl.when(_ends_sentence).then(pl.lit("\n")).otherwise(pl.lit(""))
    words.select(_word_line(words) + ending).write_csv(
        path, include_header=False, quote_style="never"
    )


def _word_line(words: pl.DataFrame) -> pl.Expr:
    fields = (
        pl.col(name).cast(pl.String).fill_null("_") if name in words.columns else pl.lit("_")
        for name in FIELDS
    )
    return pl.concat_str(fields, separator="\t")


def _filled(words: pl.DataFrame, declared: Sequence[str]) -> list[str]:
    """The fields that have values, though the file had no column for them."""
    missing = (name for name in FIELDS if name not in declared)
    return [name for name in missing if (words[name].cast(pl.String) != "_").any()]


def _declaring(declaration: str, is_new: bool) -> pl.Expr:
    """The comments, with this as their `global.columns`. A new one must be on the first word."""
    line, old = pl.lit(f"# global.columns = {declaration}"), f"(?m){DECLARATION}.*"
    is_missing = (pl.int_range(pl.len()) == 0) & ~_comments.str.contains(old).fill_null(False)
    added = pl.concat_str(line, _comments, separator="\n", ignore_nulls=True)
    kept = _comments.str.replace_all(old, line.str.replace_all("$", "$$", literal=True))
    return pl.when(is_missing & is_new).then(added).otherwise(kept)
