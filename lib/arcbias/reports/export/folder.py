"""Write an export. It takes the place of an earlier one, and of nothing that a user has edited."""

import json
from contextlib import suppress
from itertools import chain
from pathlib import Path

from arcbias._core.errors import ArcbiasError
from arcbias._core.outputs import OR_FORCE, check_replaceable
from arcbias._core.storage import file_digest, remove_drafts, restrict, scratch_in
from arcbias.engine.stored_run import StoredRun
from arcbias.reports.export.contents import contents
from arcbias.reports.export.parses import FOLDER, parse_files
from arcbias.runtime.manifest import Listed, is_unchanged

LISTING = ".arcbias-export.json"


def export(run: StoredRun, out: Path, with_parses: bool, force: bool) -> Path:
    run.verify()
    if out.exists() and not out.is_dir():
        raise ArcbiasError(f"{out} is a file, and an export is a folder; choose another name")
    if run.folder.resolve().is_relative_to(out.resolve()):
        raise ArcbiasError(
            f"{out} holds the run itself, whose tables have the treebanks' text; export to a folder"
            " of its own"
        )
    remove_drafts(out)
    earlier = [each for each in _listed(out) if is_unchanged(out, each)]
    own = {each["path"] for each in earlier}
    if not with_parses:
        for file in (each for each in (out / FOLDER).rglob("*") if each.is_file()):
            if file.relative_to(out).as_posix() not in own:
                raise ArcbiasError(
                    f"{file} may hold a treebank's text; move it, or export elsewhere"
                )
    with scratch_in(out) as staging:
        new: list[Listed] = []
        for name, content in chain(parse_files(run) if with_parses else (), contents(run).items()):
            if (out / name).exists() or (out / name).is_symlink():
                check_replaceable(out / name, force or name in own, OR_FORCE)
            (file := staging / name).parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content)
            if name.startswith(f"{FOLDER}/"):
                restrict(file, run.files)
            new.append({"path": name, "sha256": file_digest(file)})
        (out / LISTING).write_text(json.dumps(earlier + new))
        for name in own:
            _remove(out, name)
        for name in (each["path"] for each in new):
            (out / name).parent.mkdir(parents=True, exist_ok=True)
            (staging / name).replace(out / name)
        (out / LISTING).write_text(json.dumps(new))
    return out


def _listed(out: Path) -> list[Listed]:
    with suppress(OSError, ValueError, TypeError, KeyError):
        entries = json.loads((out / LISTING).read_bytes())
        return [{key: str(each[key]) for key in ("path", "sha256")} for each in entries]
    return []


def _remove(out: Path, name: str) -> None:
    (out / name).unlink()
    with suppress(OSError):
        for folder in Path(name).parents[:-1]:
            (out / folder).rmdir()
