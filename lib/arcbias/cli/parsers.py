"""`arcbias train`, `arcbias parse` and `arcbias score`."""

import json
import logging
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from arcbias.cli.options import (
    Encoding,
    Force,
    Out,
    Seed,
    SkipBroken,
    comma_separated,
    input_argument,
    keys_and_values,
    output_option,
)
from arcbias.errors import ArcbiasError, counted, skipped_note

log = logging.getLogger(__name__)


def train(
    treebanks: Annotated[list[Path], input_argument("Files, or a treebank's folder.", "TRAIN...")],
    model: Annotated[Path, output_option("The model file to write.")],
    algorithm: Annotated[
        str | None,
        Option(
            help="A transition system, mst, or a TOML file of settings. Default: arc-eager.",
            metavar="NAME|FILE",
        ),
    ] = None,
    parser: Annotated[str, Option(help="builtin, maltparser or mst.", metavar="NAME")] = "builtin",
    features: Annotated[
        list[str] | None,
        Option(
            "--feature",
            help="One feature, such as 'lemma(b0)', or 'default' for all of the system's.",
            metavar="FEATURE",
        ),
    ] = None,
    assignments: Annotated[
        list[str] | None,
        Option("--set", help="A setting, such as allow_root=false.", metavar="KEY=VALUE"),
    ] = None,
    seed: Seed = 0,
    force: Force = False,
    encoding: Encoding = "utf-8",
    skip_broken: SkipBroken = False,
) -> None:
    """Train a parser."""
    from arcbias.outputs import Destination
    from arcbias.parsing.model import train_model
    from arcbias.parsing.registry import algorithms_for, parser_for, parser_named
    from arcbias.releases.store import unpacked
    from arcbias.settings import parse_value
    from arcbias.transitions.algorithm import MST, Algorithm
    from arcbias.treebank.fitness import read_fit
    from arcbias.treebank.layout import training_files

    changes = {key: parse_value(text) for key, text in keys_and_values(assignments)}
    named = Algorithm.named(algorithm or (MST if parser == MST else "arc-eager"))
    (named,) = algorithms_for(parser, [named])
    chosen = named.changed(**changes | ({"features": features} if features else {}))
    if parser == MST and chosen.has_transitions:
        raise ArcbiasError(f"the parser {MST} has no transitions, and cannot run {chosen.system}")
    trainer = parser_for(chosen, parser_named(parser))
    files = training_files(map(unpacked, treebanks))
    own = [file for file in files if any(map(file.is_relative_to, treebanks))]
    settings = [Path(algorithm).expanduser()] if algorithm else []
    target = Destination(model, [*treebanks, *own, *settings], force).holding("a model")
    words, broken = read_fit(files, encoding, skip_broken)
    train_model(trainer, words, chosen, seed, target)
    size = f"{counted(words['sentence'].n_unique(), 'sentence')}, {counted(len(words), 'word')}"
    target.report(
        f"{model}: {chosen.name}, parser {trainer.name}, {size}{skipped_note(len(broken))}"
    )


def parse(
    model: Annotated[
        Path, Argument(help="A file from `arcbias train`.", metavar="MODEL", readable=False)
    ],
    text: Annotated[Path, input_argument("Tagged text. Its heads may be _.", "INPUT")],
    out: Out = None,
    single_root: Annotated[
        bool | None,
        Option(
            "--single-root/--no-single-root",
            help="Give each sentence one root. Default: yes, if the training trees had one.",
        ),
    ] = None,
    force: Force = False,
    encoding: Encoding = "utf-8",
    skip_broken: SkipBroken = False,
) -> None:
    """Parse a file. Its old trees and enhanced graphs go, and all else stays as it is."""
    from arcbias.outputs import CONLL, Destination
    from arcbias.parsing.model import open_model
    from arcbias.treebank.fitness import read_fit
    from arcbias.treebank.writer import as_text

    target = Destination(out, [model, text], force).holding(CONLL)
    with open_model(model) as opened:
        words, broken = read_fit([text], encoding, skip_broken, trees=False)
        parsed = opened.parse(words, single_root)
    target.write_text(as_text(parsed))
    size = f"{counted(parsed['sentence'].n_unique(), 'sentence')}{skipped_note(len(broken))}"
    helped = f" with {counted(len(opened.specialists), 'specialist')}" * bool(opened.specialists)
    log.info("%s%s, parser %s: %s", opened.algorithm.name, helped, opened.parser.name, size)


def score(
    gold: Annotated[Path, input_argument("The right trees.", "GOLD")],
    predicted: Annotated[Path, input_argument("A parse of the same text.", "PREDICTED")],
    second: Annotated[
        Path | None,
        input_argument("Another parse, to test the difference.", "[SECOND]"),
    ] = None,
    preset: Annotated[
        str,
        Option(
            help="ud (labels cut at the colon), malteval (whole labels)"
            " or conll-x (whole labels, no punctuation).",
            metavar="NAME",
        ),
    ] = "ud",
    by: Annotated[
        list[str] | None,
        Option(help="Break down by displacement, length, depth or relation.", metavar="NAME,NAME"),
    ] = None,
    samples: Annotated[
        int, Option(help="Resamples of the paired bootstrap.", min=100, max=1_000_000, metavar="N")
    ] = 10_000,
    seed: Seed = 0,
    as_json: Annotated[bool, Option("--json", help="Print JSON.")] = False,
    encoding: Encoding = "utf-8",
    skip_broken: SkipBroken = False,
) -> None:
    """Score a parse against the gold trees, or compare two."""
    from arcbias.report.scorecard import scorecard, scorecard_text
    from arcbias.treebank.alignment import read_aligned

    files = [predicted, second] if second else [predicted]
    parses, skipped = read_aligned(gold, files, encoding, skip_broken)
    card = scorecard(files, parses, preset, comma_separated(by), samples, seed)
    card["skipped_sentences"] = skipped
    print(json.dumps(card, indent=2) if as_json else scorecard_text(card))
