"""What a drawing shows, apart from how: trees over words that stand in shared columns."""

import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from enum import Flag, auto
from typing import Any, NamedTuple, Self

import polars as pl

from arcbias._core.printable import printable
from arcbias.evaluation.alignment import ROOT_ROW
from arcbias.evaluation.tallies import RIGHT_HEAD, RIGHT_LABEL, with_labels_of

FROM_ROOT, FROM_ELSEWHERE = -1, -2
"""In place of a head's column: the root, and a word of another sentence."""
MOVE_COLUMNS = ("move", "head", "dependent", "deprel", "margin", "cost")
"""Those of a derivation that are no lists of items."""


class Mark(Flag):
    """Why an arc stands out: `WRONG_HEAD` is dashed, `WRONG_LABEL` bold, and `NOTED` thick.

    An arc that is wrong in both ways has `Mark.WRONG_HEAD | Mark.WRONG_LABEL`.
    """

    NONE = 0
    WRONG_HEAD = auto()
    WRONG_LABEL = auto()
    NOTED = auto()
    """A gold arc that a parse misses, or the arc of the move that is shown."""

    @classmethod
    def of(cls, *, head: bool, label: bool) -> "Mark":
        """For an arc whose head, label, both or neither is wrong."""
        return (cls.WRONG_HEAD if head else cls.NONE) | (cls.WRONG_LABEL if label else cls.NONE)

    @property
    def of_the_line(self) -> "Mark":
        """The one mark by which the arc's line is drawn."""
        return self & Mark.WRONG_HEAD or self & Mark.NOTED

    @property
    def of_the_label(self) -> "Mark":
        return self & Mark.WRONG_LABEL or self.of_the_line


class Word(NamedTuple):
    """A word, and the arc to it."""

    column: int
    id: int
    form: str
    note: str
    """What stands under it, such as its tag."""
    head: int | None
    """The column of its head. None if it has none yet."""
    label: str
    mark: Mark = Mark.NONE
    is_unaligned: bool = False


class Token(NamedTuple):
    """A multiword token, over the columns of its words."""

    first: int
    last: int
    form: str


class Panel(NamedTuple):
    """One tree of a sentence, under a title."""

    title: str
    words: Sequence[Word]
    tokens: Sequence[Token] = ()

    @classmethod
    def of(cls, title: str, rows: Sequence[Mapping[str, Any]]) -> Self:
        """From a sentence's rows of an arc table, as `to_dicts()` gives them.

        A row may also have a `mark` for its arc. Where two trees have different words, each row has
        the `column` that it stands in, counted from 0, and says whether it `is_unaligned`.
        """
        columns = {0: FROM_ROOT} | {row["id"]: row.get("column", row["id"] - 1) for row in rows}
        words = [
            Word(
                columns[row["id"]],
                row["id"],
                printable(row["form"]),
                _unless_blank(row["upos"]),
                columns[row["head"]],
                _unless_blank(row["deprel"]),
                row.get("mark", Mark.NONE),
                row.get("is_unaligned", False),
            )
            for row in rows
        ]
        tokens = _tokens_over(words, [row.get("multiword_token") for row in rows])
        return cls(printable(title), words, tokens)


def is_right_to_left(panel: Panel) -> bool:
    """Whether most of its letters are of a script such as Arabic or Hebrew."""
    kinds = [unicodedata.bidirectional(letter) for word in panel.words for letter in word.form]
    return kinds.count("R") + kinds.count("AL") > kinds.count("L")


def compared(
    alignments: Sequence[pl.DataFrame], sentence: int, names: Sequence[str]
) -> list[Panel]:
    """The gold tree of one sentence, and each parse of it. As in LAS, subtypes do not count."""
    parses = [_rows_of(each, sentence) for each in alignments]
    keys = [list(_column_keys(rows)) for rows in parses]
    columns = {key: place for place, key in enumerate(sorted({key for own in keys for key in own}))}
    places = [
        {row["row"]: columns[key] for row, key in zip(rows, own, strict=True)}
        for rows, own in zip(parses, keys, strict=True)
    ]
    missed = {row["id"] for rows in parses for row in rows if _mark(row) is not Mark.NONE}
    lost = {row["id"] for rows in parses for row in rows if row["parse_id"] is None}
    gold = _panel("gold", parses[0], places[0], "")
    words = [
        word._replace(
            mark=Mark.NOTED if word.id in missed else Mark.NONE, is_unaligned=word.id in lost
        )
        for word in gold.words
    ]
    others = (_panel(*each, "pred_") for each in zip(names, parses, places, strict=True))
    return [gold._replace(words=words), *others]


