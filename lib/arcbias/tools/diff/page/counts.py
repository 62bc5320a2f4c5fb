"""The counts of the changes, as tables in which each number opens its sentences."""

from collections.abc import Iterator

import polars as pl

from arcbias._core.errors import counted
from arcbias.drawing import Figure, Gallery, Section, Selection, Table, in_sql
from arcbias.drawing.charts import bars
from arcbias.drawing.page import Block
from arcbias.engine.stored_run import StoredRun
from arcbias.tools.diff.page.exhibits import ALL, TREES, exhibits
from arcbias.tools.diff.tables import (
    FIELD_NAMES,
    OF_A_TREE,
    OF_SENTENCES,
    WORD_ADDED,
    WORD_REMOVED,
)
from arcbias.tools.diff.words import ADDED, CHANGED, MOVED, REMOVED

_MOST_SUBSTITUTIONS = 40
_LEGEND = (
    "The words that the number counts are shaded. In the old tree, a thick arc has changed. In the"
    " new one, a dashed arc has another head, and a bold label is another relation. An underlined"
    " word is in only one of the two."
)
_SENTENCES = "SELECT treebank, split, sent_id, status, fields, file, line FROM changes"
_WORDS = "SELECT treebank, sent_id, line, form, {0} FROM words WHERE {1}"
_OF_CHANGED = (
    "SELECT treebank, w.sent_id, w.{0}line, {0}form FROM words w JOIN changes c USING (treebank,"
    " pair) WHERE c.status = 'changed' AND w.status = '{1}'"
)


def in_words(run: StoredRun) -> str:
    """What has become of the sentences, over all treebanks."""
    totals = run.table("totals")
    counts = {status: int(totals[status].sum()) for status in OF_SENTENCES}
    if not any(counts.values()):
        order = ", but they stand in another order" if totals["reordered"].any() else ""
        return f"No sentence has changed{order}"
    longer = {
        CHANGED: f"changed ({totals['trees_changed'].sum():,} in their trees)",
        MOVED: "moved to another split",
    }
    named = {longer.get(status, status): count for status, count in counts.items()}
    (status, count), *others = (each for each in named.items() if each[1])
    return ", ".join(
        [f"{counted(count, 'sentence')} {status}", *(f"{n:,} {each}" for each, n in others)]
    )


def count_blocks(run: StoredRun, gallery: Gallery | None = None) -> Iterator[Block]:
    gallery = gallery or Gallery(_LEGEND)
    totals, changes = run.table("totals"), run.table("changes")
    if len(changes):
        total = changes.n_unique(["treebank", "pair"])
        gallery.choice(ALL, Selection("All sentences that differ", total, _SENTENCES))
        yield _sentences_table(totals, gallery)
    if others := int(totals["other_sent_id"].sum()):
        yield f"Paired by their text, since their sent_id differs: {counted(others, 'sentence')}."
    if names := totals.filter("reordered")["treebank"].to_list():
        yield f"The sentences stand in another order in {', '.join(names)}."
    if len(run.table("fields")):
        yield _fields_table(run.table("fields"), gallery)
    for table, column in {"relations": "deprel", "tags": "upos"}.items():
        if len(run.table(table)):
            yield _substitutions_table(run, table, column, gallery)


def diff_sections(run: StoredRun) -> tuple[list[Block], list[Section]]:
    """The counts, and the section with the trees that they lead to if there are any."""
    gallery = Gallery(_LEGEND)
    blocks = list(count_blocks(run, gallery))
    if not gallery.selections:
        return blocks, []
    blocks[:0] = [_figure(run), "Choose any underlined number to see the trees behind it."]
    return blocks, [Section("Trees", [gallery.widget(exhibits(run))])]


def _figure(run: StoredRun) -> Figure:
    """The fields that have changed or, if none has, what has become of the sentences."""
    if len(fields := run.table("fields")):
        rows = fields.group_by(label="field").agg(count=pl.sum("words"))
        rows = rows.sort("count", "label", descending=[True, False])
        caption = "A word counts once for each of its fields that has changed."
        return Figure("changes", "The words that changed, by field", caption, bars(rows, "words"))
    sums = run.table("totals").select(OF_SENTENCES).sum()
    rows = sums.unpivot(variable_name="label", value_name="count")
    return Figure("changes", "The sentences that differ", "", bars(rows, "sentences"))


