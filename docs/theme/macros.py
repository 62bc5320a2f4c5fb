"""What the reference takes from the code: the commands, the keys, and a check of its names."""

import inspect
import pkgutil
import re
from functools import cache
from pathlib import Path
from typing import Any

import griffe
import tomlkit
import typer
from pydantic import BaseModel
from pydantic.fields import FieldInfo
from pydantic_core import to_jsonable_python
from typer.cli import get_docs_for_click

from arcbias.cli import app_for

ROOT = Path(__file__).parents[2]
PUBLIC = ("", ".parsers", ".systems", ".studies", ".drawing", ".statistics", ".treebank")
MEBIBYTE = 2**20
ENTRY = re.compile(r"^::: (\S+)(?:\n.*members: \[(.*)\])?", re.M)


def define_env(env: Any) -> None:
    env.macro(commands)
    env.macro(keys)
    env.macro(check_names)


def check_names() -> str:
    """Every public name has an entry, and every entry has a docstring."""
    entries = dict(ENTRY.findall((ROOT / "docs/reference/python.md").read_text("utf-8")))
    for package in (f"arcbias{each}" for each in PUBLIC):
        for name in set(pkgutil.resolve_name(package).__all__) - {"__version__"}:
            if not entries.keys() & {f"{package}.{name}", f"arcbias.{name}"}:
                raise LookupError(f"{package}.{name} is public, and has no entry in python.md")
    for name, members in entries.items():
        for path in (name, *(f"{name}.{each}" for each in re.findall(r"\w+", members))):
            if not source()[path.removeprefix("arcbias.")].docstring:
                raise LookupError(f"{path} has no docstring")
    return ""


@cache
def source() -> griffe.Module:
    return griffe.load("arcbias", search_paths=[ROOT / "lib"], resolve_aliases=True)


def commands() -> str:
    group = typer.main.get_command(app_for())
    pages = (
        get_docs_for_click(obj=each, ctx=typer.Context(each), indent=1, call_prefix="arcbias")
        for each in group.commands.values()
    )
    return re.sub(r"\* `--help`.*\n| <(str|path)>|\*\*Usage\*\*:\n", "", "\n".join(pages))


def keys(path: str, but: str = "") -> str:
    """The keys that a class of settings adds to its bases, or gives another default."""
    settings = pkgutil.resolve_name(path)
    rows = []
    for name in inspect.get_annotations(settings):
        if name in settings.model_fields and name not in but.split():
            rows += key_rows(settings, name)
    return "\n".join(rows)


def key_rows(settings: type[BaseModel], name: str, prefix: str = "") -> list[str]:
    field = settings.model_fields[name]
    kinds = (field.annotation, *getattr(field.annotation, "__args__", ()))
    inner = next((each for each in kinds[:2] if hasattr(each, "model_fields")), None)
    if inner and getattr(field.annotation, "__origin__", None) is not dict:
        return [row for each in inner.model_fields for row in key_rows(inner, each, f"{name}.")]
    return [f"**`{prefix}{name}`**{default_of(field)}\n: {meaning(settings, name)}\n"]


def default_of(field: FieldInfo) -> str:
    """As it is written in TOML. The text speaks of one that is long, or depends on the machine."""
    value = None if field.is_required() else field.get_default(call_default_factory=True)
    if value in (None, [], {}) or (isinstance(value, int) and value > MEBIBYTE):
        return ""
    text = tomlkit.item(to_jsonable_python(value, fallback=str)).as_string()
    return f" = `{text}`" if len(text) < 100 and "\n" not in text and "://" not in text else ""


def meaning(settings: type[BaseModel], name: str) -> str:
    for base in settings.__mro__:
        if base.__module__.startswith("arcbias."):
            own = source()[f"{base.__module__.removeprefix('arcbias.')}.{base.__name__}"].members
            if name in own and own[name].docstring:
                return " ".join(own[name].docstring.value.split())
    raise LookupError(f"the key {name} of {settings.__name__} has no docstring")
