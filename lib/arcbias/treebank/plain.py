"""Plain text: tell it from a treebank's file, read it, and make an arc table of its tokens."""

import re
from pathlib import Path

import numpy as np
import polars as pl

from arcbias._core.errors import ArcbiasError, TreebankError
from arcbias._core.text import DEFAULT_ENCODING, text_blocks
from arcbias.treebank.arcs import ARC_SCHEMA
from arcbias.treebank.checked import checked
from arcbias.treebank.layout import stem_of
from arcbias.treebank.surface import NO_SPACE, escaped, sentence_texts

LONGEST_TEXT = 20_000_000
"""In characters."""
LINE_BREAK = r"(?>\r\n|[\n\r\x85\u2028])"
PARAGRAPH_BREAK = rf"{LINE_BREAK}[^\S\r\n]*{LINE_BREAK}|[\f\u2029]"
_TOO_LONG = f"the text has over {LONGEST_TEXT:,} characters, which is the limit; cut it into parts"
_LOOKED_AT = 20_000
_ID = r'[0-9]++(?:[-.][0-9]++)?"?'
_SIGNS_OF_CONLL = (
    r"# *(?:global\.columns|sent_id)\b",
    rf"{_ID}(?:\t[^\t]*+){{5}}",
    # Where spaces or commas part the cells, blank ones or a head tell them from a numbered list.
    rf'{_ID}[\t ,;].*[\t ,;]"?_"?[\t ,;].*\b_"?[\t ,;]*$',
    rf"{_ID}(?:[ ,;]++[^ ,;]++){{5}}[ ,;]++[0-9]++[ ,;]++[a-z:]++[ ,;]++[_0-9]",
)
_OF_CONLL = re.compile(rf'[\ufeff" ]*+(?:{"|".join(_SIGNS_OF_CONLL)})')

_start, _end = pl.col("start"), pl.col("end")


def plain_text_in(path: Path, encoding: str = DEFAULT_ENCODING) -> str | None:
    """A file's text, or None if its name or its lines are those of CoNLL-U.

    A byte order mark is left out, and each line break is one `\\n`, however the file has it.
    """
    if stem_of(path) != path.name:
        return None
    blocks = text_blocks(path, encoding)
    pieces = [next(blocks, "").removeprefix("\ufeff")]
    if _is_a_table(pieces[0][:_LOOKED_AT]):
        return None
    size = len(pieces[0])
    while size <= LONGEST_TEXT and (block := next(blocks, None)):
        pieces.append(block)
        size += len(block)
    try:
        return checked_text("".join(pieces))
    except ArcbiasError as error:
        raise TreebankError(path, None, str(error)) from None


def checked_text(text: str) -> str:
    if not isinstance(text, str):
        raise ArcbiasError(f"expected a text, and not a {type(text).__name__}")
    if len(text) > LONGEST_TEXT:
        raise ArcbiasError(_TOO_LONG)
    if not text.removeprefix("\ufeff").strip():
        raise ArcbiasError("no sentences: the text is empty")
    if match := re.search("[\0\ud800-\udfff]", text):
        raise ArcbiasError(f"this is no text: character {match.start():,} is {match[0]!a}")
    return text


def _is_a_table(text: str) -> bool:
    """A broken treebank must get the reader's message, and not be parsed as prose."""
    lines = [line for line in text.split("\n") if line.strip()]
    with_cells = sum("\t" in line.strip() and " " not in line.strip() for line in lines)
    return 2 * with_cells > len(lines) > 2 or any(_OF_CONLL.match(line[:1000]) for line in lines)


def words_of(text: str, tokens: pl.DataFrame) -> pl.DataFrame:
    """The arc table, without trees, from which the text can be spelt again exactly.

    `tokens` has each one's `start` and `end`, its `words` if it has several, and whether it
    `is_last` in its sentence.
    """
    starts, ends = tokens["start"].to_list(), tokens["end"].to_list()
    gaps = pl.Series(
        [text[end:start] for end, start in zip(ends, [*starts[1:], None], strict=True)]
    )
    written = pl.Series([text[start:end] for start, end in zip(starts, ends, strict=True)])
    spaced = written.str.contains(r"[\s\x1c-\x1f]").arg_true()
    forms = written.clone().scatter(
        spaced, [" ".join(each.split()) for each in written.gather(spaced)]
    )
    line_ends = np.array([match.start() for match in re.finditer(LINE_BREAK, text)], np.int64)
    breaks = [each for each in gaps.unique() if re.search(PARAGRAPH_BREAK, each)]
    tokens = tokens.with_columns(
        token=forms,
        misc=_misc(tokens, text[: starts[0]], gaps, written.set(written == forms, None)),
        line=1 + np.searchsorted(line_ends, tokens["start"]),
        sentence=pl.col("is_last").cum_sum() - pl.col("is_last"),
        starts_paragraph=gaps.is_in(breaks).shift(fill_value=True),
        size=pl.col("words").list.len().fill_null(1),
    )
    size = pl.col("size")
    last_id, is_one = size.cum_sum().over("sentence"), size == 1
    line = pl.format("{}-{}\t{}" + "\t_" * 7 + "\t{}", last_id - size + 1, last_id, "token", "misc")
    words = (
        tokens.select(
            *("sentence", "line", "starts_paragraph", "start"),
            form=pl.coalesce("words", pl.concat_list("token")),
            multiword_token=pl.when(~is_one).then(line),
            misc=pl.when(is_one).then("misc"),
        )
        .explode("form")
        .with_columns(
            id=1 + pl.int_range(pl.len()).over("sentence"),
            multiword_token=pl.when(_start.is_first_distinct()).then("multiword_token"),
            sent_id=(pl.col("sentence") + 1).cast(pl.String),
        )
    )
    return _with_comments(checked(words)).select(ARC_SCHEMA.names())


def _misc(tokens: pl.DataFrame, before: str, gaps: pl.Series, spaced: pl.Series) -> pl.Series:
    """UD's attributes for spaces, in UDPipe's spelling, and the token's place in the text."""
    is_first = pl.int_range(pl.len()) == 0
    entries = (
        pl.when(gaps == "").then(pl.lit(NO_SPACE)),
        pl.when(~gaps.is_in(["", " "])).then("SpacesAfter=" + escaped(gaps)),
        pl.when(is_first & bool(before)).then(
            pl.lit(f"SpacesBefore={escaped(pl.Series([before]))[0]}")
        ),
        pl.lit("SpacesInToken=" + escaped(spaced)),
        pl.format("TokenRange={}:{}", _start, _end),
    )
    return tokens.select(pl.concat_str(entries, separator="|", ignore_nulls=True)).to_series()


def _with_comments(words: pl.DataFrame) -> pl.DataFrame:
    lines = (
        pl.when("starts_paragraph").then(pl.lit("# newpar")),
        "# sent_id = " + pl.col("sent_id"),
        pl.lit("# text = " + sentence_texts(words)),
    )
    comments = words.filter(id=1).select(
        "sentence", "id", comments=pl.concat_str(lines, separator="\n", ignore_nulls=True)
    )
    return words.drop("comments").join(comments, ["sentence", "id"], "left", maintain_order="left")
