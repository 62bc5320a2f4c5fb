"""Take a corpus from its files to a run folder."""

import hashlib
import logging
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import asdict
from datetime import timedelta
from functools import partial
from pathlib import Path
from typing import Any

import polars as pl
from distributed import KilledWorker

from arcbias._core.cache.home import created
from arcbias._core.errors import ArcbiasError, counted
from arcbias._core.outputs import REPORT
from arcbias._core.progress import show_progress
from arcbias._core.storage import public_name
from arcbias._core.text import is_stream
from arcbias.corpora.files import corpus_files, corpus_name
from arcbias.corpora.reading import CorpusReader
from arcbias.corpora.records import Columns
from arcbias.engine.corpus_tables import SHARED_TABLES
from arcbias.engine.execution import explaining_full_disk, now
from arcbias.pipeline.model import Model
from arcbias.runtime.clusters.checks import Needs
from arcbias.runtime.clusters.settings import Cluster, Local, Slurm
from arcbias.runtime.folder import RunFolder
from arcbias.runtime.inputs import scan_file
from arcbias.runtime.manifest import PAGE, is_run, own_manifest, place_digest, table_file
from arcbias.runtime.runner import cause_of_death
from arcbias.runtime.versions import refuse_edited_code, versions
from arcbias.runtime.workers import Call, Workers, started
from arcbias.tools.annotate.assembly import Assembly
from arcbias.tools.annotate.job import NAME, Options, Work
from arcbias.tools.annotate.plan import Plan, planned
from arcbias.tools.annotate.shards import parse_shard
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

        needs = Needs(checks=(model.parser.check,), libraries=model.parser.libraries)
        shared = [created(cache).absolute(), folder.staging]
        workers = stack.enter_context(
            started(_fitted(cluster, len(plan.shards), model), shared, needs)
        )
        _parse(plan, work, store, workers)

        provenance, earlier = _provenance(model, inputs, work), own_manifest(out)
        assembly = Assembly(plan, store, corpus_name(inputs), folder.staging, provenance)
        digests, details = _assembled(assembly, earlier.get("parts", {}), workers)
        places = sorted(place_digest(str(each)) for each in inputs)
        manifest = {"started": began, "finished": now(), **provenance, **details, "places": places}
        # Nothing says who may read what comes through a pipe.
        (private := scratch / "private").touch(0o600)
        origins = (
            private if is_stream(each.path) and not each.path.is_file() else each.path
            for each in files
        )
        folder.restrict([*origins, *sources])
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


def _assembled(
    assembly: Assembly, earlier: Mapping[str, str], workers: Workers
) -> tuple[dict[str, str], dict[str, Any]]:
    """Write the tables. Gives each file's SHA-256, and what the manifest says of them."""
    kept, calls = assembly.parts(earlier)
    written = kept | _made(workers, "Storing", calls, dict.fromkeys(calls, 1), lambda *_: "")
    parts = {name: written[name] for name in assembly.keys}
    computed = len(assembly.plan.shards) + len(calls)
    return parts | assembly.tables(parts), {
        "tasks": {"computed": computed, "cached": len(kept), "failed": 0},
        "inputs": {assembly.treebank: {"passages": assembly.digest}},
        "left_out": [],
        "cut_sentences": assembly.cuts,
        "parts": {key: parts[name] for name, key in assembly.keys.items()},
    }


def _work(model: Model, options: Options, scratch: Path, stack: ExitStack) -> Work:
    (file := scratch / "model").write_bytes(content := model.to_bytes())
    work = Work(file, hashlib.sha256(content).hexdigest(), model.parser, options)
    work.use(model)
    stack.callback(work.release)
    return work


def _fitted(cluster: Cluster, shards: int, model: Model) -> Cluster:
    """With no more workers than shards, and no GPU that would be idle."""
    if isinstance(cluster, Local):
        return cluster.model_copy(update={"workers": max(1, min(cluster.slots, shards))})
    if not isinstance(cluster, Slurm):
        return cluster
    jobs = min(cluster.workers, -(-shards // cluster.cores))
    gpus = cluster.gpus * model.parser.uses_a_card
    return cluster.model_copy(update={"workers": jobs, "gpus": gpus}) if jobs else Local(workers=1)


def _parse(plan: Plan, work: Work, store: Store, workers: Workers) -> None:
    calls = {
        name: partial(parse_shard, work, each.file, store.folder)
        for name, each in plan.shards.items()
    }
    start, words = time.monotonic(), 0

    def pace(count: int, share: float) -> str:
        nonlocal words
        words, seconds = words + count, time.monotonic() - start
        left = timedelta(seconds=round(seconds * (1 - share) / share))
        return f"{counted(words, 'word')}, {words / seconds:,.0f} words a second, {left} left"

    _made(workers, "Parsing", calls, {name: each.size for name, each in plan.shards.items()}, pace)


def _made(
    workers: Workers,
    title: str,
    calls: Mapping[str, Callable[[], Any]],
    sizes: Mapping[str, int],
    words_on: Callable[[Any, float], str],
) -> dict[str, Any]:
    """`words_on` gets each result and the share that is done, and says how far the work is."""
    results, deaths, total, done = {}, list[KilledWorker](), sum(sizes.values()), 0
    with show_progress(title) as show:

        def report(name: str, result: Any) -> None:
            nonlocal done
            done += sizes[name]
            if isinstance(result, KilledWorker):
                deaths.append(result)
            else:
                results[name] = result
                show(done / total, words_on(result, done / total))

        if calls:
            workers.run({name: Call(each, (), sizes[name]) for name, each in calls.items()}, report)
    if deaths:
        raise ArcbiasError(
            f"a shard failed: {cause_of_death(deaths[0])}. The same command goes on from here"
        )
    return results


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
