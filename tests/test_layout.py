"""How the library's files depend on one another. import-linter holds the packages' order."""

import ast
import graphlib
from importlib.util import resolve_name

import pytest

from arcbias._core.source import IMPORTED
from arcbias.studies.registry import SHIPPED

CODE = {name: text for name, text in IMPORTED.files.items() if name.endswith(".py")}


def file_of(module):
    path = module.replace(".", "/")
    return next((each for each in (f"{path}.py", f"{path}/__init__.py") if each in CODE), None)


def public_names(module):
    """The module behind each name that a package loads on first use."""
    stub = ast.parse(IMPORTED.files.get(f"{file_of(module)}i", ""))
    return {
        name.name: resolve_name(f".{line.module}", module)
        for line in stub.body
        for name in line.names
    }


def imports_of(file):
    """Wherever they stand: at the top, in a function, or under TYPE_CHECKING."""
    for node in ast.walk(ast.parse(CODE[file])):
        if isinstance(node, ast.Import):
            yield from filter(None, (file_of(each.name) for each in node.names))
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{file} has a relative import"
            for name in (each.name for each in node.names if file_of(node.module)):
                home = public_names(node.module).get(name, node.module)
                yield file_of(f"{node.module}.{name}") or file_of(home)


@pytest.fixture(scope="module")
def graph():
    return {file: {*imports_of(file)} - {file} for file in CODE}


def test_no_files_import_each_other_in_a_circle(graph):
    assert len([*graphlib.TopologicalSorter(graph).static_order()]) == len(CODE)


def test_the_cache_key_sees_every_import(graph):
    """The commands alone take names from `import arcbias`, and no task is theirs."""
    for file, imported in graph.items():
        if not file.startswith("arcbias/cli/"):
            assert imported <= {*IMPORTED.imported_by(file)}, file


def test_the_engine_names_no_study():
    for file in (each for each in CODE if each.startswith(("arcbias/engine/", "arcbias/runtime/"))):
        texts = {
            node.value for node in ast.walk(ast.parse(CODE[file])) if isinstance(node, ast.Constant)
        }
        # The table `arcs` has the name of a study.
        assert not texts & {*SHIPPED} - {"arcs"}, file
