"""Trees for a terminal: a line for each word, so that a sentence of any length stays narrow.

A tree grows from its root on the left. The form comes last in its line, where a right-to-left
script cannot reorder the rest.
"""

from collections.abc import Sequence

from rich.cells import cell_len

from arcbias.drawing.trees.panels import FROM_ELSEWHERE, Mark, Panel, Word

_UP, _DOWN, _LEFT, _RIGHT = 1, 2, 4, 8
_CORNERS = " │││─╯╮┤─╰╭├─┴┬┼"
"""By the sum of the ways in which lines leave a cell."""
_MARKS = {Mark.WRONG_HEAD: " ✗ head", Mark.WRONG_LABEL: " ✗ label"}
_NO_SUCH_WORD = " ✗ word"
_RED, _PLAIN = "\x1b[1;31m", "\x1b[0m"


def as_text(panels: Sequence[Panel], has_colour: bool) -> str:
    """Side by side. The first panel's multiword tokens get lines of their own, as in CoNLL-U."""
    everyone = {word.column: word for panel in reversed(panels) for word in panel.words}
    gold, tokens = (
        {word.column for word in panels[0].words},
        {each.first: each for each in panels[0].tokens},
    )
    lines: dict[int, int] = {}
    tail = []
    for column, word in sorted(everyone.items()):
        if token := tokens.get(column):
            tail.append((f"{word.id}-{everyone[token.last].id}", "", token.form))
        lines[column] = len(tail)
        tail.append((str(word.id) if column in gold else "", word.note, word.form))
    ids, notes, forms = zip(*tail, strict=True)
    columns = [*(_tree(panel, lines, len(tail)) for panel in panels), ids, notes]
    if len(panels) > 1:
        titles = [*(panel.title for panel in panels), "", ""]
        columns = [[title, *cells] for title, cells in zip(titles, columns, strict=True)]
        forms = ("", *forms)
    padded = [_padded(cells) for cells in columns if any(cells)]
    text = "\n".join("  ".join(row).rstrip() for row in zip(*padded, forms, strict=True))
    for mark in (*_MARKS.values(), _NO_SUCH_WORD) if has_colour else ():
        text = text.replace(mark, f"{_RED}{mark}{_PLAIN}")
    return text


def _tree(panel: Panel, lines: dict[int, int], height: int) -> list[str]:
    """Each head has one upright line, which joins its own line to those of its dependents."""
    families: dict[int, list[Word]] = {}
    for word in panel.words:
        families.setdefault(word.head if word.head in lines else -1, []).append(word)
    levels = _levels(families, lines)
    width = max(levels.values(), default=0) + 1
    grid = [[0] * (width + 1) for _ in range(height)]
    for head, dependents in families.items():
        level = levels.get(head, width)
        rows = [lines[word.column] for word in dependents if word.head is not None]
        for row in rows:
            for place in range(level):
                # Where it only crosses an upright line, that one stays unbroken.
                grid[row][place] |= _LEFT | _RIGHT
            grid[row][level] |= _RIGHT
    for head, level in levels.items():
        rows = sorted(lines[column] for column in (head, *(each.column for each in families[head])))
        for row in range(rows[0], rows[-1] + 1):
            ways = (_UP if row > rows[0] else 0) | (_DOWN if row < rows[-1] else 0)
            grid[row][level] = ways | grid[row][level] | _RIGHT if row in rows else ways
    labels = [""] * height
    for word in panel.words:
        elsewhere = " from another sentence" if word.head == FROM_ELSEWHERE else ""
        mark = "".join(text for each, text in _MARKS.items() if each in word.mark)
        if word.is_unaligned and Mark.WRONG_HEAD in word.mark:
            mark = _NO_SUCH_WORD
        labels[lines[word.column]] = f" {word.label}{elsewhere}{mark}"
    return [
        "".join(_CORNERS[cell] for cell in reversed(row)) + label
        for row, label in zip(grid, labels, strict=True)
    ]


def _levels(families: dict[int, list[Word]], lines: dict[int, int]) -> dict[int, int]:
    """How far from the words each head's upright line stands: beyond those of its dependents."""
    top_down = [word.column for word in families.get(-1, [])]
    for head in top_down:
        top_down += [word.column for word in families.get(head, [])]
    levels: dict[int, int] = {}
    taken: dict[int, set[int]] = {}
    for head in (each for each in reversed(top_down) if each in families):
        members = [word.column for word in families[head]]
        ends = [lines[column] for column in (head, *members)]
        rows = range(min(ends), max(ends) + 1)
        level = 1 + max(levels.get(column, 0) for column in members)
        while not taken.setdefault(level, set()).isdisjoint(rows):
            level += 1
        levels[head] = level
        taken[level].update(rows)
    return levels


def _padded(cells: Sequence[str]) -> list[str]:
    width = max(map(cell_len, cells))
    return [cell + " " * (width - cell_len(cell)) for cell in cells]
