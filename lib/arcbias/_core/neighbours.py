"""Find the modules that lie beside a user's file, and that it imports."""

import ast
from collections.abc import Iterator
from contextlib import suppress
from importlib.util import find_spec, resolve_name
from pathlib import Path
from typing import NamedTuple


class Module(NamedTuple):
    name: str
    """As an import statement has it."""
    path: Path
    content: bytes

    @property
    def is_package(self) -> bool:
        return self.path.name == "__init__.py"


def neighbours_of(path: Path, content: bytes) -> tuple[Module, ...]:
    """Those that it imports anywhere, and those that they do."""
    found: dict[str, Module] = {}
    waiting = [Module("", path, content)]
    while waiting:
        for name in _imported_by(waiting.pop()):
            if name not in found and (module := _module_in(path.parent, name, found)):
                found[name] = module
                waiting.append(module)
    return tuple(found[name] for name in sorted(found))


def _imported_by(module: Module) -> Iterator[str]:
    """Each name that could be a module's, after those of the packages that it lies in."""
    package = module.name if module.is_package else module.name.rpartition(".")[0]
    names = []
    # Whatever is wrong with a file is reported when it runs.
    with suppress(SyntaxError, ValueError, ImportError):
        for node in ast.walk(ast.parse(module.content)):
            if isinstance(node, ast.Import):
                names += [each.name for each in node.names]
            elif isinstance(node, ast.ImportFrom):
                start = resolve_name("." * node.level + (node.module or ""), package)
                names += [f"{start}.{each.name}" for each in node.names]
    for parts in (name.split(".") for name in names):
        yield from (".".join(parts[:size]) for size in range(1, len(parts) + 1))


def _module_in(folder: Path, name: str, found: dict[str, Module]) -> Module | None:
    package = name.rpartition(".")[0]
    if name == "arcbias" or (package and package not in found):
        return None
    place = folder.joinpath(*name.split("."))
    for file in (place / "__init__.py", place.with_suffix(".py")):
        if file.is_file():
            return Module(name, file, file.read_bytes())
    # A folder with no __init__.py is a package only if nothing else has its name.
    if place.is_dir() and (package or not getattr(find_spec(name), "origin", None)):
        return Module(name, place / "__init__.py", b"")
    return None