def _sentences_table(totals: pl.DataFrame, gallery: Gallery) -> Table:
    headings = {CHANGED: CHANGED, TREES: "in the tree"} | {each: each for each in OF_SENTENCES}
    rows = totals.filter(pl.sum_horizontal(OF_SENTENCES) > 0).select(
        "treebank",
        before="old_sentences",
        now="sentences",
        **{heading: key for key, heading in headings.items()},
    )

    def choice(name: str, key: str, count: int) -> dict[str, int] | None:
        status, title = (CHANGED, "whose tree changed") if key == TREES else (key, key)
        query = f"{_SENTENCES} WHERE treebank = {in_sql(name)} AND status = '{status}'"
        query += f" AND fields ~ '{'|'.join(OF_A_TREE)}'" if key == TREES else ""
        return gallery.choice((name, key), Selection(f"Sentences {title}: {name}", count, query))

    choices = {
        heading: [choice(name, key, count) for name, count in rows["treebank", heading].rows()]
        for key, heading in headings.items()
    }
    caption = (
        "A sentence has changed if any field of a word has; comments do not count. Its tree has"
        " changed if a head or a relation has, or if a word has come or gone. It has moved if it is"
        " in another split, and it may have both moved and changed."
    )
    return Table("Sentences", caption, rows, choices=choices)


def _fields_table(fields: pl.DataFrame, gallery: Gallery) -> Table:
    sums = fields.group_by("field").agg(pl.sum("words", "sentences"))
    rows = sums.sort(pl.col("field").cast(pl.Enum(FIELD_NAMES)))
    queries = {
        WORD_ADDED: _OF_CHANGED.format("", ADDED),
        WORD_REMOVED: _OF_CHANGED.format("old_", REMOVED),
    }

    def choice(field: str, sentences: int) -> dict[str, int] | None:
        title = f"Sentences with a {field}" if field in queries else f"Changes in {field}"
        query = _WORDS.format(f"old_{field}, {field}", f"fields LIKE '%{field}%'")
        return gallery.choice(field, Selection(title, sentences, queries.get(field, query)))

    caption = "Within the sentences that changed. A word that is merely numbered anew is the same."
    choices = {"words": [choice(*each) for each in rows["field", "sentences"].rows()]}
    return Table("What changed in their words", caption, rows, choices=choices)


def _substitutions_table(run: StoredRun, table: str, column: str, gallery: Gallery) -> Table:
    """Over all treebanks, the commonest first."""
    sums = run.table(table).group_by("old", "new").agg(pl.sum("words"), treebanks=pl.len())
    rows = sums.sort("words", "old", "new", descending=[True, False, False]).head(
        _MOST_SUBSTITUTIONS
    )
    sentences = (
        run.scan("words")
        .filter(pl.col(column) != pl.col(f"old_{column}"), status=CHANGED)
        .group_by(old=f"old_{column}", new=column)
        .agg(sentences=pl.struct("treebank", "pair").n_unique())
    )
    rows = rows.join(sentences.collect(), ["old", "new"], maintain_order="left")

    def choice(old: str, new: str, total: int) -> dict[str, int] | None:
        condition = f"old_{column} = {in_sql(old)} AND {column} = {in_sql(new)}"
        query = _WORDS.format(f"old_{column}, {column}", condition)
        return gallery.choice(
            (column, old, new), Selection(f"Where {old} became {new}", total, query)
        )

    caption = (
        f"Here are the commonest {len(rows)} of {len(sums):,}." if len(rows) < len(sums) else ""
    )
    choices = {"words": [choice(*each) for each in rows["old", "new", "sentences"].rows()]}
    more = ["treebanks"] if len(run.table("totals")) > 1 else []
    shown = rows.select("old", "new", "words", "sentences", *more)
    return Table(f"Old against new {table}", caption, shown, choices=choices)
