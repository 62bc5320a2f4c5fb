"""The two neural parsers: one for any transition system, and a graph-based control.

Their settings can be read without PyTorch, so that a run opens on a machine that lacks it.
"""

import os
import re
from abc import abstractmethod
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal, Self

import numpy as np
import polars as pl
from pydantic import Field, StrictInt, field_validator, model_validator

from arcbias._core.costs import MIB, Cost
from arcbias._core.errors import ArcbiasError
from arcbias._core.libraries import installed_version
from arcbias._core.storage import public_name
from arcbias.learning.stored import reporting_damage
from arcbias.parsers.dev import DevSet
from arcbias.parsers.encoder import LIBRARIES, Encoder, require, revision_of
from arcbias.parsers.examples import Lesson, lesson_of
from arcbias.parsers.features.encoding import positions_in
from arcbias.parsers.parser import Keys, Parser, Predictor, Size
from arcbias.parsers.roots import Roots
from arcbias.parsers.transition import TransitionParser
from arcbias.treebank.arcs import sentence_offsets

if TYPE_CHECKING:
    from arcbias.parsers.neural.network import Network

MOST_EPOCHS, MOST_THREADS = 500, 256
_SECONDS_TO_START, _BYTES_TO_START = 5, 400 * MIB
_SECONDS_PER_WORD, _SECONDS_PER_MOVE = 1.2e-4, 1e-5
"""In one epoch. Parsing takes a quarter of that."""
_BYTES_PER_WORD, _BYTES_PER_VECTOR = 1000, 6000


class NeuralLearner(Parser):
    """What the two share: the settings of a network, and of the machine that it runs on."""

    uses_dev: ClassVar[bool] = True
    can_tag: ClassVar[bool] = True

    learner: Literal["neural"] = "neural"
    epochs: Annotated[StrictInt, Field(ge=1, le=MOST_EPOCHS)] = 30
    encoder: str | None = None
    encoder_revision: str | None = None
    device: str = "cpu"
    threads: Annotated[StrictInt, Field(ge=1, le=MOST_THREADS)] = 1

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
        return self.to_keys() | {"encoder": self.encoder and public_name(self.encoder)}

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

    def vocabularies(self, payload: bytes) -> dict[str, list[str]]:
        from arcbias.parsers.neural.network import design_of

        with reporting_damage():
            return {"deprel": design_of(payload).vocabularies["deprel"]}

    def _opened(self, payload: bytes) -> Predictor:
        from arcbias.parsers.neural.machine import running_on
        from arcbias.parsers.neural.network import Network

        network = Network.from_bytes(self, payload)

        def predict(words: pl.DataFrame) -> pl.DataFrame:
            with running_on(self.device, self.threads) as device:
                return self._predict(network.to(device), words)

        return predict

    @abstractmethod
    def _predict(self, network: "Network", words: pl.DataFrame) -> pl.DataFrame: ...

    def _training_cost(self, training: Size) -> Cost:
        moves = training.moves(self.variant.system) if self.variant else 0
        seconds = training.words * _SECONDS_PER_WORD * (1.4 if self.encoder else 1)
        seconds = self.epochs * (seconds + moves * _SECONDS_PER_MOVE) / self.threads**0.5
        memory = training.words * (_BYTES_PER_WORD + _BYTES_PER_VECTOR * bool(self.encoder))
        return Cost(_SECONDS_TO_START + seconds, _BYTES_TO_START + memory, self.threads)

    def _parsing_cost(self, training: Size, test: Size) -> Cost:
        cost = self._training_cost(test)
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


class NeuralParser(NeuralLearner, TransitionParser):
    """A network chooses each move from the states of a few words."""

    kind: ClassVar[str] = "builtin"

    oracle: Literal["static", "dynamic"] | None = None
    """By default it is dynamic just if the system has a cost."""

    @property
    def explores(self) -> bool:
        return self.system.cost is not None and self.oracle != "static"

    def public_keys(self) -> Keys:
        return super().public_keys() | {"oracle": "dynamic" if self.explores else "static"}

    def check_input(self, words: pl.DataFrame) -> None:
        super().check_input(words)
        self.check_scanned_lengths(words)

    def learn_moves(
        self,
        words: pl.DataFrame,
        root_label: str,
        dev: DevSet | None,
        generator: np.random.Generator,
    ) -> bytes:
        from arcbias.parsers.neural.moves import addresses_of
        from arcbias.parsers.neural.training import design_for, train

        design, offsets = design_for(self, words), sentence_offsets(words)
        heads = words["head"].to_numpy().copy()
        labels = positions_in(pl.Series(design.vocabularies["deprel"]), words["deprel"])
        self.lifting.lift(heads, labels, offsets)
        classes, lesson = lesson_of(self.variant, heads, labels, offsets)
        own = {
            "root_label": root_label,
            "moves": self.system.move_names,
            "classes": classes.tolist(),
            "addresses": addresses_of(self.system),
        }

        def as_predictor(network: "Network") -> Predictor:
            return self.on_real_words(partial(self._predict, network))

        design, seed = design.model_copy(update=own), int(generator.integers(1 << 62))
        return train(self, design, words, lesson, dev, as_predictor, seed)

    def move_predictor(self, payload: bytes) -> Predictor:
        return self._opened(payload)

    def _predict(self, network: "Network", words: pl.DataFrame) -> pl.DataFrame:
        heads, labels, tags = network.predict(inputs := network.inputs_of(words))
        names = pl.Series([network.design.root_label, *network.design.vocabularies["deprel"]])
        return self.as_prediction(heads, labels, inputs.offsets, names).with_columns(tags)

    @model_validator(mode="after")
    def _can_explore(self) -> Self:
        if self.oracle == "dynamic":
            self.check_can_explore()
        return self


class BiaffineParser(NeuralLearner):
    """The same network scores every arc, and the parse is the maximum spanning tree."""

    kind: ClassVar[str] = "mst"

    def learn(
        self, words: pl.DataFrame, dev: DevSet | None, roots: Roots, generator: np.random.Generator
    ) -> bytes:
        from arcbias.parsers.neural.training import design_for, train

        def as_predictor(network: "Network") -> Predictor:
            return partial(self._predict, network)

        design, seed = design_for(self, words), int(generator.integers(1 << 62))
        labels = positions_in(pl.Series(design.vocabularies["deprel"]), words["deprel"])
        no_moves = np.empty(0, np.int32), np.empty(0, np.int64)
        lesson = Lesson(words["head"].to_numpy(), labels, *no_moves)
        return train(self, design, words, lesson, dev, as_predictor, seed)

    def predictor(self, payload: bytes) -> Predictor:
        return self._opened(payload)

    def _predict(self, network: "Network", words: pl.DataFrame) -> pl.DataFrame:
        heads, labels, tags = network.predict(network.inputs_of(words))
        names = network.vocabularies["deprel"].gather(labels)
        return pl.DataFrame({"pred_head": heads, "pred_deprel": names}).with_columns(tags)
