"""The command line: argument handling only. Each command imports what it needs when it runs."""

import gc
import io
import logging
import os
import sys
from typing import Annotated

import typer

from arcbias._core.errors import ArcbiasError, cause_of
from arcbias._core.printable import printable
from arcbias._core.user_code import blamed
from arcbias.cli import (
    annotate,
    applications,
    cache,
    optimize,
    parsers,
    query,
    run,
    search,
    studies,
    treebanks,
    trees,
    vote,
)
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
    query.export,
    treebanks.arcs,
    treebanks.check,
    treebanks.heads,
    search.search,
    studies.diff,
    studies.audit,
    parsers.train,
    parsers.describe,
    parsers.parse,
    annotate.annotate,
    annotate.conllu,
    vote.vote,
    parsers.score,
    studies.evaluate,
    trees.show,
    trees.derive,
    optimize.optimize,
    applications.negation,
    applications.simplify,
    applications.rules,
):
    app.command()(command)
# A query that starts with a comment looks like an option.
app.command(context_settings={"ignore_unknown_options": True})(query.sql)
app.add_typer(cache.app, name="cache")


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
        print(_shown(level + record.getMessage()), file=sys.stderr)


def _shown(message: str) -> str:
    """A message may quote a file's name or its text, on which a terminal must not act."""
    return printable(message, but="\n")


def _flush() -> None:
    """If this fails, what is left is dropped, or Python would try again as it exits."""
    try:
        if sys.stdout:
            sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise


def main() -> None:
    """Exit 0: done. 1: bad input, or a task failed. 2: wrong usage."""
    # Importing and compiling make millions of objects that stay, and each collection visits them.
    gc.set_threshold(50_000)
    if isinstance(sys.stdout, io.TextIOWrapper):
        if isinstance(sys.stdout.buffer, io.RawIOBase):
            # With PYTHONUNBUFFERED, Python passes over a write that a full disk cuts short.
            sys.stdout = io.TextIOWrapper(
                io.BufferedWriter(io.FileIO(sys.stdout.fileno(), "w", closefd=False)),
                sys.stdout.encoding,
                line_buffering=True,
            )
        sys.stdout.reconfigure(errors="backslashreplace")
    log = logging.getLogger("arcbias")
    log.handlers, log.propagate = [_Messages()], False
    log.setLevel(logging.INFO)
    try:
        try:
            app(prog_name="arcbias")
        finally:
            _flush()
    except (ArcbiasError, MemoryError) as error:
        sys.exit(_shown(f"error: {blamed(error) or cause_of(error)}"))
    except BrokenPipeError:
        sys.exit(1)
    except OSError as error:
        place = f"{os.fsdecode(error.filename)}: " if error.filename else ""
        sys.exit(_shown(f"error: {place}{error.strerror or error}"))
    except Exception as error:
        if (fault := blamed(error)) is None:
            raise
        sys.exit(_shown(f"error: {fault}"))
