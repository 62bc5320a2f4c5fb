"""New results take the place only of those for the same inputs. Any others are moved aside.

An input is the same if it has the same content, or if it was edited where it lies.
"""

import logging
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from arcbias._core.errors import ArcbiasError, counted
from arcbias.engine.job import OLD_EDITION, TEST_FILE, parses_of
from arcbias.engine.stored_run import StoredRun
from arcbias.runtime.folder import RunFolder
from arcbias.runtime.manifest import own_manifest

Manifest = Mapping[str, Any]

log = logging.getLogger(__name__)


def spare_earlier_results(folder: RunFolder, new: Manifest) -> None:
    earlier = own_manifest(folder.path)
    if "inputs" in earlier and "left_out" not in earlier:
        with suppress(ArcbiasError):
            earlier["left_out"] = StoredRun(folder.path).failed
    if _treebanks(earlier) and not _treebanks(new):
        raise ArcbiasError(
            f"every treebank failed or was left out, so {folder.path} stays as it was"
        )
    if others := [*_other_treebanks(earlier, new), *_other_inputs(earlier, new)]:
        log.info("Moved the earlier results, for %s, to %s", others[0], folder.move_aside())


def _treebanks(run: Manifest) -> dict[str, list[str]]:
    inputs = run.get("inputs", {}).items()
    return {
        name: sorted(own.values()) for name, own in inputs if name not in run.get("left_out", ())
    }


def _other_treebanks(earlier: Manifest, new: Manifest) -> Iterator[str]:
    after, is_same_place = _treebanks(new), earlier.get("place") == new["place"]
    if others := [
        name
        for name, files in _treebanks(earlier).items()
        if files not in after.values() and not (is_same_place and name in after)
    ]:
        yield others[0] if len(others) == 1 else counted(len(others), "treebank")


def _other_inputs(earlier: Manifest, new: Manifest) -> Iterator[str]:
    after, places = _contents(new), earlier.get("places", {})
    for name, digests in _contents(earlier).items():
        is_same_place = name in places and places[name] == new["places"].get(name)
        if not is_same_place and not digests <= after.get(name, set()):
            yield name


def _contents(run: Manifest) -> dict[str, set[str]]:
    """The hashes of the files behind each of `Job.places`."""
    of_treebanks = {OLD_EDITION: run.get("old", {}).get("inputs", {})}
    if "test" in run.get("job", {}):
        of_treebanks[TEST_FILE] = run.get("inputs", {})
    contents = {
        name: {digest for files in inputs.values() for digest in files.values()}
        for name, inputs in of_treebanks.items()
    }
    for parses in run.get("parses", {}).values():
        for system, digest in parses.items():
            contents.setdefault(parses_of(system), set()).add(digest)
    return contents
