"""Where two runs were not made in the same way."""

import json
from collections.abc import Iterator
from typing import Any

import polars as pl

from arcbias.engine.stored_run import StoredRun

_CHOOSE_THE_DATA = ("treebanks", "artificial", "only", "encoding", "skip_broken", "keep_models")


def compare_settings(first: StoredRun, second: StoredRun) -> pl.DataFrame:
    """Each `key` that both runs have and differ in, but for those that say what was read."""
    before, after = dict(_settings(first)), dict(_settings(second))
    rows = [
        (key, before[key], after[key])
        for key in before
        if key in after and before[key] != after[key]
    ]
    return pl.DataFrame(rows, dict.fromkeys(("key", "first", "second"), pl.String), orient="row")


def _settings(run: StoredRun) -> Iterator[tuple[str, str]]:
    yield "data", run.manifest["data"]
    versions = run.manifest["versions"]
    yield "arcbias", f"{versions['arcbias']} ({versions['source']})"
    yield from _inner("code of parser", run.manifest.get("parsers", {}))
    yield from _inner("code of system", run.manifest.get("systems", {}))
    # A job that lacks these two keys has these values.
    job: dict[str, Any] = {"max_train_trees": None, "seeds": 1, **run.job}
    for key, value in job.items():
        if key == "parser":
            yield key, f"{run.manifest['parser']} {run.manifest['parser_version'] or ''}".strip()
        elif key == "algorithms":
            yield key, ", ".join(algorithm["name"] for algorithm in value)
            for algorithm in value:
                yield from _inner(f"{key}.{algorithm['name']}", algorithm)
        elif key not in _CHOOSE_THE_DATA:
            yield from _inner(key, value)


def _inner(key: str, value: Any) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        for name, item in value.items():
            yield from _inner(f"{key}.{name}", item)
    else:
        yield key, value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
