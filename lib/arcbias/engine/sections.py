"""What many pages say alike: which treebanks and parsers took part, and how the run was made."""

import json
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any

import polars as pl

from arcbias._core.errors import counted
from arcbias._core.terminal import paragraph, text_table
from arcbias.drawing.page import Block, Missing, Section, Table
from arcbias.engine.run import Run
from arcbias.systems.registry import SHIPPED

_MOST_BROKEN_SHOWN = 200


def data_in_words(run: Run, names: Collection[str], advises: bool = True) -> str:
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


def parsers_in_words(algorithms: Iterable[Mapping[str, Any]]) -> str:
    """The kinds of parser among some algorithms of a stored job."""
    return "; ".join(dict.fromkeys(map(_kind_of_parser, algorithms)))


def oracle_of(keys: Mapping[str, Any]) -> str | None:
    """None if a stored run leaves the neural learner's default open for a user's own system."""
    if keys.get("oracle") or keys.get("learner") != "neural":
        return str(keys.get("oracle") or "static")
    if system := SHIPPED.get(keys.get("system", "")):
        return "dynamic" if system.cost else "static"
    return None


def _kind_of_parser(keys: Mapping[str, Any]) -> str:
    if "parses" in keys:
        return "parses that another program made"
    learner, beam = keys.get("learner", "svm"), keys.get("beam", 1)
    tags = f"{keys.get('tagging', 'gold')} tags"
    model = "neural parsers" if learner == "neural" else "linear parsers"
    if keys["group"] == "control":
        return f"graph-based {model} with {tags}"
    name = {"svm": " (support vector machines)", "perceptron": " (perceptrons)"}.get(learner, "")
    kind = oracle_of(keys)
    oracle = f"{kind} oracles" if kind else "dynamic oracles where a system has one,"
    if beam > 1:
        return f"{model}{name} with a beam of {beam} and {tags}"
    return f"greedy {model}{name} with {oracle} and {tags}"


def as_text(blocks: Iterable[Block], most_rows: int | None = None) -> Iterator[str]:
    """Those of a page's blocks that a terminal can show."""
    for block in blocks:
        if isinstance(block, Table):
            is_cut = most_rows is not None and len(block.rows) > most_rows
            more = "\n  ... and more on the page" if is_cut else ""
            yield f"{block.title}\n{text_table(block.rows[:most_rows], block.formats)}{more}"
        elif isinstance(block, Missing):
            yield f"{block.title}: {block.reason}"
        elif isinstance(block, str):
            yield paragraph(block)


def treebanks_section(run: Run, names: Collection[str], title: str) -> Section:
    rows = _treebanks(run, names).select(
        "treebank", "release", "family", "genus", "trained on", "its trees", "test trees"
    )
    caption = "A genus is a branch of a family, such as Germanic."
    if most_trees := run.job.get("max_train_trees"):
        caption += f" Of a training split, a random {most_trees:,} trees at most were used."
    shown = rows.select(each.name for each in rows if each.count())
    return Section("Treebanks", [Table(title, caption, shown)] if len(rows) else [])


def trained_on(run: Run) -> pl.Expr:
    """The split that a row's `treebank` was trained on. In format 1, the paper's scores had it."""
    splits = run.manifest.get("trained_on", {})
    if not splits and run.job["study"] == "paper":
        splits = dict(run.table("scores")["treebank", "trained_on"].rows())
    return pl.col("treebank").replace_strict(splits, default=None, return_dtype=pl.String)


def _treebanks(run: Run, names: Collection[str]) -> pl.DataFrame:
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
    run: Run, analyses: Mapping[str, str] | None = None, rows: pl.DataFrame | None = None
) -> Section:
    """`analyses` has the words for each analysis that can leave a treebank out.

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
        else "No treebank was left out.",
        *run.on_delexicalised(),
        *run.on_unbuilt_trees(),
    ]
    if len(broken := run.table("broken")):
        shown = broken.head(_MOST_BROKEN_SHOWN)
        caption = (
            f"Here are {len(shown):,} of the {len(broken):,}. To list them all:"
            ' arcbias sql RUN "SELECT * FROM broken"'
        ) * (len(shown) < len(broken))
        blocks.append(
            Table("Broken sentences skipped", caption, shown, {"line": "d"}, is_for_papers=False)
        )
    return Section("Skipped", blocks)


def method_section(run: Run) -> Section:
    manifest = run.manifest
    versions = ", ".join(f"{name} {number}" for name, number in manifest["versions"].items())
    settings = [
        (key, json.dumps(item, ensure_ascii=False))
        for key, value in run.job.items()
        for item in (value if key == "algorithms" else [value])
    ]
    rows = pl.DataFrame([*settings, ("versions", versions)], ["key", "value"], orient="row")
    caption = "manifest.json also has the SHA-256 of every input."
    return Section("Settings", [Table("The job, as resolved", caption, rows, is_for_papers=False)])
