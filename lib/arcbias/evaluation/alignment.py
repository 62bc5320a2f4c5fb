"""Set a parse beside the gold trees of the same text, whatever its tokens and sentences are.

The *alignment* has a row for each gold word, with the parse's word that lies in the same place, and
a row for each word of the parse that has no such partner. A column's name starts with `pred_` if it
is of the parse. Where a row lacks one of the two words, that word's columns are null.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import polars as pl

from arcbias._core.errors import ArcbiasError, TreebankError
from arcbias.evaluation.spans import LONGEST_MULTIWORD_SPAN, NOBODY, paired, with_tokens
from arcbias.treebank.arcs import ARC_SCHEMA, is_delexicalised
from arcbias.treebank.reader import Loaded, read_files

Names = tuple[Path | str, Path | str]
"""What a message calls the gold trees and the parse."""

ELSEWHERE = -1
"""The `pred_head` of a word whose head is no gold word of the same sentence."""
ROOT_ROW = -1
"""In `head_row` and `pred_head_row`, which give the row of the alignment that has a word's head."""

ANNOTATION = ("form", "lemma", "upos", "xpos", "feats", "deprel", "deps")
_SHAPE = ("sentence_length", "displacement", "depth", "is_nonprojective", "siblings")
_TOKENS = ("token", "end", "sentence_end", "multiword_token")
_PARSES_NUMBERS = {"sentence": "parse_sentence", "id": "parse_id", "head": "parse_head"}
_TABLES = ("the gold table", "the parse")
_QUOTED_CHARACTERS = 20
_GOLD_ALONE = "--skip-broken leaves out only sentences that are broken in the gold file"


class CannotSkipError(ArcbiasError):
    """A sound parse that cannot be scored, through a fault of the gold file."""


def align(gold: pl.DataFrame, parse: pl.DataFrame, names: Names = _TABLES) -> pl.DataFrame:
    """The alignment of two sound arc tables. Raises ArcbiasError if their texts differ.

    Every row has the gold `sentence` that it lies in, with that one's `sent_id` and length.
    `pred_head` is numbered as the gold words are, so it can be compared with `head`.
    """
    own = ARC_SCHEMA.names()
    gold, parse = _with_same_text(gold.select(own), parse.select(own), names)
    _refuse_other_order(gold, parse, names)
    pairing = paired(gold, parse)
    if pairing.too_long != NOBODY:
        raise ArcbiasError(
            f"{_place(names[0], gold, pairing.too_long)}: the multiword tokens of the two files"
            f" overlap over more than {LONGEST_MULTIWORD_SPAN:,} words, which is the limit"
        )
    left, right = _side(gold, pairing.gold), _side(parse, pairing.parse)
    right = right.rename(lambda name: _PARSES_NUMBERS.get(name, f"pred_{name}"))

    firsts = gold.filter(id=1)
    start = left["start"].fill_null(right["pred_start"])
    around = firsts["start"].search_sorted(start, side="right").cast(pl.Int64) - 1
    ordinal = pl.coalesce(pl.col("ordinal"), around)
    numbers = firsts["sentence"]
    if numbers.is_duplicated().any():
        # Tables that were joined end to end use each number several times.
        numbers = pl.int_range(len(firsts), dtype=pl.Int32, eager=True)
    of_sentence = {"sentence": numbers, **firsts.select("sent_id", "sentence_length").to_dict()}
    rows = left.hstack(right).with_columns(
        **{name: pl.lit(values).gather(ordinal) for name, values in of_sentence.items()}
    )

    at_head = pl.col("pred_head_row").clip(0)
    is_near = pl.col("sentence").gather(at_head) == pl.col("sentence")
    head = pl.coalesce(pl.when(is_near).then(pl.col("id").gather(at_head)), ELSEWHERE)
    return rows.drop("ordinal", "pred_ordinal").with_columns(
        pred_head=pl.when(parse_head=0).then(0).when(pl.col("parse_head") > 0).then(head)
    )


def read_aligned(
    gold: Path, parses: Sequence[Path], encoding: str, skip_broken: bool
) -> tuple[list[pl.DataFrame], int]:
    """The alignment of each file, and the number of broken gold sentences that were skipped."""
    loaded = read_files([gold], encoding, skip_broken)
    aligned = [
        align(loaded.arcs, read_parse(path, loaded, encoding), (gold, path)) for path in parses
    ]
    return aligned, len(loaded.broken)


def read_parse(path: Path, gold: Loaded, encoding: str) -> pl.DataFrame:
    """A parse, without the sentences that were skipped as broken in the gold file.

    No other is ever skipped, since that would reward a parser for failing.
    """
    parse = read_files([path], encoding, skip_broken=len(gold.broken) > 0)
    if gold.broken.is_empty():
        return parse.arcs
    is_sound, blocks = _blocks(gold).is_not_null(), _blocks(parse)
    if len(blocks) != len(is_sound):
        _refuse_other_sentences(gold, parse.arcs, path)
        return parse.arcs
    for _, line, cause in parse.broken.filter(is_sound.filter(blocks.is_null())).iter_rows():
        raise TreebankError(path, line, f"{cause}; {_GOLD_ALONE}")
    kept = parse.arcs.filter(pl.col("sentence").is_in(blocks.filter(is_sound).implode()))
    if _sentence_texts(kept).str.join().item() != _sentence_texts(gold.arcs).str.join().item():
        _refuse_other_sentences(gold, parse.arcs, path)
    return kept