def derivation(tree: Panel, moves: pl.DataFrame) -> list[Panel]:
    """For each move, the arcs so far with its own among them, and where each word is before it."""
    words, origins = list(tree.words), moves.drop(MOVE_COLUMNS, strict=False).columns
    last = max(item for name in origins for items in moves[name] for item in items)
    if last > len(words):
        words.append(Word(len(words), last, "ROOT", "", None, ""))
    heads: dict[int, int] = {}
    labels: dict[int, str] = {}
    panels = []
    for number, row in enumerate(moves.iter_rows(named=True), 1):
        if row["dependent"] is not None:
            heads[row["dependent"]] = row["head"] - 1 if row["head"] else FROM_ROOT
            labels[row["dependent"]] = printable(row["deprel"] or "")
        # Where two origins reach one word, the nearer address is the one to show.
        addresses = sorted(
            (at, name, item) for name in origins for at, item in enumerate(row[name])
        )
        notes = {item: f"{name}{at}" for at, name, item in reversed(addresses)}
        shown = [
            word._replace(
                note=notes.get(word.id, ""),
                head=heads.get(word.id),
                label=labels.get(word.id, ""),
                mark=Mark.NOTED if word.id == row["dependent"] else Mark.NONE,
            )
            for word in words
        ]
        facts = ", ".join(f"{name} {text}" for name, text in weighing_of(row).items() if text)
        panels.append(Panel(f"{number}. {row['move']}" + f" ({facts})" * bool(facts), shown))
    return panels


def weighing_of(move: Mapping[str, Any]) -> dict[str, str]:
    """A trained parser's move has a margin and a cost. A cost of 0 goes unsaid."""
    if "margin" not in move:
        return {}
    margin = "" if move["margin"] is None else f"{move['margin']:.2f}"
    return {"margin": margin, "cost": str(move["cost"] or "")}


def _rows_of(alignment: pl.DataFrame, sentence: int) -> list[dict[str, Any]]:
    rows = alignment.with_row_index("row").filter(sentence=sentence)
    verdicts = with_labels_of(rows, "ud").select(right_head=RIGHT_HEAD, right_label=RIGHT_LABEL)
    return rows.hstack(verdicts).to_dicts()


def _column_keys(rows: Sequence[dict[str, Any]]) -> Iterator[tuple[int, int, str]]:
    """A word that only a parse has stands after the gold word before it."""
    gold, extra = 0, 0
    for row in rows:
        gold, extra = (row["id"], 0) if row["id"] else (gold, extra + 1)
        yield gold, extra, row["pred_form"] if extra else ""


def _mark(row: dict[str, Any]) -> Mark:
    """A word that only one of the files has is not wrong in its label: there is none to compare."""
    is_paired = row["id"] is not None and row["parse_id"] is not None
    return Mark.of(head=not row["right_head"], label=is_paired and not row["right_label"])


def _panel(title: str, rows: Sequence[dict[str, Any]], places: dict[int, int], side: str) -> Panel:
    own = [row for row in rows if row[f"{side}form"] is not None]
    heads = {**places, ROOT_ROW: FROM_ROOT}
    words = [
        Word(
            places[row["row"]],
            row["parse_id" if side else "id"],
            printable(row[f"{side}form"]),
            _unless_blank(row[f"{side}upos"]),
            heads.get(row[f"{side}head_row"], FROM_ELSEWHERE),
            _unless_blank(row[f"{side}deprel"]),
            _mark(row),
            row["id"] is None,
        )
        for row in own
    ]
    return Panel(
        printable(title), words, _tokens_over(words, [row[f"{side}multiword_token"] for row in own])
    )


def _tokens_over(words: Sequence[Word], lines: Sequence[str | None]) -> list[Token]:
    """From each word's cell in the column `multiword_token`."""
    tokens = []
    for place, line in enumerate(lines):
        if line:
            ids, form, *_ = line.split("\t")
            first, last = map(int, ids.split("-"))
            inside = words[place : place + last - first + 1]
            tokens.append(Token(inside[0].column, inside[-1].column, printable(form)))
    return tokens


def _unless_blank(cell: str) -> str:
    return "" if cell == "_" else printable(cell)
