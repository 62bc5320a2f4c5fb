"""The command line: argument handling only. Each command imports what it needs when it runs."""

import io
import logging
import os
import sys
from typing import Annotated

import typer

from arcbias.cli import applications, optimize, parsers, query, run, treebanks
from arcbias.errors import ArcbiasError
from arcbias.version import __version__

app = typer.Typer(
    help="Study the displacement bias of transition-based dependency parsers.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (
    run.run,
    run.watch,
    run.compare,
    query.report,
    treebanks.arcs,
    treebanks.check,
    treebanks.heads,
    parsers.train,
    parsers.parse,
    parsers.score,
    optimize.optimize,
    applications.negation,
    applications.simplify,
    applications.rules,
):
    app.command()(command)
# A query that starts with a comment looks like an option.
app.command(context_settings={"ignore_unknown_options": True})(query.sql)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"arcbias {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option(
            "--version", help="Print the version.", callback=_print_version, is_eager=True
        ),
    ] = False,
) -> None:
    pass


class _Messages(logging.Handler):
    """Looks standard error up for each message, since a progress bar stands in for it."""

    def emit(self, record: logging.LogRecord) -> None:
        level = f"{record.levelname.lower()}: " if record.levelno > logging.INFO else ""
        print(level + record.getMessage(), file=sys.stderr)


def main() -> None:
    """Exit 0: done. 1: bad input, or a task failed. 2: wrong usage."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    log = logging.getLogger("arcbias")
    log.handlers, log.propagate = [_Messages()], False
    log.setLevel(logging.INFO)
    try:
        app(prog_name="arcbias")
    except ArcbiasError as error:
        sys.exit(f"error: {error}")
    except OSError as error:
        place = f"{os.fsdecode(error.filename)}: " if error.filename else ""
        sys.exit(f"error: {place}{error.strerror or error}")
