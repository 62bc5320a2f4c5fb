"""Run a pretrained encoder over sentences, and give a vector for each word.

A word's vector comes from its *pieces*, the encoder's own tokens: half from their mean, and half
from the last, which has the word's ending. It is the mean over the layers just above the middle.
Those know most about syntax, and the ones above them are never loaded.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl
import torch
import transformers
from numpy.typing import NDArray

from arcbias._core.errors import ArcbiasError, counted
from arcbias.learning import progress
from arcbias.parsers.neural.batching import by_length
from arcbias.treebank.arcs import sentence_offsets

_LONGEST_WINDOW, _MOST_PIECES_OF_A_WORD, _PIECES_IN_A_BATCH = 512, 16, 1024
_WORD_BEFORE = "a "
"""What stands before a form, so that it gets the pieces that it has in the middle of a text."""
_FOR_SENTENCEPIECE = ("sentencepiece", "google.protobuf")
_LOCAL_AND_NO_CODE: dict[str, Any] = {"local_files_only": True, "trust_remote_code": False}


class Window(NamedTuple):
    """The pieces that the encoder sees at once, and those among them whose vectors are kept."""

    seen: range
    kept: range


class Pretrained(NamedTuple):
    tokenizer: Any
    model: Any
    first_layer: int
    before: list[int]
    after: list[int]
    """The special pieces around a sentence."""
    window: int

    @staticmethod
    @lru_cache(1)
    def of(folder: Path, name: str, revision: str, precision: str) -> "Pretrained":
        """`revision` tells an edited folder from the one that is loaded."""
        try:
            with _quietly():
                return _loaded(folder, getattr(torch, precision))
        except Exception as error:
            cause = str(error).strip().partition("\n")[0]
            raise ArcbiasError(f"the encoder {name} cannot be used: {cause}") from None

    def vectors(
        self, words: pl.DataFrame, device: torch.device, is_spaced: bool
    ) -> NDArray[np.float16]:
        pieces, counts = self.pieces(words["form"].str.normalize("NFC"), is_spaced)
        word_of = np.repeat(np.arange(len(words)), counts)
        ends = np.append(0, counts.cumsum())[sentence_offsets(words)]
        shares = np.repeat(np.float32(0.5) / counts.astype(np.float32), counts)
        shares[counts.cumsum() - 1] += 0.5
        windows = [
            each for span in map(range, ends, ends[1:]) for each in windows_of(span, self.window)
        ]
        sums = np.zeros((len(words), self.model.config.hidden_size), np.float32)
        batches = by_length(np.array([len(each.seen) for each in windows]), _PIECES_IN_A_BATCH)
        self.model.to(device)
        for done, batch in enumerate(batches):
            progress.report(done / len(batches), f"encoding {counted(len(words), 'word')}")
            own = [windows[number] for number in batch]
            states = self._states([pieces[each.seen].tolist() for each in own], device)
            for (seen, kept), row in zip(own, states, strict=True):
                start = kept.start - seen.start
                np.add.at(sums, word_of[kept], row[start : start + len(kept)] * shares[kept, None])
        largest = np.finfo(np.float16).max
        return sums.clip(-largest, largest, sums).astype(np.float16)

    def pieces(
        self, forms: pl.Series, is_spaced: bool = True
    ) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """Those of all words in one array, and how many each word has: one at least."""
        distinct, before = forms.unique(maintain_order=True), _WORD_BEFORE * is_spaced
        lead, *found = self.tokenizer(
            [before.strip(), *(before + distinct)],
            add_special_tokens=False,
            split_special_tokens=True,
            verbose=False,
        )["input_ids"]
        unknown = [self.tokenizer.unk_token_id or 0]
        own = (each[len(lead) :][:_MOST_PIECES_OF_A_WORD] for each in found)
        lists = pl.Series([each or unknown for each in own])
        pieces = lists.gather(forms.replace_strict(distinct, range(len(distinct))))
        return pieces.explode().to_numpy(), pieces.list.len().to_numpy().astype(np.int64)

    @torch.inference_mode()
    def _states(self, windows: list[list[int]], device: torch.device) -> NDArray[np.float32]:
        """By window and piece, without the special pieces before the first."""
        rows = [torch.tensor([*self.before, *each, *self.after]) for each in windows]
        pad = torch.nn.utils.rnn.pad_sequence
        pieces = pad(rows, batch_first=True, padding_value=self.tokenizer.pad_token_id or 0)
        mask = pad(list(map(torch.ones_like, rows)), batch_first=True)
        output = self.model(
            input_ids=pieces.to(device), attention_mask=mask.to(device), output_hidden_states=True
        )
        states = torch.stack(output.hidden_states[self.first_layer :]).mean(0)
        return states[:, len(self.before) :].cpu().numpy()


def windows_of(pieces: range, size: int) -> Iterator[Window]:
    """Windows that overlap by half. Each piece is kept from one in which it has context."""
    if len(pieces) <= size:
        yield Window(pieces, pieces)
        return
    for start in range(0, len(pieces), stride := size // 2):
        first = min(max(0, start - (size - stride) // 2), len(pieces) - size)
        yield Window(pieces[first : first + size], pieces[start : start + stride])


def _round_linear_layers(model: torch.nn.Module, precision: torch.dtype) -> None:
    """Everything between them stays in float32, where the rounding would add up."""
    for layer in model.modules():
        if type(layer) is torch.nn.Linear and precision != torch.float32:
            layer.to(precision)
            layer.register_forward_pre_hook(lambda _, given: given[0].to(precision))
            layer.register_forward_hook(lambda _, given, result: result.float())


def _loaded(folder: Path, precision: torch.dtype) -> Pretrained:
    if not (folder / "config.json").is_file() or not any(folder.glob("model*.safetensors")):
        raise ValueError("it needs config.json, and weights as model.safetensors")
    config = transformers.AutoConfig.from_pretrained(folder, **_LOCAL_AND_NO_CODE)
    if config.is_encoder_decoder:
        raise ValueError("it has a decoder too; choose a model of BERT's kind")
    if getattr(config, "quantization_config", None):
        raise ValueError(
            "it is quantised, which can need code from the hub; choose the plain model"
        )
    layers = config.num_hidden_layers
    config.num_hidden_layers = -(-3 * layers // 4)
    # A configuration can name an implementation of attention that would be fetched as code.
    model, report = transformers.AutoModel.from_pretrained(
        folder,
        config=config,
        attn_implementation="eager",
        dtype=torch.float32,
        use_safetensors=True,
        output_loading_info=True,
        **_LOCAL_AND_NO_CODE,
    )
    if missing := sorted(key for key in report["missing_keys"] if "pooler" not in key):
        raise ValueError(f"its file lacks {counted(len(missing), 'weight')}, such as {missing[0]}")
    _round_linear_layers(model, precision)
    _check_can_read_vocabulary(folder)
    tokenizer = transformers.AutoTokenizer.from_pretrained(
        folder, add_prefix_space=True, **_LOCAL_AND_NO_CODE
    )
    if len(tokenizer) <= len(tokenizer.all_special_ids) + 1:
        raise ValueError("it has no vocabulary")
    if len(tokenizer) > model.get_input_embeddings().num_embeddings:
        raise ValueError("its tokeniser has more pieces than its weights")
    example = tokenizer("a", return_special_tokens_mask=True)
    pieces, is_special = example["input_ids"], example["special_tokens_mask"]
    before, after = pieces[: is_special.index(0)], pieces[len(pieces) - is_special[::-1].index(0) :]
    # RoBERTa's first two positions are not used. XLNet has no limit, which it gives as -1.
    limits = getattr(config, "max_position_embeddings", 0) - 2, tokenizer.model_max_length
    window = min([_LONGEST_WINDOW, *(each for each in limits if each > 0)]) - len(before + after)
    loaded = Pretrained(tokenizer, model.eval(), -(-layers // 2), before, after, window)
    loaded._states([pieces], torch.device("cpu"))
    return loaded


def _check_can_read_vocabulary(folder: Path) -> None:
    if (folder / "tokenizer.json").is_file() or not (file := next(folder.glob("*.model"), None)):
        return
    try:
        for name in _FOR_SENTENCEPIECE:
            import_module(name)
    except ImportError:
        raise ValueError(
            f"its vocabulary comes only as the SentencePiece file {file.name}. To read that, pip"
            " install sentencepiece protobuf"
        ) from None


@contextmanager
def _quietly() -> Iterator[None]:
    """The library would list the weights of the layers that are left out, as if by mistake."""
    logging: Any = transformers.logging
    verbosity, has_bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if has_bars:
            logging.enable_progress_bar()
