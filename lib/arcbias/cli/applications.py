"""`arcbias negation`, `arcbias simplify` and `arcbias rules`."""

import json
import logging
import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, BadParameter, Option

from arcbias.cli.options import Encoding, SkipBroken, keys_and_values
from arcbias.errors import counted, skipped_note, unknown

Out = Annotated[
    Path | None,
    Option(help="The file to write. Default: standard output.", metavar="FILE", readable=False),
]
Changes = Annotated[
    list[str] | None,
    Option("--set", help="Override a key of the rules with a TOML value.", metavar="KEY=VALUE"),
]

log = logging.getLogger(__name__)


class NegationFormat(StrEnum):
    INPUT = "input"
    PARQUET = "parquet"
    TEXT = "text"


class SentenceFormat(StrEnum):
    TEXT = "text"
    CONLLU = "conllu"


def negation(
    path: Annotated[
        Path,
        Argument(
            help="CoNLL-U, *SEM 2012 columns or BioScope XML.", metavar="INPUT", readable=False
        ),
    ],
    model: Annotated[
        Path | None, Option(help="Parse with this file from `arcbias train`.", metavar="FILE")
    ] = None,
    train: Annotated[
        Path | None,
        Option(help="Train a parser on this treebank, such as English-EWT.", metavar="FILE"),
    ] = None,
    rules: Annotated[
        str | None,
        Option(help="starsem, bioscope, or a file. Default: by the input.", metavar="NAME|FILE"),
    ] = None,
    changes: Changes = None,
    out: Out = None,
    form: Annotated[
        NegationFormat | None,
        Option("--format", help="text marks the scopes. Default: input, or parquet by --out."),
    ] = None,
    evaluate: Annotated[
        bool, Option("--evaluate", help="Score against the input's own annotation.")
    ] = False,
    predicted: Annotated[
        Path | None, Option(help="With --evaluate: score this file's negations.", metavar="FILE")
    ] = None,
    as_json: Annotated[bool, Option("--json", help="With --evaluate: print JSON.")] = False,
    encoding: Encoding = "utf-8",
    skip_broken: SkipBroken = False,
) -> None:
    """Find negation cues, their scopes and the events that they negate."""
    if not form and out and out.suffix.lower() == ".parquet":
        form = NegationFormat.PARQUET
    if form and not out and (evaluate or form is NegationFormat.PARQUET):
        raise BadParameter(f"{form} needs --out here", param_hint="--format")
    if (predicted or as_json) and not evaluate:
        raise BadParameter("needs --evaluate", param_hint="--predicted" if predicted else "--json")
    if predicted and (model or train or rules or changes or out):
        raise BadParameter("finds and writes nothing itself", param_hint="--predicted")

    from arcbias.applications.negation import formats, scoring
    from arcbias.applications.negation.rules import SHIPPED, NegationRules
    from arcbias.applications.negation.scopes import find_negations
    from arcbias.applications.negation.training import Trainer
    from arcbias.applications.negation.trees import with_trees
    from arcbias.applications.rule_files import load_rules
    from arcbias.outputs import write_text, writing

    text = formats.read_input(path, encoding, skip_broken)
    gold = text.annotation() if evaluate else None
    words = text.words
    if predicted:
        other = formats.read_input(predicted, encoding, skip_broken)
        scoring.check_same_words(words, other.words, predicted)
        found = other.annotation()
    else:
        chosen = load_rules(NegationRules, rules or text.rules, SHIPPED, keys_and_values(changes))
        words = with_trees(words, model, Trainer(train, skip_broken) if train else None)
        found = find_negations(words, chosen)

    if out and form is NegationFormat.PARQUET:
        with writing(out) as draft:
            formats.as_table(words, found).write_parquet(draft)
    elif form is NegationFormat.TEXT:
        write_text(formats.as_lines(words, found, not out and sys.stdout.isatty()), out)
    elif out or not evaluate:
        write_text(text.written(found, words), out)
    size = f"{counted(sum(map(len, found)), 'negation')} in {counted(len(found), 'sentence')}"
    log.info("%s%s", size, skipped_note(text.skipped))
    if gold is not None:
        counts = scoring.score(words, gold, found)
        print(json.dumps(scoring.as_json(counts), indent=2) if as_json else scoring.as_text(counts))


def simplify(
    path: Annotated[Path, Argument(help="Parsed CoNLL-U.", metavar="INPUT", readable=False)],
    rules: Annotated[
        str | None,
        Option(help="spanish, english, or a file. Default: by the input.", metavar="NAME|FILE"),
    ] = None,
    changes: Changes = None,
    out: Out = None,
    form: Annotated[
        SentenceFormat | None, Option("--format", help="Default: text, or conllu by --out.")
    ] = None,
    show_removed: Annotated[
        bool, Option("--show-removed", help="Show what was removed, as [-this-].")
    ] = False,
    encoding: Encoding = "utf-8",
    skip_broken: SkipBroken = False,
) -> None:
    """Prune the optional complements of parsed sentences."""
    from arcbias.applications.rule_files import load_rules
    from arcbias.applications.simplification import document
    from arcbias.applications.simplification.rules import SHIPPED, SimplificationRules, language_of
    from arcbias.outputs import write_text

    parsed = document.read_parsed(path, encoding, skip_broken)
    name = rules or language_of(parsed.words)
    chosen = load_rules(SimplificationRules, name, SHIPPED, keys_and_values(changes))
    is_conllu = form is SentenceFormat.CONLLU or (not form and out and ".conll" in out.name.lower())
    shown = document.Simplified.conllu if is_conllu else document.Simplified.text
    tally = document.Tally()
    write_text(
        (shown(tally.count(each), show_removed) for each in document.simplify(parsed, chosen)), out
    )
    report = f"{name}: {tally}{skipped_note(len(parsed.broken))}"
    print(report, file=sys.stdout if out else sys.stderr)


def rules(
    name: Annotated[str, Argument(help="starsem, bioscope, spanish or english.", metavar="NAME")],
    out: Out = None,
) -> None:
    """Print a shipped rule file, to be copied and changed."""
    from arcbias.applications.rule_files import shipped_rules
    from arcbias.outputs import write_text

    if name not in shipped_rules():
        raise unknown("rules", name, shipped_rules())
    write_text([shipped_rules()[name].read_text("utf-8")], out)
