"""A sentence as it is written: its tokens, and the spaces between them.

A *token* is one word, or a multiword token such as Spanish *del* for *de el*. Each expression here
has its value on the token's first word.
"""

import re

import polars as pl

NO_SPACE = "SpaceAfter=No"
SENTENCE = (pl.col("id") == 1).cum_sum() - 1
"""A number for each sentence of a table, whatever its column `sentence` holds."""
_NAMING = ("id", "sent_id", "sentence", "file", "line")
EXACT = "Exact"
"""Before the name of an attribute, this marks one that holds what UD's format cannot."""
ESCAPES = {" ": r"\s", "\t": r"\t", "\r": r"\r", "\n": r"\n", "|": r"\p", "\\": r"\\"}


def last_id(line: pl.Expr) -> pl.Expr:
    """The id of a multiword token's last word, from the token's line."""
    return line.str.extract(r"^[0-9]+-([0-9]+)").cast(pl.Int64)


_line, _row = pl.col("multiword_token"), pl.int_range(pl.len())
LAST_ID = last_id(_line)
_last_row = (_row + LAST_ID - pl.col("id")).fill_null(-1).cum_max()
IS_MULTIWORD = _row <= _last_row
STARTS_TOKEN = _row > _last_row.shift(fill_value=-1)
FORM = pl.coalesce(_line.str.extract(r"^[^\t]*\t([^\t]*)"), "form")
_misc = pl.coalesce(_line.str.extract(r"^(?:[^\t]*\t){9}([^\t\n]*)"), "misc")
HAS_SPACE = ~_misc.str.contains(rf"(?:^|\|){NO_SPACE}(?:\||$)").fill_null(False)
"""Whether a space follows."""


def sentence_named(words: pl.DataFrame, row: int) -> str:
    """How a message names the sentence of a row: by as much as the table has of its place."""
    word = words.select(pl.selectors.by_name(_NAMING, require_all=False)).row(row, named=True)
    name = word.get("sent_id") or word.get("sentence")
    name = words.select(SENTENCE).item(row, 0) if name is None else name
    place = ":".join(str(word[key]) for key in ("file", "line") if word.get(key) is not None)
    return f"sentence {name}" + (f" ({place})" if word.get("file") else "")


def word_named(words: pl.DataFrame, row: int) -> str:
    return f"word {words['id'][row]} of {sentence_named(words, row)}, {words['form'][row]!r}"


def attribute(name: str) -> pl.Expr:
    """Its value in a token's MISC, or null."""
    return _misc.str.extract(rf"(?:^|\|){name}=([^|]*)")


def escaped(text: str) -> str:
    """In ASCII, for an attribute whose name starts with EXACT."""

    def spelt(match: re.Match[str]) -> str:
        code = ord(match[0])
        return ESCAPES.get(match[0]) or (f"\\u{code:04X}" if code < 1 << 16 else f"\\U{code:08X}")

    return re.sub(r"[^!-~]|[|\\]", spelt, text)


def unescaped(texts: pl.Series) -> pl.Series:
    signs = {code: sign for sign, code in ESCAPES.items()}
    number = r"u(?![dD][89a-fA-F])[0-9A-Fa-f]{4}|U00(?:0[1-9A-F]|10)[0-9A-F]{4}"
    distinct = texts.drop_nulls().unique()
    new = [
        re.sub(
            rf"\\(?:{number}|[strnp\\])",
            lambda code: signs.get(code[0]) or chr(int(code[0][2:], 16)),
            each,
        )
        for each in distinct
    ]
    return texts.replace(distinct, pl.Series(new, dtype=pl.String))


def sentence_texts(words: pl.DataFrame) -> pl.Series:
    """The text of each sentence, as its comment `# text` should have it."""
    spaced = pl.when(HAS_SPACE).then(FORM + " ").otherwise(FORM)
    tokens = words.select(number=SENTENCE, text=pl.when(STARTS_TOKEN).then(spaced))
    texts = tokens.group_by("number", maintain_order=True).agg("text")["text"].list.join("")
    return texts.str.strip_suffix(" ")


def as_written(words: pl.DataFrame) -> pl.DataFrame:
    """Each word's `token`, the `spaces` after that, and its `start` and `end` in the text."""
    cells = words.select(
        "id",
        is_first=STARTS_TOKEN,
        form=FORM,
        has_space=HAS_SPACE,
        start=attribute("TokenRange").str.extract("^([0-9]{1,18}):").cast(pl.Int64),
        inner=pl.coalesce(map(attribute, (f"{EXACT}(?:Form|SpacesInToken)", "SpacesInToken"))),
        after=pl.coalesce(map(attribute, (f"{EXACT}SpacesAfter", "SpacesAfter"))),
    )
    cells = cells.with_columns(unescaped(cells["inner"]), unescaped(cells["after"]))
    is_first, usual = pl.col("is_first"), pl.when("has_space").then(pl.lit(" "))
    cells = cells.with_columns(
        token=pl.when(is_first).then(pl.coalesce("inner", "form")),
        spaces=pl.when(is_first).then(pl.coalesce("after", usual, pl.lit(""))),
    )
    length = pl.col("token").str.len_chars().cast(pl.Int64)
    size = (length + pl.col("spaces").str.len_chars()).fill_null(0)
    start = pl.when(is_first).then(pl.coalesce("start", size.cum_sum().over(SENTENCE) - size))
    return cells.select(
        "token", "spaces", start=start.forward_fill(), end=(start + length).forward_fill()
    )
