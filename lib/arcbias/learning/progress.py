"""How a learner says how far it has come, without knowing who is watching."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

Watcher = Callable[[float, str], None]
_WATCHER: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


def report(share: float, description: str) -> None:
    """Say what share of the training is done, with a few words."""
    if watcher := _WATCHER.get():
        watcher(share, description)


@contextmanager
def watched(watcher: Watcher) -> Iterator[None]:
    token = _WATCHER.set(watcher)
    try:
        yield
    finally:
        _WATCHER.reset(token)


@contextmanager
def renamed(description: str) -> Iterator[None]:
    """Within the block, all progress goes by these words."""
    watcher = _WATCHER.get()
    with watched(lambda share, _: watcher(share, description) if watcher else None):
        yield