def _refuse_other_sentences(gold: Loaded, parse: pl.DataFrame, path: Path) -> None:
    """If a parse has all the gold text and more, the skipping is at fault and not the parse."""
    text, place, sentences = _sentence_texts(parse).str.join().item(), 0, _sentence_texts(gold.arcs)
    for sentence in sentences:
        if (place := text.find(sentence, place)) < 0:
            return
        place += len(sentence)
    if len(text) > sentences.str.len_chars().sum():
        file, line, _ = gold.broken.row(0)
        raise CannotSkipError(
            f"the broken sentence at {file}:{line} cannot be skipped, since {path} splits the text"
            " into other sentences; mend the gold file"
        )


def _sentence_texts(words: pl.DataFrame) -> pl.Series:
    sentences = with_tokens(words).group_by("sentence", maintain_order=True)
    return sentences.agg(pl.col("token").str.join())["token"].str.normalize()


def _blocks(file: Loaded) -> pl.Series:
    """Each of the file's sentences in turn: its number, or null if it is broken."""
    sound = file.arcs.filter(id=1).select("line", "sentence")
    return pl.concat([sound, file.broken.select("line")], how="diagonal").sort("line")["sentence"]


def _side(words: pl.DataFrame, rows: np.ndarray) -> pl.DataFrame:
    """One file's columns of the alignment. `rows` says which of its words each row has."""
    ids, heads = words["id"].to_numpy(), words["head"].to_numpy()
    before = np.arange(len(words)) - ids
    # Each sentence's root gets a number of its own, below those of the words.
    family = np.where(heads > 0, before + heads + len(words), before + 1)
    row_of = np.flatnonzero(rows != NOBODY)
    words = words.with_columns(
        head_row=np.where(heads > 0, row_of[before + heads], ROOT_ROW),
        siblings=(np.bincount(family)[family] - 1).astype(np.int32),
        ordinal=np.cumsum(ids == 1) - 1,
        sentence_end=words["end"].gather(before + words["sentence_length"].to_numpy()),
    )
    columns = (*_PARSES_NUMBERS, *ANNOTATION, *_SHAPE, *_TOKENS, "start", "head_row", "ordinal")
    return words.select(columns)[pl.Series(rows).replace(NOBODY, None)]


def _with_same_text(
    gold: pl.DataFrame, parse: pl.DataFrame, names: Names
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Both tables `with_tokens`."""
    for sides in _spellings(gold, parse):
        texts = [side["token"].str.join().item() for side in sides]
        if texts[0] == texts[1]:
            return sides
    pairs = enumerate(zip(*texts, strict=False))
    same = next((place for place, (a, b) in pairs if a != b), min(map(len, texts)))
    first, second = map(_describe, names, sides, texts, (same, same))
    raise ArcbiasError(f"the texts differ, spaces aside: {second}, but {first}")


def _spellings(
    gold: pl.DataFrame, parse: pl.DataFrame
) -> Iterator[tuple[pl.DataFrame, pl.DataFrame]]:
    """The files as they are, and then without the differences that are none of the text's."""
    yield with_tokens(gold), with_tokens(parse)
    composed = pl.col("form", "lemma", "multiword_token").str.normalize()
    gold, parse = gold.with_columns(composed), parse.with_columns(composed)
    # A parser that is given the gold words may not write their tokens back, as in CoNLL-X.
    if gold["id", "form"].equals(parse["id", "form"]):
        parse = parse.with_columns(gold["multiword_token"])
    yield with_tokens(gold), with_tokens(parse)


def _refuse_other_order(gold: pl.DataFrame, parse: pl.DataFrame, names: Names) -> None:
    """Where a licence withholds the forms, the text is the same in any order of the sentences."""
    if is_delexicalised(gold["form"]):
        name = "sent_id" if gold["sent_id"].count() and parse["sent_id"].count() else "sentence"
        own, other = (each.filter(id=1)[name] for each in (gold, parse))
        if not own.equals(other) and own.sort().equals(other.sort()):
            raise ArcbiasError(f"{names[1]} has the sentences of {names[0]} in another order")


def _describe(name: Path | str, words: pl.DataFrame, text: str, character: int) -> str:
    if character == len(text):
        return f"{name} has no more words"
    row = int(words["end"].search_sorted(character, side="right"))
    quoted = text[character : character + _QUOTED_CHARACTERS]
    return f"{_place(name, words, row)} has {words['token'][row]!r} (the text goes on {quoted!r})"


def _place(name: Path | str, words: pl.DataFrame, row: int) -> str:
    if not isinstance(name, Path) or words["line"][row] is None:
        return f"row {row} of {name}"
    return f"{name}:{words['line'][row] - (words['multiword_token'][row] is not None)}"
