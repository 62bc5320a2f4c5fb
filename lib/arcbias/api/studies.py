"""The studies that have a command and a function of their own."""

from collections.abc import Mapping
from typing import Any

from arcbias.api.runs import PathOrText, run
from arcbias.engine.run import Run
from arcbias.tools.evaluate.job import EVALUATE
from arcbias.treebank.checked import TreebankLike


def evaluate(
    gold: TreebankLike,
    *systems: PathOrText | Mapping[str, TreebankLike],
    out: PathOrText | None = None,
    workers: int | None = None,
    cluster: PathOrText | None = None,
    cache: PathOrText | None = None,
    **keys: Any,
) -> Run:
    """Score many parsers on many treebanks, as `arcbias evaluate` does, and open the result.

    `gold` is a file, a folder of files, or one treebank's arc table. Each system is a file or a
    folder, and is named after it. To choose the names or to give arc tables, pass one dictionary,
    such as `{"mine": parsed, "udpipe": "udpipe.conllu"}`. `keys` are `preset`, `only`, `encoding`
    and `skip_broken`, and the rest is as for `run`.
    """
    is_one_collection = len(systems) == 1 and isinstance(systems[0], list | tuple | Mapping)
    named = systems[0] if is_one_collection else systems
    places: dict[str, Any] = {"out": out, "workers": workers, "cluster": cluster, "cache": cache}
    return run(EVALUATE, treebanks=gold, systems=named, **places, **keys)


def diff(
    old: TreebankLike,
    new: TreebankLike,
    *,
    out: PathOrText | None = None,
    workers: int | None = None,
    cluster: PathOrText | None = None,
    cache: PathOrText | None = None,
    **keys: Any,
) -> Run:
    """Find what has changed between two editions, as `arcbias diff` does, and open the result.

    Each is a file, a treebank's folder, a release or an arc table. Read `table("changes")` for the
    sentences that differ, and `table("relations")` for the old against the new relations. `keys`
    are `only`, `encoding` and `skip_broken`, and the rest is as for `run`.
    """
    places: dict[str, Any] = {"out": out, "workers": workers, "cluster": cluster, "cache": cache}
    return run("diff", treebanks=new, old=old, **places, **keys)


def audit(
    treebank: TreebankLike,
    *,
    out: PathOrText | None = None,
    workers: int | None = None,
    cluster: PathOrText | None = None,
    cache: PathOrText | None = None,
    **keys: Any,
) -> Run:
    """Rank a treebank's likely errors, as `arcbias audit` does, and open the result.

    `treebank` is as for `diff`, and the list is `table("suspects")`. `keys` are `algorithms`,
    `folds`, `seed` and those of `diff`, and the rest is as for `run`.
    """
    places: dict[str, Any] = {"out": out, "workers": workers, "cluster": cluster, "cache": cache}
    return run("audit", treebanks=treebank, **places, **keys)
