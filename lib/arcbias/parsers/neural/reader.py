"""The part of a network that reads a sentence: a BiLSTM over words, letters, tags and vectors."""

from typing import Annotated, Any, NamedTuple, Self

import numpy as np
import torch
from numpy.typing import NDArray
from pydantic import Field
from torch import Tensor, nn
from torch.nn import functional

from arcbias._core.settings import Settings
from arcbias.parsers.features.encoding import Vocabularies
from arcbias.parsers.neural.inputs import END, FIRST_VALUE, NOTHING, Batch, Inputs

Width = Annotated[int, Field(ge=0, le=8192)]
IMPOSSIBLE = -1e4
"""The score of a choice that is ruled out."""
_LETTERS_AT_ONCE = 4
_WORD_DROPOUT, _TAG_DROPOUT, _FEATS_DROPOUT = 0.35, 0.1, 0.05
"""The last is for a whole sentence, so that a text without FEATS can be parsed too."""
_SENTENCES_WITH_GIVEN_TAGS, _GIVEN_TAG_DROPOUT = 0.15, 0.3
"""A network that tags is shown some right tags, and so learns to use those that a user gives."""
_INPUT_DROPOUT, _VECTOR_DROPOUT, STATE_DROPOUT = 0.2, 0.4, 0.33
_VECTOR_SCALE = 0.3
_CARRIED = 0.7
"""The share of its input that a layer passes on, beside what it has read."""


class Widths(Settings):
    """The sizes of a network's vectors. A model stores them."""

    word: Width = 64
    letter: Width = 24
    spelling: Width = 96
    tag: Width = 64
    encoder: Width = 0
    state: Width = 192
    """Half of it comes from each direction of the BiLSTM."""
    layers: Annotated[int, Field(ge=1, le=8)] = 2
    hidden: Width = 96

    @classmethod
    def beside(cls, encoder: int) -> Self:
        """An encoder's vectors are worth a larger network. Without them, speed counts for more."""
        return cls(encoder=encoder, state=256, hidden=128) if encoder else cls()


class Noise(NamedTuple):
    """Dropout, if it has a generator. NumPy's is quicker than PyTorch's, and is no global state."""

    generator: np.random.Generator | None = None
    strength: float = 1.0
    """What the chance that a number is dropped is multiplied by."""

    def dropout(self, values: Tensor, chance: float) -> Tensor:
        if self.generator is None:
            return values
        least = round(256 * chance * self.strength)
        draws = np.frombuffer(self.generator.bytes(values.numel()), np.uint8).reshape(values.shape)
        return values * like(values, (draws >= least) * np.float32(256 / (256 - least)))

    def by_sentence(self, chance: float, batch: Batch) -> NDArray[np.bool_] | bool:
        """For each place, whether its sentence was drawn. Without noise, none is."""
        if self.generator is None:
            return False
        return np.repeat(self.generator.random(len(batch.lengths)) < chance, batch.lengths + 2)

    def unknown(self, numbers: NDArray[np.int64], chance: Any) -> NDArray[np.int64]:
        """With some rows made unknown."""
        if self.generator is None:
            return numbers
        is_kept = self.generator.random(len(numbers)) >= chance
        return np.where(is_kept | (numbers.T <= END), numbers.T, NOTHING).T


