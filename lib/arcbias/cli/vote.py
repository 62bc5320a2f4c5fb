"""`arcbias vote`."""

from pathlib import Path
from typing import Annotated

from typer import BadParameter, Option

from arcbias.cli import options


def vote(
    parses: Annotated[
        list[Path], options.input_argument("Parses of the same words, the best first.", "PARSE...")
    ],
    out: options.Out = None,
    weights: Annotated[
        list[str] | None, Option(help="One for each parse. Default: all 1.", metavar="N,N")
    ] = None,
    force: options.Force = False,
    encoding: options.Encoding = "utf-8",
) -> None:
    """Combine several parses into the trees that most of them agree on."""
    try:
        numbers = list(map(float, options.comma_separated(weights))) or None
    except ValueError:
        raise BadParameter("each should be a number", param_hint="--weights") from None

    from arcbias._core.outputs import CONLL, Destination
    from arcbias.api.voting import vote_of
    from arcbias.treebank.reader import read_files
    from arcbias.treebank.writer import as_text

    target = Destination(out, parses, force).holding(CONLL)
    tables = [read_files([each], encoding, False).arcs for each in parses]
    target.write_text(as_text([vote_of(tables, list(map(str, parses)), numbers)]))
