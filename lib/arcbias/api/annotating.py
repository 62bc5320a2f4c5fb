"""Annotate a corpus."""

import logging
from collections.abc import Sequence
from os import PathLike
from pathlib import Path

from arcbias._core.cache.home import cache_home, using
from arcbias._core.text import DEFAULT_ENCODING, check_encoding
from arcbias._core.user_code import is_portable
from arcbias.drawing.converter import CannotDrawError
from arcbias.engine.given import as_path
from arcbias.pipeline.given import treatment_of
from arcbias.pipeline.loading import load
from arcbias.pipeline.model import Model
from arcbias.pipeline.reading import abbreviations_in
from arcbias.pipeline.tokeniser.wholes import abbreviation_pattern
from arcbias.reports.run import Run
from arcbias.reports.writing import conclude
from arcbias.runtime.clusters.settings import cluster_named
from arcbias.tools.annotate.job import Options
from arcbias.tools.annotate.running import annotate_corpus

PathOrText = str | PathLike[str]

log = logging.getLogger(__name__)


def annotate(
    model: Model | PathOrText,
    inputs: PathOrText | Sequence[PathOrText],
    out: PathOrText,
    *,
    text_column: str = "text",
    id_column: str | None = None,
    encoding: str = DEFAULT_ENCODING,
    by_line: bool = False,
    tokenised: bool = False,
    abbreviations: Sequence[str] | PathLike[str] = (),
    keep: bool = False,
    replace: bool = False,
    confidence: bool | None = None,
    single_root: bool | None = None,
    workers: int | None = None,
    cluster: PathOrText | None = None,
    cache: PathOrText | None = None,
    report: bool = True,
    verbose: bool = False,
) -> Run:
    """Parse a corpus of any size into the run folder `out`, as `arcbias annotate` does.

    `inputs` are files or folders of plain text, JSON Lines, JSON, CSV, Parquet or CoNLL-U. They
    may be compressed. A record's text is in `text_column`. Its id is in `id_column`, by default
    `id`. A document with no id is named by its file and its line.

    The run has the tables `arcs` and `documents`. A bad record does not stop the rest: it is listed
    in the table `broken`, and `run.failed` is then not empty. The same call again parses only what
    is new, or what a stopped call had not finished.

    The arcs have a `confidence` if the model gives one. The other options are as for `Model.pipe`
    and for `run`, and `abbreviations` may also be the `Path` of a file.
    """
    own = model if isinstance(model, Model) else load(model)
    paths = [inputs] if isinstance(inputs, str | PathLike) else inputs
    others = [Path(abbreviations).expanduser()] if isinstance(abbreviations, PathLike) else []
    listed = (
        abbreviations_in(others[0], encoding)
        if isinstance(abbreviations, PathLike)
        else abbreviations
    )
    abbreviation_pattern(listed)
    if confidence:
        own.check_confidence()
    options = Options(
        text_column,
        id_column,
        check_encoding(encoding),
        by_line,
        tokenised,
        tuple(listed),
        treatment_of(keep, replace),
        bool(own.calibration) if confidence is None else confidence,
        single_root,
    )
    if workers is None and cluster is None and not is_portable(own.parser):
        workers = 1
    where = cluster_named(None if cluster is None else str(cluster), workers)
    folder, home = Path(out).expanduser(), Path(cache).expanduser() if cache else cache_home()
    with using(home):
        files = [as_path(each).expanduser() for each in paths]
        annotate_corpus(own, files, folder, options, where, home, others)
        try:
            conclude(Run(folder), None, report, verbose)
        except CannotDrawError as error:
            log.error("%s", error)
    return Run(folder)
