"""arcbias's own files as they were when it was imported, since a notebook outlives an edit.

A task is cached under the code that it can reach: the module of its function, all that this imports
anywhere, and so on, with the files of data that those modules name.
"""

import hashlib
import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.util import resolve_name
from pathlib import Path
from typing import Self

_SUFFIXES = (".py", ".pyi", ".tsv", ".toml", ".html", ".css", ".js")
_IMPORT = re.compile(rb"^ *from (arcbias[\w.]*|\.[\w.]+) import (\([^)]*|.*)", re.MULTILINE)
_DATA = re.compile(rb'"([\w-]+\.(?:tsv|toml))"')
_PACKAGE = "arcbias"


@dataclass(frozen=True, eq=False)
class Sources:
    files: Mapping[str, bytes]
    """By their paths, which start with `arcbias/`."""

    @classmethod
    def on_disk(cls) -> Self:
        """Every command pays for this, and pathlib is slower."""
        root, files = str(Path(__file__).parents[1]), {}
        for folder, inner, names in os.walk(root):
            inner[:] = [each for each in inner if each != "__pycache__"]
            prefix = _PACKAGE + folder.removeprefix(root).replace(os.sep, "/")
            for name in names:
                if name.endswith(_SUFFIXES) and not name.startswith("."):
                    with open(f"{folder}/{name}", "rb", buffering=0) as file:  # noqa: PTH123
                        files[f"{prefix}/{name}"] = file.read()
        return cls(files)

    @cached_property
    def digest(self) -> str:
        """It tells two checkouts of one version apart."""
        return self._digest_of(self.files)

    @cache  # noqa: B019  (there is one for each process)
    def reach_digest(self, *modules: str) -> str:
        """A hash of all that some modules can reach. A user's module can reach everything."""
        if any(each.partition(".")[0] != _PACKAGE for each in modules):
            return self.digest
        return self._digest_of(self.reach(*modules))

    def reach(self, *modules: str) -> set[str]:
        reached, waiting = set(), [self._file_of(each) for each in modules]
        while waiting:
            if (file := waiting.pop()) in self.files and file not in reached:
                reached.add(file)
                waiting += self.imported_by(file)
        return reached

    @cache  # noqa: B019
    def imported_by(self, file: str) -> list[str]:
        """The files that one names. Of a package's public names, just those count that it takes."""
        folder, content = file.rpartition("/")[0], self.files[file]
        found = [f"{folder}/{name.decode()}" for name in _DATA.findall(content)]
        for module, names in _IMPORT.findall(content):
            for name in re.findall(r"(\w+)(?: as \w+)?", names.partition(b"#")[0].decode()):
                found.append(self._home_of(module.decode(), name))
        return found

    @cache  # noqa: B019
    def _home_of(self, module: str, name: str) -> str:
        if (own := self._file_of(f"{module}.{name}")) in self.files:
            return own
        stub = self.files.get(self._file_of(module) + "i", b"").decode()
        lazy = stub and re.search(rf"^from ([\w.]+) import {name} as", stub, re.MULTILINE)
        return self._file_of(resolve_name(lazy[1], module) if lazy else module)

    def _file_of(self, module: str) -> str:
        path = module.replace(".", "/")
        return f"{path}.py" if f"{path}.py" in self.files else f"{path}/__init__.py"

    def _digest_of(self, names: Iterable[str]) -> str:
        contents = (f"{name}\0".encode() + self.files[name] for name in sorted(names))
        return hashlib.sha256(b"".join(contents)).hexdigest()[:12]


IMPORTED = Sources.on_disk()


def jobs_folder() -> Path:
    """The jobs that come with arcbias: in the package once installed, and beside `lib` before."""
    package = Path(__file__).parents[1]
    return package / "jobs" if (package / "jobs").is_dir() else package.parents[1] / "jobs"
