"""Turn a page into one file that opens offline, and its figures into SVG and PDF."""

import base64
import re
from importlib.metadata import version

import vl_convert
from jinja2 import Environment, PackageLoader, StrictUndefined

from arcbias.cache.entries import is_whole, publishing
from arcbias.cache.home import cache_home
from arcbias.report.charts import specification
from arcbias.report.page import Page
from arcbias.report.text import cells
from arcbias.runtime.manifest import FIGURES, REPORT

_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f]")


def render(page: Page, view: str | None = None) -> dict[str, bytes]:
    """The page and then its figures, by their names in a run folder. Each name ends in `view`."""
    ending = f"-{view}" if view else ""
    files, charts = {}, {}
    for figure in page.figures:
        charts[figure.name] = specification(figure.chart, page.warning)
        svg = vl_convert.vegalite_to_svg(charts[figure.name], allowed_base_urls=[])
        svg = _NOT_IN_XML.sub("", svg)
        files[f"{FIGURES}/{figure.name}{ending}.svg"] = svg.encode()
        files[f"{FIGURES}/{figure.name}{ending}.pdf"] = vl_convert.svg_to_pdf(svg)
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
        "cells": cells,
        "kind": lambda block: type(block).__name__,
        "slug": lambda title: re.sub(r"\W+", "-", title.lower()),
        "specification": specification,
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
