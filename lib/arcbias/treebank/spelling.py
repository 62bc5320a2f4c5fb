"""Make an arc table of a text's tokens, from which the text can be spelt again exactly."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from unicodedata import is_normalized, normalize

import numpy as np
import polars as pl

from arcbias._core.jit import Offsets
from arcbias.treebank.arcs import ARC_SCHEMA
from arcbias.treebank.columns import texts
from arcbias.treebank.documents import LINE_BREAK, PARAGRAPH_BREAK, Documents, Tokens, visible
from arcbias.treebank.lines import FIELDS
from arcbias.treebank.surface import ESCAPES, EXACT, NO_SPACE, escaped

DOCUMENT = "document"
_BLANKS = {
    name: pl.Series(
        name, ["_" if dtype == pl.String and name in (*FIELDS, "deprel_base") else None], dtype
    )
    for name, dtype in ARC_SCHEMA.items()
}
_IN_UD = str.maketrans(ESCAPES)
_UNFIT = re.compile(r"[\x00-\x1f\x7f-\x9f\u2000\u2001\u2028\u2029]|(?<=\s)\s")
"""In MISC, these would end a line for some readers, or be refused by UD's validator."""


def words_of(documents: Documents, tokens: Tokens, first_id: int = 1) -> pl.DataFrame:
    """The table has no tags or trees. Its sentences' `sent_id` count from `first_id`."""
    text, (starts, ends, is_last, several) = documents.text, tokens
    document = documents.offsets.searchsorted(starts, "right") - 1
    base, limits = documents.offsets[document], documents.offsets[document + 1] - 1
    gaps = _slices(text, ends, np.minimum(np.append(starts[1:], len(text)), limits))
    firsts = np.flatnonzero(np.diff(document, prepend=-1))
    forms, misc = _cells(_slices(text, starts, ends), gaps, starts - base, ends - base)
    for row, before in zip(firsts, _slices(text, base[firsts], starts[firsts]), strict=True):
        misc[row] = (_attribute("SpacesBefore", before) if before else "") + misc[row]
        if documents.names and misc[row - 1].count(NO_SPACE):
            # UD allows no such attribute before a new document.
            misc[row - 1] = misc[row - 1].replace(NO_SPACE, "SpacesAfter=")

    sentences = np.append(0, is_last.nonzero()[0] + 1)
    openings = dict.fromkeys(firsts.tolist(), "# newpar\n")
    for row in firsts.tolist() if documents.names else ():
        name = normalize("NFC", " ".join(str(documents.names[document[row]]).split()))  # type: ignore[index]
        openings[row] = f"# newdoc id = {name}\n# newpar\n"
    comments = _comments(forms, gaps, sentences.tolist(), openings, first_id)

    sizes = np.ones(len(starts), np.int32)
    sizes[list(several)] = list(map(len, several.values()))
    token, rows = np.arange(len(sizes)).repeat(sizes), np.append(0, sizes.cumsum())
    offsets = rows[sentences]
    lengths = np.diff(offsets).astype(np.int32)
    sentence = np.arange(len(lengths), dtype=np.int32).repeat(lengths)
    ids = (np.arange(1, len(token) + 1) - offsets[sentence]).astype(np.int32)
    ranges, places = [], token.copy()
    for own, words in several.items():
        row = rows[own]
        cells = f"{ids[row]}-{ids[row] + len(words) - 1}", forms[own], *"_" * 7, misc[own]
        ranges.append("\t".join(cells))
        places[row : row + len(words)] = range(len(forms), len(forms) + len(words))
        forms += [normalize("NFC", each) for each in words]
        misc += "_" * len(words)

    line_ends = np.array([each.start() for each in re.finditer(LINE_BREAK, text)], np.int64)
    lines = 1 + line_ends.searchsorted(starts) - line_ends.searchsorted(base - 1, "right")
    own_columns = (
        pl.Series("sentence", sentence),
        texts("sent_id", list(map(str, range(first_id, first_id + len(lengths)))), sentence),
        pl.Series("line", lines[token].astype(np.int32)),
        pl.Series("id", ids),
        texts("form", forms, places),
        texts("misc", misc, places),
        *(pl.Series(name, lengths[sentence]) for name in ("sentence_length", "length_no_punct")),
        _in_rows("comments", comments, offsets[:-1], len(token)),
        _in_rows("multiword_token", ranges, rows[list(several)], len(token)),
    )
    own = {column.name: column for column in own_columns}
    columns = {
        name: own[name] if name in own else blank.new_from_index(0, len(token))
        for name, blank in _BLANKS.items()
    }
    if documents.names:
        columns[DOCUMENT] = pl.Series(DOCUMENT, documents.names, strict=False)[document[token]]
    return pl.DataFrame(list(columns.values()))


def _slices(text: str, starts: Offsets, ends: Offsets) -> list[str]:
    return [text[start:end] for start, end in zip(starts.tolist(), ends.tolist(), strict=True)]


def _cells(
    written: list[str], gaps: list[str], starts: Offsets, ends: Offsets
) -> tuple[list[str], list[str]]:
    """Each token's FORM and MISC. UD wants a form composed, and with single plain spaces."""
    after = {gap: _attribute("SpacesAfter", gap) for gap in set(gaps)} | {
        " ": "",
        "": f"{NO_SPACE}|",
    }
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
    return normalize(
        "NFC",
        token if token.isprintable() and " " not in token else " ".join(visible(token).split()),
    )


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
