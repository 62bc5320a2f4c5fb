"""`arcbias negation`, `arcbias simplify` and `arcbias rules`."""

import json
import logging
import sys
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, BadParameter, Option

import arcbias
from arcbias._core.errors import counted, skipped_note
from arcbias._core.storage import write_parquet_pieces
from arcbias.cli.options import (
    ByLine,
    Encoding,
    Force,
    Out,
    ParserFile,
    SkipBroken,
    SystemFile,
    format_option,
    input_argument,
    keys_and_values,
)

if TYPE_CHECKING:
    import polars as pl

    from arcbias._core.outputs import Destination
    from arcbias.applications.negation.annotation import Found, Text

Changes = Annotated[
    list[str] | None,
    Option("--set", help="Override a key of the rules with a TOML value.", metavar="KEY=VALUE"),
]
ModelOption = Annotated[
    Path | None, Option(help="Parse with this file from `arcbias train`.", metavar="FILE")
]
Train = Annotated[
    Path | None,
    Option(help="Train a parser on this treebank, such as English-EWT.", metavar="FILE"),
]

log = logging.getLogger(__name__)


def negation(
    path: Annotated[
        Path, input_argument("Plain text, CoNLL-U, *SEM 2012 columns or BioScope XML.", "INPUT")
    ],
    model: ModelOption = None,
    system: SystemFile = None,
    parser: ParserFile = None,
    train: Train = None,
    rules: Annotated[
        str | None,
        Option(help="starsem, bioscope, or a file. Default: by the input.", metavar="NAME|FILE"),
    ] = None,
    changes: Changes = None,
    out: Out = None,
    form: Annotated[
        str | None,
        format_option(
            "text marks the scopes. Default: input, or json or parquet by --out.",
            "input",
            "json",
            "parquet",
            "text",
        ),
    ] = None,
    evaluate: Annotated[
        bool, Option("--evaluate", help="Score against the input's own annotation.")
    ] = False,
    predicted: Annotated[
        Path | None, Option(help="With --evaluate: score this file's negations.", metavar="FILE")
    ] = None,
    as_json: Annotated[
        bool, Option("--json", help="Print JSON: the negations or, with --evaluate, the scores.")
    ] = False,
    by_line: ByLine = False,
    force: Force = False,
    encoding: Encoding = "utf-8",
    skip_broken: SkipBroken = False,
) -> None:
    """Find negation cues, their scopes and the events that they negate."""
    if as_json and not evaluate:
        if form not in (None, "json"):
            raise BadParameter(f"cannot go with --format {form}", param_hint="--json")
        form = "json"
    if not form and out and out.suffix.lower() in (".json", ".parquet"):
        form = out.suffix.lower().removeprefix(".")
    if form and not out and (evaluate or form == "parquet"):
        raise BadParameter(f"{form} needs --out here", param_hint="--format")
    if predicted and not evaluate:
        raise BadParameter("needs --evaluate", param_hint="--predicted")
    if predicted and (model or train or rules or changes or out):
        raise BadParameter("finds and writes nothing itself", param_hint="--predicted")

    from arcbias._core.outputs import JSON, PARQUET, TEXT, Destination
    from arcbias.applications.negation import formats, scoring
    from arcbias.applications.negation.annotation import Found
    from arcbias.applications.negation.search import negations_in
    from arcbias.applications.negation.trees import Parsing
    from arcbias.applications.training import Trainer, model_given

    trainer = Trainer(train, skip_broken) if train else None
    parsing = Parsing(model_given(model, system, parser), trainer, by_line)
    inputs = [Path(each) for each in (path, model, system, parser, train, rules) if each]
    with formats.opened_text(path, encoding, skip_broken, parsing) as text:
        kind = {"json": JSON, "parquet": PARQUET, "text": TEXT}.get(form or "", text.kind)
        target = Destination(out, inputs, force).holding(kind)
        gold = text.annotation() if evaluate else None
        found: Iterable[Found] = negations_in(
            text, parsing, rules, keys_and_values(changes), evaluate
        )
        if predicted:
            with formats.opened_text(predicted, encoding, skip_broken, parsing) as other:
                found = [Found(text.words, other.annotation())]
                scoring.check_same_words(text.words, other.words, predicted)
        found = list(_reported(found, text)) if evaluate else _reported(found, text)
        if out or not evaluate:
            _write_negations(found, text, form, target)
    if gold is not None:
        ((words, annotation, _),) = found
        counts = scoring.score(words, gold, annotation)
        print(json.dumps(scoring.as_json(counts), indent=2) if as_json else scoring.as_text(counts))


