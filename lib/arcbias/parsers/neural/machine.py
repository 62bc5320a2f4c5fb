"""Where PyTorch computes."""

import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import cycle

import torch
from filelock import Timeout

from arcbias._core.cache.home import cache_home
from arcbias._core.errors import ArcbiasError
from arcbias._core.storage import locked

_SECONDS_BETWEEN_LOOKS = 0.5


def has_device(name: str) -> bool:
    device = torch.device(name)
    if device.type == "cuda":
        return (device.index or 0) < torch.cuda.device_count()
    return device.type == "cpu" or torch.backends.mps.is_available()


@contextmanager
def running_on(device: str, threads: int) -> Iterator[torch.device]:
    """The caller's own number of threads is put back afterwards."""
    if not has_device(device):
        raise ArcbiasError(
            f'PyTorch finds no device "{device}" on this machine. Set device = "cpu" or, on SLURM,'
            " ask for a GPU with gpus = 1 in the cluster file"
        )
    before = torch.get_num_threads()
    torch.set_num_threads(threads)
    try:
        yield torch.device(device)
    except torch.OutOfMemoryError:
        raise ArcbiasError(f"the device {device} has run out of memory") from None
    finally:
        torch.set_num_threads(before)


@contextmanager
def own_card(device: torch.device) -> Iterator[None]:
    """Wait for a GPU that no other training has. Within the block, `"cuda"` means that one."""
    if device.type != "cuda":
        yield
        return
    cards = range(torch.cuda.device_count()) if device.index is None else [device.index]
    (folder := cache_home() / "cards").mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        for card in cycle(cards):
            # Under SLURM every job knows its own card as number 0.
            name = f"{torch.cuda.get_device_properties(card).uuid}.lock"
            with suppress(Timeout):
                stack.enter_context(locked(folder / name, wait=False))
                break
            time.sleep(_SECONDS_BETWEEN_LOOKS / len(cards))
        with torch.cuda.device(card):
            yield
