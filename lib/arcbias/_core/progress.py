"""Show on standard error how far some work has come."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

_SECONDS_BETWEEN_LINES = 30


@contextmanager
def show_progress(title: str) -> Iterator[Callable[[float | None, str], None]]:
    """Give a function that takes the share done, if that is known, and a few words.

    A terminal gets a bar. A log gets a line now and then, and one at the end.
    """
    console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)
    progress = Progress(
        TextColumn(title, markup=False),
        BarColumn(20),
        TaskProgressColumn(),
        TimeElapsedColumn(),
        TextColumn("{task.description}", markup=False),
        console=console,
        refresh_per_second=2,
    )
    bar = progress.add_task("", total=None)
    started, next_line = time.monotonic(), float(_SECONDS_BETWEEN_LINES)

    def show(share: float | None, description: str) -> None:
        nonlocal next_line
        progress.update(bar, total=None if share is None else 1, completed=share)
        progress.update(bar, description=description)
        seconds = time.monotonic() - started
        if not console.is_terminal and (seconds >= next_line or share == 1):
            next_line = seconds + _SECONDS_BETWEEN_LINES
            percentage = "" if share is None else f" {share:4.0%}"
            console.print(f"{title}{percentage} {timedelta(seconds=round(seconds))} {description}")

    if console.is_terminal:
        progress.start()
    try:
        yield show
    finally:
        if console.is_terminal:
            progress.stop()
