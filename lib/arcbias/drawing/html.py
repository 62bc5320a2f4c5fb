"""Turn a page into one file that opens offline, and its figures into SVG and PDF."""

import base64
import re
from collections.abc import Mapping
from importlib.metadata import version
from typing import Any

import vl_convert
from jinja2 import Environment, PackageLoader, StrictUndefined

from arcbias._core.cache.entries import is_whole, publishing
from arcbias._core.cache.home import cache_home
from arcbias.drawing.page import charts_in
from arcbias.runtime.manifest import FIGURES, REPORT

_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f]")


def render(page: Mapping[str, Any], view: str | None = None) -> dict[str, bytes]:
    """A stored page as HTML and then its figures, by their files' names, which end in `view`."""
    ending = f"-{view}" if view else ""
    files, charts = {}, charts_in(page)
    for name, chart in charts.items():
        svg = vl_convert.vegalite_to_svg(chart, allowed_base_urls=[])
        svg = _NOT_IN_XML.sub("", svg)
        files[f"{FIGURES}/{name}{ending}.svg"] = svg.encode()
        files[f"{FIGURES}/{name}{ending}.pdf"] = vl_convert.svg_to_pdf(svg)
    html = (
        _environment()
        .get_template("page.html")
        .render(
            page=page, charts=charts, files=files, ending=ending, vega=_vega() if charts else ""
        )
    )
    return {REPORT.replace(".", f"{ending}."): html.encode(), **files}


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
        "slug": lambda title: re.sub(r"\W+", "-", title.lower()),
    }
    return environment


def _vega() -> str:
    """The scripts that draw the charts. Bundling them takes seconds, so the cache keeps them."""
    file = cache_home() / "scripts" / version("vl-convert-python") / "vega.js"
    if not is_whole(file.parent):
        with publishing(file.parent) as draft:
            bundle = vl_convert.javascript_bundle()  # type: ignore[call-arg]
            (draft / file.name).write_text(bundle, "utf-8")
    return file.read_text("utf-8")
