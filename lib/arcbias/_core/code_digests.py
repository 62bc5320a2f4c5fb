"""Tell one version of a user's code from another."""

import hashlib
import inspect
import pickle
import sys
import sysconfig
from collections.abc import Iterator, Mapping
from enum import Enum, EnumType
from functools import cache, partial
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

from arcbias._core.errors import ArcbiasError
from arcbias._core.user_code import UserFile, file_of

_LIBRARIES = (
    *(sysconfig.get_path(name) for name in ("stdlib", "platstdlib", "purelib", "platlib")),
    "<frozen",
)
_OWN = str(Path(__file__).parents[1])


def code_digest(*values: object) -> str:
    """A hash of functions, with the constants and the user's other functions that they name.

    It covers the whole of any file that was loaded by its path. It takes the code that this process
    holds, so it also tells apart two versions of a notebook's cell.
    """
    own = {each.__module__.partition(".")[0] for each in values if isinstance(each, FunctionType)}
    parts = _parts(values, own - {"arcbias"}, {})
    return hashlib.sha256("\0".join(parts).encode(errors="replace")).hexdigest()[:16]


@cache
def class_digest(kind: type) -> str:
    """The same of a class, with the methods of each of its bases that is the user's too."""
    bases = [each for each in kind.__mro__ if _is_users(sys.modules.get(each.__module__), set())]
    members = [each for base in [kind, *bases] for each in vars(base).values()]
    methods = [each.fget if isinstance(each, property) else each for each in members]
    file = UserFile.defining(kind)
    return code_digest(kind, file and file.digest, *filter(inspect.isfunction, methods))


@cache
def source_version(kind: type) -> str:
    """A hash of the file of a class, but for comment lines and spacing at the ends of lines.

    It is the same on every machine. A class of a notebook or a script has just its `class_digest`.
    """
    file = file_of(kind) or (kind.__module__ != "__main__" and UserFile.defining(kind))
    if not file:
        return class_digest(kind)
    text = b"\n".join([file.content, *(each.content for each in file.neighbours)])
    lines = (line.rstrip() for line in text.decode("utf-8-sig", "replace").splitlines())
    code = "\n".join(line for line in lines if line and not line.lstrip().startswith("#"))
    return hashlib.sha256(code.encode()).hexdigest()[:16]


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
