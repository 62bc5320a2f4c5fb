"""A run of `arcbias evaluate`, and the views of it that the parts of its page share."""

from typing import Any

import polars as pl

from arcbias._core.errors import counted
from arcbias.engine.stored_run import StoredRun
from arcbias.evaluation.metrics import METRICS


class Evaluation:
    """A run, with its systems in the order of their LAS."""

    def __init__(self, run: StoredRun) -> None:
        self.run, self.table = run, run.table
        self.ranking = run.table("ranking").filter(metric="LAS")
        self.systems: list[str] = self.ranking["system"].to_list()
        self.treebanks: list[str] = (
            run.table("metrics")["treebank"].unique(maintain_order=True).to_list()
        )
        is_of_one_system = pl.col("treebank").is_in(self.treebanks)
        self.unscored = (
            run.table("skipped")
            .filter(is_of_one_system)
            .select("treebank", "reason", system="analysis")
        )
        """The files that are missing or broken."""
        self.left_out = run.table("skipped").filter(~is_of_one_system)
        self.complete = [name for name in self.systems if name not in self.unscored["system"]]
        """The systems that have a parse of every treebank."""

    @property
    def on_unscored(self) -> str:
        """What a table or a figure has to say, if it takes in such files."""
        parses = len(self.unscored)
        return f"Missing or broken, and scored as 0: {counted(parses, 'parse')}." if parses else ""

    def errors(
        self, system: str, metric: str = "LAS", treebank: str | None = None
    ) -> dict[str, Any]:
        """The state in which the page shows a system's errors. Its menus go by number."""
        place = 0 if treebank is None else 1 + self.treebanks.index(treebank)
        own = {"first": self.systems.index(system), "second": 0, "treebank": place}
        return own | {"shown": {"kind": "metric", "metric": METRICS.index(metric)}}

    def lead(self, right: str, wrong: str) -> dict[str, Any]:
        """The state in which it shows the words that one system has right and another wrong."""
        return self.errors(right) | {
            "second": 1 + self.systems.index(wrong),
            "shown": {"kind": "lead"},
        }
