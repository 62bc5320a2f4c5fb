"""Everything that keeps the sentences of a line table from being dependency trees."""

import numpy as np
import polars as pl

from arcbias.treebank.arcs import sentence_offsets
from arcbias.treebank.lines import STANDARD_WIDTHS, Kind, LineTable, is_token, is_word, kind
from arcbias.treebank.trees import cycle_starts

_LOOKS_LIKE_A_DATE = r"^(?:[0-9]+[-/. ]+\w\w+|[0-9]+/[0-9]|\w{3}[-/. ]+[0-9]+)(?:[-/. ]+[0-9]+)?$"
_LONGEST_QUOTATION = 40
_SHORTEST_PLACEHOLDER = 3

_NO_FAULTS = pl.DataFrame(schema={"line": pl.UInt32, "sentence": pl.Int32, "cause": pl.String})

_sentence, _position, _width = pl.col("sentence"), pl.col("position"), pl.col("width")
_first_of_sentence = _sentence.ne_missing(_sentence.shift())


def find_faults(table: LineTable, parsed: bool = True) -> pl.DataFrame:
    """The `line`, `sentence` and `cause` of each fault, in the order of the file.

    Unless the text is `parsed`, its heads may be anything.
    """
    tokens = table.lines.select(
        *("line", "sentence", "kind", "id", "position", "width", "declared", "spaced"),
        after_blank=(kind == Kind.BLANK).shift(fill_value=False),
    ).filter(is_token)
    widths = _width_faults(tokens)
    identifiers = _identifier_faults(tokens)
    # One fault should not be reported again through its consequences.
    tokens = tokens.with_columns(
        legible=~pl.col("line").is_in(widths["line"].implode()),
        numbered=~_sentence.is_in(identifiers["sentence"].implode()),
        length=pl.when(_sentence.ne_missing(_sentence.shift(-1)))
        .then(_position + is_word - 1)
        .backward_fill(),
    )
    malformed = pl.concat([identifiers, widths]).unique("line", keep="first", maintain_order=True)
    faults = [malformed, _range_faults(tokens)]
    if parsed:
        words = tokens.select("legible", "numbered", "length").filter(tokens["kind"] == Kind.WORD)
        faults.append(
            _head_faults(words.hstack(table.words.select("line", "sentence", "position", "head")))
        )
        faults.append(_placeholder_faults(table))
    return pl.concat(faults).sort("line", maintain_order=True)


def has_trees(words: pl.DataFrame) -> bool:
    """Whether the words of a line table have been parsed, well or badly."""
    is_chain = _is_placeholder(_position).all() & (_position.max() >= _SHORTEST_PLACEHOLDER)
    return not words.select((pl.col("head") == "_").all() | is_chain).item()


def _is_placeholder(position: pl.Expr) -> pl.Expr:
    """Without its parser, Stanza gives each word the one before it for a head, and no label."""
    return (pl.col("deprel") == "_") & (pl.col("head") == (position - 1).cast(pl.String))


def _placeholder_faults(table: LineTable) -> pl.DataFrame:
    """Among trees that have no labels at all, a chain of words may well be meant."""
    words = table.words.select("line", "sentence", "position", "head", "deprel")
    is_blank = words["deprel"] == "_"
    if "deprel" not in table.columns or not is_blank.any():
        return _NO_FAULTS
    is_chain = _is_placeholder(_position).all().over("sentence")
    is_suspect = is_chain & (is_chain.all() | pl.lit(not is_blank.all()))
    cause = "each head is the word before, and each label is _: the text is not parsed"
    return _report(
        words.filter(is_suspect, pl.len().over("sentence") >= _SHORTEST_PLACEHOLDER),
        (_position == 1, pl.lit(cause)),
    )


def _report(rows: pl.DataFrame, *rules: tuple[pl.Expr, pl.Expr]) -> pl.DataFrame:
    """The rows that break a rule, each with the cause of the first that it breaks."""
    broken = rows.filter(pl.any_horizontal(test for test, _ in rules))
    if broken.is_empty():
        return _NO_FAULTS
    causes = (pl.when(test).then(cause) for test, cause in rules)
    return broken.select("line", "sentence", cause=pl.coalesce(causes))


def _quoted(column: str) -> pl.Expr:
    printable = pl.col(column).str.head(_LONGEST_QUOTATION).str.replace_all(r"\p{Cc}", "?")
    return pl.format("'{}'", printable)


