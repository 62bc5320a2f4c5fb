"""What a training needs in order to go on, kept in the cache after each epoch.

Each epoch draws its own random numbers, so a training that goes on gives the same model as one that
was never stopped.
"""

import hashlib
import json
import shutil
from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, Self

import polars as pl
import safetensors.torch
import torch
from torch import Tensor, nn

from arcbias._core.cache.entries import is_whole, publishing
from arcbias._core.cache.home import current_cache
from arcbias._core.source import IMPORTED
from arcbias.parsers.encoder import VECTORS

_FILE = "state.safetensors"


class Checkpoint(NamedTuple):
    epoch: int
    best_epoch: int
    best_las: float
    best_weights: dict[str, Tensor]


class Checkpoints(NamedTuple):
    """Those of one training."""

    folder: Path
    key: str

    @classmethod
    def of(cls, settings: object, seed: int, *tables: pl.DataFrame | None) -> Self:
        code = IMPORTED.reach_digest("arcbias.parsers.neural.parsers")
        digest = hashlib.sha256(json.dumps([settings, seed, code]).encode())
        for table in tables:
            if table is not None:
                digest.update(table.drop(VECTORS, strict=False).write_csv().encode())
        return cls(current_cache() / "checkpoints", digest.hexdigest()[:32])

    def save(self, state: Checkpoint, network: nn.Module, optimizer: torch.optim.Optimizer) -> None:
        groups = {"now": network.state_dict(), "best": state.best_weights}
        groups["progress"] = {"numbers": torch.tensor(state[:3], dtype=torch.float64)}
        groups |= {str(number): each for number, each in optimizer.state_dict()["state"].items()}
        tensors = {
            f"{group}/{name}": tensor.cpu()
            for group, named in groups.items()
            for name, tensor in named.items()
        }
        earlier = [each for each in self._entries() if _epoch(each) < state.epoch]
        content = safetensors.torch.save(tensors)
        # Another process that trains the same model may write and remove this very entry.
        with suppress(OSError):
            with publishing(self.folder / f"{self.key}-{state.epoch}") as draft:
                (draft / _FILE).write_bytes(content)
            _remove(earlier)

    def restore(self, network: nn.Module, optimizer: torch.optim.Optimizer) -> Checkpoint | None:
        """Give the network and the optimiser their latest state, if there is one."""
        for entry in filter(is_whole, self._entries()):
            # Another process that trains the same model may remove it just now.
            with suppress(FileNotFoundError):
                content, groups = (
                    (entry / _FILE).read_bytes(),
                    defaultdict[str, dict[str, Tensor]](dict),
                )
                for key, tensor in safetensors.torch.load(content).items():
                    group, name = key.split("/")
                    groups[group][name] = tensor.clone()
                network.load_state_dict(groups.pop("now"))
                best = groups.pop("best", {})
                epoch, best_epoch, best_las = groups.pop("progress")["numbers"].tolist()
                moments = {int(number): each for number, each in groups.items()}
                optimizer.load_state_dict(optimizer.state_dict() | {"state": moments})
                return Checkpoint(int(epoch), int(best_epoch), best_las, best)
        return None

    def remove(self) -> None:
        _remove(self._entries())

    def _entries(self) -> list[Path]:
        """The latest first."""
        return sorted(self.folder.glob(f"{self.key}-*"), key=_epoch, reverse=True)


def _epoch(entry: Path) -> int:
    return int(entry.name.rpartition("-")[2])


def _remove(entries: list[Path]) -> None:
    for entry in entries:
        shutil.rmtree(entry, ignore_errors=True)
