"""How much room a chart's panels take, from its specification alone.

Only drawing shows how large its axes, headers and legends are.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple


class Panels(NamedTuple):
    width: float
    """In pixels, of those in the widest row. A panel that leaves its width to Vega counts as 0."""
    rows: int


def panels_of(chart: Mapping[str, Any]) -> Panels:
    """Of a Vega-Lite specification."""
    tables = chart.get("datasets", {}).values()

    def count(split: Any) -> int:
        """The panels that a list of repeated fields makes, or a channel with a field."""
        if isinstance(split, Mapping) and (field := split.get("field")):
            return max([1, *(len({str(row.get(field)) for row in rows}) for rows in tables)])
        return len(split) if isinstance(split, list) else 1

    def measured(part: Mapping[str, Any]) -> Panels:
        for key, columns in {"vconcat": 1, "hconcat": None, "concat": part.get("columns")}.items():
            if key in part:
                return _arranged([measured(each) for each in part[key]], columns)
        width = part.get("width", 0)
        one = Panels(width if isinstance(width, int | float) else 0, 1)
        splits = part.get("facet") or part.get("repeat") or part.get("encoding", {})
        if isinstance(splits, list) or "field" in splits:
            splits = {"facet": splits}
        if "spec" in part:
            one = measured(part["spec"])
        if wrapped := splits.get("facet"):
            own = wrapped.get("columns") if isinstance(wrapped, Mapping) else None
            return _arranged([one] * count(wrapped), own or part.get("columns"))
        return Panels(one.width * count(splits.get("column")), one.rows * count(splits.get("row")))

    return measured(chart)


def _arranged(parts: Sequence[Panels], columns: int | None) -> Panels:
    across = columns or len(parts)
    rows = [parts[start : start + across] for start in range(0, len(parts), across or 1)]
    return Panels(
        max((sum(each.width for each in row) for row in rows), default=0),
        sum(max(each.rows for each in row) for row in rows) or 1,
    )
