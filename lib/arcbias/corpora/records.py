"""Read the records of JSON, CSV or Parquet. One that is at fault does not stop the others."""

import io
import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import count
from typing import Any, NamedTuple

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from arcbias._core.errors import TreebankError, counted, listed
from arcbias._core.text import Peeked, check_decoded, decoded, opened, text_blocks
from arcbias.corpora.delimited import rows_in
from arcbias.treebank.plain import Format

_ROWS_AT_ONCE, _MOST_NAMED = 512, 12


class Literal(str):
    """A cell that may be a number or a truth value, just as it was written."""

    __slots__ = ()


class Row(NamedTuple):
    """Cells that have their types already."""

    table: pl.DataFrame
    number: int


Cells = Mapping[str, str | None] | Row


class Record(NamedTuple):
    line: int
    """In Parquet and in a list of JSON, the record's number, from 1."""
    name: str | None
    """None if it has no column for that."""
    text: str
    cells: Cells
    """All its others."""


class Columns(NamedTuple):
    """Those that have a record's text and its id."""

    text: str = "text"
    name: str | None = None
    """By default `id`, if there is such a column. An empty name says that there are no ids."""

    def among(self, names: Sequence[str]) -> tuple[str, str | None]:
        """As the file spells them. Raises ValueError if one is missing."""

        def spelt(wanted: str) -> str | None:
            alike = (each for each in names if each.strip().casefold() == wanted.casefold())
            return wanted if wanted in names else next(alike, None)

        text, name = spelt(self.text), None if self.name == "" else spelt(self.name or "id")
        if text is None or (self.name and name is None):
            role, wanted = ("text", self.text) if text is None else ("id", self.name)
            others = listed([*map(repr, names[:_MOST_NAMED])]) or "none"
            raise ValueError(f"has no {wanted!r}, but {others}; name one with --{role}-column")
        return text, name


def records_in(
    file: Peeked, kind: Format, encoding: str, columns: Columns
) -> Iterator[Record | TreebankError]:
    """A fault of the file as a whole is raised."""
    if kind == Format.PARQUET:
        return _parquet(file, columns)
    read = {Format.CSV: _csv, Format.JSON_LINES: _json_lines, Format.JSON: _json}[kind]
    return read(file, encoding, columns)


def _json_lines(file: Peeked, encoding: str, columns: Columns) -> Iterator[Record | TreebankError]:
    with decoded(file, encoding) as lines:
        for line, text in enumerate(lines, 1):
            try:
                check_decoded(text, file.path, line, encoding)
                if text := text.removeprefix("\ufeff").strip():
                    yield _record(line, _values(_DECODER.decode(text)), columns)
            except (ValueError, RecursionError) as error:
                yield _fault(file, line, error)


def _json(file: Peeked, encoding: str, columns: Columns) -> Iterator[Record | TreebankError]:
    """One object, or a list of them. It has to fit in memory."""
    try:
        content = _DECODER.decode("".join(text_blocks(file, encoding)).removeprefix("\ufeff"))
    except (json.JSONDecodeError, RecursionError) as error:
        raise _fault(file, getattr(error, "lineno", None), error) from None
    for number, each in enumerate(content if isinstance(content, list) else [content], 1):
        try:
            yield _record(number, _values(each), columns)
        except (ValueError, RecursionError) as error:
            yield _fault(file, number, error)


_DECODER = json.JSONDecoder(
    parse_float=Literal, parse_int=Literal, parse_constant=lambda _: None, strict=False
)


def _values(content: Any) -> dict[str, str | None]:
    if not isinstance(content, dict):
        raise ValueError("is no object in braces")
    return {
        name: each if each is None or isinstance(each, str) else _as_json(each)
        for name, each in content.items()
    }


def _as_json(value: Any) -> str:
    """With each number as it was written."""
    if isinstance(value, list):
        return Literal(f"[{', '.join(map(_as_json, value))}]")
    if isinstance(value, dict):
        pairs = (f"{_as_json(name)}: {_as_json(each)}" for name, each in value.items())
        return Literal(f"{{{', '.join(pairs)}}}")
    return value if isinstance(value, Literal) else Literal(json.dumps(value, ensure_ascii=False))


