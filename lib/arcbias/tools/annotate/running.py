"""Take a corpus from its files to a run folder."""

import hashlib
import logging
import math
import time
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import asdict
from datetime import timedelta
from functools import partial
from pathlib import Path
from typing import Any, cast

import polars as pl

from arcbias._core.cache.home import created
from arcbias._core.errors import ArcbiasError, counted
from arcbias._core.outputs import REPORT
from arcbias._core.progress import show_progress
from arcbias._core.storage import explaining_full_disk, public_name, scan_file, write_parquet
from arcbias._core.text import is_stream
from arcbias.corpora.files import corpus_files, corpus_name
from arcbias.corpora.reading import CorpusReader
from arcbias.corpora.records import Columns
from arcbias.engine.corpus_tables import SHARED_TABLES
from arcbias.engine.execution import now
from arcbias.pipeline.model import Model
from arcbias.runtime.calls import Call, Death, Workers
from arcbias.runtime.clusters.checks import Needs
from arcbias.runtime.clusters.settings import Cluster, Local, Slurm
from arcbias.runtime.folder import RunFolder
from arcbias.runtime.manifest import (
    PAGE,
    is_run,
    own_manifest,
    place_digest,
    table_file,
    table_metadata,
)
from arcbias.runtime.versions import refuse_edited_code, versions
from arcbias.runtime.workers import started
from arcbias.tools.annotate.assembly import staged
from arcbias.tools.annotate.job import NAME, Options, Work
from arcbias.tools.annotate.parts import Output, Part, make_part
from arcbias.tools.annotate.plan import Plan, planned
from arcbias.tools.annotate.store import INDEX, Store
from arcbias.treebank.arcs import DOCUMENT

_MOST_INPUTS_NAMED = 10

log = logging.getLogger(__name__)


def annotate_corpus(
    model: Model,
    inputs: Sequence[Path],
    out: Path,
    options: Options,
    cluster: Cluster,
    cache: Path,
    others: Sequence[Path] = (),
) -> None:
    """`others` are the files that the options were read from."""
    refuse_edited_code()
    folder, began, sources = _folder_for(inputs, out), now(), [*model.sources, *others]
    files = corpus_files(inputs, [out, *sources], is_run)
    with explaining_full_disk(out), folder.writing(), ExitStack() as stack:
        (scratch := folder.staging / "scratch").mkdir()
        work, store = _work(model, options, scratch, stack), Store(folder.path)
        columns = Columns(options.text_column, options.id_column)
        by_line = options.splitting(model).keeps_lines
        plan = planned(
            CorpusReader(options.encoding, columns, by_line).read(files), work, store, scratch
        )

        provenance, earlier = _provenance(model, inputs, work), own_manifest(out)
        known = pl.DataFrame(list(store.parts.items()), {"key": str, "digest": str}, orient="row")
        write_parquet(known, scratch / "earlier")
        output = Output(
            corpus_name(inputs), store.folder, scratch / "earlier", table_metadata(provenance)
        )
        needs = Needs(checks=(model.parser.check,), libraries=model.parser.libraries)
        shared = [created(cache).absolute(), folder.staging]
        with started(_fitted(cluster, plan, model), shared, needs) as workers:
            parts = _parts(plan, work, output, workers)

        digests, details = staged(parts, plan, store, output.treebank, folder.staging, provenance)
        places = sorted(place_digest(str(each)) for each in inputs)
        manifest = {"started": began, "finished": now(), **provenance, **details, "places": places}
        folder.restrict([*(_origin(each.path, scratch) for each in files), *sources])
        if cause := _why_to_spare(folder, earlier, manifest, plan):
            log.info("Moved the earlier results, %s, to %s", cause, folder.move_aside())
        folder.commit(digests, manifest)
        store.clear()


def _folder_for(inputs: Sequence[Path], out: Path) -> RunFolder:
    """Refuse now what would be refused after the work."""
    folder, place = RunFolder(out), out.resolve()
    inside = [each for each in inputs if each.resolve().is_relative_to(place)]
    if place in map(Path.resolve, inside):
        raise ArcbiasError(f"{out} is an input of this command, and cannot be its output too")
    folder.check_use(NAME, inside)
    earlier = (each["path"] for each in own_manifest(out).get("files", []))
    folder.check([*map(table_file, (*SHARED_TABLES, "documents")), INDEX, REPORT, PAGE, *earlier])
    return folder


