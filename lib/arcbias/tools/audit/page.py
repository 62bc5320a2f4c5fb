"""The page of `arcbias audit`, and its summary for the terminal."""

import polars as pl

from arcbias._core.errors import counted, skipped_note
from arcbias.drawing import Figure, Gallery, Page, Section, Selection, Table, in_sql
from arcbias.drawing.charts import bars
from arcbias.drawing.page import Block, Points
from arcbias.engine.stored_run import StoredRun
from arcbias.tools.audit.exhibits import KIND, exhibits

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


def page(run: StoredRun) -> Page:
    suspects, gallery = run.table("suspects"), Gallery(_LEGEND, "suspect")
    treebanks = run.table("agreement")["treebank"].unique(maintain_order=True)
    drawn = suspects.filter(pl.col("rank") <= max(_MOST_DRAWN // len(treebanks), _MOST_PRINTED))
    blocks: list[Block] = [_HOW, _sizes(run, gallery)]
    if len(drawn):
        blocks += [*_kinds(drawn, gallery), "Choose any underlined number to see its suspects."]
    sections = [
        Section("Summary", blocks),
        *([Section("Suspects", [gallery.widget(exhibits(run, drawn))])] if len(drawn) else []),
        Section("Parsers", [_agreement(run)]),
    ]
    first = [
        (f"{each['rank']}. {each['file']}:{each['line']}, “{each['form']}”", each["reason"])
        for each in drawn.sort("rank", maintain_order=True)[:_MOST_PRINTED].iter_rows(named=True)
    ]
    return Page(_headline(run), _byline(run), sections, summary=[_headline(run), Points(first)])


def _headline(run: StoredRun) -> str:
    names = run.table("agreement")["treebank"].unique(maintain_order=True)
    words = run.table("splits").filter(pl.col("treebank").is_in(names.implode()))["words"].sum()
    where = names[0] if len(names) == 1 else counted(len(names), "treebank")
    return f"The parsers dispute {len(run.table('suspects')):,} of the {words:,} arcs of {where}"


def _byline(run: StoredRun) -> str:
    parsers = counted(len(run.job["algorithms"]), "parser")
    skipped = skipped_note(run.manifest["skipped_sentences"])
    return f"From {parsers}, each cross-validated in {run.job['folds']} folds{skipped}"


def _sizes(run: StoredRun, gallery: Gallery) -> Table:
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


def _kinds(drawn: pl.DataFrame, gallery: Gallery) -> list[Block]:
    """Over the first suspects of each treebank."""
    rows = drawn.group_by("deprel", "pred_deprel", head=KIND, maintain_order=True).len("suspects")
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

    title, among = "The commonest disputes", f"Among the first {last!s} suspects of a treebank."
    label = (
        pl.when(pl.col("deprel") == pl.col("pred_deprel"))
        .then(pl.format("{}, another head", "deprel"))
        .when(head="another")
        .then(pl.format("{} → {}, another head", "deprel", "pred_deprel"))
        .otherwise(pl.format("{} → {}", "deprel", "pred_deprel"))
    )
    chart = bars(rows.select(label=label, count="suspects"), "suspects")
    caption = f"From the treebank's relation to the one that the parsers suggest. {among}"
    shown = rows.rename({"deprel": "treebank's relation", "pred_deprel": "parsers' relation"})
    choices = {"suspects": [choice(*each) for each in rows.iter_rows()]}
    return [Figure("disputes", title, caption, chart), Table(title, among, shown, choices=choices)]


def _agreement(run: StoredRun) -> Table:
    caption = (
        "The percentage of words to which a parser gives the treebank's head, and its whole arc."
        " The lower these are, the fewer of the suspects are errors."
    )
    rows = run.table("agreement")
    return Table("Agreement with the treebank", caption, rows, {"heads": ".1f", "arcs": ".1f"})
