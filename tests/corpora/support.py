"""Small corpora, and what must hold of any run of annotate."""

import csv
import io
import json
import random
from pathlib import Path

from polars.testing import assert_frame_equal

import arcbias
from arcbias.treebank.documents import visible
from tests.support import write

SENTENCES = ("She didn't sleep.", "Dr. Bo ate it in the café.", "Yes, she was unhappy!")


def prose(seed, sentences=4):
    chance = random.Random(seed)
    return " ".join(chance.choices(SENTENCES, k=sentences)) + f" She ate {seed}."


def records(numbers, sentences=4):
    return [{"id": f"{n:04}", "year": 1990 + n % 3, "text": prose(n, sentences)} for n in numbers]


def as_json_lines(rows):
    return "".join(json.dumps(each) + "\n" for each in rows)


def as_csv(rows, **dialect):
    writer = csv.DictWriter(content := io.StringIO(), list(rows[0]), **dialect)
    writer.writeheader()
    writer.writerows(rows)
    return content.getvalue()


def corpus(rows, name="corpus.jsonl"):
    return write(Path(name), as_json_lines(rows))


def assert_holds_just(run, texts):
    """Each document is there once, and its words' offsets cut out all of its text, once."""
    documents, arcs = run.table("documents"), run.table("arcs")
    assert documents["document"].to_list() == list(texts)
    assert arcs.filter(id=1)["sentence"].to_list() == list(range(documents["sentences"].sum()))
    assert arcs["document"].to_list() == [
        name for name, words in documents["document", "words"].rows() for _ in range(words)
    ]
    written = arcbias.treebank.as_written(arcs)
    tokens = dict.fromkeys(texts, "")
    for name, start, end, token in zip(
        *arcs["document", "start", "end"], written["token"], strict=True
    ):
        assert token is None or texts[name][start:end] == token
        tokens[name] += token or ""
    for name, text in texts.items():
        assert "".join(visible(tokens[name]).split()) == "".join(visible(text).split())


def assert_same_tables(first, second):
    first, second = (arcbias.open_run(getattr(each, "folder", each)) for each in (first, second))
    assert first.tables == second.tables
    for name in first.tables:
        assert_frame_equal(first.table(name), second.table(name), check_exact=True)
