"""The models of `--model` and `--train`. A text that has its trees imports no parser."""

from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from arcbias._core.errors import ArcbiasError

if TYPE_CHECKING:
    from arcbias.applications.cached_models import Preparation
    from arcbias.pipeline.model import Model


@dataclass(frozen=True)
class Trainer:
    treebank: Path
    skip_broken: bool

    def for_text(self) -> "Model":
        """One that splits, tags and parses plain text."""
        return self.model(Path(__file__).with_name("text.toml"), ["upos"], None)

    def model(self, settings: Path, tags: Sequence[str], prepare: "Preparation | None") -> "Model":
        """It learns from a treebank that has these columns of `tags`."""
        from arcbias.applications.cached_models import model_of

        return model_of(self.treebank, self.skip_broken, settings, tags, prepare)


def model_given(
    model: "Model | str | PathLike[str] | None",
    system: Path | None = None,
    parser: Path | None = None,
) -> "Model | None":
    if not isinstance(model, str | PathLike):
        return model
    from arcbias.pipeline.loading import load

    return load(model, system=system, parser=parser)


def simplifiers_model(
    model: "Model | None", train: Path | None, skip_broken: bool = False
) -> "Model | None":
    if model and train:
        raise ArcbiasError("give a model or a treebank to train one on, and not both")
    return Trainer(train, skip_broken).for_text() if train else model
