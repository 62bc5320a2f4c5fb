"""Write a result without destroying anything.

There is one rule: arcbias replaces a file only if it is as arcbias left it, is not read-only, and
is no input of the command. A run's manifest shows that it is, and so does the mark in a model or an
arc table. Text has no room for a mark, so it gets a receipt among the user's state files.
"""

import gzip
import hashlib
import os
import shutil
import stat
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from itertools import chain
from pathlib import Path
from typing import IO, NamedTuple, Self

from platformdirs import user_state_path

from arcbias._core.errors import ArcbiasError
from arcbias._core.printable import printable
from arcbias._core.storage import file_digest, replacing, restrict, scratch_in
from arcbias._core.text import is_stream, opened

CONLL, CSV, HTML, PARQUET, TEXT, XML = "CoNLL", "CSV", "HTML", "Parquet", "plain text", "XML"
JSON = "JSON"
REPORT, FIGURES = "report.html", "figures"
"""The names of a run's page, and of the folder of its figures."""
_PROMISES = {
    **dict.fromkeys((".conllu", ".conllx", ".conllup"), CONLL),
    **dict.fromkeys((".html", ".htm"), HTML),
    ".csv": CSV,
    ".parquet": PARQUET,
    ".xml": XML,
    **{f".{name}": name.upper() for name in ("docx", "json", "pdf", "png", "svg", "tex", "xlsx")},
}
"""What a file's name says that it holds."""
_GZIP_LEVEL = 6
OR_FORCE = "choose another name, or pass --force (in Python, force=True) to replace it"


def check_replaceable(file: Path, is_ours: bool, remedy: str, inputs: Iterable[Path] = ()) -> None:
    """Refuse unless the file, which exists, may be replaced."""
    if any(each.exists() and file.exists() and file.samefile(each) for each in inputs):
        raise ArcbiasError(f"{file} is an input of this command, and cannot be its output too")
    if not is_ours:
        raise ArcbiasError(f"{file} is in the way, and is not as arcbias left it; {remedy}")
    if not file.stat().st_mode & stat.S_IWUSR:
        raise ArcbiasError(f"{file} is read-only; make it writable, or write elsewhere")


class Destination(NamedTuple):
    """Where a command's result goes, and the files that it is made from."""

    path: Path | None
    """None is standard output."""
    inputs: Sequence[Path] = ()
    force: bool = False
    """Whether to replace a file that arcbias did not write."""
    sources: Sequence[Path] = ()
    """Files that were read earlier. It may replace one, and is no more widely readable than any."""

    def holding(self, kind: str) -> Self:
        """Refuse a name that promises another format."""
        if self.path:
            self._check(self.path, lambda _: True)
            suffix = Path(self.path.name.lower().removesuffix(".gz")).suffix
            if (promised := _PROMISES.get(suffix, kind)) != kind:
                raise ArcbiasError(
                    f"{self.path} would hold {kind}, and its name says {promised}; choose another"
                )
        return self

    def check(self, has_mark: Callable[[Path], bool]) -> None:
        """Refuse before a long piece of work what `writing` would refuse after it."""
        if self.path and not is_stream(self.path):
            self._check(self.path, has_mark)
            with scratch_in(self.path.resolve().parent):
                pass

    def report(self, line: str) -> None:
        """Say what was written: on standard error, if standard output has the result itself."""
        is_taken = self.path is None or (is_stream(self.path) and self.path != Path(os.devnull))
        print(printable(line), file=sys.stderr if is_taken else sys.stdout)

    def write_text(self, pieces: Iterable[str]) -> None:
        """As UTF-8."""
        self.write_bytes(map(str.encode, pieces))

    def write_bytes(self, pieces: Iterable[bytes]) -> None:
        """A pipe gets each piece as it comes, and a file appears once it is whole.

        They are gzipped if the file's name says so.
        """
        with ExitStack() as stack:
            stream: IO[bytes] | gzip.GzipFile
            if self.path is None:
                stream = sys.stdout.buffer
            elif is_stream(self.path):
                stream = stack.enter_context(self.path.open("ab"))
            else:
                stream = stack.enter_context(stack.enter_context(self.writing()).open("wb"))
                pieces = self._refusing_early(self.path, iter(pieces))
            if self.path and self.path.suffix.lower() == ".gz":
                stream = stack.enter_context(gzip.GzipFile("", "wb", _GZIP_LEVEL, stream, 0))
            stream.writelines(pieces)
            if self.path is None:
                stream.flush()

    def _refusing_early(self, path: Path, pieces: Iterator[bytes]) -> Iterator[bytes]:
        """Another's file may be replaced by its like. The first piece can show that it is not."""
        first = next(pieces, b"")

        def may_be_ours(file: Path) -> bool:
            with suppress(ArcbiasError), opened(file) as stream:
                if stream.read(len(first)) == first:
                    return True
            return _is_known(file, "")

        self._check(path, may_be_ours)
        return chain([first], pieces)

    @contextmanager
    def writing(self, has_mark: Callable[[Path], bool] | None = None) -> Iterator[Path]:
        """Give a name to write to, which then becomes the file. A device or a pipe gets a copy.

        With `has_mark`, which knows arcbias's own files, a refusal comes before the work.
        """
        path = self.path or Path("/dev/stdout")
        if is_stream(path):
            with tempfile.TemporaryDirectory() as scratch, path.open("ab") as device:
                yield (draft := Path(scratch) / "draft")
                with draft.open("rb") as content:
                    shutil.copyfileobj(content, device)
            return
        self._check(path, has_mark or (lambda _: True))
        with replacing(path) as draft:
            yield draft
            digest = file_digest(draft)
            self._check(path, has_mark or (lambda file: _is_known(file, digest)))
            if path.exists():
                shutil.copymode(path, draft)
            restrict(draft, [*self.inputs, *self.sources])
        if not has_mark:
            # Without its receipt the file is merely safer.
            with suppress(OSError, RuntimeError):
                receipt = _receipt(path, digest)
                receipt.parent.mkdir(0o700, parents=True, exist_ok=True)
                receipt.touch()

    def _check(self, path: Path, is_ours: Callable[[Path], bool]) -> None:
        if path.is_dir():
            raise ArcbiasError(f"{path} is a folder; name a file in it")
        if path.is_file() and not is_stream(path):
            may_go = self.force or not path.stat().st_size or is_ours(path)
            check_replaceable(path, may_go, OR_FORCE, self.inputs)


def _is_known(file: Path, new_digest: str) -> bool:
    digest = file_digest(file)
    return digest == new_digest or _receipt(file, digest).exists()


def _receipt(file: Path, digest: str) -> Path:
    name = hashlib.sha256(bytes(file.resolve()) + digest.encode()).hexdigest()
    return user_state_path("arcbias") / "written" / name