def _width_faults(tokens: pl.DataFrame) -> pl.DataFrame:
    declared = pl.col("declared")
    usual = STANDARD_WIDTHS[0]
    if (tokens["width"] != usual).any():
        usual = max(STANDARD_WIDTHS, key=lambda width: (tokens["width"] == width).sum())
        # Files of both standard widths may have been joined.
        uniform = (_width.min() == _width.max()).over("sentence") & _width.is_in(STANDARD_WIDTHS)
        tokens = tokens.filter(declared.is_not_null() | ~uniform)
    elif not tokens["declared"].count():
        return _NO_FAULTS
    expected = declared.fill_null(usual)
    wrong = _width != expected
    spaced = "space-separated line with {} fields, not {}; a form that holds a space needs tabs"
    return _report(
        tokens,
        (wrong & pl.col("spaced"), pl.format(spaced, _width, expected)),
        (_width != declared, pl.format("{} columns where global.columns has {}", _width, declared)),
        (wrong, pl.format("{} columns where the other lines have {}", _width, expected)),
    )


def _identifier_faults(tokens: pl.DataFrame) -> pl.DataFrame:
    identifier, expected = pl.col("id"), pl.col("expected")
    tokens = tokens.with_columns(
        expected=pl.when(_first_of_sentence).then(1).otherwise((_position + is_word).shift()),
        continues=~_first_of_sentence,
    )
    unknown = kind == Kind.UNKNOWN
    misplaced = _position != expected
    is_parted = pl.col("after_blank") & pl.col("continues") & (_position > 1)
    if (tokens := tokens.filter(unknown | misplaced | is_parted)).is_empty():
        return _NO_FAULTS
    looks_like_a_date = pl.when(unknown).then(identifier).str.contains(_LOOKS_LIKE_A_DATE)
    not_an_id = "{} is not an id: a line starts with a number, a range such as 1-2, or #"
    date = "id {} is not a number or a range; a spreadsheet may have made a date of a range"
    return _report(
        tokens,
        (looks_like_a_date, pl.format(date, _quoted("id"))),
        (unknown, pl.format(not_an_id, _quoted("id"))),
        (is_parted, pl.format("a blank line inside the sentence, before id {}", identifier)),
        (misplaced & (expected == 1), pl.format("the sentence starts with id {}", identifier)),
        (misplaced, pl.format("id {} follows id {}", identifier, expected - 1)),
    )


def _range_faults(tokens: pl.DataFrame) -> pl.DataFrame:
    if (tokens["kind"] == Kind.WORD).all():
        return _NO_FAULTS
    identifier, length = pl.col("id"), pl.col("length")
    end = identifier.str.extract(r"-([0-9]+)$").cast(pl.Int32)
    return _report(
        tokens.filter(~is_word, "numbered"),
        (end < _position, pl.format("range {} runs backwards", identifier)),
        (end > length, pl.format("range {} in a sentence of {} words", identifier, length)),
        (length == 0, pl.format("empty node {} in a sentence with no words", identifier)),
    )


def _head_faults(words: pl.DataFrame) -> pl.DataFrame:
    head, number, length = pl.col("head"), pl.col("number"), pl.col("length")
    legible, numbered = pl.col("legible"), pl.col("numbered")
    words = words.with_columns(number=head.cast(pl.Int32, strict=False))
    in_range = number.is_between(0, length)
    faults = _report(
        words,
        (legible & (head == "_"), pl.lit("head is _ on an ordinary word: the text is not parsed")),
        (legible & number.is_null(), pl.format("head {} is not a number", _quoted("head"))),
        (
            legible & numbered & ~in_range,
            pl.format("head {} in a sentence of {} words", head, length),
        ),
        (legible & (number == _position), pl.format("word {} is its own head", _position)),
    )
    sound_head = pl.when(legible & in_range & (number != _position)).then(number).otherwise(0)
    trees = words.select("line", "sentence", "numbered", id="position", head=sound_head)
    return pl.concat([faults, _cycles(trees.filter(numbered))])


def _cycles(words: pl.DataFrame) -> pl.DataFrame:
    """Each cycle, named from its lowest word, on the first word line of its sentence."""
    heads = words["head"].to_numpy(writable=True)
    offsets = sentence_offsets(words)
    rows = []
    for index in np.flatnonzero(cycle_starts(heads, offsets)).tolist():
        cycle = [words["id"][index]]
        first = index - cycle[0] + 1
        while (head := int(heads[first + cycle[-1] - 1])) != cycle[0]:
            cycle.append(head)
        lowest = cycle.index(min(cycle))
        chain = " -> ".join(map(str, cycle[lowest:] + cycle[: lowest + 1]))
        rows.append((words["line"][first], words["sentence"][first], f"cycle {chain}"))
    return pl.DataFrame(rows, _NO_FAULTS.schema, orient="row")
