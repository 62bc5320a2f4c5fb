"""The page of `arcbias evaluate`, section by section, and its summary for the terminal."""

from arcbias._core.errors import counted
from arcbias.drawing.page import Block, Page, Section, Table, Widget
from arcbias.engine.sections import skipped_section
from arcbias.engine.stored_run import StoredRun
from arcbias.tools.evaluate.page import ranking
from arcbias.tools.evaluate.page.packing import explorer_data
from arcbias.tools.evaluate.page.profiles import explorer_charts, profile_figures
from arcbias.tools.evaluate.page.results import Evaluation

_TERMS = (
    "The labelled attachment score (LAS) is the percentage of words that have the right head and"
    " the right label. Where a parser has split the text into other words than the gold file, it is"
    " the F1 of precision and recall. Choose any underlined number to see the sentences behind it."
)
_PRESETS = {
    "ud": "punctuation counts, and labels are cut at the colon",
    "malteval": "punctuation counts, and labels are whole",
    "conll-x": "punctuation is left out, and labels are whole",
}


def page(run: StoredRun) -> Page:
    results = Evaluation(run)
    first: list[Block] = [_TERMS, *_unscored(results), ranking.ranking_table(results)]
    if len(results.systems) > 1:
        first = [ranking.ranking_figure(results), *first, ranking.pairs_table(results)]
    sections = [
        Section("Ranking", first),
        Section(
            "Scores", [_given(results), ranking.by_treebank(results), ranking.by_metric(results)]
        ),
        Section("Error profiles", profile_figures(results)),
        Section(
            "Explorer", [Widget("errors.html", explorer_data(results), explorer_charts(results))]
        ),
        skipped_section(run, rows=results.left_out),
    ]
    tables = [*_unscored(results), ranking.ranking_table(results), ranking.by_metric(results)]
    headline = ranking.headline(results)
    return Page(headline, _byline(results), sections, _warning(results), [*tables, headline])


def _byline(results: Evaluation) -> str:
    scored = results.table("metrics").filter(metric="LAS", system=results.systems[0])
    words, preset = int(scored["gold"].sum()), results.run.job["preset"]
    systems, treebanks = len(results.systems), len(results.treebanks)
    parts = [
        f"{counted(systems, 'system')} on {counted(treebanks, 'treebank')}",
        counted(words, "gold word"),
        f"preset {preset}: {_PRESETS[preset]}",
    ]
    if broken := results.run.manifest["skipped_sentences"]:
        parts.append(f"skipped {counted(broken, 'broken gold sentence')}")
    if results.on_unscored:
        parts.append(f"{counted(len(results.unscored), 'parse')} missing or broken")
    return " · ".join(parts)


def _warning(results: Evaluation) -> str | None:
    treebanks = len(results.left_out)
    return f"Left out for every system: {counted(treebanks, 'treebank')}." if treebanks else None


def _unscored(results: Evaluation) -> list[Table]:
    title, rows = "Missing or broken parses, which count as 0", results.unscored
    return (
        [Table(title, "", rows["system", "treebank", "reason"], is_for_papers=False)]
        if len(rows)
        else []
    )


def _given(results: Evaluation) -> str:
    """Gold words or tags can be worth several points of LAS, so a reader has to know of them."""
    means, sentences = results.table("ranking"), []
    for metric, what in {"Words": "words", "UPOS": "UPOS tags"}.items():
        if names := means.filter(metric=metric, f1=100)["system"].to_list():
            sentences.append(
                f"{', '.join(names)}: the {what} are exactly the gold ones, and so were probably"
                " given."
            )
    if not sentences:
        return "No system has exactly the gold words or tags, so none was given them."
    return " ".join([*sentences, "Being given them can be worth several points of LAS."])
