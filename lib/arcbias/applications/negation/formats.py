"""Tell the input's format, and show negations in the two ways that need none."""

import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import polars as pl

from arcbias._core.errors import ArcbiasError, TreebankError
from arcbias._core.text import opened, printable, read_text
from arcbias.applications.languages import is_in
from arcbias.applications.negation.annotation import Annotation, Negation, Text
from arcbias.applications.negation.bioscope import BioScope
from arcbias.applications.negation.conllu import Conllu
from arcbias.applications.negation.starsem import StarSem, is_starsem
from arcbias.applications.negation.tagging import require_nltk
from arcbias.treebank import sentence_offsets

_BEFORE_ANY_TEXT = b"\xef\xbb\xbf\xff\xfe\0 \t\r\n"
_LINES_TO_TELL_BY = 50
_CONLLU_LINE = r'^[\ufeff\s"]*(?:#|1[\s",;.-])'
_TABLE = ("line", "id", "form", "lemma", "upos", "xpos", "head", "deprel")
_MARKS = {False: ("<{}>", "*{}*"), True: ("\x1b[1;31m{}\x1b[0m", "\x1b[4m{}\x1b[0m")}
"""For a cue and an event, without colour and with it."""


def read_input(path: Path, encoding: str, skip_broken: bool) -> Text:
    if not path.exists() or path.is_file() or path.is_dir():
        return _read_file(path, encoding, skip_broken)
    # Telling the format takes a look at the start, and a pipe can be read only once.
    with tempfile.TemporaryDirectory(prefix="arcbias-") as scratch:
        (copy := Path(scratch) / path.name).write_bytes(path.read_bytes())
        try:
            return replace(_read_file(copy, encoding, skip_broken), path=path)
        except TreebankError as error:
            raise TreebankError(path, error.line, error.cause) from None


def default_rules(text: Text) -> str:
    """The shipped rules for the text's format. All of them are for English."""
    if is_in("english", text.words) is False:
        raise ArcbiasError(
            "the shipped rules are for English, and the text's function words show another"
            f" language. Pass --rules with a file of your own, or with {text.rules} to use it all"
            " the same"
        )
    return text.rules


def _read_file(path: Path, encoding: str, skip_broken: bool) -> BioScope | StarSem | Conllu:
    with opened(path) as stream:
        is_xml = stream.read(1024).lstrip(_BEFORE_ANY_TEXT).startswith(b"<")
    if is_xml:
        require_nltk()
        return BioScope.read(path, encoding, skip_broken)
    lines = next(read_text(path, encoding))["text"].head(_LINES_TO_TELL_BY)
    if any(map(is_starsem, lines)):
        return StarSem.read(path, encoding, skip_broken)
    if lines.str.contains(r"\S").any() and not lines.str.contains(_CONLLU_LINE).any():
        cause = "is not CoNLL-U, *SEM columns or BioScope XML. Plain text must be tagged first"
        raise TreebankError(path, None, cause)
    return Conllu.read(path, encoding, skip_broken)


def as_table(words: pl.DataFrame, annotation: Annotation) -> pl.DataFrame:
    """A row for each word of each negation, with the part of it in the cue, scope and event."""
    rows = [
        (sentence, number, place + 1, *(parts.get(place) for parts in negation))
        for sentence, negations in enumerate(annotation)
        for number, negation in enumerate(negations, 1)
        for place in sorted({*negation.cue, *negation.scope, *negation.event})
    ]
    keys = dict.fromkeys(("sentence", "negation", "id"), pl.Int32)
    parts = pl.DataFrame(rows, {**keys, **dict.fromkeys(Negation._fields, pl.String)}, orient="row")
    words = words.select(*_TABLE, sentence=(pl.col("id") == 1).cum_sum() - 1)
    words = words.with_columns(pl.col("sentence", "line", "id", "head").cast(pl.Int32))
    return parts.join(words, ["sentence", "id"], maintain_order="left")


def as_lines(words: pl.DataFrame, annotation: Annotation, coloured: bool) -> Iterator[str]:
    """A line for each negation: its sentence, with the scope in brackets."""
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
