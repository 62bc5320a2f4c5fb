"""The page of an annotated corpus: its size, its confidence, its model, and what was left out."""

from collections.abc import Iterator

import altair as alt
import polars as pl

from arcbias._core.errors import counted, listed
from arcbias.drawing import COLOURS, Figure, Page, Section, Table
from arcbias.drawing.charts import tooltips
from arcbias.drawing.page import Block, Missing
from arcbias.engine.sections import method_section
from arcbias.engine.stored_run import StoredRun
from arcbias.parsers.margins import CONFIDENCE
from arcbias.pipeline.card import Card, Material, card_lines, scores_in_words
from arcbias.tools.annotate.job import bad_records

_BINS, _SURE, _DOUBTFUL = 20, 0.9, 0.5
_LONGEST_DRAWN, _WORDS_IN_A_BAR, _MOST_BROKEN_SHOWN = 100, 5, 200


def page(run: StoredRun) -> Page:
    size, left_out = _size(run), list(_left_out(run))
    documents, sentences, words, *_ = size.row(0)
    headline = f"{counted(words, 'word')} in {counted(documents, 'document')} are annotated"
    if faults := len(run.table("broken")):
        headline += f", and {bad_records(faults)} left out"
    confidence = list(_confidence(run))
    columns = listed(run.scan("documents").collect_schema().names())
    about = Table(
        "The corpus",
        f"The table documents has the columns {columns}.",
        size,
        {"words in a sentence": ".1f"},
    )
    sections = [
        Section("Confidence", confidence),
        Section("Size", [about, _lengths(run)]),
        Section("Model", [_model(run)]),
        Section("Left out", left_out or ["Nothing was left out."]),
        method_section(run, "manifest.json also has the SHA-256 of the model."),
    ]
    model = run.manifest["model"]["name"]
    byline = f"{counted(sentences, 'sentence')} in {run.used[0]}, parsed by a model of {model}"
    said = (each for each in (*confidence, *left_out) if isinstance(each, str))
    return Page(headline, byline, sections, summary=[f"{headline}.", *said])


def methods(run: StoredRun) -> Iterator[str]:
    model, (documents, _, words, *_) = run.manifest["model"], _size(run).row(0)
    yield f"A parser annotated {counted(words, 'word')} in {counted(documents, 'document')}."
    sources = [str(Material(**each)) for each in model["material"] if each["role"] == "train"]
    yield f"The model was {model['description']}."
    yield from [f"It learnt from {listed(sources)}."] * bool(sources)
    if model["dev_scores"]:
        yield f"On its own dev set it has {scores_in_words(model['dev_scores'])}."
    if faults := len(run.table("broken")):
        yield f"We left out {bad_records(faults)}."


def _size(run: StoredRun) -> pl.DataFrame:
    words = pl.sum("words")
    return (
        run.scan("documents")
        .select(
            documents=pl.len(),
            sentences=pl.sum("sentences"),
            words=words,
            **{"words in a sentence": words / pl.sum("sentences")},
            **{"documents with no words": (pl.col("words") == 0).sum()},
        )
        .collect()
    )


def _confidence(run: StoredRun) -> Iterator[Block]:
    if CONFIDENCE not in (arcs := run.scan("arcs")).collect_schema():
        yield Missing("Confidence", "The model gives none, or none was asked for.")
        return
    chance = pl.col(CONFIDENCE)
    counts = arcs.group_by(chance).len().collect(engine="streaming")
    counts = counts.select(chance, share=pl.col("len") / pl.col("len").cast(pl.Int64).sum())
    low = (chance * _BINS + 1e-9).floor().clip(0, _BINS - 1) / _BINS
    rows = counts.group_by(low=low.round(2)).agg(pl.sum("share")).sort("low")
    x = alt.X("low:Q", title="confidence", scale=alt.Scale(domain=[0, 1]))
    caption = (
        "An arc's confidence is the chance that its head and its relation are both right. It is"
        " calibrated on the model's own treebank, so on another kind of text it is too high."
    )
    chart = _histogram(rows.with_columns(high=pl.col("low") + 1 / _BINS), x, "share of the arcs")
    yield Figure("confidence", "The spread of confidence", caption, chart)
    share = pl.col("share")
    mean, sure, doubtful = counts.select(
        mean=(chance * share).sum(),
        sure=share.filter(chance >= _SURE).sum(),
        doubtful=share.filter(chance < _DOUBTFUL).sum(),
    ).row(0)
    yield (
        f"The mean confidence is {mean:.2f}. It is at least {_SURE} for {sure:.0%} of the arcs, and"
        f" under {_DOUBTFUL} for {doubtful:.0%}."
    )


def _lengths(run: StoredRun) -> Figure:
    length = pl.col("sentence_length").clip(upper_bound=_LONGEST_DRAWN)
    low = (length - 1) // _WORDS_IN_A_BAR * _WORDS_IN_A_BAR
    counts = run.scan("arcs").filter(id=1).group_by(low=low).len().collect(engine="streaming")
    rows = counts.sort("low").select(
        "low", high=pl.col("low") + _WORDS_IN_A_BAR, share=pl.col("len") / pl.sum("len")
    )
    x = alt.X("low:Q", title="words in the sentence", scale=alt.Scale(domain=[0, _LONGEST_DRAWN]))
    caption = (
        f"The last bar also has all sentences of over {_LONGEST_DRAWN} words. Many very short or"
        " very long ones suggest that the text has lists, tables or no punctuation."
    )
    return Figure(
        "lengths", "Sentence lengths", caption, _histogram(rows, x, "share of the sentences")
    )


def _histogram(rows: pl.DataFrame, x: alt.X, title: str) -> alt.Chart:
    chart: alt.Chart = (
        alt.Chart(rows, width=480, height=220)
        .mark_bar(color=COLOURS[0], stroke="white", strokeWidth=1)
        .encode(
            x=x.axis(tickCount=10, grid=False),
            x2="high:Q",
            y=alt.Y("share:Q", title=title).axis(format="%", tickCount=5),
            y2=alt.datum(0),
            tooltip=tooltips(share=".1%"),
        )
    )
    return chart


def _model(run: StoredRun) -> Table:
    facts = run.manifest["model"]
    card = Card(**{name: facts[name] for name in Card.__dataclass_fields__})
    rows = pl.DataFrame(list(card_lines(card, with_settings=False)), ["key", "value"], orient="row")
    return Table(
        "The model", "arcbias describe also gives its settings.", rows, is_for_papers=False
    )


def _left_out(run: StoredRun) -> Iterator[Block]:
    if cuts := run.manifest["cut_sentences"]:
        yield (
            f"{counted(cuts, 'sentence')} had more words than the parser takes, and had to be cut"
            " into several. No word was lost."
        )
    if len(broken := run.table("broken")["file", "line", "cause"]):
        yield 'To list all that was left out: arcbias sql RUN "SELECT * FROM broken"'
        caption = f"These are the first {_MOST_BROKEN_SHOWN}." * (len(broken) > _MOST_BROKEN_SHOWN)
        rows = broken.head(_MOST_BROKEN_SHOWN)
        yield Table("What was left out", caption, rows, {"line": "d"}, is_for_papers=False)
