"""`arcbias show` and `arcbias derive`."""

import logging
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, BadParameter, Option

import arcbias
from arcbias._core.errors import ArcbiasError
from arcbias.cli.options import (
    Encoding,
    Force,
    Seed,
    SkipBroken,
    input_argument,
    output_option,
    settings_in,
)

if TYPE_CHECKING:
    import polars as pl

    from arcbias.drawing.trees.drawing import Drawing

Sentence = Annotated[
    str | None,
    Option(help="A sent_id, or a sentence's number from 0. Default: the first.", metavar="ID"),
]
Picture = Annotated[Path | None, output_option("A .svg or .tex file. Default: the terminal.")]
Width = Annotated[
    int | None,
    Option(help="The pixels after which a picture's line breaks.", min=100, metavar="N"),
]

log = logging.getLogger(__name__)


def show(
    file: Annotated[Path, input_argument("Trees, such as the gold ones.", "FILE")],
    parses: Annotated[
        list[Path] | None, input_argument("Parses of the same text, to compare.", "[PARSE...]")
    ] = None,
    sentence: Sentence = None,
    out: Picture = None,
    width: Width = None,
    force: Force = False,
    encoding: Encoding = "utf-8",
    skip_broken: SkipBroken = False,
) -> None:
    """Draw a tree, or a gold tree beside its parses with the differences marked."""
    from arcbias.api.trees import drawn
    from arcbias.evaluation.alignment import align, read_parse
    from arcbias.tools.evaluate.pairing import system_names
    from arcbias.treebank.reader import read_files

    gold, paths = read_files([file], encoding, skip_broken), parses or []
    aligned = [align(gold.arcs, read_parse(each, gold, encoding), (file, each)) for each in paths]
    drawing = drawn(gold.arcs, aligned, _chosen(gold.arcs, sentence), system_names(paths, file))
    _put(drawing, out, width, [file, *paths], force)


def derive(
    system: Annotated[
        str, Argument(help="A name, a system's Python or TOML file, or a model.", metavar="SYSTEM")
    ],
    file: Annotated[
        Path | None, input_argument("Trees for the oracle to build, or a model's input.", "[FILE]")
    ] = None,
    random: Annotated[
        int | None, Option(help="Move at random over so many words.", min=1, metavar="LENGTH")
    ] = None,
    sentence: Sentence = None,
    assignments: Annotated[
        list[str] | None,
        Option("--set", help="A setting, such as root=right.", metavar="KEY=VALUE"),
    ] = None,
    seed: Seed = 0,
    out: Picture = None,
    width: Width = None,
    force: Force = False,
    encoding: Encoding = "utf-8",
    skip_broken: SkipBroken = False,
) -> None:
    """Show how a transition system or a trained model builds a tree, move by move."""
    if (file is None) == (random is None):
        raise BadParameter("give either a FILE or --random LENGTH")
    if random and sentence is not None:
        raise BadParameter("a random tree is no sentence of a file", param_hint="--sentence")
    changes = settings_in(assignments)

    from arcbias.api.trees import one_sentence
    from arcbias.parsers.algorithm import Algorithm
    from arcbias.parsers.choices import names_model_file
    from arcbias.pipeline.reading import Splitting
    from arcbias.treebank.reader import read_files

    if names_model_file(system):
        if file is None:
            raise BadParameter("a model takes a FILE", param_hint="--random")
        model = arcbias.load(system, **changes)
        words = Splitting(model.tokeniser).read(file, encoding, skip_broken).arcs
        words, moves = _as_parsed(model, one_sentence(words, _chosen(words, sentence)))
    elif file:
        words = read_files([file], encoding, skip_broken).arcs
        words = one_sentence(words, _chosen(words, sentence))
        moves = arcbias.derive(Algorithm.of(system).changed(**changes), words)
    else:
        algorithm = Algorithm.of(system).changed(**changes)
        moves = arcbias.derive(algorithm, random or 0, seed=seed)
        words = arcbias.random_trees(algorithm, random or 0, 1, seed=seed).drop("deprel")
    _put(arcbias.draw(words, moves), out, width, [Path(system), *filter(None, [file])], force)


def _as_parsed(model: "arcbias.Model", words: "pl.DataFrame") -> tuple["pl.DataFrame", ...]:
    """The words with their gold tree, or else with the model's; and the model's moves."""
    from arcbias.api.trees import tree_built_by
    from arcbias.pipeline.given import given_heads
    from arcbias.treebank.arcs import HEAD_CELLS

    heads = given_heads(words, model.roots)
    words = words.with_columns(head=heads).drop(HEAD_CELLS, strict=False)
    moves = arcbias.derive(model, words)
    if heads.has_nulls():
        words = tree_built_by(moves, model.parse(words, replace=True))
    return words, moves


def _chosen(words: "pl.DataFrame", typed: str | None) -> str | int:
    """A sent_id comes first, since many treebanks number their sentences from 1 in it."""
    count = words["sentence"].n_unique()
    if typed is None:
        if count > 1:
            log.info(f"This is the first of {count:,} sentences; choose another with --sentence")
        return 0
    number = typed.removeprefix("#")
    if typed in words["sent_id"] or not number.isdecimal():
        return typed
    if int(number) >= count:
        raise ArcbiasError(
            f"no sentence has the sent_id {typed}, and their numbers end at {count - 1}"
        )
    return int(number)


def _put(
    drawing: "Drawing", out: Path | None, width: int | None, inputs: list[Path], force: bool
) -> None:
    from arcbias._core.outputs import Destination

    if out is None or out == Path("/dev/stdout"):
        print(drawing.text(colour=sys.stdout.isatty() and not os.environ.get("NO_COLOR")))
    else:
        drawing.write(Destination(out, inputs, force), width)
        print(out)
