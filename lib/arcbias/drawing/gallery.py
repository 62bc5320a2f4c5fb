"""Sentences with their trees, which a reader leafs through and reaches from a table's numbers."""

import shlex
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from arcbias.drawing.packed import packed_json
from arcbias.drawing.page import Widget
from arcbias.drawing.trees.panels import FROM_ROOT, Mark, Panel

_MARKS = {Mark.WRONG_HEAD: "head", Mark.WRONG_LABEL: "label", Mark.NOTED: "missed"}
"""As trees.js calls them."""


class Exhibit(NamedTuple):
    """One sentence."""

    caption: str
    notes: Sequence[str]
    panels: Sequence[Panel]
    selections: Mapping[Hashable, Sequence[int]]
    """The keys of the selections that it belongs to, each with the columns to be shaded."""


class Selection(NamedTuple):
    """The sentences behind one number."""

    title: str
    total: int
    """How many there are. The page may hold fewer."""
    query: str
    """The SQL that lists them all."""


@dataclass
class Gallery:
    """Tables ask it for their `choice`s first, and then it makes its `widget`."""

    legend: str
    noun: str = "sentence"
    selections: dict[Hashable, Selection] = field(default_factory=dict)
    _places: dict[Hashable, int] = field(default_factory=dict)

    def choice(self, key: Hashable, selection: Selection) -> dict[str, int] | None:
        """For a table's cell. The first choice is the one that the page opens with."""
        if not selection.total:
            return None
        self.selections[key] = selection
        return {"selection": self._places.setdefault(key, len(self._places))}

    def widget(self, exhibits: Iterable[Exhibit]) -> Widget:
        members: dict[Hashable, list[Any]] = {key: [] for key in self.selections}
        sentences = []
        for number, (caption, notes, panels, selections) in enumerate(exhibits):
            sentences.append([caption, notes, list(map(_compact, panels))])
            for key in selections.keys() & members.keys():
                members[key].append([number, selections[key]])
        chosen = [
            [title, total, _command(query), members[key]]
            for key, (title, total, query) in self.selections.items()
        ]
        content = packed_json({"sentences": sentences, "selections": chosen})
        return Widget(
            "gallery.html", {"legend": self.legend, "noun": self.noun, "content": content}, {}
        )


def in_sql(text: str) -> str:
    """As a string in a query."""
    return "'" + text.replace("'", "''") + "'"


def _command(query: str) -> str:
    """As a shell takes it, whatever the names hold."""
    is_plain = not any(sign in query for sign in '"$`!\\')
    return "arcbias sql RUN " + (f'"{query}"' if is_plain else shlex.quote(query))


def _compact(panel: Panel) -> list[Any]:
    words = [
        [
            *word[:4],
            "root" if word.head == FROM_ROOT else word.head,
            word.label,
            _MARKS.get(word.mark, 0),
            int(word.is_unaligned),
        ]
        for word in panel.words
    ]
    return [panel.title, words, panel.tokens]
