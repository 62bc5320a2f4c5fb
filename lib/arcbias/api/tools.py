"""The tools that have a command and a function of their own. Each is a run."""

from collections.abc import Mapping
from typing import Any

from arcbias.api.runs import PathOrText, Request, run
from arcbias.reports.run import Run
from arcbias.treebank.checked import TreebankLike


def evaluate(
    gold: TreebankLike, *systems: PathOrText | Mapping[str, TreebankLike], **keys: Any
) -> Run:
    """Score many parsers on many treebanks, as `arcbias evaluate` does, and open the result.

    `gold` is a file, a folder of files, or one treebank's arc table. Each system is a file or a
    folder, and is named after it. To choose the names or to give arc tables, pass one dictionary,
    such as `{"mine": parsed, "udpipe": "udpipe.conllu"}`. `keys` are `preset`, `only`, `encoding`
    and `skip_broken`, and the arguments of `run`, such as `out` and `workers`.
    """
    is_one_collection = len(systems) == 1 and isinstance(systems[0], list | tuple | Mapping)
    named = systems[0] if is_one_collection else systems
    return run("evaluate", treebanks=gold, systems=named, **keys)


def diff(old: TreebankLike, new: TreebankLike, **keys: Any) -> Run:
    """Find what has changed between two editions, as `arcbias diff` does, and open the result.

    Each is a file, a treebank's folder, a release or an arc table. Read `table("changes")` for the
    sentences that differ, and `table("relations")` for the old against the new relations. `keys`
    are `only`, `encoding` and `skip_broken`, and the arguments of `run`.
    """
    return run("diff", treebanks=new, old=old, **keys)


def audit(treebank: TreebankLike, **keys: Any) -> Run:
    """Rank a treebank's likely errors, as `arcbias audit` does, and open the result.

    `treebank` is as for `diff`, and the list is `table("suspects")`. `keys` are `algorithms`,
    `folds`, `seed` and those of `diff`.
    """
    return run("audit", treebanks=treebank, **keys)


def optimize(
    train: TreebankLike,
    *,
    out: PathOrText | None = None,
    report: bool = True,
    verbose: bool = False,
    debug: bool = True,
    **keys: Any,
) -> Run:
    """Search for the settings that parse a treebank best, as `arcbias optimize` does.

    `train` is a file, a treebank's folder or an arc table. `keys` are that command's options, such
    as `test`, `budget` and `objective`, and the other arguments of `run`. The run's folder gets the
    best settings and their model.
    """
    from arcbias.tools.optimize.resuming import with_edits

    places = (keys.pop(name, None) for name in ("workers", "cluster", "cache"))
    asked = Request.of("optimize", {"treebanks": train}, keys, *list(places))
    folder = asked.folder(out)
    return asked._replace(job=with_edits(asked.job, folder)).carry_out(
        folder, report, verbose, debug
    )
