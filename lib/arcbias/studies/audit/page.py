"""The page of `arcbias audit`, and its summary for the terminal."""

from collections.abc import Iterator, Sequence
from typing import Any

import polars as pl

from arcbias._core.errors import counted, skipped_note
from arcbias._core.terminal import paragraph
from arcbias.drawing import Exhibit, Gallery, Mark, Page, Panel, Section, Selection, Table, in_sql
from arcbias.drawing.page import Block
from arcbias.studies.page import as_text, method_section, skipped_section
from arcbias.studies.run import Run

Row = dict[str, Any]
_MOST_DRAWN, _MOST_KINDS, _MOST_PRINTED = 500, 12, 10
_HOW = (
    "Each sentence was parsed by parsers that had not learnt from it. A word is a suspect if the"
    " arc with the most votes is not the treebank's. Most suspects are the parsers' mistakes, so"
    " they are ranked: those come first where the parsers are seldom wrong, and where the treebank"
    " does otherwise elsewhere. Read from the top, and stop when the errors become rare."
)
_LEGEND = (
    "The suspect is shaded. Its arc is thick in the treebank's tree. In the suggested tree, a"
    " dashed arc has another head, and a bold label is another relation."
)
_QUERY = "SELECT rank, file, line, form, reason FROM suspects WHERE treebank = {}"
_KIND = (
    pl.when(pl.col("head") == pl.col("pred_head"))
    .then(pl.lit("the same"))
    .otherwise(pl.lit("another"))
)


