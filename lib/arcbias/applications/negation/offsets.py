"""Where words and negations lie in the text, counted in characters."""

import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Any

import polars as pl

from arcbias.applications.negation.annotation import Annotation, Found, Parts
from arcbias.treebank.arcs import sentence_offsets
from arcbias.treebank.surface import SENTENCE, as_written

Row = dict[str, Any]


def placed(words: pl.DataFrame) -> pl.DataFrame:
    """With each word's `sentence`, `start` and `end`, the `text` there, and the `spaces` after it.

    A word of a multiword token has its own letters if the token is just its words end to end, as
    *don't* is. Otherwise, as in *du*, each word has the whole token.
    """
    lacking = (name for name in ("sent_id", "misc", "multiword_token") if name not in words)
    words = words.with_columns(**dict.fromkeys(lacking, pl.lit(None, pl.String)))
    words = words.with_columns(as_written(words).get_columns()).with_columns(
        number=pl.col("token").is_not_null().cum_sum()
    )
    token, size = pl.col("token").forward_fill(), pl.col("form").str.len_chars()
    is_spelt_out = pl.col("form").str.join().over("number") == token
    end = pl.col("start") + size.cum_sum().over("number")
    is_last = pl.col("number").is_last_distinct()
    return words.with_columns(
        start=pl.when(is_spelt_out).then(end - size).otherwise("start"),
        end=pl.when(is_spelt_out).then(end).otherwise("end"),
        text=pl.when(is_spelt_out).then("form").otherwise(token),
        spaces=pl.when(is_last).then(pl.col("spaces").forward_fill()).otherwise(pl.lit("")),
        sentence=SENTENCE,
    )


def as_json(found: Iterable[Found]) -> Iterator[str]:
    """A list with an object for each negation, each on a line of its own."""
    before = "[\n"
    for line in (line for each in found for line in _objects(*each)):
        yield before + line
        before = ",\n"
    yield "\n]\n" if before == ",\n" else "[]\n"


def _objects(words: pl.DataFrame, annotation: Annotation, first_sentence: int) -> Iterator[str]:
    table = placed(words).select("sent_id", "line", "start", "end", "text", "spaces", "form")
    sentences = zip(pairwise(sentence_offsets(words).tolist()), annotation, strict=True)
    for number, ((start, end), negations) in enumerate(sentences, first_sentence):
        rows = table[start:end].to_dicts() if negations else []
        for count, negation in enumerate(negations, 1):
            (whole,) = _spans(rows, dict.fromkeys(range(len(rows)), ""))
            place = {"sent_id": rows[0]["sent_id"], "sentence": number, "line": rows[0]["line"]}
            parts = {name: _spans(rows, each) for name, each in negation._asdict().items()}
            yield json.dumps({**place, "negation": count, **whole, **parts}, ensure_ascii=False)


def _spans(rows: Sequence[Row], parts: Parts) -> list[Row]:
    """The `start`, `end` and `text` of each unbroken stretch. An empty part is the whole word."""
    spans: list[Row] = []
    follows = None
    for place in sorted(parts):
        row = rows[place]
        text, skipped = row["text"], 0
        if (part := parts[place]) and text == row["form"] and part in text:
            skipped = 0 if text.startswith(part) else text.rindex(part)
            text = part
        start = row["start"] + skipped
        if spans and start == row["start"] and place == follows:
            spans[-1]["text"] += (
                rows[place - 1]["spaces"] + text[max(spans[-1]["end"] - start, 0) :]
            )
            spans[-1]["end"] = start + len(text)
        else:
            spans.append({"start": start, "end": start + len(text), "text": text})
        follows = place + 1 if start + len(text) == row["end"] else None
    return spans