def _origin(file: Path, scratch: Path) -> Path:
    """The file whose permissions bind the results. Nothing says who may read a pipe's text."""
    if file.is_file() or not is_stream(file):
        return file
    (private := scratch / "private").touch(0o600)
    return private


def _work(model: Model, options: Options, scratch: Path, stack: ExitStack) -> Work:
    (file := scratch / "model").write_bytes(content := model.to_bytes())
    work = Work(file, hashlib.sha256(content).hexdigest(), model.parser, options)
    work.use(model)
    stack.callback(work.release)
    return work


def _fitted(cluster: Cluster, plan: Plan, model: Model) -> Cluster:
    """With no more workers than there is work for, and no GPU that would be idle."""
    tasks = min(len(plan.shards), math.ceil(sum(each.cost for each in plan.shards)))
    if isinstance(cluster, Local):
        return cluster.model_copy(update={"workers": max(1, min(cluster.slots, tasks))})
    if not isinstance(cluster, Slurm):
        return cluster
    jobs = max(1, min(cluster.workers, math.ceil(tasks / cluster.cores)))
    return cluster.model_copy(
        update={"workers": jobs, "gpus": cluster.gpus * model.parser.uses_a_card}
    )


def _parts(plan: Plan, work: Work, output: Output, workers: Workers) -> list[Part]:
    """They are begun in their order, since each needs the count of those before it."""
    calls = {
        str(number): Call(partial(make_part, work, output, number, each), priority=-number)
        for number, each in enumerate(plan.shards)
    }
    results: dict[str, Part | Death] = {}
    total, done, words, start = sum(each.cost for each in plan.shards), 0.0, 0, time.monotonic()
    with show_progress("Parsing") as show:

        def report(name: str, result: Part | Death) -> None:
            nonlocal done, words
            results[name], seconds = result, time.monotonic() - start
            done += plan.shards[int(name)].cost
            words += result.parsed_words if isinstance(result, Part) else 0
            share = done / total if len(results) < len(calls) else 1
            left = timedelta(seconds=round(seconds * (1 - share) / share))
            show(
                share,
                f"{counted(words, 'word')}, {words / seconds:,.0f} words a second, {left} left",
            )

        if calls:
            workers.run(calls, report)
    for death in (each for each in results.values() if isinstance(each, Death)):
        raise ArcbiasError(f"a shard failed: {death.cause}. The same command goes on from here")
    return cast(list[Part], [results[name] for name in calls])


def _provenance(model: Model, inputs: Sequence[Path], work: Work) -> dict[str, Any]:
    names = [public_name(each) for each in inputs[:_MOST_INPUTS_NAMED]]
    names += [f"{len(inputs) - len(names):,} more"] * (len(inputs) > len(names))
    keys = {key: each for key, each in work.options._asdict().items() if each is not None}
    return {
        "job": {
            "study": NAME,
            "inputs": names,
            **keys,
            "abbreviations": len(keys["abbreviations"]),
        },
        "data": "real",
        "releases": [],
        "model": {"sha256": work.digest, "description": model.description, **asdict(model.card)},
        "versions": versions(),
    }


def _why_to_spare(
    folder: RunFolder, earlier: Mapping[str, Any], new: Mapping[str, Any], plan: Plan
) -> str | None:
    """Parses take hours, so they are replaced only as their documents are edited or removed."""
    if not earlier.get("complete"):
        return None
    if earlier["model"]["sha256"] != new["model"]["sha256"]:
        return "for another model"
    if earlier["job"] | {"inputs": None} != new["job"] | {"inputs": None}:
        return "for other options"
    if not {*earlier["places"]} <= {*new["places"]}:
        return "for other inputs"
    tables = [each / table_file("documents") for each in (folder.path, folder.staging)]
    if plan.faults and tables[0].exists():
        faulty = pl.col("file").is_in(list({each.file for each in plan.faults}))
        before, after = (scan_file(each).filter(faulty).select(DOCUMENT) for each in tables)
        if not before.join(after, DOCUMENT, "anti").head(1).collect().is_empty():
            return "which have documents that could not be read now"
    return None