def _reported(found: Iterable["Found"], text: "Text") -> Iterator["Found"]:
    negations = sentences = 0
    for each in found:
        negations += sum(map(len, each.annotation))
        sentences += len(each.annotation)
        yield each
    size = f"{counted(negations, 'negation')} in {counted(sentences, 'sentence')}"
    log.info("%s%s", size, skipped_note(text.skipped))


def _write_negations(
    found: Iterable["Found"], text: "Text", form: str | None, target: "Destination"
) -> None:
    from arcbias.applications.negation import formats, offsets

    if form == "parquet":
        with target.writing() as draft:
            write_parquet_pieces(map(formats.as_table, found), draft)
    elif form == "json":
        target.write_text(offsets.as_json(found))
    elif form == "text":
        is_coloured = target.path is None and sys.stdout.isatty()
        target.write_text(line for each in found for line in formats.as_lines(each, is_coloured))
    else:
        target.write_text(text.written(found))


def simplify(
    path: Annotated[Path, input_argument("CoNLL-U or plain text.", "INPUT")],
    model: ModelOption = None,
    system: SystemFile = None,
    parser: ParserFile = None,
    train: Train = None,
    rules: Annotated[
        str | None,
        Option(help="spanish, english, or a file. Default: by the input.", metavar="NAME|FILE"),
    ] = None,
    changes: Changes = None,
    out: Out = None,
    form: Annotated[
        str | None, format_option("Default: text, or conllu by --out.", "text", "conllu")
    ] = None,
    show_removed: Annotated[
        bool, Option("--show-removed", help="Show what was removed, as [-this-].")
    ] = False,
    by_line: ByLine = False,
    force: Force = False,
    encoding: Encoding = "utf-8",
    skip_broken: SkipBroken = False,
) -> None:
    """Prune the optional complements of sentences."""
    from arcbias._core.outputs import CONLL, TEXT, Destination
    from arcbias.applications.rule_files import load_rules
    from arcbias.applications.simplification import document
    from arcbias.applications.simplification.rules import SHIPPED, SimplificationRules, language_of
    from arcbias.applications.training import model_given, simplifiers_model
    from arcbias.treebank.arcs import NO_GRAPHS
    from arcbias.treebank.writer import as_text

    is_conllu = form == "conllu" or (not form and out and ".conll" in out.name.lower())
    target = Destination(
        out, [Path(each) for each in (path, model, system, parser, train, rules) if each], force
    )
    target.holding(CONLL if is_conllu else TEXT)
    own = simplifiers_model(model_given(model, system, parser), train, skip_broken)
    tally = document.Tally()
    pieces: Iterator[pl.DataFrame]
    pieces = map(tally.note, document.read_parsed(path, encoding, skip_broken, own, by_line))
    start = list(islice(pieces, 2))
    name = rules or language_of(start[0])
    chosen = load_rules(SimplificationRules, name, SHIPPED, keys_and_values(changes))
    pieces, how = chain(start, pieces), (chosen, tally, show_removed)
    if is_conllu:
        # A long text is written before it is known to change, and so keeps no graphs.
        graphs = NO_GRAPHS if len(start) > 1 else {}
        tables = (document.as_table(each, *how).with_columns(**graphs) for each in pieces)
        target.write_text(as_text(tables))
    else:
        target.write_text(document.as_lines(each, *how) for each in pieces)
    target.report(f"{name}: {tally}{skipped_note(tally.skipped)}")


def rules(
    name: Annotated[str, Argument(help="starsem, bioscope, spanish or english.", metavar="NAME")],
    out: Out = None,
    force: Force = False,
) -> None:
    """Print a shipped rule file, to be copied and changed."""
    from arcbias._core.outputs import Destination

    Destination(out, force=force).write_text([arcbias.rules(name)])
