"""Tokens and Penn tags for raw text, from NLTK. Neither needs a download."""

import json
import random
import re
import shlex
import sys
from importlib.util import find_spec
from pathlib import Path

import polars as pl

from arcbias._core.errors import ArcbiasError

_PASSES = 3


def require_nltk() -> None:
    if find_spec("nltk") is None:
        raise ArcbiasError(
            "raw text needs NLTK, which is in the extra arcbias[text]. To install it:"
            f" {shlex.quote(sys.executable)} -m pip install nltk"
        )


def token_spans(text: str) -> list[tuple[int, int]]:
    from nltk.tokenize import TreebankWordTokenizer

    # The tokeniser rewrites quotation marks, and can then fail to find them. It splits @ off alike.
    plain = re.sub(r"[\"“”]|''", lambda match: "@" * len(match[0]), text)
    plain = plain.replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")
    return list(TreebankWordTokenizer().span_tokenize(plain))


def train_tagger(words: pl.DataFrame, file: Path) -> None:
    from nltk.tag.perceptron import PerceptronTagger

    tagger = PerceptronTagger(load=False)
    sentences = _by_sentence(words, "form", "xpos").iter_rows()
    random.seed(0)  # NLTK shuffles with the global generator.
    tagger.train([list(zip(*each, strict=True)) for each in sentences], nr_iter=_PASSES)
    file.write_text(json.dumps([tagger.model.weights, tagger.tagdict, sorted(tagger.classes)]))


def tags_of(words: pl.DataFrame, file: Path) -> pl.Series:
    from nltk.tag.perceptron import PerceptronTagger

    tagger = PerceptronTagger(load=False)
    tagger.model.weights, tagger.tagdict, tagger.model.classes = json.loads(file.read_text())
    sentences = _by_sentence(words, "form")["form"].to_list()
    return pl.Series([tag for forms in sentences for _, tag in tagger.tag(forms)])


def _by_sentence(words: pl.DataFrame, *columns: str) -> pl.DataFrame:
    sentence = (pl.col("id") == 1).cum_sum()
    return words.group_by(sentence, maintain_order=True).agg(*columns).select(columns)
