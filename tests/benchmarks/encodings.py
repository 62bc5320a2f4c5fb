"""Each encoding beside `mst`, under the perceptron and under the network with an encoder."""

import polars as pl

import arcbias
from arcbias.encodings.registry import SHIPPED_ENCODINGS
from tests.benchmarks.harness import Figure
from tests.benchmarks.neural import ENCODED
from tests.support import real_data

THREE = ["Hungarian-Szeged", "Tamil-TTB", "Vietnamese-VTB"]
LEARNERS = {"perceptron": {}, "neural": {"learner": "neural", **ENCODED}}


def run(scratch):
    if not real_data():
        yield Figure("needs real treebanks: set ARCBIAS_TEST_DATA", "")
        return
    for learner, keys in LEARNERS.items():
        algorithms = [{"system": each, **keys} for each in (*SHIPPED_ENCODINGS, "mst")]
        places = {"treebanks": real_data() / "2.1", "only": THREE, "out": scratch / learner}
        grid = arcbias.run(
            "grid", algorithms=algorithms, seeds=1, workers=1, report=False, **places
        )
        means = (
            grid.table("summary")
            .group_by("algorithm", maintain_order=True)
            .agg(
                pl.mean("dev", "las", "train_seconds"), 1 / (1 / pl.col("words_per_second")).mean()
            )
        )
        for name, _, las, seconds, speed in means.rows():
            yield Figure(
                f"{name}, {learner}", f"LAS {las:.2f}, {seconds:.1f} s, {speed:,.0f} words/s"
            )
    best, mst = means[means["dev"][:-1].arg_max()], means[-1]
    gap = best["las"].item() - mst["las"].item()
    name = best["algorithm"].item()
    yield Figure(
        f"{name}, which is best on dev, minus mst", f"{gap:+.2f}", "at least -2", gap >= -2
    )