def page(run: Run) -> Page:
    suspects, gallery = run.table("suspects"), Gallery(_LEGEND, "suspect")
    treebanks = run.table("agreement")["treebank"].unique(maintain_order=True)
    drawn = suspects.filter(pl.col("rank") <= max(_MOST_DRAWN // len(treebanks), _MOST_PRINTED))
    blocks: list[Block] = [_HOW, _sizes(run, gallery)]
    if len(drawn):
        blocks += [_kinds(drawn, gallery), "Choose any underlined number to see its suspects."]
    sections = [
        Section("Summary", blocks),
        *([Section("Suspects", [gallery.widget(_exhibits(run, drawn))])] if len(drawn) else []),
        Section("Parsers", [_agreement(run)]),
        skipped_section(run),
        method_section(run),
    ]
    return Page(_headline(run), _byline(run), sections)


def summarise(run: Run) -> str:
    suspects, failed = run.table("suspects"), run.table("skipped")
    first = suspects.sort("rank", maintain_order=True).head(_MOST_PRINTED)
    lines = (
        paragraph(
            f"{each['rank']}. {each['file']}:{each['line']}, “{each['form']}”: {each['reason']}"
        )
        for each in first.iter_rows(named=True)
    )
    parts = [
        paragraph(f"{_headline(run)}. {_byline(run)}."),
        "\n".join(lines),
        *as_text([Table("Failed", "", failed["treebank", "reason"])] if len(failed) else []),
        run.ending(),
    ]
    return "\n\n".join(filter(None, parts))


def _headline(run: Run) -> str:
    names = run.table("agreement")["treebank"].unique(maintain_order=True)
    words = run.table("splits").filter(pl.col("treebank").is_in(names.implode()))["words"].sum()
    where = names[0] if len(names) == 1 else counted(len(names), "treebank")
    return f"The parsers dispute {len(run.table('suspects')):,} of the {words:,} arcs of {where}"


def _byline(run: Run) -> str:
    parsers = counted(len(run.job["algorithms"]), "parser")
    skipped = skipped_note(run.manifest["skipped_sentences"])
    return f"From {parsers}, each cross-validated in {run.job['folds']} folds{skipped}"


def _sizes(run: Run, gallery: Gallery) -> Table:
    counts = (
        run.table("suspects")
        .group_by("treebank")
        .agg(suspects=pl.len(), unanimous=(pl.col("votes") == len(run.job["algorithms"])).sum())
    )
    rows = (
        run.table("splits")
        .join(run.table("agreement"), "treebank", "semi", maintain_order="left")
        .group_by("treebank", maintain_order=True)
        .agg(pl.sum("words"))
        .join(counts, "treebank", "left", maintain_order="left")
        .fill_null(0)
    )
    choices = [
        gallery.choice(
            name, Selection(f"The suspects of {name}", total, _QUERY.format(in_sql(name)))
        )
        for name, total in rows["treebank", "suspects"].iter_rows()
    ]
    caption = "A suspect is unanimous if all parsers have the same arc for it."
    return Table("Suspects by treebank", caption, rows, choices={"suspects": choices})


def _kinds(drawn: pl.DataFrame, gallery: Gallery) -> Table:
    """Over the first suspects of each treebank."""
    rows = drawn.group_by("deprel", "pred_deprel", head=_KIND, maintain_order=True).len("suspects")
    rows = rows.sort("suspects", descending=True, maintain_order=True).head(_MOST_KINDS)
    last = drawn["rank"].max()

    def choice(old: str, new: str, head: str, total: int) -> dict[str, int] | None:
        query = (
            f"SELECT treebank, rank, file, line, form, reason FROM suspects WHERE rank <= {last!s}"
            f" AND deprel = {in_sql(old)} AND pred_deprel = {in_sql(new)}"
            f" AND head {'=' if head == 'the same' else '<>'} pred_head"
        )
        title = f"Where the treebank has {old}, and the parsers {new} from {head} head"
        return gallery.choice((old, new, head), Selection(title, total, query))

    return Table(
        "The commonest disputes",
        f"Among the first {last!s} suspects of a treebank.",
        rows.rename({"deprel": "treebank's relation", "pred_deprel": "parsers' relation"}),
        choices={"suspects": [choice(*each) for each in rows.iter_rows()]},
    )


def _agreement(run: Run) -> Table:
    caption = (
        "The percentage of words to which a parser gives the treebank's head, and its whole arc."
        " The lower these are, the fewer of the suspects are errors."
    )
    rows = run.table("agreement")
    return Table("Agreement with the treebank", caption, rows, {"heads": ".1f", "arcs": ".1f"})


def _exhibits(run: Run, drawn: pl.DataFrame) -> Iterator[Exhibit]:
    place = ["split", "sentence"]
    for (name,), own in drawn.with_columns(kind=_KIND).group_by("treebank", maintain_order=True):
        suggestions = run.table("suspects").filter(treebank=name)[
            *place, "id", "pred_head", "pred_deprel"
        ]
        sentences = (
            run.scan("arcs")
            .filter(treebank=name)
            .collect()
            .join(own, place, "semi", maintain_order="left")
            .join(suggestions, [*place, "id"], "left", maintain_order="left")
            .rows_by_key(place, named=True)
        )
        for suspect in own.iter_rows(named=True):
            yield _exhibit(suspect, sentences[suspect["split"], suspect["sentence"]])


def _exhibit(suspect: Row, words: Sequence[Row]) -> Exhibit:
    word = words[suspect["id"] - 1]
    changed = {each["id"] for each in _changing_with(word, words)}
    name = f"word {word['id']}" + (f" of {word['sent_id']}" if word["sent_id"] else "")
    caption = f"{suspect['rank']}. “{word['form']}”, {name}, at {word['file']}:{word['line']}"
    annotated = [each | {"mark": Mark.NOTED} if each is word else each for each in words]
    suggested = [_as_suggested(each) if each["id"] in changed else each for each in words]
    panels = [Panel.of("treebank", annotated), Panel.of("suggested", suggested)]
    keys = suspect["treebank"], (suspect["deprel"], suspect["pred_deprel"], suspect["kind"])
    return Exhibit(caption, [suspect["reason"]], panels, dict.fromkeys(keys, (word["id"] - 1,)))


def _changing_with(word: Row, words: Sequence[Row]) -> list[Row]:
    """The disputed words that its suggested arc does not fit with, and itself.

    Those are the old root if it is to be the new one, and the words on any cycle that it makes.
    """
    if not word["pred_head"]:
        return [word, *(each for each in words if not each["head"] and each["pred_deprel"])]
    path, head = [], word["pred_head"]
    while head not in (0, word["id"]):
        path.append(words[head - 1])
        head = path[-1]["head"]
    return [word, *(each for each in path if head and each["pred_deprel"])]


def _as_suggested(word: Row) -> Row:
    mark = Mark.WRONG_LABEL if word["pred_head"] == word["head"] else Mark.WRONG_HEAD
    return word | {"head": word["pred_head"], "deprel": word["pred_deprel"], "mark": mark}
