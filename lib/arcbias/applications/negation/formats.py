"""Tell the input's format, and show negations in the two ways that need none."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path

import polars as pl

from arcbias._core.printable import printable
from arcbias._core.text import Peeked, peeked
from arcbias.applications.negation.annotation import Found, Negation, Text
from arcbias.applications.negation.bioscope import BioScope
from arcbias.applications.negation.conllu import Conllu
from arcbias.applications.negation.offsets import placed
from arcbias.applications.negation.starsem import StarSem, is_starsem
from arcbias.applications.negation.trees import Parsing
from arcbias.treebank.arcs import sentence_offsets
from arcbias.treebank.parsable import fit_pieces
from arcbias.treebank.plain import is_plain_text

_BEFORE_ANY_TEXT = b"\xef\xbb\xbf\xff\xfe\0 \t\r\n"
_LINES_TO_TELL_BY = 50
_XML = re.compile(rb"<[?!]|<[A-Za-z][^>@]*>\s*<|<sentence\b")
"""A text may start with a bracket too."""
_SIGN_OF_STARSEM = re.compile(r'\t|\*\*\*|[ ,;]"?(?:_|\(\w+[(*])')
"""A line of prose can have two numbers where *SEM's has them, but none of these signs."""
_TABLE = ("line", "id", "form", "lemma", "upos", "xpos", "head", "deprel")
_MARKS = {False: ("<{}>", "*{}*"), True: ("\x1b[1;31m{}\x1b[0m", "\x1b[4m{}\x1b[0m")}
"""For a cue and an event, without colour and with it."""


@contextmanager
def opened_text(path: Path, encoding: str, skip_broken: bool, parsing: Parsing) -> Iterator[Text]:
    with peeked(path) as file:
        yield _text_in(file, encoding, skip_broken, parsing)


def _text_in(file: Peeked, encoding: str, skip_broken: bool, parsing: Parsing) -> Text:
    start = file.start[:1024].lstrip(_BEFORE_ANY_TEXT).replace(b"\0", b"")
    if _XML.match(start) or (start.startswith(b"<") and ".xml" in file.path.suffixes):
        return BioScope.read(file, encoding, skip_broken)
    lines = file.first_lines(encoding)[:_LINES_TO_TELL_BY]
    if any(map(is_starsem, filter(_SIGN_OF_STARSEM.search, lines))):
        return StarSem.read(file, encoding, skip_broken)
    if is_plain_text(file, encoding):
        return Conllu(file.path, parsing.split(file, encoding), is_plain=True)
    return Conllu(file.path, fit_pieces(file, encoding, skip_broken, trees=None))


def as_table(found: Found) -> pl.DataFrame:
    """A row for each word of each negation, with the part of it in the cue, scope and event."""
    words, annotation, first_sentence = found
    rows = [
        (sentence, number, place + 1, *(parts.get(place) for parts in negation))
        for sentence, negations in enumerate(annotation)
        for number, negation in enumerate(negations, 1)
        for place in sorted({*negation.cue, *negation.scope, *negation.event})
    ]
    keys = dict.fromkeys(("sentence", "negation", "id"), pl.Int32)
    parts = pl.DataFrame(rows, {**keys, **dict.fromkeys(Negation._fields, pl.String)}, orient="row")
    words = placed(words).select(*_TABLE, "sent_id", "start", "end", "sentence")
    words = words.with_columns(pl.col("sentence", "line", "id", "head").cast(pl.Int32))
    table = parts.join(words, ["sentence", "id"], maintain_order="left")
    return table.with_columns(pl.col("sentence") + first_sentence)


def as_lines(found: Found, coloured: bool) -> Iterator[str]:
    """A line for each negation: its sentence, with the scope in brackets."""
    words, annotation, _ = found
    spans = pairwise(sentence_offsets(words).tolist())
    for (start, end), negations in zip(spans, annotation, strict=True):
        for negation in negations:
            marked = _marked(words["form"][start:end].to_list(), negation, *_MARKS[coloured])
            yield f"{words['line'][start]}: {' '.join(marked)}\n"


def _marked(forms: Sequence[str], negation: Negation, cue: str, event: str) -> Iterator[str]:
    scope = set(negation.scope)
    scope |= {place for place in negation.cue if {place - 1, place + 1} <= scope}
    for place, form in enumerate(map(printable, forms)):
        if part := negation.cue.get(place):
            form = form.replace(printable(part), cue.format(printable(part)), 1)
        if place in negation.event:
            form = event.format(form)
        opens, closes = (place in scope and place + step not in scope for step in (-1, 1))
        yield ("[" if opens else "") + form + ("]" if closes else "")
