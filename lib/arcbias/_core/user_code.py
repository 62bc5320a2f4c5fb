"""Load a user's Python file, tell one version of their code from another, and send it to workers.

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
import sysconfig
import traceback
from collections.abc import Iterator, Mapping
from enum import Enum, EnumType
from functools import cache, partial, reduce
from importlib import import_module
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any, NamedTuple, Self

from arcbias._core.errors import ArcbiasError, cause_of
from arcbias._core.neighbours import Module, neighbours_of

SUFFIX = ".py"
_PREFIX = "user_file_"
_LIBRARIES = (
    *(sysconfig.get_path(name) for name in ("stdlib", "platstdlib", "purelib", "platlib")),
    "<frozen",
)
_OWN = str(Path(__file__).parents[1])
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

    def defined(self, name: str, kind: type) -> Any:
        """The value that the file gives to a name."""
        value = getattr(_run(self), name, None)
        if not isinstance(value, kind):
            raise ArcbiasError(
                f"{self.path.name} must define {name} = arcbias.{kind.__name__}(...)"
            )
        return value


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


def code_digest(*values: object) -> str:
    """A hash of functions, with the constants and the user's other functions that they name.

    It covers the whole of any file that was loaded by its path. It takes the code that this process
    holds, so it also tells apart two versions of a notebook's cell.
    """
    own = {each.__module__.partition(".")[0] for each in values if isinstance(each, FunctionType)}
    parts = _parts(values, own - {"arcbias"}, {})
    return hashlib.sha256("\0".join(parts).encode(errors="replace")).hexdigest()[:16]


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
        if file := _FILES.get(value.__module__.partition(".")[0]):
            return _attribute, (file, value.__module__, value.__qualname__)
        return NotImplemented


def _parts(value: Any, own: set[str], seen: dict[int, object]) -> Iterator[str]:
    """Pieces of text that together say what a value is. `own` names the user's packages."""
    inner = partial(_parts, own=own, seen=seen)
    if isinstance(value, FunctionType | type):
        yield f"{value.__module__}.{value.__qualname__}"
        if id(value) not in seen and _is_users(sys.modules.get(value.__module__), own):
            seen[id(value)] = value
            yield from inner(_ingredients(value, own))
    elif isinstance(value, CodeType):
        yield from inner((value.co_code, value.co_names, value.co_varnames, value.co_consts))
    elif isinstance(value, ModuleType):
        yield f"{value.__name__} {getattr(value, '__version__', '')}"
    elif isinstance(value, Mapping | list | tuple):
        items = value.items() if isinstance(value, Mapping) else value
        yield from ("(", *(part for item in items for part in inner(item)), ")")
    elif isinstance(value, set | frozenset):
        yield from sorted(" ".join(inner(item)) for item in value)
    elif isinstance(value, partial):
        yield from inner((value.func, value.args, value.keywords))
    elif hasattr(value, "__wrapped__"):
        yield from inner(value.__wrapped__)
    elif value is None or isinstance(value, Enum | str | bytes | int | float):
        yield repr(value)
    else:
        yield from inner(type(value))
        try:
            yield hashlib.sha256(pickle.dumps(value)).hexdigest()
        except (pickle.PicklingError, TypeError, AttributeError, ArcbiasError):
            # Such as a lock or an open file, which holds nothing that a result could rest on.
            return


def _ingredients(value: FunctionType | type, own: set[str]) -> object:
    if isinstance(value, EnumType):
        return list(value)
    if isinstance(value, type):
        kinds = (FunctionType, staticmethod, str, int, float, tuple)
        members = vars(value).items()
        return {key: each for key, each in members if isinstance(each, kinds)}
    names = sorted(_names_in(value.__code__))
    spaces, named = [value.__globals__], []
    for space in spaces:
        for name in (name for name in names if name in space):
            named.append(each := space[name])
            is_new = isinstance(each, ModuleType) and not any(vars(each) is old for old in spaces)
            if is_new and _is_users(each, own):
                spaces.append(vars(each))
    closure = [cell.cell_contents for cell in value.__closure__ or ()]
    return value.__code__, value.__defaults__, value.__kwdefaults__, closure, named


def _names_in(code: CodeType) -> set[str]:
    inner = (_names_in(each) for each in code.co_consts if isinstance(each, CodeType))
    return set(code.co_names).union(*inner)


def _is_users(module: ModuleType | None, own: set[str]) -> bool:
    if module is None or module.__name__.partition(".")[0] in own:
        return True
    file = getattr(module, "__file__", None)
    return not file.startswith((_OWN, *_LIBRARIES)) if file else module.__name__ == "__main__"
