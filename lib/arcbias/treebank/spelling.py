"""Make an arc table of a text's tokens, from which the text can be spelt again exactly."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple, Self
from unicodedata import is_normalized, normalize

import numpy as np
import polars as pl

from arcbias._core.jit import Offsets
from arcbias.treebank.arcs import ARC_SCHEMA, DOCUMENT
from arcbias.treebank.columns import texts
from arcbias.treebank.documents import LINE_BREAK, PARAGRAPH_BREAK, Documents, Tokens, visible
from arcbias.treebank.lines import FIELDS
from arcbias.treebank.surface import ESCAPES, EXACT, NO_SPACE, escaped

_WITH_UNDERSCORE = {*FIELDS, "deprel_base"} - {"id", "head"}
_BLANKS = [
    pl.Series(name, ["_" if name in _WITH_UNDERSCORE else None], dtype)
    for name, dtype in ARC_SCHEMA.items()
]
_USUAL_GAPS = {" ": "", "": f"{NO_SPACE}|"}
_IN_UD = str.maketrans(ESCAPES)
_UNFIT = re.compile(r"[\x00-\x1f\x7f-\x9f\u2000\u2001\u2028\u2029]|(?<=\s)\s")
"""In MISC, these would end a line for some readers, or be refused by UD's validator."""


class Spelt(NamedTuple):
    """An arc table with no tags or trees, and where each of its words is from."""

    words: pl.DataFrame
    passages: Offsets
    starts: Offsets
    ends: Offsets
    """Those of its token, in its document."""

    @classmethod
    def empty(cls) -> Self:
        return cls(pl.DataFrame(schema=ARC_SCHEMA), *np.empty((3, 0), np.int64))

    @property
    def sentences(self) -> int:
        return int((self.words["id"] == 1).sum())


def words_of(documents: Documents, tokens: Tokens, first_id: int = 1) -> Spelt:
    """The sentences' `sent_id` count from `first_id`, and their numbers from one less."""
    (text, bounds, passages), (starts, ends, is_last, several) = documents, tokens
    _, names, origins, first_lines, *_ = zip(*passages, strict=True)
    passage = bounds.searchsorted(starts, "right") - 1
    base, firsts = bounds[passage], np.diff(passage, prepend=-1).nonzero()[0].tolist()
    gaps = _slices(
        text, ends, np.minimum(np.append(starts[1:], len(text)), bounds[passage + 1] - 1)
    )
    shift = np.array(origins)[passage] - base
    forms, misc = _cells(_slices(text, starts, ends), gaps, starts + shift, ends + shift)
    openings = {}
    for row, end in pairwise([*firsts, len(starts)]):
        own = passages[passage[row]]
        if before := text[base[row] : starts[row]]:
            misc[row] = _attribute("SpacesBefore", before) + misc[row]
        openings[row] = "# newpar\n" * own.starts_paragraph
        if own.name is not None and not own.start:
            openings[row] = f"{new_document(own.name)}\n{openings[row]}"
        if own.name is not None and own.is_last:
            # UD allows no SpaceAfter=No at a document's end.
            misc[end - 1] = misc[end - 1].replace(NO_SPACE, "SpacesAfter=")
    sentences = np.append(0, is_last.nonzero()[0] + 1)
    comments = _comments(forms, gaps, sentences.tolist(), openings, first_id)
    line_ends = np.array([each.start() for each in re.finditer(LINE_BREAK, text)], np.int64)
    before_passages = np.array(first_lines) - line_ends.searchsorted(bounds[:-1])
    lines = before_passages[passage] + line_ends.searchsorted(starts)

    token, filled = _by_word(forms, misc, comments, sentences, several, first_id)
    filled["line"] = pl.Series("line", lines[token].astype(np.int32))
    columns = [
        filled[each.name] if each.name in filled else each.new_from_index(0, len(token))
        for each in _BLANKS
    ]
    if names[0] is not None:
        columns.append(pl.Series(DOCUMENT, names, strict=False)[passage[token]])
    places = (each[token] for each in (passage, starts + shift, ends + shift))
    return Spelt(pl.DataFrame(columns), *places)


def new_document(name: object) -> str:
    """The comment that starts it."""
    return f"# newdoc id = {_form_of(str(name))}"


