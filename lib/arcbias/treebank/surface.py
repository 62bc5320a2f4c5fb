"""A sentence as it is written: its tokens, and the spaces between them.

A *token* is one word, or a multiword token such as Spanish *del* for *de el*. Each expression here
has its value on the token's first word.
"""

import polars as pl

NO_SPACE = "SpaceAfter=No"
SENTENCE = (pl.col("id") == 1).cum_sum() - 1
"""A number for each sentence of a table, whatever its column `sentence` holds."""
ESCAPES = {" ": r"\s", "\t": r"\t", "\r": r"\r", "\n": r"\n", "|": r"\p", "\\": r"\\"}
"""How `SpacesAfter` and its like are spelt in MISC."""

_line, _row = pl.col("multiword_token"), pl.int_range(pl.len())
LAST_ID = _line.str.extract(r"^[0-9]+-([0-9]+)").cast(pl.Int64)
"""That of a multiword token's last word."""
_last_row = (_row + LAST_ID - pl.col("id")).fill_null(-1).cum_max()
IS_MULTIWORD = _row <= _last_row
STARTS_TOKEN = _row > _last_row.shift(fill_value=-1)
FORM = pl.coalesce(_line.str.extract(r"^[^\t]*\t([^\t]*)"), "form")
_misc = pl.coalesce(_line.str.extract(r"^(?:[^\t]*\t){9}([^\t\n]*)"), "misc")
HAS_SPACE = ~_misc.str.contains(rf"(?:^|\|){NO_SPACE}(?:\||$)").fill_null(False)
"""Whether a space follows."""


def attribute(name: str) -> pl.Expr:
    """Its value in a token's MISC, or null."""
    value = _misc.str.extract(rf"(?:^|\|){name}=([^|]*)")
    return value.str.replace_many(list(ESCAPES.values()), list(ESCAPES))


def sentence_texts(words: pl.DataFrame) -> pl.Series:
    """The text of each sentence, as its comment `# text` should have it."""
    spaced = pl.when(HAS_SPACE).then(FORM + " ").otherwise(FORM)
    tokens = words.select(number=SENTENCE, text=pl.when(STARTS_TOKEN).then(spaced))
    texts = tokens.group_by("number", maintain_order=True).agg("text")["text"].list.join("")
    return texts.str.strip_suffix(" ")
