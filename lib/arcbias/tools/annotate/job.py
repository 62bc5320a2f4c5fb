"""What an annotation is asked to do, and what its workers are told of that."""

import hashlib
import json
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from arcbias._core.errors import counted
from arcbias._core.text import DEFAULT_ENCODING
from arcbias.parsers.parser import Parser
from arcbias.pipeline.files import ModelFile
from arcbias.pipeline.given import Treatment
from arcbias.pipeline.loading import model_with
from arcbias.pipeline.model import Model
from arcbias.pipeline.reading import Splitting
from arcbias.runtime.versions import computing_code

NAME = "annotate"


class Options(NamedTuple):
    text_column: str = "text"
    id_column: str | None = None
    encoding: str = DEFAULT_ENCODING
    by_line: bool = False
    tokenised: bool = False
    abbreviations: tuple[str, ...] = ()
    treatment: Treatment = "default"
    confidence: bool = False
    single_root: bool | None = None

    def splitting(self, model: Model) -> Splitting:
        return Splitting(model.tokeniser, self.by_line, self.tokenised, self.abbreviations)


class Work(NamedTuple):
    """All that the parse of a passage depends on, besides the passage."""

    file: Path
    """A copy of the model's."""
    digest: str
    parser: Parser
    options: Options

    @property
    def fingerprint(self) -> bytes:
        """How the text was found in its file does not count."""
        code = computing_code(f"{__package__}.parts", type(self.parser).__module__)
        own = self.digest, self.parser.fingerprint, self.options[Options._fields.index("by_line") :]
        return hashlib.sha256(json.dumps([own, code], default=str).encode()).digest()

    def model(self) -> Model:
        """A worker loads it once."""
        if not (loaded := _loaded(self.file)):
            loaded.append(model := model_with(ModelFile.of(self.file.read_bytes()), self.parser))
            model.check()
        return loaded[0]

    def use(self, model: Model) -> None:
        """In this process it is loaded already."""
        _loaded(self.file)[:] = [model]

    @staticmethod
    def release() -> None:
        _loaded.cache_clear()


@lru_cache(1)
def _loaded(file: Path) -> list[Model]:
    return []


def bad_records(count: int) -> str:
    return counted(count, "bad record or file", "bad records or files")