def _by_word(
    forms: list[str],
    misc: list[str],
    comments: list[str],
    sentences: Offsets,
    several: Mapping[int, list[str]],
    first_id: int,
) -> tuple[Offsets, dict[str, pl.Series]]:
    """From the cells of tokens and sentences: each word's token, and the columns of the words."""
    sizes = np.ones(len(forms), np.int32)
    sizes[list(several)] = list(map(len, several.values()))
    token, rows = np.arange(len(sizes)).repeat(sizes), np.append(0, sizes.cumsum())
    offsets = rows[sentences]
    lengths = (offsets[1:] - offsets[:-1]).astype(np.int32)
    sentence = np.arange(len(lengths), dtype=np.int32).repeat(lengths)
    ids = (np.arange(1, len(token) + 1) - offsets[sentence]).astype(np.int32)
    ranges, places = [], token.copy()
    for own, words in several.items():
        span = f"{ids[rows[own]]}-{ids[rows[own + 1] - 1]}"
        ranges.append("\t".join((span, forms[own], *"_" * 7, misc[own])))
        places[rows[own] : rows[own + 1]] = range(len(forms), len(forms) + len(words))
        forms += [normalize("NFC", each) for each in words]
        misc += "_" * len(words)
    length = pl.Series("sentence_length", lengths[sentence])
    columns = (
        pl.Series("sentence", sentence + np.int32(first_id - 1)),
        texts("sent_id", list(map(str, range(first_id, first_id + len(lengths)))), sentence),
        pl.Series("id", ids),
        texts("form", forms, places),
        texts("misc", misc, places),
        length,
        length.alias("length_no_punct"),
        _in_rows("comments", comments, offsets[:-1], len(token)),
        _in_rows("multiword_token", ranges, rows[list(several)], len(token)),
    )
    return token, {column.name: column for column in columns}


def _slices(text: str, starts: Offsets, ends: Offsets) -> list[str]:
    return [text[start:end] for start, end in zip(starts.tolist(), ends.tolist(), strict=True)]


def _cells(
    written: list[str], gaps: list[str], starts: Offsets, ends: Offsets
) -> tuple[list[str], list[str]]:
    """Each token's FORM and MISC. UD wants a form composed, and with single plain spaces."""
    after = {gap: _attribute("SpacesAfter", gap) for gap in set(gaps)} | _USUAL_GAPS
    places = zip(gaps, starts.tolist(), ends.tolist(), strict=True)
    misc = [f"{after[gap]}TokenRange={start}:{end}" for gap, start, end in places]
    whole = "|".join(written)
    if whole.isprintable() and "  " not in whole and is_normalized("NFC", whole):
        return written, misc
    others = {each: form for each in set(written) if (form := _form_of(each)) != each}
    for row in (row for row, each in enumerate(written) if each in others):
        own = written[row]
        is_spaced = normalize("NFC", own) != others[own]
        entry = _attribute("SpacesInToken", own) if is_spaced else f"{EXACT}Form={escaped(own)}|"
        misc[row], written[row] = entry + misc[row], others[own]
    return written, misc


def _form_of(token: str) -> str:
    is_plain = token.isprintable() and " " not in token
    return normalize("NFC", token if is_plain else " ".join(visible(token).split()))


@lru_cache(1 << 10)
def _attribute(name: str, written: str) -> str:
    """As UD spells it, and by its characters' numbers too if that spelling is not exact."""
    own = f"{name}={written.translate(_IN_UD)}|"
    fit = normalize("NFC", _UNFIT.sub(r"\\s", own))
    return own if fit == own else f"{fit}{EXACT}{name}={escaped(written)}|"


def _comments(
    forms: list[str], gaps: list[str], sentences: list[int], openings: dict[int, str], first_id: int
) -> list[str]:
    breaks = {gap for gap in set(gaps) if PARAGRAPH_BREAK.search(visible(gap))}
    spelt = [form + " " if gap else form for form, gap in zip(forms, gaps, strict=True)]
    return [
        openings.get(first, "# newpar\n" if gaps[first - 1] in breaks else "")
        + f"# sent_id = {number}\n# text = {''.join(spelt[first : end - 1])}{forms[end - 1]}"
        for number, (first, end) in enumerate(pairwise(sentences), first_id)
    ]


def _in_rows(name: str, values: Sequence[str], rows: Offsets, size: int) -> pl.Series:
    """A column that is null in all other rows."""
    places = np.full(size, len(values))
    places[rows] = np.arange(len(values))
    return texts(name, [*values, None], places)
