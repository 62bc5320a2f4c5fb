"""From the texts of a shard to their words, which are counted first and parsed later."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from arcbias._core.errors import ArcbiasError
from arcbias._core.text import Piece
from arcbias.corpora.reading import Kind
from arcbias.tools.annotate.job import Work
from arcbias.tools.annotate.plan import CONTENT
from arcbias.tools.annotate.store import COUNTS
from arcbias.treebank.cutting import cut_up, without_arcs
from arcbias.treebank.documents import Passage
from arcbias.treebank.lines import DECLARATION
from arcbias.treebank.reader import read_lines
from arcbias.treebank.surface import STARTS_TOKEN, attribute

Content = dict[str, Any]
"""A passage's CONTENT."""
_PASSAGE = "the passage"
_BEARS_ON_OTHERS = re.compile(r'global\.columns|""""|\n"|\n#.*\s*\Z')
"""CoNLL-U that names its columns, is quoted, or ends in a comment that the next word would get."""


class Batch(NamedTuple):
    """Some passages that the model is known to take."""

    counts: pl.DataFrame
    """Each one's COUNTS."""
    parse: Callable[[], pl.DataFrame] | None
    """None if they have no words."""


def batches_of(passages: pl.DataFrame, work: Work) -> list[Batch]:
    """As large as can be, since much of the work is done once for each different word."""

    def kind_of(each: Content) -> object:
        if each["kind"] != Kind.CONLLU:
            return None
        # What is kept of a column depends on whether all words have it.
        is_alone = work.options.treatment == "keep" or _BEARS_ON_OTHERS.search(each["text"])
        return id(each) if is_alone else each["declaration"]

    groups = groupby(passages.select(*CONTENT).to_dicts(), kind_of)
    if len(passages):
        # What is wrong with the model must not be blamed on a passage.
        work.model()
    return [each for _, group in groups for each in _sound(list(group), work)]


def _sound(batch: list[Content], work: Work) -> Iterator[Batch]:
    """A batch that has a fault is halved, until the passage that is to blame stands alone."""
    try:
        yield _checked(batch, work)
    except ArcbiasError as error:
        if len(batch) > 1:
            yield from _sound(batch[: len(batch) // 2], work)
            yield from _sound(batch[len(batch) // 2 :], work)
            return
        cause, lines = getattr(error, "cause", str(error)), batch[0]["text"].rstrip().count("\n")
        if batch[0]["kind"] != Kind.RECORD:
            cause += f". This line and the next {lines:,} are left out"
        yield Batch(
            pl.DataFrame([(0, 0, 0, [{"line": 1, "cause": cause}])], COUNTS, orient="row"), None
        )


def _checked(batch: list[Content], work: Work) -> Batch:
    model, options = work.model(), work.options
    faults: list[Any] = [None] * len(batch)
    if is_conllu := batch[0]["kind"] == Kind.CONLLU:
        words, faults[0] = _read(batch)
    else:
        words = _split(batch, work)
    is_overlong = pl.col("sentence_length") > model.parser.longest_sentence
    if len(overlong := words.filter(is_overlong, id=1)[_PASSAGE].to_numpy()):
        words = without_arcs(words, is_overlong) if options.treatment == "keep" else words
        words = cut_up(words, is_overlong)
    parse = partial(model.filled, words, options.single_root, options.confidence)
    if is_conllu:
        given = model.given_cells(options.single_root, options.treatment, says=False).that_stay(
            words
        )
        model.check_words(words)
        parse = partial(model.refilled, words, options.single_root, options.confidence, given)
    passages = words[_PASSAGE].to_numpy()
    counted = passages, passages[words["id"] == 1], overlong
    counts = [*(np.bincount(each, minlength=len(batch)) for each in counted), faults]
    return Batch(
        pl.DataFrame(dict(zip(COUNTS, counts, strict=True)), COUNTS), parse if len(words) else None
    )


def _split(batch: list[Content], work: Work) -> pl.DataFrame:
    passages = [
        Passage(each["text"], "", each["start"], 1, each["starts_paragraph"], each["is_last"])
        for each in batch
    ]
    words, *places = work.options.splitting(work.model()).split(passages)
    return words.hstack(list(map(pl.Series, (_PASSAGE, "start", "end"), places)))


def _read(batch: list[Content]) -> tuple[pl.DataFrame, list[dict[str, Any]] | None]:
    """A passage that stands alone may have broken sentences. They are listed beside its words."""
    declaration, texts = batch[0]["declaration"], [f"{each['text']}\n\n" for each in batch]
    firsts = np.cumsum([declaration.count("\n"), *(each.count("\n") for each in texts)])
    piece = Piece("".join([declaration, *texts]).encode())
    words, broken = read_lines([piece], None, len(batch) == 1, "given")
    passage = firsts.searchsorted(words["line"].to_numpy()) - 1
    token = pl.when(STARTS_TOKEN).then(pl.int_range(pl.len())).forward_fill()
    span = attribute("TokenRange").str.extract_groups("^([0-9]{1,18}):([0-9]{1,18})$").gather(token)
    words = words.with_columns(
        pl.Series(_PASSAGE, passage),
        # The writer names the columns wherever that is needed.
        pl.col("comments")
        .str.replace_all(f"(?m){DECLARATION}.*\n?", "")
        .str.strip_suffix("\n")
        .replace("", None),
        line=pl.col("line") - pl.Series(firsts[passage], dtype=pl.Int32),
        start=span.struct[0].cast(pl.Int64),
        end=span.struct[1].cast(pl.Int64),
    )
    return words, broken.select(pl.col("line") - int(firsts[0]), "cause").to_dicts() or None
