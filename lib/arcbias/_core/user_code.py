"""Load a user's Python file, and send it to workers.

A file is run only where the user has named it. It travels with its content, so a worker runs just
what this process ran, even if the file is edited meanwhile or lies on a disk of its own. So do the
modules beside it that it imports. They are loaded under the file's own name, so that two files with
a `helper.py` each, or two versions of one, never get each other's.
"""

import builtins
import hashlib
import io
import pickle
import sys
import traceback
from functools import cache, partial, reduce
from importlib import import_module
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any, NamedTuple, Self

from arcbias._core.errors import ArcbiasError, cause_of
from arcbias._core.neighbours import Module, neighbours_of

SUFFIX = ".py"
_PREFIX = "user_file_"
_FILES: dict[str, "UserFile"] = {}
"""Those that have been run, by their modules' names."""


class UserFile(NamedTuple):
    """A Python file, as it was when the user named it."""

    path: Path
    content: bytes
    neighbours: tuple[Module, ...]

    @classmethod
    def at(cls, name: str | Path) -> Self:
        path = Path(name).expanduser()
        if not path.is_file():
            raise ArcbiasError(f"{path}: no such file")
        path, content = path.absolute(), path.read_bytes()
        return cls(path, content, neighbours_of(path, content))

    @classmethod
    def defining(cls, function: Any) -> "UserFile | None":
        """The file that a function was written in, unless that was a notebook's cell."""
        module = sys.modules.get(getattr(function, "__module__", ""))
        path = Path(getattr(module, "__file__", None) or "")
        return cls.at(path) if path.is_file() else None

    @property
    def digest(self) -> str:
        others = (f"\0{each.name}\0".encode() + each.content for each in self.neighbours)
        return hashlib.sha256(b"".join([self.content, *others])).hexdigest()[:16]

    def value(self, name: str) -> Any:
        """The value that the file gives to a name, or None."""
        return getattr(_run(self), name, None)

    def defined(self, name: str, kind: type) -> Any:
        if not isinstance(value := self.value(name), kind):
            raise ArcbiasError(
                f"{self.path.name} must define {name} = arcbias.{kind.__name__}(...)"
            )
        return value


def file_of(value: Any) -> UserFile | None:
    """The file, named by its path, that brought in a function or a class."""
    return _FILES.get(value.__module__.partition(".")[0])


def names_python_file(value: object) -> bool:
    """Whether a setting is the path of a Python file."""
    return isinstance(value, str | Path) and str(value).lower().endswith(SUFFIX)


def place_of(function: Any) -> str:
    """Where a function is defined, as `attardi.py:12`."""
    return f"{Path(function.__code__.co_filename).name}:{function.__code__.co_firstlineno}"


def blamed(error: BaseException) -> str | None:
    """The line of a user's file at which an error arose, and its cause. None if it passed none."""
    paths = {str(file.path) for file in _FILES.values()}
    paths |= {str(each.path) for file in _FILES.values() for each in file.neighbours}
    frames = [each for each in traceback.extract_tb(error.__traceback__) if each.filename in paths]
    if not frames:
        return None
    return f"{Path(frames[-1].filename).name}:{frames[-1].lineno}: {cause_of(error)}"


def is_portable(value: object) -> bool:
    """Whether a worker in another process could be given it."""
    try:
        packed(value)
    except ArcbiasError:
        return False
    return True


def packed(value: object) -> bytes:
    """A pickle, in which the functions and classes of users' files come with those files."""
    stream = io.BytesIO()
    _Pickler(stream).dump(value)
    return stream.getvalue()


def unpacked(content: bytes) -> Any:
    """What `packed` made in the process that started this run."""
    try:
        return pickle.loads(content)
    except ImportError as error:
        raise ArcbiasError(f"a worker lacks code that the run needs: {error}") from None


@cache
def _run(file: UserFile) -> ModuleType:
    module = ModuleType(_PREFIX + file.digest)
    sys.modules[module.__name__], _FILES[module.__name__] = module, file
    try:
        _execute(file, Module("", file.path, file.content), module)
    except SyntaxError as error:
        place = f"{Path(error.filename or file.path).name}:{error.lineno or 1}"
        raise ArcbiasError(f"{place}: not valid Python: {error.msg}") from None
    except Exception as error:
        raise ArcbiasError(blamed(error)) from error
    return module


def _execute(file: UserFile, source: Module, module: ModuleType) -> None:
    module.__file__ = str(source.path)
    if file.neighbours:
        if _Neighbours not in sys.meta_path:
            sys.meta_path.append(_Neighbours)
        vars(module)["__builtins__"] = vars(builtins) | {"__import__": partial(_import, file)}
        if not source.name:
            module.__path__ = []
    exec(compile(source.content, source.path, "exec", dont_inherit=True), vars(module))


def _import(
    file: UserFile,
    name: str,
    globals_: Any = None,
    locals_: Any = None,
    fromlist: Any = (),
    level: int = 0,
) -> ModuleType:
    """What an import statement does in a user's file. A module beside the file comes first."""
    top, own = name.partition(".")[0], _PREFIX + file.digest
    if level or all(each.name != top for each in file.neighbours):
        return __import__(name, globals_, locals_, fromlist, level)
    module = __import__(f"{own}.{name}", globals_, locals_, fromlist)
    return module if fromlist else sys.modules[f"{own}.{top}"]


class _Neighbours:
    """Finds and loads them for Python's import system."""

    @classmethod
    def find_spec(cls, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        own, _, inner = name.partition(".")
        for each in _FILES[own].neighbours if own in _FILES else ():
            if each.name == inner:
                state = _FILES[own], each
                return ModuleSpec(name, cls, loader_state=state, is_package=each.is_package)  # type: ignore[arg-type]
        return None

    @staticmethod
    def create_module(spec: ModuleSpec) -> None:
        return None

    @staticmethod
    def exec_module(module: Any) -> None:
        file, source = module.__spec__.loader_state
        _execute(file, source, module)


def _attribute(file: UserFile, module: str, name: str) -> Any:
    _run(file)
    return reduce(getattr, name.split("."), import_module(module))


class _Pickler(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        if not isinstance(value, FunctionType | type):
            return NotImplemented
        if value.__module__ == "__main__" or "<" in value.__qualname__:
            raise ArcbiasError(
                f"{value.__name__} is defined in a notebook, a script or a function, where workers"
                " cannot reach it. Put it at the top level of a file and give that file's path, or"
                " run with workers=1"
            )
        if file := file_of(value):
            return _attribute, (file, value.__module__, value.__qualname__)
        return NotImplemented
