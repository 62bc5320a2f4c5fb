"""Turn a page into one file that opens offline, and its figures into SVG and PDF."""

import base64
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from importlib.metadata import version
from itertools import count, takewhile
from operator import eq
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from arcbias._core.cache.entries import is_whole, publishing
from arcbias._core.cache.home import cache_home
from arcbias._core.errors import ArcbiasError
from arcbias._core.outputs import FIGURES, REPORT
from arcbias._core.printable import all_printable
from arcbias.drawing.converter import CannotDrawError, convert
from arcbias.drawing.narrow import narrowed
from arcbias.drawing.page import charts_in
from arcbias.drawing.panels import panels_of
from arcbias.drawing.trees.svg import FOR_SCRIPTS
from arcbias.drawing.trees.tikz import FOR_PAGES

_LONGEST_IN_A_MENU, _SHARED = 28, 16
_CLIP = re.compile(r'(<clipPath id="clip|clip-path="url\(#clip)(\d+)')


def render(page: Mapping[str, Any], view: str | None = None) -> dict[str, bytes]:
    """A stored page as HTML and then its figures, by their files' names, which end in `view`."""
    page, ending = all_printable(page), f"-{view}" if view else ""
    files, charts = {}, {}
    for name, chart in charts_in(page).items():
        svg = as_svg(name, chart)
        files[f"{FIGURES}/{name}{ending}.svg"] = svg.encode()
        files[f"{FIGURES}/{name}{ending}.pdf"] = convert("svg_to_pdf", svg)
        charts[name] = {**_both_forms(chart), "sizes": _room_for(chart, svg)}
    html = (
        _environment()
        .get_template("page.html")
        .render(
            page=_led_by_its_figure(page),
            tikz=FOR_PAGES,
            tree_style=FOR_SCRIPTS,
            charts=charts,
            files=files,
            ending=ending,
            vega=_vega() if charts or _has_widget(page) else "",
        )
    )
    return {REPORT.replace(".", f"{ending}."): html.encode(), **files}


def as_svg(name: str, chart: dict[str, Any]) -> str:
    """The same chart gives the same text, though Vega numbers its clips on from the last chart."""
    try:
        svg = convert("vegalite_to_svg", chart, allowed_base_urls=[])
    except CannotDrawError:
        raise
    except ValueError as error:
        cause = " ".join(str(error).splitlines()[:2])
        raise ArcbiasError(f"the figure {name} cannot be drawn: {cause}") from error
    numbers = defaultdict[str, int](count().__next__)
    return _CLIP.sub(lambda clip: f"{clip[1]}{numbers[clip[2]]}", svg)


def size_of(svg: str) -> list[float]:
    return [float(each) for each in re.findall(r'(?:width|height)="([0-9.]+)"', svg)[:2]]


def _room_for(chart: Mapping[str, Any], svg: str) -> list[float]:
    """What the page keeps free until the chart is drawn: wide, and about what it takes narrow."""
    (width, height), wide, narrow = size_of(svg), panels_of(chart), panels_of(narrowed(chart))
    return [width, height, width - wide.width + narrow.width, height * narrow.rows // wide.rows]


def _led_by_its_figure(page: Mapping[str, Any]) -> dict[str, Any]:
    """With its first figure taken out of its section, as `lead`."""
    blocks = (block for section in page["sections"] for block in section["blocks"])
    lead = next((block for block in blocks if block["kind"] == "Figure"), None)
    sections = [
        {**section, "blocks": [block for block in section["blocks"] if block is not lead]}
        for section in page["sections"]
        if section["blocks"] != [lead]
    ]
    return {**page, "lead": lead, "sections": sections}


def _told_apart(names: Sequence[str]) -> list[str]:
    """For a menu, which cuts a long name's end off. What it shares with another goes instead."""

    def shortened(name: str) -> str:
        others = (each for each in names if each != name and each[:_SHARED] == name[:_SHARED])
        shared = max((sum(takewhile(bool, map(eq, name, each))) for each in others), default=0)
        is_cut = shared and len(name) > _LONGEST_IN_A_MENU
        return f"{name[:8]}…{name[shared - 4 :]}" if is_cut else name

    short = list(map(shortened, names))
    return short if len(set(short)) == len(set(names)) else list(names)


def _both_forms(chart: Mapping[str, Any]) -> dict[str, Any]:
    """For a wide screen and for a narrow one, with their data given once."""
    bare = {key: each for key, each in chart.items() if key != "datasets"}
    return {"wide": bare, "narrow": narrowed(bare), "datasets": chart.get("datasets", {})}


def _has_widget(page: Mapping[str, Any]) -> bool:
    return any(block["kind"] == "Widget" for each in page["sections"] for block in each["blocks"])


def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__, "assets"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    environment.filters |= {
        "base64": lambda content: base64.b64encode(content).decode(),
        "both_forms": _both_forms,
        "told_apart": _told_apart,
        "slug": lambda title: re.sub(r"\W+", "-", title.lower()),
    }
    return environment


def _vega() -> str:
    """The scripts that draw the charts. Bundling them takes seconds, so the cache keeps them."""
    file = cache_home() / "scripts" / version("vl-convert-python") / "vega.js"
    if not is_whole(file.parent):
        with publishing(file.parent) as draft:
            (draft / file.name).write_text(convert("javascript_bundle"), "utf-8")
    return file.read_text("utf-8")