class Reader(nn.Module):
    """Gives each place of a batch a *state*, which depends on its whole sentence and no other."""

    mean: Tensor
    spread: Tensor
    """Of the encoder's vectors in the training data."""

    def __init__(self, vocabularies: Vocabularies, widths: Widths) -> None:
        super().__init__()
        sizes = {name: FIRST_VALUE + len(values) for name, values in vocabularies.items()}
        self.words = nn.Embedding(sizes["words"], widths.word)
        self.letters = nn.Embedding(sizes["letters"], widths.letter)
        self.spelling = nn.Linear(_LETTERS_AT_ONCE * widths.letter, widths.spelling)
        width = widths.word + widths.spelling
        if "tags" in sizes:
            self.tags = nn.Embedding(sizes["tags"], widths.tag)
            width += widths.tag
        if "feats" in sizes:
            self.feats = nn.Embedding(sizes["feats"], widths.tag)
        self.join = nn.Linear(width, widths.state)
        if widths.encoder:
            self.narrow = nn.Linear(widths.encoder, widths.state)
            self.register_buffer("mean", torch.zeros(widths.encoder))
            self.register_buffer("spread", torch.ones(widths.encoder))
        # Each direction is a network of its own, which reads padding only after a sentence's end.
        self.rightwards, self.leftwards = (
            nn.ModuleList(nn.LSTM(widths.state, widths.state // 2) for _ in range(widths.layers))
            for _ in range(2)
        )

    def forward(
        self, inputs: Inputs, batch: Batch, noise: Noise, spelt: Tensor | None = None
    ) -> Tensor:
        """Each layer adds to what the one before has made, so a word's own vector is never lost.

        `spelt` has the vectors of all the inputs' spellings, if those were worked out beforehand.
        """
        spellings = inputs.spellings[batch.places]
        if spelt is None:
            distinct, spellings = np.unique(spellings, return_inverse=True)
            spelt = self.spelt(inputs.letters[distinct])
        states = self._unread(inputs, batch, noise, spelt.index_select(0, like(spelt, spellings)))
        to_grid, from_grid = like(states, batch.to_grid), like(states, batch.from_grid)
        for layer in zip(self.rightwards, self.leftwards, strict=True):
            seen, halves = noise.dropout(states, STATE_DROPOUT), []
            for lstm, there, back in zip(layer, to_grid, from_grid, strict=True):
                grid = seen.index_select(0, there).view(-1, len(batch.sentences), seen.shape[1])
                halves.append(lstm(grid)[0].flatten(0, 1).index_select(0, back))
            states = _CARRIED * states + torch.cat(halves, 1)
        return noise.dropout(states, STATE_DROPOUT)

    def _unread(self, inputs: Inputs, batch: Batch, noise: Noise, spelt: Tensor) -> Tensor:
        """What is known of each place before the BiLSTM has read its neighbours."""
        words = noise.unknown(inputs.words[batch.places], _WORD_DROPOUT)
        parts = [self.words(like(self.words.weight, words)), spelt]
        if inputs.tags.shape[1]:
            parts.append(self._tagged(inputs, batch, noise))
        joined: Tensor = self.join(noise.dropout(torch.cat(parts, 1), _INPUT_DROPOUT))
        if not inputs.vectors.shape[1]:
            return joined
        vectors = like(joined, inputs.vectors[batch.rows]).float()
        scaled = (vectors - self.mean) * (_VECTOR_SCALE / self.spread)
        narrowed = self.narrow(noise.dropout(scaled, _VECTOR_DROPOUT))
        return joined.index_add(0, like(joined, batch.words), narrowed)

    def spelt(self, rows: NDArray[np.int64]) -> Tensor:
        """A convolution over each form's letters, and its maximum over the form."""
        letters = np.pad(rows, ((0, 0), (0, _LETTERS_AT_ONCE - 1)))
        lengths = letters.shape[1] - (letters[:, ::-1] != NOTHING).argmax(1)
        counts = np.maximum(1, lengths - 2)
        stretches = np.lib.stride_tricks.sliding_window_view(letters, _LETTERS_AT_ONCE, 1)
        stretches = stretches[np.arange(stretches.shape[1]) < counts[:, None]]
        table = self.letters.weight
        found = self.spelling(self.letters(like(table, stretches)).flatten(1))
        every, starts = np.arange(len(stretches)), counts.cumsum() - counts
        return functional.embedding_bag(like(table, every), found, like(table, starts), mode="max")

    def _tagged(self, inputs: Inputs, batch: Batch, noise: Noise) -> Tensor:
        numbers, table = inputs.tags[batch.places], self.tags.weight
        if numbers.shape[1] == 1:
            is_shown = noise.by_sentence(_SENTENCES_WITH_GIVEN_TAGS, batch)
            tags = noise.unknown(numbers[:, 0], np.where(is_shown, _GIVEN_TAG_DROPOUT, 1))
            return functional.embedding(like(table, tags), table)
        tags, parts = (
            noise.unknown(each, _TAG_DROPOUT) for each in (numbers[:, 0], numbers[:, 1:])
        )
        shown = like(table, np.where(noise.by_sentence(_FEATS_DROPOUT, batch), NOTHING, parts.T).T)
        feats = functional.embedding_bag(shown, self.feats.weight, mode="sum", padding_idx=NOTHING)
        return feats + functional.embedding(like(table, tags), table)


def sums_of_parts(scores: Tensor, parts: NDArray[np.int32]) -> Tensor:
    """From each word's scores of parts, those of the classes. Part 0 pads a class's row."""
    of_parts = scores.T.contiguous()
    return functional.embedding_bag(like(scores, parts), of_parts, mode="sum", padding_idx=0).T


def like(neighbour: Tensor, array: NDArray[Any]) -> Tensor:
    """An array as a tensor on the same device as another."""
    return torch.from_numpy(np.ascontiguousarray(array)).to(neighbour.device)
