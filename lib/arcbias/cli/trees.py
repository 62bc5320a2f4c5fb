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
        str, Argument(help="A name, a system's Python file, or a TOML file.", metavar="SYSTEM")
    ],
    file: Annotated[Path | None, input_argument("Trees for the oracle to build.", "[FILE]")] = None,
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
    """Show how a transition system builds a tree, move by move."""
    if (file is None) == (random is None):
        raise BadParameter("give either a FILE or --random LENGTH")
    if random and sentence is not None:
        raise BadParameter("a random tree is no sentence of a file", param_hint="--sentence")
    changes = settings_in(assignments)

    from arcbias.api.trees import one_sentence
    from arcbias.parsers.algorithm import Algorithm
    from arcbias.treebank.reader import read_files

    algorithm = Algorithm.of(system).changed(**changes)
    if file:
        words = read_files([file], encoding, skip_broken).arcs
        words = one_sentence(words, _chosen(words, sentence))
        moves = arcbias.derive(algorithm, words)
    else:
        moves = arcbias.derive(algorithm, random or 0, seed=seed)
        words = arcbias.random_trees(algorithm, random or 0, 1, seed=seed).drop("deprel")
    _put(arcbias.draw(words, moves), out, width, [Path(system), *filter(None, [file])], force)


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
