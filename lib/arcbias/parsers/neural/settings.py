"""What the neural parsers share: the settings of a network, and of the machine it runs on.

Their settings can be read without PyTorch, so that a run opens on a machine that lacks it.
"""

import os
import re
from abc import abstractmethod
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

import polars as pl
from pydantic import Field, StrictInt, field_validator, model_validator

from arcbias._core.costs import MIB, Cost
from arcbias._core.errors import ArcbiasError
from arcbias._core.libraries import installed_version
from arcbias._core.storage import public_name
from arcbias.learning.stored import Stored
from arcbias.parsers.encoder import LIBRARIES, Encoder, require, revision_of
from arcbias.parsers.margins import Trace
from arcbias.parsers.parser import Parser, Predictor, Size
from arcbias.parsers.source import Keys

if TYPE_CHECKING:
    from arcbias.parsers.neural.network import Network

MOST_EPOCHS, MOST_THREADS = 500, 256
_Size = Annotated[StrictInt, Field(ge=2, le=2048, multiple_of=2)]
_SECONDS_TO_START, _BYTES_TO_START = 5, 400 * MIB
_SECONDS_PER_WORD, _SECONDS_PER_MOVE = 1.2e-4, 1e-5
"""In one epoch. Parsing takes a quarter of that."""
_BYTES_PER_WORD, _BYTES_PER_VECTOR = 1000, 6000


class NeuralLearner(Parser):
    uses_dev = True
    can_tag = True
    gives_confidence = True

    learner: Literal["neural"] = "neural"
    epochs: Annotated[StrictInt, Field(ge=1, le=MOST_EPOCHS)] = 30
    """Up to 500. With a dev set, it is scored after each sixth of them, and the best is kept."""
    learning_rate: Annotated[float, Field(gt=0, le=1, strict=True)] = 0.005
    """The highest. The rate rises to it over the first 2% of the training, and then falls to 0."""
    batch_words: Annotated[StrictInt, Field(ge=1, le=100_000)] = 200
    """About how many words it learns from in each step."""
    dropout: Annotated[float, Field(ge=0, le=0.75, strict=True)] = 0.33
    """The share of a state's numbers that training hides. Other layers follow in proportion."""
    layers: Annotated[StrictInt, Field(ge=1, le=8)] = 2
    """Those of the BiLSTM."""
    word_size: _Size = 64
    """How many numbers stand for a word's form. Each size is an even number up to 2,048."""
    state_size: _Size | None = None
    """Those of a word's state: by default 192, or 256 with an encoder."""
    hidden_size: _Size | None = None
    """Those of the layer that scores: by default 96, or 128 with an encoder."""
    encoder: str | None = None
    """A pretrained encoder: a folder, or a model's name on the Hugging Face hub."""
    encoder_revision: str | None = None
    """A branch, a tag or a commit of the encoder. By default, the latest."""
    device: str = "cpu"
    """Or `"cuda"`, `"cuda:1"` or `"mps"`."""
    threads: Annotated[StrictInt, Field(ge=1, le=MOST_THREADS)] = 1
    """The cores that one training or parse uses."""

    @property
    def explores(self) -> bool:
        """Whether it learns from a dynamic oracle."""
        return False

    @property
    def columns(self) -> tuple[str, ...]:
        return ("form",) if self.tagging == "predicted" else ("form", self.tags, "feats")

    @property
    def frozen_encoder(self) -> Encoder | None:
        if not (self.encoder and self.encoder_revision):
            return None
        return Encoder(
            name=self.encoder,
            revision=self.encoder_revision,
            device=self.device,
            threads=self.threads,
        )

    @property
    def fingerprint(self) -> Keys:
        encoder = self.frozen_encoder and self.frozen_encoder.fingerprint
        return super().fingerprint | {"encoder": encoder, "torch": installed_version("torch")}

    @property
    def libraries(self) -> tuple[str, ...]:
        return LIBRARIES if self.encoder else ("torch",)

    @property
    def uses_a_card(self) -> bool:
        return self.device.startswith("cuda")

    def public_keys(self) -> Keys:
        return super().public_keys() | {"encoder": self.encoder and public_name(self.encoder)}

    def check(self) -> None:
        require("torch", "safetensors")
        super().check()
        if self.frozen_encoder:
            self.frozen_encoder.check()

    def for_this_machine(self) -> Self:
        require("torch", "safetensors")
        from arcbias.parsers.neural.machine import has_device

        device = self.device if has_device(self.device) else "cpu"
        return self.model_copy(
            update={"device": device, "threads": min(self.threads, os.cpu_count() or 1)}
        )

    def _opened(self, stored: Stored) -> Predictor:
        from arcbias.parsers.neural.machine import running_on
        from arcbias.parsers.neural.network import Network

        network = Network.of(self, stored)

        def predict(words: pl.DataFrame, *trace: Trace) -> pl.DataFrame:
            with running_on(self.device, self.threads) as device:
                return self._predict(network.to(device), words, *trace)

        return predict

    @abstractmethod
    def _predict(self, network: "Network", words: pl.DataFrame) -> pl.DataFrame: ...

    def training_cost(self, training: Size) -> Cost:
        moves = training.moves(self.variant.system) if self.variant else 0
        state = self.state_size or (256 if self.encoder else 192)
        seconds = (
            training.words * _SECONDS_PER_WORD * (1 + (state / 192) ** 2 * self.layers / 2) / 2
        )
        seconds = self.epochs * (seconds + moves * _SECONDS_PER_MOVE) / self.threads**0.5
        memory = training.words * (_BYTES_PER_WORD + _BYTES_PER_VECTOR * bool(self.encoder))
        return Cost(_SECONDS_TO_START + seconds, _BYTES_TO_START + memory, self.threads)

    def parsing_cost(self, training: Size, test: Size) -> Cost:
        cost = self.training_cost(test)
        return cost._replace(seconds=1 + (cost.seconds - _SECONDS_TO_START) / self.epochs / 4)

    @model_validator(mode="before")
    @classmethod
    def _pin_the_encoder(cls, values: Any) -> Any:
        """From here on, the settings name the very files, and so do the model and the run."""
        name, revision = values.get("encoder"), values.get("encoder_revision")
        if name is None and revision is not None:
            raise ArcbiasError("encoder_revision needs an encoder")
        if name == "":
            raise ArcbiasError("encoder: cannot be empty; leave it out")
        if not isinstance(name, str | os.PathLike) or not isinstance(revision, str | None):
            return values
        name = os.fspath(name)
        return {**values, "encoder": name, "encoder_revision": revision_of(name, revision)}

    @field_validator("device")
    @classmethod
    def _names_a_device(cls, device: str) -> str:
        if not re.fullmatch(r"cpu|mps|cuda(:[1-9]?[0-9])?", device):
            raise ArcbiasError(f'should be "cpu", "cuda", "cuda:1" or "mps", not {device!r}')
        return device
