"""The files of an export, by their names."""

import json
import re
from collections.abc import Iterator, Mapping
from itertools import count
from typing import Any

import polars as pl

from arcbias._core.printable import all_printable
from arcbias.drawing.converter import convert
from arcbias.drawing.latex import COLUMN_WIDTH, PAGE_WIDTH, figure_float, table_floats
from arcbias.drawing.narrow import narrowed
from arcbias.drawing.printed import printed
from arcbias.drawing.spreadsheet import as_csv
from arcbias.engine.sections import trained_on
from arcbias.engine.stored_run import StoredRun
from arcbias.reports.export.job import job_text
from arcbias.reports.export.methods import methods_and_references
from arcbias.reports.export.publishable import publishable
from arcbias.reports.pages import current_page
from arcbias.studies.registry import WITHOUT_A_JOB

_SMALLEST_LABEL, _TALLEST_IN_A_COLUMN = 7, 260
"""In points. A figure that would break either takes the page's width."""
_MAIN = r"""% Every exported table and figure in one document. Compile it in this folder:
%   pdflatex main && bibtex main && pdflatex main && pdflatex main
% Your own paper needs the packages booktabs and graphicx.
\documentclass[11pt, a4paper, twocolumn]{article}
\usepackage[margin=2.5cm, columnsep=0.6cm]{geometry}
\usepackage{booktabs, graphicx}
\begin{document}
\section*{Method}
\input{methods}
\bibliographystyle{plain}
{\raggedright\bibliography{references}}
FLOATS\end{document}
"""


def contents(run: StoredRun) -> dict[str, bytes]:
    """All that can be published: nothing here quotes a treebank."""
    page, files = all_printable(current_page(run)), dict[str, str | bytes]()
    for block in publishable(run, page):
        caption = _caption(block, page["warning"])
        if block["kind"] == "Figure":
            files |= _figure_files(block, caption)
            continue
        names = (_slug(block["title"]) + (f"-{each}" if each > 1 else "") for each in count(1))
        name = next(name for name in names if f"tables/{name}.tex" not in files)
        files[f"tables/{name}.tex"] = table_floats(name, block, caption)
    floats = (rf"\clearpage\input{{{name}}}" + "\n" for name in files if name.endswith(".tex"))
    files["main.tex"] = _MAIN.replace("FLOATS", "".join(floats))
    files["methods.tex"], files["references.bib"] = methods_and_references(run, page.get("methods"))
    if run.job["study"] not in WITHOUT_A_JOB:
        files["job.toml"] = job_text(run)
        files["treebanks.csv"] = _csv(_treebanks(run))
    return {name: each.encode() if isinstance(each, str) else each for name, each in files.items()}


def _caption(block: Mapping[str, Any], warning: str | None) -> str:
    """LaTeX numbers its floats itself."""
    title = _unnumbered(block["title"])
    sentence = title if title.endswith((".", "?")) else f"{title}."
    return " ".join(filter(None, (sentence, block["caption"], warning, block.get("warning"))))


def _unnumbered(title: str) -> str:
    return re.sub(r"^(?:Table|Figure) \d+\. ", "", title)


def _slug(title: str) -> str:
    words = re.findall(r"[a-z0-9]+", _unnumbered(title).lower().replace("δ", "delta "))
    return "-".join(words[:9]) or "table"


def _figure_files(block: Mapping[str, Any], caption: str) -> dict[str, str | bytes]:
    name, chart = block["name"], block["chart"]
    forms = {
        "column": printed(name, narrowed(chart), COLUMN_WIDTH),
        "page": printed(name, chart, PAGE_WIDTH),
    }
    files: dict[str, str | bytes] = {}
    for width, form in forms.items():
        stem = f"figures/{name}-{width}"
        files[f"{stem}.svg"], files[f"{stem}.pdf"] = form.svg, convert("svg_to_pdf", form.svg)
        files[f"{stem}.vl.json"] = json.dumps(form.specification, ensure_ascii=False)
    data = list(_data(chart))
    for number, rows in enumerate(data, 1):
        files[f"figures/{name}-data{f'-{number}' if len(data) > 1 else ''}.csv"] = _csv(rows)
    column = forms["column"]
    is_wide = column.label_size < _SMALLEST_LABEL or column.height > _TALLEST_IN_A_COLUMN
    chosen = f"figures/{name}-{'page' if is_wide else 'column'}.pdf"
    return files | {f"figures/{name}.tex": figure_float(name, chosen, is_wide, caption)}


def _data(chart: Mapping[str, Any]) -> Iterator[pl.DataFrame]:
    for rows in chart.get("datasets", {}).values():
        if len(table := pl.DataFrame(rows, infer_schema_length=None)) and table.width:
            yield table


def _treebanks(run: StoredRun) -> pl.DataFrame:
    """Those that the run has used, each with its licence."""
    return (
        run.table("treebanks")
        .filter(pl.col("treebank").is_in(run.used))
        .with_columns(pl.col("licence").fill_null("not known"), trained_on=trained_on(run))
    )


def _csv(table: pl.DataFrame) -> bytes:
    return b"".join(as_csv(table.lazy()))
