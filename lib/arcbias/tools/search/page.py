"""The page of a search: counts by key and by treebank, each of which opens its trees."""

import altair as alt
import polars as pl

from arcbias._core.errors import counted, skipped_note
from arcbias.drawing import COLOURS, Figure, Gallery, Page, Section, Selection, Table, bars, in_sql
from arcbias.drawing.charts import steps_for, tooltips
from arcbias.drawing.page import Block
from arcbias.engine.stored_run import StoredRun
from arcbias.matching import request as r
from arcbias.matching.features import is_of_feats
from arcbias.matching.given import request_of
from arcbias.tools.search.exhibits import Cell, exhibits

_MOST_BARS, _MOST_KEYS, _MOST_COLUMNS = 20, 100, 6
_OTHER = "all others"
_LEGEND = (
    "The words of the match are shaded, and have their names from the request under them. The"
    " request's edges are thick."
)
_RATE = "per 1,000 words"


def page(run: StoredRun) -> Page:
    request, counts = request_of(run.job["request"], run.job["by"]), run.table("counts")
    view = _View(run, request, counts)
    hints: list[Block] = run.table("hints")["hint"].to_list()
    tables = [*view.by_key(), *view.by_treebank()]
    sections = [Section("Counts", [*hints, *view.figures(), *tables])]
    if view.gallery.selections:
        sections[0] = Section("Counts", [*sections[0].blocks, "Choose a count to see its trees."])
        drawn = exhibits(run, request, [*view.gallery.selections])
        sections.append(Section("Matches", [view.gallery.widget(drawn)]))
    by = f", by {' and '.join(run.job['by'])}" if request.key else ""
    byline = f"{request.text}{by}{skipped_note(run.manifest['skipped_sentences'])}"
    return Page(view.headline, byline, sections, summary=[view.headline, *hints, *tables])


