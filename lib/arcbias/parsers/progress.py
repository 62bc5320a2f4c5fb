"""How a learner says how far it has come, without knowing who is watching."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from functools import cache

from arcbias._core.progress import show_progress

_WATCHER: ContextVar[Callable[[float, str], None] | None] = ContextVar("watcher", default=None)


def report(share: float, description: str) -> None:
    """Say what share of the training is done, with a few words."""
    if show := _WATCHER.get():
        show(share, description)


@contextmanager
def shown(title: str) -> Iterator[None]:
    """Show any reports on standard error. A learner that makes none shows nothing."""
    with ExitStack() as stack:
        bar = cache(lambda: stack.enter_context(show_progress(title)))
        stack.callback(_WATCHER.reset, _WATCHER.set(lambda share, words: bar()(share, words)))
        yield
