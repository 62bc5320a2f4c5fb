"""Where PyTorch computes."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch

from arcbias._core.errors import ArcbiasError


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
