"""How a command that runs a study ends."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from typer import Exit

if TYPE_CHECKING:
    from arcbias.reports.run import Run

import logging
import signal
from collections.abc import Iterator
from contextlib import contextmanager

log = logging.getLogger(__name__)


def carried_out(
    function: Callable[..., "Run"], *arguments: Any, no_report: bool, **keys: Any
) -> "Run":
    """Call a function that runs a study, with its summary printed. Exit 1 if anything failed."""
    from arcbias.runtime.manifest import has_report

    with stoppable():
        run = function(*arguments, report=not no_report, verbose=True, debug=False, **keys)
    if run.failed or not (no_report or has_report(run.folder)):
        raise Exit(1)
    return run


@contextmanager
def stoppable() -> Iterator[None]:
    """A closed terminal, `kill` or a wall time ends a run as Ctrl-C does, with its SLURM jobs."""
    endings = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    # One that is ignored, as under nohup, stays so.
    heeded = [number for number in endings if signal.getsignal(number) == signal.SIG_DFL]
    for number in heeded:
        signal.signal(number, signal.default_int_handler)
    try:
        yield
    except KeyboardInterrupt:
        log.info("Stopped. The same command goes on from here.")
        raise
    finally:
        for number in heeded:
            signal.signal(number, signal.SIG_DFL)
