"""A drawing of trees, which can be printed, shown in a notebook or saved."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path

from arcbias._core.errors import ArcbiasError
from arcbias._core.outputs import Destination
from arcbias.drawing.trees.layout import Line, lines_of
from arcbias.drawing.trees.panels import Panel, is_right_to_left
from arcbias.drawing.trees.svg import as_svg
from arcbias.drawing.trees.text import as_text
from arcbias.drawing.trees.tikz import as_tikz

_COMPARISON_KEY = (
    "Dashed: a wrong head. Bold: a wrong label. Thick: a gold arc that a parse misses.\n"
    "An underlined word has no partner in the other file."
)
_DERIVATION_KEY = "Under each word is its place before the move. The move's own arc is thick."
_SCREEN, _PAPER = 900, 560


@dataclass(frozen=True, repr=False)
class Drawing:
    """One tree, a gold tree beside its parses, or a derivation. `arcbias.draw` gives one.

    A notebook shows it as a picture, and `print` as text.
    """

    title: str
    panels: Sequence[Panel]
    steps: Sequence[Panel] = ()
    """For a derivation, the panels that lead up to its tree."""
    table: str = ""
    """What stands for those in a terminal."""
    sources: Sequence[Path] = field(default=(), compare=False)

    def __repr__(self) -> str:
        return self.text()

    def _repr_svg_(self) -> str:
        return self.svg()

    def text(self, *, colour: bool = False) -> str:
        """It as text for a terminal, with a line for each word."""
        return "\n\n".join(filter(None, (self.title, self.table, as_text(self.panels, colour))))

    def svg(self, width: int = _SCREEN) -> str:
        """It as SVG. A sentence that is wider than `width` pixels goes on in further lines."""
        return as_svg(self.title, self._key, self._blocks(width), is_right_to_left(self.panels[0]))

    def tikz(self, width: int = _PAPER) -> str:
        """It as LaTeX for tikz-dependency. The default `width` fills a page, and 360 a column."""
        return as_tikz(self.title, self._key, self._blocks(width), is_right_to_left(self.panels[0]))

    def save(
        self, path: str | PathLike[str], *, width: int | None = None, force: bool = False
    ) -> None:
        """Write it to a file whose name ends in `.svg`, `.tex` or `.txt`.

        A file that arcbias did not write is replaced only with `force`.
        """
        self.write(Destination(Path(path).expanduser(), force=force, sources=self.sources), width)

    def write(self, target: Destination, width: int | None) -> None:
        formats = {
            ".svg": lambda: self.svg(width or _SCREEN),
            ".tex": lambda: self.tikz(width or _PAPER),
            ".txt": lambda: f"{self.text()}\n",
        }
        if (suffix := Path(str(target.path)).suffix.lower()) not in formats:
            raise ArcbiasError(f"{target.path}: a drawing is saved as .svg, .tex or .txt")
        target.write_text([formats[suffix]()])

    @property
    def _key(self) -> str:
        keys = _DERIVATION_KEY * bool(self.steps), _COMPARISON_KEY * (len(self.panels) > 1)
        return "\n".join(filter(None, keys))

    def _blocks(self, width: int) -> list[list[Line]]:
        if not self.steps:
            return list(lines_of(self.panels, width))
        # All steps share one layout, so that the words stay where they are.
        by_line = list(lines_of([*self.steps, *self.panels], width))
        return [
            [first, *(line._replace(title="") for line in others)]
            for first, *others in zip(*by_line, strict=True)
        ]