def _csv(file: Peeked, encoding: str, columns: Columns) -> Iterator[Record | TreebankError]:
    names = None
    for first, last, cells, fault in rows_in(file, encoding):
        try:
            if fault:
                raise ValueError(fault)
            check_decoded("".join(cells), file.path, first, encoding)
            if names is None:
                columns.among(header := _distinct(cells))
                names = header
            else:
                yield _csv_record(first, names, cells, columns)
        except ValueError as error:
            cause = _fault(file, first, error).cause + f"; it goes on to line {last}" * (
                last > first
            )
            if names is None:
                raise TreebankError(file.path, first, cause) from None
            yield TreebankError(file.path, first, cause)


def _csv_record(line: int, names: list[str], cells: list[str], columns: Columns) -> Record:
    if len(cells) < len(names) or any(cells[len(names) :]):
        raise ValueError(f"has {counted(len(cells), 'cell')}, and the header has {len(names)}")
    text, _ = columns.among(names)
    pairs = zip(names, cells, strict=False)
    values = {name: each if name == text else Literal(each) or None for name, each in pairs}
    return _record(line, values, columns)


def _distinct(names: Iterable[str]) -> list[str]:
    """A column with no name, or with that of an earlier one, gets its number."""
    own: list[str] = []
    for number, name in enumerate(map(str.strip, names), 1):
        own.append(name if name and name not in own else f"{name or 'column'}_{number}")
    return own


def _parquet(file: Peeked, columns: Columns) -> Iterator[Record | TreebankError]:
    line = count(1)
    try:
        with opened(file) as stream:
            is_plain = file.path.is_file() and file.path.suffix.lower() == ".parquet"
            source = file.path if is_plain else io.BytesIO(stream.read())
        with pq.ParquetFile(source, buffer_size=1 << 20, pre_buffer=False) as content:
            names = [*filter(None, columns.among(content.schema_arrow.names))]
            schema = pa.schema(map(_as_polars_takes_it, content.schema_arrow))
            for table in (
                pl.DataFrame(each.cast(schema)) for each in content.iter_batches(_ROWS_AT_ONCE)
            ):
                others = table.drop(names)
                own = table.select(pl.selectors.by_name(names).cast(pl.String))
                for number, values in enumerate(own.iter_rows(named=True)):
                    try:
                        record = _record(place := next(line), values, columns)
                        yield record._replace(cells=Row(others, number) if others.width else {})
                    except ValueError as error:
                        yield _fault(file, place, error)
    except (pa.ArrowException, pl.exceptions.PolarsError, OSError) as error:
        cause = f"cannot be read as Parquet with a column of text: {error}".partition("\n")[0]
        raise TreebankError(file.path, None, cause) from None
    except ValueError as error:
        raise _fault(file, None, error) from None


def _as_polars_takes_it(column: Any) -> Any:
    """Polars has no such long decimals, and no time zone that is an offset."""
    is_odd = re.match(r"decimal256|timestamp.*tz=[+-]", str(column.type))
    return column.with_type(pa.string()) if is_odd else column


def _record(line: int, values: dict[str, str | None], columns: Columns) -> Record:
    of_text, of_name = columns.among(list(values))
    text, name = values[of_text], values[of_name] if of_name else None
    if type(text) is not str:
        raise ValueError(f"has no text in {of_text!r}, but {'null' if text is None else text[:40]}")
    if of_name and not (name and name.strip()):
        raise ValueError(f"has no id in {of_name!r}")
    others = {key: each for key, each in values.items() if key not in (of_text, of_name)}
    # JSON can spell half of a character.
    "".join([name or "", *others, *filter(None, others.values())]).encode()
    return Record(line, name and str(name), text, others)


def _fault(file: Peeked, line: int | None, error: BaseException) -> TreebankError:
    match error:
        case TreebankError():
            return error
        case json.JSONDecodeError():
            cause = f"not valid JSON: {error.msg}, column {error.colno}"
        case UnicodeEncodeError():
            cause = f"has {error.object[error.start]!a}, which is half of a character"
        case RecursionError():
            cause = "is nested too deeply"
        case _:
            cause = str(error)
    return TreebankError(file.path, line, cause)
