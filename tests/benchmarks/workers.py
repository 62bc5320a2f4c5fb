"""The paper's study with the built-in parser: on one worker, on two, and a second time."""

from datetime import datetime

import arcbias
from tests.benchmarks.commands import watched
from tests.benchmarks.harness import Figure, at_least
from tests.support import NO_SIZE_RULE, manifest, real_data, write_languages, write_release

KEYS = {"train_splits": ["train", "dev"], "min_train_trees": 500}


def seconds_of_tasks(place):
    """From the start of the run, and so of its cluster, to the end of its last task."""
    last = max(file.stat().st_mtime for file in place.glob("cache/tasks/*/*/.seal"))
    return last - datetime.fromisoformat(manifest(place / "out")["started"]).timestamp()


def run_in(place, release, workers, *settings):
    places = ["--treebanks", release, "--cache", place / "cache", "--out", place / "out"]
    return watched("run", "paper", *places, "--workers", workers, *settings)


def run(scratch):
    if real_data():
        release = real_data() / "2.1"
    else:
        release = scratch / "made-up"
        write_languages(release, {f"Made_Up-{size}": 200 * size for size in range(5, 45)})
    yield Figure(f"on {release.name}, by the clock", "")
    run_in(scratch / "warm-up", write_release(scratch / "small"), 1, *NO_SIZE_RULE)
    settings = [f"--set={key}={value}" for key, value in KEYS.items()]
    first, tasks = {}, {}
    for workers in (1, 2):
        place = scratch / str(workers)
        places = {"treebanks": release, "out": place, "cache": place}
        estimate = arcbias.preview("paper", KEYS, workers=workers, **places).estimate
        first[workers] = run_in(place, release, workers, *settings)
        tasks[workers] = seconds_of_tasks(place)
        yield Figure(
            f"--workers {workers}: tasks, their estimate, the whole run",
            f"{tasks[workers]:.0f} s, {estimate.seconds:.0f} s, {first[workers].seconds:.0f} s",
        )
    yield Figure(
        "largest worker, its estimate",
        f"{first[2].worker_mib:,.0f} MiB, {estimate.memory / 2**20:,.0f} MiB",
    )
    yield at_least("two workers against one", tasks[1] / tasks[2], 1.6)
    again = run_in(scratch / "2", release, 2, *settings)
    yield Figure("a rerun with nothing to do", f"{again.seconds:.1f} s")
    yield at_least("the first run on two workers against it", first[2].seconds / again.seconds, 10)
