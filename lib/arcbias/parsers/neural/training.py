"""Train a network, and go on from the last whole epoch if an earlier try was stopped."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import polars as pl
import torch
from torch import Tensor, nn

from arcbias._core.jit import Integers
from arcbias._core.seeds import generator_for
from arcbias.learning import progress
from arcbias.learning.analyses import Analyses
from arcbias.learning.stored import Stored
from arcbias.parsers.dev import DevSet, is_candidate, outcome
from arcbias.parsers.encoder import VECTORS
from arcbias.parsers.examples import Examples
from arcbias.parsers.neural.batching import by_length
from arcbias.parsers.neural.checkpoints import Checkpoint, Checkpoints
from arcbias.parsers.neural.inputs import Batch, Inputs, learn_vocabularies
from arcbias.parsers.neural.machine import own_card, running_on
from arcbias.parsers.neural.network import Design, Network
from arcbias.parsers.neural.reader import STATE_DROPOUT, Noise, Widths
from arcbias.parsers.neural.settings import NeuralLearner
from arcbias.parsers.parser import Predictor
from arcbias.parsers.roots import DUMMY

_WARM_UP = 0.02
"""The share of the training over which the learning rate rises."""
_MOMENTA, _WEIGHT_DECAY = (0.9, 0.95), 0.05
_LONGEST_GRADIENT, _EMBEDDING_SPREAD = 5.0, 0.3
_MOST_VECTORS_SAMPLED = 20_000


def design_for(parser: NeuralLearner, words: pl.DataFrame) -> Design:
    predicts = parser.tagging == "predicted"
    usual = Widths.beside(len(words[VECTORS][0]) if parser.encoder else 0)
    sizes = {"word": parser.word_size, "state": parser.state_size, "hidden": parser.hidden_size}
    chosen = {"layers": parser.layers} | {name: each for name, each in sizes.items() if each}
    return Design(
        widths=usual.model_copy(update=chosen),
        vocabularies=learn_vocabularies(words, parser.tags, reads_feats=not predicts),
        analyses=Analyses.of(words.filter(pl.col("upos") != DUMMY)).to_json() if predicts else None,
    )


class Training(NamedTuple):
    parser: NeuralLearner
    network: Network
    inputs: Inputs
    examples: Examples
    analyses: Integers
    optimizer: torch.optim.Optimizer
    seed: int


def train(
    parser: NeuralLearner,
    design: Design,
    words: pl.DataFrame,
    examples: Examples,
    dev: DevSet | None,
    as_predictor: Callable[[Network], Predictor],
    seed: int,
) -> Stored:
    """The network of the epoch that parses `dev` best, or else of the last."""
    with running_on(parser.device, parser.threads) as device, own_card(device):
        network = Network(parser, design)
        inputs = network.inputs_of(words.with_columns(words[parser.tags].alias(network.tags)))
        _initialise(network, inputs, generator_for(seed, "weights"))
        optimizer = torch.optim.AdamW(
            network.to(device).parameters(),
            betas=_MOMENTA,
            weight_decay=_WEIGHT_DECAY,
            fused=True,
        )
        analyses = network.analyses.numbers_of(words) if network.analyses else examples.labels[:0]
        training = Training(parser, network, inputs, examples, analyses, optimizer, seed)
        checkpoints = Checkpoints.of(parser.fingerprint, seed, words, dev and dev.words)
        state = checkpoints.restore(network, optimizer) or Checkpoint(0, 0, -1.0, {})
        for epoch in range(state.epoch + 1, parser.epochs + 1):
            _learn_epoch(training, epoch)
            state = state._replace(epoch=epoch)
            if is_candidate(epoch, parser.epochs, dev):
                las = dev.las(as_predictor(network)) if dev else 0
                if las >= state.best_las:
                    state = Checkpoint(epoch, epoch, las, _copy_of(network))
            if epoch < parser.epochs:
                checkpoints.save(state, network, optimizer)
        checkpoints.remove()
    progress.report(1, outcome(parser.epochs, state.best_epoch, dev))
    return network.stored(state.best_weights)


def _learn_epoch(training: Training, epoch: int) -> None:
    parser, network, inputs, examples, analyses, optimizer, seed = training
    noise = Noise(generator := generator_for(seed, "epoch", epoch), parser.dropout / STATE_DROPOUT)
    batches = by_length(inputs.lengths + 2, parser.batch_words, generator)
    for number, sentences in enumerate(batches):
        share = (epoch - 1 + (number + 0.5) / len(batches)) / parser.epochs
        progress.report(share, f"epoch {epoch} of {parser.epochs}")
        optimizer.param_groups[0]["lr"] = parser.learning_rate * min(share / _WARM_UP, 1 - share)
        batch = Batch.of(inputs, sentences)
        loss = network.loss(inputs, batch, examples, analyses, parser.explores, noise)
        optimizer.zero_grad()
        torch.autograd.backward(loss / parser.batch_words)
        nn.utils.clip_grad_norm_(network.parameters(), _LONGEST_GRADIENT, foreach=True)
        optimizer.step()


@torch.no_grad()
def _initialise(network: Network, inputs: Inputs, generator: np.random.Generator) -> None:
    for module in network.modules():
        for name, weights in module.named_parameters(recurse=False):
            if isinstance(module, nn.Embedding):
                spread = _EMBEDDING_SPREAD
            else:
                spread = (0.5 / weights.shape[1]) ** 0.5 if name.startswith("weight") else 0
            weights.copy_(torch.from_numpy(generator.normal(0, spread, weights.shape)))
            if name.startswith("bias_ih"):
                # An LSTM's second gate says how much it remembers.
                weights.chunk(4)[1].fill_(1)
    if inputs.vectors.shape[1]:
        step = -(-len(inputs.vectors) // _MOST_VECTORS_SAMPLED)
        sample = inputs.vectors[::step].astype(np.float32)
        network.reader.mean.copy_(torch.from_numpy(sample.mean(0)))
        network.reader.spread.copy_(torch.from_numpy(sample.std(0) + 1e-3))


def _copy_of(network: Network) -> dict[str, Tensor]:
    return {name: each.to("cpu", copy=True) for name, each in network.state_dict().items()}
