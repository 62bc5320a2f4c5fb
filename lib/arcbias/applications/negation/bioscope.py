"""The BioScope corpus: raw sentences in XML, where each `cue` refers to its `xcope`."""

import logging
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count
from pathlib import Path
from typing import Self

import polars as pl

from arcbias._core.errors import TreebankError, counted
from arcbias._core.outputs import XML
from arcbias._core.text import Peeked
from arcbias.applications.negation.annotation import Annotation, Found, Negation, Parts
from arcbias.applications.negation.markup import Sentence, Span, marked_up, read_markup
from arcbias.treebank import LONGEST_SENTENCE

Tokens = Sequence[tuple[int, int]]

_CLITIC = r"(?:n['\u2019]t|['\u2019](?:s|m|d|re|ve|ll))\b"
_INNER = r"""[^\s?!;@#$%&()\[\]{}<>"“”,:.]|[,:](?=\d)|\.(?![\])}>"'”]*+\s*+$)"""
_WORD = re.compile(rf"(?i)can(?=not\b)|{_CLITIC}|(?:(?!{_CLITIC}|--)(?:{_INNER}))+|--|\S")
"""Scores count words, so those of this corpus are the Penn Treebank's, and depend on no model."""

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class BioScope:
    path: Path
    pieces: list[str | Sentence]
    skipped: int = 0
    rules: str = "bioscope"
    kind: str = XML

    @classmethod
    def read(cls, file: Peeked, encoding: str, skip_broken: bool) -> Self:
        text = cls(path := file.path, read_markup(file, encoding))
        if not text._sentences:
            raise TreebankError(path, None, "no text in <sentence> elements, as BioScope's XML has")
        if skip_broken and (
            overlong := [each for _, each in text._sentences if len(each) > LONGEST_SENTENCE]
        ):
            # Their text stays in the file, and gets no negations.
            return cls(path, text.pieces, len(overlong))
        return text

    @cached_property
    def _sentences(self) -> list[tuple[Sentence, Tokens]]:
        sentences = (piece for piece in self.pieces if isinstance(piece, Sentence))
        split = [
            (each, [word.span() for word in _WORD.finditer(each.text)])
            for each in sentences
            if each.text.strip()
        ]
        return [pair for pair in split if not self.skipped or len(pair[1]) <= LONGEST_SENTENCE]

    @property
    def words(self) -> pl.DataFrame:
        rows = (
            (
                sentence.line,
                sentence.name or None,
                number,
                sentence.text[start:end],
                _misc(sentence.text, start, end),
            )
            for sentence, tokens in self._sentences
            for number, (start, end) in enumerate(tokens, 1)
        )
        columns = {"line": int, "sent_id": str, "id": pl.Int32, "form": str, "misc": str}
        return pl.DataFrame(rows, pl.Schema(columns), orient="row")

    def annotation(self) -> Annotation:
        if not any(span.tag == "cue" for sentence, _ in self._sentences for span in sentence.spans):
            raise TreebankError(self.path, None, "no <cue> elements to score against")
        return [list(self._negations(*each)) for each in self._sentences]

    def _negations(self, sentence: Sentence, tokens: Tokens) -> Iterator[Negation]:
        def covered(spans: Sequence[Span]) -> Parts:
            return {
                place: sentence.text[start:end]
                for place, (start, end) in enumerate(tokens)
                if any(start < span.end and span.start < end for span in spans)
            }

        scopes = {span.attributes.get("id"): span for span in sentence.spans if span.tag == "xcope"}
        for name, cues in _negation_cues(sentence).items():
            if name not in scopes:
                cause = f"a cue refers to {name!r}, which is no xcope of its sentence"
                raise TreebankError(self.path, sentence.line, cause)
            yield Negation(covered(cues), covered([scopes[name]]), {})

    def in_pieces(self) -> list[pl.DataFrame]:
        return [self.words]

    def written(self, found: Iterable[Found]) -> Iterator[str]:
        """The markup of speculation stays."""
        annotation = [negations for each in found for negations in each.annotation]
        pairs, changed = zip(self._sentences, annotation, strict=True), 0
        read = {id(sentence) for sentence, _ in self._sentences}
        for piece in self.pieces:
            if isinstance(piece, str):
                yield piece
            elif id(piece) not in read:
                yield from marked_up(piece.text, piece.spans)
            else:
                (_, tokens), negations = next(pairs)
                spans, misfits = _with_negations(piece, tokens, negations)
                changed += misfits
                yield from marked_up(piece.text, spans)
        if changed:
            log.warning(
                "%s crossed other markup, which XML forbids, and had to be cut or left out."
                " The formats parquet and text have them whole",
                counted(changed, "scope"),
            )


def _misc(text: str, start: int, end: int) -> str:
    spacing = "" if text[end : end + 1].isspace() else "SpaceAfter=No|"
    return f"{spacing}TokenRange={start}:{end}"


def _negation_cues(sentence: Sentence) -> dict[str, list[Span]]:
    """By the name of their scope."""
    cues: dict[str, list[Span]] = {}
    for span in sentence.spans:
        if span.tag == "cue" and span.attributes.get("type") == "negation":
            cues.setdefault(span.attributes.get("ref", ""), []).append(span)
    return cues


def _with_negations(
    sentence: Sentence, tokens: Tokens, negations: Sequence[Negation]
) -> tuple[list[Span], int]:
    """Also gives the number of scopes that did not fit as they were."""
    old = _negation_cues(sentence).keys()
    spans = [
        each for each in sentence.spans if old.isdisjoint(map(each.attributes.get, ("id", "ref")))
    ]
    used = {span.attributes.get("id") for span in spans}
    names = (name for number in count(1) if (name := f"X{sentence.name[1:]}.{number}") not in used)
    misfits = 0
    for negation, name in zip(negations, names, strict=False):
        cues = list(_cue_spans(negation.cue, sentence.text, tokens, name))
        places = [*negation.cue, *negation.scope]
        whole = Span("xcope", {"id": name}, tokens[min(places)][0], tokens[max(places)][1])
        scope = _nested(whole, cues, spans)
        fits = not any(_cross(new, span) for new in (scope, *cues) for span in spans)
        spans += [scope, *cues] if fits else []
        misfits += scope != whole or not fits
    # Over the same characters a scope is outside a cue.
    return sorted(spans, key=lambda span: span.tag == "cue"), misfits


def _cue_spans(cue: Parts, text: str, tokens: Tokens, name: str) -> Iterator[Span]:
    """One for each unbroken run of words."""
    for first in (place for place in cue if place - 1 not in cue):
        last = next(place for place in count(first) if place + 1 not in cue)
        start = max(text.find(cue[first], *tokens[first]), tokens[first][0])
        end = start + len(cue[first]) if first == last else tokens[last][1]
        yield Span("cue", {"type": "negation", "ref": name}, start, end)


def _nested(scope: Span, cues: Sequence[Span], others: Sequence[Span]) -> Span:
    """The scope, cut back towards its cue until it crosses no other span, if that can be done."""
    for _ in range(2 * len(others)):
        if not (other := next((span for span in others if _cross(scope, span)), None)):
            break
        edge = other.start if scope.start < other.start else other.end
        if edge >= cues[-1].end:
            scope = replace(scope, end=edge)
        elif edge <= cues[0].start:
            scope = replace(scope, start=edge)
    return scope


def _cross(a: Span, b: Span) -> bool:
    return a.start < b.start < a.end < b.end or b.start < a.start < b.end < a.end
