"""A finished run, as a report reads it."""

from typing import NamedTuple
from urllib.parse import quote

from arcbias.errors import counted
from arcbias.runtime.finished import FinishedRun

ARTIFICIAL_WARNING = "ARTIFICIAL DATA: made-up treebanks, which say nothing about any language."


class Focus(NamedTuple):
    """What a report should show where it has room for just one. None is its own choice."""

    bin: str | None = None
    treebank: str | None = None

    @property
    def view(self) -> str | None:
        """What the names of its files end with, so that they replace no other view's."""
        return "-".join(quote(part, safe="") for part in (self.treebank, self.bin) if part) or None


class Run(FinishedRun):
    @property
    def data(self) -> str:
        """What it ran on, as in `44 treebanks (release 2.1)`."""
        releases = self.manifest["releases"]
        origin = f" (release {', '.join(releases)})" if releases else ""
        kind = "artificial treebank" if self.is_artificial else "treebank"
        return counted(len(self.manifest["inputs"]), kind) + ("" if self.is_artificial else origin)

    @property
    def delexicalised(self) -> list[str]:
        """The treebanks most of whose word forms are withheld."""
        splits = self.table("splits").filter("delexicalised")
        return splits["treebank"].unique(maintain_order=True).to_list()

    def on_delexicalised(self) -> list[str]:
        """What a summary or a page has to say of those, if there are any."""
        if not (names := self.delexicalised):
            return []
        return [
            f"Delexicalised: {', '.join(names)}. Most word forms there are withheld and stand as _,"
            " so a parser goes by the tags alone, and scores lower than it would on the text."
        ]

    def ending(self) -> str:
        """The lines that close a summary."""
        counts = (f"{count:,} {outcome}" for outcome, count in self.manifest["tasks"].items())
        return f"Tasks: {', '.join(counts)}\nTables: {self.folder}"
