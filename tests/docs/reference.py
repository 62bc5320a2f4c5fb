"""Write docs/api.md from the docstrings of the public names: `python -m tests.docs.reference`."""

import ast
import importlib
import inspect
import re
from itertools import pairwise
from pathlib import Path

PAGE = Path(__file__).parents[2] / "docs/api.md"
INTRODUCTION = """\
# Python reference

This page lists every public name. If arcbias is new to you, start with [the tutorial](tutorial.md).

Wherever a function takes a treebank, you can give it a path or an
[arc table](tables.md#the-arc-table), which is a Polars DataFrame with a row for each word.
A mistake in your input raises `arcbias.ArcbiasError`. Names that are not
listed here may change from one version to the next.

`python -m tests.docs.reference` makes this page from the docstrings, which `help()` shows too.
"""
MODULES = {
    "arcbias": "Everyday work needs only these.",
    "arcbias.systems": "These are for [writing a transition system](adding-a-system.md).",
    "arcbias.studies": "These are for [writing a study](adding-a-study.md).",
    "arcbias.drawing": "A study's page is made of these blocks.",
    "arcbias.statistics": "These take one value for each treebank.",
    "arcbias.treebank": "These are for programs that work on arc tables, as the applications do.",
}
MEMBERS = {
    "Model": "name settings dev_scores parse parse_text tokenise read save",
    "Scores": "uas las metrics alignment by confusions to_dict",
    "Drawing": "text svg tikz save",
    "Run": "folder job manifest tables table scan sql figures figure report model failed data",
    "System": "name moves projective is_final permits arc apply oracle features origins targets"
    " options roots scratch start notes prepare fallback scans changed",
    "Study": "settings per_treebank across_treebanks page name tables large_tables summary",
    "Algorithm": "name group of changed",
    "Job": "",
    "ComparingJob": "old",
    "ParsingJob": "parser train_splits keep_models",
    "Treebank": "name language splits seed old train_and_test train test joined task fit"
    " predict trial align generator",
    "Sentences": "split count words lengths where select read",
    "Table": "formats choices",
    "Gallery": "choice widget",
    "Panel": "of",
    "Mark": "of",
    "Task": "table scan file",
}
"""The public members of a class. Any other class has just those with a docstring of their own."""
ORDER = (
    *("read", "write", "from_conllu", "to_conllu", "sentences", "drop", "diff", "audit"),
    *("train", "load", "Model", "score", "Scores"),
    *("evaluate", "draw", "Drawing"),
    *("inherent", "emd", "random_trees", "derive", "run", "open_run", "Run", "scan", "System"),
    *("check_system", "Study", "find_negations", "simplify", "step", "Treebank", "Page", "Section"),
)
CALLED_BY_USERS = ("Cost", "Correlation", "Figure", "Missing", "Page", "Points", "Section", "Table")
CALLED_BY_USERS += ("Exhibit", "Gallery", "Note", "Selection")


def page():
    contents = "\n".join(f"- [`{name}`](#{name.replace('.', '')})" for name in MODULES)
    parts, seen = [INTRODUCTION + "\n" + contents], set()
    for name, purpose in MODULES.items():
        parts += [f"## {name}", purpose]
        for source, public in sorted(public_names(name), key=place):
            if (source, public) not in seen:
                seen.add((source, public))
                parts += entry(source, public)
    return "\n\n".join(parts) + "\n"


def place(named):
    """Everyday names come in the order of use, and the others in that of their source."""
    module, name = named
    if name in ORDER:
        return ORDER.index(name), "", 0
    start = re.search(rf"^(def |class )?{name}\b", inspect.getsource(module), re.M)
    return len(ORDER), module.__name__, start.start() if start else 0


def public_names(package):
    """Each name of a package's stub, with the module that defines it."""
    file = Path(importlib.import_module(package).__file__)
    stub = file.with_suffix(".pyi") if file.with_suffix(".pyi").exists() else file
    for line in ast.parse(stub.read_text("utf-8")).body:
        if not isinstance(line, ast.ImportFrom):
            continue
        module = importlib.import_module("." * line.level + line.module, package)
        for name in (each.name for each in line.names if not each.name.startswith("_")):
            value = getattr(module, name)
            is_defined = inspect.isfunction(value) or type(value) is type
            yield (inspect.getmodule(value) if is_defined else module), name


def entry(module, name):
    defined = definitions(ast.parse(inspect.getsource(module)).body)
    if name not in defined:
        module = inspect.getmodule(getattr(module, name))
        defined = definitions(ast.parse(inspect.getsource(module)).body)
    node, text = defined[name]
    assert text, f"{name} has no docstring"
    yield f"### {name}"
    if isinstance(node, ast.FunctionDef) or name in CALLED_BY_USERS:
        yield f"```text\n{signature(node)}\n```"
    yield text
    if isinstance(node, ast.ClassDef):
        members = definitions(node.body)
        fields = [key for key, (each, words) in members.items() if words and not is_function(each)]
        if names := MEMBERS.get(name, " ".join(fields)).split():
            yield "\n".join(member(key, *members[key]) for key in names)


def member(name, node, text):
    assert text, f"{name} has no docstring"
    is_method = is_function(node) and not any(
        "property" in ast.unparse(each) for each in node.decorator_list
    )
    heading = signature(node) if is_method else name
    return f"- **`{heading}`**: " + " ".join(text.split())


def definitions(body):
    """The node and the docstring of each function, class, constant or field."""
    found = {}
    for node, following in pairwise([*body, None]):
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            found[node.name] = node, ast.get_docstring(node)
        elif isinstance(node, ast.Assign | ast.AnnAssign):
            target = node.targets[0] if isinstance(node, ast.Assign) else node.target
            is_text = isinstance(following, ast.Expr) and isinstance(following.value, ast.Constant)
            text = inspect.cleandoc(following.value.value) if is_text else None
            found[ast.unparse(target)] = node, text
    return found


def is_function(node):
    return isinstance(node, ast.FunctionDef)


def signature(node):
    """Without the types, which the text explains."""
    if isinstance(node, ast.ClassDef):
        fields = (each for each in node.body if isinstance(each, ast.AnnAssign))
        fields = (each for each in fields if "init=False" not in ast.unparse(each))
        names = (each.target.id + ("=..." if each.value else "") for each in fields)
        return f"{node.name}({', '.join(names)})"
    for each in ast.walk(node.args):
        if isinstance(each, ast.arg):
            each.annotation = None
    arguments = ast.unparse(node.args).removeprefix("self").removeprefix("cls").removeprefix(", ")
    arguments = re.sub(r"=[A-Z_]{3,}\b", "=...", arguments.removeprefix("/, "))
    return f"{node.name}({arguments})"


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
