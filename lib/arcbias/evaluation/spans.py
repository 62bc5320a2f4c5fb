"""Where each word lies in its file's text, and which words of two files lie in the same place.

The text is the tokens' forms end to end, without spaces. Every word of a multiword token, such as
Spanish *del* for *de el*, has the span of the whole token.
"""

from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from arcbias._core.jit import Flags, Offsets, simple_kernel, step
from arcbias.treebank.surface import FORM, IS_MULTIWORD, STARTS_TOKEN

LONGEST_MULTIWORD_SPAN = 1000
"""In words. Aligning those of one span takes time that grows with the square of their number."""
NOBODY = -1

_SPACE = r"\p{Zs}"


class Spans(NamedTuple):
    """The characters of each word of a file."""

    start: Offsets
    end: Offsets
    is_multiword: Flags
    spelling: NDArray[np.uint64]
    """A hash of its form in small letters."""


class Pairing(NamedTuple):
    """The rows of both files' words in the order of the text, with NOBODY for a missing partner."""

    gold: Offsets
    parse: Offsets
    too_long: int
    """The gold row at which a multiword span is over the limit, or NOBODY."""


def with_tokens(words: pl.DataFrame) -> pl.DataFrame:
    """With `token`, the text of the token that a word starts; `start`, `end` and `is_multiword`."""
    # Few forms have a space, and looking for one is quicker than replacing none.
    forms = words.select(FORM).to_series()
    spaced = forms.str.contains(_SPACE).arg_true()
    forms = forms.scatter(spaced, forms.gather(spaced).str.replace_all(_SPACE, ""))
    size = pl.col("token").str.len_chars().cast(pl.Int64)
    return (
        words.with_columns(token=pl.when(STARTS_TOKEN).then(forms), is_multiword=IS_MULTIWORD)
        .with_columns(end=size.fill_null(0).cum_sum())
        .with_columns(start=pl.col("end") - size.forward_fill())
    )


def paired(gold: pl.DataFrame, parse: pl.DataFrame) -> Pairing:
    """For two tables `with_tokens`, which have the same text."""
    needs_spelling = gold["is_multiword"].any() or parse["is_multiword"].any()
    sides = _spans(gold, needs_spelling), _spans(parse, needs_spelling)
    starts, ends = sides[0].start[LONGEST_MULTIWORD_SPAN:], sides[0].end[:-LONGEST_MULTIWORD_SPAN]
    if all(map(np.array_equal, *sides)) and (starts > ends).all():
        return Pairing(np.arange(len(gold)), np.arange(len(gold)), NOBODY)
    return _pair(*sides)


def _spans(words: pl.DataFrame, needs_spelling: bool) -> Spans:
    spelling = pl.when("is_multiword").then("form").otherwise("token")
    hashed = spelling.str.to_lowercase().hash() if needs_spelling else pl.lit(0, pl.UInt64)
    columns = words.select("start", "end", "is_multiword", spelling=hashed)
    return Spans(*(column.to_numpy(writable=True) for column in columns))


@simple_kernel(microseconds=3)
def _pair(gold: Spans, parse: Spans) -> Pairing:
    gold_size, parse_size = len(gold.start), len(parse.start)
    partner = np.full(gold_size, NOBODY)
    g = p = 0
    while g < gold_size and p < parse_size:
        is_same = gold.start[g] == parse.start[p] and gold.end[g] == parse.end[p]
        if not is_same and parse.start[p] == parse.end[p]:
            # spaCy makes a word of a second space, and that has no characters.
            p += 1
        elif not is_same and gold.start[g] == gold.end[g]:
            g += 1
        elif gold.is_multiword[g] or parse.is_multiword[p]:
            first_g, first_p, g, p = _multiword_span(gold, parse, g, p)
            if max(g - first_g, p - first_p) > LONGEST_MULTIWORD_SPAN:
                return Pairing(partner, partner, first_g)
            common = _common_words(gold.spelling[first_g:g], parse.spelling[first_p:p])
            for place, other in enumerate(common):
                partner[first_g + place] = NOBODY if other == NOBODY else first_p + other
        elif is_same:
            partner[g] = p
            g, p = g + 1, p + 1
        elif gold.start[g] <= parse.start[p]:
            g += 1
        else:
            p += 1
    return _merged(partner, gold, parse)


@step
def _multiword_span(gold: Spans, parse: Spans, g: int, p: int) -> tuple[int, int, int, int]:
    """The rows, from and to, of the least stretch in which no multiword token is cut."""
    end = gold.end[g] if gold.is_multiword[g] else parse.end[p]
    # An ordinary word that began before the multiword token is no part of its span.
    if not parse.is_multiword[p] and parse.start[p] < gold.start[g]:
        p += 1
    elif not gold.is_multiword[g] and gold.start[g] < parse.start[p]:
        g += 1
    first_g, first_p = g, p
    while _is_within(gold, g, end) or _is_within(parse, p, end):
        if p == len(parse.start) or (g < len(gold.start) and gold.start[g] <= parse.start[p]):
            end = max(end, gold.end[g]) if gold.is_multiword[g] else end
            g += 1
        else:
            end = max(end, parse.end[p]) if parse.is_multiword[p] else end
            p += 1
    return first_g, first_p, g, p


@step
def _is_within(words: Spans, row: int, end: int) -> bool:
    """A multiword token counts if it starts before the end, and another word if it ends by then."""
    if row == len(words.start):
        return False
    if words.is_multiword[row] and words.start[row] < end:
        return True
    return words.end[row] <= end  # type: ignore[no-any-return]


@simple_kernel(microseconds=100)
def _common_words(gold: NDArray[np.uint64], parse: NDArray[np.uint64]) -> Offsets:
    """Each gold word's partner in a longest common subsequence. On a tie, the gold word goes."""
    longest = np.zeros((len(gold) + 1, len(parse) + 1), np.int32)
    for g in range(len(gold) - 1, -1, -1):
        for p in range(len(parse) - 1, -1, -1):
            with_both = longest[g + 1, p + 1] + (gold[g] == parse[p])
            longest[g, p] = max(with_both, longest[g + 1, p], longest[g, p + 1])
    partner = np.full(len(gold), NOBODY)
    g = p = 0
    while g < len(gold) and p < len(parse):
        if gold[g] == parse[p]:
            partner[g] = p
            g, p = g + 1, p + 1
        elif longest[g + 1, p] == longest[g, p]:
            g += 1
        else:
            p += 1
    return partner


@simple_kernel(microseconds=2)
def _merged(partner: Offsets, gold: Spans, parse: Spans) -> Pairing:
    """Put the parse's words that have no partner among the gold words, by where they start."""
    is_taken = np.zeros(len(parse.start), np.bool_)
    for other in partner:
        if other != NOBODY:
            is_taken[other] = True
    size = len(partner) + len(is_taken) - np.count_nonzero(is_taken)
    rows = Pairing(np.full(size, NOBODY), np.full(size, NOBODY), NOBODY)
    g = p = 0
    for row in range(size):
        is_extra = p < len(is_taken) and not is_taken[p]
        if is_extra and (
            g == len(partner) or partner[g] != NOBODY or parse.start[p] < gold.start[g]
        ):
            rows.parse[row] = p
            p += 1
        else:
            rows.gold[row], rows.parse[row] = g, partner[g]
            g, p = g + 1, p + (partner[g] != NOBODY)
    return rows
