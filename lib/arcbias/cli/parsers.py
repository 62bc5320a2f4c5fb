"""`arcbias train`, `describe`, `parse` and `score`."""

import json
import logging
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import BadParameter, Option

import arcbias
from arcbias._core.errors import ArcbiasError, counted, skipped_note
from arcbias._core.printable import printable
from arcbias.cli.options import (
    Abbreviations,
    ByLine,
    Encoding,
    Force,
    Keep,
    ModelName,
    ModelSettings,
    Out,
    ParserFile,
    Preset,
    Replace,
    Seed,
    SingleRoot,
    SkipBroken,
    SystemFile,
    Tokenised,
    check_treatment,
    comma_separated,
    input_argument,
    model_settings,
    output_option,
    settings_in,
)

log = logging.getLogger(__name__)

AsJson = Annotated[bool, Option("--json", help="Print JSON.")]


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
        Option(help="Trees to choose the epoch, score and calibrate on.", metavar="FILE"),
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
    from arcbias.pipeline.card import scores_in_words, size_in_words
    from arcbias.pipeline.files import is_model
    from arcbias.treebank.origins import files_behind

    others = [Path(each).expanduser() for each in (algorithm, parser, dev) if each]
    target = Destination(model, [*treebanks, *files_behind(*treebanks), *others], force)
    target.holding("a model").check(is_model)
    result = arcbias.train(treebanks, algorithm, **keys, **settings)  # type: ignore[arg-type]
    with target.writing(has_mark=is_model) as draft:
        draft.write_bytes(result.to_bytes())
    taught, held_out = (
        [each for each in result.material if each.role == role] for role in ("train", "dev")
    )
    target.report(f"{model}: {result.description}, {size_in_words(taught)}")
    if result.unbuilt_trees:
        target.report(unbuilt_in_words(result))
    if held_out:
        scores, skipped = scores_in_words(result.dev_scores), sum(each.skipped for each in held_out)
        names = dev or ", ".join(file for each in held_out for file in each.files)
        role = (
            ", which chose the epoch"
            if "epochs" in result.settings and result.parser.uses_dev
            else ""
        )
        target.report(f"{names}{role}: {scores}{skipped_note(skipped)}")


def describe(model: ModelName, as_json: AsJson = False) -> None:
    """Say what a model learnt from and under which licence, and its parts, settings and scores."""
    card = arcbias.describe(model)
    lines = map(printable, str(card).split("\n"))
    print(json.dumps(asdict(card), indent=2) if as_json else "\n".join(lines))


def parse(
    model: ModelName,
    inputs: Annotated[
        list[Path], input_argument("Plain text, or CoNLL-U. Its heads may be _.", "INPUT...")
    ],
    out: Out = None,
    keep: Keep = False,
    replace: Replace = False,
    confidence: Annotated[
        bool, Option("--confidence", help="Put each arc's chance of being right in MISC.")
    ] = False,
    by_line: ByLine = False,
    tokenised: Tokenised = False,
    abbreviations: Abbreviations = None,
    tokens_only: Annotated[
        bool, Option("--tokens-only", help="Split the text, and neither tag nor parse it.")
    ] = False,
    system: SystemFile = None,
    parser: ParserFile = None,
    assignments: ModelSettings = None,
    single_root: SingleRoot = None,
    force: Force = False,
    encoding: Encoding = "utf-8",
    skip_broken: SkipBroken = False,
) -> None:
    """Parse files. A model that tags also splits plain text, and gives tags and lemmas."""
    settings = model_settings(assignments, system, parser)
    check_treatment(keep, replace)
    if tokens_only and (keep or replace or confidence):
        raise BadParameter(
            "it fills no column, so leave out the options for that", param_hint="--tokens-only"
        )

    import polars as pl

    from arcbias._core.outputs import CONLL, Destination
    from arcbias.pipeline.given import treatment_of
    from arcbias.pipeline.reading import Splitting, abbreviations_in
    from arcbias.treebank.writer import as_text

    others = filter(None, [system, parser, abbreviations])
    target = Destination(out, [model, *inputs, *others], force).holding(CONLL)
    opened = arcbias.load(model, **settings)
    listed = abbreviations_in(abbreviations, encoding) if abbreviations else ()
    splitting = Splitting(opened.tokeniser, by_line, tokenised, listed)
    sentences = skipped = 0

    def parses() -> Iterator[pl.DataFrame]:
        nonlocal sentences, skipped
        for file in inputs:
            first_id = sentences + 1 if len(inputs) > 1 else None
            parse = opened.parsing(single_root, treatment_of(keep, replace), confidence)
            for words, broken in splitting.pieces(
                file, encoding, skip_broken, first_id, tokens_only
            ):
                sentences, skipped = sentences + words["sentence"].n_unique(), skipped + len(broken)
                yield words if tokens_only else parse(words)

    target.write_text(as_text(parses()))
    log.info("%s: %s%s", opened.description, counted(sentences, "sentence"), skipped_note(skipped))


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
    as_json: AsJson = False,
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
