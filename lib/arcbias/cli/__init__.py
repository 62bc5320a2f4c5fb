"""The command line: argument handling only. Each command imports what it needs when it runs."""

import atexit
import gc
import io
import logging
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Annotated

import typer

from arcbias._core.errors import ArcbiasError, cause_of
from arcbias._core.printable import printable
from arcbias._core.user_code import blamed
from arcbias.version import __version__

_MODULES = {
    "run": "run",
    "watch": "run",
    "compare": "run",
    "report": "query",
    "export": "query",
    "arcs": "treebanks",
    "check": "treebanks",
    "heads": "treebanks",
    "search": "search",
    "diff": "studies",
    "audit": "studies",
    "train": "parsers",
    "describe": "parsers",
    "parse": "parsers",
    "annotate": "annotate",
    "conllu": "annotate",
    "vote": "vote",
    "score": "parsers",
    "evaluate": "studies",
    "show": "trees",
    "derive": "trees",
    "optimize": "optimize",
    "negation": "applications",
    "simplify": "applications",
    "rules": "applications",
    "sql": "query",
    "cache": "cache",
}
"""The module of each command, in the order of the help."""


def app_for(arguments: Sequence[str] = ()) -> typer.Typer:
    """With just the command that the arguments start with, or else with all."""
    app = typer.Typer(
        help="Study the displacement bias of transition-based dependency parsers.",
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback()(_options)
    for name in _MODULES.keys() & arguments[:1] or _MODULES:
        module = import_module(f"arcbias.cli.{_MODULES[name]}")
        if name == "cache":
            app.add_typer(module.app, name=name)
        else:
            # A query that starts with a comment looks like an option.
            settings = {"ignore_unknown_options": name == "sql"}
            app.command(context_settings=settings)(getattr(module, name))
    return app


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"arcbias {__version__}")
        raise typer.Exit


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
    gc.set_threshold(600_000)
    atexit.register(gc.freeze)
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
            app_for(sys.argv[1:])(prog_name="arcbias")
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
