"""The job that repeats a run."""

from typing import Any

import tomlkit

from arcbias._core.settings import values_within
from arcbias._core.user_code import names_python_file
from arcbias.engine.checksums import checksums_of
from arcbias.engine.stored_run import StoredRun
from arcbias.parsers.choices import is_untrained
from arcbias.releases.catalogue import names_release
from arcbias.studies.registry import SHIPPED

_CODE = ("system", "parser", "code")


def job_text(run: StoredRun) -> str:
    """With every default written out, so that a later version's defaults change nothing."""
    keys = _without_nulls(run.job)
    notes = [f"This job repeats a run of arcbias {run.manifest['versions']['arcbias']}:", ""]
    notes += ["  arcbias run job.toml" + ("" if run.is_artificial else " --treebanks DATA"), ""]
    if not run.is_artificial:
        notes.append(
            "DATA is that run's treebanks. If it downloaded a release, leave the option out."
        )
    if checksums := checksums_of(run.manifest):
        keys["checksums"] = checksums
    if own := sorted(_users_files(keys)):
        notes.append("A run keeps no paths. Put these beside this file, or give their paths below:")
        notes += [f"  {name!r}" for name in own]
    if keys["study"] not in SHIPPED and not names_python_file(keys["study"]):
        notes.append("The study is not a shipped one: give the path of its file as `study`.")
    heading = "".join(f"# {line}".rstrip() + "\n" for line in notes)
    return f"{heading}\n{tomlkit.dumps(keys)}"


def _without_nulls(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_nulls(each) for key, each in value.items() if each is not None}
    return list(map(_without_nulls, value)) if isinstance(value, list) else value


def _users_files(keys: dict[str, Any]) -> set[str]:
    algorithms = [each for each in keys.get("algorithms", ()) if isinstance(each, dict)]
    code = (keys["study"], *values_within([each.get(key) for each in algorithms for key in _CODE]))
    systems = keys["systems"] if isinstance(keys.get("systems"), dict) else {}
    return {
        *(str(each) for each in code if names_python_file(each)),
        *(each.get("parses") or each["model"] for each in algorithms if is_untrained(each)),
        *map(str, systems.values()),
        *([keys["test"]] if isinstance(keys.get("test"), str) else []),
        *([keys["old"]] if "old" in keys and not names_release(str(keys["old"])) else []),
    }