class _View:
    def __init__(self, run: StoredRun, request: r.Request, counts: pl.DataFrame) -> None:
        self._run, self._counts = run, counts
        self._total, self._has_key = int(counts["count"].sum()), bool(request.key)
        self.gallery = Gallery(_LEGEND, "place")
        self._keys = (
            counts.drop_nulls("key")
            .group_by("key")
            .agg(pl.sum("count"))
            .sort(-pl.col("count"), "key")
            .with_columns(share=pl.col("count") / self._total)
        )
        self._treebanks = (
            counts.group_by("treebank", "family", "words")
            .agg(matches=pl.sum("count"))
            .with_columns((1000 * pl.col("matches") / pl.col("words")).alias(_RATE))
            .sort("family", "treebank", nulls_last=True)
        )
        # A key such as a lemma quotes the treebank.
        self._is_for_papers = all(map(_is_annotation, request.key))
        self._choice(Cell(), self._total)

    @property
    def headline(self) -> str:
        names, words = self._treebanks["treebank"], self._treebanks["words"].sum()
        where = names[0] if len(names) == 1 else counted(len(names), "treebank")
        found = counted(self._total, "match", "matches") if self._total else "No match"
        text = f"{found} in the {words:,} words of {where}"
        if len(self._keys) > 1 and self._keys["count"][0] > self._keys["count"][1]:
            key, _, share = self._keys.row(0)
            text += f", most often {key} ({share:.0%})"
        return text

    def figures(self) -> list[Figure]:
        if not self._total:
            return []
        figures, is_several = [], len(self._treebanks) > 1
        if self._has_key:
            chart = bars(self._keys.rename({"key": "label"})[:_MOST_BARS], "matches")
            caption = _first(_MOST_BARS, len(self._keys), "keys")
            caption += " The treebanks are added up, so a large one counts most." * is_several
            figures.append(Figure("keys", "Matches by key", caption, chart, self._is_for_papers))
        if self._has_key and is_several:
            caption = "Each bar is one treebank's matches. They are sorted by family."
            title = "Shares by treebank"
            figures.append(Figure("treebanks", title, caption, self._shares(), self._is_for_papers))
        elif is_several:
            top = self._treebanks.sort(_RATE, descending=True, maintain_order=True)[:_MOST_BARS]
            rows = top.select(label="treebank", count=_RATE)
            caption = _first(_MOST_BARS, len(self._treebanks), "treebanks", "highest")
            chart = bars(rows, f"matches {_RATE}", ",.1f")
            figures.append(Figure("treebanks", "Matches by treebank", caption, chart))
        elif not self._has_key:
            splits = self._run.scan("matches").group_by(label="split", maintain_order=True)
            chart = bars(splits.agg(count=pl.len()).collect(), "matches")
            figures.append(Figure("splits", "Matches by split", "", chart))
        return figures

    def by_key(self) -> list[Table]:
        rows = self._keys[:_MOST_KEYS]
        choices = [self._choice(Cell(key=key), count) for key, count, _ in rows.rows()]
        caption, formats = _first(_MOST_KEYS, len(self._keys), "keys"), {"share": ".1%"}
        table = Table("By key", caption, rows, formats, {"count": choices}, self._is_for_papers)
        return [table] if len(rows) else []

    def by_treebank(self) -> list[Table]:
        rows = self._treebanks
        totals = rows["treebank", "matches"].rows()
        choices = {"matches": [self._choice(Cell(name), count) for name, count in totals]}
        counts = {cell[:2]: cell[2] for cell in self._counts["treebank", "key", "count"].rows()}
        keys = self._keys["key"][: _MOST_COLUMNS * (len(rows) > 1)]
        for key in keys:
            own = [(name, counts.get((name, key), 0), total) for name, total in totals]
            texts = [f"{n:,} ({n / total:.0%})" if total else "0" for _, n, total in own]
            heading = f"key {key}" if key in rows.columns or not key else key
            rows = pl.DataFrame([*rows.get_columns(), pl.Series(heading, texts)])
            choices[heading] = [self._choice(Cell(name, key), n) for name, n, _ in own]
        caption = _first(_MOST_COLUMNS, len(self._keys), "keys") if len(keys) else ""
        is_for_papers = self._is_for_papers or not len(keys)
        return [Table("By treebank", caption, rows, {_RATE: ".1f"}, choices, is_for_papers)]

    def _shares(self) -> alt.Chart:
        keys = self._keys["key"][:_MOST_COLUMNS].to_list()
        names = keys + [_OTHER] * (len(self._keys) > len(keys))
        place = pl.col("key").replace_strict(keys, range(len(keys)), default=len(keys))
        rows = self._counts.drop_nulls("key").group_by("treebank", place=place, maintain_order=True)
        shares = rows.agg(pl.sum("share")).with_columns(
            key=pl.lit(pl.Series(names)).gather("place")
        )
        colours = alt.Scale(domain=names, range=[*COLOURS[: len(keys)], "#bbbbbb"])
        order = self._treebanks["treebank"].to_list()
        chart: alt.Chart = (
            alt.Chart(shares, width=480, height=steps_for(len(order), 22))
            .mark_bar()
            .encode(
                x=alt.X(
                    "share:Q", title="share of the matches", scale=alt.Scale(domain=[0, 1])
                ).axis(format="%", tickCount=5),
                y=alt.Y("treebank:N", sort=order, title=None),
                color=alt.Color("key:N", scale=colours, legend=alt.Legend(title=None, columns=4)),
                order="place:Q",
                tooltip=tooltips("treebank:N", "key:N", share=".1%"),
            )
        )
        return chart

    def _choice(self, cell: Cell, count: int) -> dict[str, int] | None:
        named = {name: value for name, value in cell._asdict().items() if value is not None}
        tests = " AND ".join(f"{name} = {in_sql(value)}" for name, value in named.items())
        title = "All matches" + f" in {cell.treebank}" * ("treebank" in named)
        title += f" with the key {cell.key}" * ("key" in named)
        query = "SELECT * FROM matches" + f" WHERE {tests}" * bool(tests)
        return self.gallery.choice(cell, Selection(title, count, query))


def _first(shown: int, total: int, noun: str, adjective: str = "commonest") -> str:
    return f"These are the {shown} {adjective} of {total:,} {noun}." if total > shown else ""


def _is_annotation(part: r.KeyPart) -> bool:
    known = ("upos", "xpos", r.LABEL, r.TYPE, r.SUBTYPE)
    attributes = part.attributes if isinstance(part, r.FirstPresent) else ()
    return all(each.feature in known or is_of_feats(each.feature) for each in attributes)
