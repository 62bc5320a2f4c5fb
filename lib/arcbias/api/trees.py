"""Draw a tree, a gold tree beside its parses, or a derivation."""

from collections.abc import Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path

import polars as pl

from arcbias._core.errors import ArcbiasError, counted
from arcbias._core.printable import printable
from arcbias._core.terminal import text_table
from arcbias.api.scoring import aligned
from arcbias.drawing.trees.drawing import Drawing
from arcbias.drawing.trees.panels import (
    MOVE_COLUMNS,
    Panel,
    compared,
    derivation,
    is_right_to_left,
    weighing_of,
)
from arcbias.evaluation.alignment import align
from arcbias.tools.evaluate.pairing import system_names
from arcbias.treebank.arcs import HEAD_CELLS
from arcbias.treebank.checked import TreebankLike, arc_table_of, as_polars, checked
from arcbias.treebank.origins import files_behind
from arcbias.treebank.parsable import LONGEST_SENTENCE
from arcbias.treebank.surface import SENTENCE

_MOST_ITEMS_LISTED = 4


def draw(
    words: TreebankLike,
    *parses: TreebankLike,
    sentence: str | int | None = None,
    names: Sequence[str] | None = None,
) -> Drawing:
    """Draw a sentence's tree. With `parses` of its text, draw them too and mark the differences.

    If `words` has several sentences, `sentence` chooses one: text is its `sent_id`, and a number is
    its value in the column `sentence`. `names` are the headings of the parses.

    To draw a derivation move by move, give the table from `arcbias.derive` in place of a parse, or
    by itself.
    """
    words, *others = (
        each if isinstance(each, str | PathLike) else as_polars(each) for each in (words, *parses)
    )
    return replace(_drawing(words, others, sentence, names), sources=files_behind(words, *others))


def _drawing(
    words: TreebankLike,
    parses: Sequence[TreebankLike],
    sentence: str | int | None,
    names: Sequence[str] | None,
) -> Drawing:
    if _is_derivation(words) and not parses:
        return _of_moves(tree_built_by(words), words)  # type: ignore[arg-type]
    if len(parses) == 1 and _is_derivation(parses[0]):
        return _of_moves(one_sentence(arc_table_of(words), sentence), parses[0])  # type: ignore[arg-type]
    if not parses:
        return drawn(arc_table_of(words), [], sentence, [])
    if names is None:
        paths = [Path(each) for each in parses if isinstance(each, str | PathLike)]
        gold = Path(words) if isinstance(words, str | PathLike) else None
        numbered = [f"parse {number}" for number in range(1, len(parses) + 1)]
        names = system_names(paths, gold) if len(paths) == len(parses) else numbered
    names = [names] if isinstance(names, str) else names
    if len(names) != len(parses):
        raise ArcbiasError(f"{counted(len(names), 'name')} for {counted(len(parses), 'parse')}")
    gold_words = arc_table_of(words)
    try:
        alignments = [aligned(words, gold_words, each) for each in parses]
    except ArcbiasError as error:
        if (gold_words["id"] == 1).sum() > 1:
            raise
        raise ArcbiasError(
            f"{error}. To draw one sentence of many, give both whole, and sentence="
        ) from None
    return drawn(gold_words, alignments, sentence, names)


def drawn(
    gold: pl.DataFrame,
    alignments: Sequence[pl.DataFrame],
    sentence: str | int | None,
    names: Sequence[str],
) -> Drawing:
    """`alignments` are of the whole of `gold`."""
    place = _place_of(gold, sentence)
    words = gold.filter(SENTENCE.eq(place))
    if len(words) > LONGEST_SENTENCE:
        raise ArcbiasError(
            f"the sentence has {len(words):,} words; the limit for drawing is {LONGEST_SENTENCE:,}"
        )
    if not alignments:
        return Drawing(_title(words), [_tree(words)])
    number = alignments[0].filter(id=1)["sentence"][place]
    return Drawing(_title(words), compared(alignments, number, names))


def one_sentence(words: pl.DataFrame, sentence: str | int | None) -> pl.DataFrame:
    return words.filter(SENTENCE.eq(_place_of(words, sentence)))


