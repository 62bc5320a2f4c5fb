"""A pretrained encoder, which gives each word a vector: which one it is, and where its files are.

Nothing here needs PyTorch until it is asked for vectors.
"""

import hashlib
import re
from contextlib import nullcontext, suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import polars as pl

from arcbias._core.cache.home import cache_home
from arcbias._core.costs import GIB, Cost
from arcbias._core.errors import ArcbiasError, without_secrets
from arcbias._core.libraries import installed_version
from arcbias._core.settings import Settings
from arcbias._core.storage import file_digest, public_name

VECTORS = "encoder vectors"
"""The column that holds them."""
LIBRARIES = ("torch", "transformers", "tokenizers")
_OF_A_FOLDER = "sha256:"
"""How the revision of a folder starts. That of a model on the hub is its commit."""
_FILES = ("*.json", "*.txt", "*.model", "model*.safetensors")
"""All that is ever fetched or read. None of these can hold code."""
_SECONDS_PER_WORD, _BYTES_PER_WORD = 2e-3, 6000
"""For a model of BERT's size."""


class Encoder(Settings):
    """Its weights stay as they are, so its vectors can be computed once."""

    name: str
    """A folder, or a model's name on the Hugging Face hub."""
    revision: str
    device: str
    threads: int

    @property
    def fingerprint(self) -> list[Any]:
        versions = map(installed_version, LIBRARIES)
        return [self.revision, self.device, self.threads, self.precision, *versions]

    @property
    def precision(self) -> str:
        """That of its linear layers on this machine."""
        return "bfloat16" if self.device == "cpu" and _cpu_has_bfloat16() else "float32"

    def cost(self, words: int) -> Cost:
        seconds = 10 + words * _SECONDS_PER_WORD / self.threads
        return Cost(seconds, 1.5 * GIB + words * _BYTES_PER_WORD, self.threads)

    def check(self) -> None:
        require("torch", "transformers")
        from arcbias.parsers.neural.pretrained import Pretrained

        Pretrained.of(self._folder(), self.name, self.revision, self.precision)

    def vectors(
        self, words: pl.DataFrame, is_spaced: bool = True, may_round: bool = True
    ) -> pl.Series:
        """From the forms of whole sentences. A model stores both ways as it was trained."""
        from arcbias.parsers.neural.machine import running_on
        from arcbias.parsers.neural.pretrained import Pretrained

        precision = self.precision if may_round else "float32"
        model = Pretrained.of(self._folder(), self.name, self.revision, precision)
        with running_on(self.device, self.threads) as device:
            return pl.Series(VECTORS, model.vectors(words, device, is_spaced))

    def _folder(self) -> Path:
        if not self.revision.startswith(_OF_A_FOLDER):
            return _downloaded(self.name, self.revision)
        places = [Path(self.name).expanduser()]
        with suppress(OSError):
            places.append(Path(_address_file(self.revision).read_text("utf-8")))
        for folder in places:
            if folder.is_dir() and _digest(folder) == self.revision:
                return folder
        cause = "has changed since the training" if places[0].is_dir() else "is not here"
        raise ArcbiasError(
            f"the encoder's folder {public_name(self.name)} {cause}. Say where it is with"
            " `arcbias parse --set encoder=FOLDER` (in Python, encoder=FOLDER)"
        )


def revision_of(name: str, wanted: str | None) -> str:
    """What identifies the encoder's files for good. `wanted` may be a branch or a tag."""
    if wanted and re.fullmatch(rf"[0-9a-f]{{40}}|{_OF_A_FOLDER}[0-9a-f]{{64}}", wanted):
        return wanted
    require("torch", "transformers")
    if (folder := Path(name).expanduser()).is_dir():
        if wanted:
            raise ArcbiasError(f"the encoder {name} is a folder, which has no revision {wanted}")
        # A model's file holds no path of this machine, so the cache remembers where the folder is.
        address = _address_file(revision := _digest(folder))
        address.parent.mkdir(exist_ok=True)
        address.write_text(str(folder.resolve()), "utf-8")
        return revision
    if not re.fullmatch(r"\w[\w.-]*(/[\w.-]+)?", name) or folder.exists():
        raise ArcbiasError(f"the encoder {name} is no folder, and not the name of a model either")
    return _downloaded(name, wanted).name


def encoder_beside(file: Path, name: str) -> str:
    """A folder that a TOML file names is taken from that file's own folder."""
    folder = file.parent / Path(name).expanduser()
    return str(folder) if folder.is_dir() else name


def require(*modules: str) -> None:
    if missing := [name for name in modules if find_spec(name) is None]:
        raise ArcbiasError(
            f"the neural learner needs {' and '.join(missing)}: pip install 'arcbias[neural]', or"
            " in a clone pip install '.[neural]'. docs/tutorials/install.md says how to get a small"
            " CPU build of PyTorch"
        )


@cache
def _cpu_has_bfloat16() -> bool:
    """Without the instructions for it, bfloat16 is slower than float32."""
    from llvmlite.binding import get_host_cpu_features

    features = get_host_cpu_features()
    return any(features.get(name) for name in ("avx512bf16", "amx-bf16"))


@cache
def _downloaded(name: str, revision: str | None) -> Path:
    """Its folder in the hub's own cache, which also serves when there is no network."""
    from huggingface_hub import snapshot_download, try_to_load_from_cache
    from huggingface_hub.utils.tqdm import disable_progress_bars

    try:
        is_here = try_to_load_from_cache(name, "config.json", revision=revision)
        with disable_progress_bars() if is_here else nullcontext():
            files = snapshot_download(
                name, revision=revision, allow_patterns=list(_FILES), ignore_patterns=["*/*"]
            )
    except Exception as error:
        if Path(name).expanduser().is_dir():
            raise ArcbiasError(
                f"the encoder {public_name(name)} is a folder, and this model needs the commit"
                f" {revision} from the Hugging Face hub. To work offline, copy the hub's cache"
            ) from None
        raise ArcbiasError(
            f"the encoder {name} is no folder here, and cannot be had from the Hugging Face hub:"
            f" {_why_not_on_the_hub(error, revision)}"
        ) from None
    return Path(files)


def _why_not_on_the_hub(error: Exception, revision: str | None) -> str:
    """The first line of the library's message has only the status, such as 401 Client Error."""
    from huggingface_hub import errors

    causes = {
        errors.GatedRepoError: "it is gated. Accept its terms on its page, and run `hf auth login`",
        errors.RevisionNotFoundError: f"it has no branch, tag or commit {revision}",
        errors.RepositoryNotFoundError: (
            "the hub has no model of that name. Check the spelling or, if the model is private, run"
            " `hf auth login`"
        ),
    }
    for kind, cause in causes.items():
        if isinstance(error, kind) or isinstance(error.__cause__, kind):
            return cause
    return without_secrets(" ".join(str(error).split()))


def _digest(folder: Path) -> str:
    files = sorted(file for pattern in _FILES for file in folder.glob(pattern) if file.is_file())
    listing = "".join(f"{file.name} {file_digest(file)}\n" for file in files)
    return _OF_A_FOLDER + hashlib.sha256(listing.encode()).hexdigest()


def _address_file(revision: str) -> Path:
    return cache_home() / "encoders" / revision.removeprefix(_OF_A_FOLDER)
