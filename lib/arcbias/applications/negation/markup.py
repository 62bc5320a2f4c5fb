"""BioScope's XML, as plain sentences with spans of markup, and back."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NoReturn
from xml.parsers import expat
from xml.sax.saxutils import escape, quoteattr

from arcbias._core.errors import TreebankError
from arcbias._core.text import DEFAULT_ENCODING, Peeked, check_encoding, opened


@dataclass
class Span:
    """An element inside a sentence, by the places of its characters."""

    tag: str
    attributes: Mapping[str, str]
    start: int
    end: int = 0


@dataclass
class Sentence:
    name: str
    line: int
    text: str = ""
    spans: list[Span] = field(default_factory=list)
    """Outer ones come before those inside them."""


def read_markup(file: Peeked, encoding: str) -> list[str | Sentence]:
    """The sentences, and the XML around them. No entity is expanded, and no DTD is read."""
    with opened(file) as stream:
        content = stream.read()
    reader = _Reader(path := file.path)
    try:
        # XML names its own encoding, unless the user knows better.
        given = encoding != DEFAULT_ENCODING
        reader.parser.Parse(content.decode(check_encoding(encoding)) if given else content, True)
    except expat.ExpatError as error:
        raise TreebankError(
            path, error.lineno, f"not valid XML: {expat.ErrorString(error.code)}"
        ) from None
    except TreebankError:
        raise
    except (LookupError, ValueError) as error:
        raise TreebankError(path, None, f"{error}; name the encoding with --encoding") from None
    return reader.pieces


class _Reader:
    def __init__(self, path: Path) -> None:
        self.pieces: list[str | Sentence] = []
        self._path = path
        self._sentence: Sentence | None = None
        self._open: list[Span] = []
        self.parser = parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.CharacterDataHandler, parser.DefaultHandler = self._text, self._other
        parser.EntityDeclHandler = parser.SkippedEntityHandler = self._refuse_entity
        parser.XmlDeclHandler = lambda *_: self.pieces.append(
            '<?xml version="1.0" encoding="utf-8"?>'
        )
        parser.StartCdataSectionHandler = parser.EndCdataSectionHandler = lambda: None

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        if self._sentence:
            self._open.append(Span(tag, attributes, len(self._sentence.text)))
            self._sentence.spans.append(self._open[-1])
            return
        self.pieces.append(_start_tag(tag, attributes))
        if tag == "sentence":
            line = self.parser.CurrentLineNumber
            self._sentence = Sentence(attributes.get("id", f"S{len(self.pieces)}"), line)
            self.pieces.append(self._sentence)

    def _end(self, tag: str) -> None:
        if self._sentence and self._open:
            self._open.pop().end = len(self._sentence.text)
        else:
            self._sentence = None
            self.pieces.append(f"</{tag}>")

    def _text(self, text: str) -> None:
        if self._sentence:
            self._sentence.text += text
        else:
            self.pieces.append(escape(text))

    def _other(self, markup: str) -> None:
        """The DOCTYPE, comments and the like. One inside a sentence moves to its end."""
        self.pieces.append(markup)

    def _refuse_entity(self, name: str, *_: object) -> NoReturn:
        cause = f"the entity {name!r} is refused, as no entity is expanded; write the text itself"
        raise TreebankError(self._path, self.parser.CurrentLineNumber, cause)


def marked_up(text: str, spans: Sequence[Span]) -> Iterator[str]:
    """The spans must nest. Of two over the same characters, the earlier is outside."""
    place, opened_spans = 0, list[Span]()
    for span in [*sorted(spans, key=lambda span: (span.start, -span.end)), None]:
        start = span.start if span else len(text)
        while opened_spans and opened_spans[-1].end <= start:
            closed = opened_spans.pop()
            yield f"{escape(text[place : closed.end])}</{closed.tag}>"
            place = closed.end
        yield escape(text[place:start])
        place = start
        if span:
            yield _start_tag(span.tag, span.attributes)
            opened_spans.append(span)


def _start_tag(tag: str, attributes: Mapping[str, str]) -> str:
    return f"<{tag}{''.join(f' {key}={quoteattr(value)}' for key, value in attributes.items())}>"