def _place_of(words: pl.DataFrame, sentence: str | int | None) -> int:
    """How many of the table's sentences come before the one that is meant."""
    firsts = words.filter(id=1)
    if sentence is None:
        if len(firsts) > 1:
            raise ArcbiasError(
                f"there are {len(firsts):,} sentences; choose one with sentence=0, or by sent_id"
            )
        return 0
    column = "sent_id" if isinstance(sentence, str) else "sentence"
    found = (firsts[column] == sentence).arg_true()
    if len(found) > 1:
        raise ArcbiasError(f"{len(found):,} sentences have the {column} {sentence!r}")
    if found.is_empty():
        example = firsts[column][0]
        hint = "" if example is None else f"; the first has {example!r}"
        raise ArcbiasError(f"no sentence has the {column} {sentence!r}{hint}")
    return int(found[0])


def _title(words: pl.DataFrame) -> str:
    return printable(words["sent_id"][0] or "")


def _tree(words: pl.DataFrame) -> Panel:
    if (words["form"] == "_").all():
        words = words.with_columns(form=pl.format("w{}", "id"))
    tree, _ = compared([align(words, words)], words["sentence"][0], [""])
    return tree._replace(title="")


def _is_derivation(given: object) -> bool:
    if not isinstance(given, pl.DataFrame) or "move" not in given or "id" in given:
        return False
    if "step" in given:
        raise ArcbiasError(
            "to draw a model's moves, take them from arcbias.derive(model, sentence)"
        )
    return True


def tree_built_by(moves: pl.DataFrame, words: pl.DataFrame | None = None) -> pl.DataFrame:
    """With `words`, it is their tree, and a dummy root is none of them."""
    if words is None:
        items = pl.concat_list(pl.exclude(MOVE_COLUMNS)).list.max().max()
        words = pl.select(id=pl.int_range(1, moves.select(items).item() + 1, dtype=pl.Int32))
    arcs = words.select(dependent="id").join(moves, "dependent", "left", maintain_order="left")
    head = pl.when(arcs["head"] <= len(words)).then(arcs["head"]).otherwise(0)
    return checked(words.drop(HEAD_CELLS, strict=False).with_columns(arcs["deprel"], head=head))


def _of_moves(words: pl.DataFrame, moves: pl.DataFrame) -> Drawing:
    """A trained parser's tree may not be that of the words, and then both are drawn."""
    panels = [_tree(words)._replace(title="The tree")]
    arcs = moves.drop_nulls("dependent").filter(pl.col("dependent") <= len(words))
    heads = pl.when(pl.col("head") > len(words)).then(0).otherwise("head")
    if "margin" in moves and tree_built_by(moves).height - len(words) in (0, 1):
        built = tree_built_by(moves, words)
        if not built["head", "deprel"].equals(words["head", "deprel"]):
            panels = compared([align(words, built)], words["sentence"][0], ["built"])
    elif moves.is_empty() or not words["head"].gather(arcs["dependent"] - 1).equals(
        arcs.select(heads).to_series()
    ):
        raise ArcbiasError("these moves do not build the tree of this sentence")
    steps, table = derivation(panels[0], moves), _moves_as_text(panels[0], moves)
    return Drawing(_title(words), panels, steps, table)


def _moves_as_text(tree: Panel, moves: pl.DataFrame) -> str:
    """A terminal would reorder a row with several right-to-left words, so those go by number."""
    by_number = is_right_to_left(tree)
    names = {word.id: str(word.id) if by_number else word.form for word in tree.words}

    def listed(items: Sequence[int]) -> str:
        shown = [names.get(item, "ROOT") for item in items[:_MOST_ITEMS_LISTED]]
        return " ".join([*shown, "…"] if len(items) > len(shown) else shown)

    origins = moves.drop(MOVE_COLUMNS, strict=False).columns
    rows = [
        {
            "": number,
            **{f"{name}0 {name}1 …": listed(row[name]) for name in origins},
            "move": row["move"],
            "arc": ""
            if row["dependent"] is None
            else f"{listed([row['head']])} → {listed([row['dependent']])} {row['deprel'] or ''}",
            **weighing_of(row),
        }
        for number, row in enumerate(moves.iter_rows(named=True), 1)
    ]
    return text_table(pl.DataFrame(rows))
