"""Does the distance between a treebank's training and test arcs predict how well it is parsed?

That distance is the EMD between the two splits' displacements, which Anderson & Gómez-Rodríguez
(2022) call the edge displacement Vaserstein distance (EDV).
"""

import altair as alt
import polars as pl

import arcbias
from arcbias.drawing import Figure, Page, Section, Table
from arcbias.statistics import correlate
from arcbias.studies import Algorithm, ParsingJob, Rounds, Tables, Treebank


class Settings(ParsingJob):
    algorithm: Algorithm = "arc-eager"


def displacements(words: pl.DataFrame) -> pl.DataFrame:
    return words.drop_nulls("displacement").group_by("displacement").len("probability")


def edv(train: pl.DataFrame, test: pl.DataFrame) -> pl.DataFrame:
    """A task: it runs on a worker, and the cache keeps what it gives."""
    return pl.DataFrame({"edv": arcbias.emd(displacements(train), displacements(test))})


def per_treebank(treebank: Treebank, job: Settings) -> Rounds[Tables]:
    train, test = treebank.train_and_test()
    distance = treebank.task(edv, train=train, test=test)
    parse = treebank.predict(treebank.fit(job.algorithm, train), test)
    yield [distance, parse]
    las = arcbias.score(test.read(), parse.table()).las
    return {"points": distance.table().with_columns(las=las, train_words=train.words)}


def across_treebanks(tables: Tables, job: Settings) -> Tables:
    # With the key seeds, a treebank has a row for each. It must still count as one point.
    points = tables["points"].group_by("treebank", maintain_order=True)
    means = points.agg(pl.mean("edv", "las"), pl.first("train_words"))
    return {"points": means, "correlation": pl.DataFrame([correlate(means["edv"], means["las"])])}


def page(run: arcbias.Run) -> Page:
    points, (n, r, _, p, note) = run.table("points"), run.table("correlation").row(0)
    finding = note or f"Over {n} treebanks, r between EDV and LAS is {r:.2f} (p = {p:.2g})."
    chart = alt.Chart(points, width=420, height=280).mark_point()
    chart = chart.encode(
        x=alt.X("edv", title="EDV between training and test arcs, in words"),
        y=alt.Y("las", title="LAS", scale=alt.Scale(zero=False)),
        tooltip=["treebank", "train_words"],
    )
    caution = "A small treebank tends to have both a high EDV and a low LAS."
    blocks = [
        Figure("edv", "LAS against EDV", f"Each point is a treebank. {caution}", chart),
        Table("The points", "", points, {"edv": ".3f", "las": ".2f"}),
    ]
    return Page(finding, run.data, [Section("Result", blocks)])


STUDY = arcbias.Study(Settings, per_treebank, across_treebanks, page)
