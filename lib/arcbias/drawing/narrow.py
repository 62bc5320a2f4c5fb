"""The form that a chart takes on a phone: its panels stacked, and none wider than the screen."""

from collections.abc import Mapping
from textwrap import wrap
from typing import Any

_WIDEST_PANEL, _WIDEST_BESIDE_LABELS = 270, 190
_LONGEST_LINE = 48


def narrowed(chart: Mapping[str, Any]) -> dict[str, Any]:
    """Of a Vega-Lite specification. It keeps the same data."""
    narrow: dict[str, Any] = _stacked(chart)
    if isinstance(title := chart.get("title"), Mapping) and isinstance(title.get("text"), str):
        narrow["title"] = {**title, "text": wrap(title["text"], _LONGEST_LINE) or ""}
    config = chart.get("config", {})
    legend = {**config.get("legend", {}), "columns": 1, "labelLimit": 300}
    return narrow | {"config": {**config, "legend": legend}}


def _stacked(part: Any) -> Any:
    if isinstance(part, list):
        return [_stacked(each) for each in part]
    if not isinstance(part, Mapping):
        return part
    kept = ("datasets", "data", "config")
    own = {key: each if key in kept else _stacked(each) for key, each in part.items()}
    if "hconcat" in own:
        own["vconcat"] = own.pop("hconcat")
    if isinstance(facet := own.get("facet"), dict) and facet.keys() == {"column"}:
        own["facet"] = facet["column"]
    if "columns" in own or ("spec" in own and "field" in own.get("facet", {})):
        own["columns"] = 1
    if isinstance(own.get("width"), int | float):
        # A chart whose height goes by steps has a label for each, beside it.
        has_labels = isinstance(own.get("height"), Mapping)
        own["width"] = min(own["width"], _WIDEST_BESIDE_LABELS if has_labels else _WIDEST_PANEL)
    return own
