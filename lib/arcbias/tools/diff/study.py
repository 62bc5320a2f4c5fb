"""The job `diff`, which `arcbias diff` runs."""

from typing import Any

from arcbias._core.costs import Cost
from arcbias.engine.job import ComparingJob
from arcbias.engine.rounds import Rounds
from arcbias.engine.study import Study
from arcbias.engine.treebank import Treebank
from arcbias.tools.diff.page.sections import page
from arcbias.tools.diff.tables import SCHEMAS, differences, totals

_WORDS_PER_SECOND, _BYTES_PER_WORD = 300_000, 1500


def per_treebank(treebank: Treebank, job: ComparingJob) -> Rounds[dict[str, Any]]:
    treebank.note(role="compared")
    old, new = dict(treebank.old.splits if treebank.old else {}), dict(treebank.splits)
    words = sum(split.words for side in (old, new) for split in side.values())
    cost = Cost(0.1 + words / _WORDS_PER_SECOND, words * _BYTES_PER_WORD)
    task = treebank.task(differences, cost=cost, old=old, new=new)
    yield task
    tables = {name: task.scan(name) for name in SCHEMAS if name != "totals"}
    old_name = treebank.old.name if treebank.old else None
    return {"totals": totals(task.table("counts"), treebank.name, old_name), **tables}


STUDY = Study(
    ComparingJob,
    per_treebank,
    page=page,
    tables=SCHEMAS,
    large_tables=["words"],
    has_one_round=True,
)
