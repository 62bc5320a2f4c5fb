"""The sentences that the page holds, each with its old tree and its new one."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from functools import cache
from operator import itemgetter
from typing import Any

import polars as pl

from arcbias.drawing import Exhibit, Mark, Note, Panel
from arcbias.engine.stored_run import StoredRun
from arcbias.tools.diff.tables import OF_A_TREE, WORD_ADDED, WORD_REMOVED
from arcbias.tools.diff.words import ADDED, CHANGED, MOVED, REMOVED, SAME
from arcbias.treebank.parsable import LONGEST_SENTENCE

Row = dict[str, Any]
ALL, TREES = "all", "trees_changed"
"""A selection's key is `ALL`, a field, (column, old, new), or (treebank, status or `TREES`)."""
MOST_WORDS = 200_000
_SIDES = {"old_": "old", "": "new"}
_OF_A_WORD = ("id", "form", "upos", "head", "deprel", "multiword_token")
_DRAWN = (*OF_A_TREE, "form", "upos", "multiword_token")


def exhibits(run: StoredRun) -> Iterator[Exhibit]:
    """Treebanks share the room equally, and one that needs less leaves the rest to the others."""
    changes = run.table("changes").partition_by("treebank", as_dict=True)
    room, chosen = MOST_WORDS, {}
    for done, (name,) in enumerate(sorted(changes, key=lambda key: len(changes[key]))):
        words = run.scan("words").filter(treebank=name).collect()
        chosen[name] = _sample(changes[name,], words, room // (len(changes) - done))
        room -= len(chosen[name])
    for (name,), own in sorted(changes.items(), key=lambda item: -item[1]["fields"].count()):
        listed = own.join(chosen[name], "pair", "semi").rows_by_key("pair", named=True)
        for pair, rows in chosen[name].rows_by_key("pair", named=True).items():
            yield _exhibit(listed[pair], rows)


def _sample(changes: pl.DataFrame, words: pl.DataFrame, room: int) -> pl.DataFrame:
    """The first sentence of each kind of change, then the second of each, and so on."""
    changed = words.filter(status=CHANGED)
    kinds = pl.concat(
        [
            changes.select("pair", kind="status"),
            changes.select("pair", kind=pl.col("fields").str.split(", ")).explode("kind"),
            *(
                changed.filter(pl.col(name) != pl.col(f"old_{name}")).select(
                    "pair", kind=pl.format("{} {}", f"old_{name}", name)
                )
                for name in ("deprel", "upos")
            ),
        ]
    ).drop_nulls()
    turns = kinds.unique().with_columns(
        turn=pl.col("pair").rank("dense").over("kind"), size=pl.len().over("kind")
    )
    taken = (
        turns.sort("turn", "size", "pair", descending=[False, True, False])
        .unique("pair", keep="first", maintain_order=True)
        .join(words.group_by("pair").len(), "pair", maintain_order="left")
        .filter(pl.col("len") <= LONGEST_SENTENCE)
        .filter(pl.col("len").cum_sum() - pl.col("len") < room)
    )
    return words.join(taken, "pair", "semi", maintain_order="left")


def _exhibit(changes: Sequence[Row], words: Sequence[Row]) -> Exhibit:
    """`changes` has two rows for a sentence that has both moved and changed."""
    change, statuses = changes[0], [each["status"] for each in changes]
    shaded: dict[Hashable, list[int]] = defaultdict(list)
    notes: list[str | Note] = [f"It was in {change['old_split']}."] if MOVED in statuses else []
    for column, word in enumerate(words if CHANGED in statuses else ()):
        if word["status"] != SAME:
            notes += (own_notes := list(_notes(word)))
            for key in (ALL, *(key for note in own_notes for key in note.selections)):
                shaded[key].append(column)
    own = {(change["treebank"], status): shaded[ALL] for status in statuses}
    if in_tree := [column for field in OF_A_TREE for column in shaded.get(field, ())]:
        own[change["treebank"], TREES] = sorted({*in_tree})
    sides = {side: title for side, title in _SIDES.items() if change[f"{side}file"]}
    sides = {"old_": "old"} if REMOVED in statuses else sides
    places = (
        f"{title}: {change[f'{side}file']}:{change[f'{side}line']}" for side, title in sides.items()
    )
    if len(sides) > 1 and shaded.keys().isdisjoint(_DRAWN):
        panels = [_panel("old and new", words, "", is_compared=False)]
    else:
        panels = [_panel(title, words, side, len(sides) > 1) for side, title in sides.items()]
    notes.insert(0, "; ".join(places))
    name = change["sent_id"] or f"sentence {change['sentence']}"
    caption = f"{change['treebank']}, {change['split']}, {name}: {' and '.join(statuses)}"
    return Exhibit(caption, notes, panels, shaded | own)


def _split(fields: str | None) -> list[str]:
    return fields.split(", ") if fields else []


def _notes(word: Row) -> Iterator[Note]:
    """One for each thing that has changed, so that a selection can show its own first."""
    name = f"Word {word['id']}, “{word['form']}”"
    if word["status"] == REMOVED:
        yield Note(f"Old word {word['old_id']}, “{word['old_form']}”, is gone.", [WORD_REMOVED])
    elif word["status"] == ADDED:
        yield Note(f"{name}, is new.", [WORD_ADDED])
    for field in _split(word["fields"]):
        old, new = word[f"old_{field}"], word[field]
        keys: list[Hashable] = [(field, old, new)] if field in ("deprel", "upos") else []
        yield Note(f"{name}: {field} {_cell(old)} → {_cell(new)}", [field, *keys])


def _cell(value: object) -> str:
    return "none" if value is None else " ".join(str(value).split())


def _panel(title: str, rows: Sequence[Row], side: str, is_compared: bool) -> Panel:
    cells = itemgetter(*(side + name for name in _OF_A_WORD))
    words = [
        dict(
            zip(_OF_A_WORD, cells(row), strict=True),
            column=column,
            mark=_mark(row["fields"], bool(side)),
            is_unaligned=is_compared and row["status"] in (ADDED, REMOVED),
        )
        for column, row in enumerate(rows)
        if row[f"{side}id"]
    ]
    return Panel.of(title, words)


@cache
def _mark(fields: str | None, is_old: bool) -> Mark:
    mark = Mark.of(head="head" in _split(fields), label="deprel" in _split(fields))
    return Mark.NOTED if mark and is_old else mark
