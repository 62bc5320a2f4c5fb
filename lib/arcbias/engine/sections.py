"""What many pages say alike: which treebanks and parsers took part, and how the run was made."""

import json
from collections import Counter
from collections.abc import Collection, Mapping

import polars as pl

from arcbias._core.errors import counted, listed
from arcbias.drawing.page import Block, Section, Table
from arcbias.engine.stored_run import StoredRun
from arcbias.treebank.bins import UNBINNED

SKIPPED, NONE_LEFT_OUT, BROKEN = "Skipped", "No treebank was left out.", "Broken sentences skipped"
_MOST_BROKEN_SHOWN = 200


def data_in_words(run: StoredRun, names: Collection[str], advises: bool = True) -> str:
    """Some of a run's treebanks: how many, how closely related, and what they were trained on."""
    rows = _treebanks(run, names)
    if run.is_artificial or rows.is_empty():
        return f"{counted(len(rows), 'artificial treebank' if run.is_artificial else 'treebank')}."
    releases = sorted({*rows["release"].drop_nulls()})
    text = counted(len(rows), "treebank") + (f" (from {', '.join(releases)})" if releases else "")
    listed, unlisted = rows["family"].drop_nulls(), rows.filter(pl.col("family").is_null())
    if len(listed):
        family, most = Counter(listed).most_common(1)[0]
        families = listed.n_unique()
        text += f" in {families} language {'family' if families == 1 else 'families'}"
        text += f"; {most} of them are {family}" if most > 1 else ""
    sentences = [f"{text}."]
    if len(unlisted):
        languages = ", ".join(unlisted["language"].unique(maintain_order=True))
        sentences.append(
            f"No family is listed for {languages}, so each counts as unrelated to the rest."
        )
        sentences += ["The job key families can give one."] if advises else []
    if on_dev := len(rows.filter(pl.col("trained on") == "dev")):
        sentences.append(f"For {on_dev}, the parsers learnt from the dev split.")
    if (most_trees := run.job.get("max_train_trees")) and rows["trained on"].count():
        limit = counted(most_trees, "tree")
        sentences.append(f"No parser that arcbias trained learnt from more than {limit}.")
    return " ".join(sentences)


def treebanks_section(run: StoredRun, names: Collection[str], title: str) -> Section:
    """A table of some of a run's treebanks, with their families and sizes."""
    rows = _treebanks(run, names).select(
        "treebank", "release", "family", "genus", "trained on", "its trees", "test trees"
    )
    caption = "A genus is a branch of a family, such as Germanic."
    if most_trees := run.job.get("max_train_trees"):
        caption += f" Of a training split, a random {most_trees:,} trees at most were used."
    shown = rows.select(each.name for each in rows if each.count())
    return Section("Treebanks", [Table(title, caption, shown)] if len(rows) else [])


def repairs_in_words(run: StoredRun) -> list[str]:
    """How much of each encoding's inherent distribution the repair made, if the run has any."""
    if "repaired" not in (arcs := run.scan("distributions")).collect_schema():
        return []
    arcs = arcs.filter(bin=UNBINNED) if "bin" in arcs.collect_schema() else arcs
    by_source = arcs.drop_nulls("repaired").group_by("source", maintain_order=True)
    shares = by_source.agg(pl.sum("repaired") / pl.n_unique("treebank")).collect()
    if not shares["repaired"].sum():
        return []
    each = listed([f"{share:.0%} for {name}" for name, share in shares.rows()])
    return [
        "An encoding's bias is what it decodes from labels that are drawn at random. Such labels"
        " seldom spell a tree, so they are repaired as in a parse, and the arcs that the repair"
        f" makes count too. Their share is {each}."
    ]


def trained_on(run: StoredRun) -> pl.Expr:
    """The split that a row's `treebank` was trained on."""
    return pl.col("treebank").replace_strict(run.trained_on, default=None, return_dtype=pl.String)


def _treebanks(run: StoredRun, names: Collection[str]) -> pl.DataFrame:
    sizes = run.table("splits").select("treebank", "split", "sentences")
    training = sizes.rename({"split": "trained on", "sentences": "its trees"})
    test = sizes.filter(split="test").select("treebank", pl.col("sentences").alias("test trees"))
    return (
        run.table("treebanks")
        .filter(pl.col("treebank").is_in(list(names)))
        .with_columns(trained_on(run).alias("trained on"))
        .join(training, ["treebank", "trained on"], "left", maintain_order="left")
        .join(test, "treebank", "left", maintain_order="left")
    )


def skipped_section(
    run: StoredRun, analyses: Mapping[str, str] | None = None, rows: pl.DataFrame | None = None
) -> Section:
    """What was left out and why. A page that lacks this section gets it by default.

    `analyses` has the words for each analysis that can leave a treebank out.
    `rows` are those of the table `skipped` to show, if the page has said the others elsewhere.
    """
    skipped = (
        (run.table("skipped") if rows is None else rows)
        .group_by("treebank", "status", "reason", maintain_order=True)
        .agg(pl.col("analysis").replace(analyses or {}).str.join(", ").alias("left out of"))
        .sort(pl.col("status") != "failed", maintain_order=True)
        .select("treebank", "status", "left out of", "reason")
    )
    blocks: list[Block] = [
        Table("Treebanks left out", "", skipped, is_for_papers=False)
        if len(skipped)
        else NONE_LEFT_OUT,
        *run.on_delexicalised(),
        *run.on_unbuilt_trees(),
    ]
    if len(broken := run.table("broken")):
        shown = broken.head(_MOST_BROKEN_SHOWN)
        caption = (
            f"Here are {len(shown):,} of the {len(broken):,}. To list them all:"
            ' arcbias sql RUN "SELECT * FROM broken"'
        ) * (len(shown) < len(broken))
        blocks.append(Table(BROKEN, caption, shown, {"line": "d"}, is_for_papers=False))
    return Section(SKIPPED, blocks)


def method_section(
    run: StoredRun, caption: str = "manifest.json also has the SHA-256 of every input."
) -> Section:
    manifest = run.manifest
    versions = ", ".join(f"{name} {number}" for name, number in manifest["versions"].items())
    settings = [
        (key, json.dumps(item, ensure_ascii=False))
        for key, value in run.job.items()
        for item in (value if key == "algorithms" else [value])
    ]
    rows = pl.DataFrame([*settings, ("versions", versions)], ["key", "value"], orient="row")
    return Section("Settings", [Table("The job, as resolved", caption, rows, is_for_papers=False)])
