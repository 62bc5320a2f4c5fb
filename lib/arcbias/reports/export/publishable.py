"""Which of a page's tables and figures are sure to quote no treebank."""

import logging
import re
from collections.abc import Iterator, Mapping
from typing import Any

import polars as pl

from arcbias._core.settings import values_within
from arcbias.engine.stored_run import StoredRun
from arcbias.studies.registry import SHIPPED, WITHOUT_A_JOB

_NUMBER = re.compile(r"[-+−]?[0-9.,]*(?:e[-+]?[0-9]+)?%?|True|False|nan")

log = logging.getLogger(__name__)


def publishable(run: StoredRun, page: Mapping[str, Any]) -> Iterator[Mapping[str, Any]]:
    """A shipped page marks those that do quote one. A user's may not have thought of that."""
    is_shipped = run.job["study"] in (*SHIPPED, *WITHOUT_A_JOB)
    known = set() if is_shipped else _names(run)
    for block in (block for section in page["sections"] for block in section["blocks"]):
        if block["kind"] not in ("Table", "Figure") or block.get("is_for_papers") is False:
            continue
        texts = _texts(
            block["rows"] if block["kind"] == "Table" else block["chart"].get("datasets")
        )
        if (
            is_shipped
            or block.get("is_for_papers")
            or all(each in known or _NUMBER.fullmatch(each) for each in texts)
        ):
            yield block
        else:
            log.warning(
                "%r is not exported, since it may hold a treebank's text. If it does not, give it"
                " is_for_papers=True in the study's page, and run the study again",
                block["title"],
            )


def _names(run: StoredRun) -> set[str]:
    """Those of its job, its treebanks and their splits, and their tags and relations."""
    tags = run.scan("arcs").select("split", "upos", "deprel", "deprel_base").unique().collect()
    tables: list[pl.DataFrame] = [run.table("treebanks"), tags]
    return {*_texts([run.job, *(each.rows() for each in tables)])}


def _texts(value: Any) -> Iterator[str]:
    return (each for each in values_within(value) if isinstance(each, str))
