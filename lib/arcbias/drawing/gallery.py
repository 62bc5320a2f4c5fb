"""Sentences with their trees, which a reader leafs through and reaches from a table's numbers."""

import shlex
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from arcbias._core.errors import ArcbiasError
from arcbias.drawing.packed import packed_json
from arcbias.drawing.page import Widget
from arcbias.drawing.trees.panels import FROM_ROOT, Panel


class Note(NamedTuple):
    """A line that matters to some selections. Under the others it is folded away."""

    text: str
    selections: Sequence[Hashable]


class Exhibit(NamedTuple):
    """One sentence of a `Gallery`: a caption, some lines of notes, and its trees."""

    caption: str
    notes: Sequence[str | Note]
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
    """Sentences with their trees, to which a table's numbers lead. A page can have one.

    `legend` says what the marks on the trees mean, and `noun` what is counted.
    """

    legend: str
    noun: str = "sentence"
    selections: dict[Hashable, Selection] = field(default_factory=dict, init=False)
    _places: dict[Hashable, int] = field(default_factory=dict, init=False)

    def choice(self, key: Hashable, selection: Selection) -> dict[str, int] | None:
        """What a Table's `choices` has for a cell. The page opens with the first that is made."""
        if not selection.total:
            return None
        self.selections[key] = selection
        return {"selection": self._places.setdefault(key, len(self._places))}

    def widget(self, exhibits: Iterable[Exhibit]) -> Widget:
        """The block for a Section. Make all choices first."""
        if not self.selections:
            raise ArcbiasError("a gallery needs a choice that has sentences, to open with")
        members: dict[Hashable, list[Any]] = {key: [] for key in self.selections}
        sentences = []
        for number, (caption, notes, panels, selections) in enumerate(exhibits):
            sentences.append([caption, [*map(self._compact_note, notes)], [*map(_compact, panels)]])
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

    def _compact_note(self, note: str | Note) -> list[Any]:
        if isinstance(note, str):
            return [note]
        return [note.text, [self._places[key] for key in note.selections if key in self._places]]


def in_sql(text: str) -> str:
    """A text as a string in a query, whatever quotation marks it holds."""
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
            word.mark.value,
            int(word.is_unaligned),
        ]
        for word in panel.words
    ]
    return [panel.title, words, panel.tokens]
