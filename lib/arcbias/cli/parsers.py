"""`arcbias train`, `arcbias parse` and `arcbias score`."""

import json
import logging
from pathlib import Path
from typing import Annotated

from typer import Argument, BadParameter, Option

import arcbias
from arcbias._core.errors import ArcbiasError, counted, skipped_note
from arcbias.cli.options import (
    ByLine,
    Encoding,
    Force,
    Out,
    ParserFile,
    Preset,
    Seed,
    SkipBroken,
    SystemFile,
    comma_separated,
    input_argument,
    output_option,
    settings_in,
)

log = logging.getLogger(__name__)


def train(
    treebanks: Annotated[list[Path], input_argument("Files, or a treebank's folder.", "TRAIN...")],
    model: Annotated[Path, output_option("The model file to write.")],
    algorithm: Annotated[
        str | None,
        Option(
            help="A name, a system's or a parser's Python file, or a TOML file of keys."
            " Default: accurate.",
            metavar="NAME|FILE",
        ),
    ] = None,
    parser: Annotated[
        str | None,
        Option(
            help="builtin (the default), maltparser, mst, or a Python file.", metavar="NAME|FILE"
        ),
    ] = None,
    dev: Annotated[
        Path | None,
        Option(help="Trees to choose the epoch and score the model on.", metavar="FILE"),
    ] = None,
    features: Annotated[
        list[str] | None,
        Option(
            "--feature",
            help="One feature, such as 'lemma(b0)', or the set 'default' or 'rich'.",
            metavar="FEATURE",
        ),
    ] = None,
    assignments: Annotated[
        list[str] | None,
        Option("--set", help="A setting, such as beam=4.", metavar="KEY=VALUE"),
    ] = None,
    seed: Seed = 0,
    force: Force = False,
    encoding: Encoding = "utf-8",
    skip_broken: SkipBroken = False,
) -> None:
    """Train a parser."""
    flags = {key: value for key, value in {"parser": parser, "features": features}.items() if value}
    keys = {"dev": dev, "seed": seed, "encoding": encoding, "skip_broken": skip_broken}
    settings = settings_in(assignments) | flags
    for key in settings.keys() & {*keys, "words", "algorithm"}:
        raise BadParameter(f"{key} is no setting of an algorithm", param_hint="--set")

    from arcbias._core.outputs import Destination
    from arcbias.api.parsing import unbuilt_in_words
    from arcbias.pipeline.files import is_model
    from arcbias.treebank.origins import files_behind

    others = [Path(each).expanduser() for each in (algorithm, parser, dev) if each]
    target = Destination(model, [*treebanks, *files_behind(*treebanks), *others], force)
    target.holding("a model").check(is_model)
    result = arcbias.train(treebanks, algorithm, **keys, **settings)  # type: ignore[arg-type]
    with target.writing(has_mark=is_model) as draft:
        draft.write_bytes(result.to_bytes())
    _, sentences, words, skipped = result.material["train"]
    size = f"{counted(sentences, 'sentence')}, {counted(words, 'word')}{skipped_note(skipped)}"
    target.report(f"{model}: {result.description}, {size}")
    if result.unbuilt_trees:
        target.report(unbuilt_in_words(result))
    if held_out := result.material.get("dev"):
        scores = ", ".join(f"{name.upper()} {each:.2f}" for name, each in result.dev_scores.items())
        names = dev or ", ".join(held_out.files)
        role = (
            ", which chose the epoch"
            if "epochs" in result.settings and result.parser.uses_dev
            else ""
        )
        target.report(f"{names}{role}: {scores}{skipped_note(held_out.skipped)}")


def parse(
    model: Annotated[
        Path, Argument(help="A file from `arcbias train`.", metavar="MODEL", readable=False)
    ],
    text: Annotated[Path, input_argument("Plain text, or CoNLL-U. Its heads may be _.", "INPUT")],
    out: Out = None,
    system: SystemFile = None,
    parser: ParserFile = None,
    assignments: Annotated[
        list[str] | None,
        Option("--set", help="A neural model's device, threads or encoder.", metavar="KEY=VALUE"),
    ] = None,
    single_root: Annotated[
        bool | None,
        Option(
            "--single-root/--no-single-root",
            help="Give each sentence one root. Default: yes, if the training trees had one.",
        ),
    ] = None,
    by_line: ByLine = False,
    force: Force = False,
    encoding: Encoding = "utf-8",
    skip_broken: SkipBroken = False,
) -> None:
    """Parse a file. Its old trees and enhanced graphs go. A model that tags gives its own tags."""
    settings = {**settings_in(assignments), "system": system, "parser": parser}

    from arcbias._core.outputs import CONLL, Destination
    from arcbias.treebank.writer import as_text

    target = Destination(out, [model, text, *filter(None, [system, parser])], force).holding(CONLL)
    opened = arcbias.load(model, **settings)
    words, broken = opened.read(text, encoding, skip_broken, by_line)
    parsed = opened.parse_checked(words, single_root)
    target.write_text(as_text(parsed))
    size = f"{counted(parsed['sentence'].n_unique(), 'sentence')}{skipped_note(len(broken))}"
    log.info("%s: %s", opened.description, size)


def score(
    gold: Annotated[Path, input_argument("The right trees.", "GOLD")],
    predicted: Annotated[Path, input_argument("A parse of the same text.", "PREDICTED")],
    second: Annotated[
        Path | None,
        input_argument("Another parse, to test the difference.", "[SECOND]"),
    ] = None,
    preset: Preset = "ud",
    by: Annotated[
        list[str] | None,
        Option(
            help="Error profiles: sentence_length, arc_length, displacement, depth, siblings,"
            " nonprojectivity, relation or tag.",
            metavar="NAME,NAME",
        ),
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Print JSON.")] = False,
    encoding: Encoding = "utf-8",
    skip_broken: SkipBroken = False,
) -> None:
    """Score a parse against the gold trees, or compare two. For more, see evaluate."""
    from arcbias.cli.scorecard_text import scorecard, scorecard_text
    from arcbias.evaluation.alignment import read_aligned
    from arcbias.evaluation.profiles import factor_named
    from arcbias.evaluation.scores import Scores

    if gold.is_dir() or predicted.is_dir():
        raise ArcbiasError("score takes files; for folders of them, use arcbias evaluate")
    factors = list(map(factor_named, comma_separated(by)))
    files = [predicted, second] if second else [predicted]
    parses, skipped = read_aligned(gold, files, encoding, skip_broken)
    card = scorecard(files, [Scores(each, preset) for each in parses], factors)
    card = {"preset": preset, **card, "skipped_sentences": skipped}
    print(json.dumps(card, indent=2) if as_json else scorecard_text(card))
